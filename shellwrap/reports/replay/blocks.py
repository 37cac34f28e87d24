"""A request as a provider's cache sees it: a row of blocks, a few of them marked."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from shellwrap.reports.replay.turns import Json, text_of

MARKERS = frozenset({"cache_control", "prompt_cache_breakpoint"})
STRIDE = 64  # items that are compared at once


class Block(NamedTuple):
    kind: str  # tools, base, opaque, text, call or result
    id: str
    text: str
    tool: str = ""  # of a call


def shared(old: Sequence[object], new: Sequence[object]) -> int:
    """The length of the start that both have."""
    start, end = 0, min(len(old), len(new))
    # Whole lists compare much faster, as they don't look into an item that both hold.
    while start < end and old[start : start + STRIDE] == new[start : start + STRIDE]:
        start += STRIDE
    return next(compress(count(start), map(ne, old[start:], new[start:])), end)


class Reader:
    """Reads a conversation's requests, and of each only what differs from the one before."""

    def __init__(self) -> None:
        self.entries: list[Json] = []
        self.ends = [2]  # the number of blocks before each entry, and after the last
        self.blocks: list[Block] = []
        self.marks: list[int] = []  # the lengths of the marked prefixes

    def read(self, request: Json) -> list[Block]:
        entries = request.get("messages") or request["input"]
        kept = shared(self.entries, entries)
        del self.ends[kept + 1 :]
        blocks = [
            Block("tools", "", json.dumps(request.get("tools"))),
            Block("base", "", text_of(request.get("system") or request["instructions"])),
            *self.blocks[2 : self.ends[-1]],
        ]
        self.marks = [mark for mark in self.marks or [2] if mark <= len(blocks)]
        for entry in entries[kept:]:
            for part in parts(entry):
                blocks.append(block(part))
                inner = part["output"] if isinstance(part.get("output"), list) else []
                if any(MARKERS.intersection(node) for node in (part, *inner)):
                    self.marks.append(len(blocks))
            self.ends.append(len(blocks))
        self.entries, self.blocks = entries, blocks
        return blocks


def parts(entry: Json) -> Iterator[Json]:
    content = entry["content"] if "role" in entry else [entry]
    yield from [{"type": "text", "text": content}] if isinstance(content, str) else content


def block(part: Json) -> Block:
    kind, name = part["type"], part.get("tool_use_id", part.get("call_id"))
    if kind in ("thinking", "reasoning"):
        return Block("opaque", "", part.get("signature") or part["encrypted_content"])
    if kind in ("tool_use", "function_call", "custom_tool_call"):
        value = part["input"] if "input" in part else json.loads(part["arguments"])
        return Block("call", name or part.get("id", ""), text_of(value), part["name"])
    if name is not None:
        return Block("result", name, text_of(part.get("content", part.get("output"))))
    return Block("text", "", part["text"])
