"""What each lever would have taken off the bill of the latest conversations."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from shellwrap.config.settings import Config
from shellwrap.history.conversation import History
from shellwrap.history.formats import Json
from shellwrap.history.models import HOUR, Model
from shellwrap.reports.replay.play import Provide, Replay, Send, directly
from shellwrap.reports.replay.provider import Provider
from shellwrap.reports.replay.turns import Turn, scaled
from shellwrap.reports.script import MAX_CALLS
from shellwrap.reports.sheets import Report
from shellwrap.tokens import estimate

Sums = defaultdict[str, float]

LEVERS = ("shell", "wrap", "window")
COMMANDS = {
    "shell": "shellwrap init {client}",
    "wrap": "shellwrap wrap {client}",
    "window": "shellwrap init {client} --window {size}k",
}
WINDOWS = (100_000, 150_000, 200_000, 300_000, 400_000, 600_000)
HEADROOM = {"claude": 33_000}  # tokens below its window at which a client compacts
WORTHWHILE = 0.01  # of the bill
# A summary loses more than the replay can see, so each must pay for that too.
SUMMARY_MARGIN = 30_000  # input tokens: about five more calls
CLAUDE_TTL = 300  # seconds, unless its usage shows an hour


class Conversation(NamedTuple):
    client: str
    model: Model
    caches_for_an_hour: bool
    turns: list[Turn]


class Sample:
    """The latest conversations, up to a number of model calls."""

    def __init__(self) -> None:
        self.conversations: deque[Conversation] = deque()
        self.calls = 0

    def add(self, conversation: Conversation) -> None:
        self.conversations.append(conversation)
        self.calls += len(conversation.turns)
        while self.calls > MAX_CALLS:
            self.calls -= len(self.conversations.popleft().turns)

    def latest(self) -> list[Conversation]:
        return [conversation for conversation in self.conversations if conversation.turns]


class Outcome(NamedTuple):
    client: str
    model: Model
    cost: float
    calls: int
    summaries: int


def report(conversations: Iterable[Conversation], config: Config, levers: Sequence[str]) -> Report:
    """Models weigh by their prices if all are known, and else alike."""
    trials: defaultdict[str | int, list[Outcome]] = defaultdict(list)
    for conversation in conversations:
        for name, outcome in outcomes(conversation, config, levers):
            trials[name].append(outcome)
    plain = trials.pop("plain", [])
    is_priced = all(one.model.dollars is not None for one in plain)

    def added(found: list[Outcome], client: str) -> Sums:
        sums: Sums = defaultdict(float)
        for one in (one for one in found if one.client == client):
            price = (one.model.in_dollars(1) or 0) if is_priced else 1
            sums["cost"] += one.cost * price
            sums["margin"] += one.summaries * SUMMARY_MARGIN * price
            sums["calls"] += one.calls
            sums["summaries"] += one.summaries
        return sums

    bills = {client: added(plain, client) for client in Counter(one.client for one in plain)}
    whole = sum(bill["cost"] for bill in bills.values()) or 1
    by_client = {}
    for client, bill in bills.items():
        sums = {name: added(found, client) for name, found in trials.items()}
        by_client[client] = {
            "share_of_bill": round(bill["cost"] / whole, 4),
            **{lever: row(lever, client, bill, sums) for lever in levers},
        }
    return {
        **{lever: combined(lever, by_client) for lever in levers},
        "command": best_command(by_client, levers),
        "conversations": len(plain),
        "model_calls": sum(one.calls for one in plain),
        "by_client": by_client,
    }


def outcomes(
    conversation: Conversation, config: Config, levers: Sequence[str]
) -> Iterator[tuple[str | int, Outcome]]:
    client, model, for_an_hour, turns = conversation
    count = scaled(cache(lambda text: estimate(text.encode())), turns)
    ttl = (HOUR if for_an_hour else CLAUDE_TTL) if client == "claude" else model.ttl

    def play(turns: list[Turn], send: Send = directly, window: int = 0) -> Outcome:
        replay = Replay(Provider(model, ttl, count), client == "claude", send, window)
        replay.play(turns)
        return Outcome(client, model, replay.provider.cost, replay.provider.calls, replay.summaries)

    yield "plain", (plain := play(turns))
    if "shell" in levers:
        yield "shell", play([turn._replace(given=list(map(shown, turn.given))) for turn in turns])
    if "wrap" in levers:
        yield "wrap", play(turns, through_history(config))
    peak = max(turn.context for turn in turns)
    for window in WINDOWS if "window" in levers else ():
        limit = window - HEADROOM.get(client, 0)
        yield window, play(turns, window=limit) if peak > limit else plain


def shown(item: Json) -> Json:
    return item | {"shown": item["shaped"]} if "shaped" in item else item


def through_history(config: Config) -> Send:
    history = History(config=config, secrets=(), store=False, frozen=True)

    def send(request: Json, at: float, provide: Provide) -> None:
        history.observe(provide(history.rewrite(request, at=at))["usage"])

    return send


def row(lever: str, client: str, bill: Sums, trials: dict[str | int, Sums]) -> Report:
    window = best_window(bill, trials) if lever == "window" else 0
    sums = trials.get(window or lever, bill)
    found: Report = {
        "saved": round(1 - sums["cost"] / bill["cost"], 4) if bill["cost"] else 0,
        "extra_calls": int(sums["calls"] - bill["calls"]),
        "command": COMMANDS[lever].format(client=client, size=window // 1000),
    }
    if lever == "window":
        found |= {"tokens": window or None, "summaries": int(sums["summaries"])}
        found["command"] = found["command"] if window else None
    return found


def best_window(bill: Sums, trials: dict[str | int, Sums]) -> int:
    """0 if none is worth its summaries."""
    costs = {size: trials[size]["cost"] + trials[size]["margin"] for size in reversed(WINDOWS)}
    best = min(costs, key=costs.__getitem__)
    return best if costs[best] < bill["cost"] * (1 - WORTHWHILE) else 0


def combined(lever: str, by_client: dict[str, Report]) -> Report:
    """Over all clients, with the setting of the one that gains most."""
    gains = [
        (part[lever]["saved"] * part["share_of_bill"], part[lever]) for part in by_client.values()
    ]
    leading = max(gains, key=lambda gain: gain[0], default=(0, {"command": None}))[1]
    counts = ["extra_calls", *["summaries"] * (lever == "window")]
    return {
        **leading,
        "saved": round(sum(gain for gain, _ in gains), 4),
        **{name: sum(found[name] for _, found in gains) for name in counts},
    }


def best_command(by_client: dict[str, Report], levers: Sequence[str]) -> str | None:
    gains: dict[str, float] = {
        part[lever]["command"]: part[lever]["saved"] * part["share_of_bill"]
        for part in by_client.values()
        for lever in levers
        if part[lever]["saved"] > 0
    }
    return max(gains, key=gains.__getitem__, default=None)
