"""Small notes on one reader, which parallel commands update under a lock."""

from __future__ import annotations

import fcntl
import os
import zlib

from shellwrap.store import folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Notes = dict[str, Any]
    T = TypeVar("T")


class Notebook:
    """With a name the notes live in the store; without, in this object. Notes that are damaged,
    or that have nowhere to go, read as empty."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.topics: dict[str, Notes] = {}
        if not name:
            import threading  # noqa: PLC0415 - slow to load

            self.lock = threading.Lock()

    def update(self, topic: str, change: Callable[[Notes], T]) -> T:
        if not self.name:
            with self.lock:
                return change(self.topics.setdefault(topic, {}))
        readers = folder.writable("readers")
        name = f"{zlib.crc32(os.fsencode(self.name)):08x}.{topic}"
        try:
            descriptor = os.open(os.path.join(readers or os.devnull, name), FLAGS, 0o600)
        except OSError:
            return change({})
        with open(descriptor, "r+b", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            owner, notes = folder.unseal(file.read()) or ("", {})
            notes = notes if owner == self.name else {}
            result = change(notes)
            try:
                file.truncate(os.pwrite(descriptor, folder.seal((self.name, notes)), 0))
            except OSError:
                file.truncate(0)
        return result


FLAGS = os.O_RDWR | os.O_CREAT
