"""Write the diff of lines that are already paired. Matching them again takes quadratic time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import groupby

Pair = tuple[str, str]  # old and new
NO_NEWLINE = "\n\\ No newline at end of file\n"


def unified(name: str, pairs: Iterable[Pair]) -> str:
    """In the form that `patch` takes, with a line of context."""
    rows = list(whole_lines(pairs))
    near = {n + step for n, (old, new) in enumerate(rows) if old != new for step in (-1, 0, 1)}
    parts, passed = [f"--- {name}\n+++ {name}\n"], [0, 0]
    for is_hunk, numbers in groupby(range(len(rows)), near.__contains__):
        group = [rows[n] for n in numbers]
        sizes = [sum(len(lines_of(row[side])) for row in group) for side in (0, 1)]
        if is_hunk:
            parts.append("@@ -{} +{} @@\n".format(*map(span, passed, sizes)))
            for old, new in group:
                parts += marked(" ", old) if old == new else marked("-", old) + marked("+", new)
        passed = [passed[0] + sizes[0], passed[1] + sizes[1]]
    return "".join(parts)


def whole_lines(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """Joined up to a line feed, the only line ending that `patch` knows."""
    old = new = ""
    for more_old, more_new in pairs:
        old, new = old + more_old, new + more_new
        if old.endswith("\n") and new[-1:] in ("", "\n"):
            yield old, new
            old = new = ""
    if old:
        yield old, new


def lines_of(text: str) -> list[str]:
    return StringIO(text, newline="\n").readlines()


def span(passed: int, size: int) -> str:
    return f"{passed + bool(size)},{size}"


def marked(sign: str, text: str) -> list[str]:
    return [sign + line + NO_NEWLINE * (not line.endswith("\n")) for line in lines_of(text)]
