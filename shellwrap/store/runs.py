"""Save masked output under its id, with its gaps."""

from __future__ import annotations

import fcntl
import os

import xxhash

from shellwrap.store import bounds, folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MAX_RUN = 128 * 1024**2  # bytes
BLOCK = 1024**2
ID_DIGITS = 12  # digits cost fewer tokens than hex
OPEN = ".open"  # beside a run that may still grow


def as_id(digest: bytes) -> str:
    return f"{int.from_bytes(digest[:8]) % 10**ID_DIGITS:0{ID_DIGITS}}"


class Run:
    """Output on its way into the store. Past the cap, the start is kept."""

    def __init__(self, save: bool) -> None:
        """Raises OSError if there is nowhere to write."""
        self.digest = xxhash.xxh3_64()  # hashlib would load OpenSSL, and hash more slowly
        self.size = 0  # that is stored
        self.unsaved_lines = 0
        self.is_whole = True
        self.path = ""
        if save:
            runs = folder.writable("runs")
            if not runs:
                raise OSError("no writable store")
            path = folder.scratch_name(runs)
            self.descriptor, self.path = folder.create(path), path

    def add(self, data: bytes) -> None:
        """Raises OSError on a full disk, and then none of this data counts as stored."""
        self.digest.update(data)
        kept = data[: MAX_RUN - self.size]
        if self.path:
            folder.write_all(self.descriptor, kept)
        else:
            self.unsaved_lines += kept.count(b"\n")
        self.size += len(kept)
        self.is_whole &= len(kept) == len(data)

    def chunks(self) -> Iterable[bytes]:
        """Read by descriptor, which outlasts a purge."""
        for at in range(0, self.size, BLOCK):
            yield os.pread(self.descriptor, min(BLOCK, self.size - at), at)

    @property
    def lines(self) -> int:
        """Of what is stored. Seldom asked for and slow to count, so a saved run is read again."""
        return sum(it.count(b"\n") for it in self.chunks()) if self.path else self.unsaved_lines

    @property
    def id(self) -> str:
        return as_id(self.digest.digest())

    def commit(self, gaps: list[tuple[int, int]]) -> None:
        """Raises OSError if the run can't be recalled."""
        if not self.path:
            return
        target = os.path.join(os.path.dirname(self.path), self.id)
        # The same output may have been shown to another reader with other gaps.
        with open(folder.create(target + ".gaps", os.O_APPEND), "r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            known = read_gaps(target)
            if (merged := merge([*known, *gaps])) != known:
                file.truncate(0)
                file.write(folder.seal(merged))
        os.utime(target + ".gaps")
        os.replace(self.path, target)
        root = os.path.dirname(os.path.dirname(target))
        bounds.prune_sometimes(root, now=self.size > BLOCK or self.id.endswith("00"))

    def close(self) -> None:
        if self.path:
            os.close(self.descriptor)
            folder.remove(self.path)
            self.path = ""


def read_gaps(path: str) -> list[tuple[int, int]]:
    """None are known if the list is lost or damaged, and a recall then gives every line."""
    try:
        with open(path + ".gaps", "rb") as file:
            return folder.unseal(file.read()) or []
    except OSError:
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
            for name in (run_id, run_id + OPEN):
                os.close(folder.create(os.path.join(runs, name)))
    except OSError:
        return None
    return run_id if runs else None


def is_open(path: str) -> bool:
    return os.path.exists(path + OPEN)


def find(run_id: str) -> str | None:
    is_id = run_id.isascii() and run_id.isdigit()
    paths = (os.path.join(runs, run_id) for runs in folder.readable("runs") if is_id)
    return next(filter(os.path.isfile, paths), None)


def append(run_id: str, chunks: Iterable[bytes]) -> None:
    """Fill a reserved run. The chunks are always used up, so that their writer never blocks."""
    reserved = path = find(run_id)
    room = MAX_RUN
    for chunk in chunks:
        if path and chunk and room > 0:
            room -= len(chunk)
            ending = b"\n[later output is past the store's cap and was not stored]\n" * (room <= 0)
            try:
                with open(os.open(path, os.O_WRONLY | os.O_APPEND), "wb") as file:
                    file.write(chunk + ending)
            except OSError:
                path = None
    if reserved:
        folder.remove(reserved + OPEN)


def save(text: bytes, gaps: list[tuple[int, int]]) -> str:
    """Store a complete output. Raises OSError if it can't be recalled."""
    run = Run(save=True)
    try:
        run.add(text)
        run.commit(gaps)
    finally:
        run.close()
    return run.id
