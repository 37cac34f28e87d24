"""Which results are stale, and when taking them out pays for the cache that it breaks."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, takewhile
from typing import NamedTuple

from shellwrap.config.settings import Config
from shellwrap.history import markers, tools
from shellwrap.history.formats import PROMPTS, Piece
from shellwrap.history.models import CHARACTERS, Model
from shellwrap.history.view import View

KEEP_CALLS = 8
LEAST_BATCH = 500  # tokens
LEAST_SHARE = 0.1  # of the context, for a batch that max_tokens forces
LEAST_PINNED = 1_500  # tokens that a marker of ours must keep cached
SURE = 0.125  # of the calls so far: nine conversations in ten go on for that many more
RENT = 0.5  # of a batch's cost, from which it is due
PATIENCE = 2  # times that a result is taken to be written again, if a batch goes before it is stale
# Calls within which a batch must pay for itself: about those left until the conversation ends or a
# pause empties the cache, less what recalls take.
PAYBACK, SHORT_PAYBACK = 45, 15
SHORT_TTL = 300  # seconds, which most of a person's pauses outlast
RISK = 0.025  # of the bill so far: what is lost at worst if the conversation ends at a batch


class Batch(NamedTuple):
    pieces: list[Piece]  # from the last to the first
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


def is_allowed(view: View, settings: Settings) -> bool:
    """Whether results may be stubbed or cleared at all."""
    return settings.trim and not (view.context.is_checked or view.record.state.is_stopped)


class Plan:
    """Weighs one request. Sizes are in the model's tokens, and costs in its input tokens."""

    def __init__(self, view: View, model: Model, settings: Settings) -> None:
        self.view, self.model, self.settings = view, model, settings
        self.context, self.entries, self.state = view.context, view.entries, view.record.state
        state = self.state
        self.surcharge = model.write_price(state.ttl) - model.cache_read
        self.estimated = view.tokens - view.stubbed - view.cleared
        self.size = self.estimated + self.context.said / CHARACTERS
        if state.context:
            news = state.scale * (self.estimated - state.estimated)
            self.size = state.context + state.output + news
        self.is_forced = 0 < settings.max_tokens < self.size

    @cached_property
    def last_request(self) -> int:
        """The user speaks after a reply that has called no tool."""
        turns = groupby(reversed(self.view.pieces), lambda piece: piece.turn)
        return next((turn for turn, pieces in turns if not any(it.result for it in pieces)), 0)

    def age(self, piece: Piece) -> int:
        return min(self.state.calls - self.entries[piece.key].born, self.context.turns - piece.turn)

    def worth(self, piece: Piece) -> float:
        return self.state.scale * self.entries[piece.key].worth

    def calls_left(self, piece: Piece) -> float:
        """Until it is stale."""
        entry = self.entries[piece.key]
        life = int(piece.turn < self.last_request) if entry.is_skill else entry.life
        return self.settings.keep_calls * life - self.age(piece) if life else math.inf

    def stale(self, can_recall: bool) -> list[Piece]:
        """From the last to the first, less what a fold that stays points at."""
        found, needed = [], set[str]()
        for key, piece in reversed(self.view.trimmable.items()):
            is_had_again = can_recall or (piece.call and tools.is_safe_to_repeat(piece.call.name))
            if is_had_again and key not in needed and self.calls_left(piece) <= 0:
                found.append(piece)
            else:
                needed.update(self.entries[key].sources)
        return found

    def to_stub(self, can_recall: bool, has_expired: bool) -> Batch | None:
        stale = self.stale(can_recall)
        freed = sum(map(self.worth, stale))
        if self.is_forced and freed >= LEAST_SHARE * self.size:
            return Batch(stale)
        if freed < LEAST_BATCH:
            return None
        if has_expired:
            return Batch(stale)
        if self.state.calls <= self.settings.keep_calls:  # all of it was sent without us
            return None
        return max(self.due(stale), key=lambda batch: batch.gain, default=None)

    def due(self, stale: list[Piece]) -> Iterator[Batch]:
        """Like buying skis once their rent nears the price. A batch may start at any stale
        result, and takes all after it."""
        state, read = self.state, self.model.cache_read
        budget = state.saved + RISK * state.billed if state.billed else math.inf
        cached = (state.context or self.size) - state.base
        horizon = PAYBACK if state.ttl > SHORT_TTL else SHORT_PAYBACK
        freed = rent = 0.0
        for count, (piece, after, before) in enumerate(self.edit_points(stale, cached), 1):
            freed += self.worth(piece)
            saving = freed * read  # in each later call
            rent += self.worth(piece) * read * min(self.age(piece), state.calls)
            pin = before if before and cached - after >= LEAST_PINNED else None
            broken = after if pin or self.model.finds_any_prefix else cached
            cost = (broken - freed) * self.surcharge - saving
            limit = min(rent / RENT, budget + saving * SURE * state.calls, saving * horizon)
            is_pinned = bool(pin and pin.key == state.pin)
            is_due = is_pinned or (cost <= limit and saving >= self.gain_by_waiting)
            if is_due and freed >= LEAST_BATCH:
                gain = math.inf if is_pinned else saving * horizon - cost
                yield Batch(stale[:count], pin, gain, round(state.base + cached - broken))

    @cached_property
    def gain_by_waiting(self) -> float:
        """For each call, until large results are stale that a batch would now write again."""
        left = ((self.calls_left(it), self.worth(it)) for it in self.view.trimmable.values())
        ripening = best = 0.0
        for calls, worth in sorted(it for it in left if 0 < it[0] < self.settings.keep_calls):
            ripening += worth
            best = max(best, PATIENCE * ripening * self.surcharge / calls)
        return best

    def edit_points(
        self, stale: list[Piece], cached: float
    ) -> Iterator[tuple[Piece, float, Piece | None]]:
        """Each stale piece, the cached tokens from it on, and the piece before its result, if
        that can take a marker."""
        view, state, turns = self.view, self.state, self.context.turns
        prompts = takewhile(lambda piece: piece.path[0] in PROMPTS, view.pieces)
        in_messages = self.estimated - sum(self.entries[it.key].tokens for it in prompts)
        # Thinking, calls and images are taken to be spread evenly.
        per_turn = max(0, self.size - state.base - state.scale * in_messages) / turns
        may_pin = not state.cannot_pin and markers.has_room(self.context, self.model)
        after, end = cached + state.base - self.size, len(view.pieces)
        for piece in stale:
            at = view.places[piece.key]
            after, end = after + state.scale * sum(view.sizes[at:end]), at
            earlier = map(view.pieces.__getitem__, reversed(range(at if may_pin else 0)))
            before = next((it for it in earlier if it.result != piece.result), None)
            before = before if before and markers.can_mark(before) else None
            yield piece, min(cached, after + per_turn * (turns - (before or piece).turn)), before

    def to_clear(self, has_expired: bool) -> list[Piece]:
        """The provider clears from the oldest on, so the boundary must cross no fold."""
        if not (has_expired or self.is_forced):
            return []
        results = [it for it in self.view.pieces if it.result and not self.entries[it.key].trimmed]
        number = {piece.key: piece.result for piece in results}
        young = (it.result for it in results if self.age(it) < self.settings.keep_calls)
        end = min(young, default=self.context.results)
        for piece in reversed(results):
            if piece.result >= end:
                end = min([end, *(number.get(key, end) for key in self.entries[piece.key].sources)])
        found = [
            piece
            for piece in results
            if piece.result < end and not (piece.call and piece.call.name in self.view.voices)
        ]
        freed = self.state.scale * sum(self.entries[piece.key].tokens for piece in found)
        return found if freed >= (LEAST_BATCH if has_expired else LEAST_SHARE * self.size) else []
