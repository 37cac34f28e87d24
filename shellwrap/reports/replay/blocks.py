"""A request as a provider's cache sees it: a row of blocks, a few of them marked."""

from __future__ import annotations

import json
from bisect import bisect
from collections.abc import Iterator
from itertools import compress, count
from operator import is_not
from typing import NamedTuple

from shellwrap.history.formats import Json
from shellwrap.reports.replay.turns import text_of

MARKERS = frozenset({"cache_control", "prompt_cache_breakpoint"})


class Block(NamedTuple):
    kind: str  # tools, base, opaque, text, call or result
    id: str
    text: str


class Reader:
    """Reads a conversation's requests, and of each only what is not the one before's own object."""

    def __init__(self) -> None:
        self.entries: list[Json] = []
        self.ends = [2]  # the number of blocks before each entry, and after the last
        self.blocks: list[Block] = []
        self.marks = [2]  # the lengths of the marked prefixes
        self.results: list[int] = []  # their places among the blocks
        self.tools: dict[str, str] = {}  # of the calls

    def read(self, request: Json) -> int:
        """Gives the number of blocks that have stayed as they were."""
        entries = request.get("messages") or request["input"]
        changes = compress(count(), map(is_not, self.entries, entries))
        same = next(changes, min(len(self.entries), len(entries)))
        kept, self.entries = self.ends[same], entries
        prompts = [
            Block("tools", "", json.dumps(request.get("tools"))),
            Block("base", "", text_of(request.get("system") or request["instructions"])),
        ]
        has_prompts = self.blocks[:2] == prompts
        self.blocks[:2] = prompts
        del self.ends[same + 1 :], self.blocks[kept:]
        del self.marks[bisect(self.marks, kept) :], self.results[bisect(self.results, kept - 1) :]
        for entry in entries[same:]:
            for part in parts(entry):
                self.add(part)
            self.ends.append(len(self.blocks))
        return kept * has_prompts

    def add(self, part: Json) -> None:
        found = block(part)
        if found.kind == "call":
            self.tools[found.id] = part["name"]
        elif found.kind == "result":
            self.results.append(len(self.blocks))
        self.blocks.append(found)
        inner = part["output"] if isinstance(part.get("output"), list) else []
        if any(MARKERS.intersection(node) for node in (part, *inner)):
            self.marks.append(len(self.blocks))


def parts(entry: Json) -> Iterator[Json]:
    content = entry["content"] if "role" in entry else [entry]
    yield from [{"type": "text", "text": content}] if isinstance(content, str) else content


def block(part: Json) -> Block:
    kind, name = part["type"], part.get("tool_use_id", part.get("call_id"))
    if kind in ("thinking", "reasoning"):
        return Block("opaque", "", part.get("signature") or part["encrypted_content"])
    if kind in ("tool_use", "function_call", "custom_tool_call"):
        value = part["input"] if "input" in part else json.loads(part["arguments"])
        return Block("call", name or part.get("id", ""), text_of(value))
    if name is not None:
        return Block("result", name, text_of(part.get("content", part.get("output"))))
    return Block("text", "", part["text"])
