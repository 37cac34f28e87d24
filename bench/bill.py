#!/usr/bin/env python3
"""Replay recorded conversations through shellwrap.History, and bill them as a provider would.

    bench/bill.py FILE [--models now|recorded] [--agent NAME] [--half 0|1] [--worst N] [--json]
                       [--route proxy|shell|none] [--window N] [--no-trim]

FILE is gzipped JSON lines, a conversation each. docs/context.md gives its fields and the figures.
Needs `bpe-openai`.
"""

import argparse
import gzip
import json
import os
import re
import statistics
import tempfile
from collections import Counter

from measures import PLAIN_READ, READ_CAP, tokens

import shellwrap
from shellwrap.config.settings import Config, Layer
from shellwrap.history.frames import unframe
from shellwrap.history.models import model_named
from shellwrap.reports.replay.blocks import Reader
from shellwrap.reports.replay.play import Replay, directly
from shellwrap.reports.replay.provider import Provider
from shellwrap.reports.replay.turns import Turn, scaled

MODELS = {
    "now": {"claude-code": "claude-opus-5-6", "codex": "gpt-6.3-astra"},
    "recorded": {"claude-code": "claude-opus-4-6", "codex": "gpt-5.5"},
}
OUTPUT_PRICE = {"claude-code": 5, "codex": 8}  # the dearest of each maker's, which flatters least
LINE_NUMBER = re.compile(r"^\s*\d+[\t→]")


class Checked(Replay):
    """Also counts what a tool must never do."""

    def __init__(self, provider, is_claude, send, turns, window):
        self.turns, self.count, self.youngest = turns, Counter(), None
        self.own, self.first_sent = Reader(), {}
        super().__init__(provider, is_claude, send, window)

    def start(self, base):
        super().start(base)
        self.signed = {}

    def compact(self, at):
        super().compact(at)
        self.signed = {}

    def served(self, request):
        self.count["context"] += self.provider.context
        self.own.read(request)
        self.check_unaltered(self.own.blocks, self.provider.seen)
        self.check_thinking()
        self.check_ages()
        if not self.has_recalled:
            self.check_reads()

    def check_unaltered(self, given, seen):
        def fixed(blocks):
            return [block.id if block.kind == "result" else block for block in blocks]

        recall_is_cut = self.has_recalled and given[-1] != seen[-1]
        self.count["altered"] += recall_is_cut or fixed(given) != fixed(seen)

    def check_thinking(self):
        prefix, bound = 0, {}
        for block in self.provider.reader.blocks:
            if block.kind == "opaque":
                bound[block.text] = prefix
            prefix = hash((prefix, block))
        self.signed = bound | self.signed
        self.count["voided"] += self.provider.model.binds_thinking and bound != self.signed

    def check_ages(self):
        now = self.provider.calls
        for block in (block for block in self.provider.seen if block.kind == "result"):
            call, text = self.first_sent.setdefault(block.id, (now, block.text))
            if text != block.text and (self.youngest is None or now - call < self.youngest):
                self.youngest = now - call

    def check_reads(self):
        reads = {it["call"] for it in self.turns[self.number - 1].said if is_plain_read(it)}
        visible = [block.text for block in reversed(self.provider.seen) if block.id]
        for item in self.turns[self.number].given:
            output = unframe(item["text"]).output if item.get("result") in reads else ""
            if 0 < len(output.encode(errors="replace")) < READ_CAP:
                for line in (LINE_NUMBER.sub("", it).strip() for it in output.split("\n")):
                    self.count.update(read=1, read_cut=not any(line in it for it in visible))


def command_of(item):
    given = item.get("input") if isinstance(item.get("input"), dict) else {}
    return given.get("command") or given.get("cmd")


def is_plain_read(item):
    return item.get("tool") == "Read" or bool(PLAIN_READ.fullmatch(str(command_of(item))))


def through_the_shell(turns):
    """The same turns, with each shell result as the agent's shell would have shown it."""
    session, commands = shellwrap.Session(), {}

    def shown(item):
        if not isinstance(command := commands.get(item.get("result")), str):
            return item
        framed = unframe(item["text"], item.get("error", False))
        output = framed.output.encode(errors="replace")
        shaped = session.shape(
            output, command=command, exit_code=framed.exit_code, secrets=(), store=False
        )
        return item | {"shown": framed.around(shaped.text)}

    for turn in turns:
        if turn.fresh:
            session.forget()
        yield turn._replace(given=[*map(shown, turn.given)])
        commands |= {it["call"]: command_of(it) for it in turn.said if "call" in it}


def measure(conversation, models, config, route, window):
    """The conversation's counts, without us and with us."""
    agent = conversation["agent"]
    turns = [Turn(*map(turn.get, Turn._fields)) for turn in conversation["turns"]]
    model = model_named(MODELS[models][agent])._replace(output=OUTPUT_PRICE[agent])
    is_claude, count = agent == "claude-code", scaled(tokens, turns)
    ttl = conversation["ttl"] if is_claude else model.ttl
    history, told = (
        shellwrap.History(config=config, secrets=(), store=False, frozen=True),
        Counter(),
    )

    def unaided(request, at, provide):
        provide(request)
        told["plain_context"] += plain.context

    def aided(request, at, provide):
        call = history.observe(provide(history.rewrite(request, at=at))["usage"])
        told.update(claimed=call.saved, batches=bool(call.trimmed))

    plain, ours = Provider(model, ttl, count), Provider(model, ttl, count)
    Replay(plain, is_claude, unaided).play(turns)
    checked = Checked(ours, is_claude, aided if route == "proxy" else directly, turns, window)
    checked.play([*through_the_shell(turns)] if route == "shell" else turns)
    totals = {"cost": ours.cost, "calls": ours.calls, "id": conversation["id"]}
    totals |= {"plain_cost": plain.cost, "plain_calls": plain.calls}
    return {**checked.count, **told, **totals, "youngest": checked.youngest}


def saved(row):
    return 1 - row["cost"] / row["plain_cost"]


def figures(rows):
    def total(key):
        return sum(row.get(key, 0) for row in rows)

    calls = total("calls") / total("plain_calls")
    return {
        "conversations": len(rows),
        "saved": 1 - total("cost") / total("plain_cost"),
        "claimed": total("claimed") / total("plain_cost"),
        "median_saved": statistics.median(map(saved, rows)),
        "worst_saved": min(map(saved, rows)),
        "extra_calls": calls - 1,
        "context": total("context") / total("plain_context") / calls,
        "batches": total("batches"),
        "youngest_trimmed": min((it["youngest"] for it in rows if it["youngest"]), default=None),
        "reads_kept": 1 - total("read_cut") / max(1, total("read")),
        "altered": total("altered"),
        "thinking_voided": total("voided"),
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("path")
    parser.add_argument("--models", choices=MODELS, default="now")
    parser.add_argument("--agent", choices=MODELS["now"], action="append")
    parser.add_argument("--half", type=int, choices=[0, 1], help="only every other conversation")
    parser.add_argument("--no-trim", action="store_true", help="as with [context] trim = false")
    parser.add_argument("--route", choices=["proxy", "shell", "none"], default="proxy")
    parser.add_argument("--window", type=int, default=0, help="tokens at which to compact")
    parser.add_argument("--worst", type=int, default=0, help="list the N worst conversations")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    with gzip.open(args.path, "rt") as lines:
        conversations = [*map(json.loads, lines)]
    config = Config([Layer("", {"context": {"trim": not args.no_trim}}, trusted=True)])
    results = {}
    for agent in args.agent or MODELS["now"]:
        chosen = [it for it in conversations if it["agent"] == agent]
        numbered = [(n, it) for n, it in enumerate(chosen) if args.half in (None, n % 2)]
        rows = [
            measure(it, args.models, config, args.route, args.window) | {"number": n}
            for n, it in numbered
        ]
        rows.sort(key=saved)
        results[agent] = figures(rows)
        if not args.json:
            print(agent, *(f"{key}={n and round(n, 3)}" for key, n in results[agent].items()))
            halves = ([it for it in rows if it["number"] % 2 == half] for half in (0, 1))
            print("  saved by half:", *(f"{figures(it)['saved']:.3f}" for it in halves if it))
            for row in rows[: args.worst]:
                print(f"  {row['id']} {saved(row):.3f}, {row['plain_calls']} calls")
    if args.json:
        print(json.dumps(results))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["SHELLWRAP_HOME"] = home
        main()
