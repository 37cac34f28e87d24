"""Split a report into failures and diagnostics, and group those that share a cause."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise

from shellwrap.config.profiles import Part
from shellwrap.shaping import forms, marks, templates
from shellwrap.shaping.lines import Line
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.volatile import steady

LEADS = (Mark.TITLE, Mark.ERROR, Mark.FINDING, Mark.TROUBLE, Mark.WARNING)
MESSAGES = (Mark.ERROR, Mark.FINDING, Mark.TROUBLE)
STACK = (Mark.FRAME, Mark.LIBRARY)
ATTACHED = (Mark.FRAME, Mark.LIBRARY, Mark.SOURCE, Mark.POINTED, Mark.NOTE)
TASK_PREFIX = re.compile(r"(?:[@\w./-]+[ :][\w:-]+: ?)+|[\w.-]+ +\| ?|\[[\w.:@/-]+\] ?")
BANNER = re.compile(r"\s*([=⎯-])\1{4,} .* \1{4,}")
POSITION = re.compile(r"^\s*\d+:\d+|\bline \d+")
PATH = re.compile(r"(?<!\S)\S*(?:/|::)\S*")
LEADER = re.compile(r"[\W_]*(?:\d+\) ?|not ok \d* ?-? ?|(?:FAIL(?:ED)?|ERROR|fail)\b\W*)?")
SEPARATOR = re.compile(r": |(?<=\D) - | (?:✘|\[X\]) ")
TRAILER = re.compile(
    r"[\s_─-]+$| [(\[][)\]]|(?: \.\.\.)? (?:FAILED|FAIL|ERROR)\b.*| Time elapsed.*| stdout -+$"
)
QUOTES_SOURCE = re.compile(r'\s*File "|\S+: in ')
FILE_HEADING = re.compile(r"(?:\S*/)?([^\s/]+\.\w+)")
VAGUE = re.compile(r"(?i)(?:\W|E |(?:assert|fail|expect)\w*+|error|true|false|is|to|be|not)++")
CHANGE = re.compile(r"\s*(?:E +)?[-+] +\S")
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
        elif row.mark is Mark.LIBRARY and row.indent > above.indent:
            above.mark = Mark.LIBRARY


def heads_a_place(row: Row, below: list[Row]) -> bool:
    """Whatever its words, a sentence with a place in the project indented under it is a finding."""
    for other in below:
        if other.indent <= row.indent or other.mark not in (Mark.PLAIN, Mark.FRAME, Mark.LIBRARY):
            return False
        if is_place(other):
            return row.body.count(" ") - row.indent >= 3 and not forms.PLACE.search(row.body)
    return False


def is_place(row: Row) -> bool:
    if row.mark in (Mark.LIBRARY, Mark.SOURCE, Mark.POINTED, Mark.NOTE):
        return False
    found = forms.PLACE.search(row.body)
    return bool(found and len(row.body) < len(found[0]) + 60 and not forms.LIBRARY.search(row.body))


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
        if row.mark is Mark.BLANK and at - end < 2:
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
