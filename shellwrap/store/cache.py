"""Keep the results of slow imports and parses between commands."""

from __future__ import annotations

import os
import zlib

from shellwrap.store import folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

# Reinstalling rewrites this file, so entries made by other code are never used.
INSTALLATION = (__file__, os.stat(__file__).st_mtime_ns)


def cached(slot: str, key: object, build: Callable[[], T], *, save: bool = True) -> T:
    """`build()`, or its last result for this slot if `key` is equal. Both must suit marshal."""
    name = f"{zlib.crc32(os.fsencode(INSTALLATION[0] + slot)):08x}"
    # What a sandboxed command may have written must not set the rules outside it.
    for cache in folder.readable("cache", in_sandboxes=False):
        try:
            with open(os.path.join(cache, name), "rb") as file:
                stamp, result = folder.unseal(file.read()) or ((), ())
        except OSError:
            continue
        if stamp == (INSTALLATION, slot, key):
            return result  # type: ignore[return-value]
    built = build()
    if save and (target := folder.writable("cache")):
        entry = folder.seal(((INSTALLATION, slot, key), built))
        try:
            folder.replace(os.path.join(target, name), entry)
        except OSError:
            pass
    return built
