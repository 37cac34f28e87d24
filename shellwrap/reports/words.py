"""Numbers and foreign text, as reports show them."""

from __future__ import annotations

import os
import time

MAX_LABEL, MAX_FOLDER = 200, 30  # characters


def short(number: float) -> str:
    for size, unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(number) >= size * 0.9995:
            return f"{number / size:.1f}{unit}"
    return str(round(number))


def share(part: float, whole: float) -> float:
    """At most 1: an estimated part can exceed a recorded whole."""
    return min(round(part / whole, 4), 1) if whole else 0


def percent(fraction: float) -> str:
    return f"{fraction:.1%}"


def money(dollars: float) -> str:
    return f"{'-' * (dollars <= -0.005)}${abs(dollars):,.2f}"


def priced(cost: float, dollars: float | None) -> str:
    """A cost in money where the price is known, and else in what any model has a price for."""
    return f"{short(cost)} input tokens' worth" if dollars is None else money(dollars)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def day(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at))


def label(text: str) -> str:
    """One short line, with nothing in it that a terminal would act on."""
    line = " ".join(text.split())
    line = line if len(line) <= MAX_LABEL else line[: MAX_LABEL - 1] + "…"
    return "".join(letter if letter.isprintable() else "?" for letter in line)


def folder(path: str) -> str:
    """From home, and with its end kept: that is what tells projects apart."""
    home = os.path.expanduser("~")
    path = "~" + path[len(home) :] if f"{path}/".startswith(f"{home}/") else path
    return path if len(path) <= MAX_FOLDER else "…" + path[1 - MAX_FOLDER :]
