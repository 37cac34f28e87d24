"""Group a report's evidence by cause, and order the causes so that the most distinct lead."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

from shellwrap import lazy
from shellwrap.shaping import templates, weights
from shellwrap.shaping.blocks import Block, placeless
from shellwrap.shaping.forms import PLACE
from shellwrap.shaping.lines import Why
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import place_of

Cause = list[Block]  # the first is its example

# A failed check or a leak is known by all of its stack, since many reach one helper.
BY_STACK = lazy.pattern(r"(?i)assert|expect|got|want|\bleak|\blost\b")
VAGUE = lazy.pattern(
    r"(?i)(?:\W|\d|(?:assert|fail|expect)\w*+|error|true|false|none|null|is|was|to|be|not)*+"
)
KEY = lazy.pattern(r"\w+(?=['\"]?(?::| =>?) )")
FEATURE = lazy.pattern(r"[^\W\d]{2,}|[^\w\s]+")
PIECE = lazy.pattern(r"[^\W\d]+|[^\w\s]")
MOST_COMPARED = 200  # blocks


def group(blocks: list[Block]) -> list[Cause]:
    blocks = without_recaps(blocks)
    keys: dict[Block, Hashable] = {block: key_of(block) for block in blocks}
    for shared_key_of in (same_message, same_source, same_stack, same_name, same_difference):
        least = 2 if shared_key_of is same_difference else weights.MANY_PLACES
        shared = {block: key for block in blocks if (key := shared_key_of(block))}
        spread = Counter(key for key, _ in {(shared[block], keys[block]) for block in shared})
        keys |= {it: key for it, key in shared.items() if spread[key] >= least}
    causes: dict[Hashable, Cause] = defaultdict(list)
    for block in blocks:
        causes[keys[block]].append(block)
    return list(causes.values())


def without_recaps(blocks: list[Block]) -> list[Block]:
    """A test that is reported in full is often named again, in a list of results or a summary."""
    tests = [block for block in blocks if block.is_test]
    brief = [block for block in tests if not block.has_body or block.lead.said]
    full = {
        (it.lead.name, *key_of(it), it.said): it
        for it in tests[::-1]
        if it.has_body and not it.lead.said
    }
    reported = {own_name(block) for block in full.values()}
    for outer, inner in pairwise(tests):  # the name of a file or a group of failed tests
        if not (outer.has_body or outer.lead.said) and is_directly_under(inner, outer):
            reported.add(own_name(outer))
    recaps = set(tests).difference(
        full.values(), [it for it in brief if own_name(it) not in reported]
    )
    for row in (row for block in recaps for row in block.rows):
        row.line.cut(Why.SAME_CAUSE)
    return [block for block in blocks if block not in recaps]


def is_directly_under(inner: Block, outer: Block) -> bool:
    is_next = inner.lead.line.number == outer.rows[-1].line.number + 1
    return is_next and inner.has_body and inner.lead.indent > outer.lead.indent


def own_name(block: Block) -> str:
    """Without the file, class and groups, which a report and a summary write differently."""
    last = re.split(r"::| [>›#] ", block.lead.name)[-1]
    return re.sub(r"^[\w.]+\.(?=\w+(?:\[|$))", "", last)


def same_message(block: Block) -> Hashable:
    """Of a test; for a stack, the kind of error and the innermost place."""
    if block.is_test:
        return None if VAGUE.fullmatch(block.said) else block.said
    return (kind_of(block), place_of(block.frames[0])) if len(block.frames) > 1 else None


def same_source(block: Block) -> Hashable:
    """Tests of one file that make one check with different values, each on a line of its own."""
    pointed = [without_values(row.body) for row in block.rows if row.mark is Mark.POINTED]
    return (error_of(block), file_of(block), *pointed) if block.is_test and pointed else None


def file_of(block: Block) -> str:
    return place_of(block.frames[-1]).partition(":")[0] if block.frames else ""


def same_stack(block: Block) -> Hashable:
    """Tests that fail deep in the same calls, each from a line of its own."""
    calls = tuple(templates.numberless(row.body) for row in block.frames)
    return block.is_test and len(calls) > 2 and (error_of(block), calls)


def same_name(block: Block) -> Hashable:
    """Tests whose names differ only in their numbers."""
    stem = templates.numberless(block.name)
    return block.is_test and block.has_body and (error_of(block), stem, file_of(block))


def same_difference(block: Block) -> frozenset[str]:
    """The words and signs that one side of a test's comparison has more of than the other."""
    balance: Counter[str] = Counter()
    for row in block.changes[:40] if block.is_test else ():
        sign, text = row.body.lstrip()[0], row.body.lstrip()[1:400]
        (balance.update if sign == "+" else balance.subtract)(PIECE.findall(text))
    found = frozenset(f"{'-+'[count > 0]}{piece}" for piece, count in balance.items() if count)
    return found if any(len(piece) > 2 or piece[1:].isalpha() for piece in found) else frozenset()


def without_values(text: str) -> str:
    return templates.numberless(templates.QUOTED.sub("0", text)).strip()


def error_of(block: Block) -> Hashable:
    """The kind of error, and the keys whose values differ."""
    keys = frozenset(key for row in block.changes[:40] for key in KEY.findall(row.body)[:1])
    return kind_of(block).partition(":")[0][:24], keys


def kind_of(block: Block) -> str:
    """The first line of the message, without its values."""
    first = block.message[0].body if block.message else block.lead.said
    return templates.skeleton(templates.QUOTED.sub("0", placeless(first)))


def key_of(block: Block) -> tuple[Hashable, ...]:
    """The kind of error, and for a test or a stack, where it arose."""
    if block.rules:
        return block.lead.mark, block.rules
    kind = kind_of(block)
    if not (block.is_test or len(block.frames) > 1):
        return block.lead.mark, kind
    if not (places := [found[0] for row in block.frames if (found := PLACE.search(row.body))]):
        return (kind or block.has_body or block,)
    return error_of(block), *(places if BY_STACK.search(kind) else places[:1])


def most_distinct_first(causes: list[Cause]) -> Iterator[tuple[Block, Cause, float]]:
    """Each cause's example, and its blocks with other messages. The next is always the one with
    the largest share of words that none before it had, and that share comes with it."""
    candidates = [(cause[0], cause) for cause in causes]
    for cause in causes[:MOST_COMPARED]:
        firsts = {block.said: block for block in cause[::-1]}
        others = sorted(firsts.values(), key=lambda block: block.lead.line.number)
        candidates += [(block, cause) for block in others if block is not cause[0]]
    left = {at: features(block) for at, (block, _) in enumerate(candidates[:MOST_COMPARED])}
    counts = {at: len(found) or 1 for at, found in left.items()}

    def rank(at: int) -> tuple[bool, float, int, int]:
        block, cause = candidates[at]
        share = len(left[at]) / counts[at]
        is_told = bool(block.has_body or block.frames)
        return is_told, (1 + share) / 2 if block is cause[0] else share, len(cause), -at

    while left:
        best = max(left, key=rank)
        known = left.pop(best)
        yield *candidates[best], len(known) / counts[best]
        for found in left.values():
            found -= known


def features(block: Block) -> set[str]:
    if difference := same_difference(block):
        words = {piece for piece in difference if piece[1:].isalpha()}
        return set(difference) - words if 3 < len(words) < len(difference) else set(difference)
    said = block.said[:1000]
    name = block.name.partition(" (")[0]
    pointed = [row.body for row in block.rows if row.mark is Mark.POINTED][-1:]
    return {
        *FEATURE.findall(" ".join([said, *pointed]) if VAGUE.fullmatch(said) else said),
        *FEATURE.findall(name),
        *block.rules,
    }
