"""Show listings of paths, folders and trees."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import groupby

from shellwrap.shaping import answers, forms, gaps, groups, marks, report, templates, weights
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import MARKER_TOKENS, Line, Why, keep_all, shown_size, tokens
from shellwrap.shaping.rows import read_rows

PATH = re.compile(r"[^\s:]*/[^\s:]+")
BRANCH = re.compile(r"(?:[│|] +| |\xa0)*(?:[├└]─[─┬]?|[|`+\\]-[-+]) ")
FILLER = re.compile(r"total \d+$|d[rwxst-]{9}.* \.\.?$")
NUMBERED_SERIES = 20  # this many names that differ only in their numbers are folded


def is_path(line: Line) -> bool:
    return len(line.text) < 500 and bool(PATH.fullmatch(line.text))


def is_tree(lines: list[Line]) -> bool:
    return sum(bool(BRANCH.match(line.text[:200])) for line in lines) > 0.8 * len(lines)


def select(lines: list[Line], job: Job, limited: bool) -> None:
    keep_all(lines, Why.ANSWER)
    budget = job.budget_or(weights.WHOLE_ANSWER)
    if limited:
        print_folders_once([line for line in lines if is_path(line)])
    elif is_tree(lines):
        select_tree(lines, job, budget)
    elif sum(map(is_path, lines)) > len(lines) / 2:
        select_paths([line for line in lines if is_path(line)], job, budget)
    else:
        select_sections(lines, job, budget)
    gaps.close_small_gaps(lines)
    for line in lines:
        report.clip_generated(line)


def folder_of(line: Line) -> str:
    return line.text[: line.text.rstrip("/").rfind("/") + 1]


def print_folders_once(paths: list[Line]) -> None:
    shown = [line for line in paths if line.shown is not None]
    runs = groupby(enumerate(shown), lambda item: (folder_of(item[1]), item[1].number - item[0]))
    for (folder, _), run in runs:
        members = [line for _, line in run]
        if len(members) > 1 and len(folder) > 4:
            members[0].heading = folder
            for line in members:
                line.shown = " " + line.text[len(folder) :]


def select_paths(paths: list[Line], job: Job, budget: int) -> None:
    gone = groups.leave_out_skipped([(line, line.text) for line in paths], job.skipped)
    paths = [line for line in paths if line.number not in gone]
    print_folders_once(paths)
    if shown_size(paths) > budget:
        for line in paths:
            line.heading, line.shown = "", line.text
        fold_series(paths)
        print_folders_once(paths)
    if shown_size(paths) <= budget and all(line.alike == 1 for line in paths):
        return
    for line in paths:
        line.heading = line.note = ""
    folders = by_folder(paths, budget)
    for folder, members in folders.items():
        members[0].heading = f"{folder or './'} [{sum(line.alike for line in members)} entries]"
        members[0].pinned = True
        budget -= tokens(members[0].heading)
        for line in members:
            line.keep(Why.ANSWER, " " + line.text[len(folder) :])
    # Only names that directly follow their folder's heading can stand under it.
    leading = [
        [line for at, line in enumerate(members) if line.number == members[0].number + at]
        for members in folders.values()
    ]
    chosen = groups.share(leading, budget * 2 // 3)
    for line in paths:
        if line.number not in chosen:
            line.cut(Why.OVER_BUDGET)
    gaps.announce(paths, "every folder follows with its count of entries")


def by_folder(paths: list[Line], budget: int) -> dict[str, list[Line]]:
    """The paths under their folders, as deep as the folders' names alone fit the budget."""
    for depth in (99, 8, 6, 5, 4, 3, 2, 1):
        folders = defaultdict(list)
        for line in paths:
            parts = folder_of(line).split("/")[:-1]
            folders["".join(part + "/" for part in parts[:depth])].append(line)
        if tokens(" [10]\n".join(folders)) < budget:
            break
    return folders


def fold_series(lines: list[Line]) -> None:
    for _, run in groupby(lines, lambda line: templates.numberless(line.text[:400])):
        members = list(run)
        if len(members) >= NUMBERED_SERIES and shown_size(members) > 400:
            for line in members[3:-1]:
                line.cut(Why.ALIKE)
            members[3].note = f"{sum(line.alike for line in members[3:-1])} more names like these"


def select_sections(lines: list[Line], job: Job, budget: int) -> None:
    """Entries under headings that end in a colon, or in one plain list."""
    sections: list[list[Line]] = [[]]
    entries, folder = [], ""
    for line in lines:
        if line.text.endswith(":"):
            sections.append([])
            folder = line.text[:-1] + "/"
        sections[-1].append(line)
        entries.append((line, folder if " " not in folder else ""))
        if FILLER.match(line.text[:200]):
            line.cut(Why.ROUTINE)
    gone = groups.leave_out_skipped(entries, lambda path: job.skipped(path) if path else None)
    if shown_size(lines) > budget:
        fold_series([line for line in lines if line.number not in gone])
    if shown_size(lines) > budget and len(sections) == 1:
        for line in lines:
            line.cut(Why.OVER_BUDGET)
            line.note = ""
        answers.select(read_rows(lines, job.profiles), job, job.budget_or(weights.CUT_ANSWER))
    elif shown_size(lines) > budget:
        shown = [[line for line in section if line.shown is not None] for section in sections]
        chosen = groups.share(shown, budget - MARKER_TOKENS * min(len(sections), 100))
        for line in lines[:-2]:
            if line.shown and line.number not in chosen and not is_trouble(line):
                line.cut(Why.OVER_BUDGET)


def select_tree(lines: list[Line], job: Job, budget: int) -> None:
    """Keep the levels nearest the root that fit."""
    trail: list[tuple[int, str]] = []
    entries, levels = [], defaultdict(list)
    for line in lines:
        branch = BRANCH.match(line.text[:200])
        depth = branch.end() if branch else 0
        while trail and trail[-1][0] >= depth:
            trail.pop()
        entries.append((line, "".join(f"{name}/" for _, name in trail)))
        trail.append((depth, line.text[depth:][:100]))
        levels[depth].append(line)
    gone = groups.leave_out_skipped(entries, lambda path: job.skipped(path) if path else None)
    for turn, depth in enumerate(sorted(levels)):
        level = [line for line in levels[depth] if line.number not in gone]
        budget -= shown_size(level)
        if budget < 0 and turn > 1:
            for line in level:
                if not is_trouble(line):
                    line.cut(Why.OVER_BUDGET)


def is_trouble(line: Line) -> bool:
    return bool(forms.TROUBLE.search(line.text[: marks.LONGEST].lower()))
