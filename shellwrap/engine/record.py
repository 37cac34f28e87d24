"""Enter a run in the ledger, and in its reader's memory."""

from __future__ import annotations

import time
import zlib

from shellwrap.engine import limits
from shellwrap.store import journal, ledger
from shellwrap.tokens import estimate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellwrap.request import Request
    from shellwrap.store.notes import Notes

END = 8_000  # bytes that, with the start, tell one failure from another
KILLED = 128  # a higher status is a signal's
JOURNALED = 1024**2  # bytes of what one command showed
ATTENDED = 60  # seconds; a client may have moved a longer command to the background


def record(
    request: Request,
    command: str,
    exit_code: int,
    shown: int,
    raw: int = 0,
    *,
    is_refusal: bool = False,
    profile: str = "",
    run_id: str = "",
    checksum: int = 0,
) -> None:
    """`command` is masked already. The counts are tokens."""
    if request.store:
        entry = ledger.Entry(
            "refusal" if is_refusal else "run",
            command,
            project=request.config.project,
            reader=request.reader.name,
            profile=profile,
            run_id=run_id,
            exit_code=exit_code,
            raw=raw,
            shown=shown,
            checksum=checksum,
        )
        ledger.record(entry)


class Printer:
    """Writes what the reader is shown, and counts it up to their client's cap."""

    def __init__(self, request: Request, write: Callable[[bytes], object]) -> None:
        self.reader = request.reader
        self.write = write
        self.size = self.lines = self.tokens = 0
        self.shown = bytearray()  # for the journal
        self.ends_line = self.has_reader = True

    def print(self, data: bytes) -> None:
        if data:
            self.has_reader &= self.write(data) is not False
            if self.reader.name:
                self.shown += data[: JOURNALED - len(self.shown)]
            if self.size <= self.reader.cap:
                self.tokens += estimate(data[: self.reader.cap - self.size])
                self.size += self.reader.size_of(data)
                self.lines += data.count(b"\n")
            self.ends_line = data.endswith(b"\n")

    def say(self, line: bytes) -> None:
        """Print words of ours, on a line of their own."""
        if line:
            self.print(line if self.ends_line else b"\n" + line)

    def has_delivered(self, exit_code: int) -> bool:
        """A client that cancels or times out a command may throw its output away."""
        line_cap = self.reader.line_cap or self.lines
        fits = self.size <= self.reader.cap_after(exit_code) and self.lines <= line_cap
        return fits and self.has_reader and 0 <= exit_code <= KILLED


class Recorder:
    """Gathers what the ledger, the memory and the loop warning need to know of one run."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.started = time.monotonic()
        self.start = self.end = b""  # of the masked output
        self.size = 0
        self.was_shaped = False
        self.profile = self.run_id = ""

    def add(self, data: bytes) -> None:
        self.start += data[: max(0, self.request.reader.cap - self.size)]
        self.end = (self.end + data[-END:])[-END:]
        self.size += len(data)

    def add_shaped(self, profile: str, run_id: str) -> None:
        self.was_shaped, self.profile, self.run_id = True, profile, run_id or self.run_id

    def loop_warning(self, exit_code: int) -> bytes:
        reader = self.request.reader
        if not (reader.name or reader.memory) or reader.may_parse or self.request.full:
            return b""
        return limits.loop_warning(self.request, exit_code, self.start, self.end)

    def remember(self, exit_code: int, printer: Printer, showing: Notes | None) -> None:
        if memory := self.request.reader.memory:
            in_time = time.monotonic() - self.started < ATTENDED
            memory.advance(printer.tokens, showing, in_time and printer.has_delivered(exit_code))

    def record(self, command: str, exit_code: int, printer: Printer) -> None:
        unshaped = self.request.reader.view_of(self.start, self.size, exit_code)
        record(
            self.request,
            command,
            exit_code,
            printer.tokens,
            estimate(unshaped) if self.was_shaped else printer.tokens,
            profile=self.profile,
            run_id=self.run_id,
            checksum=zlib.crc32(self.start.translate(None, b"0123456789")),
        )
        if printer.shown:
            text, cwd = printer.shown.decode(errors="replace"), self.request.cwd or ""
            journal.add(self.request.reader.name, journal.Result("shell", command, text, cwd))
