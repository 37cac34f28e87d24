"""Mask, shape and fold a text once, when it first reaches the model."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TYPE_CHECKING

from shellwrap.config.settings import Config
from shellwrap.engine.intake import Intake
from shellwrap.engine.reading.cap import is_oversized
from shellwrap.history import folds, names, tools
from shellwrap.history.formats import Piece, encode
from shellwrap.history.frames import Framed, unframe
from shellwrap.history.record import Entry
from shellwrap.history.tools import Ask, Kind
from shellwrap.history.trimming import is_allowed, settings_of
from shellwrap.history.view import View
from shellwrap.policy.guard import Guard, without_typed
from shellwrap.policy.masker import Masker
from shellwrap.policy.rules import Rules
from shellwrap.policy.survey import Survey
from shellwrap.request import DEFAULT_CAP, SHORT, Reader, Request
from shellwrap.shaping import repeats
from shellwrap.store import journal, runs
from shellwrap.store.memory import MAX_SHOWINGS
from shellwrap.tokens import estimate

if TYPE_CHECKING:
    from shellwrap.engine.shorten import Shortened

REPEAT_FOOTER = b"[repeat the call to get all of it]\n"
NOT_INSTALLED = re.compile(r"shellwrap: (?:command )?not found|not found: shellwrap")
COMMANDS = (Kind.SHELL, Kind.SEARCH)
SPOKEN = (Kind.VOICE, Kind.REPORT)
UNKNOWN = Ask(Kind.VOICE, "", ())  # a result whose call only the provider has


@dataclass(frozen=True)
class Place:
    """Whose conversation it is, and where."""

    reader: str
    folder: str
    config: Config
    secrets: Sequence[str] | None  # in place of those on disk
    store: bool
    warn: bool  # each mask says that it must not be written back
    # A result comes after its command, which may have changed or deleted a denied file.
    learned: dict[bytes, str] = field(default_factory=dict)


def tokens(text: str) -> int:
    return estimate(encode(text))


class Arrivals:
    """Takes in the new pieces of one request."""

    def __init__(self, place: Place, view: View) -> None:
        self.place, self.view, self.state = place, view, view.record.state
        self.has_shell = tools.can_recall(view.context.tool_names())
        self.asks: dict[str, Ask] = {}
        self.maskers: dict[str, Masker] = {}

    @property
    def can_recall(self) -> bool:
        return self.has_shell and not self.state.cannot_recall

    @property
    def may_be_stubbed(self) -> bool:
        return not self.state.is_bound and is_allowed(self.view, settings_of(self.place.config))

    def ask(self, piece: Piece) -> Ask:
        if piece.key not in self.asks and piece.call:
            self.asks[piece.key] = tools.ask_of(piece.call, self.place.folder)
        return self.asks.get(piece.key, UNKNOWN)

    def mask(self, text: str, ask: Ask = UNKNOWN) -> str:
        return text and (self.maskers.get(ask.command) or self.guard(ask).masker).mask_text(text)

    def guard(self, ask: Ask) -> Guard:
        place, is_command = self.place, ask.kind in COMMANDS
        rules = Rules(place.config, place.folder if place.secrets is None else None)
        survey = Survey(ask.command, rules) if is_command else Survey("", rules, path=ask.path)
        given = [*(place.secrets or ()), *place.learned.values()]
        guard = Guard(survey, given, save=place.store, warn=place.warn)
        place.learned.update(guard.masker.finder.long if place.secrets is None else {})
        self.maskers[ask.command] = guard.masker
        return guard

    def name_of(self, ask: Ask) -> str:
        return without_typed(self.mask(ask.names[0], ask), ask.names[0])

    def add_label(self, entry: Entry, ask: Ask) -> str:
        """The masked name by which a later fold calls it."""
        label = repeats.label_of(self.name_of(ask))
        entry.labels = [*dict.fromkeys([*entry.labels, repeats.checksum(label)])]
        return label

    def as_it_is(self, piece: Piece, born: int) -> Entry:
        entry = Entry(born, is_foreign=True, tokens=tokens(piece.text))
        if not piece.call:
            return entry
        ask = self.ask(piece)
        entry.life, entry.is_skill = ask.life, ask.is_skill
        entry.subject, entry.labels = repeats.checksum(ask.command), folds.labels_of(ask.names)
        return entry

    def cleaned(self, piece: Piece, born: int) -> Entry:
        text, entry = self.original(piece), self.as_it_is(piece, born)
        return replace(entry, clean=None if text == piece.text else text, is_foreign=False)

    def masked(self, piece: Piece, born: int) -> Entry:
        try:
            entry = self.cleaned(piece, born)
        except Exception:  # something in its call; the text can still be masked as any other
            entry = self.cleaned(piece._replace(call=None, key=""), born)
        return sending(entry, piece, piece.text if entry.clean is None else entry.clean)

    def original(self, piece: Piece) -> str:
        """All of its text, less secrets, forbidden lines and terminal codes."""
        if (entry := self.view.record.entries.get(piece.key)) and not entry.is_foreign:
            return piece.text if entry.clean is None else entry.clean
        ask, framed = self.ask(piece), unframe(piece.text)
        if ask.kind not in COMMANDS or not framed.output:
            return self.mask(piece.text, ask)
        ask = self.resolved(ask, piece)
        request = Request(ask.command, self.place.config, store=self.place.store)
        request.is_rendered = ask.is_ours or bool(folds.SHAPED.search(framed.output))
        intake, data = Intake(request, self.guard(ask)), encode(framed.output)
        rendered = intake.feed(data) + intake.close()
        if rendered == data or not rendered.strip():  # an API may refuse an empty text
            output = framed.output if rendered == data else self.mask(framed.output, ask)
        else:
            output = rendered.decode(errors="replace")
        head, tail = self.mask(framed.head, ask), self.mask(framed.tail, ask)
        is_same = (head, output, tail) == framed[:3]
        text = piece.text if is_same else framed._replace(head=head, tail=tail).around(output)
        return self.mask(text, ask) if framed.fields else text

    def shaped(self, piece: Piece, born: int, may_fold: bool) -> Entry:
        entry, ask = self.cleaned(piece, born), self.ask(piece)
        text = piece.text if entry.clean is None else entry.clean
        if not piece.call:
            return sending(entry, piece, text)
        framed = unframe(text, piece.failed)
        entry.session = framed.session
        # Its shell may be on another machine, or in a container.
        self.state.cannot_recall |= ask.is_recall and bool(NOT_INSTALLED.search(text[:300]))
        if self.place.store and not ask.is_recall:
            subject = ask.path if ask.kind is Kind.READ else self.name_of(ask)
            kind = ask.kind.value if ask.kind in (*COMMANDS, Kind.READ) else piece.call.name
            journal.add(self.place.reader, journal.Result(kind, subject, text, self.place.folder))
        if ask.kind is Kind.READ and folds.UNCHANGED.match(text):
            return sending(entry, piece, self.unchanged_file(entry, text))
        output = framed.output
        if ask.is_recall and len(output) >= SHORT:  # never trimmed, so later reads can stand on it
            label = self.add_label(entry, ask)
            entry.showing = folds.showing_of_recall(output, label, self.place.config)
        if folds.SHAPED.search(output):
            output = self.with_true_folds(output, entry, ask, may_fold)
        elif not (ask.kind in SPOKEN or ask.is_ours or self.is_owed_whole(entry, piece)):
            output = self.shorten(framed, entry, piece, may_fold)
        return sending(entry, piece, text if output == framed.output else framed.around(output))

    def resolved(self, ask: Ask, piece: Piece) -> Ask:
        """A poll prints what the command that it follows prints, but is no new run of it."""
        for earlier in reversed(self.view.pieces) if ask.polled else ():
            session = self.view.entries[earlier.key].session
            if session == ask.polled and not (start := self.ask(earlier)).polled:
                return ask._replace(command=f"{start.command}\n# {piece.key!a}")
        return ask

    def is_owed_whole(self, entry: Entry, piece: Piece) -> bool:
        """Whoever asks again for what was left out wants all of it."""
        name = piece.call.name if piece.call else ""
        if not self.can_recall and not tools.is_safe_to_repeat(name):
            return True
        same = self.view.last_run(entry.subject, entry.born)
        if not self.can_recall and any(it.runs or it.trimmed for it in same):
            entry.life = 0
            return True
        is_shell = bool(tools.SHELLS.fullmatch(name))
        just_cut = [it for it in same if it.runs and it.born == entry.born - 1]
        return any(it.sources or it.quotes or not is_shell for it in just_cut)

    def foldable(self, born: int) -> dict[str, Entry]:
        """A reader takes a command's name to mean its last output, so that must be in sight."""

        def is_in_sight(subject: int) -> bool:
            parts = self.view.last_run(subject, born)
            return not parts or any(it.showing and not it.trimmed for it in parts)

        latest = [*islice(reversed(self.view.showing.items()), MAX_SHOWINGS)]
        return {key: entry for key, entry in reversed(latest) if is_in_sight(entry.subject)}

    def unchanged_file(self, entry: Entry, text: str) -> str:
        """The client says that the model has the file's text. If it has not, that is supplied."""
        for piece in reversed(self.view.pieces):
            earlier = self.view.entries[piece.key]
            if earlier.subject != entry.subject or piece.failed:
                continue
            if not folds.UNCHANGED.match(whole := self.whole(piece)):
                entry.clean = whole
                if earlier.trimmed or (earlier.runs and not (earlier.sources or earlier.quotes)):
                    return whole
                entry.sources = [piece.key]
                break
        return text

    def whole(self, piece: Piece) -> str:
        """Its masked text, standing on no other."""
        return self.unfolded(self.original(piece), piece)

    def unfolded(self, text: str, piece: Piece) -> str:
        framed = unframe(text)
        output = folds.unfolded(framed.output, self.ask(piece).first or 1, self.mask)
        return text if output == framed.output else framed.around(output)

    def with_true_folds(self, output: str, entry: Entry, ask: Ask, may_fold: bool) -> str:
        """The shell route has shaped it already, not knowing what was trimmed."""
        claims = folds.claimed(output, entry.labels)
        sources = folds.sources(claims, self.view.entries)
        if may_fold and folds.hold(claims, self.view.entries):
            entry.sources = sources
            return output
        is_void = any(self.view.entries[key].trimmed for key in sources)
        return folds.unfolded(output, ask.first or 1, self.mask, is_void)

    def to_shape(self, framed: Framed, ask: Ask) -> tuple[str, bytes]:
        """A file over the size cap is taken as `cat` would print it, to be outlined."""
        data, config = encode(framed.output), self.place.config
        if ask.kind is Kind.READ and not ask.first and is_oversized(ask.path, len(data), config):
            plain = encode(framed.as_file() or "")
            if is_oversized(ask.path, len(plain), config):
                return f"cat {shlex.quote(ask.path)}", plain
        return ask.command_for(framed.output), data

    def shorten(self, framed: Framed, entry: Entry, piece: Piece, may_fold: bool) -> str:
        ask = self.resolved(self.ask(piece), piece)
        command, data = self.to_shape(framed, ask)
        if len(data) < SHORT:
            return framed.output
        from shellwrap.engine.shorten import Earlier, shorten  # noqa: PLC0415 - slow to load

        reader = Reader(cap=max(DEFAULT_CAP, 2 * len(data)))  # the client has applied its own
        request = Request(command, self.place.config, reader, store=self.place.store)
        visible = self.foldable(entry.born) if may_fold else {}
        showings = [it.showing for it in visible.values() if it.showing]
        written = (
            self.view.written.among([*self.view.pieces, piece], self.label) if may_fold else []
        )
        earlier = Earlier(showings=showings + written)
        shortened = shorten(data, request, framed.exit_code, earlier=earlier)
        entry.showing = repeats.showing_of(shortened.lines, request, self.add_label(entry, ask))
        if shortened.text == data:
            return framed.output
        claims = folds.claimed(shortened.text.decode(errors="replace"), entry.labels)
        sources = folds.sources(claims, visible)
        held = [visible[key] for key in sources]
        if held and self.may_be_stubbed and not folds.pays(shortened.lines, held):
            return self.shorten(framed, entry, piece, may_fold=False)
        shown = self.recallable(data, shortened).decode(errors="replace")
        if cut := names.large_cut(shortened, data):
            shown = names.added_to(shown, cut, self.view.words_without(set()))
        entry.runs = [shortened.id] if shortened.id else []
        entry.sources = sources
        entry.quotes = [
            it["key"] for it in written if it["claim"] in shown and it["key"] != piece.key
        ]
        return shown

    def label(self, piece: Piece, path: str) -> str:
        name = tools.sound(path).removeprefix(os.path.join(self.place.folder, ""))
        name = name or self.ask(piece).names[0]
        return without_typed(self.mask(name), name)

    def recallable(self, data: bytes, shortened: Shortened) -> bytes:
        """Raises OSError if what is left out can't be stored."""
        if not shortened.gaps:
            return shortened.text
        if not self.can_recall:
            return shortened.text[: shortened.text.rindex(b"[shellwrap recall")] + REPEAT_FOOTER
        self.save(data, shortened.gaps)
        return shortened.text

    def store_again(self, piece: Piece, entry: Entry) -> None:
        """The store keeps a run for days, and the client a conversation for longer."""
        named = {*folds.RUN_ID.findall(entry.stub or ""), *entry.runs}
        if any(not runs.find(run_id) for run_id in named):
            framed = unframe(text := self.whole(piece))
            shaped = self.to_shape(framed, self.ask(piece))[1]
            for data in {encode(framed.output), encode(framed.printed_in(text)), shaped}:
                self.save(data, [])

    def save(self, data: bytes, gaps: list[tuple[int, int]]) -> str:
        if self.place.store:
            return runs.save(data, gaps)
        run = runs.Run(save=False)
        run.add(data)
        return run.id


def sending(entry: Entry, piece: Piece, text: str) -> Entry:
    if text == piece.text:
        return entry
    size = tokens(text)
    return replace(entry, sent=text, tokens=size, spared=entry.tokens - size)
