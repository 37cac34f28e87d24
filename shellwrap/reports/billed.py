"""What providers billed for the calls that went through the proxy: its record, sums and wording."""

from __future__ import annotations

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from operator import add
from typing import NamedTuple

from shellwrap.config.settings import Config
from shellwrap.history.models import model_named
from shellwrap.history.usage import Usage
from shellwrap.reports import words
from shellwrap.reports.sheets import Line, Report, Sheet
from shellwrap.store import ledger

SUFFIX = ".calls"
FOOTNOTE = "The proxy's usage is as billed, at list prices; its net saving is an estimate."


class Call(NamedTuple):
    conversation: str
    model: str
    usage: Usage
    saved: float = 0  # in input tokens; negative for a batch or a recall


def record(call: Call) -> None:
    """Beside the ledger, and as little able to fail a request as that is a command."""
    at = time.time()
    row = [round(at, 3), call.conversation, call.model, call.usage, round(call.saved, 1)]
    ledger.append(json.dumps(row).encode(), at, SUFFIX)


def calls(since: float = 0) -> Iterator[Call]:
    for line in ledger.lines(since, SUFFIX):
        try:
            at, conversation, model, usage, saved = json.loads(line)
            if at >= since:
                yield Call(str(conversation), str(model), Usage(*map(int, usage)), float(saved))
        except (ValueError, TypeError):
            continue  # left unfinished by a kill or a full disk


class Totals:
    """Costs are in input tokens. Money is None unless every model's price is known."""

    def __init__(self, calls: Iterable[Call] = (), config: Config | None = None) -> None:
        self.conversations: set[str] = set()
        self.calls, self.usage = 0, Usage()
        self.cost = self.saved = 0.0
        self.dollars: float | None = 0.0
        self.saved_dollars = 0.0
        self.model = cache(partial(model_named, config=config))
        for call in calls:
            self.add(call)

    def add(self, call: Call) -> None:
        model = self.model(call.model)
        cost = model.cost(call.usage)
        self.conversations.add(call.conversation)
        self.calls += 1
        self.usage = Usage(*map(add, self.usage, call.usage))
        self.cost += cost
        self.saved += call.saved
        dollars = model.in_dollars(cost)
        self.dollars = None if dollars is None or self.dollars is None else self.dollars + dollars
        self.saved_dollars += model.in_dollars(call.saved) or 0

    @property
    def hit_share(self) -> float:
        return words.share(self.usage.cache_read, self.usage.context)

    def report(self) -> Report:
        saved, cost = self.saved, self.cost
        if self.dollars:
            saved, cost = self.saved_dollars, self.dollars
        return {
            "calls": self.calls,
            "conversations": len(self.conversations),
            "usage": {f"{name}_tokens": tokens for name, tokens in self.usage._asdict().items()},
            "cache_hit_share": self.hit_share,
            "cost": round(self.cost),
            "dollars": None if self.dollars is None else round(self.dollars, 4),
            "saved": round(self.saved),
            "saved_dollars": None if self.dollars is None else round(self.saved_dollars, 4),
            "saved_share": words.share(saved, max(cost + saved, 0)),
        }


def report(found: Iterable[Call], config: Config) -> Report:
    total = Totals(config=config)
    models: defaultdict[str, Totals] = defaultdict(lambda: Totals(config=config))
    for call in found:
        total.add(call)
        models[call.model].add(call)
    ranked = sorted(models.items(), key=lambda item: -item[1].cost)
    return total.report() | {
        "by_model": [{"model": name, **part.report()} for name, part in ranked]
    }


def wording(row: Report) -> str:
    dollars = row["saved_dollars"]
    net = row["saved"] if dollars is None else dollars
    amount = words.priced(abs(row["saved"]), dollars and abs(dollars))
    amount += f" ({words.percent(abs(row['saved_share']))})"
    effect = f"saved about {amount}" if net > 0 else f"cost about {amount} more"
    return (
        f"{words.counted(row['calls'], 'call')} billed at "
        f"{words.priced(row['cost'], row['dollars'])}, "
        f"{words.percent(row['cache_hit_share'])} of the context from the cache; "
        f"shellwrap {effect if net else 'saved nothing'}."
    )


def sheet(summary: Report) -> Sheet:
    lines = [
        Line(
            words.label(row["model"]) or "(unknown)",
            [
                f"{row['calls']:,}",
                words.short(sum(row["usage"].values())),
                words.percent(row["cache_hit_share"]),
                "-" if row["dollars"] is None else words.money(row["dollars"]),
                words.percent(row["saved_share"]),
            ],
        )
        for row in summary["by_model"]
    ]
    return Sheet("Billed through the proxy", ["Calls", "Tokens", "Cached", "Cost", "Saved"], lines)
