"""Pass standard error on by itself, masked, where it must not join standard output."""

from __future__ import annotations

import os
from collections.abc import Callable

from shellwrap.engine.intake import Intake
from shellwrap.runner import terminal
from shellwrap.runner.child import Child
from shellwrap.runner.keeper import Keeper


class Aside:
    def __init__(self, child: Child, intake: Intake, write: Callable[[bytes], object]) -> None:
        """Make it before the child starts."""
        self.intake = intake
        self.write = write
        self.ours, self.theirs = terminal.open_output(terminal=False)
        child.errors, child.inputs[self.ours] = self.theirs, self.read

    def read(self) -> None:
        self.write(self.intake.feed(terminal.read(self.ours) or b"") + self.intake.flush())

    def close(self) -> None:
        os.close(self.theirs)
        self.read()
        if (rest := terminal.read(self.ours)) is None:
            self.write(self.intake.close())
        else:  # a background process holds it, and would die at its next line
            from shellwrap.engine import late

            self.write(self.intake.feed(rest) + self.intake.close())
            keeper = Keeper(self.ours, None, apart=False)
            keeper.guard(0)
            self.write(os.fsencode(late.leave_to(keeper, self.intake.request) + "\n"))
            keeper.close()
        os.close(self.ours)
