"""Take a command's bytes through render, mask, store, select, print and record.

Short output, the usual case, loads none of the shaping code. The broad catches are deliberate:
whatever fails after the masking, the reader still gets the text and the command its status.
"""

from __future__ import annotations

import os
import time
import zlib

from shellwrap.config import profiles
from shellwrap.intake import Intake
from shellwrap.policy.guard import Guard
from shellwrap.segment import Segment
from shellwrap.store import ledger, steps
from shellwrap.tokens import estimate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from shellwrap.live import Pace
    from shellwrap.request import Request
    from shellwrap.view import View

SHORT = 1_000  # bytes; shorter output is never cut
PIECE = 256 * 1024
END = 8_000  # bytes that, with the start, tell one failure from another
LABEL = 60  # characters of a command by which a later marker refers to it
SLOW_TO_LOAD = (
    *("re", "shellwrap.shaping.forms", "shellwrap.shaping.report", "shellwrap.view", "regex"),
    *("shellwrap.live", "shellwrap.shaping.repeats"),
)
ATTENDED = 60  # seconds; a client may have moved a longer command to the background


class Output:
    def __init__(
        self, request: Request, write: Callable[[bytes], object], guard: Guard | None = None
    ) -> None:
        """Give a `guard` from before the command's start, if it has started."""
        if request.profile:
            profiles.require(request.profile, request.config, save=request.store)
        self.request = request
        self.write = write
        self.intake = Intake(guard or Guard(request))
        self.segment = Segment(request)
        self.is_passing = request.full  # shown as it comes, unshaped
        self.view: View | None = None  # of the latest segment, if that was shaped
        self.was_shaped = False
        self.profile = self.run_id = ""
        self.pace: Pace | None = None
        self.started = self.last_output = time.monotonic()
        self.is_waiting = False  # some output has been neither shown nor cut
        self.start = self.end = b""  # of the masked output
        self.size = self.shown_size = self.shown_lines = self.shown_tokens = 0
        self.ends_line = True

    def feed(self, data: bytes) -> None:
        self.last_output, self.is_waiting = time.monotonic(), True
        for at in range(0, len(data), PIECE):
            self.take(self.intake.feed(data[at : at + PIECE]))

    def take(self, data: bytes) -> None:
        self.start += data[: max(0, self.request.reader.cap - self.size)]
        self.end = (self.end + data[-END:])[-END:]
        self.size += len(data)
        if self.is_passing:
            self.print(data)
            return
        try:
            self.segment.add(data)
        except Exception:
            self.give_up()

    def print(self, data: bytes) -> None:
        if data:
            self.write(data)
            reader = self.request.reader
            if self.shown_size <= reader.cap:
                self.shown_tokens += estimate(data[: reader.cap - self.shown_size])
                self.shown_size += reader.size_of(data)
                self.shown_lines += data.count(b"\n")
            self.ends_line = data.endswith(b"\n")

    def say(self, line: bytes) -> None:
        if line:
            self.print(line if self.ends_line else b"\n" + line)

    def tick(self) -> None:
        """Call several times a second while the command runs, with or without new output."""
        if self.is_waiting and self.pace and self.pace.wants_look():
            self.take(self.intake.settle())
        try:
            is_due = not self.is_passing and self.is_due()
        except Exception:
            self.give_up()
        if self.is_passing:
            self.take(self.intake.flush())
        elif is_due:
            self.flush(whole_lines=bool(self.pace and self.pace.due))

    def is_due(self) -> bool:
        if not self.pace:
            from shellwrap.live import Pace
            from shellwrap.shell import intent

            self.pace = Pace(self.started, intent.steps(self.request.command))
        return self.is_waiting and self.pace.is_due(self.segment, self.last_output)

    def warm_up(self) -> Iterator[object]:
        """Load what shaping needs while the command keeps the agent waiting anyway. Each step
        takes a few milliseconds, and the command's end need wait for one at most."""
        if self.is_passing:
            return
        try:
            yield from map(__import__, SLOW_TO_LOAD)
            from shellwrap.shell.parse import parse
            from shellwrap.view import View

            yield parse(self.request.command)
            View(self.request, self.segment, None).job.prepare()
        except Exception:  # it will fail again where it is needed, and be dealt with there
            return

    def flush(self, whole_lines: bool = False) -> None:
        """Show everything so far. News need not split the line that is being printed."""
        self.take(self.intake.settle() if whole_lines else self.intake.flush())
        self.show(None, b"")
        self.is_waiting = whole_lines
        if self.pace:
            self.pace.note_flush(self.shown_tokens)

    def finish(self, exit_code: int, note: str = "") -> None:
        """Show the rest and record the run. `note` is a bracketed line of ours to add."""
        self.take(self.intake.close())
        notes = os.fsencode(note and note + "\n")
        if exit_code and self.request.reader.hides_exit_code:
            notes += b"[exit code %d]\n" % exit_code
        self.show(exit_code, notes + self.loop_warning(exit_code))
        for step in (self.remember, self.record):
            try:
                step(exit_code)
            except Exception:
                continue

    def loop_warning(self, exit_code: int) -> bytes:
        reader = self.request.reader
        if not (reader.name or reader.memory) or reader.may_parse or self.request.full:
            return b""
        try:
            return steps.loop_warning(self.request, exit_code, self.start, self.end)
        except Exception:
            return b""

    def show(self, exit_code: int | None, notes: bytes) -> None:
        text, self.view = bytes(self.segment.held), None
        if self.segment.size >= SHORT:
            try:
                text, notes = self.shape(exit_code, notes), b""
            except Exception:
                text = b""
                self.give_up()
        self.segment.close()
        self.segment = Segment(self.request)
        self.print(text)
        self.say(notes)

    def shape(self, exit_code: int | None, notes: bytes) -> bytes:
        from shellwrap.view import View

        view = View(self.request, self.segment, exit_code)
        if self.shown_size:
            view.follow(self.shown_size, self.shown_lines, self.shown_tokens)
        text = view.text(self.intake.binary, notes)
        self.view, self.was_shaped = view, True
        self.profile, self.run_id = view.profile, view.run_id or self.run_id
        return text

    def give_up(self) -> None:
        """Print the segment, and all that follows, unshaped."""
        for chunk in self.segment.unshaped():
            self.print(chunk)
        self.segment.close()
        self.segment, self.is_passing = Segment(self.request), True

    def remember(self, exit_code: int) -> None:
        reader, view = self.request.reader, self.view
        if not reader.memory:
            return
        fits = self.shown_size <= reader.cap_after(exit_code)
        fits &= self.shown_lines <= (reader.line_cap or self.shown_lines)
        was_seen = fits and time.monotonic() - self.started < ATTENDED
        showing = view.showing(self.label()) if view else None
        reader.memory.advance(self.shown_tokens, showing, was_seen)

    def label(self) -> str:
        label = " ".join(self.intake.guard.mask(self.request.command).split())
        return label if len(label) <= LABEL else f"{label[:20]}…{label[20 - LABEL :]}"

    def record(self, exit_code: int) -> None:
        request = self.request
        if not request.store:
            return
        unshaped = request.reader.view_of(self.start, self.size, exit_code)
        entry = ledger.Entry(
            "run",
            self.intake.guard.mask(request.command),
            project=request.config.project,
            reader=request.reader.name,
            profile=self.profile,
            run_id=self.run_id,
            exit_code=exit_code,
            raw=estimate(unshaped) if self.was_shaped else self.shown_tokens,
            shown=self.shown_tokens,
            checksum=zlib.crc32(self.start.translate(None, b"0123456789")),
        )
        ledger.record(entry)

    def reserve_late(self) -> str | None:
        """An id for what background processes print after the command has ended."""
        from shellwrap.store import runs

        return runs.reserve() if self.request.store else None

    def store_late(self, run_id: str, chunks: Iterable[bytes]) -> None:
        from shellwrap.store import runs

        def masked() -> Iterator[bytes]:
            for chunk in chunks:
                yield self.intake.feed(chunk) + self.intake.flush()
            yield self.intake.close()

        runs.append(run_id, masked())
