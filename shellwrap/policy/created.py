"""Keep note of the files that the agent's commands create, which `allow` leaves readable."""

from __future__ import annotations

import os
import time
import zlib

from shellwrap.policy import files
from shellwrap.store import folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


LIFE = 24 * 3600  # seconds
MAX_NOTED = 2_000
UNBORN = 0.0  # in place of a time, for a file that the command at hand is about to write


def name_of(project: str) -> str:
    return f"created-{zlib.crc32(os.fsencode(project)):08x}"


def noted(project: str) -> dict[str, float]:
    """Each file or folder, with the time of its creation."""
    for cache in folder.readable("cache"):
        record = folder.unseal(files.start(os.path.join(cache, name_of(project)), 1024**2))
        if record:
            return {path: at for path, at in record.items() if at > time.time() - LIFE}
    return {}


def note(project: str, new: Iterable[str], spoilt: Iterable[str] = ()) -> None:
    record = noted(project) | dict.fromkeys(new, time.time())
    kept = [(path, at) for path, at in record.items() if path not in spoilt]
    if cache := folder.writable("cache"):
        try:
            path = os.path.join(cache, name_of(project))
            folder.replace(path, folder.seal(dict(kept[-MAX_NOTED:])))
        except OSError:
            pass
