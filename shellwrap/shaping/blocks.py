"""Split a report into its pieces of evidence: failed tests, tracebacks and diagnostics."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise, takewhile

from shellwrap import lazy
from shellwrap.shaping.comparisons import Comparison, is_change
from shellwrap.shaping.forms import PLACE, Forms
from shellwrap.shaping.lines import Why
from shellwrap.shaping.marks import ATTACHED, Mark
from shellwrap.shaping.rows import STACK, Row
from shellwrap.shaping.titles import ENDS_A_TEST
from shellwrap.shaping.volatile import steady

LEADS = (Mark.TITLE, Mark.ERROR, Mark.MESSAGE, Mark.FINDING, Mark.WARNING, Mark.REMARK)
ALARMS = (Mark.ERROR, Mark.FINDING, Mark.TROUBLE)
POSITION = lazy.pattern(r"^\s*\d+:\d+|\bline \d+")
VAGUE = lazy.pattern(
    r"(?i)(?:\W|\d|(?:assert|fail|expect)\w*+|error|true|false|none|null|is|was|to|be|not)*+"
)
ONLY_OPENS = lazy.pattern(r"(?:^\s*|: )[\[{]$")
MESSAGE_LINES, STRUCTURE_LINES = 3, 16
MOST_ALIKE = 40  # single lines of one form that are looked at; further ones are only counted
REACH = 12  # lines after a lead, within which its message or its stack starts


class Block:
    def __init__(self, rows: list[Row], heading: Row | None, forms: Forms) -> None:
        self.rows = rows
        self.lead = rows[0]
        self.heading = heading  # the line above that names its file or its test
        self.excerpt: list[Row] = []  # source that stands above its message
        self.report: Block | None = None  # another test's, which is also this one's
        self.is_test = self.lead.mark is Mark.TITLE
        self.name = heading.body.strip("# ") if heading and self.is_test else self.lead.name
        self.may_be_outer = self.is_test and bool(forms["outer"](self.lead.body))
        self.is_warning = self.lead.mark in (Mark.WARNING, Mark.REMARK)
        self.has_body = any(row.mark is not Mark.BLANK for row in rows[1:])
        self.message = message_of(rows, forms)
        self.compared = Comparison(
            rows, [it.body for it in self.message] or [self.lead.said], forms
        )
        told = dict.fromkeys(self.message + self.compared.firsts)
        said = "\n".join(row.body for row in told) or self.lead.said
        self.said = " ".join(placeless(steady(said)).split())  # the exact message
        self.is_vague = bool(VAGUE.fullmatch(self.said))
        self.frames = frames_of(rows, self.message, forms)
        self.is_told = bool(self.has_body or self.frames or self.lead.said or not self.is_test)
        self.rules = () if self.is_test else rules_of(rows, forms)

    def close(self, title: Row) -> None:
        """For a tool that names a failed test under its report."""
        self.heading, self.is_test, self.rules = title, True, ()
        self.name = self.lead.name = title.name


def find_blocks(rows: list[Row], forms: Forms, known_ends: dict[int, int]) -> list[Block]:
    group: Row | None = None  # where a title names only one check of a test
    blocks: list[Block] = []
    above: list[Row] = []  # the lines that a further indented one may stand under
    turns: Counter[str] = Counter()
    latest: dict[str, Block] = {}
    at = free = 0  # no block has the rows from `free` on
    while at < len(rows):
        row = rows[at]
        while above and row.body and above[-1].indent >= max(row.indent, 1):
            above.pop()
        is_next = bool(blocks) and blocks[-1].rows[-1] in rows[max(at - 2, 0) : at]
        if row.mark is Mark.TITLE and is_next and forms["closing"](row.body):
            blocks[-1].close(row)
            at += 1
        elif row.mark in LEADS:
            end = known_ends.get(at) or (
                end_of_test(rows, at) if row.mark is Mark.TITLE else end_of_error(rows, at, forms)
            )
            turns[row.sample] += end == at + 1 and row.mark is not Mark.TITLE
            if end == at + 1 < len(rows) and turns[row.sample] > MOST_ALIKE:
                latest[row.sample].lead.line.alike += row.line.alike
                row.line.cut(Why.SAME_CAUSE)
                at = end
                continue
            heading = group if row.mark is Mark.TITLE else heading_of(rows, at, above, forms)
            blocks.append(Block(rows[at:end], heading, forms))
            latest[row.sample] = blocks[-1]
            blocks[-1].excerpt = list(takewhile(is_source, reversed(rows[free:at])))[::-1]
            at = free = end
        else:
            group = row if row.mark is not Mark.START and forms["group"](row.body) else group
            above = [*above[: len(above) * bool(row.indent)], row] if row.body else above
            at += 1
        if row.mark in LEADS and not row.indent:
            above = [] if blocks[-1].has_body or row.mark is not Mark.TITLE else [row]
    share_reports(blocks, forms)
    return blocks


def share_reports(blocks: list[Block], forms: Forms) -> None:
    """Some tools stack the names of the tests that fail alike above one report."""
    for below, block in pairwise(reversed(blocks)):
        is_next = below.lead.line.number == block.lead.line.number + 1
        if is_next and forms["stacked"](block.lead.body) and forms["stacked"](below.lead.body):
            block.report = below.report or below


def is_source(row: Row) -> bool:
    return row.mark in (Mark.SOURCE, Mark.POINTED)


def heading_of(rows: list[Row], at: int, above: list[Row], forms: Forms) -> Row | None:
    if at and rows[at - 1].mark in (Mark.FRAME, Mark.PLAIN) and forms["heading"](rows[at - 1].body):
        return rows[at - 1]
    return above[-1] if above and rows[at].indent and above[-1].mark is not Mark.PASS else None


def end_of_test(rows: list[Row], start: int) -> int:
    """A body that is all indented ends with its indent, and any other at the next known line."""
    title, is_indented, has_body = rows[start], True, False
    is_listed = start > 0 and rows[start - 1].mark in (Mark.PASS, Mark.TITLE)
    for at in range(start + 1, len(rows)):
        row = rows[at]
        if row.mark in ENDS_A_TEST or row.line.number != rows[at - 1].line.number + 1:
            return at
        if row.body and (row.indent <= title.indent or row.mark is Mark.MESSAGE):
            is_next_group = is_listed and at == start + 1 and row.indent
            if row.mark not in (*ATTACHED, Mark.BLANK, Mark.MESSAGE) and (
                is_next_group or (is_indented and has_body and not awaits_stack(rows, start, at))
            ):
                return at
            is_indented = False
        has_body |= bool(row.body)
    return len(rows)


def awaits_stack(rows: list[Row], start: int, at: int) -> bool:
    """A message's further lines may lack its indent, and then stand between it and its stack."""
    if any(row.mark in STACK for row in rows[start:at]):
        return False
    rest = takewhile(
        lambda row: row.mark not in ENDS_A_TEST, map(rows.__getitem__, range(at, len(rows)))
    )
    first = next((row for row in rest if row.mark in (*STACK, Mark.ERROR)), None)
    return first is not None and first.mark in STACK and first.indent > rows[start].indent


def end_of_error(rows: list[Row], start: int, forms: Forms) -> int:
    lead, end = rows[start], start + 1
    for at in range(start + 1, len(rows)):
        row = rows[at]
        if row.mark is Mark.BLANK and (at - end < 2 or row.indent > lead.indent):
            continue
        if row.mark in ENDS_A_TEST or row.mark is Mark.BLANK:
            break
        is_announced = lead.body.endswith(":") and at - start < REACH and row.mark is Mark.PLAIN
        is_deeper = row.indent > lead.indent or is_announced or is_change(row)
        goes_on = row.mark in ATTACHED or row.mark is Mark.MESSAGE or forms["chained"](row.body)
        is_another = row.mark in LEADS and (at > end or forms["finding"](row.body))
        is_aside = row.mark not in LEADS and Mark.NOTE in [it.mark for it in rows[at + 1 : at + 2]]
        if not goes_on and (is_another or not (is_deeper or is_aside)):
            return at + 1 if forms["trace"](lead.body) else end
        if forms["heading"](row.body) and row.indent <= lead.indent:
            break
        end = at + 1
    return end


def rules_of(rows: list[Row], forms: Forms) -> tuple[str, ...]:
    found = (
        forms["rule"](row.body) for row in [*rows[:REACH], rows[-1]] if row.mark is not Mark.NOTE
    )
    return tuple(dict.fromkeys(rule[rule.lastindex or 0] for rule in found if rule))


def placeless(text: str) -> str:
    return POSITION.sub("", PLACE.sub("", text))


def message_of(rows: list[Row], forms: Forms) -> list[Row]:
    """The first rows that say what went wrong, as opposed to where."""
    said = [row for row in rows if row.mark is Mark.MESSAGE and row.body]
    if said:
        return said[:MESSAGE_LINES]
    said = [row for row in rows if row.mark not in ATTACHED and row.mark is not Mark.BLANK]
    said = [row for row in said if row.mark is not Mark.PROGRESS and not forms["trace"](row.body)]
    if rows[0].mark is Mark.TITLE:
        said = said[1 + rows[0].name_lines :]
        alarms = [at for at, row in enumerate(said[:REACH]) if row.mark in ALARMS]
        errors = [at for at, row in enumerate(said) if row.mark is Mark.ERROR]
        is_traced = any(forms["trace"](row.body) for row in rows[:REACH])  # so it comes last
        first = next(iter(errors + alarms if is_traced else alarms + errors), 0)
        return structure_of(said[first:]) or said[first : first + MESSAGE_LINES]
    return structure_of(said) or said[: MESSAGE_LINES if rows[0].body.endswith((":", "{")) else 1]


def structure_of(said: list[Row]) -> list[Row]:
    """A message that is all data, such as a validator's list of issues, runs to its bracket."""
    if not (said and ONLY_OPENS.search(said[0].body)):
        return []
    inner = takewhile(lambda row: row.indent > said[0].indent, said[1:STRUCTURE_LINES])
    return [said[0], *inner]


def frames_of(rows: list[Row], message: list[Row], forms: Forms) -> list[Row]:
    """The places in the project, each once, from the innermost: the end nearest the message."""
    placed = [row for row in rows if row.mark is Mark.FRAME or is_place(row, forms)]
    if len(placed) > 1 and message:
        at = message[0].line.number
        is_traced = any(forms["trace"](row.body) for row in rows[1:REACH])
        is_inside_last = placed[0].line.number < at and (placed[0] is not rows[0] or is_traced)
        placed = placed[::-1] if is_inside_last else placed
    places = {found[0]: row for row in placed[::-1] if (found := PLACE.search(row.body))}
    return [row for row in placed if row in places.values()] if len(places) < 200 else placed


def is_place(row: Row, forms: Forms) -> bool:
    if row.mark in ATTACHED or row.mark is Mark.MESSAGE or not (found := PLACE.search(row.body)):
        return False
    is_named = found.start() <= row.indent or len(row.body) < len(found[0]) + 100
    return is_named and not forms["library"](row.body)
