"""Masked output that is waiting to be shown: in memory while small, then in the store."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.request import Request
    from shellwrap.shaping.sieve import Sieve
    from shellwrap.store.runs import Run

HELD_BYTES, HELD_LINES = 512 * 1024, 8_000
HELD_JSON = 4 * 1024**2  # a document must be whole to be parsed


class Segment:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.held = bytearray()  # all of it, or once there is a sieve, its start
        self.newlines = 0
        self.size = 0
        self.looked = 0
        self.run: Run | None = None
        self.sieve: Sieve | None = None

    def add(self, data: bytes) -> None:
        """Raises OSError, with all the data still held, if it can be neither held nor stored."""
        self.size += len(data)
        if self.run and self.sieve:
            self.run.add(data)
            self.sieve.feed(data)
            return
        self.held += data
        self.newlines += data.count(b"\n")
        if bytes(self.held[:2]).rstrip() in (b"{", b"[", b"[{", b'{"') and self.held.find(b"}\n{", 0, 99_999) < 0:
            is_large = self.size > HELD_JSON or self.newlines > 8 * HELD_LINES
        else:
            is_large = self.size > HELD_BYTES or self.newlines > HELD_LINES
        if is_large:
            self.spill()

    def store(self) -> Run:
        from shellwrap.store.runs import Run

        if not self.run:
            self.run = Run(self.request.store)
            self.run.add(bytes(self.held))
            if not self.run.is_whole:
                raise OSError("the store is full")
        return self.run

    def spill(self) -> None:
        from shellwrap.shaping.sieve import Sieve
        from shellwrap.shell.intent import Kind, steps

        self.store()
        kinds = {step.kind for step in steps(self.request.command)}
        sample = self.held[:20_000]
        is_search = kinds == {Kind.SEARCH} and sample.count(b":") >= sample.count(b"\n")
        is_paths = kinds == {Kind.LIST} and sample.count(b"/") >= sample.count(b"\n")
        self.sieve = Sieve(b":" if is_search else b"/" if is_paths else b"")
        self.sieve.feed(bytes(self.held))
        self.looked = 0
        del self.held[HELD_BYTES:]

    def fresh(self) -> bytes:
        """What is new since the last call, or of a flood, its unusual lines."""
        if self.sieve:
            return self.sieve.fresh()
        start, self.looked = self.looked, self.held.rfind(b"\n") + 1
        return bytes(self.held[start:])

    def close(self) -> None:
        if self.run:
            self.run.close()
