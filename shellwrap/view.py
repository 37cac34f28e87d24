"""Make the text that a reader sees of one segment: select, fold, lay out and store."""

from __future__ import annotations

from shellwrap.config import profiles
from shellwrap.policy.defaults import INSTRUCTION_FILES
from shellwrap.policy.rules import Rules
from shellwrap.request import Request
from shellwrap.segment import Segment
from shellwrap.shaping import layout, report, sections
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import Line, encode, split
from shellwrap.shell import intent
from shellwrap.shell.intent import Kind
from shellwrap.shell.parse import parse
from shellwrap.store.runs import Run
from shellwrap.tokens import estimate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.store.shelf import Notes

FRAMING = 300  # characters of the cap that are left for the footer and notes
UNSHAPED = ("piped", profiles.GENERAL)  # profiles that say nothing of a tool's output


class View:
    def __init__(self, request: Request, segment: Segment, exit_code: int | None, cap: int) -> None:
        """`exit_code` is None while the command runs."""
        self.request = request
        self.segment = segment
        self.cap = cap - FRAMING
        self.run_id = ""  # set if something is left out
        self.lines: list[Line] = []
        self.steps = intent.steps(request.command)
        self.rules: Rules | None = None
        self.job = Job(
            request.command,
            self.steps,
            profiles.parts(request.config, save=request.store),
            failed=bool(exit_code),
            cap=self.cap,
            budget=request.budget,
            profile=request.profile,
            skipped=self.skipped,
        )
        self.job.is_live = exit_code is None

    @property
    def profile(self) -> str:
        return "+".join(sorted(self.job.active.difference(UNSHAPED)))

    def skipped(self, path: str) -> str | None:
        if not self.rules:
            self.rules = Rules(self.request.config, self.request.cwd or self.request.config.project)
            self.words = [w for p in parse(self.request.command) for c in p.calls for w in c.words]
        return self.rules.skipped(path, self.words)

    def of_binary(self, kind: str) -> bytes:
        run = self.segment.store()
        self.commit(run, [])
        return b"[binary output: %b, %d bytes]\n%b" % (
            kind.encode(),
            self.segment.size,
            footer(run),
        )

    def of_text(self, showings: list[Notes]) -> bytes:
        """Raises OSError if something would be left out and can't be stored."""
        data, sieve = bytes(self.segment.held), self.segment.sieve
        self.lines = sieve.lines() if sieve else split(data)
        total = self.lines[-1].number
        if outline := self.select(data):
            self.lines = []
            run = self.segment.store()
            self.commit(run, [(1, total)])
            return outline + footer(run)
        if showings:
            from shellwrap.shaping import repeats

            repeats.fold(self.lines, showings, self.request.command, self.place())
        layout.fill_small_gaps(self.lines)
        stored = self.segment.run.lines if self.segment.run and not self.segment.run.is_whole else 0
        page = layout.fit(
            self.lines, total, stored or total, self.cap, self.request.reader.line_cap
        )
        text = encode(page.text() + self.next_range())
        problems = encode("".join(f"{line}\n" for line in dict.fromkeys(self.job.matcher.problems)))
        if not sieve and len(data) <= self.cap and not self.is_worth(text, data, bool(page.gaps)):
            for line in self.lines:
                line.keep("too little to gain by cutting")
                line.partial = False
            return data + b"\n" * (bool(problems) and not data.endswith(b"\n")) + problems
        if not page.gaps:
            return text + problems
        run = self.segment.store()
        self.commit(run, page.gaps)
        return text + problems + footer(run)

    def is_worth(self, text: bytes, data: bytes, has_gaps: bool) -> bool:
        """The margin covers the footer and the error of the estimates."""
        line_cap = self.request.reader.line_cap
        if line_cap and len(self.lines) > line_cap:
            return True
        shown, raw = estimate(text) + 15 * has_gaps, estimate(data)
        ours = estimate(b"".join(line for line in text.split(b"\n") if line.startswith(b"[")))
        return len(text) + 60 * has_gaps < len(data) and shown + ours // 3 + 20 < raw

    def select(self, data: bytes) -> bytes | None:
        """Choose among the lines, or return an outline to show in their place."""
        if self.request.reader.may_parse and not report.is_finished_work(self.lines, self.job):
            raise Unshaped
        (step, *others), limit = self.steps, self.request.config.max_file_size
        is_whole_read = not others and step.kind is Kind.READ and not step.limited
        if not (is_whole_read and step.first and self.segment.size > limit):
            sections.select(self.lines, self.job)
            return None
        from shellwrap.policy.outline import outline

        if step.text.rpartition("/")[2].lower() in INSTRUCTION_FILES:
            sections.select(self.lines, self.job)
            return None
        is_data = step.text.lower().endswith((".json", ".jsonl", ".ndjson", ".csv", ".tsv"))
        is_source = step.is_verbatim and not is_data
        if is_source and (found := outline(step.text, data, size=self.segment.size, cap=self.cap)):
            return found
        self.job.failed = False
        sections.select_by_content(self.lines, self.job)
        return None

    def place(self) -> tuple[str, int]:
        step, *others = self.steps
        is_known = not others and step.kind is Kind.READ and step.first and self.job.has_head
        return (step.text, step.first or 0) if is_known else ("", 0)

    def next_range(self) -> str:
        """Where a read that the client's cap stopped goes on."""
        name, first = self.place()
        exact = [line for line in self.lines if line.exact]
        stop = next((line for line in exact if line.reason == layout.OVER_CAP), None)
        if not stop or not name or ":" in name:
            return ""
        span = f"{first + stop.number - 1}-{first + self.lines[-1].number - 1}"
        import shlex

        return f"[next range: shellwrap read {shlex.quote(f'{name}:{span}')} ]\n"

    def commit(self, run: Run, gaps: list[tuple[int, int]]) -> None:
        run.commit(gaps)
        self.run_id = run.id

    def showing(self, label: str) -> Notes:
        from shellwrap.shaping import repeats

        return repeats.showing_of(self.lines, self.request.command, label)


class Unshaped(Exception):
    """This output must be passed on as it is."""


def footer(run: Run) -> bytes:
    rest = "the rest" if run.is_whole else f"what the store's cap kept, to line {run.lines}"
    return f"[shellwrap recall {run.id} shows {rest}]\n".encode()
