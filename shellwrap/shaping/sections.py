"""Give each part of the output to the selector for its kind."""

from __future__ import annotations

from collections import Counter

from shellwrap.request import DEFAULT_CAP
from shellwrap.shaping import groups, prefixes, report, scores
from shellwrap.shaping.job import Job
from shellwrap.shaping.layout import OVER_CAP
from shellwrap.shaping.lines import Line, keep_all, size
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import read_rows
from shellwrap.shell.intent import Kind, Step

SAVED_OUTPUT = (".log", ".txt", ".out", ".output", ".md", ".tap", ".snap")


def select(lines: list[Line], job: Job) -> None:
    for section, steps in split_at_echoes(lines, job.steps):
        if section:
            select_section(section, steps or [Step(Kind.OTHER)], job)


def split_at_echoes(lines: list[Line], steps: list[Step]) -> list[tuple[list[Line], list[Step]]]:
    """The agent's own headings show exactly where one step's output ends."""
    echoes = Counter(step.text for step in steps if step.kind is Kind.ECHO and step.text)
    places = [at for at, line in enumerate(lines) if line.text in echoes] if echoes else []
    printed = Counter(lines[at].text for at in places)
    sections, start = [], 0
    pending: list[Step] = []
    for step in steps:
        if step.kind is not Kind.ECHO:
            pending.append(step)
        elif step.text and printed[step.text] == echoes[step.text]:
            at = next((at for at in places if at >= start and lines[at].text == step.text), None)
            if at is not None:
                sections.append((lines[start:at], pending))
                lines[at].keep("the command's own heading")
                lines[at].pinned = True
                start, pending = at + 1, []
    return [*sections, (lines[start:], pending)]


def is_asked_for(step: Step) -> bool:
    return step.limited or step.kind in (Kind.READ, Kind.CHOSEN)


def select_section(lines: list[Line], steps: list[Step], job: Job) -> None:
    """Steps of known length at either end are set apart, since only they are owed whole."""
    reads = [step.kind is Kind.READ for step in steps]
    for owed in (reads, list(map(is_asked_for, steps))):
        if any(owed) and not all(owed):
            first, last = owed.index(False), len(owed) - owed[::-1].index(False)
            head, tail = extent(steps[:first]), extent(steps[last:])
            if not any(owed[first:last]) and head + tail < len(lines):
                end = len(lines) - int(tail)
                parts = [(lines[: int(head)], steps[:first]), (lines[end:], steps[last:])]
                for part, own in parts:
                    if part:
                        select_mixed(part, own, job)
                select_section(lines[int(head) : end], steps[first:last], job)
                return
            break
    select_mixed(lines, steps, job)


def extent(steps: list[Step]) -> float:
    return sum(step.most or float("inf") for step in steps)


def select_mixed(lines: list[Line], steps: list[Step], job: Job) -> None:
    kinds = {step.kind for step in steps}
    if is_long_log(lines, steps):
        kinds, steps = {Kind.OTHER}, [Step(Kind.OTHER)]
    if Kind.READ in kinds:
        select_with_reads(lines, steps, job)
        return
    limited = any(map(is_asked_for, steps))
    job.is_work = Kind.WORK in kinds and len(kinds) == 1
    has_diff = not job.failed and any(line.text.startswith("diff --git ") for line in lines)
    if Kind.DIFF in kinds or has_diff:
        from shellwrap.shaping import diffs  # noqa: PLC0415 - seldom needed

        files, lines = diffs.split_files(lines)
        for file in files:
            diffs.select(file, job.skipped)
    if Kind.SEARCH in kinds:
        lines = take_hits(lines, job, limited, alone=len(kinds) == 1)
    if lines and kinds <= {Kind.LIST, Kind.SEARCH, Kind.DIFF}:
        select_answer(lines, kinds, job, limited)
    elif lines and limited:
        select_owed(lines, job, Kind.CHOSEN in kinds)
    elif lines and is_answer(lines, kinds, job):
        report.select_within_limit(lines, "the answer to the command's question")
    elif lines:
        select_by_content(lines, job, Kind.WRITE in kinds)


def is_long_log(lines: list[Line], steps: list[Step]) -> bool:
    """Whole logs that the client would cut anyway lose less by shaping."""
    asked = [step for step in steps if is_asked_for(step)]
    are_logs = all(step.text.endswith(".log") and not step.limited for step in asked)
    return bool(asked) and are_logs and sum(len(line.text) for line in lines) > DEFAULT_CAP


def is_answer(lines: list[Line], kinds: set[Kind], job: Job) -> bool:
    is_asked = Kind.FILTERED in kinds and not (job.failed and Kind.WORK in kinds)
    return is_asked and size(lines) <= job.budget_or(groups.BUDGET)


def take_hits(lines: list[Line], job: Job, limited: bool, alone: bool) -> list[Line]:
    from shellwrap.shaping import searches  # noqa: PLC0415 - seldom needed

    hits = searches.find_hits(lines, numbered_only=not alone)
    if len(hits) < 3:
        return lines
    searches.select(hits, job, limited or not alone)
    taken = {hit.line.number for hit in hits}
    return [line for line in lines if line.number not in taken]


def select_answer(lines: list[Line], kinds: set[Kind], job: Job, limited: bool) -> None:
    """What a listing, a search of one file or a diff prints besides hits and hunks."""
    from shellwrap.shaping import listings  # noqa: PLC0415 - seldom needed

    if Kind.DIFF in kinds:
        select_owed(lines, job)
        return
    listings.select(lines, job, limited)
    for line in lines:
        report.clip_generated(line)


def select_owed(lines: list[Line], job: Job, is_chosen: bool = False) -> None:
    from shellwrap.shaping import documents  # noqa: PLC0415 - seldom needed

    if is_chosen:
        keep_all(lines, "asked for")
    else:
        report.select_within_limit(lines, "within the command's own limit")
        for line in lines:
            if line.partial:  # a huge line of JSON loses less by items than by a clip
                documents.select([line], is_reply=False, budget=groups.BUDGET)
    prefixes.print_once(lines)
    if sum(len(line.shown) + 1 for line in lines if line.shown is not None) > job.cap:
        for line in lines:
            line.cut(OVER_CAP)
            line.heading = ""
        if lines := documents.select(lines, is_reply=False, budget=job.cap // 6):
            report.select(lines, job, scores.within(job.cap // 5))


def select_by_content(lines: list[Line], job: Job, is_reply: bool = False) -> None:
    if not job.failed and not job.is_work:
        from shellwrap.shaping import documents, listings, records  # noqa: PLC0415 - seldom needed

        if records.select(lines, job):
            return
        if listings.is_tree(lines) and not has_passes(lines):
            keep_all(lines, "tree")
            listings.select_tree(lines, job, job.budget_or(records.BUDGET))
            return
        lines = documents.select(lines, is_reply, job.budget_or(records.BUDGET))
    if lines:
        report.select(lines, job)
        prefixes.print_once(lines)


def has_passes(lines: list[Line]) -> bool:
    return any(row.mark is Mark.PASS for row in read_rows(lines[:40]))


def select_with_reads(lines: list[Line], steps: list[Step], job: Job) -> None:
    """Any line may be a file's, so only what plainly is another step's output is shaped."""
    others = {step.kind for step in steps} - {Kind.READ}
    if any(step.kind is Kind.READ and step.text.endswith(SAVED_OUTPUT) for step in steps):
        others = set()
    if Kind.SEARCH in others:
        lines = take_hits(lines, job, limited=True, alone=False)
    for line in lines:
        line.keep("read")
        line.exact = True
    if others & {Kind.WORK, Kind.OTHER}:
        cut_passing_runs(lines)
    room = lines_within(lines, job.cap)
    if room < len(lines) and (job.failed or others & {Kind.WORK, Kind.OTHER, Kind.FILTERED}):
        rest = lines[room * 5 // 6 :]  # the other step's verdict must fit too
        for line in rest:
            line.cut(OVER_CAP)
            line.exact = False
        report.select(rest, job, scores.within(job.cap // 30))


def lines_within(lines: list[Line], room: int) -> int:
    for count, line in enumerate(lines):
        room -= 0 if line.shown is None else len(line.shown) + 1
        if room < 0:
            return count
    return len(lines)


def cut_passing_runs(lines: list[Line]) -> None:
    run: list[Line] = []
    for row in [*read_rows(lines), None]:
        if row and row.mark is Mark.PASS:
            run.append(row.line)
            continue
        for line in run[1:-1] if len(run) >= 8 else ():  # a file's last line may join the first
            line.cut(Mark.PASS.value)
        run = []
