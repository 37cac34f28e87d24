"""Choose the lines that tell one failure: its gist, or all that matters of it."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator

from shellwrap.shaping import gaps, marks, weights
from shellwrap.shaping.blocks import REACH, Block
from shellwrap.shaping.comparisons import related
from shellwrap.shaping.lines import MARKER_TOKENS, ROUTINE, Why, Worth, shown_size, tokens
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import TEXT, Row, size_of

LONGEST_COMPARED = 20_000  # characters
INNER_FRAMES, OUTER_FRAMES = 5, 2
BESIDE_CHANGE, BESIDE_FAULT, BEFORE_MESSAGE = 3, 3, 6  # lines


def gist(block: Block) -> list[Row]:
    """The name, the message, the first differing values and the place."""
    heading = [block.heading] if block.heading else []
    values = block.compared.firsts if block.is_test else []
    fault = [row for row in block.rows if row.mark is Mark.POINTED][-1:]
    fault = fault if block.is_test and not values else []
    named = block.rows[1 : 1 + block.lead.name_lines]
    at = block.rows.index(block.message[0]) if block.message else 0
    return [
        *heading,
        block.lead,
        *named,
        *last_printed(block.rows, at),
        *block.message,
        *values,
        *fault,
        *block.frames[: 1 if block.is_test else 2],
    ]


def last_printed(rows: list[Row], at: int) -> list[Row]:
    """After much that a test printed, the line above an error says what it was doing."""
    return [row for row in rows[at - 1 : at] if at > REACH and row.mark in TEXT]


def in_full(block: Block, allowance: int) -> list[Row]:
    own = [
        row for row in block.excerpt[-BESIDE_FAULT:] + block.rows if row.line.reason not in ROUTINE
    ]
    is_text = not (block.is_test or block.frames)  # with nothing to say which lines matter
    if size_of(own) <= (
        weights.WHOLE_ANSWER
        if is_text and allowance >= weights.LONE_CAUSE
        else min(allowance, weights.WHOLE_CAUSE)
    ):
        return [*gist(block), *own]
    chosen = dict.fromkeys(gist(block))
    allowance -= sum(map(cost, chosen))
    numbers = {row.line.number for row in chosen}
    for row in by_importance(block):
        if row not in chosen and row.line.reason not in ROUTINE:
            is_apart = numbers.isdisjoint((row.line.number - 1, row.line.number + 1))
            numbers.add(row.line.number)
            allowance -= cost(row) + weights.APART * is_apart
            if allowance < 0:
                break
            chosen[row] = None
    return list(chosen)


def cost(row: Row) -> int:
    return tokens(row.line.text[: weights.WIDE_LINE])


def by_importance(block: Block) -> Iterator[Row]:
    rows = block.rows
    faults = [at for at, row in enumerate(rows) if row.mark is Mark.POINTED]
    frames = {*block.frames[:INNER_FRAMES], *block.frames[-OUTER_FRAMES:]}
    yield from block.excerpt[-BESIDE_FAULT:]
    yield from (rows[at] for at in faults[:1] + faults[-2:])
    errors = list({row.body: at for at, row in enumerate(rows) if row.mark is Mark.ERROR}.values())
    for at in errors[-3:]:
        yield from [rows[at], *last_printed(rows, at)]
    for at, row in enumerate(rows):
        if row in frames:
            yield from [rows[at - 1], row] if rows[at - 1].mark is Mark.FUNCTION else [row]
    changes = set(block.compared.rows)
    changed = [at for at, row in enumerate(rows) if row in changes]
    for at in changed:
        yield from keys_above(rows, at)
        yield from rows[max(at - BESIDE_CHANGE, 0) : at + BESIDE_CHANGE + 1]
    said = [row for row in rows if row.mark not in (Mark.SOURCE, Mark.FRAME, Mark.FUNCTION)]
    counts = Counter(row.body for row in said if row.body)
    if sum(count == 2 for count in counts.values()) > 0.7 * len(
        counts
    ):  # two values, printed whole
        yield from (row for row in said if counts[row.body] == 1)
    start = block.message[0].line.number if block.message else 0
    end = rows[changed[-1]].line.number if changed else 0
    yield from (row for row in said if start <= row.line.number > end and not is_context(row, end))
    before = [row for row in said if row.line.number < start and row.body]
    yield from before[:BEFORE_MESSAGE] + before[-BEFORE_MESSAGE:]
    for at in faults[::-1]:
        yield from rows[start_of_scope(rows, at) : at + BESIDE_FAULT + 1]
    yield from () if faults else rows[: 2 * BESIDE_FAULT + 1]


def start_of_scope(rows: list[Row], at: int) -> int:
    """A few lines above a fault, but none above the line that opens its function or block."""
    reach, depth = range(at - 1, max(at - BESIDE_FAULT, 0) - 1, -1), depth_of(rows[at])
    return next((up for up in reach if 0 < rows[up].indent < depth), reach.stop + 1)


def is_context(row: Row, last_change: int) -> bool:
    """Whether the row is what is equal in a comparison."""
    return bool(last_change) and row.mark is Mark.MESSAGE


def keys_above(rows: list[Row], at: int) -> Iterator[Row]:
    """The lines that open the structures in which a changed value stands."""
    depth = depth_of(rows[at])
    for row in reversed(rows[max(at - 400, 1) : at]):
        if row.mark in (Mark.SOURCE, Mark.POINTED):
            return
        if row.body.endswith(("{", "[", "(")) and depth_of(row) < depth:
            depth = depth_of(row)
            if any(map(str.isalpha, row.body)):
                yield row


def depth_of(row: Row) -> int:
    return len(row.body) - len(row.body.lstrip(" +->"))


def show(rows: list[Row], block: Block, width: int) -> int:
    """Returns the tokens that this adds."""
    lines, vital = [row.line for row in block.rows], set(gist(block))
    before = shown_size(lines)
    long = [row.line.text for row in rows if len(row.line.text) > width]
    for row in rows:
        line = row.line
        if line.shown is None:
            line.keep(Why.CAUSE)
            line.worth = Worth.GIST if row in vital and not block.is_warning else Worth.CONTEXT
            if len(line.text) > width:
                foci = differences_in(line.text) or [first_difference(line.text, long)]
                line.clip(width, *foci if foci[0] else [marks.focus(line.text)])
    inner = [at for at, line in enumerate(lines) if line.shown is not None]
    gaps.close_small_gaps(lines[inner[0] : inner[-1] + 1], is_tight=width < weights.GIST_LINE)
    return shown_size(lines) - before + 2 * MARKER_TOKENS * block.has_body


def differences_in(text: str) -> list[int]:
    """Where each of two values that one line compares stops agreeing with the other."""
    sides = related(text[:LONGEST_COMPARED])
    same = len(os.path.commonprefix(sides))  # noqa: RUF071
    return [text.find(sides[0]) + same, text.rfind(sides[1]) + same] if same else []


def first_difference(text: str, others: list[str]) -> int:
    """Where a long value stops agreeing with the one that it is compared to."""
    skip = len(text) - len(text.lstrip()) + 20  # past a label such as `expected:`
    probe = text[skip : skip + 40]
    for other in others[:6]:
        if other != text and (at := other.find(probe, 0, skip + 80)) >= 0:
            return skip + len(os.path.commonprefix([text[skip:], other[at:]]))  # noqa: RUF071
    return 0
