"""Take one request through its steps: take in what is new, trim, and put the texts in."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from shellwrap.history import clearing, markers, names, stubs, trimming
from shellwrap.history.arrival import Arrivals, Place, tokens
from shellwrap.history.calls import Pending
from shellwrap.history.formats import Json, Path, Piece, with_values
from shellwrap.history.models import Model, own_prices
from shellwrap.history.record import Entry
from shellwrap.history.view import View

LEAST_FIRST_CHANGE = 500  # tokens spared, where thinking is bound
WITHHELD = "[shellwrap could not mask this text, so it is withheld]"


class Rewriting:
    def __init__(
        self, place: Place, view: View, model: Model, at: float, is_continued: bool
    ) -> None:
        """`is_continued`: this process sent the request before."""
        self.place, self.view, self.model, self.is_continued = place, view, model, is_continued
        self.context, self.record = context, record = view.context, view.record
        self.state = state = record.state
        self.arrivals = Arrivals(place, view)
        self.failure: Exception | None = None
        self.sent_turns = state.turns
        self.is_new_call = context.turns != state.turns
        self.has_expired = state.at is not None and at - state.at > state.ttl
        is_warm = state.at is not None and not self.has_expired
        is_cached = bool(context.markers) or not context.has_result_blocks
        self.pending = Pending(record, model, at, is_warm, is_cached, context.unread)
        state.calls += self.is_new_call
        state.turns, state.at, state.ttl = context.turns, at, markers.ttl_of(context, model)
        state.pin = state.pin if state.calls <= state.pinned + 1 else ""
        state.is_bound |= self.binds()

    def binds(self) -> bool:
        """A model that only the user's file knows is taken to bind Anthropic's thinking alone."""
        own = own_prices(self.model.name, self.place.config)
        if own and not self.model.is_known and "binds_thinking" not in own:
            return self.context.has_signature or "thinking" in self.context.request
        return self.model.binds_thinking

    def take_in(self, may_shape: bool) -> None:
        view, record = self.view, self.record
        if not view.taken:
            self.forget_what_was_replaced()
        for piece in self.context.pieces[view.taken :]:
            if view.taken == self.context.summarised:
                view.start_over()
            entry = record.entries.get(key := piece.key)
            if not entry:
                entry = self.first_sight(piece, may_shape)
                may_be_stubbed = piece.result and not self.state.is_bound
                record.put(key, stubs.weighed(entry, piece) if may_be_stubbed else entry)
            elif not entry.trimmed and not view.entries.keys() >= {*entry.sources, *entry.quotes}:
                record.put(key, self.without_folds(piece, entry))
            elif record.is_resumed and (entry.runs or entry.stub):
                with suppress(Exception):
                    self.arrivals.store_again(piece, entry)
            view.add(piece)
        record.is_resumed = False

    def forget_what_was_replaced(self) -> None:
        """If the client went on without us and has dropped the thinking from before that, all
        that it has left is bound to its own bytes."""
        context, entries = self.context, self.record.entries
        first = context.thinking[0] if context.thinking and self.state.is_bound else 0
        before = [piece for piece in context.pieces if piece.turn < first]
        if any(it.result and it.key not in entries and it.turn > self.sent_turns for it in before):
            for piece in before:
                entries.pop(piece.key, None)
            self.sent_turns, self.is_continued = -1, False

    def first_sight(self, piece: Piece, may_shape: bool) -> Entry:
        context, calls = self.context, self.state.calls
        later = context.turns - piece.turn
        if later and piece.turn <= self.sent_turns:  # the client has changed its own history
            return self.masked(piece, calls - later)
        # Some clients put each of one reply's calls before its own result.
        has_thought = bool(context.thinking) and context.thinking[-1] > piece.turn
        if later and (has_thought or not self.is_continued):
            return self.arrivals.as_it_is(piece, calls - later)
        folding = not clearing.provider_forgets(context.request)
        for may_fold in (folding, False) if may_shape else ():
            try:
                return self.if_worth_binding(self.arrivals.shaped(piece, calls, may_fold))
            except Exception as error:  # no store, or a fault of ours
                self.failure = error
        return self.masked(piece, calls)

    def if_worth_binding(self, entry: Entry) -> Entry:
        """From the first change on, a resume without us voids thinking."""
        is_slight = entry.clean is None and 0 < entry.spared < LEAST_FIRST_CHANGE
        if self.state.is_bound and is_slight and not self.view.is_edited:
            size = entry.tokens + entry.spared
            return replace(entry, sent=None, tokens=size, spared=0, sources=[], quotes=[], runs=[])
        return entry

    def masked(self, piece: Piece, born: int) -> Entry:
        try:
            return self.arrivals.masked(piece, born)
        except Exception as error:
            self.failure = error
            return Entry(born, WITHHELD, WITHHELD)

    def without_folds(self, piece: Piece, entry: Entry) -> Entry:
        """The client has removed their source, so what follows is new to the provider anyway."""
        try:
            return self.arrivals.shaped(piece, entry.born, may_fold=False)
        except Exception:
            return self.masked(piece, entry.born)

    def trim(self) -> None:
        settings, request = trimming.settings_of(self.place.config), self.context.request
        if not trimming.is_allowed(self.view, settings):
            return
        if not (self.is_new_call or self.has_expired):
            return
        plan = trimming.Plan(self.view, self.model, settings)
        if not self.state.is_bound:
            if batch := plan.to_stub(self.arrivals.can_recall, self.has_expired):
                self.carry_out(batch)
        elif self.can_clear() and not clearing.provider_forgets(request):
            for piece in plan.to_clear(self.has_expired):
                self.mark_trimmed(piece, None, clearing.PLACEHOLDER)

    def keep_cache_in_reach(self) -> None:
        """After a wide round of calls the provider would write the whole history again."""
        state = self.state
        if not (self.is_new_call and self.pending.is_warm) or state.batch == state.calls:
            return
        is_worth = not state.cannot_pin and state.context - state.base >= trimming.LEAST_PINNED
        if is_worth and (piece := markers.bridge(self.context, self.model)):
            state.pin, state.pinned = piece.key, state.calls - 1  # so for this call alone

    def can_clear(self) -> bool:
        """Only the Messages API has it, and a gateway may take that model in another."""
        own = self.context.request.get("context_management") or {}
        return self.model.clears and self.context.has_result_blocks and isinstance(own, dict)

    def carry_out(self, batch: trimming.Batch) -> None:
        """A cache entry exists only where an earlier request had a marker."""
        if batch.pin and batch.pin.key != self.state.pin:
            self.state.pin, self.state.pinned = batch.pin.key, self.state.calls
            return
        self.pending.kept = batch.kept if batch.pin else 0
        self.stub(batch.pieces)

    def stub(self, stale: list[Piece]) -> None:
        elsewhere = self.view.words_without({piece.key for piece in stale})
        with suppress(OSError):  # a name that several hold stays with the newest, which is first
            made = [stubs.stub_of(piece, elsewhere, self.arrivals) for piece in stale]
            self.view.lasting_words |= names.words_in(made)
            for piece, stub in zip(stale, made, strict=True):
                self.mark_trimmed(piece, stub, tokens(stub))

    def mark_trimmed(self, piece: Piece, stub: str | None, left: int) -> None:
        freed = max(0, self.view.entries[piece.key].tokens - left)
        self.view.change(piece, trimmed=self.state.calls, stub=stub, freed=freed)
        self.state.batch = self.state.calls

    def take_back(self) -> bool:
        """Undo all that this call has done but masking. True if that included a batch."""
        calls, had_batch = self.state.calls, False
        self.state.cannot_pin |= bool(self.state.pin)
        self.state.pin = ""
        for piece in self.context.pieces:
            if (entry := self.record.entries.get(piece.key)) and entry.born == calls:
                self.record.put(piece.key, self.masked(piece, calls))
            elif entry and entry.trimmed == calls:
                self.record.change(piece.key, trimmed=0, stub=None, freed=0)
                had_batch = True
        self.view.empty()
        self.take_in(may_shape=False)
        return had_batch

    def request(self) -> tuple[Json, dict[str, str]]:
        """What to send, and the headers that it needs."""
        view, context = self.view, self.context
        values: list[tuple[Path, Any]] = []
        clears = bool(view.last_cleared) and not context.is_checked and self.can_clear()
        if clears:
            values.append((("context_management",), clearing.management(view)))
        if self.state.pin in view.places and markers.has_room(context, self.model):
            pin = view.pieces[view.places[self.state.pin]]
            values.append(markers.marking(pin, view.text_of(pin), context, self.model))
        self.count(clears)
        sent = with_values(view.request(), values)
        context.request = {}  # the view outlasts it
        return sent, dict(clearing.BETA) if clears else {}

    def count(self, clears: bool) -> None:
        view, pending = self.view, self.pending
        freed = view.stubbed * (not self.context.is_checked) + view.cleared * clears
        pending.estimated, pending.spared = view.tokens - freed, view.spared + freed
        for piece, entry in view.latest():
            if entry.trimmed == self.state.calls:
                pending.trimmed += 1
                pending.freed += entry.freed * bool(freed)
            else:
                self.count_new(piece, entry)
        if not self.context.turns:
            prompts = [it for it in self.context.pieces if it.path[0] in ("messages", "input")]
            pending.opening = sum(self.record.entries[it.key].tokens for it in prompts)

    def count_new(self, piece: Piece, entry: Entry) -> None:
        is_masked = (entry.sent or "").count("[masked") > piece.text.count("[masked")
        self.pending.masked += is_masked
        self.pending.shaped += entry.spared > 0 and (bool(entry.runs) or not is_masked)
        if piece.key in self.view.entries and (ask := self.arrivals.ask(piece)).is_recall:
            ids = {run for it in self.view.entries.values() for run in it.runs}
            stubbed = "".join(it.stub or "" for it in self.view.entries.values())
            named = re.findall(r"\d{12}", ask.command)
            if not named or any(run in ids or run in stubbed for run in named):
                self.pending.recalls += 1
                self.view.change(piece, spared=-entry.tokens)
