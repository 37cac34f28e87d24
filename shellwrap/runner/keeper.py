"""A second process, which ends the command if we are killed and takes over its late output.

It waits as a bare `sh`, which costs almost nothing, and starts Python only when there is work.
"""

from __future__ import annotations

import os
import sys
import time

from shellwrap.errors import ShellwrapError
from shellwrap.runner.signals import signal
from shellwrap.runner.terminal import read, ready

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# Its standard input is a pipe from us, and its standard output is the command's terminal.
SCRIPT = (
    "set +e; read -r pid; read -r module; exec 3<&0 4<&1 >/dev/null; "
    '"$1" -I -c "$2" "$3" "${module:-$4}" "$5" "$pid" &'
)
# Isolated from the project's PYTHONPATH, PYTHONHOME and the like, it gets our own import path.
BOOT = (
    "import os, runpy, sys; sys.path[:] = sys.argv.pop(1).split(os.pathsep); "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)
ORDERS, OUTPUT = 3, 4


class Keeper:
    """It stays in the command's process group, so a signal to that group kills it too."""

    def __init__(self, output: int | None, stream: tuple[int, int] | None, apart: bool) -> None:
        self.output = output
        self.stream = stream
        self.apart = apart
        self.command_pid = 0
        self.start()

    def start(self) -> None:
        reader, self.orders = os.pipe()
        actions: list[tuple[int, int, int] | tuple[int, int, str, int, int]] = [
            (os.POSIX_SPAWN_DUP2, reader, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_RDWR, 0)
            if self.output is None
            else (os.POSIX_SPAWN_DUP2, self.output, 1),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
        ]
        stream = " ".join(map(str, self.stream or ()))
        python = [sys.executable, BOOT, os.pathsep.join(sys.path), __name__, stream]
        argv = ["sh", "-c", SCRIPT, "shellwrap-keeper", *python]
        environment = {name: value for name, value in os.environb.items() if name}
        try:
            self.pid = os.posix_spawn(
                "/bin/sh", argv, environment, file_actions=actions, **own_group(self.apart)
            )
        except OSError as error:
            os.close(self.orders)
            raise ShellwrapError(f"cannot start /bin/sh: {error.strerror}") from None
        finally:
            os.close(reader)

    def tell(self, data: bytes) -> None:
        try:
            with open(self.orders, "wb", closefd=False) as orders:
                orders.write(data)
        except BrokenPipeError:
            pass

    def guard(self, pid: int) -> None:
        self.command_pid = pid
        self.tell(b"%d\n" % pid)

    def revive(self) -> bool:
        """Start again if the keeper has died, and say whether it had."""
        if not self.reap(os.WNOHANG):
            return False
        os.close(self.orders)
        self.start()
        self.guard(self.command_pid)
        return True

    def reap(self, options: int = 0) -> bool:
        try:
            return os.waitpid(self.pid, options)[0] != 0
        except ChildProcessError:  # a host program that ignores SIGCHLD
            return True

    def hand_over(self, module: str, orders: bytes) -> None:
        """Have it run `module`, which reads the output until the last process closes it."""
        self.revive()
        self.tell(b"%b\n%b" % (module.encode(), orders))
        self.reap()
        self.pid = 0

    def close(self) -> None:
        if self.pid and not self.reap(os.WNOHANG):
            os.kill(self.pid, signal.SIGKILL)
            self.reap()
        os.close(self.orders)


def own_group(wanted: bool) -> dict[str, Any]:
    """Keywords for posix_spawn, which has no value that means "leave the group alone"."""
    return {"setpgroup": 0} if wanted else {}


def late_chunks() -> Iterator[bytes]:
    while ready([OUTPUT], None) and (chunk := read(OUTPUT)) is not None:
        yield chunk


def detach() -> None:
    os.setsid()
    os.closerange(OUTPUT + 1, os.sysconf("SC_OPEN_MAX"))


def main(stream: str, pid: str) -> None:
    from shellwrap.runner.tree import Tree  # noqa: PLC0415 - seldom needed

    detach()
    device, _, inode = stream.partition(" ")
    Tree(int(pid or -1), (int(device), int(inode)) if stream else None).end(time.sleep)


if __name__ == "__main__":
    main(*sys.argv[1:])
