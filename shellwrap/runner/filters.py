"""Tell whether a pipe leads to the agent through nothing but plain filters, as in `| tail`."""

from __future__ import annotations

import os
import stat
import time

from shellwrap.runner import processes
from shellwrap.runner.destination import made_by_agent, may_be_captured
from shellwrap.runner.processes import arguments_of, is_running
from shellwrap.shell.calls import Call
from shellwrap.shell.filtering import is_plain_filter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.request import Reader

MAX_FILTERS = 20
PATIENCE, PAUSE = 2, 0.002  # seconds to wait for a shell to start the rest of a pipeline


def leads_to_agent(pid: int, reader: Reader) -> bool:
    """When unsure, no: a file or a program must get the real bytes."""
    return bool(pid) and is_plain(pid) and prints_to_agent(pid, reader)


def next_in_pipeline() -> int:
    """The process that reads our output from a pipe; or 0."""
    return reader_of(processes.identity(1)) if stat.S_ISFIFO(os.fstat(1).st_mode) else 0


def prints_to_agent(pid: int, reader: Reader) -> bool:
    """Directly, or through plain filters."""
    for _ in range(MAX_FILTERS):
        if not (output := open_on(pid, 1)):
            return False
        if path := processes.path_of(1, pid):
            is_terminal = path.startswith(("/dev/pts/", "/dev/tty"))
            return is_terminal or bool(reader.collects_in and reader.collects_in(path))
        if not (later := reader_of(output)):
            return made_by_agent(output, is_pipe=False, writer=pid)
        if not is_plain(pid := later):
            return False
    return False


def leads_to_file(reader: Reader, through_any: bool = False) -> bool:
    """Whether our output goes through plain filters, or any programs, to a file that plainly is
    no client's."""
    pid = 0 if may_be_captured(reader) else next_in_pipeline()
    for _ in range(MAX_FILTERS):
        if not (pid and (through_any or is_plain(pid)) and (output := open_on(pid, 1))):
            break
        if path := processes.path_of(1, pid):
            is_file = os.path.isfile(path) or path == os.devnull
            return is_file and not (reader.collects_in and reader.collects_in(path))
        pid = reader_of(output)
    return False


def is_plain(pid: int) -> bool:
    call = Call(arguments_of(pid) or [""])
    return call.program == "echo" if call.batch else is_plain_filter(call)  # `xargs` joins lines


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
