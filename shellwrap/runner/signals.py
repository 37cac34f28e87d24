"""Catch the signals that are meant for the command."""

from __future__ import annotations

import os
import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # the public module's enums would slow every command

__all__ = ["ENDING", "IGNORED_BY_PYTHON", "Signals", "die_of", "restore_defaults", "signal"]

ENDING = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)
STALLED = 1.0  # seconds


class Signals:
    """While it is open, signals arrive as bytes on `descriptor`."""

    def __init__(self) -> None:
        self.seen: set[int] = set()
        self.descriptor, self.writer = os.pipe()
        os.set_blocking(self.writer, False)
        signal.set_wakeup_fd(self.writer, warn_on_full_buffer=False)
        passed_on = (*ENDING, signal.SIGUSR1, signal.SIGUSR2, signal.SIGWINCH)
        # What the caller ignores, as under nohup, the command must go on ignoring.
        caught = [number for number in passed_on if signal.getsignal(number) != signal.SIG_IGN]
        self.previous = {
            number: signal.signal(number, self.note) for number in (*caught, signal.SIGCHLD)
        }

    def note(self, number: int, _frame: object) -> None:
        self.seen.add(number)
        # Stuck behind a reader who takes nothing, we would never get to pass it on.
        if number in ENDING and not select.select([], [1], [], STALLED)[1]:
            die_of(number)

    def take(self) -> set[int]:
        return set(os.read(self.descriptor, 4096)) - {signal.SIGCHLD}

    def close(self) -> None:
        for number, handler in self.previous.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(-1)
        os.close(self.descriptor)
        os.close(self.writer)


def restore_defaults() -> None:
    for number in IGNORED_BY_PYTHON:
        signal.signal(number, signal.SIG_DFL)


def die_of(number: int) -> None:
    """A calling shell stops its loop or script only if we die of the signal too."""
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
