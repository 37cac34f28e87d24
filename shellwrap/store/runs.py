"""Save masked output under its id, with its gaps, and keep the store bounded."""

from __future__ import annotations

import hashlib
import os
import time

from shellwrap.store import folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MAX_RUN = 128 * 1024**2  # bytes
MAX_TOTAL = 512 * 1024**2
MAX_FILES = 10_000  # in each folder
DAY = 86_400
MAX_AGE = {"runs": 7 * DAY, "readers": 7 * DAY, "cache": 30 * DAY, "ledger": 90 * DAY}
ID_DIGITS = 12  # digits cost fewer tokens than hex


def as_id(digest: bytes) -> str:
    return f"{int.from_bytes(digest[:8]) % 10**ID_DIGITS:0{ID_DIGITS}}"


class Run:
    """Output on its way into the store. Past the cap, or on a full disk, the start is kept."""

    def __init__(self, save: bool) -> None:
        """Raises OSError if there is nowhere to write."""
        self.digest = hashlib.sha256()
        self.size = 0
        self.is_whole = True
        self.lines = 0  # that are stored, counted once some are not
        self.path = ""
        if save:
            runs = folder.writable("runs")
            if not runs:
                raise OSError("no writable store")
            self.path = folder.scratch_name(runs)
            self.descriptor = folder.create(self.path)

    def add(self, data: bytes) -> None:
        self.digest.update(data)
        if not self.is_whole or not self.path:
            return
        try:
            folder.write_all(self.descriptor, data[: MAX_RUN - self.size])
            self.size += len(data)
            self.is_whole = self.size <= MAX_RUN
        except OSError:
            self.is_whole = False
        if not self.is_whole:
            self.lines = sum(chunk.count(b"\n") for chunk in self.chunks())

    def chunks(self) -> Iterable[bytes]:
        with open(self.path, "rb") as file:
            yield from iter(lambda: file.read(1024**2), b"")

    @property
    def id(self) -> str:
        return as_id(self.digest.digest())

    def commit(self, gaps: list[tuple[int, int]]) -> None:
        """Raises OSError if the run can't be recalled."""
        if not self.path:
            return
        target = os.path.join(os.path.dirname(self.path), self.id)
        # The same output may have been shown to another reader with other gaps.
        known = read_gaps(target)
        listed = "".join(f"{start} {end}\n" for start, end in merge([*known, *gaps]))
        folder.replace(target + ".gaps", listed.encode())
        if self.is_whole or not os.path.exists(target):
            os.replace(self.path, target)
        prune_sometimes(os.path.dirname(target), self.size > 1024**2 or self.id.endswith("00"))

    def close(self) -> None:
        if self.path:
            os.close(self.descriptor)
            folder.remove(self.path)
            self.path = ""


def read_gaps(path: str) -> list[tuple[int, int]]:
    try:
        with open(path + ".gaps", "rb") as file:
            return [(int(start), int(end)) for start, end in map(bytes.split, file)]
    except (OSError, ValueError):
        return []


def merge(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def reserve() -> str | None:
    """An empty run for output that is yet to come, and so has no hash."""
    runs, run_id = folder.writable("runs"), as_id(os.urandom(8))
    try:
        if runs:
            os.close(folder.create(os.path.join(runs, run_id)))
    except OSError:
        return None
    return run_id if runs else None


def find(run_id: str) -> str | None:
    is_id = run_id.isascii() and run_id.isdigit()
    paths = (os.path.join(runs, run_id) for runs in folder.readable("runs") if is_id)
    return next(filter(os.path.isfile, paths), None)


def append(run_id: str, chunks: Iterable[bytes]) -> None:
    """Fill a reserved run. The chunks are always used up, so that their writer never blocks."""
    path, room = find(run_id), MAX_RUN
    for chunk in chunks:
        if path and chunk and room > 0:
            room -= len(chunk)
            ending = b"\n[later output is past the store's cap and was not stored]\n" * (room <= 0)
            try:
                with open(os.open(path, os.O_WRONLY | os.O_APPEND), "wb") as file:
                    file.write(chunk + ending)
            except OSError:
                path = None


def prune_sometimes(runs: str, now: bool) -> None:
    """Listing the store on every command would make each slower as it fills."""
    root = os.path.dirname(runs)
    stamp = os.path.join(root, ".pruned")
    try:
        if not now and os.path.exists(stamp) and time.time() - os.stat(stamp).st_mtime < 3600:
            return
        folder.replace(stamp, b"")
        for part, age in MAX_AGE.items():
            if os.path.isdir(os.path.join(root, part)):
                prune(os.path.join(root, part), time.time() - age)
    except OSError:
        pass


def prune(path: str, oldest: float) -> None:
    files = []
    for entry in os.scandir(path):
        try:
            files.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
        except OSError:
            continue  # another command pruned it first
    total = 0
    for count, (changed, size, file) in enumerate(sorted(files, reverse=True)):
        total += size
        is_in_use = file.endswith(".part") and changed > time.time() - 3600
        if not is_in_use and (changed < oldest or total > MAX_TOTAL or count >= MAX_FILES):
            folder.remove(file)


def purge() -> int:
    """Empty every store. Returns the number of runs that it held."""
    count = 0
    for part in MAX_AGE:
        for path in filter(os.path.isdir, folder.readable(part)):
            for name in os.listdir(path):
                os.unlink(os.path.join(path, name))
                count += part == "runs" and name.isdigit()
    return count
