"""Decide when a command that runs on has printed something that can't wait."""

from __future__ import annotations

import time

from shellwrap.engine.segment import Segment
from shellwrap.shaping import forms, marks, templates
from shellwrap.shaping.job import SHARED_BUDGET
from shellwrap.shaping.lines import decode
from shellwrap.shaping.marks import Mark
from shellwrap.shell.intent import Kind, Step

LOOK = 0.75  # seconds between looks at new output, and from news to its flush
FIRST = 2.0  # a command that ends sooner is shaped in one piece
QUIET, LONG_QUIET = 2.0, 10.0  # silence before a flush, within the shared budget and past it
HEARTBEAT = 60.0  # some clients kill a command that stays silent
MAX_KINDS = 5_000
FEW_KINDS = 40  # while a service prints no more, a line of a new kind may be its ready line
FLOOD = 20  # lines to a kind
SAME_DIGITS = bytes.maketrans(b"23456789", b"11111111")
BUSY = (Mark.PASS, Mark.PROGRESS)


class Pace:
    def __init__(self, started: float, steps: list[Step]) -> None:
        self.started = self.looked = self.flushed = started
        self.is_looking = False
        self.due: float | None = None
        self.kinds: set[str] = set()
        self.news: set[str] = set()
        self.lines = 0
        self.has_novelty = False  # a line of a new kind is waiting
        self.may_serve = any(step.kind is Kind.OTHER for step in steps)
        self.spent = 0

    def wants_look(self) -> bool:
        now = time.monotonic()
        if now - self.started >= FIRST - LOOK and now - self.looked >= LOOK:
            self.looked, self.is_looking = now, True
        return self.is_looking

    def look(self, fresh: bytes) -> None:
        """A ready line, or an error of a kind not seen before, makes a flush due. So does, in
        any language, a line of a new kind amid a flood of few kinds."""
        lines = fresh.translate(SAME_DIGITS).split(b"\n")
        self.lines += len(lines)
        texts = {templates.numberless(decode(line[: marks.LONGEST])) for line in set(lines)}
        has_news = sum(map(self.is_news, sorted(texts)))
        self.has_novelty &= self.may_serve and len(self.kinds) <= FEW_KINDS
        if has_news or (self.has_novelty and self.lines > FLOOD * len(self.kinds)):
            self.due = self.due or time.monotonic() + LOOK

    def is_news(self, text: str) -> bool:
        lower = text.lower()
        if len(self.kinds) <= FEW_KINDS and (kind := templates.skeleton(text)) not in self.kinds:
            self.kinds.add(kind)
            self.has_novelty |= bool(kind)
            self.may_serve &= marks.mark(text) not in BUSY
        is_alarm = marks.READY.search(lower) or marks.ALARM.search(lower)
        if not (is_alarm or forms.TROUBLE.search(lower)):
            return False
        if (kind := templates.skeleton(text)) in self.news or len(self.news) >= MAX_KINDS:
            return False
        mark = marks.mark(text)
        if mark is Mark.PASS or (not is_alarm and mark in (Mark.WARNING, Mark.PROGRESS)):
            return False
        self.news.add(kind)
        return True

    def is_due(self, segment: Segment, last_output: float) -> bool:
        if self.is_looking:
            self.is_looking = False
            self.look(segment.fresh())
        now = time.monotonic()
        patience = QUIET if self.spent < SHARED_BUDGET or self.has_novelty else LONG_QUIET
        has_news = self.due is not None and now >= self.due
        return has_news or now - last_output >= patience or now - self.flushed >= HEARTBEAT

    def note_flush(self, spent: int) -> None:
        """`spent` counts the tokens of every segment so far."""
        self.spent, self.flushed = spent, time.monotonic()
        self.due, self.has_novelty = None, False
