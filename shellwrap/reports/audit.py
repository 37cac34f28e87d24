"""Add up transcripts: what was billed, what leaked, and what a replay saves."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial

from shellwrap.clients.transcripts import files, stream
from shellwrap.clients.transcripts.events import Loaded
from shellwrap.config.settings import Config
from shellwrap.history.models import HOUR, model_named
from shellwrap.history.usage import Usage
from shellwrap.reports import leaks, loaded, masking, words
from shellwrap.reports.sheets import Report
from shellwrap.reports.thread import Billed, Thread, Watcher
from shellwrap.reports.what_if import Conversation, Sample, Sums

Weights = dict[tuple[str, str, str], tuple[int, float]]  # tokens and cost by client, name, section

TOP = 10
BILLED = ("input", "cache_write", "cache_read", "output")


class Audit:
    def __init__(
        self,
        config: Config,
        *,
        since: float = 0,
        earliest: float | None = None,
        project: str = "",
        watch: Watcher | None = None,
    ) -> None:
        """The time from `earliest` to `since` is read only to compare with.
        With `project`, only work in or below that folder counts."""
        self.config, self.project, self.watch = config, project, watch
        self.since, self.earliest = since, since if earliest is None else earliest
        self.seen: set[int] = set()
        self.skipped: Counter[str] = Counter()
        self.agents: Counter[str] = Counter()
        self.hours: defaultdict[int, Sums] = defaultdict(lambda: defaultdict(float))
        self.top: list[leaks.Priced] = []
        self.savers: defaultdict[str, Sums] = defaultdict(lambda: defaultdict(float))
        self.sections: Weights = {}
        self.parts: Weights = {}
        self.folders: set[str] = set()
        self.model = cache(partial(model_named, config=config))
        self.by_model: defaultdict[str, Sums] = defaultdict(lambda: defaultdict(float))
        self.sample = Sample()

    def read(self, file: files.Transcript, advance: Callable[[int], object]) -> None:
        threads: dict[tuple[str, str], Thread] = {}
        lines = files.lines(file.path, advance)
        for origin, event in stream.events(lines, str(file.path), file.written, self.skipped):
            in_time = origin.at >= self.earliest or isinstance(event, Loaded)
            if in_time and f"{origin.cwd}/".startswith(self.project and f"{self.project}/"):
                if (agent := (origin.client, origin.subagent)) not in threads:
                    threads[agent] = Thread(origin, self.seen, self.config, self.watch)
                threads[agent].add(origin, event)
        for thread in threads.values():
            self.add(thread)

    def sums(self, at: float) -> Sums:
        return self.hours[int((at - self.since) // HOUR)]

    def add(self, thread: Thread) -> None:
        calls, model = thread.billed(), self.model(thread.model())
        for call in calls:
            self.add_call(call)
        for at in thread.call_times:
            self.sums(at)["tool_calls"] += 1
        for context in thread.contexts:
            for priced in context.priced(model):
                self.add_step(priced)
        if any(call.at >= self.since for call in calls):
            self.agents["subagents" if thread.origin.subagent else "sessions"] += 1
            self.add_loaded(thread, calls)
            turns = thread.script.turns([(call.at, call.usage) for call in calls], self.since)
            for_an_hour = any(call.usage.cache_write_1h for call in calls)
            self.sample.add(Conversation(thread.origin.client, model, for_an_hour, turns))

    def add_call(self, call: Billed) -> None:
        model, sums = self.model(call.model), self.sums(call.at)
        for field, tokens in call.usage._asdict().items():
            name = field.removesuffix("_1h")
            sums[name] += tokens
            sums[f"{name} cost"] += model.cost(Usage(**{field: tokens}))
        cost = model.cost(call.usage)
        for target in [sums, self.by_model[call.model]] if call.at >= self.since else [sums]:
            target["model_calls"] += 1
            target["cost"] += cost
            target["dollars"] += model.in_dollars(cost) or 0
            target["unpriced"] += cost * (model.dollars is None)

    def add_step(self, priced: leaks.Priced) -> None:
        step = priced.step
        sums = self.sums(step.origin.at)
        sums["result tokens"] += step.tokens
        if priced.tax:
            sums[f"{step.leak} count"] += 1
            sums[f"{step.leak} tokens"] += step.avoidable
            sums[f"{step.leak} tax"] += priced.tax
        current = step.origin.at >= self.since
        if current and priced.tax:
            self.top = heapq.nlargest(TOP, [*self.top, priced], key=lambda leak: leak.tax)
        self.folders.add(step.origin.cwd)
        if step.command:
            for target in [sums, self.savers[step.name]] if current else [sums]:
                target["commands"] += 1
                target["shell tokens"] += step.tokens
                target["saved"] += step.saved
                target["saved cost"] += step.saved * priced.rate

    def add_loaded(self, thread: Thread, calls: list[Billed]) -> None:
        """No call's context is smaller than what is always loaded, which is cached first."""
        client = thread.origin.client
        floor = min((call.usage.context for call in calls if call.usage.context), default=0)
        rate = 0.0  # of one such token, over all of the calls
        for at, name, usage in calls:
            if at >= self.since and usage.context:
                model, cached = self.model(name), min(usage.cache_read / floor, 1)
                cost = cached * model.cache_read + (1 - cached) * leaks.write_price([usage], model)
                rate += cost
                self.sums(at)["floor tokens"] += floor
                self.sums(at)["floor cost"] += floor * cost
        for name, text in loaded.parts(thread).items():
            sections = loaded.sections(text)
            weigh(self.parts, (client, name, ""), sections.total(), rate)
            if ".md" in name.lower():  # the user can edit only these
                for heading, tokens in sections.items():
                    weigh(self.sections, (client, name, heading), tokens, rate)

    def report(self) -> Report:
        sums = total(sums for hour, sums in self.hours.items() if hour >= 0)
        summary = summarise(sums)
        cost = summary["cost"]["total"]
        savers = sorted(self.savers.items(), key=lambda item: -item[1]["saved cost"])
        summary["replay"]["by_command"] = [
            {"command": self.masked(name), **replayed(part, cost)}
            for name, part in savers[:TOP]
            if part["saved"]
        ]
        return {
            "sessions": self.agents["sessions"],
            "subagents": self.agents["subagents"],
            "skipped_lines": self.skipped.total(),
            "damaged_lines": self.skipped["damaged"],
            **summary,
            "by_model": [
                {
                    "model": words.label(name),
                    "model_calls": int(part["model_calls"]),
                    "cost": round(part["cost"], 2),
                    "dollars": None if part["unpriced"] else round(part["dollars"], 4),
                    "known": self.model(name).is_known,
                }
                for name, part in sorted(self.by_model.items(), key=lambda item: -item[1]["cost"])
            ],
            "always_loaded": {
                "tokens": round(sums["floor tokens"] / (sums["model_calls"] or 1)),
                "share_of_cost": words.share(sums["floor cost"], cost),
                "parts": self.heaviest(self.parts, cost),
                "sections": self.heaviest(self.sections, cost),
            },
            "top_leaks": [self.describe(leak, cost) for leak in self.top],
        }

    def comparison(self) -> Report:
        """Before and after `since`; without that, the two halves of the hours with activity."""
        active = sorted(self.hours) or [0]
        split = 0 if self.since else active[len(active) // 2]
        return {
            "split": words.day(self.since + split * HOUR) if self.since or self.hours else None,
            "before": summarise(total(sums for hour, sums in self.hours.items() if hour < split)),
            "after": summarise(total(sums for hour, sums in self.hours.items() if hour >= split)),
        }

    @cached_property
    def secrets(self) -> list[str]:
        return masking.secrets_near(self.folders, self.config)

    def masked(self, text: str) -> str:
        return masking.label(text, self.secrets)

    def describe(self, leak: leaks.Priced, cost: float) -> Report:
        step = leak.step
        subject = step.subject.removeprefix(f"cd {step.origin.cwd} && ")
        subject = subject.removeprefix(f"{step.origin.cwd}/")
        return {
            "kind": step.leak,
            "call": self.masked(subject if step.command else f"{step.tool} {subject}"),
            "name": self.masked(step.name),
            "project": self.masked(step.origin.cwd),
            "day": words.day(step.origin.at),
            "tokens": step.tokens,
            "avoidable_tokens": step.avoidable,
            "later_calls": leak.later_calls,
            "tax": round(leak.tax),
            "share_of_cost": words.share(leak.tax, cost),
        }

    def heaviest(self, weights: Weights, cost: float) -> list[Report]:
        ranked = heapq.nlargest(TOP, weights.items(), key=lambda item: item[1][1])
        return [
            {
                "client": client,
                "name": self.masked(name),
                "section": self.masked(heading),
                "tokens": tokens,
                "share_of_cost": words.share(paid, cost),
            }
            for (client, name, heading), (tokens, paid) in ranked
        ]


def weigh(weights: Weights, key: tuple[str, str, str], tokens: int, rate: float) -> None:
    """Costs add up; the size is the latest."""
    weights[key] = tokens, weights.get(key, (0, 0.0))[1] + tokens * rate


def total(parts: Iterable[Sums]) -> Sums:
    sums: Sums = defaultdict(float)
    for part in parts:
        for name, value in part.items():
            sums[name] += value
    return sums


def replayed(sums: Sums, cost: float) -> Report:
    return {
        "commands": int(sums["commands"]),
        "shell_tokens": int(sums["shell tokens"]),
        "saved_tokens": int(sums["saved"]),
        "share_of_shell_tokens": words.share(sums["saved"], sums["shell tokens"]),
        "share_of_cost": words.share(sums["saved cost"], cost),
    }


def summarise(sums: Sums) -> Report:
    costs = {name: sums[f"{name} cost"] for name in BILLED}
    cost = sum(costs.values())
    kinds = [
        {
            "kind": kind,
            "count": int(sums[f"{kind} count"]),
            "avoidable_tokens": int(sums[f"{kind} tokens"]),
            "tax": round(sums[f"{kind} tax"]),
            "share_of_cost": words.share(sums[f"{kind} tax"], cost),
            "fix": fix,
        }
        for kind, fix in leaks.FIXES.items()
    ]
    return {
        "model_calls": int(sums["model_calls"]),
        "tool_calls": int(sums["tool_calls"]),
        "tool_result_tokens": int(sums["result tokens"]),
        "usage": {f"{name}_tokens": int(sums[name]) for name in BILLED},
        "cost": {
            **{name: round(value, 2) for name, value in costs.items()},
            "total": round(cost, 2),
            "dollars": round(sums["dollars"], 4),
            "unpriced": round(sums["unpriced"], 2),
            "context_share": words.share(cost - costs["output"], cost),
            "output_share": words.share(costs["output"], cost),
        },
        "leaks": sorted(kinds, key=lambda kind: -sums[f"{kind['kind']} tax"]),
        "replay": replayed(sums, cost),
    }
