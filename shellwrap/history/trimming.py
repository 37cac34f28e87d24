"""Which results are stale, and when taking them out pays for the cache that it breaks."""

from __future__ import annotations

from typing import NamedTuple

from shellwrap.config.settings import Config
from shellwrap.history import folds, stubs, tools
from shellwrap.history.formats import Context, Json, Piece, listed, objects
from shellwrap.history.models import HOUR, Model
from shellwrap.history.record import Entry, State

KEEP_CALLS = 8
LEAST_RESULT = 100  # tokens that a stub must free
LEAST_BATCH = 2_000  # tokens
LEAST_SHARE = 0.1  # of the context, for a batch that max_tokens forces
PATIENCE = 1.0  # times a batch's cost that is paid in rent first
RISK = 0.025  # of the bill so far: what is lost at worst if the conversation ends at a batch
CLEARING = "clear_tool_uses_20250919"
BETA = {"anthropic-beta": "context-management-2025-06-27"}


class Settings(NamedTuple):
    trim: bool
    keep_calls: int
    max_tokens: int


def settings_of(config: Config) -> Settings:
    """A repository's file can't make trimming bolder than the user has set it."""

    def values(key: str) -> list[int]:
        tables = (layer.section("context") for layer in config.layers)
        return [table[key] for table in tables if key in table]

    keep_calls = max(1, max(values("keep_calls"), default=KEEP_CALLS))
    return Settings(all(values("trim")), keep_calls, next(iter(values("max_tokens")), 0))


def ttl_of(context: Context, model: Model) -> int:
    if context.request.get("prompt_cache_retention") == "24h":
        return 24 * HOUR
    asks_an_hour = any(marker.get("ttl") == "1h" for marker in context.markers)
    return max(model.ttl, HOUR * asks_an_hour)


def write_price(model: Model, ttl: int) -> float:
    return model.cache_write_1h if model.ttl < ttl == HOUR else model.cache_write


def scale_of(state: State) -> float:
    """The model's tokens for one that we estimate."""
    return min(1.7, max(1, state.counted / state.guessed)) if state.guessed else 1


def provider_forgets(request: Json) -> bool:
    """The client has the provider drop old text, and we can't know which."""
    management = request.get("context_management")
    edits = objects(management.get("edits")) if isinstance(management, dict) else []
    clears = any(str(edit.get("type")).startswith("clear_tool_uses") for _, edit in edits)
    return clears or request.get("truncation") == "auto"


class Plan:
    """Weighs one request. Sizes are in the model's tokens, and costs in its input tokens."""

    def __init__(
        self,
        context: Context,
        entries: dict[str, Entry],
        state: State,
        model: Model,
        settings: Settings,
    ) -> None:
        self.context, self.entries, self.state = context, entries, state
        self.model, self.settings = model, settings
        self.scale = scale_of(state)
        self.results = [it for it in context.pieces if it.result and it.key in entries]
        size = sum(entry.tokens - entry.freed for entry in entries.values())
        if state.context:
            self.size = state.context + state.output + self.scale * (size - state.estimated)
        else:
            self.size = size + context.said / 4
        self.is_forced = 0 < settings.max_tokens < self.size

    def is_old(self, piece: Piece) -> bool:
        age = min(self.state.calls - self.entries[piece.key].born, self.context.turns - piece.turn)
        return age >= self.settings.keep_calls

    def stale(self, can_recall: bool) -> list[Piece]:
        def may_go(piece: Piece, entry: Entry) -> bool:
            if entry.trimmed or entry.is_lasting or stubs.worth(entry.tokens) < LEAST_RESULT:
                return False
            is_had_again = can_recall or (piece.call and tools.is_safe_to_repeat(piece.call.name))
            return bool(is_had_again) and self.is_old(piece)

        found = [piece for piece in self.results if may_go(piece, self.entries[piece.key])]
        needed = folds.pinned(self.entries, (piece.key for piece in found))
        return [piece for piece in found if piece.key not in needed]

    def to_stub(self, can_recall: bool, has_expired: bool) -> list[Piece]:
        """Like renting skis until the rent has come to their price. Counts this call's rent."""
        stale, state, read = self.stale(can_recall), self.state, self.model.cache_read
        freed = self.scale * sum(stubs.worth(self.entries[it.key].tokens) for it in stale)
        if self.is_forced and freed >= LEAST_SHARE * self.size:
            return stale
        if freed < LEAST_BATCH:
            return []
        rewritten = self.cached_after(stale[0]) - freed
        cost = rewritten * (write_price(self.model, state.ttl) - read) - freed * read
        is_affordable = not state.billed or cost <= state.saved + RISK * state.billed
        if has_expired or (state.rent >= PATIENCE * cost and is_affordable):
            return stale
        state.rent += freed * read
        return []

    def cached_after(self, first: Piece) -> float:
        """What an edit there takes out of the cache."""
        cached = (self.state.context or self.size) - self.state.base
        if not self.model.finds_any_prefix:
            return cached
        sizes = [(it.turn, self.entries[it.key]) for it in self.results]
        results = self.scale * sum(it.tokens - it.freed for _, it in sizes)
        later = self.scale * sum(it.tokens - it.freed for turn, it in sizes if turn >= first.turn)
        return later + max(0, cached - results) * (1 - first.turn / self.context.turns)

    def to_clear(self, has_expired: bool) -> list[Piece]:
        """The provider clears from the oldest on, so the boundary must cross no fold."""
        if not (has_expired or self.is_forced):
            return []
        number = {piece.key: piece.result for piece in self.results}
        young = (piece.result for piece in self.results if not self.is_old(piece))
        end = min(young, default=self.context.results)
        for piece in reversed(self.results):
            if piece.result >= end and not self.entries[piece.key].trimmed:
                end = min([end, *(number.get(key, end) for key in self.entries[piece.key].sources)])
        found = [
            piece
            for piece in self.results
            if piece.result < end
            and not self.entries[piece.key].trimmed
            and not (piece.call and tools.is_voice(piece.call.name))
        ]
        freed = self.scale * sum(self.entries[piece.key].tokens for piece in found)
        return found if freed >= (LEAST_BATCH if has_expired else LEAST_SHARE * self.size) else []


def with_clearing(context: Context, cleared: list[Piece]) -> Json:
    """The request's `context_management`. `keep` rises, so that the same results stay cleared."""
    last = cleared[-1].result
    names = (it.call.name for it in context.pieces if it.call and it.result <= last)
    edit = {
        "type": CLEARING,
        "trigger": {"type": "tool_uses", "value": 1},
        "keep": {"type": "tool_uses", "value": context.results - last},
    }
    if spared := sorted(filter(tools.is_voice, set(names))):
        edit["exclude_tools"] = spared
    own = context.request.get("context_management") or {}
    edits = listed(own.get("edits"))
    thinking = [it for it in edits if "clear_thinking" in str(it)]  # must come first
    return {**own, "edits": [*thinking, edit, *(it for it in edits if it not in thinking)]}
