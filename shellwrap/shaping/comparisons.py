"""Find what a failed check compared: the lines of a diff, two labelled values, or an equation."""

from __future__ import annotations

from collections import Counter

from shellwrap import lazy
from shellwrap.shaping.forms import Forms
from shellwrap.shaping.marks import ATTACHED, Mark
from shellwrap.shaping.rows import Row

CHANGE = lazy.pattern(r"\s*(?:[-+] +\S|(?:--?|\+\+?)[^\s+-])")
RELATION = lazy.pattern(r" (?:[!=]==?|to (?:\w+ )?(?:equal|be)) |,? (?:but )?(?:want|got)\w* ")
PREAMBLE = lazy.pattern(r"""^(?:[^'"]*\b(?:assert|[eE]xpected|got) |\s*\w+: |[^'"(]*(?=['"]))""")
VALUE = lazy.pattern(r"""[\d'"\[{(]|\b(?:None|null|nil|undefined)\b""")
MOST_ROWS, LONGEST = 40, 400  # of a side: lines, and characters of each


class Comparison:
    def __init__(self, rows: list[Row], message: list[str], forms: Forms) -> None:
        sides = signed(rows) or labelled(rows, forms)
        self.rows = sorted((row for it in sides for row in it), key=lambda row: row.line.number)
        self.firsts = [row for side in sides for row in list(side)[:2]]
        texts = ["\n".join(list(side.values())[:MOST_ROWS]) for side in sides]
        self.texts = texts or next(filter(None, map(related, message)), [])

    def difference(self) -> frozenset[str]:
        """The characters that one side has more of, which one fault repeats in other values."""
        if not self.texts:
            return frozenset()
        one, other = map(Counter, self.texts)
        return frozenset([*(f"-{it}" for it in one - other), *(f"+{it}" for it in other - one)])


def is_change(row: Row) -> bool:
    return row.mark not in ATTACHED and row.mark is not Mark.BLANK and bool(CHANGE.match(row.body))


def related(message: str) -> list[str]:
    sides = RELATION.split(PREAMBLE.sub("", message))
    return sides if len(sides) == 2 and all(map(VALUE.search, sides)) else []


def signed(rows: list[Row]) -> list[dict[Row, str]]:
    hunk = next((at for at, row in enumerate(rows) if row.body.lstrip()[:3] == "@@ "), 0)
    changes = [row for row in rows[hunk + 1 :] if is_change(row)]
    margin = min((row.indent for row in changes), default=0)  # a deeper sign is a value's own
    sides = [
        {row: row.body[margin + 1 : LONGEST] for row in changes if row.body[margin] == sign}
        for sign in "-+"
    ]
    return sides if changes else []


def labelled(rows: list[Row], forms: Forms) -> list[dict[Row, str]]:
    """The first two labels, each with the lines of its value that the other lacks."""
    sides: list[dict[Row, str]] = []
    for at, row in enumerate(rows):
        if row.mark not in ATTACHED and (label := forms["value"](row.body)):
            own = row.body[label.end() :].strip()
            below = value_under(row, rows[at + 1 :], bool(own), forms)
            sides.append({row: own} | {it: it.body.strip() for it in below})
            if len(sides) == 2:
                shared = set(sides[0].values()) & set(sides[1].values())
                return [
                    {
                        it: text
                        for n, (it, text) in enumerate(side.items())
                        if not n or text not in shared
                    }
                    for side in sides
                ]
    return []


def value_under(label: Row, rows: list[Row], has_own: bool, forms: Forms) -> list[Row]:
    is_flush = not has_own and bool(rows) and rows[0].indent <= label.indent
    for at, row in enumerate(rows):
        is_over = not row.body if is_flush else row.body and row.indent <= label.indent
        if is_over or row.mark in (Mark.FRAME, Mark.LIBRARY) or forms["value"](row.body):
            return rows[:at]
    return rows
