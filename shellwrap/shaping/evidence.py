"""Show the most distinct failures within a budget."""

from __future__ import annotations

from shellwrap.shaping import excerpts, tallies, weights
from shellwrap.shaping.blocks import Block
from shellwrap.shaping.causes import Cause, Causes, origin_of
from shellwrap.shaping.marks import Mark


def select(blocks: list[Block], budget: int, failed: bool, has_tests: bool) -> None:
    """Warnings are the point only where nothing else is."""
    errors = [block for block in blocks if not block.is_warning]
    warnings = [block for block in blocks if block.is_warning]
    is_each_wanted = failed and not has_tests and len(errors) <= weights.FEW_FINDINGS
    left = budget - show_causes(errors, budget, is_each_wanted)
    is_linted = any(block.rules for block in warnings)
    aside = min(budget, weights.SIDE_WARNINGS * (1 + is_linted))
    show_causes(warnings, aside if errors or has_tests else left, is_each_wanted=False)


def show_causes(blocks: list[Block], budget: int, is_each_wanted: bool) -> int:
    """`is_each_wanted` if every message names something else to fix. Returns the tokens spent."""
    found = Causes(blocks)
    bodies = len({origin_of(block) for block in blocks[:100] if block.has_body}) or 1
    allowance = min(max(budget // bodies, weights.ONE_CAUSE), weights.LONE_CAUSE, budget)
    width = weights.WIDE_LINE if budget >= weights.SIDE_WARNINGS else weights.GIST_LINE // 2
    frames: set[str] = set()  # a stack is told from those before it by its other frames
    spent, is_many = 0, len(blocks) > weights.FEW_FINDINGS
    for turn, (block, likeness) in enumerate(found.most_distinct()):
        is_new_rule = bool(block.rules) and likeness < weights.ALIKE  # each gets its line
        if spent > budget * (1 + is_new_rule) or not (
            is_each_wanted or is_news(block, likeness, turn)
        ):
            break
        has_room = spent <= budget * weights.FULL_CAUSES
        if has_room and likeness < weights.NEW_CAUSE and not (is_many and block.rules):
            spent += excerpts.show(excerpts.in_full(block, allowance), block, width)
        else:
            own = [] if block.is_test else [it for it in block.frames if it.body not in frames]
            rows = excerpts.gist(block) + own[: excerpts.INNER_FRAMES]
            spent += excerpts.show(rows, block, weights.GIST_LINE)
        frames.update(row.body for row in block.frames)
        spent += weights.LIST_OF_OTHERS
    shown, others = found.gathered()
    is_tallied = is_many and len(shown) > weights.CROWD  # by rule, at the end
    for cause in shown:
        show_few(cause)
        if is_tallied and cause[0].rules:
            continue
        room = weights.NAMES if len(shown) <= weights.CROWD else weights.PLACES
        tallies.count_alike(cause, room if cause[0].is_told else weights.LAST_NAMES)
    if shown:
        tallies.count_others(
            others, max((it[0] for it in shown), key=lambda it: it.lead.line.number)
        )
    return spent


def is_news(block: Block, likeness: float, turn: int) -> bool:
    """While few are shown, even a slight chance of another cause is worth a few lines."""
    limit = max(weights.SAME_CAUSE - turn * weights.LIKENESS_STEP, weights.LIKELY_CAUSE)
    return likeness < (weights.ALIKE if block.lead.mark is Mark.WARNING else limit)


def show_few(cause: Cause) -> None:
    """One or two further lines are as cheap as their count."""
    example = cause[0]
    others = [block for block in cause if block.lead.line.shown is None]
    is_plain = not (example.has_body or example.is_warning)
    for block in others if len(others) <= 2 else ():
        if is_plain or (block.rules and block.said != example.said):
            excerpts.show(excerpts.gist(block), block, weights.GIST_LINE)
