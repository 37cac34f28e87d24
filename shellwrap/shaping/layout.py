"""Print the chosen lines, with a marker at each gap."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Container
from itertools import accumulate

from shellwrap.shaping.lines import ROUTINE, Line, Why, Worth, encode

Span = tuple[int, int]  # line numbers, inclusive

LARGE_GAP = 4096  # characters, from which a marker gives the size
NAMED = (
    Why.PASS,
    Why.LIBRARY,
    Why.ROUTINE,
    Why.ALIKE,
    Why.SAME_CAUSE,
    Why.MARKUP,
)  # a marker says these
COUNTED = (Why.ALIKE, Why.SAME_CAUSE)


class Page:
    def __init__(
        self, lines: list[Line], total: int, stored: int, given_up: Container[Line] = ()
    ) -> None:
        """`total` lines were printed, of which the store holds the first `stored`."""
        self.parts: list[str] = []
        self.gaps: list[Span] = []
        self.stored = stored
        self.start = 1  # the first line that is neither shown nor marked yet
        self.notes: list[str] = []
        self.count = ""  # the note under the last line, which a gap's marker can take in
        self.left_out: list[Line] = []  # those of the open gap that are at hand
        self.is_counting = True  # the marker that stands for counted lines is on the page
        for line in lines:
            if line.heading.startswith("[cut "):
                self.is_counting = line not in given_up
            if line not in given_up:
                self.add(line)
            elif self.notes:  # which are not true of this line
                self.close_gap(line.number - 1)
        self.close_gap(total)

    def add(self, line: Line) -> None:
        if line.follows_counted and self.is_counting:
            self.leave_out(self.start, line.number - 1)
        if line.shown is None and not (line.counted and self.is_counting):
            self.notes += filter(None, [line.note])
            self.left_out.append(line)
            return
        self.close_gap(line.number - 1)
        self.parts += filter(None, [line.heading])
        if line.shown is not None:
            self.parts += [line.shown, f"[{line.note}]"] if line.note else [line.shown]
            self.count = line.note
        if line.shown is None or line.partial:
            self.leave_out(line.number, line.number)
        self.start = line.number + 1

    def close_gap(self, end: int) -> None:
        if self.start <= end:
            span = f"{self.start}-{end}" if self.start < end else f"{end}"
            if self.count and self.left_out and self.left_out[-1].reason in COUNTED:
                self.notes.insert(0, self.parts.pop()[1:-1])
            self.notes = self.notes or contents(self.left_out, end - self.start + 1)
            if end > self.stored:
                self.notes.append(f"not stored past line {self.stored}")
            self.parts.append(f"[cut {span}{': ' * bool(self.notes)}{'; '.join(self.notes)}]")
            self.leave_out(self.start, end)
        self.notes, self.left_out, self.count = [], [], ""

    def leave_out(self, start: int, end: int) -> None:
        if self.gaps and self.gaps[-1][1] + 1 >= start:
            start = self.gaps.pop()[0]
        if start <= end:
            self.gaps.append((start, end))
        self.start = end + 1

    def text(self) -> str:
        return "".join(part + "\n" for part in self.parts)


def contents(lines: list[Line], count: int) -> list[str]:
    """What a gap of `count` lines holds, if one word says it all, and its size if that is large."""
    if len(lines) < count:
        return [f"{count} lines"] * (count > 100)
    reasons = {line.reason for line in lines if line.text.strip()}
    if len(reasons) > 1 and reasons <= ROUTINE:
        reasons = {Why.ROUTINE}
    words = [reason.value for reason in NAMED if {reason} == reasons and count > 2]
    size = sum(len(line.text) + 1 for line in lines)
    words += [f"{size // 1024} KB"] * (size >= LARGE_GAP)
    return [", ".join(words)] if words else []


class Room:
    """What the client passes on uncut."""

    def __init__(self, size: int, rows: int | None, size_of: Callable[[bytes], int]) -> None:
        self.size, self.rows, self.size_of = size, rows, size_of

    def less(self, text: bytes, size: int = 0, rows: int = 0) -> Room:
        left = self.rows and max(self.rows - text.count(b"\n") - rows, 1)
        return Room(self.size - self.size_of(text) - size, left, self.size_of)

    def holds(self, text: bytes) -> bool:
        rows = text.count(b"\n") + (not text.endswith(b"\n"))
        return self.size_of(text) <= self.size and rows <= (self.rows or rows)


def fit(lines: list[Line], total: int, stored: int, room: Room, closing: int) -> Page:
    """Lay the lines out, giving up the least valuable and then the last until the client would
    cut nothing. `closing` is the size of the two lines that may follow a page with gaps."""
    page, tight = Page(lines, total, stored), room.less(b"", closing, 2)
    if (tight if page.gaps else room).holds(encode(page.text())):
        return page
    ranked = [line for line in lines if line.shown is not None or line.heading or line.note]
    ranked.sort(key=lambda line: (-value(line), line.number))

    def with_best(count: int) -> Page:
        return Page(lines, total, stored, set(ranked[count:]))

    most = bisect(list(accumulate(len(line.shown or "") for line in ranked)), tight.size)
    count = bisect(
        range(1, most + 1), False, key=lambda n: not tight.holds(encode(with_best(n).text()))
    )
    page = with_best(count)
    for line in ranked[count:]:
        line.cut(Why.OVER_CAP)
    return page


def clip_to_fit(lines: list[Line], room: Room) -> None:
    """Shorten the lines that would not fit even alone."""
    for line in lines:
        if line.shown and len(line.shown) > room.size // 4:
            size = room.size_of(encode(line.shown))
            if size > room.size - 60:
                line.clip(max(room.size, 0) // 2 * len(line.shown) // size)


def value(line: Line) -> int:
    """What was asked for outranks a report's context, and a heading outlasts its lines."""
    return max(line.worth, Worth.PINNED * line.pinned, Worth.HEADING * bool(line.heading))


def first_over_cap(lines: list[Line]) -> int | None:
    """The first line of a read that the cap has kept from the reader."""
    for expected, line in enumerate(lines, 1):
        if line.exact and (line.number > expected or line.reason is Why.OVER_CAP):
            return expected
    return None
