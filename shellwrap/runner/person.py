"""Run a command for a person at a terminal, with their keys and window size."""

from __future__ import annotations

import os
import termios

from shellwrap.runner import environment, processes, signals, terminal
from shellwrap.runner.child import Child
from shellwrap.runner.keeper import Keeper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

INPUT_MODES, OUTPUT_MODES, LOCAL_MODES, CHARACTERS = 0, 1, 3, 6
LINE_BY_LINE = termios.ICANON | termios.ECHO


def is_present(argv: Sequence[str]) -> bool:
    if not os.isatty(2):
        return False
    if any(word.startswith(("/dev/fd/", "/proc/self/fd/")) for word in argv):
        return False  # pexpect would close the descriptors of a process substitution
    try:
        return os.tcgetpgrp(0) == os.getpgrp()  # a background job must leave the keys alone
    except OSError:
        return True


class Attended(Child):
    """A command with a terminal of its own, which is given the person's keys and window size."""

    def __init__(self) -> None:
        super().__init__((0, 1, 2), on_terminal=True, apart=True)
        self.modes = termios.tcgetattr(0)

    def prepare(self) -> None:
        """pexpect opens the terminal and starts the command in one step."""

    def start(self, argv: Sequence[str]) -> None:
        import pexpect  # noqa: PLC0415 - slow to load

        self.process = pexpect.spawn(
            "/usr/bin/env",  # which reports a missing program, and runs a script that has no #!
            ["--", *argv],
            env=environment.without_pagers(environment.callers()),
            dimensions=window_size(),
            ignore_sighup=True,  # or the command's end would kill its background processes
            preexec_fn=signals.restore_defaults,
        )
        assert self.process.pid
        self.pid, self.output = self.process.pid, os.dup(self.process.child_fd)
        os.set_blocking(self.output, False)
        self.keeper = Keeper(self.output, None, apart=True)
        self.keeper.guard(self.pid)
        self.take_keys(translate_output=True)

    def take_keys(self, translate_output: bool) -> None:
        modes = termios.tcgetattr(0)
        modes[INPUT_MODES] &= ~(termios.ICRNL | termios.INLCR | termios.IXON)
        modes[LOCAL_MODES] &= ~(LINE_BY_LINE | termios.ISIG | termios.IEXTEN)
        modes[CHARACTERS][termios.VMIN], modes[CHARACTERS][termios.VTIME] = 1, 0
        if not translate_output:
            modes[OUTPUT_MODES] &= ~termios.OPOST
        termios.tcsetattr(0, termios.TCSADRAIN, modes)

    def restore_modes(self) -> None:
        try:
            termios.tcsetattr(0, termios.TCSADRAIN, self.modes)
        except termios.error:  # the window was closed
            pass

    def reads_single_keys(self) -> bool:
        try:
            modes = termios.tcgetattr(self.process.child_fd)
        except termios.error:
            return False
        return bool(modes[LOCAL_MODES] & LINE_BY_LINE != LINE_BY_LINE)

    def poll(self) -> int | None:
        # Asked of pexpect only once the command has ended, since its own check may block.
        if self.status is None and processes.parent(self.pid) is None:
            self.process.wait()
            self.status = self.process.exitstatus or -(self.process.signalstatus or 0)
        return self.status

    def notify(self, number: int) -> None:
        if number == signals.signal.SIGWINCH:
            self.process.setwinsize(*window_size())
        else:
            super().notify(number)

    def interrupt(self, number: int) -> None:
        is_ignored = number == signals.signal.SIGHUP
        super().interrupt(signals.signal.SIGTERM if is_ignored else number)

    def close(self) -> None:
        self.restore_modes()
        super().close()


def window_size() -> tuple[int, int]:
    rows, columns = termios.tcgetwinsize(1)
    return (rows, columns) if rows and columns else terminal.SIZE
