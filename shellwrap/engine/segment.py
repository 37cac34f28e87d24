"""Masked output that is waiting to be shown: in memory while small, then in the store."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellwrap.request import Request
    from shellwrap.shaping.sieve import Sieve
    from shellwrap.store.runs import Run

PIECE = 256 * 1024  # bytes taken in at a time
HELD_BYTES, HELD_LINES = 512 * 1024, 8_000
WHOLE = 8  # times as much is held of a document or a diff, which must be whole to be taken apart
SAMPLE = 32 * 1024  # bytes that are held however short the lines are


class Segment:
    def __init__(self, request: Request, save: bool) -> None:
        self.request = request
        self.save = save
        self.held = bytearray()  # all of it, or once there is a sieve, its start
        self.unstored = b""  # what the disk had no room for
        self.newlines = 0
        self.size = 0
        self.scale = 1
        self.run: Run | None = None
        self.sieve: Sieve | None = None

    @staticmethod
    def of(text: bytes, request: Request) -> Segment:
        """All of a text, with nothing written."""
        segment = Segment(request, save=False)
        for at in range(0, len(text), PIECE):
            segment.add(text[at : at + PIECE])
        return segment

    def add(self, data: bytes) -> None:
        """Whatever this raises, `unshaped` still gives all the data."""
        self.size += len(data)
        if self.run and self.sieve:
            self.held += data[: HELD_BYTES - len(self.held)]
            self.unstored = data
            self.run.add(data)
            self.unstored = b""
            self.sieve.feed(data)
            return
        self.held += data
        self.newlines += data.count(b"\n")
        if self.is_large() and self.scale == 1 and self.is_needed_whole():
            self.scale = WHOLE
        if self.is_large():
            self.spill()

    def is_large(self) -> bool:
        is_tall = self.newlines > HELD_LINES * self.scale
        return self.size > HELD_BYTES * self.scale or (
            is_tall and self.size > max(SAMPLE, self.request.reader.cap)
        )

    def is_needed_whole(self) -> bool:
        from shellwrap.shell.intent import Kind, steps

        start = bytes(self.held[:SAMPLE])
        is_document = start[:2].rstrip() in (b"{", b"[", b"[{", b'{"') and b"}\n{" not in start
        return is_document or any(step.kind is Kind.DIFF for step in steps(self.request.command))

    def new_run(self, save: bool) -> Run:
        from shellwrap.store.runs import Run

        self.run = Run(save)
        self.run.add(bytes(self.held))
        return self.run

    def as_stored(self) -> Run:
        """Its id and extent in the store. Asking writes nothing."""
        return self.run or self.new_run(save=False)

    def store(self) -> Run:
        """Raises OSError if there is nowhere to write."""
        return self.run if self.run and self.sieve else self.new_run(self.save)

    def spill(self) -> None:
        from shellwrap.shaping.sieve import sieve_for

        self.store()
        self.sieve = sieve_for(self.request, bytes(self.held[:SAMPLE]))
        self.sieve.feed(bytes(self.held))
        del self.held[HELD_BYTES:]

    def unshaped(self) -> Iterator[bytes]:
        if not (self.run and self.sieve) or self.size == len(self.held):
            yield bytes(self.held)
            return
        yield from self.run.chunks() if self.run.path else [bytes(self.held)]
        yield self.unstored
        if not (self.run.path and self.run.is_whole):
            yield b"\n[the rest of this output could not be stored]\n"

    def close(self) -> None:
        if self.run:
            self.run.close()
