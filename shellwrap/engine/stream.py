"""Take a command's bytes through render, mask, store, select, print and record.

Short output, the usual case, loads none of the shaping code. The broad catches are deliberate:
whatever fails after the masking, the reader still gets the text and the command its status.
"""

from __future__ import annotations

import os
import time

from shellwrap.config import profiles
from shellwrap.engine.check import guard_for
from shellwrap.engine.intake import Intake
from shellwrap.engine.record import Printer, Recorder
from shellwrap.engine.segment import PIECE, Segment
from shellwrap.request import SHORT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from shellwrap.engine.pace import Pace
    from shellwrap.engine.shorten import Shortened
    from shellwrap.policy.guard import Guard
    from shellwrap.request import Request

MAX_IMAGE = 20 * 1024**2  # bytes
LEAST_DEFERRED = 300  # bytes, so that a note costs less than what it stands for
SLOW_TO_LOAD = (
    *("re", "shellwrap.shaping.forms", "shellwrap.shaping.report", "shellwrap.engine.shorten"),
    *("shellwrap.shaping.passages", "shellwrap.engine.pace", "shellwrap.shaping.repeats"),
    "shellwrap.store.runs",
)


class Stream:
    def __init__(
        self, request: Request, write: Callable[[bytes], object], guard: Guard | None = None
    ) -> None:
        """Give a `guard` from before the command's start, if it has started."""
        if request.profile:
            profiles.require(request.profile, request.config, save=request.store)
        self.request = request
        self.intake = Intake(request, guard or guard_for(request))
        self.segment = Segment(request, request.store)
        self.printer = Printer(request, write)
        self.recorder = Recorder(request)
        self.is_passing = request.full or request.reader.takes_events  # unshaped, as it comes
        self.shortened: Shortened | None = None  # the latest segment, if that was shaped
        self.has_shown = False  # some of the output itself
        self.deferred: tuple[float, int] | None = None  # since when, and up to which byte
        self.pace: Pace | None = None
        self.unpaced: tuple[float, bytes] | None = None  # when output began, and the latest
        self.image: bytearray | None = None  # all the output, while it may be one image

    def feed(self, data: bytes) -> None:
        now = time.monotonic()
        for at in range(0, len(data), PIECE):
            self.take(self.intake.feed(data[at : at + PIECE]))
        if self.pace:
            self.pace.note_output(data, now)
        else:
            self.unpaced = (self.unpaced[0] if self.unpaced else now), data

    def take(self, data: bytes) -> None:
        if not (self.recorder.size or self.is_passing) and self.request.reader.is_image(data):
            self.image = bytearray()
        self.recorder.add(data)
        if self.image is None:
            self.hold(data)
            return
        self.image += data
        if len(self.image) > MAX_IMAGE or b"\n" in self.image[-len(data) - 2 :].strip():
            self.take_image_as_text()

    def take_image_as_text(self) -> None:
        text, self.image = bytes(self.image or b""), None
        self.hold(text)

    def hold(self, data: bytes) -> None:
        if self.is_passing:
            self.printer.print(data)
            return
        try:
            self.segment.add(data)
        except Exception:
            self.give_up()

    def tick(self) -> None:
        """Call several times a second while the command runs, with or without new output."""
        if not self.unpaced:
            return
        try:
            from shellwrap.engine.pace import Pace

            self.pace = self.pace or Pace(*self.unpaced)
            step = self.due_step(self.pace, time.monotonic())
        except Exception:
            self.give_up()
            step = self.flush
        if step:
            step()

    def due_step(self, pace: Pace, now: float) -> Callable[[], None] | None:
        if self.deferred and pace.ends_deferral(self.deferred[0], now):
            return lambda: self.flush(may_defer=False)
        is_late, is_drawing = pace.is_late(now), pace.is_drawing(now)
        if pace.is_quiet(self.intake.renderer.has_display, now):
            return self.flush
        if is_late:
            return lambda: self.flush_lines(pace, is_drawing, now)
        if self.is_passing:
            return (lambda: self.take(self.intake.settle(True))) if is_drawing else self.flush
        return None

    def flush_lines(self, pace: Pace, is_drawing: bool, now: float) -> None:
        """Leave the unfinished line and a live display for later, if there is more to show."""
        self.take(self.intake.settle(is_drawing))
        if not self.segment.size:
            self.flush()
            return
        if not self.defer():
            self.show(None, b"")
        pace.note_lines_shown(is_drawing and self.intake.renderer.has_display, now)

    def warm_up(self) -> Iterator[object]:
        """Load what shaping needs while the command keeps the agent waiting anyway. Each step
        takes a few milliseconds, and the command's end need wait for one at most."""
        if self.is_passing:
            return
        try:
            yield from map(__import__, SLOW_TO_LOAD)
            from shellwrap import lazy
            from shellwrap.engine.shorten import prepare
            from shellwrap.shell.parse import parse

            yield parse(self.request.command)
            yield from lazy.compile_all()
            prepare(self.request)
        except Exception:  # it will fail again where it is needed, and be dealt with there
            return

    def flush(self, may_defer: bool = True) -> None:
        """Show everything so far."""
        if self.pace:
            self.pace.note_everything_shown(self.intake.renderer.has_display)
        self.take(self.intake.flush())
        if not (may_defer and self.defer()):
            self.show(None, b"")

    def is_short(self) -> bool:
        return self.printer.size + self.segment.size < SHORT

    def defer(self) -> bool:
        """A test run's failures can be grouped only if it is not cut into segments."""
        since, size = self.deferred or (time.monotonic(), 0)
        if self.is_short() or self.segment.size < LEAST_DEFERRED or self.segment.size == size:
            return bool(size)
        try:
            from shellwrap.engine.shorten import progress_note

            note = progress_note(self.segment, self.request, size)
        except Exception:
            return False
        if note:
            self.printer.say(note)
            self.deferred = since, self.segment.size
        return bool(note)

    def finish(self, exit_code: int, note: str = "") -> None:
        """Show the rest and record the run. `note` is a bracketed line of ours to add."""
        self.take(self.intake.close())
        if self.image:
            self.is_passing = not (exit_code or note)
            self.take_image_as_text()
        notes = os.fsencode(note and note + "\n")
        if exit_code and self.request.reader.hides_exit_code:
            notes += b"[exit code %d]\n" % exit_code
        try:
            notes += self.recorder.loop_warning(exit_code)
        except Exception:
            pass
        self.show(exit_code, notes)
        for step in (self.remember, self.record):
            try:
                step(exit_code)
            except Exception:
                continue

    def show(self, exit_code: int | None, notes: bytes) -> None:
        text, self.shortened = bytes(self.segment.held), None
        if self.segment.size and not self.is_short():
            try:
                text, notes = self.shape(exit_code, notes), b""
            except Exception:
                text = b""
                self.give_up()
        self.segment.close()
        self.segment = Segment(self.request, self.request.store)
        self.printer.print(text)
        self.deferred, self.has_shown = None, self.has_shown or bool(text)
        self.printer.say(notes)

    def shape(self, exit_code: int | None, notes: bytes) -> bytes:
        """Raises OSError if something would be left out and can't be stored."""
        from shellwrap.engine.shorten import Earlier, shorten

        printer, memory = self.printer, self.request.reader.memory
        earlier = Earlier(printer.size, printer.lines, printer.tokens * self.has_shown)
        if memory and exit_code is not None:
            earlier.showings = memory.recollect(self.request.checksum)
        shortened = shorten(self.segment, self.request, exit_code, notes, earlier)
        if shortened.gaps:
            self.segment.store().commit(shortened.gaps)
        self.shortened = shortened
        self.recorder.add_shaped(shortened.profile, shortened.id)
        return shortened.text

    def give_up(self) -> None:
        """Print the segment, and all that follows, unshaped."""
        for chunk in self.segment.unshaped():
            self.printer.print(chunk)
        self.segment.close()
        self.segment, self.is_passing = Segment(self.request, self.request.store), True

    def remember(self, exit_code: int) -> None:
        showing = None
        if self.shortened and self.request.reader.memory:
            from shellwrap.shaping import repeats

            label = repeats.label_of(self.intake.guard.masked_command())
            showing = repeats.showing_of(self.shortened.lines, self.request, label)
        self.recorder.remember(exit_code, self.printer, showing)

    def record(self, exit_code: int) -> None:
        if self.request.store:
            self.recorder.record(self.intake.guard.masked_command(), exit_code, self.printer)
