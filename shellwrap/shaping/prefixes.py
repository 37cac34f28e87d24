"""Print once a long prefix that a run of lines shares, such as a CI job's name and the date."""

from __future__ import annotations

import os
import re
from itertools import groupby

from shellwrap import lazy
from shellwrap.shaping import marks
from shellwrap.shaping.forms import Forms
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import Line
from shellwrap.shaping.rows import without_prefix

SHORTEST = 22  # characters
FEWEST = 8  # lines
TO_LAST_SEPARATOR = lazy.pattern(r".*[\t :|T]")


def print_once(lines: list[Line], job: Job) -> None:
    forms = job.profiles.forms()
    shown = [line for line in lines if line.shown is not None]
    for _, members in groupby(
        shown, lambda line: re.sub(r"[\d\ufeff]", "", prefix_of(line, forms)).rstrip()
    ):
        run = list(members)
        prefixes = [prefix_of(line, forms) for line in run] if len(run) >= FEWEST else []
        shared = TO_LAST_SEPARATOR.match(os.path.commonprefix(prefixes))  # noqa: RUF071
        if shared and shared.end() >= SHORTEST and not any(line.heading for line in run):
            run[0].heading = f"[lines {run[0].number}-{run[-1].number} start with: {shared[0]}]"
            for line in run:
                line.shown = (line.shown or "")[shared.end() :]


def prefix_of(line: Line, forms: Forms) -> str:
    text = (line.shown or "")[: marks.LONGEST]
    return text[: len(text) - len(without_prefix(text, forms))]
