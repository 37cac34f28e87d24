"""Show each cause once, and count and name what shares it."""

from __future__ import annotations

import re
from collections import Counter

from shellwrap import lazy
from shellwrap.shaping import excerpts, weights
from shellwrap.shaping.blocks import Block
from shellwrap.shaping.causes import Cause, Causes, origin_of
from shellwrap.shaping.lines import Line, Why
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import place_of

MOST_RULES, MOST_FILES = 30, 6
LONGEST_LABEL = 100  # characters
CASE = lazy.pattern(r"(?<=\w)\[.*")
SCOPE = lazy.pattern(r".*(?=:\d+$)|[^\[(]* [>›] |[\w./\\:-]*(?:::|[#/]|\.(?=\w+(?:[ \[]|$)))")
CALLER = lazy.pattern(r".*0x\w+:?(?: in)? |^\s*at ")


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
        count_alike(cause, room if cause[0].is_told else weights.LAST_NAMES)
    if shown and (others := [block for block in others if block.lead.line.shown is None]):
        count = f"{len(others)} other {unit_of(others[0], len(others))}"
        last = max(shown, key=lambda cause: cause[0].lead.line.number)[0]
        add_note(last_shown(last), count + names_of(others, last, weights.LAST_NAMES))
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


def count_alike(cause: Cause, room: int) -> None:
    example = cause[0]
    others = [block for block in cause if block.lead.line.shown is None]
    for row in (row for block in others for row in block.rows):
        if row.line.reason is Why.DETAIL:
            row.line.reason = Why.SAME_CAUSE
    if count := len(others) + sum(block.lead.line.alike - 1 for block in cause):
        names = names_of(others, example, min(room, weights.PLACES) if example.is_warning else room)
        add_note(last_shown(example), f"{count} more {unit_of(example, count)} like this{names}")


def unit_of(block: Block, count: int) -> str:
    units = {
        Mark.TITLE: "failure",
        Mark.WARNING: "warning",
        Mark.FINDING: "finding",
        Mark.REMARK: "paragraph",
    }
    return units.get(Mark.TITLE if block.is_test else block.lead.mark, "error") + "s" * (count > 1)


def last_shown(block: Block) -> Line:
    closing = [block.heading] if block.heading and block.heading.mark is Mark.TITLE else []
    rows = sorted(block.rows + closing, key=lambda row: row.line.number)
    worded = [row for row in rows if len(set(row.body.strip())) > 1]  # and no ruler
    shown = [row.line for row in worded if row.line.shown is not None]
    return shown[-1] if shown else block.lead.line


def add_note(line: Line, note: str) -> None:
    line.note = f"{line.note}; {note}" if line.note else note


def names_of(blocks: list[Block], example: Block, room: int) -> str:
    """A compact list of tests or places: a test's cases are counted, and a file, class or group is
    named only where it changes."""
    labels = [label_of(block, example) for block in blocks[:1000]]
    stems = [CASE.sub("", label) for label in labels]
    cases = Counter(stems)
    listed, last_scope = [], scope_of(label_of(example, example)) * example.is_test
    for label in dict.fromkeys(
        f"{stem} ×{cases[stem]}" if cases[stem] > 2 and blocks[0].is_test else label
        for label, stem in zip(labels, stems, strict=True)
        if label
    ):
        scope = scope_of(label)
        short = label[len(scope) * (scope == last_scope) :]
        short = "…" * (len(short) > LONGEST_LABEL) + short[-LONGEST_LABEL:]
        last_scope, room = scope, room - len(short) - 2
        listed.append(short if room > 0 else "…")
        if room <= 0:
            break
    return f": {', '.join(listed)}" if listed else ""


def scope_of(label: str) -> str:
    return found[0] if (found := SCOPE.match(label)) else ""


def label_of(block: Block, example: Block) -> str:
    if block.is_test:
        return block.name.partition(" (")[0]
    if block.heading and (position := re.match(r"\s+(\d+):\d", block.lead.body)):
        return f"{block.heading.body.rpartition('/')[2]}:{position[1]}"
    if len(block.frames) > 1 and block.frames[0] is not block.lead:  # they share the innermost
        shared = {row.body for row in example.frames}
        own = next((row for row in block.frames if row.body not in shared), block.frames[1])
        return CALLER.sub("", own.body).strip()
    return place_of(block.frames[0]) if block.frames else ""


def count_by_rule(blocks: list[Block], last: Line) -> None:
    """For a linter whose findings are not all shown. Files are counted if one is not named."""
    rules, files, named = Counter[str](), Counter[str](), set[str]()
    for block in (block for block in blocks if block.rules):
        rules.update(dict.fromkeys(block.rules, block.lead.line.alike))
        file = label_of(block, block).rpartition(":")[0]
        files[file] += block.lead.line.alike
        named.update([file] if block.lead.line.shown is not None else ())
    if len(rules) > 1 and any(it.rules and it.lead.line.shown is None for it in blocks):
        add_note(last, f"findings by rule: {tally(rules, MOST_RULES)}")
        if files.keys() - named - {""}:
            add_note(last, f"by file: {tally(files, MOST_FILES)}")


def tally(counts: Counter[str], most: int) -> str:
    listed = [f"{name} {count}" for name, count in counts.most_common(most)]
    return ", ".join(listed + ["…"] * (len(counts) > most))
