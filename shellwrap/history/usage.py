"""The tokens that a provider billed for one call."""

from __future__ import annotations

from typing import Any, NamedTuple

WRITTEN = "cache_write_tokens"


class Usage(NamedTuple):
    """No token is in two fields."""

    input: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    cache_read: int = 0
    output: int = 0

    @property
    def context(self) -> int:
        return sum(self) - self.output


def usage_of(reported: Any) -> Usage:
    """From the `usage` object of any of the three APIs. What is missing counts as 0."""
    given = count(reported, "input_tokens") or count(reported, "prompt_tokens")
    output = count(reported, "output_tokens") or count(reported, "completion_tokens")
    written = count(reported, "cache_creation_input_tokens")
    read = count(reported, "cache_read_input_tokens")
    for details in ("input_tokens_details", "prompt_tokens_details"):
        if count(reported, details, "cached_tokens") or count(reported, details, WRITTEN):
            read = count(reported, details, "cached_tokens")
            written = count(reported, details, WRITTEN) or written
            given = max(0, given - read - written)  # OpenAI's input includes them
    for_an_hour = min(written, count(reported, "cache_creation", "ephemeral_1h_input_tokens"))
    return Usage(given, written - for_an_hour, for_an_hour, read, output)


def count(value: Any, *path: str) -> int:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if type(value) is int and value > 0 else 0
