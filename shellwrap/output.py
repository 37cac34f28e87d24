"""Take a command's bytes through render, mask, store, select, print and record."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellwrap.request import Request


class Output:
    def __init__(self, request: Request, write: Callable[[bytes], object]) -> None:
        self.request = request
        self.write = write
        self.pending = b""

    def feed(self, data: bytes) -> None:
        self.pending += data

    def tick(self) -> None:
        """Call a few times a second while the command runs, with or without new output."""

    def flush(self) -> None:
        """Show everything so far: the command is about to be killed."""
        self.write(self.pending)
        self.pending = b""

    def finish(self, exit_code: int, note: str = "") -> None:
        """Show the rest and record the run. `note` is a bracketed line of ours to add."""
        self.flush()
        if note:
            self.write(note.encode() + b"\n")
