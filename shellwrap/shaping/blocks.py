"""Split a report into failures and diagnostics, and group those that share a cause."""

from __future__ import annotations

import re

from shellwrap.shaping import forms, marks, templates
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import STACK, Row
from shellwrap.shaping.volatile import steady

LEADS = (Mark.TITLE, Mark.ERROR, Mark.FINDING, Mark.TROUBLE, Mark.WARNING)
MESSAGES = (Mark.ERROR, Mark.FINDING, Mark.TROUBLE)
ATTACHED = (Mark.FUNCTION, Mark.FRAME, Mark.LIBRARY, Mark.SOURCE, Mark.POINTED, Mark.NOTE)
BANNER = re.compile(r"\s*([=⎯-])\1{4,} .* \1{4,}")
POSITION = re.compile(r"^\s*\d+:\d+|\bline \d+")
PATH = re.compile(r"(?<!\S)\S*(?:/|::)\S*")
LEADER = re.compile(r"[\W_]*(?:\d+\) ?|not ok \d* ?-? ?|(?:FAIL(?:ED)?|ERROR|fail)\b\W*)?")
SEPARATOR = re.compile(r": |(?<=\D) - | (?:✘|\[X\]) ")
TRAILER = re.compile(
    r"[\s_─-]+$| [(\[][)\]]|(?: \.\.\.)? (?:FAILED|FAIL|ERROR)\b.*| Time elapsed.*| stdout -+$"
)
FILE_HEADING = re.compile(r"(?:\S*/)?([^\s/]+\.\w+)")
VAGUE = re.compile(r"(?i)(?:\W|E |(?:assert|fail|expect)\w*+|error|true|false|is|to|be|not)++")
CHANGE = re.compile(r"\s*(?:E +)?[-+] +\S")


class Block:
    def __init__(self, rows: list[Row], start: int, file: str) -> None:
        self.file = file  # from a heading above, for tools that name each file once
        self.rows = rows
        self.start = start
        self.lead = rows[0]
        self.has_stack = any(row.mark in STACK for row in rows[1:12])
        self.has_body = sum(row.mark is not Mark.BLANK for row in rows) > 2
        self.message = message_of(rows)
        self.cause = cause_of(self)
        headline = templates.QUOTED.sub("*", " ".join(self.cause.split("\n")[:3]))
        self.kind = templates.skeleton(headline)  # shared by causes that differ only in values

    def label(self, example: Block) -> str:
        """What tells this block from others of its cause: a test's name, a place, a value."""
        if self.lead.mark is Mark.TITLE:
            return title_name(self.lead.body)
        if self.file and (position := re.match(r"\s+(\d+):\d", self.lead.body)):
            return f"{self.file}:{position[1]}"
        places = (forms.PLACE.search(row.body) for row in self.rows[:6])
        known = steady(example.lead.body).split()
        own = [word for word in steady(self.lead.body).split() if word not in known]
        values = " ".join(own)[:80] if len(own) <= 2 else ""
        return next((f"{place[1]}:{place[2]}" for place in places if place), values)


def find_blocks(rows: list[Row]) -> list[Block]:
    blocks, at, file = [], 0, ""
    while at < len(rows):
        if rows[at].mark in LEADS:
            is_test = rows[at].mark is Mark.TITLE and not is_list_entry(rows, at)
            end = end_of_test(rows, at) if is_test else end_of_diagnostic(rows, at)
            blocks.append(Block(rows[at:end], at, file))
            at = end
        else:
            file = found[1] if (found := FILE_HEADING.fullmatch(rows[at].body)) else file
            at += 1
    return blocks


def is_list_entry(rows: list[Row], at: int) -> bool:
    """A title in a list of results owns only what is indented under it."""
    above = rows[at - 1] if at else None
    if not above or above.mark not in (Mark.TITLE, Mark.PASS) or above.indent < rows[at].indent:
        return False
    return not any(row.mark is Mark.ERROR for row in rows[at + 1 : at + 2])


def end_of_test(rows: list[Row], start: int) -> int:
    for at in range(start + 1, min(len(rows), start + 300)):
        row = rows[at]
        is_past_stack = rows[at - 1].mark is Mark.BLANK and rows[at - 2].mark in STACK
        if is_past_stack and row.body.startswith("[") and row.indent <= rows[start].indent:
            return at  # the tool's own log goes on
        if row.mark in (Mark.TITLE, Mark.PASS, Mark.VERDICT) or row.body.startswith("===== "):
            return at
        if row.line.number != rows[at - 1].line.number + 1:
            return at
        if BANNER.match(row.body) and "-----" not in row.body:
            return at
    return min(len(rows), start + 300)


def end_of_diagnostic(rows: list[Row], start: int) -> int:
    lead, end = rows[start], start + 1
    for at in range(start + 1, len(rows)):
        row = rows[at]
        if row.mark is Mark.BLANK and (at - end < 2 or row.indent > lead.indent):
            continue
        if row.mark in (Mark.TITLE, Mark.PASS, Mark.VERDICT, Mark.BLANK):
            break
        is_announced = lead.body.endswith(":") and at - start < 12 and row.mark is Mark.PLAIN
        is_deeper = row.indent > lead.indent or is_announced or CHANGE.match(row.body)
        is_far = row.mark in LEADS and at - start > 8
        is_nested = (row.mark is Mark.ERROR or is_far) and lead.mark is not Mark.TITLE
        starts_another = is_nested or (row.mark in LEADS and forms.FINDING.match(row.body))
        if starts_another or not (is_deeper or row.mark in ATTACHED):
            # A traceback's message comes after its frames.
            return at + 1 if lead.body.lstrip().startswith("Traceback") else end
        end = at + 1
    return end


def split_title(title: str) -> tuple[str, str]:
    """A test's name, and the message that follows it on the same line."""
    start = found.end() if (found := LEADER.match(title)) else 0
    found = SEPARATOR.search(title, start)
    return (title[start : found.start()], title[found.end() :]) if found else (title[start:], "")


def title_name(title: str) -> str:
    return TRAILER.sub("", steady(split_title(title[: marks.LONGEST])[0]))[:100].strip()


def test_name(title: str) -> str:
    """The part of a name that a test's report and its line in a summary have in common."""
    last = re.split(r"::| [>›#] |^at \w+ of ", title_name(title))[-1]
    return re.sub(r"^[\w.]+\.(?=\w+(?:\[|$))", "", last)


def message_of(rows: list[Row]) -> list[Row]:
    """The rows that say what went wrong, as opposed to where."""
    lead = rows[0]
    if lead.body.lstrip().startswith("Traceback"):
        return rows[-1:]
    if lead.mark is not Mark.TITLE:
        is_announcing = lead.body.endswith((":", "{"))
        return [lead, *[row for row in rows[1:7] if is_announcing and row.mark is Mark.PLAIN]]
    if flagged := [row for row in rows if row.body.startswith("E  ")]:
        return flagged
    said = [row for row in rows[1:] if row.mark not in ATTACHED and row.mark is not Mark.BLANK]
    said = [row for row in said if not row.body.lstrip().startswith("Traceback")]
    first = next((at for at, row in enumerate(said[:12]) if row.mark in MESSAGES), 0)
    return said[first : first + 16]


def cause_of(block: Block) -> str:
    texts = [steady(row.body) for row in block.message]
    if block.lead.mark is Mark.TITLE:
        name, said = split_title(block.lead.body)
        own = [word for word in re.findall(r"\w{5,}", name) if re.search(r"_|[a-z][A-Z]", word)]
        for word in own[:4]:
            texts = [text.replace(word, "") for text in texts]
        texts = [PATH.sub("", text) for text in texts] or [steady(said)]
        if VAGUE.fullmatch(" ".join(texts)):  # only the source says what was expected
            texts += [row.body for row in block.rows if row.mark is Mark.POINTED][-1:]
    plain = (POSITION.sub("", forms.PLACE.sub("", text)) for text in texts)
    return "\n".join(" ".join(text.split()).lstrip("^-~ ") for text in plain)
