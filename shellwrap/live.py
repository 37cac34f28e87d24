"""Decide when a command that runs on has printed something that can't wait."""

from __future__ import annotations

import time

from shellwrap.shaping import marks, templates
from shellwrap.shaping.lines import decode

LOOK = 0.75  # seconds between looks at new output, and from news to its flush
FIRST = 2.0  # a command that ends sooner is shaped in one piece
QUIET, LONG_QUIET = 2.0, 10.0  # silence before a flush, within the shared budget and past it
HEARTBEAT = 60.0  # some clients kill a command that stays silent
SHARED_BUDGET = 600  # tokens
MAX_NEWS = 1_000


class Pace:
    def __init__(self, started: float) -> None:
        self.started = self.looked = self.flushed = started
        self.due: float | None = None
        self.news: set[str] = set()
        self.spent = 0

    def wants_look(self) -> bool:
        now = time.monotonic()
        if now - self.started < FIRST - LOOK or now - self.looked < LOOK:
            return False
        self.looked = now
        return True

    def look(self, fresh: bytes) -> None:
        """A ready line, or an error of a kind not seen before, makes a flush due."""
        texts = {templates.numberless(line[: marks.LONGEST]) for line in decode(fresh).split("\n")}
        for text in texts:
            lower = text.lower()
            if marks.READY.search(lower) or marks.ALARM.search(lower):
                kind = templates.skeleton(text)
                is_pass = marks.mark(text) is marks.Mark.PASS
                if kind not in self.news and len(self.news) < MAX_NEWS and not is_pass:
                    self.news.add(kind)
                    self.due = self.due or time.monotonic() + LOOK

    def is_due(self, last_output: float) -> bool:
        now = time.monotonic()
        patience = QUIET if self.spent < SHARED_BUDGET else LONG_QUIET
        has_news = self.due is not None and now >= self.due
        return has_news or now - last_output >= patience or now - self.flushed >= HEARTBEAT

    def note_flush(self, tokens: int) -> None:
        self.spent += tokens
        self.flushed, self.due = time.monotonic(), None
