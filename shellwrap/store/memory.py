"""What one reader has been shown, for as long as they are certain to have it."""

from __future__ import annotations

import time

from shellwrap.store.notes import Notebook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.store.notes import Notes

HORIZON = 30_000  # tokens of later shell output, after which a client may have pruned a result
IDLE = 20 * 60  # seconds without a command, after which all is forgotten
MAX_SHOWINGS = 100


class Memory:
    """The clock is kept apart from the showings, so that short output touches only the clock."""

    def __init__(self, name: str = "") -> None:
        """With a name it lives in the store, shared by that reader's commands."""
        self.name = name
        self.notebook = Notebook(name)

    def forget(self) -> None:
        """The reader's context was compacted, rewound or resumed."""
        self.notebook.update("clock", dict.clear)
        self.notebook.update("shown", dict.clear)

    def recollect(self, command: int) -> list[Notes]:
        """The showings that the reader still has, oldest first. None if this command was the last
        one and got a folded answer: whoever asks again wants it whole."""
        clock = self.notebook.update("clock", current)
        showings = self.notebook.update("shown", lambda notes: unexpired(notes, clock))
        asks_again = clock.get("folded") == command
        return [] if asks_again else showings

    def advance(self, tokens: int, showing: Notes | None = None, was_seen: bool = True) -> None:
        """Count a command's output. `showing` says what it held, in checksums, and `was_seen`
        that all of it has certainly reached the reader."""

        def move(notes: Notes) -> Notes:
            before = current(notes)
            notes["tokens"] += tokens
            notes["at"] = time.time()
            notes["folded"] = showing["command"] if showing and showing["folded"] else None
            return before

        def add(notes: Notes) -> None:
            entry = {**(showing or {}), "era": clock["era"], "tokens": clock["tokens"]}
            notes["shown"] = [*unexpired(notes, clock), entry][-MAX_SHOWINGS:]

        clock = self.notebook.update("clock", move)
        if showing and was_seen:
            self.notebook.update("shown", add)


def current(clock: Notes) -> Notes:
    """A new era starts after an idle time, or if the clock was lost."""
    if not 0 <= time.time() - clock.get("at", 0) <= IDLE:
        clock.update(era=time.time_ns(), tokens=0, at=time.time(), folded=None)
    return dict(clock)


def unexpired(notes: Notes, clock: Notes) -> list[Notes]:
    return [
        showing
        for showing in notes.get("shown", ())
        if showing["era"] == clock["era"] and clock["tokens"] - showing["tokens"] <= HORIZON
    ]
