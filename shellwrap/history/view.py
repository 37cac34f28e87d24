"""What the model sees of one context. It is kept between requests, so each adds only its news."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from shellwrap.history import tools
from shellwrap.history.formats import Context, Json, Piece, with_values
from shellwrap.history.names import words_in
from shellwrap.history.record import Entry, Record
from shellwrap.history.written import Written


class View:
    """Each mapping is by the pieces' keys, in their order. Tokens are our estimates."""

    def __init__(self, record: Record, context: Context) -> None:
        self.record, self.context = record, context
        self.empty()

    def empty(self) -> None:
        self.taken = 0  # of the context's pieces
        self.edited: dict[str, Piece] = {}  # whose text we replace, less those in `rewritten`
        self.rewritten: dict[int, Json] = {}  # settled messages, with our texts in them
        self.recent: dict[str, Piece] = {}  # that the latest call has brought or trimmed
        self.voices: set[str] = set()  # the tools that the provider must not clear
        self.last_cleared = 0  # the result up to which it clears
        self.start_over()

    def start_over(self) -> None:
        """At the provider's own summary, since it ignores all before that."""
        self.entries: dict[str, Entry] = {}
        self.places: dict[str, int] = {}  # among `pieces`
        self.pieces: list[Piece] = []
        self.sizes: list[int] = []  # of each, less what trimming has freed
        self.trimmable: dict[str, Piece] = {}  # and the folds, which hold on to their sources
        self.showing: dict[str, Entry] = {}  # what a fold could point at
        self.written = Written()  # the same, in the model's calls
        self.by_subject: dict[int, list[str]] = {}
        self.tokens = self.spared = self.stubbed = self.cleared = 0
        self.lasting_words: set[str] = set()
        self.worded = self.worded_calls = 0  # pieces and calls that have given theirs

    @property
    def is_edited(self) -> bool:
        return bool(self.edited or self.rewritten)

    def goes_on_with(self, context: Context) -> bool:
        """Whether a request only adds one reply and what answers it."""
        before = self.context
        return (
            context.reading is before.reading
            and context.is_checked == before.is_checked
            and context.turns >= before.turns > 1
            and context.pieces[: self.taken] == before.pieces
            and all(piece.turn == context.turns for piece in context.pieces[self.taken :])
        )

    def add(self, piece: Piece) -> None:
        key, entry = piece.key, self.record.entries[piece.key]
        self.places[key] = len(self.pieces)
        self.pieces.append(piece)
        self.sizes.append(0)
        self.by_subject.setdefault(entry.subject, []).append(key)
        if piece.result and (entry.sources or entry.is_trimmable):
            self.trimmable[key] = piece
        if entry.showing:
            self.showing[key] = entry
        if piece.call and tools.is_voice(piece.call.name):
            self.voices.add(piece.call.name)
        self.note(piece, entry)
        self.taken += 1

    def change(self, piece: Piece, **values: Any) -> None:
        self.count(entry := self.entries[piece.key], -1)
        self.record.put(piece.key, entry := replace(entry, **values))
        self.note(piece, entry)

    def note(self, piece: Piece, entry: Entry) -> None:
        key = piece.key
        self.entries[key], self.sizes[self.places[key]] = entry, entry.tokens - entry.freed
        self.count(entry, 1)
        if self.text_of(piece) != piece.text:
            self.edited[key] = piece
        if self.record.state.calls in (entry.born, entry.trimmed):
            self.recent[key] = piece
        if entry.trimmed:
            self.trimmable.pop(key, None)
            self.showing.pop(key, None)
            self.last_cleared = max(self.last_cleared, 0 if entry.stub else piece.result)

    def count(self, entry: Entry, sign: int) -> None:
        self.tokens += sign * entry.tokens
        self.spared += sign * entry.spared
        self.stubbed += sign * entry.freed * bool(entry.stub)
        self.cleared += sign * entry.freed * (not entry.stub)

    def text_of(self, piece: Piece) -> str:
        entry = self.record.entries[piece.key]
        if entry.stub and not self.context.is_checked:
            return entry.stub
        return piece.text if entry.sent is None else entry.sent

    def last_run(self, subject: int, before: int) -> list[Entry]:
        """The parts of a command's latest result before that call."""
        newest = (self.entries[key] for key in reversed(self.by_subject.get(subject, ())))
        runs = groupby(newest, lambda entry: entry.born)
        return next(([*parts] for born, parts in runs if born < before), [])

    def latest(self) -> Iterator[tuple[Piece, Entry]]:
        """What this call has brought or trimmed."""
        for key, piece in [*self.recent.items()]:
            entry = self.record.entries[key]
            if self.record.state.calls in (entry.born, entry.trimmed):
                yield piece, entry
            else:
                del self.recent[key]

    def words_without(self, going: set[str]) -> set[str]:
        """Those of the calls and of all other pieces."""
        calls = [*self.context.calls.values()]
        fixed = [it for it in self.pieces[self.worded :] if it.key not in self.trimmable]
        self.lasting_words |= words_in(map(self.text_of, fixed))
        self.lasting_words |= words_in(str(it.input) for it in calls[self.worded_calls :])
        self.worded, self.worded_calls = len(self.pieces), len(calls)
        staying = (piece for key, piece in self.trimmable.items() if key not in going)
        return self.lasting_words | words_in(map(self.text_of, staying))

    def request(self) -> Json:
        """The client's, with our texts in it."""
        request, field = self.context.request, self.context.field
        if self.rewritten:
            request = request | {field: (messages := request[field].copy())}
            for at, message in self.rewritten.items():
                messages[at] = message
        request = with_values(request, [(it.path, self.text_of(it)) for it in self.edited.values()])
        for piece in [*self.edited.values()] if self.context.frozen else ():
            if piece.path[0] == field and (at := int(piece.path[1])) < self.context.frozen:
                self.rewritten[at] = request[field][at]
                del self.edited[piece.key]
        return request
