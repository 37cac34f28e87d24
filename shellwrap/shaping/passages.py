"""Choose from a failed job's whole log the passages around its late errors.

Amid much text of no known form, what explains a failure is as often beside an error as in it.
"""

from __future__ import annotations

import math
from collections import Counter

from shellwrap.shaping import causes, excerpts, marks, tallies, templates, weights
from shellwrap.shaping.blocks import Block
from shellwrap.shaping.lines import MARKER_TOKENS, Why, Worth, tokens
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.routine import SIGNS_OF_WORK
from shellwrap.shaping.rows import Row


def select(rows: list[Row], blocks: list[Block], budget: int) -> None:
    found = causes.by_origin(blocks)
    own = worth_of_evidence(rows, found)
    worth = [own.get(row, 0.0) for row in rows]
    below = spread(rows, worth, weights.BELOW_LOSS, weights.BELOW_FALL)
    above = spread(rows[::-1], worth[::-1], weights.ABOVE_LOSS, weights.ABOVE_FALL)[::-1]
    counts = Counter(templates.skeleton(row.sample) for row in rows if row.mark is Mark.PLAIN)
    dull = {
        row
        for row in rows
        if row.mark is Mark.PLAIN and counts[templates.skeleton(row.sample)] >= weights.FEW_ROWS
    }
    ranked = [
        (
            max(near)
            - weights.CROWD_LOSS * (row in dull)
            - weights.LONG_LINE_LOSS * math.log2(max(1, len(row.body) / 60)),
            at,
        )
        for at, (row, *near) in enumerate(zip(rows, worth, below, above, strict=True))
        if max(near) > 0 and row.mark not in SIGNS_OF_WORK
    ]
    for _, at in sorted(ranked, reverse=True):
        if budget <= 0:
            break
        if (line := rows[at].line).shown is None:
            line.keep(Why.PASSAGE)
            line.worth = Worth.GIST if rows[at] in own else Worth.CONTEXT
            line.clip(weights.WIDE_LINE, marks.focus(line.text))
            beside = [row.line.shown for row in rows[max(at - 1, 0) : at + 2]]
            budget -= tokens(line.shown or "") + (beside.count(None) - 1) * MARKER_TOKENS
    for cause in found:
        if cause[0].is_test and cause[0].lead.line.shown is not None:
            tallies.count_alike(cause, weights.PLACES)


def worth_of_evidence(rows: list[Row], found: list[causes.Cause]) -> dict[Row, float]:
    """A line is worth more the surer its form and the later it stands."""
    late = lateness(rows)
    by_mark = {Mark.TITLE: weights.TITLE, Mark.FINDING: weights.FINDING}
    troubles = {templates.skeleton(row.sample): row for row in rows if row.mark is Mark.TROUBLE}
    worth = {row: weights.TROUBLE - weights.UNSURE_FALL * late[row] for row in troubles.values()}
    for cause in found:
        example = cause[0 if cause[0].is_test else -1]
        for block in cause[:3] + cause[-10:]:
            value: float = by_mark.get(block.lead.mark, weights.ERROR)
            value -= weights.SURE_FALL * late[block.lead]
            if block.is_warning:
                value = weights.WARNING - weights.UNSURE_FALL * late[block.lead]
            if block is example:
                worth |= dict.fromkeys(
                    excerpts.in_full(block, weights.ONE_CAUSE), value - weights.DETAIL_LOSS
                )
            value -= weights.REPEAT_LOSS * (block is not example)
            worth |= dict.fromkeys(excerpts.gist(block), value)
    return worth | {rows[-1]: weights.END}


def lateness(rows: list[Row]) -> dict[Row, float]:
    """How often each row's distance from the end doubles, in kinds of line."""
    seen: set[str] = set()
    late = {}
    for row in reversed(rows):
        if row.mark not in SIGNS_OF_WORK and len(seen) < 64 * weights.NEAR:
            seen.add(templates.skeleton(row.sample))
        late[row] = math.log2(max(1, len(seen) / weights.NEAR))
    return late


def spread(rows: list[Row], worth: list[float], loss: float, fall: float) -> list[float]:
    """Carry each row's worth on to those after it, until routine lines resume."""
    carried, found = 0.0, []
    for row, own in zip(rows, worth, strict=True):
        if row.body:
            carried -= weights.ROUTINE_FALL if row.mark in SIGNS_OF_WORK else fall
        found.append(carried)
        carried = max(carried, own - loss)
    return found
