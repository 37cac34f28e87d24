"""Print the chosen lines, with a marker at each gap."""

from __future__ import annotations

from shellwrap.shaping.lines import MARKER_TOKENS, Line, tokens

Span = tuple[int, int]  # line numbers, inclusive


class Page:
    def __init__(self, lines: list[Line], total: int, stored: int) -> None:
        """`total` lines were printed, of which the store holds the first `stored`."""
        self.parts: list[str] = []
        self.gaps: list[Span] = []
        self.stored = stored
        self.start = 1  # the first line that is neither shown nor marked yet
        self.notes: list[str] = []
        for line in lines:
            self.add(line)
        self.close_gap(total)

    def add(self, line: Line) -> None:
        if line.follows_counted:
            self.leave_out(self.start, line.number - 1)
        if line.shown is None and not line.counted:
            self.notes += filter(None, [line.note])
            return
        self.close_gap(line.number - 1)
        self.parts += filter(None, [line.heading])
        if line.shown is not None:
            self.parts += [line.shown, f"[{line.note}]"] if line.note else [line.shown]
        if line.shown is None or line.partial:
            self.leave_out(line.number, line.number)
        self.start = line.number + 1

    def close_gap(self, end: int) -> None:
        if self.start <= end:
            span = f"{self.start}-{end}" if self.start < end else f"{end}"
            if end > self.stored:
                self.notes.append(f"not stored past line {self.stored}")
            self.parts.append(f"[cut {span}{': ' * bool(self.notes)}{'; '.join(self.notes)}]")
            self.leave_out(self.start, end)
        self.notes = []

    def leave_out(self, start: int, end: int) -> None:
        if self.gaps and self.gaps[-1][1] + 1 >= start:
            start = self.gaps.pop()[0]
        if start <= end:
            self.gaps.append((start, end))
        self.start = end + 1

    def text(self) -> str:
        return "".join(part + "\n" for part in self.parts)


def fill_small_gaps(lines: list[Line]) -> None:
    """A marker never outweighs its gap."""
    gap: list[Line] = []
    last = 0
    for line in [*lines, None]:
        if line and line.shown is None and not line.counted:
            gap.append(line)
            continue
        is_whole = gap and (line.number if line else gap[-1].number + 1) - last - 1 == len(gap)
        if is_whole and len(gap) < 12 and not any(member.reason[:4] == "drop" for member in gap):
            text = "\n".join(member.text[:200] for member in gap)
            if tokens(text) <= MARKER_TOKENS + 4 + tokens("".join(m.note for m in gap)):
                for member in gap:
                    member.keep("shorter than its marker")
                    member.note = ""
        gap, last = [], line.number if line else 0


def fit(lines: list[Line], total: int, stored: int, cap: int, line_cap: int | None) -> Page:
    """Lay the lines out, giving up the last unpinned ones until the client would cut nothing."""
    for line in lines:
        if len(line.shown or "") > cap - 200:
            line.clip(cap // 2)
    for spare_pinned in (True, True, True, False, False, False):
        page = Page(lines, total, stored)
        chars = len(page.text()) - cap
        rows = len(page.parts) - line_cap if line_cap else 0
        if chars <= 0 and rows <= 0:
            break
        chars, rows = chars + 60, rows + 2
        for line in reversed(lines):
            if chars <= 0 and rows <= 0:
                break
            if spare_pinned and line.pinned:
                chars, rows = chars + 20, rows + 1  # the marker of the gap below it
            elif line.shown is not None or (line.heading and not spare_pinned):
                chars -= len(line.shown or "") + len(line.heading) + len(line.note) + 1
                rows -= 1
                line.cut(OVER_CAP)
                line.heading, line.note, line.counted = "", "", False
    else:
        page = Page(lines, total, stored)
    return page


OVER_CAP = "over the client's cap"
