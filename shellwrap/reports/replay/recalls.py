"""Find what an agent went on to use after it had been taken out of its context."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator
from functools import cache, lru_cache
from itertools import chain

from shellwrap.reports.replay.blocks import Block
from shellwrap.reports.replay.turns import Json, text_of

WORD = re.compile(r"[A-Za-z_]\w{5,}|\b[0-9a-f]{7,}\b", re.ASCII)
NAME_LIKE = re.compile(r"\w_\w|\d|[a-z][A-Z]")
SHORTEST_LINE = 20  # characters; a shorter one could be typed from memory
READABLE = ("text", "call", "result")


@lru_cache(4096)
def names(text: str) -> frozenset[str]:
    return frozenset(filter(NAME_LIKE.search, set(WORD.findall(text))))


def edited_lines(call: Json) -> list[str]:
    """The lines that an edit quotes from its file."""
    if "*** Begin Patch" in (text := text_of(call["input"])):
        lines = [line[1:] for line in text.split("\n") if line[:1] in (" ", "-")]
    else:
        quoted = call["input"].get("old_string", "") if isinstance(call["input"], dict) else ""
        lines = text_of(quoted).split("\n")
    return [line for line in map(str.strip, lines) if len(line) >= SHORTEST_LINE]


def missed(said: list[Json], sources: list[str], seen: list[Block]) -> list[str]:
    """The originals that hold the names which these calls type, and the lines which they edit."""
    back: list[str] = []

    def visible() -> Iterator[str]:
        return (block.text for block in reversed(seen) if block.kind in READABLE)

    @cache
    def gone() -> list[str]:
        same = set(visible())
        return [text for text in reversed(sources) if text not in same]

    def fetch(piece: str, within: Callable[[str], Container[str]]) -> None:
        source = next((text for text in gone() if piece in within(text)), None)
        if source and not any(piece in within(text) for text in chain(back, visible())):
            back.append(source)

    for call in (item for item in said if "call" in item):
        for name in sorted(names(text_of(call["input"]))):
            fetch(name, names)
        for line in edited_lines(call):
            fetch(line, str)
    return back
