"""Find and end the processes of one command, which share their group with the caller."""

from __future__ import annotations

import os
import time

from shellwrap.runner import processes
from shellwrap.runner.signals import signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

GRACE = 1.0  # seconds between a signal and the next, harder one


class Tree:
    """The command's process, its group if it leads one, whatever prints to its output, and
    their descendants."""

    def __init__(self, pid: int, output: tuple[int, int] | None) -> None:
        self.leader = pid
        self.output = output
        self.known = {pid}  # remembered, since orphans lose their line of descent

    def members(self) -> set[int]:
        children: dict[int, list[int]] = {}
        found = []
        for pid in processes.every_pid():
            if (parent := processes.parent(pid)) is not None and pid != os.getpid():
                children.setdefault(parent, []).append(pid)
                if pid in self.known or self.in_group(pid) or self.prints_to_output(pid):
                    found.append(pid)
        for pid in found:
            found += children.pop(pid, [])
        self.known = set(found)
        return self.known

    def in_group(self, pid: int) -> bool:
        try:
            return os.getpgid(pid) == self.leader
        except OSError:
            return False

    def prints_to_output(self, pid: int) -> bool:
        for number, found, reads in processes.descriptors(pid) if self.output else ():
            if number > 2:
                break
            if number and found == self.output and not reads:
                return True
        return False

    def send(self, number: int) -> bool:
        """Whether any process was there to signal."""
        reached = False
        # Without a process table, as in some sandboxes, only the first process can be found.
        for pid in sorted(self.members() if processes.every_pid() else self.known - {-1}):
            try:
                os.kill(pid, number)
                reached = True
            except OSError:
                continue
        return reached

    def end(self, pause: Callable[[float], object], *first: int) -> None:
        """Send harder and harder signals until no process is left."""
        for number in (*first, signal.SIGTERM, signal.SIGKILL):
            deadline = time.monotonic() + GRACE
            alive = self.send(number)
            while alive and time.monotonic() < deadline:
                pause(0.02)
                alive = self.send(number if number == signal.SIGKILL else 0)
            if not alive:
                return
