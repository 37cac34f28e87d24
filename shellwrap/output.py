"""Take a command's bytes through render, mask, store, select, print and record.

Short output, the usual case, loads none of the shaping code.
"""

from __future__ import annotations

import os
import time
import zlib

from shellwrap.intake import Intake
from shellwrap.segment import Segment
from shellwrap.store import ledger
from shellwrap.tokens import estimate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from shellwrap.live import Pace
    from shellwrap.request import Request
    from shellwrap.store.shelf import Notes
    from shellwrap.view import View

SHORT = 1_000  # bytes; shorter output is never cut
PIECE = 256 * 1024
LABEL = 60  # characters of a command by which a later marker refers to it


class Output:
    def __init__(self, request: Request, write: Callable[[bytes], object]) -> None:
        if request.profile:
            from shellwrap.config.profiles import require

            require(request.profile, request.config)
        self.request = request
        self.write = write
        self.intake = Intake(request)
        self.segment = Segment(request)
        self.is_passing = request.full  # shown as it comes, unshaped
        self.view: View | None = None
        self.pace: Pace | None = None
        self.started = self.last_output = time.monotonic()
        self.is_waiting = False  # some output has been neither shown nor cut
        self.start = b""  # of the masked output, up to the client's cap
        self.shown_size = self.shown_tokens = 0
        self.ends_line = True

    def feed(self, data: bytes) -> None:
        self.last_output, self.is_waiting = time.monotonic(), True
        for at in range(0, len(data), PIECE):
            self.take(self.intake.feed(data[at : at + PIECE]))

    def take(self, data: bytes) -> None:
        self.start += data[: max(0, self.request.reader.cap - len(self.start))]
        if self.is_passing:
            self.print(data)
            return
        try:
            self.segment.add(data)
        except Exception:  # nowhere to store, or our own fault: neither may cost the agent text
            self.give_up()
            self.is_passing = True

    def print(self, data: bytes) -> None:
        if data:
            self.write(data)
            room = max(0, self.request.reader.cap - self.shown_size)
            self.shown_tokens += estimate(data[:room])
            self.shown_size += len(data)
            self.ends_line = data.endswith(b"\n")

    def say(self, line: bytes) -> None:
        if line:
            self.print(line if self.ends_line else b"\n" + line)

    def tick(self) -> None:
        """Call several times a second while the command runs, with or without new output."""
        if self.is_passing:
            self.take(self.intake.flush())
            return
        if not self.pace:
            self.pace = self.prepare()
        if self.is_waiting and self.pace.wants_look():
            self.take(self.intake.settle())
            self.pace.look(self.segment.fresh())
        if self.is_waiting and self.pace.is_due(self.last_output):
            before = self.shown_tokens
            self.flush()
            self.pace.note_flush(self.shown_tokens - before)

    def prepare(self) -> Pace:
        """Load what shaping needs while the command keeps the agent waiting anyway."""
        from shellwrap.live import Pace
        from shellwrap.view import View

        View(self.request, self.segment, None, self.request.reader.cap).job.prepare()
        return Pace(self.started)

    def flush(self) -> None:
        """Show everything so far."""
        self.take(self.intake.flush())
        self.show(None)

    def finish(self, exit_code: int, note: str = "") -> None:
        """Show the rest and record the run. `note` is a bracketed line of ours to add."""
        self.take(self.intake.close())
        is_in_one_piece = not self.shown_size
        self.show(exit_code, note)
        reader = self.request.reader
        if exit_code and reader.hides_exit_code:
            self.say(b"[exit code %d]\n" % exit_code)
        if (reader.name or reader.memory) and not reader.may_parse:
            from shellwrap.store.steps import loop_warning

            self.say(loop_warning(self.request, exit_code, self.start))
        self.record(exit_code, is_in_one_piece and self.shown_size <= self.cap(exit_code))

    def cap(self, exit_code: int | None) -> int:
        return self.request.reader.failure_cap if exit_code else self.request.reader.cap

    def show(self, exit_code: int | None, note: str = "") -> None:
        text = bytes(self.segment.held)
        if self.segment.size >= SHORT:
            try:
                text = self.shape(exit_code)
            except Exception:  # as in take()
                self.view, text = None, b""
                self.give_up()
        self.segment.close()
        self.segment, self.is_waiting = Segment(self.request), False
        if note and self.view and self.view.run_id:  # the footer stays last
            body, newline, footer = text[:-1].rpartition(b"\n")
            text, note = body + newline + os.fsencode(note) + b"\n" + footer + b"\n", ""
        self.print(text)
        self.say(os.fsencode(note and note + "\n"))

    def shape(self, exit_code: int | None) -> bytes:
        from shellwrap.view import View

        cap = self.cap(exit_code)
        self.view = View(
            self.request, self.segment, exit_code, max(cap - self.shown_size, cap // 2)
        )
        self.view.job.has_head = not self.shown_size
        if self.intake.binary:
            return self.view.of_binary(self.intake.binary)
        showings: list[Notes] = []
        if self.request.reader.memory and exit_code is not None:
            command = zlib.crc32(self.request.command.encode(errors="surrogateescape"))
            showings, asks_again = self.request.reader.memory.recollect(command)
            showings = [] if asks_again else showings
        return self.view.of_text(showings)

    def give_up(self) -> None:
        """Print the segment unshaped."""
        run = self.segment.run
        is_spilled = run and run.path and self.segment.sieve and os.path.exists(run.path)
        for chunk in run.chunks() if run and is_spilled else [bytes(self.segment.held)]:
            self.print(chunk)
        if run and self.segment.sieve and not (is_spilled and run.is_whole):
            self.say(b"[the rest of this output could not be stored]\n")
        self.segment.close()
        self.segment = Segment(self.request)

    def record(self, exit_code: int, was_seen: bool) -> None:
        request, view = self.request, self.view
        command = self.intake.guard.mask(request.command)
        if request.reader.memory and not request.full:
            label = " ".join(command.split())
            label = label if len(label) <= LABEL else f"{label[:20]}…{label[20 - LABEL :]}"
            showing = view.showing(label) if view and was_seen else None
            request.reader.memory.advance(self.shown_tokens, showing)
        if request.store:
            entry = ledger.Entry(
                "run",
                command,
                project=request.config.project,
                reader=request.reader.name,
                profile=view.profile if view else "",
                run_id=view.run_id if view else "",
                exit_code=exit_code,
                raw=estimate(self.start[: self.cap(exit_code)]) if view else self.shown_tokens,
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
