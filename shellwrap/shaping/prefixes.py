"""Print once a long prefix that a run of lines shares, such as a CI job's name and the date."""

from __future__ import annotations

import os
import re
from itertools import groupby

from shellwrap.shaping import forms, marks
from shellwrap.shaping.lines import Line

SHORTEST = 22  # characters
FEWEST = 8  # lines
TO_LAST_SEPARATOR = re.compile(r".*[\t :|T]")


def print_once(lines: list[Line]) -> None:
    shown = [line for line in lines if line.shown is not None]
    for _, members in groupby(shown, label_of):
        run = list(members)
        prefixes = [prefix_of(line) for line in run] if len(run) >= FEWEST else []
        shared = TO_LAST_SEPARATOR.match(os.path.commonprefix(prefixes))  # noqa: RUF071
        if shared and shared.end() >= SHORTEST and not any(line.heading for line in run):
            run[0].heading = f"[lines {run[0].number}-{run[-1].number} start with: {shared[0]}]"
            for line in run:
                line.shown = (line.shown or "")[shared.end() :]


def prefix_of(line: Line) -> str:
    found = forms.PREFIX.match((line.shown or "")[: marks.LONGEST])
    return found[0] if found else ""


def label_of(line: Line) -> str:
    return re.sub(r"[\d\ufeff]", "", prefix_of(line)).rstrip()
