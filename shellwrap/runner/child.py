"""Start a command with its output on a terminal or pipe of ours, and a keeper beside it."""

from __future__ import annotations

import os
import time

from shellwrap.errors import NOT_FOUND, REFUSED
from shellwrap.runner import environment, processes, shells, signals, terminal
from shellwrap.runner.keeper import Keeper, own_group

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import NoReturn, TypeVar

    from shellwrap.runner.tree import Tree

    T = TypeVar("T")


class CannotRun(Exception):
    def __init__(self, program: str, error: OSError) -> None:
        missing = isinstance(error, FileNotFoundError)
        reason = error.strerror
        if missing and shells.which(program):
            reason = "its interpreter was not found"
        elif missing and "/" not in program:
            reason = "command not found"
        if missing and " " in program:
            reason = f"{reason}; for a whole command line, use shellwrap -c"
        self.message = os.fsencode(f"[shellwrap: {program}: {reason}]\n")
        self.exit_code = NOT_FOUND if missing else REFUSED


def launch(start: Callable[[Sequence[str]], T], argv: Sequence[str]) -> T:
    """Start a program as a shell would, which reads a file without a `#!` line as a script."""
    try:
        if not argv[0]:
            raise FileNotFoundError
        return start(argv)
    except OSError as error:
        import errno  # noqa: PLC0415 - slow to load

        if error.errno != errno.ENOEXEC:
            raise CannotRun(argv[0], error) from None
    return start([shells.real_shell(), shells.which(argv[0]) or argv[0], *argv[1:]])


def become(argv: Sequence[str]) -> NoReturn:
    signals.restore_defaults()
    variables = environment.callers()
    launch(lambda words: os.execvpe(words[0], list(words), variables), argv)


class Child:
    """`streams` are the command's descriptors that we read; it inherits the others.
    With `apart`, it leads a process group of its own."""

    def __init__(self, streams: Sequence[int], on_terminal: bool, apart: bool) -> None:
        self.streams = streams
        self.on_terminal = on_terminal
        self.apart = apart
        self.keeps_environment = False
        self.output: int | None = None  # where we read
        self.theirs = -1  # where the command writes
        self.errors = 2  # its standard error, unless that is one of `streams`
        self.master: int | None = None  # the terminal, unless a person has its keys
        self.stream: tuple[int, int] | None = None
        self.keeper: Keeper | None = None
        self.status: int | None = None  # negative for a signal
        self.pid = 0
        self.inputs: dict[int, Callable[[], None]] = {}  # what to do when each can be read

    def prepare(self) -> None:
        """Call this early: a keeper that is still starting up would slow the command's start."""
        if self.streams:
            self.output, self.theirs = terminal.open_output(self.on_terminal)
            self.master = self.output if os.isatty(self.theirs) else None
            self.stream = processes.identity(self.theirs)
        self.keeper = Keeper(self.output, self.stream, self.apart)

    def start(self, argv: Sequence[str]) -> None:
        assert self.keeper
        variables = self.variables()
        if not self.keeps_environment:
            variables = environment.unattended(variables, self.master is not None)
        self.pid = launch(lambda words: self.spawn(words, variables, self.theirs), argv)
        self.keeper.guard(self.pid)
        if self.master is None:
            self.close_theirs()

    def close_theirs(self) -> None:
        """macOS discards a terminal's unread output when its last writer closes it, so we stay
        one until the command has ended and its output has been read."""
        if self.theirs >= 0:
            os.close(self.theirs)
            self.theirs = -1

    def variables(self) -> dict[str, str]:
        return environment.callers()

    def spawn(self, argv: Sequence[str], variables: dict[str, str], output: int) -> int:
        copies = [(self.errors, 2)] * (self.errors != 2) + [(output, it) for it in self.streams]
        return os.posix_spawnp(
            argv[0],
            list(argv),
            variables,
            file_actions=[(os.POSIX_SPAWN_DUP2, *copy) for copy in copies],
            setsigdef=signals.IGNORED_BY_PYTHON,
            **own_group(self.apart),
        )

    def poll(self) -> int | None:
        if self.status is None:
            pid, status = os.waitpid(self.pid, os.WNOHANG)
            self.status = os.waitstatus_to_exitcode(status) if pid else None
        return self.status

    def start_relay(self) -> None:
        from shellwrap.runner import relay  # noqa: PLC0415 - subprocess

        if self.keeper and self.master is not None and (pipe := relay.start(self.master)):
            self.inputs[pipe] = self.inputs.pop(self.master)
            former, self.output = self.keeper, pipe
            self.keeper = Keeper(pipe, self.stream, self.apart)
            self.keeper.guard(self.pid)
            former.close()

    def is_relay_finishing(self) -> bool:
        """Whether every writer has gone, so that the end of the output is sure to come."""
        master = self.master
        return master is not None and master != self.output and terminal.is_abandoned(master)

    def notify(self, number: int) -> None:
        os.kill(self.pid, number)

    def interrupt(self, number: int) -> None:
        self.tree().send(number)

    def tree(self) -> Tree:
        from shellwrap.runner.tree import Tree  # noqa: PLC0415 - seldom needed

        return Tree(self.pid or -1, self.stream)

    def close(self) -> None:
        self.close_theirs()
        if self.keeper and self.status is None:  # we failed, and must not leave it running unseen
            self.tree().end(time.sleep)
            if self.pid:
                self.poll()
        if self.keeper:
            self.keeper.close()
        for descriptor in {self.output, self.master}:
            if descriptor is not None:
                os.close(descriptor)


class HostedChild(Child):
    """The command of a host program, which shares neither its input nor its folder."""

    def __init__(self, cwd: str | None, on_terminal: bool, apart: bool) -> None:
        super().__init__((1, 2), on_terminal, apart)
        self.cwd = cwd
        self.ended = -1

    def variables(self) -> dict[str, str]:
        return dict(os.environ) | ({"PWD": self.cwd} if self.cwd else {})

    def spawn(self, argv: Sequence[str], variables: dict[str, str], output: int) -> int:
        import subprocess  # noqa: PLC0415 - slow to load
        import threading  # noqa: PLC0415 - slow to load

        self.process = subprocess.Popen(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=self.cwd if self.cwd and os.path.isdir(self.cwd) else None,
            env=variables,
            process_group=0 if self.apart else None,
        )
        self.ended, writer = os.pipe()
        self.inputs[self.ended] = self.stop_listening
        threading.Thread(target=self.announce_end, args=[writer], daemon=True).start()
        return self.process.pid

    def announce_end(self, writer: int) -> None:
        """SIGCHLD is the host's, so a closing pipe wakes the watch instead."""
        self.process.wait()
        os.close(writer)

    def stop_listening(self) -> None:
        if self.inputs.pop(self.ended, None):
            os.close(self.ended)

    def close(self) -> None:
        self.stop_listening()
        super().close()

    def poll(self) -> int | None:
        self.status = self.process.poll()
        return self.status
