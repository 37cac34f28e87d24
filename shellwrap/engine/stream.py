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

SLOW_TO_LOAD = (
    *("re", "shellwrap.shaping.forms", "shellwrap.shaping.report", "shellwrap.engine.shorten"),
    *("regex", "shellwrap.engine.pace", "shellwrap.shaping.repeats"),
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
        self.is_passing = request.full  # shown as it comes, unshaped
        self.shortened: Shortened | None = None  # the latest segment, if that was shaped
        self.pace: Pace | None = None
        self.last_output = self.recorder.started
        self.is_waiting = False  # some output has been neither shown nor cut

    def feed(self, data: bytes) -> None:
        self.last_output, self.is_waiting = time.monotonic(), True
        for at in range(0, len(data), PIECE):
            self.take(self.intake.feed(data[at : at + PIECE]))

    def take(self, data: bytes) -> None:
        self.recorder.add(data)
        if self.is_passing:
            self.printer.print(data)
            return
        try:
            self.segment.add(data)
        except Exception:
            self.give_up()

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
            from shellwrap.engine.pace import Pace
            from shellwrap.shell import intent

            self.pace = Pace(self.recorder.started, intent.steps(self.request.command))
        return self.is_waiting and self.pace.is_due(self.segment, self.last_output)

    def warm_up(self) -> Iterator[object]:
        """Load what shaping needs while the command keeps the agent waiting anyway. Each step
        takes a few milliseconds, and the command's end need wait for one at most."""
        if self.is_passing:
            return
        try:
            yield from map(__import__, SLOW_TO_LOAD)
            from shellwrap.engine.shorten import prepare
            from shellwrap.shell.parse import parse

            yield parse(self.request.command)
            prepare(self.request)
        except Exception:  # it will fail again where it is needed, and be dealt with there
            return

    def flush(self, whole_lines: bool = False) -> None:
        """Show everything so far. News need not split the line that is being printed."""
        self.take(self.intake.settle() if whole_lines else self.intake.flush())
        self.show(None, b"")
        self.is_waiting = whole_lines
        if self.pace:
            self.pace.note_flush(self.printer.tokens)

    def finish(self, exit_code: int, note: str = "") -> None:
        """Show the rest and record the run. `note` is a bracketed line of ours to add."""
        self.take(self.intake.close())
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
        if self.segment.size >= SHORT:
            try:
                text, notes = self.shape(exit_code, notes), b""
            except Exception:
                text = b""
                self.give_up()
        self.segment.close()
        self.segment = Segment(self.request, self.request.store)
        self.printer.print(text)
        self.printer.say(notes)

    def shape(self, exit_code: int | None, notes: bytes) -> bytes:
        """Raises OSError if something would be left out and can't be stored."""
        from shellwrap.engine.shorten import Earlier, shorten

        printer, memory = self.printer, self.request.reader.memory
        earlier = Earlier(printer.size, printer.lines, printer.tokens)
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
