"""What the selectors know besides the lines: the command's outcome, the limits and the profiles."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from shellwrap.config.profiles import GENERAL, Part, names_program
from shellwrap.shaping.blocks import Block, Row
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.patterns import Matcher
from shellwrap.shaping.ranking import ESSENTIAL
from shellwrap.shell.intent import Step
from shellwrap.shell.words import words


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
        self.is_work = False
        self.is_live = False  # the command is still running
        self.has_head = True  # these lines are the first that it printed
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

    def detect(self, rows: list[Row]) -> None:
        """A profile also applies where its tool's own lines appear, whatever ran the tool."""
        if self.is_forced:
            return
        text = "\n".join(row.body for row in rows)
        for part in self.parts:
            if any(phrase in text for phrase in part.keys.get("detect", ())):
                self.active.add(part.name)

    def finds(self, part: Part, key: str, texts: Sequence[str]) -> set[str]:
        patterns = part.keys.get(key, ())
        return {text for p in patterns for text in self.matcher.matching(part, p, texts)}

    def applied(self) -> list[Part]:
        return [part for part in self.parts if part.name in self.active]

    def setting(self, key: str) -> int | None:
        """A tool's profile overrides the general one, and a later file an earlier one."""
        ordered = sorted(self.applied(), key=lambda part: part.name != GENERAL)
        values: list[int] = [part.keys[key] for part in ordered if key in part.keys]
        return values[-1] if values else None

    @property
    def budget(self) -> int | None:
        return self.setting("budget") if self.forced_budget is None else self.forced_budget

    def budget_or(self, default: int) -> int:
        return default if self.budget is None else self.budget

    def hits(self, key: str, rows: list[Row]) -> Iterator[tuple[Part, Row]]:
        """Patterns see a line with and without the prefix that a container or CI system adds."""
        parts = [part for part in self.applied() if part.keys.get(key)]
        if parts:
            texts = list({text for row in rows for text in (row.body, row.text)})
            for part in parts:
                found = self.finds(part, key, texts)
                yield from ((part, row) for row in rows if row.body in found or row.text in found)

    def apply_marks(self, rows: list[Row]) -> None:
        self.detect(rows)
        for part, row in self.hits("drop", rows):
            if part.trusted:
                row.mark = Mark.PROGRESS
            row.dropped_by = part
        for _, row in self.hits("error", rows):
            row.mark = Mark.ERROR

    def apply_rules(self, rows: list[Row], blocks: list[Block]) -> None:
        """Keep beats drop, and no repository's file takes away a failure's verdict or causes."""
        causes = [block for block in blocks if block.lead.score >= ESSENTIAL]
        causes = [block for block in causes if block.lead.mark is not Mark.WARNING]
        vital = {id(row) for block in causes for row in block.rows if row.score >= ESSENTIAL}
        vital |= {id(row) for row in rows if row.mark is Mark.VERDICT or row.why == "last line"}
        is_tight = any(not part.trusted and "budget" in part.keys for part in self.applied())
        for row in rows:
            is_vital = self.failed and id(row) in vital
            if row.dropped_by and (row.dropped_by.trusted or not is_vital):
                row.score, row.why = 0, f"drop in profile {row.dropped_by.name}"
            elif is_vital and is_tight and self.forced_budget is None:
                row.is_vital = True
        for part, row in self.hits("keep", rows):
            row.score, row.why = 95 if part.trusted else 75, f"keep in profile {part.name}"
            row.line.pinned = True
