"""Patterns that are compiled when first used. `re` compiles slowly, and an output needs few."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

defined: list[str] = []


class Pattern:
    def __init__(self, source: str) -> None:
        self.source = source

    def __getattr__(self, name: str) -> object:
        found = getattr(re.compile(self.source), name)
        setattr(self, name, found)
        return found


def pattern(source: str) -> re.Pattern[str]:
    defined.append(source)
    return Pattern(source)  # type: ignore[return-value]


def compile_all() -> Iterator[object]:
    """One at a time, into the cache of `re`, for a caller who has time to spare."""
    return map(re.compile, defined)
