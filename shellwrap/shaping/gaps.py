"""No confetti: undo the cuts that save too little to be worth a marker or a recall."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from shellwrap.shaping import weights
from shellwrap.shaping.lines import ROUTINE, Line, Why, keep_all, shown_size, size


def gaps_in(lines: list[Line]) -> Iterator[list[Line]]:
    """The runs of lines that are left out, where no line is missing from the run or beside it."""
    start = 0
    for at, line in enumerate([*lines, None]):
        if line is None or line.shown is not None or line.counted:
            around = lines[max(start - 1, 0) : at + 1]
            if at > start and around[-1].number - around[0].number == len(around) - 1:
                yield lines[start:at]
            start = at + 1


def close_small_gaps(lines: list[Line], is_tight: bool = False) -> None:
    above = {line.number + 1: line for line in lines if line.note}
    for gap in list(gaps_in(lines)):
        if any(line.reason is Why.SKIPPED or line.note for line in gap):
            continue
        worded = [line for line in gap[: 4 * weights.LEAST_GAP] if line.text.strip()]
        cost = size(gap[: 4 * weights.LEAST_GAP + 1])
        is_routine = any(line.reason in ROUTINE or line.reason is Why.SAME_CAUSE for line in worded)
        is_short = len(worded) < weights.LEAST_GAP and not is_routine and cost < weights.COSTLY_GAP
        is_cheap = cost < weights.LEAST_ROUTINE_GAP * (2 if len(gap) == 1 else 1)
        if (is_cheap or (is_short and not is_tight)) and len(gap) <= 4 * weights.LEAST_GAP:
            own = [line for line in worded if line.reason is Why.DETAIL]
            if own and (noted := above.get(gap[0].number)):  # a count follows all of its example
                own[-1].note, noted.note = noted.note, ""
            keep_all(gap, Why.SMALL_GAP)


def undo_small_gain(lines: list[Line]) -> None:
    """`lines` are those that are not routine."""
    whole = size(lines)
    gain = whole - shown_size(lines)
    if gain < max(weights.LEAST_GAIN, whole * weights.LEAST_SHARE):
        for line in lines:
            if line.shown != line.text:
                line.keep(Why.SMALL_GAP)
            line.note = ""


def mark_scattered_once(lines: list[Line]) -> None:
    """Where there would be many markers, one stands for all those between single lines."""
    shown = [at for at, line in enumerate(lines) if line.shown is not None]
    breaks = [(a, b) for a, b in pairwise(shown) if lines[a].number + 1 < lines[b].number]
    if len(breaks) >= weights.MOST_MARKERS:
        announce(lines[breaks[1][0] + 1 : breaks[-2][1] + 1], "only some of these lines follow")


def announce(lines: list[Line], text: str) -> None:
    """One marker stands for every gap in these lines."""
    for at, line in enumerate(lines):
        line.counted = line.shown is None
        line.follows_counted = at > 0 and line.number > lines[at - 1].number + 1
    marker = f"[cut parts of {lines[0].number}-{lines[-1].number}: {text}]"
    lines[0].heading = f"{marker}\n{lines[0].heading}".rstrip("\n")
