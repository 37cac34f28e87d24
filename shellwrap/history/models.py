"""What each model charges, how long its cache lasts, and whether its history may be edited."""

from __future__ import annotations

import re
import tomllib
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from shellwrap.config.settings import Config
from shellwrap.history.usage import Usage

HOUR = 3600
CHARACTERS = 4  # to a token, of what we can't read
# What gateways and clouds put around a model's name: a vendor, a date, a version, a window.
DECORATION = re.compile(r"^.*/|^(?:\w+-)?anthropic-|(?:[-@]20\d\d-?\d\d-?\d\d|-latest|-v\d:|\[).*")


class Model(NamedTuple):
    """Prices are multiples of the input price."""

    name: str
    cache_read: float
    cache_write: float
    cache_write_1h: float
    output: float
    ttl: int  # seconds without use after which the cache is gone, unless a request asks for more
    binds_thinking: bool  # an edit voids all thinking after it
    clears: bool = False  # the provider can clear old results itself
    finds_any_prefix: bool = False  # its cache needs no marker near the end of a shared prefix
    marker: str = ""  # the field with which a request marks a prefix to cache
    dollars: float | None = None  # for a million input tokens
    is_known: bool = False  # to the built-in table

    def cost(self, usage: Usage) -> float:
        """In input tokens."""
        prices = (1, self.cache_write, self.cache_write_1h, self.cache_read, self.output)
        return sum(tokens * price for tokens, price in zip(usage, prices, strict=True))

    def write_price(self, ttl: int) -> float:
        return self.cache_write_1h if self.ttl < ttl == HOUR else self.cache_write

    def in_dollars(self, cost: float) -> float | None:
        return None if self.dollars is None else cost * self.dollars / 1e6


@cache
def table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text())


def plain(name: str) -> str:
    return DECORATION.sub("", name[:200].lower().replace(".", "-"))


def model_named(name: str, config: Config | None = None) -> Model:
    key, facts = plain(name), dict(table()["unknown"])
    for family in table()["family"]:
        if any(fnmatchcase(key, glob.replace(".", "-")) for glob in family["names"]):
            facts |= family | {"is_known": True, "dollars": table()["dollars"].get(key)}
            del facts["names"]
            break
    return Model(name, **facts | own_prices(name, config))


def own_prices(name: str, config: Config | None) -> dict[str, Any]:
    """What the user's file says of this model."""
    layers = [layer for layer in config.layers if layer.trusted] if config else []
    rows = [row for layer in layers for row in layer.section("prices").items()]
    return next((facts for key, facts in rows if plain(key) == plain(name)), {})
