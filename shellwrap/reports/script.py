"""Sort what one agent said and was given into its model calls, for the replay."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field

from shellwrap.history.formats import Json
from shellwrap.history.usage import Usage
from shellwrap.reports.replay.turns import Turn

MAX_CALLS = 6000  # the latest are replayed, so that time and memory stay bounded
MAX_CONTEXT = 2_000_000  # tokens; a record of more is damaged


@dataclass
class Draft:
    fresh: bool = False
    given: list[Json] = field(default_factory=list)
    said: list[Json] = field(default_factory=list)
    number: int | None = None  # among the agent's model calls, once its usage has come


class Script:
    def __init__(self, usage_follows: bool) -> None:
        self.usage_follows = usage_follows
        self.drafts: deque[Draft] = deque(maxlen=MAX_CALLS)
        self.next = Draft(fresh=True)

    def add(self, item: Json, by_model: bool) -> None:
        if not by_model:
            self.next.given.append(item)
            return
        if not self.drafts or (self.usage_follows and not self.awaits_usage()):
            self.begin()
        self.drafts[-1].said.append(item)

    def reply(self, number: int) -> None:
        if not self.awaits_usage():
            self.begin()
        self.drafts[-1].number = number

    def compact(self) -> None:
        self.next = Draft(fresh=True)

    def awaits_usage(self) -> bool:
        return bool(self.drafts) and self.drafts[-1].number is None

    def begin(self) -> None:
        self.drafts.append(self.next)
        self.next = Draft()

    def turns(self, billed: list[tuple[float, Usage]], since: float) -> list[Turn]:
        turns: list[Turn] = []
        asked: set[str] = set()
        for draft in self.drafts:
            if draft.number is None or billed[draft.number][0] < since:
                continue
            at, usage = billed[draft.number]
            context = min(usage.context, MAX_CONTEXT)
            # A rewind or a clearing leaves no line of its own.
            fresh = draft.fresh or not turns or context < turns[-1].context / 2
            if fresh:
                asked = set()
            given = [
                item if item.get("result") in asked else {"text": item["text"]}
                for item in draft.given
            ]
            asked.update(item["call"] for item in draft.said if "call" in item)
            turns.append(Turn(at, fresh, given, draft.said, context, usage.output))
        return turns
