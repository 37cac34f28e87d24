"""Find what an agent went on to use after it had been taken out of its context."""

from __future__ import annotations

import re
from collections.abc import Callable, Container
from functools import lru_cache
from itertools import chain, islice

from shellwrap.history.formats import Json
from shellwrap.reports.replay.blocks import Block
from shellwrap.reports.replay.turns import text_of

WORD = re.compile(r"[A-Za-z_]\w{5,}|\b[0-9a-f]{7,}\b", re.ASCII)
NAME_LIKE = re.compile(r"\w_\w|\d|[a-z][A-Z]")
SHORTEST_LINE = 20  # characters; a shorter one could be typed from memory
READABLE = ("text", "call", "result")


@lru_cache(20_000)  # texts, about as many as are replayed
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


class Sources:
    """The whole text of every item so far."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.names: set[str] = set()

    def add(self, text: str) -> None:
        self.texts.append(text)
        self.names |= names(text)

    def missed(self, said: list[Json], seen: list[Block]) -> list[str]:
        """Those that hold a name which these calls type, or a line which they edit, unseen."""
        back: list[str] = []

        def fetch(piece: str, within: Callable[[str], Container[str]]) -> None:
            visible = (block.text for block in reversed(seen) if block.kind in READABLE)
            if not any(piece in within(text) for text in chain(back, visible)):
                back.extend(islice((it for it in reversed(self.texts) if piece in within(it)), 1))

        for call in (item for item in said if "call" in item):
            for name in sorted(names(text_of(call["input"])) & self.names):
                fetch(name, names)
            for line in edited_lines(call):
                fetch(line, str)
        return back
