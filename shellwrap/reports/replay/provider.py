"""The providers' cache rules, and what they make of a bill."""

from __future__ import annotations

from shellwrap.history.formats import Json
from shellwrap.history.models import CHARACTERS, HOUR, Model
from shellwrap.history.usage import Usage
from shellwrap.reports.replay.blocks import Block, Reader
from shellwrap.reports.replay.turns import Count

LOOKBACK = 20  # blocks before a marker in which a cache entry is found


class Provider:
    """Serves one conversation. `cost` is in input tokens."""

    def __init__(self, model: Model, ttl: int, count: Count) -> None:
        self.model, self.ttl, self.count = model, ttl, count
        self.reader = Reader()
        self.seen: list[Block] = []  # the latest request's blocks, after any clearing
        self.clearing: tuple[int, list[str]] = 0, []
        self.keys, self.ends = [0], [0.0]  # of each prefix of `seen`, its hash and its tokens
        self.used: dict[int, float] = {}  # when each cached prefix was last used
        self.cost, self.calls, self.at = 0.0, 0, 0.0

    @property
    def context(self) -> float:
        return self.ends[-1]

    def size(self, block: Block) -> float:
        if block.kind in ("base", "opaque"):
            return len(block.text) / CHARACTERS
        return self.count(block.text)

    def serve(self, request: Json, at: float) -> Json:
        """Bills the request's input, and gives its usage in that API's form."""
        is_anthropic = "messages" in request
        kept = self.see(request)
        marks = self.reader.marks + ([] if is_anthropic else [len(self.seen)])
        if self.model.finds_any_prefix:
            hit = self.longest_shared(kept, at)
        else:
            hit = max(self.found_by(mark, at) for mark in marks)
            self.used.update((self.keys[length], at) for length in (hit, *marks))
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

    def see(self, request: Json) -> int:
        """Gives the number of blocks that it need not look at again."""
        kept, clearing = self.reader.read(request), self.clearing_in(request)
        kept, self.clearing = kept * (clearing == self.clearing), clearing
        del self.seen[kept:], self.keys[kept + 1 :], self.ends[kept + 1 :]
        end, exempt = clearing
        for at, sent in enumerate(self.reader.blocks[kept:], kept):
            is_old = at < end and sent.kind == "result" and self.reader.tools[sent.id] not in exempt
            self.seen.append(block := sent._replace(text="[cleared]") if is_old else sent)
            self.keys.append(hash((self.keys[-1], block.id, block.text)))
            self.ends.append(self.ends[-1] + self.size(block))
        return kept

    def clearing_in(self, request: Json) -> tuple[int, list[str]]:
        """Anthropic's own, as History asks for it: where it ends, and the exempt tools."""
        results = self.reader.results
        for edit in request.get("context_management", {}).get("edits", []):
            is_ours = "tool_uses" in edit["type"] and "keep" in edit
            if is_ours and (old := len(results) - edit["keep"]["value"]) > 0:
                return results[old - 1] + 1, edit.get("exclude_tools", [])
        return 0, []

    def longest_shared(self, kept: int, at: float) -> int:
        """Each request renews all of its prefixes."""
        if at - self.at > self.ttl:
            self.used, kept = {}, 0
        lengths = reversed(range(len(self.keys)))
        hit = next((length for length in lengths if self.keys[length] in self.used), 0)
        self.used.update(dict.fromkeys(self.keys[kept:], at))
        self.at = at
        return hit

    def found_by(self, mark: int, at: float) -> int:
        """The longest live prefix that this marker finds."""
        for length in range(mark, max(0, mark - LOOKBACK) - 1, -1):
            if (last := self.used.get(self.keys[length])) is not None and at - last <= self.ttl:
                return length
        return 0
