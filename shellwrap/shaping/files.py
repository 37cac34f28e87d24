"""Know a read's lines amid other output by reading its files."""

from __future__ import annotations

import os
from itertools import groupby

from shellwrap import lazy
from shellwrap.shaping.lines import Line, decode
from shellwrap.shell.intent import Kind, Step

LARGEST = 1024 * 1024  # bytes
LINE_NUMBER = lazy.pattern(r" *\d+[\t:]")


def text_of(name: str, cwd: str | None) -> str | None:
    """None unless it is an ordinary file of moderate size."""
    path = os.path.join(cwd or "", os.path.expanduser(name))
    try:
        if cwd and os.path.isfile(path) and os.path.getsize(path) <= LARGEST:
            with open(path, "rb") as file:
                return decode(file.read(LARGEST))
    except (OSError, ValueError):
        pass
    return None


def lines_of(step: Step, cwd: str | None) -> set[str]:
    """Empty unless all that the step reads is at hand."""
    texts = [text_of(name, cwd) for name in step.files if step.kind is Kind.READ]
    return set() if None in texts else {line for text in texts for line in (text or "").split("\n")}


def locate(lines: list[Line], known: set[str]) -> tuple[int, int] | None:
    """From the first to the last run of the file's lines, and one further, since a file's
    unfinished last line joins the next step's first. A stray match does not count as a run."""
    runs, at = [], 0
    for is_known, members in groupby(lines, lambda line: is_from(line.text, known)):
        run = list(members)
        if is_known and (worded := sum(bool(line.text.strip()) for line in run)):
            runs.append((worded, at, at + len(run)))
        at += len(run)
    least = min(3, max(runs, default=(0,))[0])
    runs = [run for run in runs if run[0] >= least]
    return (runs[0][1], runs[-1][2] + ("" not in known)) if runs else None


def is_from(text: str, known: set[str]) -> bool:
    number = LINE_NUMBER.match(text)
    return text in known or "[masked" in text or bool(number and text[number.end() :] in known)
