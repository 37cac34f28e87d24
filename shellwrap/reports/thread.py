"""One agent's events, gathered into contexts, with its shell output replayed through shellwrap."""

from __future__ import annotations

from collections.abc import Callable

from shellwrap.api import Session
from shellwrap.clients.transcripts.events import (
    Compaction,
    Event,
    Loaded,
    Origin,
    Reply,
    Result,
    Run,
    ToolCall,
    Usage,
)
from shellwrap.config.settings import Config
from shellwrap.reports.leaks import Context, Step
from shellwrap.tokens import estimate

Watcher = Callable[[Step, Run], None]


class Thread:
    def __init__(
        self, origin: Origin, seen: set[int], config: Config | None, watch: Watcher | None = None
    ) -> None:
        """`seen` is shared by all files, since a resumed or forked session copies its history.
        Without `config` nothing is replayed."""
        self.origin = origin
        self.seen = seen
        self.config = config
        self.watch = watch
        self.session = Session()
        self.contexts = [Context(origin.client)]
        self.replies: dict[str, tuple[float, Context, int]] = {}
        self.call_times: list[float] = []
        self.waiting: dict[str, tuple[ToolCall, int]] = {}
        self.loaded: dict[str, str] = {}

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
        elif isinstance(event, Compaction):
            context.lines.clear()
            self.contexts.append(Context(origin.client))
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
            _, context, turn = self.replies[reply.id]
            context.usages[turn] = max(context.usages[turn], reply.usage, key=sum)
        elif self.is_new(reply.id):
            name = reply.id or f"unnamed {len(self.replies)}"
            self.replies[name] = self.origin.at, context, len(context.usages)
            context.usages.append(reply.usage)

    def call(self, call: ToolCall, context: Context) -> None:
        if self.is_new(call.id, call.tool, call.subject):
            turn = len(context.usages) - (not call.usage_follows)
            context.calls_in_turn[turn] += 1
            self.waiting[call.id] = call, turn
            self.call_times.append(self.origin.at)

    def result(self, result: Result, context: Context) -> None:
        if result.call_id not in self.waiting:
            return
        call, turn = self.waiting.pop(result.call_id)
        step = Step(call, self.origin, turn, result)
        if self.config and step.command and result.run:
            step.saved = self.replay(step, result.run)
        context.add(step, result)
        if self.watch and result.run:
            self.watch(step, result.run)

    def replay(self, step: Step, run: Run) -> int:
        if "shellwrap recall " in step.command + run.output[-300:]:
            return 0  # shellwrap has been here already
        output = run.output.encode()
        shaped = self.session.shape(
            output,
            command=step.command,
            exit_code=run.exit_code,
            config=self.config,
            secrets=(),
            store=False,
        )
        return max(min(step.tokens, estimate(output)) - estimate(shaped.data), 0)

    def usages(self) -> list[tuple[float, Usage]]:
        return [(at, context.usages[turn]) for at, context, turn in self.replies.values()]
