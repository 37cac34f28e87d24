"""The pseudo-terminal or pipe that a command prints to, and our own output."""

from __future__ import annotations

import os
import select
import sys

from shellwrap.errors import ShellwrapError

SIZE = (24, 80)
BATCH = 256 * 1024  # a terminal gives 4 KB at a time, too little to be worth shaping


def open_output(terminal: bool) -> tuple[int, int]:
    """Our end and the command's end."""
    try:
        ours, theirs = open_terminal() if terminal else os.pipe()
    except OSError:  # the system has no terminal left, or a sandbox allows none
        ours, theirs = os.pipe()
    os.set_blocking(ours, False)
    return ours, theirs


def open_terminal() -> tuple[int, int]:
    import termios  # noqa: PLC0415 - slow to load

    master, slave = os.openpty()
    try:
        modes = termios.tcgetattr(slave)
        modes[1] &= ~termios.OPOST
        modes[3] &= ~termios.ECHO
        termios.tcsetattr(slave, termios.TCSANOW, modes)
        termios.tcsetwinsize(slave, SIZE)
        # Write-only, so a program that looks for keys on its output fails instead of waiting.
        return master, os.open(os.ttyname(slave), os.O_WRONLY | os.O_NOCTTY)
    except (OSError, termios.error) as error:
        os.close(master)
        raise OSError(*error.args) from None
    finally:
        os.close(slave)


def ready(descriptors: list[int], seconds: float | None) -> list[int]:
    """Those that can be read, waiting at most `seconds` for one."""
    if sys.platform == "darwin":  # where poll can't watch terminals
        return select.select(descriptors, [], [], seconds)[0]
    poller = select.poll()  # select can't watch the high descriptors of a busy host program
    for descriptor in descriptors:
        poller.register(descriptor, select.POLLIN)
    return [found for found, _ in poller.poll(None if seconds is None else seconds * 1000)]


def read(descriptor: int) -> bytes | None:
    """What is waiting, or None at the end of the output."""
    chunks, size = [], 0
    try:
        while size < BATCH and (chunk := os.read(descriptor, BATCH)):
            chunks.append(chunk)
            size += len(chunk)
    except BlockingIOError:
        return b"".join(chunks)
    except OSError:  # Linux reports a closed terminal as an I/O error
        pass
    return b"".join(chunks) or None


def write(descriptor: int, data: bytes) -> None:
    """Write it all, even if the caller left the descriptor non-blocking."""
    view = memoryview(data)
    while view:
        try:
            view = view[os.write(descriptor, view) :]
        except BlockingIOError:
            select.select([], [descriptor], [])


def write_stdout(data: bytes) -> bool:
    """False if the reader has left."""
    try:
        write(1, data)
    except OSError as error:
        if not is_abandoned(1):  # a reader who has left is dealt with by a signal
            raise ShellwrapError(f"cannot write the output: {error.strerror}") from None
        return False
    return True


def write_stderr(data: bytes) -> None:
    try:
        write(2, data)
    except OSError:
        pass


def is_abandoned(descriptor: int) -> bool:
    """Whether the other end of a pipe, socket or terminal has been closed."""
    poller = select.poll()
    poller.register(descriptor, select.POLLOUT)
    return any(events & (select.POLLERR | select.POLLHUP) for _, events in poller.poll(0))


def leave_controlling_terminal() -> None:
    """So that a password prompt fails at once, instead of waiting on a terminal that the caller
    has kept from the command. A session's leader stays, since leaving would hang it up."""
    if os.getsid(0) == os.getpid() or any(map(os.isatty, (0, 1, 2))):
        return
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            import fcntl  # noqa: PLC0415 - seldom needed
            import termios  # noqa: PLC0415 - slow to load

            fcntl.ioctl(terminal, termios.TIOCNOTTY)
    except OSError:
        pass


def has_controlling_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True
