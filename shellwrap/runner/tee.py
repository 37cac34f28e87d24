"""Do the work of a `tee` that follows the prefix, so that its files and the agent can differ.

A mask given to `tee` would replace the value in its files too."""

from __future__ import annotations

import os
import sys
import time

from shellwrap.runner import filters, processes, terminal
from shellwrap.shell.calls import Call
from shellwrap.shell.operands import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellwrap.request import Reader


class Copies:
    """A stage that writes the real bytes to tee's files."""

    def __init__(self, descriptors: list[int]) -> None:
        self.descriptors = descriptors

    def feed(self, data: bytes) -> bytes:
        for descriptor in list(self.descriptors):
            try:
                terminal.write(descriptor, data)
            except OSError as error:  # as tee does, go on with the others
                self.descriptors.remove(descriptor)
                name = processes.path_of(descriptor)
                print(f"shellwrap: cannot write {name}: {error.strerror}", file=sys.stderr)
        return data

    def flush(self) -> bytes:
        return b""


def take_over(tee: int, reader: Reader) -> Copies | None:
    """If this process is such a tee, its output becomes ours, and it ends. It takes Linux's /proc,
    and an output that can be opened again, which a socket can't."""
    arguments = Arguments(Call(processes.arguments_of(tee) or [""]))
    if arguments.program != "tee" or sys.platform != "linux" or not arguments.outputs():
        return None
    paths = [os.path.join(f"/proc/{tee}/cwd", name) for name in arguments.outputs()]
    wait_for(lambda: not processes.is_running(tee))  # it has opened its files, and reads
    is_simple = arguments.outputs() == arguments.operands and all(map(os.path.isfile, paths))
    if not (is_simple and is_only_writer() and can_share(tee)):
        return None
    if not filters.prints_to_agent(tee, reader):
        return None
    flags = os.O_WRONLY | os.O_APPEND | os.O_NOCTTY | os.O_NONBLOCK
    try:
        output, *copies = [os.open(path, flags) for path in [f"/proc/{tee}/fd/1", *paths]]
    except OSError:
        return None
    os.set_blocking(output, True)
    for ours in (2, 1) if os.path.sameopenfile(1, 2) else (1,):
        os.dup2(output, ours)
    wait_for(lambda: processes.parent(tee) is None)  # it has written what came before us
    return Copies(copies)


def is_only_writer() -> bool:
    """Whatever another process sent later, tee would write over our bytes."""
    pipe, ours, session = processes.identity(1), os.getpid(), os.getsid(0)
    return not any(
        found == pipe and not reads and not (pid == ours and number in (1, 2))
        for pid in processes.every_pid()
        if processes.session(pid) == session
        for number, found, reads in processes.descriptors(pid)
    )


def can_share(tee: int) -> bool:
    """In a client's file, what follows us would overwrite our text, unless it appends."""
    fields = processes.from_proc(tee, "fdinfo/1").partition(b"flags:")[2].split()
    appends = bool(fields and int(fields[0], 8) & os.O_APPEND)
    return appends or not os.path.isfile(f"/proc/{tee}/fd/1")


def wait_for(is_done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + filters.PATIENCE
    while not is_done() and time.monotonic() < deadline:
        time.sleep(filters.PAUSE)
