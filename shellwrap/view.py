"""Make the text that a reader sees of one segment: select, fold, lay out and store."""

from __future__ import annotations

from shellwrap.config import profiles
from shellwrap.policy.defaults import INSTRUCTION_FILES
from shellwrap.policy.rules import Rules
from shellwrap.request import Request
from shellwrap.runner.render import Renderer
from shellwrap.segment import Segment
from shellwrap.shaping import binary, layout, position, report, sections, settings
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import Line, decode, encode, split
from shellwrap.shell import intent
from shellwrap.shell.intent import Kind
from shellwrap.shell.parse import parse
from shellwrap.store.runs import Run
from shellwrap.tokens import estimate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.store.shelf import Notes

FOOTER = 90  # characters, at most
FOOTER_TOKENS = 15
UNSHAPED = ("piped", profiles.GENERAL)  # profiles that say nothing of a tool's output
DATA = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")


class Unshaped(Exception):
    """This output must be passed on as it is."""


class Skips:
    """Apart from the view, so that no cycle keeps a live command's earlier segments in memory."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.rules: Rules | None = None

    def over(self, path: str) -> str | None:
        if not self.rules:
            self.rules = Rules(self.request.config, self.request.cwd or self.request.config.project)
            self.words = [w for p in parse(self.request.command) for c in p.calls for w in c.words]
        return self.rules.skipped(path, self.words)


class View:
    def __init__(self, request: Request, segment: Segment, exit_code: int | None) -> None:
        """`exit_code` is None while the command runs."""
        self.request = request
        self.segment = segment
        reader = request.reader
        self.room = layout.Room(reader.cap_after(exit_code), reader.line_cap, reader.size_of)
        self.run_id = ""  # set if something is left out
        self.lines: list[Line] = []
        self.steps = intent.steps(request.command)
        self.job = Job(
            request.command,
            self.steps,
            profiles.parts(request.config, save=request.store),
            failed=bool(exit_code),
            cap=self.room.size - FOOTER,
            budget=request.budget,
            profile=request.profile,
            skipped=Skips(request).over,
        )
        self.job.is_live = exit_code is None

    def follow(self, size: int, lines: int, tokens: int) -> None:
        """Earlier segments have shown this much. News gets some room even past the cap, which
        for a server that is polled applies to each answer anew."""
        room, job = self.room, self.job
        room.size = max(room.size - size, room.size // 4, 1000)
        room.rows = room.rows and max(room.rows - lines, room.rows // 4, 1)
        job.cap, job.spent, job.has_head = room.size - FOOTER, tokens, False

    @property
    def profile(self) -> str:
        return "+".join(sorted(self.job.active.difference(UNSHAPED)))

    def text(self, binary_kind: str, notes: bytes) -> bytes:
        """`notes` are lines of ours, which stand before the footer. Raises OSError if something
        would be left out and can't be stored."""
        data, sieve = bytes(self.segment.held), self.segment.sieve
        if self.request.reader.may_parse and (binary_kind or not self.is_finished_work(data)):
            raise Unshaped
        if binary_kind and len(self.steps) == 1 and not self.job.failed:
            named = f"[binary output: {binary_kind}, {self.segment.size} bytes]\n"
            return self.with_footer(encode(named) + notes, [])
        if outline := self.outline(data):
            return self.with_footer(outline + notes, [])
        self.lines = sieve.lines() if sieve else split(data)
        self.select(binary.leave_out(self.lines, data, self.segment.size))
        if sieve:
            self.job.matcher.problems += sieve.problems()
        self.fold()
        problems = dict.fromkeys(self.job.matcher.problems)
        return self.lay_out(data, encode("".join(f"{it}\n" for it in [*problems][:2])) + notes)

    def is_finished_work(self, data: bytes) -> bool:
        sieve = self.segment.sieve
        return report.is_finished_work(sieve.lines() if sieve else split(data), self.job)

    def is_oversized_read(self) -> bool:
        step, *others = self.steps
        is_whole = not others and step.kind is Kind.READ and not step.limited and step.first
        is_exempt = step.text.rpartition("/")[2].lower() in INSTRUCTION_FILES
        is_large = self.segment.size > self.request.config.max_file_size
        return bool(is_whole and is_large and not is_exempt)

    def outline(self, data: bytes) -> bytes | None:
        step = self.steps[0]
        if not (self.is_oversized_read() and step.is_verbatim) or step.text.lower().endswith(DATA):
            return None
        from shellwrap.policy.outline import outline

        found = outline(step.text, data, size=self.segment.size, cap=self.job.cap)
        is_fit = found and self.room.less(b"", FOOTER, 1).holds(found) and is_shorter(found, data)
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
        settings.select(lines, self.job, sections.select_by_content, is_owed=False)

    def fold(self) -> None:
        memory, command = self.request.reader.memory, self.request.command
        if not memory or self.job.is_live:
            return
        from shellwrap.shaping import repeats

        showings, asks_again = memory.recollect(repeats.checksum(command))
        if not self.job.has_head:  # a failure that seems gone may stand in an earlier segment
            showings = [showing | {"failures": []} for showing in showings]
        if showings and not asks_again:
            repeats.fold(self.lines, showings, command, self.place())

    def place(self) -> tuple[str, int]:
        if not self.job.has_head:
            return "", 0
        return position.of_read(self.request.command, self.steps, self.request.cwd)

    def lay_out(self, data: bytes, notes: bytes) -> bytes:
        total, run = self.lines[-1].number, self.segment.run
        stored = run.lines if run and not run.is_whole else total
        layout.fill_small_gaps(self.lines)
        room, place = self.room.less(notes), self.place()
        closing = FOOTER + len(position.next_range(place, total, total))
        layout.clip_to_fit(self.lines, room.less(b"", closing))
        if self.segment.sieve:
            self.segment.sieve.mark_shortened(self.lines)
        page = layout.fit(self.lines, total, stored, room, closing, self.job.worth)
        stop = layout.first_over_cap(self.lines)
        text = encode(page.text()) + (position.next_range(place, stop, total) if stop else b"")
        is_whole = len(data) == self.segment.size
        if is_whole and room.holds(data) and not is_shorter(text, data, bool(page.gaps)):
            self.lines = split(data) if self.segment.sieve else self.lines
            for line in self.lines:
                line.keep(line.reason if line.shown == line.text else "too little to gain")
                line.partial = False
            return data + b"\n" * (bool(notes) and not data.endswith(b"\n")) + notes
        return self.with_footer(text + notes, page.gaps) if page.gaps else text + notes

    def with_footer(self, text: bytes, gaps: list[layout.Span]) -> bytes:
        """With no gaps listed, all of the output is left out."""
        run = self.segment.store()
        run.commit(gaps or [(1, run.lines + 1)])
        self.run_id = run.id
        return text + footer(run)

    def showing(self, label: str) -> Notes:
        from shellwrap.shaping import repeats

        return repeats.showing_of(self.lines, self.request.command, label)


def is_shorter(text: bytes, data: bytes, has_footer: bool = True) -> bool:
    """Whether the text surely costs less. The margin is wide, as padding is overestimated."""
    ours = estimate(b"".join(line for line in text.split(b"\n") if is_ours(line)))
    shown = estimate(text) + FOOTER_TOKENS * has_footer + ours + 25
    return len(text) + 60 * has_footer < len(data) and shown < estimate(data)


def is_ours(line: bytes) -> bool:
    return line[:1] == b"[" and line.find(b"]") >= min(len(line) - 1, 20)


def footer(run: Run) -> bytes:
    rest = "the rest" if run.is_whole else f"what the store's cap kept, to line {run.lines}"
    return f"[shellwrap recall {run.id} shows {rest}]\n".encode()
