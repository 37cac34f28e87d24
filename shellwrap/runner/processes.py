"""Look at other processes: their parents, programs and open descriptors."""

from __future__ import annotations

import os
import stat
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    # A descriptor's number, what it is open on (the same for both ends of a pipe), and whether
    # it is open for reading only.
    Descriptor = tuple[int, tuple[int, int], bool]

__all__ = ["descriptors", "every_pid", "identity", "parent", "path_of", "program", "session"]

if sys.platform == "darwin":
    from shellwrap.runner.libproc import descriptors, every_pid, parent, path_of, program
else:

    def every_pid() -> list[int]:
        try:
            return [int(name) for name in os.listdir("/proc") if name.isdigit()]
        except OSError:
            return []

    def parent(pid: int) -> int | None:
        """None once the process has ended."""
        state, parent_pid = state_and_parent(pid)
        return None if state in b"ZX" else parent_pid

    def link(path: str) -> str:
        try:
            return os.readlink(path).removesuffix(" (deleted)")
        except OSError:
            return ""

    def program(pid: int) -> str:
        return link(f"/proc/{pid}/exe")

    def path_of(descriptor: int, pid: int = 0) -> str:
        """The path of a descriptor, by default our own; empty if it has none, as for a pipe."""
        path = link(f"/proc/{pid or 'self'}/fd/{descriptor}")
        return path if path.startswith("/") else ""

    def descriptors(pid: int) -> Iterator[Descriptor]:
        """Lowest first. Nothing for a process that we may not inspect."""
        try:
            numbers = sorted(map(int, os.listdir(f"/proc/{pid}/fd")))
        except OSError:
            return
        for number in numbers:
            path = f"/proc/{pid}/fd/{number}"
            try:
                target, mode = os.stat(path), os.lstat(path).st_mode
            except OSError:
                continue
            yield number, (target.st_dev, target.st_ino), not mode & stat.S_IWUSR


def from_proc(pid: int, name: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{name}", "rb") as file:
            return file.read()
    except OSError:
        return b""


def state_and_parent(pid: int) -> tuple[bytes, int]:
    """A process that /proc doesn't list counts as dead."""
    fields = from_proc(pid, "stat").rpartition(b")")[2].split()
    return (fields[0], int(fields[1])) if fields else (b"X", 0)


def is_running(pid: int) -> bool:
    """False where the system has no /proc to say so."""
    return state_and_parent(pid)[0] in b"RD"


def arguments_of(pid: int) -> list[str]:
    if sys.platform == "linux":
        return os.fsdecode(from_proc(pid, "cmdline")).split("\0")[:-1]
    import subprocess  # noqa: PLC0415 - slow to load

    done = subprocess.run(["/bin/ps", "-o", "args=", "-p", str(pid)], capture_output=True)
    return os.fsdecode(done.stdout).split()


def identity(descriptor: int) -> tuple[int, int]:
    """What one of our own descriptors is open on, in the terms of `descriptors`."""
    status = os.fstat(descriptor)
    if sys.platform == "darwin" and not stat.S_ISCHR(status.st_mode):
        return next(found for number, found, _ in descriptors(os.getpid()) if number == descriptor)
    return status.st_dev, status.st_ino


def session(pid: int) -> int | None:
    try:
        return os.getsid(pid)
    except OSError:
        return None
