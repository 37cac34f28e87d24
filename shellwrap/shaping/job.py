"""What the selectors know besides the lines: the command, its outcome and the limits."""

from __future__ import annotations

from collections.abc import Callable

from shellwrap.shaping import weights
from shellwrap.shaping.active import ActiveProfiles
from shellwrap.shell.intent import Step


class Job:
    def __init__(
        self,
        steps: list[Step],
        profiles: ActiveProfiles,
        *,
        exit_code: int | None,
        cap: int,
        budget: int | None,
        spent: int,
        cwd: str | None,
        skipped: Callable[[str], str | None],
    ) -> None:
        self.steps = steps
        self.profiles = profiles
        self.failed = bool(exit_code)
        self.is_live = exit_code is None  # the command is still running
        self.cap = cap  # characters
        self.forced_budget = budget
        self.spent = spent  # tokens that the command's earlier segments have shown
        self.cwd = cwd  # None if its files are not at hand
        self.skipped = skipped  # the folder under which a sweep leaves a path out

    def chosen_budget(self) -> int | None:
        return self.profiles.setting("budget") if self.forced_budget is None else self.forced_budget

    def budget_or(self, default: int) -> int:
        """The segments of a running command share one budget, but news always finds room."""
        chosen = self.chosen_budget()
        if chosen is None and not self.is_live:
            return default
        budget = default if chosen is None else chosen
        return max(budget - self.spent, min(budget, weights.NEWS))

    def copy(self) -> Job:
        from copy import copy  # noqa: PLC0415 - weakref

        return copy(self)

    def with_budget(self, budget: int) -> Job:
        job = self.copy()
        job.forced_budget = budget
        return job
