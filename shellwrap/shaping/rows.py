"""Read each line of a report: its text without a prefix, and what it is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from shellwrap.shaping import marks
from shellwrap.shaping.active import ActiveProfiles
from shellwrap.shaping.forms import PLACE, Forms
from shellwrap.shaping.lines import Line, size
from shellwrap.shaping.marks import Mark

STACK = (Mark.FRAME, Mark.LIBRARY)
TEXT = (Mark.PLAIN, Mark.TROUBLE, Mark.WARNING)
TASK_LABEL = re.compile(r"(?:[@\w./-]+[ :][\w:-]+: ?)+|[\w.-]+ +\| ?|\[[\w.:@/-]+\] ?")
SAME_DIGITS = str.maketrans("23456789", "11111111")


class Row:
    """A line of a report, with what its text says."""

    __slots__ = ("body", "indent", "line", "mark", "name", "said")

    def __init__(self, line: Line, body: str, mark: Mark) -> None:
        self.line = line
        self.body = body  # without the prefix of a container, a task runner or a CI system
        self.mark = mark
        self.name = self.said = ""  # of a failed test: its name, and a message on the same line
        self.indent = len(body) - len(body.lstrip())


def size_of(rows: Iterable[Row]) -> int:
    return size(row.line for row in rows)


def read_rows(lines: list[Line], profiles: ActiveProfiles) -> list[Row]:
    texts = [marks.both_ends(line.text.rstrip()) for line in lines]
    profiles.detect("\n".join(texts))
    forms = profiles.forms()
    bodies = without_task_labels([without_prefix(text, forms) for text in texts], forms)
    alike = [body.translate(SAME_DIGITS) for body in bodies]
    known = {
        key: marks.mark(body, forms) for key, body in dict(zip(alike, bodies, strict=True)).items()
    }
    rows = [Row(*parts) for parts in zip(lines, bodies, map(known.__getitem__, alike), strict=True)]
    errors = profiles.set_by_user("error", [*texts, *bodies])
    for row, text in zip(rows, texts, strict=True):
        if text in errors or row.body in errors:
            row.mark = Mark.ERROR
        elif row.mark is Mark.MESSAGE and (margin := forms["message"](row.body)):
            row.body = row.body[margin.end() :]
            row.indent = len(row.body) - len(row.body.lstrip())
        elif text != row.body and forms["drop"](text):
            row.mark = Mark.PROGRESS
    for above, row in pairwise(rows):
        if above.mark in STACK or row.mark in STACK:
            mark_beside_frame(above, row, forms)
    mark_excerpts(rows)
    return rows


def without_prefix(text: str, forms: Forms) -> str:
    while (found := forms["prefix"](text)) and found.end() and not forms["frame"](text):
        text = text[found.end() :]
    return text


def without_task_labels(bodies: list[str], forms: Forms) -> list[str]:
    """A label is a prefix if it also stands before blank or indented lines, as no message does."""
    found = [TASK_LABEL.match(body) for body in bodies]
    counts = Counter(match[0].rstrip() for match in found if match)
    labels = {
        match[0].rstrip()
        for match in found
        if match and match.string[match.end() :][:1] in ("", " ") and counts[match[0].rstrip()] > 7
    }
    labels = {it for it in labels if marks.mark(it, forms) in (Mark.PLAIN, Mark.PROGRESS)}
    return [
        without_prefix(body[match.end() :], forms)
        if match and match[0].rstrip() in labels
        else body
        for match, body in zip(found, bodies, strict=True)
    ]


def mark_beside_frame(above: Row, row: Row, forms: Forms) -> None:
    """A frame says what the line beside it is: its source, its function, or its message."""
    is_source = row.mark is Mark.SOURCE or (row.indent > above.indent and row.mark in TEXT)
    if above.mark is Mark.LIBRARY and is_source:
        row.mark = Mark.LIBRARY
    elif above.mark is Mark.FRAME and row.indent > above.indent and forms["quoting"](above.body):
        row.mark = Mark.POINTED
    elif above.mark in (Mark.PLAIN, Mark.TROUBLE) and row.mark in STACK:
        is_sentence = re.search(r"[a-z] [a-z]", re.sub(r"<.*>|\(.*\)", "", above.body))
        if above.body.endswith(":") or (is_sentence and row.indent > above.indent):
            above.mark = Mark.FINDING
        elif row.indent > above.indent and above.mark is Mark.PLAIN:
            above.mark = Mark.LIBRARY if row.mark is Mark.LIBRARY else Mark.FUNCTION


def mark_excerpts(rows: list[Row]) -> None:
    """Whatever their words, underlined lines and those that lead up to a fault are source."""
    is_excerpt = is_underlined = False
    for row in reversed(rows):
        if is_underlined and row.mark in (*TEXT, Mark.VERDICT):
            row.mark = Mark.SOURCE
        is_underlined = row.mark is Mark.SOURCE and not row.body.strip(" ~^")
        if is_excerpt and row.indent >= 4 and row.mark is not Mark.MESSAGE:
            row.mark = Mark.SOURCE
        elif row.body:
            is_excerpt = row.mark is Mark.POINTED and not row.indent


def place_of(row: Row) -> str:
    return f"{found[1]}:{found[2]}" if (found := PLACE.search(row.body)) else ""
