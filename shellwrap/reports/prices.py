"""What tokens cost, where one token of uncached input costs 1."""

from __future__ import annotations

from collections.abc import Sequence

from shellwrap.clients.transcripts.events import Usage

CACHE_READ = 0.1
# The ratios of the makers' price lists, in the order of Usage's fields.
PRICES = {"claude": (1, 1.25, 2, CACHE_READ, 5), "codex": (1, 1, 1, CACHE_READ, 8)}


def costs(usage: Usage, client: str) -> dict[str, float]:
    paid = (tokens * price for tokens, price in zip(usage, PRICES[client], strict=True))
    fresh, write, write_1h, read, output = paid
    return {"input": fresh, "cache_write": write + write_1h, "cache_read": read, "output": output}


def write_price(usages: Sequence[Usage], client: str) -> float:
    """What these calls paid on average for a token that was new to the context."""
    total = Usage(*map(sum, zip(*usages, strict=True)))
    paid, new = costs(total, client), total.context - total.cache_read
    return (paid["input"] + paid["cache_write"]) / new if new else 1
