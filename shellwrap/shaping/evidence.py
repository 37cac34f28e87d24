"""Show each cause once, and count and name what shares it."""

from __future__ import annotations

import re
from collections import Counter

from shellwrap import lazy
from shellwrap.shaping import causes, excerpts, weights
from shellwrap.shaping.blocks import Block
from shellwrap.shaping.causes import Cause
from shellwrap.shaping.lines import Line, Why
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import place_of

MOST_RULES = 30
CALLER = lazy.pattern(r".*0x\w+:?(?: in)? |^\s*at ")


def select(blocks: list[Block], budget: int, failed: bool, has_tests: bool) -> None:
    """Warnings are the point only where nothing else is."""
    found = causes.group(blocks)
    errors = [cause for cause in found if not cause[0].is_warning]
    warnings = [cause for cause in found if cause[0].is_warning]
    left = budget - show_causes(
        errors, budget, failed and not has_tests and sum(map(len, errors)) <= weights.FEW_FINDINGS
    )
    is_linted = any(cause[0].rules for cause in warnings)
    aside = min(budget, weights.SIDE_WARNINGS * (1 + is_linted))
    show_causes(warnings, aside if errors or has_tests else left, is_each_wanted=False)


def show_causes(found: list[Cause], budget: int, is_each_wanted: bool) -> int:
    """`is_each_wanted` if every message names something else to fix. Returns the tokens spent."""
    bodies = sum(cause[0].has_body for cause in found) or 1
    allowance = min(max(budget // bodies, weights.ONE_CAUSE), weights.LONE_CAUSE, budget)
    width = weights.WIDE_LINE if budget >= weights.SIDE_WARNINGS else weights.GIST_LINE // 2
    spent, turns = 0, Counter[Block]()
    for block, cause, novelty in causes.most_distinct_first(found):
        is_example = block is cause[0]
        turns[cause[0]] += not is_example
        least = 0 if block.lead.mark is Mark.ERROR and block.frames else weights.OTHER_VALUES
        is_news = novelty > least and turns[cause[0]] <= weights.MOST_OTHER_VALUES
        if spent > budget * (2 if is_example and block.rules else 1):  # each rule gets its line
            continue
        if is_example and spent <= budget * weights.FULL_CAUSES:
            spent += excerpts.show(excerpts.in_full(block, allowance), block, width)
        elif is_example or is_each_wanted or is_news:
            spent += excerpts.show(excerpts.gist(block), block, weights.GIST_LINE)
        spent += is_example * min(len(cause) - 1, weights.CROWD) * 5  # for the list of the others
    shown = [cause for cause in found if cause[0].lead.line.shown is not None]
    for cause in shown:
        is_bare = cause[0].is_test and not cause[0].has_body  # so the names are all there is
        room = weights.NAMES if len(shown) <= weights.CROWD else weights.PLACES
        count_alike(cause, weights.LAST_NAMES if is_bare else room)
    others = [block for cause in found if cause not in shown for block in cause]
    if shown and (others := [block for block in others if block.lead.line.shown is None]):
        count = f"{len(others)} other {unit_of(others[0], len(others))}"
        add_note(last_shown(shown[-1][0]), count + names_of(others, weights.LAST_NAMES))
    return spent


def count_alike(cause: Cause, room: int) -> None:
    example = cause[0]
    others = [block for block in cause if block.lead.line.shown is None]
    if len(others) <= 2 and not (example.has_body or example.is_warning):  # as cheap as a count
        for block in others:
            excerpts.show(excerpts.gist(block), block, weights.GIST_LINE)
        others = []
    for row in (row for block in others for row in block.rows):
        if row.line.reason is Why.DETAIL:
            row.line.reason = Why.SAME_CAUSE
    if count := len(others) + sum(block.lead.line.alike - 1 for block in cause):
        names = names_of(others, min(room, weights.PLACES) if example.is_warning else room)
        add_note(last_shown(example), f"{count} more {unit_of(example, count)} like this{names}")


def unit_of(block: Block, count: int) -> str:
    units = {
        Mark.TITLE: "failure",
        Mark.WARNING: "warning",
        Mark.FINDING: "finding",
        Mark.REMARK: "paragraph",
    }
    return units.get(block.lead.mark, "error") + "s" * (count > 1)


def last_shown(block: Block) -> Line:
    shown = [
        row.line for row in block.rows if row.line.shown is not None and row.mark is not Mark.BLANK
    ]
    return shown[-1] if shown else block.lead.line


def add_note(line: Line, note: str) -> None:
    line.note = f"{line.note}; {note}" if line.note else note


def names_of(blocks: list[Block], room: int) -> str:
    """A compact list of tests or places: a test's cases are counted, and a file is named once."""
    labels = [label_of(block) for block in blocks[:1000]]
    stems = [re.sub(r"(?<=\w)\[.*", "[…]", label) for label in labels]
    cases = Counter(stems)
    listed, last_file = [], ""
    for label in dict.fromkeys(
        f"{stem} ×{cases[stem]}" if cases[stem] > 2 and blocks[0].is_test else label
        for label, stem in zip(labels, stems, strict=True)
        if label
    ):
        file, _, number = label.rpartition(":")
        short = f":{number}" if file and file == last_file and number.isdigit() else label
        last_file, room = file, room - len(short) - 2
        listed.append(short if room > 0 else "…")
        if room <= 0:
            break
    return f": {', '.join(listed)}" if listed else ""


def label_of(block: Block) -> str:
    if block.is_test:
        return block.name.partition(" (")[0][:100]
    if block.heading and (position := re.match(r"\s+(\d+):\d", block.lead.body)):
        return f"{block.heading.body.rpartition('/')[2]}:{position[1]}"
    if len(block.frames) > 1 and block.frames[0] is not block.lead:  # they share the innermost
        return CALLER.sub("", block.frames[1].body).strip()
    return place_of(block.frames[0]) if block.frames else ""


def count_by_rule(blocks: list[Block], last: Line) -> None:
    """For a linter whose findings are not all shown."""
    counts: Counter[str] = Counter()
    for block in blocks:
        counts.update(dict.fromkeys(block.rules, block.lead.line.alike))
    if len(counts) > 1 and any(it.rules and it.lead.line.shown is None for it in blocks):
        listed = ", ".join(f"{rule} {count}" for rule, count in counts.most_common(MOST_RULES))
        add_note(last, f"findings by rule: {listed}" + ", …" * (len(counts) > MOST_RULES))
