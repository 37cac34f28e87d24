"""Where the store lives, and how its files are written."""

from __future__ import annotations

import marshal
import os
import stat
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = "v1"  # a release that changes the layout migrates this folder to a new name
TEMPORARY = "/tmp"
# Claude Code's sandbox has its TMPDIR within this, or the usual one.
MOVED_BY = "CLAUDE_CODE_TMPDIR"


def candidates() -> list[str]:
    """Every place where a store may be, best first. Sandboxes leave only the temporary folder."""
    state = os.environ.get("XDG_STATE_HOME", "")
    state = state if os.path.isabs(state) else "~/.local/state"
    homes = [os.path.expanduser(os.environ.get("SHELLWRAP_HOME") or f"{state}/shellwrap")]
    for temporary in filter(None, (os.environ.get("TMPDIR"), TEMPORARY)):
        homes.append(os.path.join(temporary, f"shellwrap-{os.getuid()}"))
    return [os.path.join(home, FORMAT) for home in dict.fromkeys(homes)]


def sandboxed() -> list[str]:
    """Where a command in a sandbox finds its second candidate."""
    user = os.getuid()
    outer = filter(None, (os.environ.get(MOVED_BY), os.environ.get("TMPDIR"), TEMPORARY))
    return [os.path.join(it, f"claude-{user}", f"shellwrap-{user}", FORMAT) for it in outer]


def is_private(root: str) -> bool:
    """In a temporary folder another user may have made the home, and could swap the store."""
    home = os.path.dirname(root)
    return is_ours(root) and (not home.endswith(f"shellwrap-{os.getuid()}") or is_ours(home))


def is_ours(path: str) -> bool:
    try:
        status = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid()


def readable(part: str, *, in_sandboxes: bool = True) -> list[str]:
    """The folder `part` of each store that exists, once, however many paths lead there."""
    roots = [*filter(is_private, candidates() + (sandboxed() if in_sandboxes else []))]
    distinct: dict[str, str] = {}
    for root in roots:
        distinct.setdefault(os.path.realpath(root) if roots[1:] else root, root)
    return [os.path.join(root, part) for root in distinct.values()]


def writable(part: str) -> str | None:
    """The folder `part` of the best store that takes writes, made on demand."""
    for root in candidates():
        folder = os.path.join(root, part)
        try:
            if not os.path.isdir(folder):
                for path in (os.path.dirname(root), root, folder):
                    os.makedirs(path, 0o700, exist_ok=True)
            # Only a real write reveals a sandbox's rules; access() answers for the mode bits.
            probe = os.path.join(root, ".writable")
            if is_private(root):
                os.close(os.open(probe, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600))
                return folder
        except OSError:
            continue
    return None


def names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def create(path: str, flags: int = os.O_TRUNC) -> int:
    return os.open(path, os.O_RDWR | os.O_CREAT | flags, 0o600)


def write_all(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]


def scratch_name(folder: str) -> str:
    return os.path.join(folder, f".{os.urandom(8).hex()}.part")


def replace(path: str, data: bytes) -> None:
    """Write a file so that readers see all of it or none."""
    scratch = scratch_name(os.path.dirname(path))
    try:
        with open(create(scratch), "wb") as file:
            file.write(data)
        os.replace(scratch, path)
    except OSError:
        remove(scratch)
        raise


def append_line(path: str, line: bytes) -> None:
    """One write, which parallel commands can't split. A failure costs only the line."""
    try:
        with open(create(path, os.O_APPEND), "wb", buffering=0) as file:
            # The leading newline ends a line that a full disk or a kill left unfinished.
            file.write(b"\n" + line)
    except OSError:
        pass


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        pass


def seal(value: Any) -> bytes:
    """A value with a checksum, since marshal trusts its input."""
    data = marshal.dumps(value)
    return zlib.crc32(data).to_bytes(4) + data


def unseal(data: bytes) -> Any:
    """None if the data is damaged."""
    is_sound = data[4:] and data[:4] == zlib.crc32(data[4:]).to_bytes(4)
    return marshal.loads(data[4:]) if is_sound else None
