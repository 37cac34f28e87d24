"""The providers' cache rules, and what they make of a bill."""

from __future__ import annotations

from shellwrap.history.models import HOUR, Model
from shellwrap.history.usage import Usage
from shellwrap.reports.replay.blocks import Block, Reader, shared
from shellwrap.reports.replay.turns import Count, Json

LOOKBACK = 20  # blocks before a marker in which a cache entry is found
FILLER_CHARACTERS = 4  # to a token
DEFAULT_KEEP, DEFAULT_TRIGGER = {"value": 3}, {"value": 100_000}  # of the provider's clearing


class Provider:
    """Serves one conversation. `cost` is in input tokens."""

    def __init__(self, model: Model, ttl: int, count: Count) -> None:
        self.model, self.ttl, self.count = model, ttl, count
        self.reader = Reader()
        self.sent: list[Block] = []  # of the latest request
        self.seen: list[Block] = []  # the same, after any clearing
        self.keys, self.ends = [0], [0.0]  # of each prefix of `seen`, its hash and its tokens
        self.used: dict[int, float] = {}  # when each cached prefix was last used
        self.cost, self.calls = 0.0, 0

    @property
    def context(self) -> float:
        return self.ends[-1]

    def size(self, block: Block) -> float:
        if block.kind in ("base", "opaque"):
            return len(block.text) / FILLER_CHARACTERS
        return self.count(block.text)

    def serve(self, request: Json, at: float) -> Json:
        """Bills the request's input, and gives its usage in that API's form."""
        is_anthropic = "messages" in request
        self.sent = self.reader.read(request)
        self.see(self.cleared(request))
        marks = self.reader.marks + ([] if is_anthropic else [len(self.seen)])
        hit = max(self.cached(mark, at) for mark in marks)
        stored = self.keys if self.model.finds_any_prefix else [self.keys[n] for n in (hit, *marks)]
        self.used.update(dict.fromkeys(stored, at))
        read, marked = round(self.ends[hit]), round(self.ends[max(marks)])
        written, rest = marked - read, round(self.context) - marked
        for_an_hour = written * (is_anthropic and self.ttl == HOUR)
        self.cost += self.model.cost(Usage(rest, written - for_an_hour, for_an_hour, read))
        self.calls += 1
        if not is_anthropic:
            return {"input_tokens": marked, "input_tokens_details": {"cached_tokens": read}}
        return {
            "input_tokens": rest,
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": read,
        }

    def see(self, blocks: list[Block]) -> None:
        kept = shared(self.seen, blocks)
        del self.keys[kept + 1 :], self.ends[kept + 1 :]
        for block in blocks[kept:]:
            self.keys.append(hash((self.keys[-1], block.id, block.text)))
            self.ends.append(self.ends[-1] + self.size(block))
        self.seen = blocks

    def cached(self, mark: int, at: float) -> int:
        """The longest live prefix that this marker finds."""
        first = 0 if self.model.finds_any_prefix else max(0, mark - LOOKBACK)
        for length in range(mark, first - 1, -1):
            if (last := self.used.get(self.keys[length])) is not None and at - last <= self.ttl:
                return length
        return 0

    def cleared(self, request: Json) -> list[Block]:
        """Anthropic's own clearing of old results."""
        blocks = self.sent
        for edit in request.get("context_management", {}).get("edits", []):
            if "tool_uses" in edit["type"] and (old := self.due(edit, blocks)):
                blocks = list(blocks)
                for n in old:
                    blocks[n] = Block("result", blocks[n].id, "[cleared]")
        return blocks

    def due(self, edit: Json, blocks: list[Block]) -> list[int]:
        spared = {block.id for block in blocks if block.tool in edit.get("exclude_tools", ())}
        results = [n for n, block in enumerate(blocks) if block.kind == "result"]
        old = results[: max(0, len(results) - edit.get("keep", DEFAULT_KEEP)["value"])]
        old = [n for n in old if blocks[n].id not in spared]
        trigger, least = edit.get("trigger", DEFAULT_TRIGGER), edit.get("clear_at_least")
        reached = (
            len(results) if trigger.get("type") == "tool_uses" else sum(map(self.size, blocks))
        )
        is_enough = not least or sum(self.size(blocks[n]) for n in old) >= least["value"]
        return old if reached > trigger["value"] and is_enough else []
