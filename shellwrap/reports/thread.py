"""One agent's events, gathered into contexts, with its shell output replayed through shellwrap."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from shellwrap.api import Session
from shellwrap.clients.transcripts.events import (
    Compaction,
    Event,
    Loaded,
    Origin,
    Reply,
    Result,
    Run,
    Text,
    ToolCall,
)
from shellwrap.config.settings import Config
from shellwrap.history.usage import Usage
from shellwrap.reports.leaks import Context, Step
from shellwrap.reports.script import Script
from shellwrap.tokens import estimate

Watcher = Callable[[Step, Run], None]


class Billed(NamedTuple):
    at: float
    model: str
    usage: Usage


class Thread:
    def __init__(
        self, origin: Origin, seen: set[int], config: Config, watch: Watcher | None = None
    ) -> None:
        """`seen` is shared by all files, since a resumed or forked session copies its history."""
        self.origin = origin
        self.seen = seen
        self.config = config
        self.watch = watch
        self.session = Session()
        self.contexts = [Context()]
        self.replies: dict[str, tuple[float, str, Context, int]] = {}
        self.call_times: list[float] = []
        self.waiting: dict[str, tuple[ToolCall, int]] = {}
        self.loaded: dict[str, str] = {}
        self.script = Script(origin.usage_follows)

    def add(self, origin: Origin, event: Event) -> None:
        self.origin, context = origin, self.contexts[-1]
        if isinstance(event, Reply):
            self.reply(event, context)
        elif isinstance(event, ToolCall):
            self.call(event, context)
        elif isinstance(event, Result):
            self.result(event, context)
        elif isinstance(event, Loaded):
            self.loaded[event.name] = event.text
        elif isinstance(event, Text):
            if self.is_new(event.text, str(origin.at), origin.subagent):
                self.script.add({"text": event.text}, event.by_model)
        elif isinstance(event, Compaction):
            self.script.compact()
            context.lines.clear()
            self.contexts.append(Context())
            self.session = Session()
            self.waiting = {name: (call, -1) for name, (call, _) in self.waiting.items()}
        else:
            context.previous = None

    def is_new(self, name: str, *details: str) -> bool:
        """What has no name can't be told to be a copy."""
        key = hash((name, *details))
        new = not name or key not in self.seen
        self.seen.add(key)
        return new

    def reply(self, reply: Reply, context: Context) -> None:
        if reply.id in self.replies:
            *_, context, turn = self.replies[reply.id]
            context.usages[turn] = max(context.usages[turn], reply.usage, key=sum)
        elif self.is_new(reply.id):
            name = reply.id or f"unnamed {len(self.replies)}"
            self.replies[name] = self.origin.at, reply.model, context, len(context.usages)
            context.usages.append(reply.usage)
            self.script.reply(len(self.replies) - 1)

    def call(self, call: ToolCall, context: Context) -> None:
        if self.is_new(call.id, call.tool, call.subject):
            turn = len(context.usages) - (not self.origin.usage_follows)
            context.calls_in_turn[turn] += 1
            self.waiting[call.id] = call, turn
            self.call_times.append(self.origin.at)
            self.script.add({"call": call.id, "tool": call.tool, "input": call.input}, True)

    def result(self, result: Result, context: Context) -> None:
        if result.call_id not in self.waiting:
            return
        call, turn = self.waiting.pop(result.call_id)
        step = Step(call, self.origin, turn, result)
        item = {"result": call.id, "text": result.text, "error": result.failed}
        if step.command and result.run:
            shaped = self.shaped(step, result.run)
            before = min(step.tokens, estimate(result.run.output.encode()))
            step.saved = max(before - estimate(shaped.encode()), 0)
            if step.saved:
                item["shaped"] = swapped(result.text, result.run.output, shaped)
        self.script.add(item, by_model=False)
        context.add(step, result)
        if self.watch and result.run:
            self.watch(step, result.run)

    def shaped(self, step: Step, run: Run) -> str:
        if "shellwrap recall " in step.command + run.output[-300:]:
            return run.output  # shellwrap has been here already
        return self.session.shape(
            run.output.encode(),
            command=step.command,
            exit_code=run.exit_code,
            config=self.config,
            secrets=(),
            store=False,
        ).text

    def model(self) -> str:
        """The one that made most of the calls."""
        names = Counter(model for _, model, _, _ in self.replies.values() if model)
        return max(names, key=names.__getitem__, default="")

    def billed(self) -> list[Billed]:
        usual = self.model()
        return [
            Billed(at, model or usual, context.usages[turn])
            for at, model, context, turn in self.replies.values()
        ]


def swapped(result: str, output: str, shaped: str) -> str:
    """The result with `shaped` for its output, which stands plainly or within JSON."""
    if output in result:
        return result.replace(output, shaped, 1)
    output, shaped = (json.dumps(text, ensure_ascii=False)[1:-1] for text in (output, shaped))
    return result.replace(output, shaped, 1)
