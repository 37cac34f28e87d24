"""The size at which a client compacts its context, as `init --window` sets it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from shellwrap.clients.setup.options import Option
from shellwrap.errors import ShellwrapError

SIZE = re.compile(r"(\d{1,9}(?:\.\d{1,6})?|\d{1,3}(?:[,_]\d{3}){1,2}) ?([km]?)", re.ASCII)
UNITS = {"": 1, "k": 1_000, "m": 1_000_000}
LEAST, MOST = 50_000, 1_000_000  # below, what is always loaded leaves little room to work in
COST = (
    "Each call then carries less context, at the cost of more summaries, which lose detail, and\n"
    "some more calls. `shellwrap recall --grep RE` still finds earlier results."
)


@dataclass
class Window:
    """One client's setting."""

    option: Option
    effect: str  # what the client does with a window of {} tokens
    least: int = LEAST
    overruled_by: str = ""  # a variable
    value_of: Callable[[int], float] = int


def tokens_in(size: str) -> int:
    found = SIZE.fullmatch(size.strip().lower())
    tokens = found and Decimal(found[1].replace(",", "")) * UNITS[found[2]]
    if tokens is None or tokens % 1:
        raise ShellwrapError(f"--window takes tokens, as in 200k, 200000 or 1m, not {size!r}")
    return int(tokens)


def value_for(window: Window | None, title: str, tokens: int) -> float:
    if not window:
        raise ShellwrapError(
            f"{title} has no setting for the size at which it compacts, so nothing was changed. "
            "Run init without --window."
        )
    if not window.least <= tokens <= MOST:
        raise ShellwrapError(
            f"--window for {title} must be from {window.least // 1000}k to 1m tokens, "
            f"not {tokens:,}"
        )
    return window.value_of(tokens)
