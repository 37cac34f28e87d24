"""Tell whether one of our output streams goes to the agent or to a pipe, file or `$(…)`."""

from __future__ import annotations

import os
import stat
import sys

from shellwrap.runner import processes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.request import Reader

# What these read from a child is data for a script, never text for a model.
SCRIPTING = {
    *("sh", "ash", "bash", "busybox", "csh", "dash", "fish", "ksh", "mksh", "nu", "tcsh", "zsh"),
    *("awk", "gawk", "mawk", "nawk", "sed", "perl", "make", "gmake", "gnumake", "cmake", "just"),
    *("git", "vi", "vim", "nvim", "watch"),
}


def reaches_agent(descriptor: int, reader: Reader) -> bool:
    """When unsure, no: shaped data in a file or a pipe does harm, and raw text only costs."""
    mode = os.fstat(descriptor).st_mode
    if stat.S_ISREG(mode):
        return bool(reader.collects_in and reader.collects_in(processes.path_of(descriptor)))
    if stat.S_ISFIFO(mode):
        is_named = bool(processes.path_of(descriptor))
        return not is_named and made_by_agent(processes.identity(descriptor), is_pipe=True)
    if stat.S_ISSOCK(mode):
        return is_local(descriptor) and made_by_agent(processes.identity(descriptor), is_pipe=False)
    return os.isatty(descriptor)


def is_put_away(reader: Reader) -> bool:
    """Whether standard output goes to a file or device that plainly is no client's."""
    mode = os.fstat(1).st_mode
    if stat.S_ISREG(mode):
        return not (
            may_be_captured(reader) or os.path.sameopenfile(1, 2) or reaches_agent(1, reader)
        )
    return stat.S_ISCHR(mode) and not os.isatty(1)


def may_be_captured(reader: Reader) -> bool:
    """An unknown client may capture both streams in files of its own."""
    return stat.S_ISREG(os.fstat(2).st_mode) and not reaches_agent(2, reader)


def is_local(descriptor: int) -> bool:
    if sys.platform == "linux":
        try:
            return os.getxattr(descriptor, "system.sockprotoname").startswith(b"UNIX")
        except OSError:  # a sandbox's own kernel may not say
            pass
    import socket  # noqa: PLC0415 - slow to load

    with socket.socket(fileno=os.dup(descriptor)) as connection:
        return connection.family == socket.AF_UNIX


def made_by_agent(stream: tuple[int, int], is_pipe: bool, writer: int = 0) -> bool:
    """Climb past the ancestors, ours or the `writer`'s, that only handed the stream down, to the
    one that made it."""
    pid = (writer and processes.parent(writer)) or os.getppid() or None
    if not any(processes.descriptors(os.getpid())):
        return False
    while pid and (held := list(processes.descriptors(pid))):
        ends = {number: reads for number, found, reads in held if found == stream}
        scripting = is_scripting(pid)
        if any(ends.values()):
            return not scripting
        if not (ends if scripting else ends.keys() & {1, 2}):
            return not scripting and not is_pipe  # a socket's other end can't be seen
        pid = processes.parent(pid)
    return not is_read_in_session(stream)  # its maker is outside our sandbox, or another user


def is_scripting(pid: int) -> bool:
    name = os.path.basename(processes.program(pid)).partition(".")[0].partition("-")[0]
    return name.rstrip("0123456789") in SCRIPTING


def is_read_in_session(stream: tuple[int, int]) -> bool:
    ours = os.getsid(0)
    return any(
        reads and found == stream
        for pid in processes.every_pid()
        if processes.session(pid) == ours
        for _, found, reads in processes.descriptors(pid)
    )
