"""Which results are stale, and when taking them out pays for the cache that it breaks."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from shellwrap.config.settings import Config
from shellwrap.history import folds, markers, stubs, tools
from shellwrap.history.formats import PROMPTS, Context, Json, Piece, listed, objects
from shellwrap.history.models import Model
from shellwrap.history.record import Entry, State

KEEP_CALLS = 8
LEAST_RESULT = 15  # tokens that a stub must free
LEAST_BATCH = 2_000  # tokens
LEAST_SHARE = 0.1  # of the context, for a batch that max_tokens forces
LEAST_PINNED = 1_500  # tokens that a marker of ours must keep cached
CHARACTERS = 4  # to a token
SURE = 0.125  # of the calls so far: nine conversations in ten go on for that many more
GRACE = 4  # calls for which a result pays no rent
PAYBACK = 40  # calls within which a batch must pay for itself
RISK = 0.025  # of the bill so far: what is lost at worst if the conversation ends at a batch
CLEARING = "clear_tool_uses_20250919"
BETA = {"anthropic-beta": "context-management-2025-06-27"}


class Batch(NamedTuple):
    pieces: list[Piece]
    pin: Piece | None = None  # ends the prefix that stays cached, if that needs a marker
    gain: float = 0
    kept: int = 0  # tokens of that prefix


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
            self.size = size + context.said / CHARACTERS
        # The user speaks after a reply that has called no tool.
        turns = {it.turn for it in context.pieces} - {it.turn for it in context.pieces if it.result}
        self.last_request = max(turns, default=0)
        self.is_forced = 0 < settings.max_tokens < self.size

    def age(self, piece: Piece) -> int:
        return min(self.state.calls - self.entries[piece.key].born, self.context.turns - piece.turn)

    def is_old(self, piece: Piece) -> bool:
        entry = self.entries[piece.key]
        life = int(piece.turn < self.last_request) if entry.is_skill else entry.life
        return self.age(piece) >= self.settings.keep_calls * life > 0

    def stale(self, can_recall: bool) -> dict[str, float]:
        """The tokens that a stub would free of each."""
        found = {}
        for piece in self.results:
            entry = self.entries[piece.key]
            worth = stubs.worth(entry.tokens)
            if entry.trimmed or (worth < LEAST_RESULT and not entry.sources):
                continue  # a fold goes however short it is, or its source could never go
            is_had_again = can_recall or (piece.call and tools.is_safe_to_repeat(piece.call.name))
            if is_had_again and self.is_old(piece):
                found[piece.key] = self.scale * worth
        for key in folds.pinned(self.entries, found):
            found.pop(key, None)
        return found

    def to_stub(self, can_recall: bool, has_expired: bool) -> Batch | None:
        stale = self.stale(can_recall)
        freed = sum(stale.values())
        if self.is_forced and freed >= LEAST_SHARE * self.size:
            return Batch([it for it in self.results if it.key in stale])
        if freed < LEAST_BATCH:
            return None
        if has_expired:
            return Batch([it for it in self.results if it.key in stale])
        return max(self.due(stale), key=lambda batch: batch.gain, default=None)

    def due(self, stale: dict[str, float]) -> Iterator[Batch]:
        """Like buying skis once their rent has come to the price. A batch may start at any stale
        result, and takes all after it."""
        state, read = self.state, self.model.cache_read
        surcharge = markers.write_price(self.model, state.ttl) - read
        budget = state.saved + RISK * state.billed if state.billed else math.inf
        cached = (state.context or self.size) - state.base
        pieces: list[Piece] = []
        freed = rent = 0.0
        for piece, after, before in self.edit_points(stale, cached):
            pieces.append(piece)
            freed += stale[piece.key]
            rent += stale[piece.key] * read * min(self.age(piece) - GRACE, state.calls - 1)
            pin = before if before and cached - after >= LEAST_PINNED else None
            broken = after if pin or self.model.finds_any_prefix else cached
            cost = (broken - freed) * surcharge - freed * read
            sure = freed * read * SURE * state.calls
            is_pinned = bool(pin and pin.key == state.pin)
            if freed >= LEAST_BATCH and (
                is_pinned or cost <= min(rent, budget + sure, freed * read * PAYBACK)
            ):
                gain = math.inf if is_pinned else freed * read * PAYBACK - cost
                yield Batch(pieces[::-1], pin, gain, round(state.base + cached - broken))

    def edit_points(
        self, stale: dict[str, float], cached: float
    ) -> Iterator[tuple[Piece, float, Piece | None]]:
        """From the last to the first: each stale piece, the cached tokens from it on, and the
        piece before its result, if that can take a marker."""
        pieces = [it for it in self.context.pieces if it.key in self.entries]
        sizes = [self.scale * (it.tokens - it.freed) for it in self.entries.values()]
        prompts = sum(size for it, size in zip(pieces, sizes, strict=True) if it.path[0] in PROMPTS)
        # Thinking, calls and images are taken to be spread evenly.
        per_turn = max(0, self.size - self.state.base + prompts - sum(sizes)) / self.context.turns
        may_pin = not self.state.cannot_pin and markers.has_room(self.context, self.model)
        after = cached + self.state.base - self.size
        for at in reversed(range(len(pieces))):
            piece, after = pieces[at], after + sizes[at]
            if piece.key in stale:
                earlier = map(pieces.__getitem__, reversed(range(at if may_pin else 0)))
                before = next((it for it in earlier if it.result != piece.result), None)
                before = before if before and markers.can_mark(before) else None
                turns = self.context.turns - (before or piece).turn
                yield piece, min(cached, after + per_turn * turns), before

    def to_clear(self, has_expired: bool) -> list[Piece]:
        """The provider clears from the oldest on, so the boundary must cross no fold."""
        if not (has_expired or self.is_forced):
            return []
        number = {piece.key: piece.result for piece in self.results}
        young = (it.result for it in self.results if self.age(it) < self.settings.keep_calls)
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
