"""Tell which pieces of evidence have one cause, and which to show as its example.

Two are the more alike the more they share of each trait: where or by which rule they arose, the
words of their messages, the words of their names, how their values differ, and the check made.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from shellwrap import lazy
from shellwrap.shaping import templates, weights
from shellwrap.shaping.blocks import Block, placeless
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import place_of

Cause = list[Block]  # the first is its example
Traits = tuple[frozenset[Hashable], ...]

# A failed check or a leak is known by all of its stack, since many reach one helper.
BY_STACK = lazy.pattern(r"(?i)assert|expect|got|want|\bleak|\blost\b")
TOKEN = lazy.pattern(r"[^\W\d]+|\d+|[^\w\s]+")
NAME_WORD = lazy.pattern(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}|[^\x00-\x7f]+")
ADDRESS = lazy.pattern(r"0x\w+")
NONE: frozenset[Hashable] = frozenset()
TIE = 0.1  # of likeness, within which the earlier block is chosen
MOST_COMPARED = 50_000  # pairs, past which no further example is sought
MOST_OF_A_RULE = 40  # findings whose messages are compared


class Causes:
    def __init__(self, blocks: list[Block]) -> None:
        self.twins: dict[Traits, Cause] = defaultdict(list)
        known: dict[Hashable, Traits] = {}
        turns = Counter[tuple[str, ...]]()
        for own in sorted(blocks, key=lambda it: it.report is not None):
            block = own.report or own
            # One message from one origin is one cause, whatever the test's name.
            turns[block.rules] += bool(block.rules)
            key = origin_of(block), block.said * (turns[block.rules] <= MOST_OF_A_RULE)
            if key not in known or block.is_vague or (not block.is_test and block.frames[1:]):
                known[key] = traits_of(block)
            self.twins[known[key]].append(own)
        counts = Counter(it for traits in self.twins for trait in traits for it in trait)
        least = max(len(self.twins) * weights.USUAL, 3)
        self.usual = frozenset(it for it, count in counts.items() if count >= least)
        self.sums = {it: list(map(self.sum_of, it)) for it in self.twins}
        self.examples: list[Traits] = []
        self.nearest: dict[Traits, tuple[float, int]] = dict.fromkeys(self.twins, (0.0, 0))

    def sum_of(self, trait: frozenset[Hashable]) -> float:
        """What nearly all have in common may be the tool's own wording, and counts for little."""
        return len(trait) - (1 - weights.USUAL_WORTH) * len(trait & self.usual)

    def likeness(self, one: Traits, other: Traits) -> float:
        total = 0.0
        for at, worth in enumerate(weights.TRAITS):
            if shared := one[at] & other[at]:
                own = self.sum_of(shared)
                total += worth * own / (self.sums[one][at] + self.sums[other][at] - own)
        return total

    def rank(self, traits: Traits) -> tuple[bool, float]:
        return not self.twins[traits][0].is_told, self.nearest[traits][0]

    def most_distinct(self) -> Iterator[tuple[Block, float]]:
        """The block that is least like any before it, with that likeness. It becomes an example
        once the next is asked for. A block that is only a name comes last."""
        while self.nearest and len(self.examples) * len(self.nearest) < MOST_COMPARED:
            is_bare, least = min(map(self.rank, self.nearest))
            chosen = next(it for it in self.nearest if self.rank(it) <= (is_bare, least + TIE))
            yield self.twins[chosen][0], self.nearest[chosen][0]
            del self.nearest[chosen]
            for traits, (near, _) in self.nearest.items():
                if (alike := self.likeness(traits, chosen)) > near:
                    self.nearest[traits] = alike, len(self.examples)
            self.examples.append(chosen)

    def gathered(self) -> tuple[list[Cause], list[Block]]:
        """Each example that was taken with the blocks like it, and the blocks like none."""
        causes, others = [list(self.twins[it]) for it in self.examples], list[Block]()
        for traits, (near, at) in self.nearest.items():
            (causes[at] if near >= weights.ALIKE else others).extend(self.twins[traits])
        return [[first, *in_order(rest)] for first, *rest in causes], in_order(others)


def in_order(blocks: list[Block]) -> list[Block]:
    return sorted(blocks, key=lambda block: block.lead.line.number)


def by_origin(blocks: list[Block]) -> list[Cause]:
    """A quicker and coarser grouping, for a long log."""
    causes: dict[Hashable, Cause] = defaultdict(list)
    for block in blocks:
        causes[origin_of(block)].append(block)
    return list(causes.values())


def traits_of(block: Block) -> Traits:
    origin = origin_of(block)
    if not block.is_test:  # the same words at another place or by another rule tell nothing
        is_leak = len(block.frames) > 1 and BY_STACK.search(block.said)
        words = TOKEN.findall(templates.numberless(block.said[:600]))
        said = frozenset((origin, it) for it in words)
        site = frozenset([origin] if is_leak else ())
        return frozenset(stack_of(block) if is_leak else [origin]), said, NONE, NONE, site
    pointed = "".join([row.body for row in block.rows if row.mark is Mark.POINTED][-1:])
    check = templates.numberless(templates.QUOTED.sub("0", pointed)).strip()
    text = f"{ADDRESS.sub('', block.said[:600])} {check * block.is_vague}"
    return (
        frozenset([origin]),
        frozenset(TOKEN.findall(text) or [""]),
        frozenset(map(str.lower, NAME_WORD.findall(f"{block.name} {block.lead.name}"))),
        block.compared.difference(),
        frozenset(filter(None, [check or stack_of(block)])),
    )


def origin_of(block: Block) -> Hashable:
    """A finding's rule or kind, the innermost place of a crash, or a failed check's message."""
    if block.rules:
        return block.lead.mark, block.rules
    first = block.message[0].body if block.message else block.lead.said
    kind = templates.skeleton(templates.QUOTED.sub("0", placeless(first)))
    is_check = block.is_test and (BY_STACK.search(kind) or block.compared.rows)
    if len(block.frames) > 1 and not is_check:
        return kind.partition(":")[0][:24], place_of(block.frames[0])
    if not block.is_test:
        return block.lead.mark, kind
    return stack_of(block) if block.is_vague else block.said


def stack_of(block: Block) -> tuple[str, ...]:
    return tuple(map(place_of, block.frames))
