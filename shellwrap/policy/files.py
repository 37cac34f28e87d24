"""Quick looks at files, which never block on a pipe or fail on a bad name."""

from __future__ import annotations

import os
import stat

from shellwrap.policy import defaults

MAX_DEPTH = 200  # folders in a path
MAX_NAME = 4096  # characters in a path
MAX_KEY_FILE = 1024**2  # bytes


def is_name(text: str) -> bool:
    return len(text) < MAX_NAME and "\0" not in text


def status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (OSError, ValueError):
        return None


def regular(path: str) -> os.stat_result | None:
    found = status(path)
    return found if found and stat.S_ISREG(found.st_mode) else None


def has_changed(path: str, since: int) -> bool:
    """Whether it was made, moved or changed after that time, in nanoseconds."""
    return (found := status(path)) is not None and found.st_ctime_ns >= since


def size(path: str) -> int:
    """A regular file's size in bytes; -1 for anything else."""
    return found.st_size if (found := regular(path)) else -1


def start(path: str, limit: int) -> bytes:
    """The first bytes of a regular file; none for anything else."""
    return first_bytes(path, min(length, limit)) if (length := size(path)) > 0 else b""


def first_bytes(path: str, count: int) -> bytes:
    """For a file that is known to be regular."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(count) or b""
    except OSError:
        return b""


def names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []


def name_parts(path: str) -> list[str]:
    name = os.path.basename(path).lower().removesuffix("~")  # an editor's backup
    return name.replace("-", ".").replace("_", ".").split(".")


def is_dotenv(path: str) -> bool:
    return not {"env", "envrc", "vars"}.isdisjoint(name_parts(path))


def is_template(path: str) -> bool:
    return path.endswith(".d.ts") or not defaults.TEMPLATE_PARTS.isdisjoint(name_parts(path))


def is_private_key(path: str) -> bool:
    first = start(path, 100).lstrip(b"\xef\xbb\xbf \r\n").partition(b"\n")[0]
    return first.startswith(b"-----BEGIN ") and b"PRIVATE KEY" in first


def is_certificate(path: str) -> bool:
    data = start(path, MAX_KEY_FILE)
    is_public = b"CERTIFICATE" in data or b"PUBLIC KEY" in data
    return is_public and b"PRIVATE KEY" not in data and len(data) < MAX_KEY_FILE
