"""Pass standard error on by itself, masked, where each line of standard output is an event."""

from __future__ import annotations

import os
from collections.abc import Callable

from shellwrap.engine.intake import Intake
from shellwrap.runner import terminal
from shellwrap.runner.child import Child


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
        self.read()
        self.write(self.intake.close())
        os.close(self.ours)
        os.close(self.theirs)
