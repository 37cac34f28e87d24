"""Keep the store within its limits of age and size, or empty it."""

from __future__ import annotations

import os
import time

from shellwrap.store import folder

DAY, MB = 86_400, 1024**2
FOREVER = 10 * 365 * DAY
LIMITS = {  # age and total size
    "runs": (7 * DAY, 512 * MB),
    "readers": (7 * DAY, 64 * MB),
    "journals": (30 * DAY, 256 * MB),
    "histories": (FOREVER, 512 * MB),  # a conversation may be resumed at any time
    "cache": (30 * DAY, 64 * MB),
    "ledger": (90 * DAY, 128 * MB),
}
MAX_FILES = 10_000  # in each folder
INTERVAL = 3600  # seconds


def prune_sometimes(root: str, now: bool = False) -> None:
    """Listing the store on every command would make each slower as it fills."""
    stamp = os.path.join(root, ".pruned")
    try:
        pruned = os.path.getmtime(stamp) if os.path.exists(stamp) else 0
        if not now and abs(time.time() - pruned) < INTERVAL:
            return
        folder.replace(stamp, b"")
    except OSError:
        pass  # on a full disk, pruning is all the more due
    for part, (age, room) in LIMITS.items():
        prune(os.path.join(root, part), time.time() - age, room)


def files_in(path: str) -> list[tuple[float, int, str]]:
    """Newest first, each with its time and size."""
    files = []
    for name in folder.names_in(path):
        try:
            status = os.lstat(file := os.path.join(path, name))
        except OSError:
            continue  # another command pruned it first
        files.append((status.st_mtime, status.st_size, file))
    return sorted(files, reverse=True)


def prune(path: str, oldest: float, room: int) -> None:
    for count, (changed, size, file) in enumerate(files_in(path)):
        room -= size
        is_in_use = file.endswith(".part") and changed > time.time() - INTERVAL
        if not is_in_use and (changed < oldest or room < 0 or count >= MAX_FILES):
            folder.remove(file)


def purge(parts: tuple[str, ...] = tuple(LIMITS)) -> int:
    """Empty these parts of every store. Returns the number of runs that they held."""
    count = 0
    for path in (path for part in parts for path in folder.readable(part)):
        for name in folder.names_in(path):
            try:
                os.unlink(os.path.join(path, name))
            except FileNotFoundError:
                continue
            count += path.endswith("runs") and name.isdigit()
    return count
