"""A test or a finding is often named again, in a list of results or a summary."""

from __future__ import annotations

import re
from itertools import pairwise

from shellwrap import lazy
from shellwrap.shaping.blocks import Block
from shellwrap.shaping.lines import Why
from shellwrap.shaping.rows import place_of

FILE = lazy.pattern(r"[^\s:]*/[^\s:]+\.[a-z]{2,4}")
DURATION = lazy.pattern(r" \d[\d.]*ms$")


def without_recaps(blocks: list[Block]) -> list[Block]:
    tests = [block for block in blocks if block.is_test]
    groups = {group for pair in pairwise(tests) if (group := group_of(*pair))}
    if any(block.has_body for block in tests):
        groups.update(it for it in tests if not it.has_body and FILE.fullmatch(it.lead.name))
    fullest = {own_name(block): block for block in sorted(tests, key=fullness)}
    recaps, told = set(), set()
    for block in tests:
        telling = block.lead.name, block.said, *map(place_of, block.frames[:1])
        if block in groups or is_retold(block, fullest[own_name(block)]):
            recaps.add(block)
        elif block.has_body:
            recaps.update([block] * (telling in told))
            told.add(telling)
    findings = [block for block in blocks if block.rules and block.frames[:1] == [block.lead]]
    firsts = {(it.lead.body.strip(), it.said, it.rules): it for it in reversed(findings)}
    recaps.update(set(findings).difference(firsts.values()))
    names = {own_name(block) for block in groups}
    recaps.update(it for it in tests if not it.has_body and own_name(it) in names)
    for row in (row for block in recaps for row in block.rows):
        row.line.cut(Why.SAME_CAUSE)
    return [block for block in blocks if block not in recaps]


def is_retold(block: Block, other: Block) -> bool:
    """Two reports that start alike are on two tests, even if those have one name."""
    is_alike = block.has_body and block.lead.body.split()[0] == other.lead.body.split()[0]
    return fullness(block) < fullness(other) and not is_alike


def fullness(block: Block) -> int:
    block = block.report or block
    return (block.has_body and not block.lead.said) + (block.has_body and bool(block.frames))


def group_of(first: Block, second: Block) -> Block | None:
    """A file or a group fails with its tests, and is named above them or, by some tools, after."""
    one, other = first.lead, second.lead
    is_next = other.line.number == first.rows[-1].line.number + 1
    if is_next and other.indent > one.indent and second.has_body:
        return None if first.has_body or one.said else first
    return (
        second
        if first.may_be_outer and second.may_be_outer and one.indent >= other.indent + 2
        else None
    )


def own_name(block: Block) -> str:
    """Without the file, class and groups, which a report and a summary write differently."""
    last = re.split(r"::| [>›#] ", DURATION.sub("", block.lead.name))[-1]
    return re.sub(r"^[\w.]+\.(?=\w+(?:\[|$))", "", last)
