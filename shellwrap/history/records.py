"""Find the record that a request continues: in memory, or after a restart or a fork, on disk."""

from __future__ import annotations

import copy
import hashlib
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase

from shellwrap.history.formats import PROMPTS, Context
from shellwrap.history.record import PART, Record, State, load
from shellwrap.store import folder

MAX_HELD = 8  # side requests and compactions each start a context
MAX_CANDIDATES = 16  # files that are read for one request, newest first
LASTING: tuple[str, ...] = ("calls", "billed", "saved", "counted", "guessed", "base", "is_stopped")
LASTING += ("cannot_pin", "cannot_recall")


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:24]


def anchors_of(context: Context) -> list[str]:
    """A context is known by the model's first reply in it, and until then by its opening."""
    opening = [it.key for it in context.pieces if not it.turn and it.path[0] not in PROMPTS]
    return [digest(context.first_reply)] * bool(context.turns) + [digest(opening)]


class Records:
    def __init__(self, name: str, store: bool) -> None:
        self.writer = digest(name or os.urandom(8))
        self.store = store
        self.held: dict[str, Record] = {}  # by anchor, the latest last

    def copy(self) -> Records:
        other = copy.copy(self)
        other.held = {anchor: record.copy() for anchor, record in self.held.items()}
        return other

    def of(self, context: Context) -> tuple[Record, bool]:
        """Also says whether this process sent the request before."""
        anchor, *_ = anchors = anchors_of(context)
        is_continued = anchor in self.held
        found = self.held.pop(anchor, None) or Record(anchor, self.writer)
        if not is_continued and (opening := self.held.get(anchors[-1])):
            found.take_over(opening)
            is_continued = True
        answered = [piece.key for piece in context.pieces if piece.turn < context.turns]
        if found.known(answered) < len(answered):
            # From its second reply on, a context of ours has a record under its first.
            globs = [f"{it}.*" for it in (anchors if context.turns == 1 else [anchor])]
            best = max(
                [found, *self.stored(globs)],
                key=lambda it: (it.known(answered), it.writer == self.writer),
            )
            if best is not found:
                found.take_over(best)
                found.is_resumed, is_continued = True, False
                if found.state.turns > context.turns:
                    self.branch(found, context, answered)
        if not found.entries:
            self.follow_compaction(found, context)
        self.held[anchor] = found
        if len(self.held) > MAX_HELD:  # side requests must not push the conversation out
            del self.held[min([*self.held][:-1], key=lambda it: self.held[it].state.turns > 0)]
        return found, is_continued

    def branch(self, found: Record, context: Context, answered: list[str]) -> None:
        """The client has gone back to an earlier point. The longer record stays as it is."""
        found.writer = digest([self.writer, os.urandom(8)])
        found.entries = {key: found.entries[key] for key in answered if key in found.entries}
        found.state = State(found.state.calls, context.turns - 1, is_bound=found.state.is_bound)

    def follow_compaction(self, new: Record, context: Context) -> None:
        """The bill goes on, and the client may have kept its latest replies and their results."""
        earlier = [it for it in self.held.values() if it.state.turns > 0][::-1]
        if context.turns and not earlier:
            earlier = [*self.stored([f"*.{self.writer}"])]
        kept = [it.key for it in context.pieces if it.result and it.turn < context.turns]
        if old := next((it for it in earlier if it.known(kept) == len(kept)), None):
            new.state = State(**{name: getattr(old.state, name) for name in LASTING})
            new.state.turns = context.turns - 1
            results = (it.key for it in context.pieces if it.result)
            new.entries = {key: old.entries[key] for key in results if key in old.entries}
            new.forget_clearing()

    def stored(self, globs: list[str]) -> Iterator[Record]:
        for records in folder.readable(PART) if self.store else ():
            names = folder.names_in(records)
            found = [os.path.join(records, n) for it in globs for n in names if fnmatchcase(n, it)]
            yield from map(load, sorted(found, key=changed_at)[::-1][:MAX_CANDIDATES])


def changed_at(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0
