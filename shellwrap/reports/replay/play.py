"""Replay a conversation through a tool, with the recalls and summaries that the tool causes."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from shellwrap.history.formats import Json
from shellwrap.reports.replay.client import SUMMARY, Client
from shellwrap.reports.replay.provider import Provider
from shellwrap.reports.replay.turns import Turn, unrecorded

Provide = Callable[[Json], Json]  # from a request to its reply's `usage` and `content`
Send = Callable[[Json, float, Provide], object]  # a tool: it gets the request and the time
Answer = tuple[list[Json], int]  # a reply's parts and its output tokens

RECALL_OUTPUT = 100  # tokens that the model writes to ask for something again


def directly(request: Json, at: float, provide: Provide) -> None:
    provide(request)


class Replay:
    """The agent does the recorded work. With `window`, its client compacts at that many tokens."""

    def __init__(
        self, provider: Provider, is_claude: bool, send: Send = directly, window: int = 0
    ) -> None:
        self.provider, self.is_claude, self.send, self.window = provider, is_claude, send, window
        self.number = self.summaries = self.recalls = 0
        self.has_recalled = False  # in this turn
        self.start(0)

    def start(self, base: float) -> None:
        self.client = Client(self.provider.model.name, self.is_claude, self.provider.ttl, base)

    def compact(self, at: float) -> None:
        self.call(at, lambda: ([], SUMMARY))
        self.client.compact()
        self.summaries += 1

    def served(self, request: Json) -> None:
        """For a subclass: `request` is the client's own, and the provider has just served it."""

    def play(self, turns: Sequence[Turn]) -> None:
        opaque = [*unrecorded(turns, self.provider.count), 0]
        for self.number, turn in enumerate(turns):
            self.has_recalled = False
            if turn.fresh:
                self.start(opaque[self.number])
            self.client.add("user", turn.given)
            if not turn.fresh and 0 < self.window < self.provider.context:
                self.compact(turn.at)
            self.take(turn, opaque[self.number + 1])

    def take(self, turn: Turn, thinking: float) -> None:
        def answer() -> Answer:
            if not self.has_recalled and (
                originals := self.client.sources.missed(turn.said, self.provider.seen)
            ):
                self.has_recalled = True
                return self.client.recall(originals), RECALL_OUTPUT
            return self.client.add("assistant", turn.said, thinking), turn.output

        self.call(turn.at, answer)
        if self.has_recalled:
            self.recalls += 1
            self.call(turn.at, answer)

    def call(self, at: float, answer: Callable[[], Answer]) -> None:
        def provide(sent: Json) -> Json:
            usage = self.provider.serve(sent, at)
            self.served(request)
            parts, output = answer()
            self.provider.cost += output * self.provider.model.output
            return {"usage": usage | {"output_tokens": output}, "content": parts}

        request = self.client.request()
        self.send(request, at, provide)
