"""Count and name the failures and findings that are not shown."""

from __future__ import annotations

import re
from collections import Counter

from shellwrap import lazy
from shellwrap.shaping import weights
from shellwrap.shaping.blocks import Block
from shellwrap.shaping.causes import Cause
from shellwrap.shaping.lines import Line, Why
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import place_of

MOST_RULES, MOST_FILES = 30, 6
LONGEST_LABEL = 100  # characters
CASE = lazy.pattern(r"(?<=\w)\[.*")
SCOPE = lazy.pattern(r".*(?=:\d+$)|[^\[(]* [>›] |[\w./\\:-]*(?:::|[#/]|\.(?=\w+(?:[ \[]|$)))")
CALLER = lazy.pattern(r".*0x\w+:?(?: in)? |^\s*at ")


def count_alike(cause: Cause, room: int) -> None:
    example = cause[0]
    others = [block for block in cause if block.lead.line.shown is None]
    for row in (row for block in others for row in block.rows):
        if row.line.reason is Why.DETAIL:
            row.line.reason = Why.SAME_CAUSE
    if count := len(others) + sum(block.lead.line.alike - 1 for block in cause):
        names = names_of(others, example, min(room, weights.PLACES) if example.is_warning else room)
        add_note(last_shown(example), f"{count} more {unit_of(example, count)} like this{names}")


def count_others(others: list[Block], last: Block) -> None:
    """Those like none that shows are named under the last that does."""
    if others := [block for block in others if block.lead.line.shown is None]:
        count = f"{len(others)} other {unit_of(others[0], len(others))}"
        add_note(last_shown(last), count + names_of(others, last, weights.LAST_NAMES))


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
