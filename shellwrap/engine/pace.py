"""Decide when a command that runs on has printed something that can't wait."""

from __future__ import annotations

import re

# Seconds for which output may wait. Each leaves time to shape it within the promised 3 and 10.
URGENT, ROUTINE = 2.4, 9.0
QUIET = 2.0  # seconds of silence that bring a flush, and after which a display has stopped
PAUSE = 0.25  # in the last QUIET seconds this will do, so that a report is not cut in two
LONGEST_DEFERRAL = 60.0  # seconds for which notes of progress stand in for a test run's output
MAX_NEWS = 8  # flushes; each costs a footer, and splits what belongs together
MAX_LOOK = 256 * 1024  # bytes that are searched for news between two ticks
FEW_KINDS = 40  # while a service prints no more, a line of a new kind may be its ready line
MAX_KINDS = 1_000
FLOOD = 20  # lines to a kind
LONGEST = 200  # bytes of a line that are looked at
NEWS = re.compile(
    rb"(?i)\b(?:listening|serving|ready (?:in|on|to)|running (?:on|at))\b|localhost:"
    rb"|(?:error|exception|fatal|panic): "
)
REDRAW = re.compile(rb"\r(?!\n)|\x08|\x1b\[\d*[AFG]")
MAX_FRAME = 16 * 1024  # bytes
VARIABLE = re.compile(rb"\S*[/:._=]\S+")  # a path, address or setting
DIGITS = b"0123456789"


class Pace:
    def __init__(self, first_output: float, data: bytes) -> None:
        self.deadline: float | None = first_output + URGENT  # for the output that is waiting
        self.last_output = first_output
        self.line_started: float | None = None  # of the unfinished line
        self.redrawn_at = float("-inf")
        self.has_shown_display = False  # with the last flush
        self.is_urgent = True
        self.news_left = MAX_NEWS
        self.kinds: set[bytes] = set()
        self.news: set[bytes] = set()
        self.lines = self.looked = 0
        self.note_output(data, first_output)

    def note_output(self, data: bytes, now: float) -> None:
        self.last_output = now
        self.redrawn_at = now if REDRAW.search(data[-MAX_FRAME:]) else self.redrawn_at
        if self.line_started is None or b"\n" in data:
            self.line_started = None if data.endswith(b"\n") else now
        self.deadline = self.deadline or now + ROUTINE
        data = data[: MAX_LOOK - self.looked]
        self.looked += len(data)
        if self.news_left and self.is_news(data) and now + URGENT < self.deadline:
            self.deadline, self.is_urgent = now + URGENT, True
            self.news_left -= 1

    def is_news(self, data: bytes) -> bool:
        """A ready line or an error that was not seen before or, in any language, a line of a new
        kind amid a flood of few kinds."""
        kinds, news = len(self.kinds), len(self.news)
        is_flood = self.lines > FLOOD * kinds
        self.lines += data.count(b"\n")
        for line in {line[:LONGEST] for line in data.translate(None, DIGITS).split(b"\n")[:-1]}:
            if len(self.kinds) <= FEW_KINDS:
                self.kinds.add(VARIABLE.sub(b"", line))
            if len(self.news) < MAX_KINDS and NEWS.search(line):
                self.news.add(VARIABLE.sub(b"", line))
        return news < len(self.news) or (is_flood and kinds < len(self.kinds) <= FEW_KINDS)

    def is_drawing(self, now: float) -> bool:
        return now - self.redrawn_at < QUIET

    def is_late(self, now: float) -> bool:
        """Call it on each tick."""
        self.looked = 0
        is_pause = not self.is_urgent and now - self.last_output >= PAUSE
        return self.deadline is not None and now >= self.deadline - QUIET * is_pause

    def is_quiet(self, has_display: bool, now: float) -> bool:
        """A display that pauses between its frames is not shown at each pause."""
        is_slow_display = has_display and self.has_shown_display
        return self.deadline is not None and now - self.last_output >= QUIET and not is_slow_display

    def ends_deferral(self, since: float, now: float) -> bool:
        """A run that stalls may be killed, and what it printed must be out by then."""
        return now - self.last_output >= ROUTINE or now - since >= LONGEST_DEFERRAL

    def note_everything_shown(self, had_display: bool) -> None:
        self.deadline = self.line_started = None
        self.is_urgent, self.has_shown_display = False, had_display

    def note_lines_shown(self, holds_display: bool, now: float) -> None:
        """An unfinished line is still waiting, and so are the rows of a display."""
        since = self.line_started
        if holds_display:
            since = min(self.redrawn_at, since or now)
        self.deadline = None if since is None else since + ROUTINE
        self.is_urgent = False
