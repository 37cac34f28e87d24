"""Follow one agent through a transcript, and find and price what it need not have paid for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from shellwrap.clients.transcripts.events import Origin, Result, ToolCall
from shellwrap.history.models import Model
from shellwrap.history.usage import Usage
from shellwrap.reports import commands
from shellwrap.reports.regret import ALLOWANCE
from shellwrap.tokens import estimate

SMALLEST = 100  # tokens; less is not worth reporting
REPEATED_SHARE = 0.8
RETRIES = 3  # the same failure this often is a loop
NAME = re.compile(r"[\w-]{4,}")
DIGITS = re.compile(r"\d+")
FIXES = {
    "big read": "Search first, then read only the lines needed.",
    "noisy command": "Narrow searches and queries, and use quiet flags.",
    "repeat": "Don't fetch again what is still in the context.",
    "retry loop": "After the same failure twice, change the approach.",
    "serial calls": "Make independent reads and searches in one turn.",
}


class Step:
    """A tool call with its result. Sizes are estimated tokens."""

    def __init__(self, call: ToolCall, origin: Origin, turn: int, result: Result) -> None:
        self.origin = origin
        self.turn = turn  # which of the context's model calls asked for it
        self.tool = call.tool
        self.subject = (result.run and result.run.command) or call.subject
        self.command = self.subject if call.kind == "shell" else ""
        self.kind = commands.kind(self.command) if self.command else call.kind
        self.tokens = estimate(result.text.encode())
        self.saved = 0  # by the replay
        self.leak = ""
        self.avoidable = 0

    @property
    def name(self) -> str:
        """Its kind of command, the file that it read, or else its tool."""
        if self.command:
            return commands.family(self.command)
        return (
            self.subject.removeprefix(f"{self.origin.cwd}/") if self.kind == "read" else self.tool
        )


class Priced(NamedTuple):
    step: Step
    later_calls: int
    rate: float  # of each token of the result, over its time in the context
    tax: float


class Context:
    """The calls of one agent between two compactions."""

    def __init__(self) -> None:
        self.usages: list[Usage] = []
        self.steps: list[Step] = []
        self.calls_in_turn: Counter[int] = Counter()
        self.lines: set[int] = set()
        self.failures: dict[str, tuple[int, int]] = {}
        self.previous: tuple[Step, str] | None = None  # unless the user has spoken since

    def add(self, step: Step, result: Result) -> None:
        repeated = self.repeated_share(result.text)
        excess = max(step.tokens - ALLOWANCE, step.saved)
        if self.attempt(step, result) >= RETRIES:
            step.leak, step.avoidable = "retry loop", step.tokens
        elif repeated >= REPEATED_SHARE and step.tokens >= SMALLEST:
            step.leak, step.avoidable = "repeat", max(round(step.tokens * repeated), excess)
        elif excess >= SMALLEST:
            step.leak = "big read" if step.kind == "read" else "noisy command"
            step.avoidable = excess
        elif self.previous and is_independent(step, *self.previous):
            step.leak = "serial calls"
        self.steps.append(step)
        self.previous = step, result.text

    def repeated_share(self, text: str) -> float:
        lines = text.split("\n")
        known = sum(len(line) + 1 for line in lines if hash(line) in self.lines)
        self.lines.update(map(hash, lines))
        return known / (len(text) + 1)

    def attempt(self, step: Step, result: Result) -> int:
        """How many times in a row this call has failed in this way."""
        call = f"{step.tool} {step.subject}"
        last, times = self.failures.pop(call, (0, 0))
        if not result.failed or not step.subject:
            return 0
        failure = hash(DIGITS.sub("", result.run.output if result.run else result.text))
        self.failures[call] = failure, times + 1 if failure == last else 1
        return self.failures[call][1]

    def priced(self, model: Model) -> Iterator[Priced]:
        write = write_price(self.usages, model)
        for step in self.steps:
            later = max(len(self.usages) - step.turn - 2, 0)  # the very next call is the write
            rate = write + model.cache_read * later
            wasted = self.wasted_turn(step) * model.cache_read
            yield Priced(step, later, rate, step.avoidable * rate + wasted)

    def wasted_turn(self, step: Step) -> int:
        """A model call made for nothing but a needless step reads the whole context again."""
        turns = {"retry loop": [step.turn], "serial calls": [step.turn - 1, step.turn]}
        alone = {self.calls_in_turn[turn] for turn in turns.get(step.leak, [])} == {1}
        if alone and 0 <= step.turn < len(self.usages):
            return self.usages[step.turn].context
        return 0


def write_price(usages: list[Usage], model: Model) -> float:
    """What these calls paid on average for a token that was new to the context."""
    new = Usage(*map(sum, zip(*usages, strict=True)))._replace(cache_read=0, output=0)
    return model.cost(new) / new.context if new.context else 1


def is_independent(step: Step, before: Step, answer: str) -> bool:
    """Whether a look-up took nothing from the one in the turn before, so could have joined it."""
    if step.turn != before.turn + 1 or step.subject == before.subject:
        return False
    if (before.kind, step.kind) not in {("read", "read"), ("read", "search"), ("search", "search")}:
        return False  # a read after a search takes its line numbers from it
    new = set(NAME.findall(step.subject)) - set(NAME.findall(before.subject))
    return new.isdisjoint(NAME.findall(answer))
