"""Show a search's hits with each path once. Past the budget, count every file."""

from __future__ import annotations

import re
from itertools import groupby, pairwise

from shellwrap.shaping import gaps, groups, weights
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import Line, Why, shown_size, tokens

PATH = r"(?:[^\s:]+:(?=[^\s:]*[./][^\s:]*:))??[^\s:]*[./][^\s:]*|[A-Z]\w+"  # maybe after a revision
NUMBERED = re.compile(rf"({PATH}):(\d+:.*)", re.DOTALL)
BARE = re.compile(r"([^\s:]*(?:/[^\s:]+|\w\.\w+)):(.*)", re.DOTALL)
DEFINES = (
    r"(?:def|class|func(?: \([^)]*\))?|function\*?|fn|interface|type|struct|enum|trait|module"
    r"|#define|const|var) +"
)
DEFINITION = re.compile(
    r"(?:\d+:)?\s*(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|async"
    rf"|abstract|final) )*{DEFINES}(\w+)"
)
CONTEXT = re.compile(r"\d+-|--$")
PLACE = re.compile(r"(\S+?)[:-](\d{1,9})[:-]")
LONG_HIT = 240  # characters


class Hit:
    def __init__(self, line: Line, path: str, rest: str) -> None:
        self.line = line
        self.path = path
        self.rest = rest


def find_hits(lines: list[Line], numbered_only: bool) -> list[Hit]:
    starts = [NUMBERED.match(line.text[:600]) for line in lines]
    if not numbered_only and sum(map(bool, starts)) < len(lines) / 10:
        starts = [BARE.match(line.text[:600]) for line in lines]
    paths = {start[1] for start in starts if start}
    hits, root = [], root_of(lines, paths)
    for line, start in zip(lines, starts, strict=True):
        text = line.text.removeprefix(root)
        if path := context_path(text, paths):
            hits.append(Hit(line, path, text[len(path) + 1 :]))
        elif start:
            hits.append(Hit(line, start[1], line.text[len(start[1]) + 1 :]))
        elif line.text == "--" and hits and hits[-1].line.number == line.number - 1:
            hits.append(Hit(line, hits[-1].path, "--"))
    return hits


def root_of(lines: list[Line], paths: set[str]) -> str:
    """The folder before some lines' paths, where a tool has made only the others' relative.
    Two lines in a row, with numbers in a row, are surely of one file."""
    for above, below in pairwise(line.text[:600] for line in lines[:500]):
        for own, other, step in (above, below, 1), (below, above, -1):
            found = other[:1] == "/" != own[:1] and PLACE.match(own)
            if found and found[1] in paths:
                root, is_next, _ = other.partition(f"/{found[1]}-{int(found[2]) + step}-")
                if is_next:
                    return f"{root}/"
    return ""


def context_path(text: str, paths: set[str]) -> str | None:
    """A line of context reads `path-12-text`."""
    ends = (found.start() for found in re.finditer(r"-(?=\d+-)", text[:300]))
    return next((text[:end] for end in ends if text[:end] in paths), None)


def select(hits: list[Hit], job: Job, limited: bool) -> None:
    if not limited:
        gone = groups.leave_out_skipped([(hit.line, hit.path) for hit in hits], job.skipped)
        hits = [hit for hit in hits if hit.line.number not in gone]
    files = [list(run) for _, run in groupby(hits, key=lambda hit: hit.path)]
    terms = search_terms(job.profiles.command)
    for file in files:
        show_file(file, terms, 1000 if limited else 2 * LONG_HIT)
    lines = [hit.line for hit in hits]
    has_context = any(CONTEXT.match(hit.rest) for hit in hits)
    budget = (
        job.cap // 4
        if limited
        else job.budget_or(weights.WHOLE_CONTEXT if has_context else weights.WHOLE_ANSWER)
    )
    fits = sum(len(line.heading) + len(line.shown or "") + 2 for line in lines) < job.cap - 200
    is_sample = any(line.alike > 1 for line in lines)
    if is_sample or not fits or (not limited and shown_size(lines) > budget):
        summarise(
            files,
            terms,
            min(budget, job.cap // 4 if limited else job.budget_or(weights.WHOLE_ANSWER)),
            has_context,
        )


def search_terms(command: str) -> list[str]:
    return [word.lower() for word in dict.fromkeys(re.findall(r"\w{3,}", command[:2000]))][:40]


def definitions_sought(command: str) -> str:
    """A pattern for the hits that are worth keeping from a search of any size."""
    return rf"{DEFINES}\w*?(?i:{'|'.join(search_terms(command))})"


def show_hit(hit: Hit, text: str, terms: list[str], longest: int) -> None:
    hit.line.keep(Why.ANSWER, text)
    if len(text) > longest:
        lower = hit.rest[:200_000].lower()
        found = max((term for term in terms if term in lower), key=len, default="")
        hit.line.clip(min(longest, 2 * LONG_HIT), lower.find(found) + len(text) - len(hit.rest))


def show_file(file: list[Hit], terms: list[str], longest: int) -> None:
    if len(file) == 1 or file[-1].line.number - file[0].line.number >= 2 * len(file):
        for hit in file:
            show_hit(hit, hit.line.text, terms, longest)
        return
    file[0].line.heading = file[0].path + ":"
    for hit in file:
        show_hit(hit, under_heading(hit), terms, longest)


def under_heading(hit: Hit) -> str:
    return hit.rest if hit.rest[:1].isdigit() or hit.rest == "--" else " " + hit.rest


def summarise(files: list[list[Hit]], terms: list[str], budget: int, has_context: bool) -> None:
    lines = [hit.line for file in files for hit in file]
    defined, others = [], []
    folder = None
    for file in files:
        for hit in file:
            hit.line.heading = ""
            show_hit(hit, under_heading(hit), terms, LONG_HIT - 80)
        matches = [hit for hit in file if not CONTEXT.match(hit.rest)]
        count = sum(hit.line.alike for hit in matches)
        above, _, name = file[0].path.rpartition("/")
        prefix = "" if above == folder else f"{above or '.'}/\n"
        file[0].line.heading, folder = f"{prefix} {name} [{count} hit{'s' * (count != 1)}]", above
        file[0].line.pinned = True
        budget -= tokens(file[0].line.heading)
        defined.append([hit.line for hit in matches if defines(hit, terms)])
        texts = {hit.rest.lstrip("0123456789: \t"): hit.line for hit in reversed(matches)}
        others.append(sorted(texts.values(), key=lambda line: line.number))
    if has_context:
        chosen = first_groups([hit for file in files for hit in file], max(budget, 400))
    else:
        chosen = groups.share(defined, max(budget, 400))
        budget -= sum(tokens(line.shown or "") for line in lines if line.number in chosen)
        rest = [[line for line in file if line.number not in chosen] for file in others]
        chosen |= groups.share(rest, budget * 2 // 3)
    for line in lines:
        if line.number not in chosen:
            line.cut(Why.OVER_BUDGET)
    gaps.announce(lines, "every file follows with its count of hits")


def first_groups(hits: list[Hit], budget: int) -> set[int]:
    """A hit comes with all of its context or not at all. Returns the lines' numbers."""
    chosen: set[int] = set()
    for is_between, members in groupby(hits, lambda hit: hit.rest == "--"):
        group = [hit.line for hit in members]
        if chosen and not is_between and shown_size(group) > budget:
            break
        budget -= shown_size(group)
        chosen.update(line.number for line in group)
    return chosen


def defines(hit: Hit, terms: list[str]) -> bool:
    found = DEFINITION.match(hit.rest[:300])
    is_local = found and re.search(r"^(?:\d+:)?\s+(?:const|var) ", found[0])
    return bool(found and not is_local and any(term in found[1].lower() for term in terms))
