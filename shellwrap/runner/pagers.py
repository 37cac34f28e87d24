"""Keep a pager from waiting for keys when a program calls it by name, past PAGER."""

from __future__ import annotations

import os
import time

from shellwrap.runner import processes
from shellwrap.runner.signals import signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.runner.child import Child

DEAF = "more"  # it reads keys from standard error, which is write-only
NEXT_PAGES = b" " * 1000
STUCK = 1.0  # seconds
NOTE = "[a pager was waiting for keys and was stopped; pipe the command through cat to see it all]"


class PageTurner:
    """Turns the pages, and stops a pager that doesn't take the keys."""

    def __init__(self, child: Child) -> None:
        self.child = child
        self.size = -1
        self.progress_at = 0.0
        self.note = ""

    def tick(self, size: int, tail: bytes) -> None:
        """`size` counts the bytes that the command has printed, and `tail` holds the last few."""
        if size != self.size:
            self.size, self.progress_at = size, time.monotonic()
        at_prompt = not tail.endswith(b"\n")
        if not self.press(b"q" if at_prompt and b"(END)" in tail else NEXT_PAGES):
            self.size = -1
        elif at_prompt and time.monotonic() - self.progress_at > STUCK:
            self.size = -1
            self.stop()

    def press(self, keys: bytes) -> bool:
        """Whether some program wants single keys from the terminal."""
        import termios  # noqa: PLC0415 - slow to load

        master = self.child.master
        assert master is not None
        try:
            if termios.tcgetattr(master)[3] & termios.ICANON:
                return False
            termios.tcflush(master, termios.TCOFLUSH)  # unread keys must not block these
            os.write(master, keys)
        except (OSError, termios.error):
            return False
        return True

    def stop(self) -> None:
        for pid in self.child.tree().members():
            if os.path.basename(processes.program(pid)) == DEAF:
                try:
                    os.kill(pid, signal.SIGTERM)
                    self.note = NOTE
                except OSError:
                    continue
