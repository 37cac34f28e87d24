"""Make the text that a reader sees of masked output: select, fold and lay out.

Nothing here reads a clock, the environment, the ledger or a memory. Callers store and record.
"""

from __future__ import annotations

import os

from shellwrap.config import profiles
from shellwrap.engine.reading import cap, position
from shellwrap.engine.segment import Segment
from shellwrap.formats.terminal.render import Renderer
from shellwrap.policy.rules import Rules
from shellwrap.policy.skips import SkipRules
from shellwrap.request import SHORT, Request
from shellwrap.shaping import binary, kinds, layout, report, sections, settings
from shellwrap.shaping.active import ActiveProfiles
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import Line, Why, decode, encode, split
from shellwrap.shell import intent
from shellwrap.shell.intent import Kind
from shellwrap.shell.parse import parse
from shellwrap.tokens import estimate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from shellwrap.store.notes import Notes

FOOTER = 81  # characters at most, besides our program's name
STILL_RUNNING = b"[the command is still running]\n"
FOOTER_TOKENS = 15
UNSHAPED = ("piped", profiles.GENERAL)  # profiles that say nothing of a tool's output
DATA = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")


class Earlier:
    """What the reader has already: this command's earlier segments, and showings to fold by."""

    def __init__(
        self, size: int = 0, lines: int = 0, tokens: int = 0, showings: Sequence[Notes] = ()
    ) -> None:
        self.size, self.lines, self.tokens = size, lines, tokens
        self.showings = showings


class Shortened:
    def __init__(self, text: bytes, gaps: Sequence[layout.Span] = (), run_id: str = "") -> None:
        self.text = text
        self.gaps = list(gaps)  # to store with the output, if there are any
        self.id = run_id  # empty if nothing is left out
        self.lines: list[Line] = []  # each with its fate
        self.profile = ""  # the tools' profiles that applied


def shorten(
    text: bytes | Segment,
    request: Request,
    exit_code: int | None,
    notes: bytes = b"",
    earlier: Earlier | None = None,
) -> Shortened:
    """`exit_code` is None while the command runs. `notes` are lines of ours, which stand before
    the footer. A Segment is text that was taken in piece by piece."""
    segment = text if isinstance(text, Segment) else Segment.of(text, request)
    earlier = earlier or Earlier()
    if earlier.size + segment.size < SHORT or not segment.size:
        return whole(bytes(segment.held), notes)
    selection = Selection(segment, request, exit_code, earlier)
    shortened = selection.shorten(notes)
    if not shortened:
        return whole(text if isinstance(text, bytes) else b"".join(segment.unshaped()), notes)
    shortened.lines = selection.lines
    shortened.profile = "+".join(sorted(selection.job.profiles.names.difference(UNSHAPED)))
    return shortened


def progress_note(segment: Segment, request: Request, since: int) -> bytes | None:
    """What to say in place of a test run's or a build's output so far, which is then shaped in one
    piece with the rest. `since` is its size at the last such note."""
    from shellwrap.shaping import progress

    job, held = Selection(segment, request, None, Earlier()).job, bytes(segment.held)
    if (
        segment.sieve
        or request.reader.may_parse
        or any(step.kind is Kind.READ for step in job.steps[-1:])
    ):
        return None
    note = progress.note_on(split(held), held.count(b"\n", 0, since), job.profiles)
    return encode(note) if note else None


def prepare(request: Request) -> None:
    """Do what needs no output yet."""
    job = Selection(Segment(request, save=False), request, None, Earlier()).job
    report.select(split(b"FAIL: sample\n1 failed\n"), job)


def whole(data: bytes, notes: bytes) -> Shortened:
    return Shortened(data + b"\n" * (bool(notes and data) and not data.endswith(b"\n")) + notes)


class Skips:
    """Apart from the selection, so that no cycle keeps a command's earlier segments in memory."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.rules: SkipRules | None = None

    def over(self, path: str) -> str | None:
        if not self.rules:
            rules = Rules(self.request.config, self.request.cwd or self.request.config.project)
            words = [w for p in parse(self.request.command) for c in p.calls for w in c.words]
            self.rules = SkipRules(rules, words)
        return self.rules.over(path)


class Selection:
    def __init__(
        self, segment: Segment, request: Request, exit_code: int | None, earlier: Earlier
    ) -> None:
        self.request = request
        self.segment = segment
        self.showings = list(earlier.showings)
        reader = request.reader
        self.room = room = layout.Room(reader.cap_after(exit_code), reader.line_cap, reader.size_of)
        if earlier.size:
            # News gets some room even past the cap, which for a server that is polled applies
            # to each answer anew.
            room.size = max(room.size - earlier.size, room.size // 4, 1000)
            room.rows = room.rows and max(room.rows - earlier.lines, room.rows // 4, 1)
        self.lines: list[Line] = []
        self.steps = intent.steps(request.command)
        self.has_head = not earlier.tokens  # these lines are the first that the command printed
        self.footer_size = FOOTER + len(reader.program) + len(STILL_RUNNING) * (exit_code is None)
        parts = profiles.parts(request.config, save=request.store)
        self.job = Job(
            self.steps,
            ActiveProfiles(request.command, parts, request.profile),
            exit_code=exit_code,
            cap=room.size - self.footer_size,
            budget=request.budget,
            spent=earlier.tokens,
            cwd=request.cwd,
            skipped=Skips(request).over,
        )

    def shorten(self, notes: bytes) -> Shortened | None:
        """None if the output must be passed on as it is."""
        data, sieve = bytes(self.segment.held), self.segment.sieve
        binary_kind = binary.kind_of(data[: binary.SNIFF]) if self.has_head else ""
        if self.request.reader.may_parse and (binary_kind or not self.is_finished_work(data)):
            return None
        if binary_kind and len(self.steps) == 1 and not self.job.failed:
            named = f"[binary output: {binary_kind}, {self.segment.size} bytes]\n"
            return self.with_footer(encode(named) + notes, [])
        if outline := self.outline(data):
            return self.with_footer(outline + notes, [])
        self.lines = sieve.lines(self.job.failed) if sieve else split(data)
        self.select(binary.leave_out(self.lines, data, self.segment.size))
        if sieve:
            self.job.profiles.matcher.problems += sieve.problems()
        self.fold()
        problems = dict.fromkeys(self.job.profiles.matcher.problems)
        return self.lay_out(data, encode("".join(f"{it}\n" for it in [*problems][:2])) + notes)

    def is_finished_work(self, data: bytes) -> bool:
        asked, sieve = {step.kind for step in self.steps}, self.segment.sieve
        if not asked <= {Kind.WORK, Kind.OTHER, Kind.ECHO}:
            return False
        lines = sieve.lines(self.job.failed) if sieve else split(data)
        return report.is_finished_work(lines, self.job, is_named=Kind.WORK in asked)

    def is_oversized_read(self) -> bool:
        step, *others = self.steps
        is_whole = not others and step.kind is Kind.READ and not step.limited and bool(step.first)
        if not is_whole:
            return False
        size = self.segment.size - cap.numbering(self.segment.held)
        return cap.is_oversized(step.text, size, self.request.config)

    def outline(self, data: bytes) -> bytes | None:
        step = self.steps[0]
        if not (self.is_oversized_read() and step.is_verbatim) or step.text.lower().endswith(DATA):
            return None
        from shellwrap.formats.outline.outline import outline

        program = self.request.reader.program
        found = outline(step.text, data, self.job.cap, size=self.segment.size, program=program)
        is_fit = (
            found
            and self.room.less(b"", self.footer_size, 1).holds(found)
            and is_shorter(found, data)
        )
        return found if is_fit else None

    def select(self, lines: list[Line]) -> None:
        if not self.is_oversized_read():
            settings.select(lines, self.job, sections.select)
            return
        for line in lines:  # a log, whose codes were a terminal's once
            is_redrawn = "\r" in line.text[:-1] and len(lines) > 1  # or else CR ends its lines
            if "\x1b" in line.text or is_redrawn:
                renderer = Renderer()
                screen = decode(renderer.feed(encode(line.text)) + renderer.flush())
                line.text = screen.replace("\n", " ")
        self.job.failed = False
        settings.select(lines, self.job, kinds.select_by_content, honours_reads=False)

    def fold(self) -> None:
        if not (showings := self.showings):
            return
        from shellwrap.shaping import repeats

        repeats.fold(self.lines, showings, self.request, self.place())

    def place(self) -> tuple[str, int]:
        if not self.has_head:
            return "", 0
        return position.of_read(self.request.command, self.steps, self.request.cwd)

    def lay_out(self, data: bytes, notes: bytes) -> Shortened:
        total, run = self.lines[-1].number, self.segment.run
        stored = run.lines if run and not run.is_whole else total
        room, place = self.room.less(notes), self.place()
        closing = self.footer_size + position.note_size(self.request, place, self.steps)
        layout.clip_to_fit(self.lines, room.less(b"", closing))
        if self.segment.sieve:
            self.segment.sieve.mark_shortened(self.lines)
        page = layout.fit(self.lines, total, stored, room, closing)
        stop = layout.first_over_cap(self.lines)
        text = encode(page.text())
        text += position.way_on(self.request, place, self.lines, stop) if stop else b""
        is_whole = len(data) == self.segment.size
        if is_whole and room.holds(data) and not is_shorter(text, data, bool(page.gaps)):
            self.lines = split(data) if self.segment.sieve else self.lines
            for line in self.lines:
                line.keep(line.reason if line.shown == line.text else Why.SMALL_GAP)
            return whole(data, notes)
        return self.with_footer(text + notes, page.gaps) if page.gaps else Shortened(text + notes)

    def with_footer(self, text: bytes, gaps: list[layout.Span]) -> Shortened:
        """With no gaps listed, all of the output is left out."""
        run = self.segment.as_stored()
        rest = "the rest" if run.is_whole else f"what the store's cap kept, to line {run.lines}"
        text += STILL_RUNNING * self.job.is_live
        footer = os.fsencode(f"[{self.request.reader.program} recall {run.id} shows {rest}]\n")
        return Shortened(text + footer, gaps or [(1, run.lines + 1)], run.id)


def is_shorter(text: bytes, data: bytes, has_footer: bool = True) -> bool:
    """Whether the text surely costs less. The margin is wide, as padding is overestimated."""
    ours = estimate(b"".join(line for line in text.split(b"\n") if is_ours(line)))
    shown = estimate(text) + FOOTER_TOKENS * has_footer + ours + 25
    return len(text) + 60 * has_footer < len(data) and shown < estimate(data)


def is_ours(line: bytes) -> bool:
    return line[:1] == b"[" and line.find(b"]") >= min(len(line) - 1, 20)
