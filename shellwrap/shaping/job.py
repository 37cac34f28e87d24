"""What the selectors know besides the lines: the command's outcome, the limits and the profiles."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy

from shellwrap.config.profiles import GENERAL, Part, names_program
from shellwrap.shaping.blocks import Block
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.patterns import Matcher
from shellwrap.shaping.rows import Row
from shellwrap.shaping.scores import ESSENTIAL
from shellwrap.shell.intent import Step
from shellwrap.shell.words import words

SHARED_BUDGET = 600  # tokens of a running command, after which its segments show only news
NEWS_BUDGET = 300


class Job:
    def __init__(
        self,
        command: str,
        steps: list[Step],
        parts: Sequence[Part],
        *,
        failed: bool,
        cap: int,
        budget: int | None = None,
        profile: str | None = None,
        skipped: Callable[[str], str | None] = lambda path: None,
    ) -> None:
        self.command = command
        self.steps = steps
        self.parts = parts
        self.failed = failed
        self.cap = cap  # characters
        self.skipped = skipped  # the folder under which a sweep leaves a path out
        self.matcher = Matcher()
        self.found: dict[object, set[str]] = {}  # a second selection asks the same again
        self.is_work = False
        self.is_live = False  # the command is still running
        self.has_head = True  # these lines are the first that it printed
        self.spent = 0  # tokens that its earlier segments have shown
        self.worth: dict[int, float] = {}  # the score of each line of a report, by its number
        self.vital: set[int] = set()
        self.forced_budget = budget
        self.is_forced = profile is not None
        self.active = {GENERAL, profile} if profile else self.by_command()

    def by_command(self) -> set[str]:
        found = words(self.command)
        return {GENERAL} | {
            part.name
            for part in self.parts
            if names_program(found, [part]) or self.finds(part, "command", [self.command])
        }

    def prepare(self) -> None:
        """Compile the patterns that are known to apply."""
        for part in self.applied():
            for key in ("drop", "error", "keep"):
                self.finds(part, key, [])

    def only(self, parts: Sequence[Part]) -> Job:
        """The same job, as if there were no other parts."""
        job = copy(self)
        job.parts, job.worth, job.vital = parts, {}, set()
        job.active = set(self.active) if self.is_forced else job.by_command()
        return job

    def detect(self, text: str) -> None:
        """A profile also applies where its tool's own lines appear, whatever ran the tool."""
        if self.is_forced:
            return
        phrases = tuple((it.name, each) for it in self.parts for each in it.keys.get("detect", ()))
        if (phrases, text) not in self.found:
            self.found[phrases, text] = {name for name, phrase in phrases if phrase in text}
        self.active |= self.found[phrases, text]

    def finds(self, part: Part, key: str, texts: Sequence[str]) -> set[str]:
        if not (patterns := part.keys.get(key)):
            return set()
        if (asked := (part, key, frozenset(texts))) not in self.found:
            matches = (self.matcher.matching(part, pattern, texts) for pattern in patterns)
            self.found[asked] = {text for match in matches for text in match}
        return self.found[asked]

    def applied(self) -> list[Part]:
        return [part for part in self.parts if part.name in self.active]

    def setting(self, key: str) -> int | None:
        """Settings override what is shipped; within each, a tool's profile overrides the general
        one, and a later file an earlier one."""
        ordered = sorted(self.applied(), key=lambda it: (not it.is_shipped, it.name != GENERAL))
        values: list[int] = [part.keys[key] for part in ordered if key in part.keys]
        return values[-1] if values else None

    @property
    def budget(self) -> int | None:
        chosen = self.setting("budget") if self.forced_budget is None else self.forced_budget
        return None if chosen is None else self.left_of(chosen)

    def budget_or(self, default: int) -> int:
        return self.left_of(default) if self.budget is None else self.budget

    def left_of(self, budget: int) -> int:
        """Segments share one budget, but news always finds some room."""
        return max(budget - self.spent, min(budget, NEWS_BUDGET))

    def hits(self, key: str, rows: list[Row]) -> Iterator[tuple[Part, Row]]:
        """Patterns see a line with and without the prefix that a container or CI system adds."""
        parts = [part for part in self.applied() if part.keys.get(key)]
        if parts:
            texts = list({text for row in rows for text in (row.body, row.text)})
            for part in parts:
                found = self.finds(part, key, texts)
                yield from ((part, row) for row in rows if row.body in found or row.text in found)

    def apply_marks(self, rows: list[Row]) -> None:
        self.detect("\n".join(row.body for row in rows))
        for part, row in self.hits("drop", rows):
            if part.trusted:
                row.mark = Mark.PROGRESS
            row.dropped_by = part
        for _, row in self.hits("error", rows):
            row.mark = Mark.ERROR

    def apply_rules(self, rows: list[Row], blocks: list[Block]) -> None:
        """Keep beats drop. Notes which lines are a verdict or a cause, and what each is worth."""
        causes = [block for block in blocks if block.lead.score >= ESSENTIAL]
        causes = [block for block in causes if block.lead.mark is not Mark.WARNING]
        vital = [row for block in causes for row in block.rows if row.score >= ESSENTIAL]
        vital += [row for row in rows if row.mark is Mark.VERDICT or row.why == "last line"]
        self.vital.update(row.line.number for row in vital)
        own = [part.keys for part in self.applied() if not part.is_shipped]
        has_own_ends = any("head" in keys or "tail" in keys for keys in own)
        for row in rows:
            if row.dropped_by:
                verb = "routine" if row.dropped_by.is_shipped else "drop"  # only that is binding
                row.score, row.why = 0, f"{verb} in profile {row.dropped_by.name}"
            elif has_own_ends and row.why == "one of many alike":
                row.score = 0
            elif self.is_live and self.spent > SHARED_BUDGET and row.score < ESSENTIAL:
                row.score, row.why = 0, "earlier segments have used the budget"
        # What a shipped profile keeps must never crowd out a failure's causes.
        has_failed = self.failed or any(block.lead.mark is Mark.TITLE for block in causes)
        for part, row in self.hits("keep", rows):
            shipped, chosen = (50 if has_failed else ESSENTIAL + 1), (95 if part.trusted else 75)
            row.offer(shipped if part.is_shipped else chosen, f"keep in profile {part.name}")
            row.line.pinned |= not part.is_shipped
        self.worth.update((row.line.number, row.score) for row in rows)
        for turn, block in enumerate(causes):  # under a tight cap, a name stays with its message
            for row in (block.lead, *block.message[:2]):
                self.worth[row.line.number] = max(90 - turn, ESSENTIAL)
