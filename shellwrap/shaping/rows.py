"""Read each line of a report: its text without a prefix, its mark and its family."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise

from shellwrap.config.profiles import Part
from shellwrap.shaping import forms, marks, templates
from shellwrap.shaping.lines import Line
from shellwrap.shaping.marks import Mark

STACK = (Mark.FRAME, Mark.LIBRARY)
TASK_PREFIX = re.compile(r"(?:[@\w./-]+[ :][\w:-]+: ?)+|[\w.-]+ +\| ?|\[[\w.:@/-]+\] ?")
QUOTES_SOURCE = re.compile(r'\s*File "|\S+: in ')
SAME_DIGITS = str.maketrans("23456789", "11111111")


class Row:
    """A line of a report, with what its text says."""

    __slots__ = (
        "body",
        "dropped_by",
        "family",
        "indent",
        "is_repeat",
        "is_routine",
        "line",
        "mark",
        "score",
        "text",
        "why",
    )

    def __init__(self, line: Line, body: str, mark: Mark) -> None:
        self.line = line
        self.text = line.text[:2000].rstrip("\r")
        self.body = body  # without the prefix of a container, a task runner or a CI system
        self.mark = mark
        self.indent = len(body) - len(body.lstrip())
        self.family = ""
        self.score = 0.0
        self.why = ""
        self.dropped_by: Part | None = None
        self.is_routine = False  # one of many alike
        self.is_repeat = False  # in a block whose cause another block shows

    def offer(self, score: float, why: str) -> None:
        if score > self.score:
            self.score, self.why = score, why


def read_rows(lines: list[Line]) -> list[Row]:
    bodies = [without(forms.PREFIX, marks.shorten(line.text.rstrip())) for line in lines]
    bodies = without_task_prefixes(bodies)
    alike = [body.translate(SAME_DIGITS) for body in bodies]
    known = {body: marks.mark(body) for body in set(alike)}
    rows = [Row(*parts) for parts in zip(lines, bodies, map(known.__getitem__, alike), strict=True)]
    for row, family in zip(rows, templates.families(alike), strict=True):
        row.family = family
    for above, row in pairwise(rows):
        mark_by_neighbour(above, row)
    for at, row in enumerate(rows):
        is_placed = at > 1 and rows[at - 2].mark is Mark.FINDING and not rows[at - 1].body
        if is_placed and row.mark is Mark.TITLE and row.indent > rows[at - 2].indent:
            row.mark = Mark.TROUBLE  # a cross before a diagnostic's message, not a test's name
        starts_stack = row.mark is Mark.FUNCTION or row.mark is Mark.LIBRARY
        if at and starts_stack and rows[at - 1].mark is Mark.PLAIN and rows[at - 1].body[-1] == ":":
            rows[at - 1].mark = Mark.TROUBLE
        if row.mark is Mark.PLAIN and heads_a_place(row, rows[at + 1 : at + 7]):
            row.mark = Mark.FINDING
    return rows


def without(prefix: re.Pattern[str], text: str) -> str:
    found = prefix.match(text)
    return text[found.end() :] if found and not forms.FRAME.match(text) else text


def without_task_prefixes(bodies: list[str]) -> list[str]:
    """A label is a prefix if it also stands before blank or indented lines, as no message does."""
    found = [TASK_PREFIX.match(body) for body in bodies]
    counts = Counter(match[0].rstrip() for match in found if match)
    labels = {
        match[0].rstrip()
        for match in found
        if match and match.string[match.end() :][:1] in ("", " ") and counts[match[0].rstrip()] > 7
    }
    labels = {label for label in labels if marks.mark(label) is Mark.PLAIN}
    return [
        forms.PREFIX.sub("", body[match.end() :], 1)
        if match and match[0].rstrip() in labels
        else body
        for match, body in zip(found, bodies, strict=True)
    ]


def mark_by_neighbour(above: Row, row: Row) -> None:
    """A frame says what the line beside it is: its source, its function, or its message."""
    is_source = row.mark is Mark.SOURCE or (
        row.indent > above.indent and row.mark in (Mark.PLAIN, Mark.TROUBLE, Mark.WARNING)
    )
    if above.mark is Mark.LIBRARY and is_source:
        row.mark = Mark.LIBRARY
    elif above.mark is Mark.FRAME and is_source and QUOTES_SOURCE.match(above.body):
        row.mark = Mark.POINTED
    elif above.mark is Mark.PLAIN and row.mark in STACK:
        is_sentence = re.search(r"[a-z] [a-z]", re.sub(r"<.*>|\(.*\)", "", above.body))
        if above.body.endswith(":") or (is_sentence and row.indent > above.indent):
            above.mark = Mark.TROUBLE
        elif row.indent > above.indent:
            above.mark = Mark.LIBRARY if row.mark is Mark.LIBRARY else Mark.FUNCTION


def heads_a_place(row: Row, below: list[Row]) -> bool:
    """Whatever its words, a sentence with a place in the project indented under it is a finding."""
    for other in below:
        if other.indent <= row.indent or other.mark not in (Mark.PLAIN, Mark.FUNCTION, *STACK):
            return False
        if is_place(other):
            return row.body.count(" ") - row.indent >= 3 and not forms.PLACE.search(row.body)
    return False


def is_place(row: Row) -> bool:
    if row.mark in (Mark.LIBRARY, Mark.SOURCE, Mark.POINTED, Mark.NOTE):
        return False
    found = forms.PLACE.search(row.body)
    return bool(found and len(row.body) < len(found[0]) + 60 and not forms.LIBRARY.search(row.body))
