"""Find the names of the failed tests, and the lines that start a test's report."""

from __future__ import annotations

import re
from itertools import pairwise

from shellwrap import lazy
from shellwrap.shaping.forms import Forms
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import TEXT, Row
from shellwrap.shaping.volatile import steady

ENDS_A_TEST = (Mark.TITLE, Mark.PASS, Mark.START, Mark.VERDICT, Mark.SECTION)
TRAILER = lazy.pattern(r" ?\(\)| \[\S*\]:$|[\s:]+$")  # what a duration leaves, or a place
SHORTEST = 10  # characters of a name by which a plain line is known for a title


def settle(rows: list[Row], forms: Forms) -> None:
    for at, row in enumerate(rows):
        if row.mark is not Mark.TITLE:
            continue
        above = next((it for it in rows[max(at - 2, 0) : at][::-1] if it.body), row)
        if above.mark is Mark.FINDING and above.indent < row.indent:
            row.mark = Mark.TROUBLE  # a cross before a diagnostic's message
        elif forms["rule"](row.body) and rows[at + 1 :] and rows[at + 1].mark is Mark.FRAME:
            row.mark = Mark.ERROR  # or before its rule
        elif at and rows[at - 1].mark is Mark.START and is_described(row, rows[at - 1], forms):
            continue
        elif not read_name(row, forms["title"](row.body)) and rows[at + 1 :]:
            row.name, row.name_lines = cleaned(rows[at + 1].body), 1
        elif row.body.lstrip()[:1].isdigit():
            read_nested_name(row, rows[at + 1 : at + 6])
    if names := {row.name for row in rows if row.mark is Mark.TITLE}:
        mark_named_again(rows, names - {""}, forms)
    elif not any(row.mark is Mark.PASS for row in rows):  # a list of tests, none of which ran
        for row in rows:
            row.mark = Mark.PLAIN if row.mark is Mark.START else row.mark


def is_described(row: Row, start: Row, forms: Forms) -> bool:
    """A result may follow the test's description, with its name on the line above."""
    is_result = " ... " in row.body and bool(read_name(start, forms["started"](start.body)))
    row.name = start.name * is_result
    return is_result


def read_name(row: Row, found: re.Match[str] | None) -> str:
    if found:
        row.name = cleaned(found[found.lastindex]) if found.lastindex else ""
        row.said = row.body[found.end() :]
    return row.name


def read_nested_name(title: Row, below: list[Row]) -> None:
    """A numbered title may name only a group, with the test's name ever deeper under it."""
    for count, (outer, row) in enumerate(pairwise([title, *below]), 1):
        if row.indent <= outer.indent + (count == 1) * 3 or row.mark not in TEXT:
            return
        if row.body.endswith(":"):
            title.name, title.name_lines = cleaned(row.body), count
            return


def cleaned(name: str) -> str:
    return TRAILER.sub("", steady(name))[:200].strip()


def mark_named_again(rows: list[Row], names: set[str], forms: Forms) -> None:
    """A report may stand under the test's start, or under its bare name."""
    starts = {name[:end] for name in names for end in ends_of_words(name)}
    for above, row in pairwise(rows):
        if above.mark is Mark.START and row.mark not in ENDS_A_TEST:
            if read_name(above, forms["started"](above.body)) in names:
                above.mark = Mark.TITLE
        elif row.mark in TEXT and row.indent and row.body.strip() in starts:
            is_apart = not above.body or above.mark in ENDS_A_TEST
            row.mark, row.name = Mark.TITLE if is_apart else row.mark, row.body.strip()


def ends_of_words(name: str) -> list[int]:
    """From the name's middle on, since a short message may follow it with no sign between."""
    ends = [found.end() for found in re.finditer(r"\S+", name)]
    return [end for end in ends if end >= max(SHORTEST, len(name) / 2)]
