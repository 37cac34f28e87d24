"""A recorded conversation, and the part of each call's context that its text doesn't explain."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from shellwrap.history.calls import TELLING
from shellwrap.history.formats import Json
from shellwrap.history.record import MAX_SCALE

Count = Callable[[str], float]  # a text's tokens


class Turn(NamedTuple):
    """One model call. An item is `{text}`, `{call, tool, input}` or `{result, text, error}`."""

    at: float
    fresh: bool  # the context starts over
    given: list[Json]
    said: list[Json]
    context: int  # tokens, as billed
    output: int


def text_of(value: object) -> str:
    """The text of a tool's input or result, in any form that the APIs allow."""
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    if isinstance(value, dict):
        return text_of(value["text"] if "text" in value else list(value.values()))
    return value if isinstance(value, str) else json.dumps(value)


def item_text(item: Json) -> str:
    return text_of(item["input"] if "call" in item else item["text"])


def size_of(items: list[Json], count: Count) -> float:
    return sum(count(item_text(item)) for item in items)


def scaled(count: Count, turns: Sequence[Turn]) -> Count:
    """`count`, fitted to how the billed context grew with each large result."""
    ratios = [
        (turn.context - before.context - before.output) / size
        for before, turn in pairwise(turns)
        if not turn.fresh and (size := size_of(turn.given, count)) > TELLING
    ]
    scale = min(MAX_SCALE, max(1, median(ratios or [1])))
    return lambda text: count(text) * scale


def unrecorded(turns: Sequence[Turn], count: Count) -> Iterator[float]:
    """For each turn, the new tokens of prompts, thinking and images."""
    known = 0.0
    for turn in turns:
        known = size_of(turn.given, count) + (0 if turn.fresh else known)
        yield max(0, turn.context - known)
        known = max(known, turn.context) + size_of(turn.said, count)
