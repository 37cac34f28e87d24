"""Tell whether a pipe leads to the agent through nothing but plain filters, as in `| tail`."""

from __future__ import annotations

import os
import stat
import time

from shellwrap.runner import processes
from shellwrap.runner.destination import made_by_agent
from shellwrap.runner.processes import arguments_of, is_running
from shellwrap.shell.calls import Call
from shellwrap.shell.operands import Arguments
from shellwrap.shell.programs import having

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.request import Reader

PLAIN = having("passes") | having("searches") | having("queries") | {"awk", "fold", "fmt", "paste"}
MAX_FILTERS = 20
PATIENCE, PAUSE = 2, 0.002  # seconds to wait for a shell to start the rest of a pipeline


def leads_to_agent(descriptor: int, reader: Reader) -> bool:
    """When unsure, no: a file or a program must get the real bytes."""
    if not stat.S_ISFIFO(os.fstat(descriptor).st_mode):
        return False
    stream, last = processes.identity(descriptor), 0
    for _ in range(MAX_FILTERS):
        if not (pid := reader_of(stream)):
            return bool(last) and made_by_agent(stream, is_pipe=False)
        if not is_plain(arguments_of(pid)) or not (output := open_on(pid, 1)):
            return False
        if path := processes.path_of(1, pid):
            is_terminal = path.startswith(("/dev/pts/", "/dev/tty"))
            return is_terminal or bool(reader.collects_in and reader.collects_in(path))
        stream, last = output, pid
    return False


def is_plain(words: list[str]) -> bool:
    """Whether it prints what it reads, and nowhere but on its output."""
    call = Call(words or [""])
    arguments = Arguments(call)
    if call.batch and call.program == "echo":  # a bare `xargs` joins lines
        return True
    if call.program not in PLAIN or call.batch or not arguments.prints() or arguments.outputs():
        return False
    script = " ".join([*arguments.operands, *arguments.values.values()])
    if call.program == "awk":
        sends = any(mark in part for part in script.split("print")[1:] for mark in ">|")
        return not (sends or "system" in script or arguments.has("-f"))
    return call.program != "sed" or not ("w " in script or arguments.has("-f"))


def open_on(pid: int, wanted: int) -> tuple[int, int] | None:
    for number, found, _ in processes.descriptors(pid):
        if number >= wanted:
            return found if number == wanted else None
    return None


def reader_of(stream: tuple[int, int]) -> int:
    """The process that has the stream as its input, once the shell has got that far; or 0."""
    shell, session = os.getppid(), os.getsid(0)
    for _ in range(int(PATIENCE / PAUSE)):
        was_busy = is_running(shell)
        near = [pid for pid in processes.every_pid() if processes.session(pid) == session]
        copies = [pid for pid in near if processes.program(pid) == processes.program(shell)]
        is_starting = was_busy or any(map(is_running, set(copies) - {os.getpid()}))
        pid = next((pid for pid in near if open_on(pid, 0) == stream), 0)
        if (pid and pid not in copies and arguments_of(pid)) or not is_starting:
            return pid
        time.sleep(PAUSE)
    return 0
