"""Run a command for a person at a terminal. They see what an agent would, until they type or
the program takes over the screen; from then on they see everything."""

from __future__ import annotations

import os
import termios
import time

from shellwrap.clients.reader import is_agent
from shellwrap.runner import environment, processes, signals, terminal
from shellwrap.runner.child import Child
from shellwrap.runner.keeper import Keeper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from shellwrap.output import Output

INPUT_MODES, OUTPUT_MODES, LOCAL_MODES, CHARACTERS = 0, 1, 3, 6
LINE_BY_LINE = termios.ICANON | termios.ECHO
ALTERNATE_SCREEN = (b"\x1b[?1049h", b"\x1b[?1047h", b"\x1b[?47h")
PROMPT_WAIT = 0.3  # seconds of silence after an unfinished line


def is_present(argv: Sequence[str]) -> bool:
    if is_agent() or not os.isatty(2):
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
        import pexpect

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

    def sink(self, output: Output) -> View:
        view = View(self, output)
        self.inputs[0] = view.forward_keys
        return view

    def close(self) -> None:
        self.restore_modes()
        super().close()


def window_size() -> tuple[int, int]:
    rows, columns = termios.tcgetwinsize(1)
    return (rows, columns) if rows and columns else terminal.SIZE


class View:
    """What the person sees: shaped output at first, then the command's own screen."""

    def __init__(self, child: Attended, output: Output) -> None:
        from shellwrap.policy.guard import Guard

        self.child = child
        self.output = output
        self.guard = Guard(output.request)
        self.direct = False
        self.held = b""  # a carriage return whose newline may come next
        self.prompt_at: float | None = None

    def feed(self, data: bytes) -> None:
        if self.child.reads_single_keys() or any(code in data for code in ALTERNATE_SCREEN):
            self.go_direct()
        if self.direct:
            self.output.write(self.guard.feed(data) + self.guard.flush())
            return
        text = self.held + data
        self.held = b"\r" if text.endswith(b"\r") else b""
        self.output.feed(text.removesuffix(b"\r").replace(b"\r\n", b"\n"))
        self.prompt_at = None if data.endswith((b"\n", b"\r", b".")) else time.monotonic()

    def warm_up(self) -> Iterator[object]:
        return self.output.warm_up()

    def tick(self) -> None:
        if self.child.reads_single_keys():
            self.go_direct()
        elif self.prompt_at and time.monotonic() - self.prompt_at > PROMPT_WAIT:
            self.flush()
        elif not self.direct:
            self.output.tick()

    def flush(self) -> None:
        self.prompt_at = None
        self.output.flush()

    def finish(self, exit_code: int, note: str = "") -> None:
        self.child.restore_modes()
        self.output.finish(exit_code, note)

    def go_direct(self) -> None:
        if not self.direct:
            self.flush()
            self.child.take_keys(translate_output=False)
            self.direct = True

    def forward_keys(self) -> None:
        assert self.child.output is not None
        try:
            keys = os.read(0, 1024)
            if keys:
                self.go_direct()
                terminal.write(self.child.output, keys)
                return
        except OSError:
            pass
        del self.child.inputs[0]
