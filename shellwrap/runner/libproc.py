"""What /proc tells on Linux, from macOS's libproc. The layouts are those of <sys/proc_info.h>."""

from __future__ import annotations

import ctypes
import os
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellwrap.runner.processes import Descriptor

LIBRARY = ctypes.CDLL("/usr/lib/libproc.dylib")
ALL_PIDS = 1
LIST_FDS, SHORT_BSD_INFO = 1, 13
ZOMBIE = 5
VNODE, SOCKET, PIPE = 1, 2, 6
VNODE_PATH_INFO = 2
INFO_FOR = {VNODE: 1, SOCKET: 3, PIPE: 6}
WRITABLE = 2
STAT_AT, HANDLE_AT, PATH_AT = 24, 160, 176  # after proc_fileinfo, vinfo_stat and vnode_info
LIST_SIZE, INFO_SIZE = 1 << 19, 4096


def ask(function: str, size: int, *arguments: object) -> bytes:
    """The bytes that a libproc call fills in; none if it fails."""
    buffer = ctypes.create_string_buffer(size)
    filled = getattr(LIBRARY, function)(*arguments, buffer, size)
    return buffer.raw[: max(filled, 0)]


def every_pid() -> list[int]:
    found = ask("proc_listpids", LIST_SIZE, ALL_PIDS, 0)
    return [pid for (pid,) in struct.iter_unpack("i", found) if pid]


def parent(pid: int) -> int | None:
    info = ask("proc_pidinfo", INFO_SIZE, pid, SHORT_BSD_INFO, ctypes.c_uint64(0))
    if not info:
        return None
    _, parent_pid, _, state = struct.unpack_from("4I", info)
    return None if state == ZOMBIE else int(parent_pid)


def program(pid: int) -> str:
    return os.fsdecode(ask("proc_pidpath", INFO_SIZE, pid))


def path_of(descriptor: int, pid: int = 0) -> str:
    info = ask("proc_pidfdinfo", INFO_SIZE, pid or os.getpid(), descriptor, VNODE_PATH_INFO)
    return os.fsdecode(info[PATH_AT:].partition(b"\0")[0])


def descriptors(pid: int) -> Iterator[Descriptor]:
    listing = ask("proc_pidinfo", LIST_SIZE, pid, LIST_FDS, ctypes.c_uint64(0))
    for number, kind in sorted(struct.iter_unpack("iI", listing)):
        info = kind in INFO_FOR and ask("proc_pidfdinfo", INFO_SIZE, pid, number, INFO_FOR[kind])
        if not info:
            continue
        if kind == VNODE:
            device, inode = struct.unpack_from("I4xQ", info, STAT_AT)
        else:
            own, peer = struct.unpack_from("2Q", info, HANDLE_AT)
            device, inode = 0, max(own, peer) if kind == PIPE else own
        yield number, (device, inode), not struct.unpack_from("I", info)[0] & WRITABLE
