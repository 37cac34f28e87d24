"""Turn one repository's leaks and regrets into settings and instructions."""

from __future__ import annotations

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import filterfalse

from shellwrap.clients.transcripts.events import Run
from shellwrap.config import profiles
from shellwrap.config.settings import Config
from shellwrap.reports import what_if_text
from shellwrap.reports.leaks import Step
from shellwrap.reports.sheets import Report
from shellwrap.reports.stats import NO_PROFILE, Stats, Tally
from shellwrap.reports.words import counted, percent, short
from shellwrap.tokens import estimate

WORTHWHILE = 1000  # tokens
MIN_REGRETS, MIN_REGRET_RATE = 2, 0.25
MAX_BUDGET = 8000  # tokens, about a client's own cap
MIN_LINES, MIN_SHARE = 50, 0.5  # of a command's lines, for one opening word to be chatter
OPENING = re.compile(r"^[ \t]*([A-Za-z]{3,20}:?) (.*)", re.MULTILINE)
VARYING = re.compile(r"[\d/._-]")  # in a name, a number or a path
ALARMING = re.compile(r"\b(?:err|fail|fatal|warn|panic|crit|exception|not\b)", re.IGNORECASE)
GENERATED = re.compile(
    r"(?:\./)?((?:[\w.@-]+/){0,8}?(?:(?:fixtures|__fixtures__|testdata|__snapshots__|snapshots|"
    r"generated|vendor|third_party|dist|coverage)/|[\w.-]{1,80}(?:\.lock|-lock\.\w+|\.min\.js)\b))"
)


class Habits:
    """What the outputs themselves show, gathered while an audit reads them."""

    def __init__(self) -> None:
        self.swept: Counter[str] = Counter()  # tokens of search hits, by generated file or folder
        self.openings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.lines: Counter[str] = Counter()
        self.telling: set[tuple[str, str]] = set()  # openings that must not be dropped

    def watch(self, step: Step, run: Run) -> None:
        if step.kind == "search":
            for line in run.output.replace(f"{step.origin.cwd}/", "").splitlines():
                if (found := GENERATED.match(line)) and found[1].rstrip("/") not in step.subject:
                    self.swept[found[1]] += estimate(line.encode())
        elif step.saved and not run.exit_code:
            self.count_openings(step.name, run.output)

    def count_openings(self, family: str, output: str) -> None:
        self.lines[family] += len(output.splitlines())
        rests: defaultdict[str, list[str]] = defaultdict(list)
        for word, rest in OPENING.findall(output):
            rests[word].append(rest)
        for word, lines in rests.items():
            self.openings[family][word] += len(lines)
            forms = {" ".join(filterfalse(VARYING.search, line.split())) for line in lines}
            if len(forms) > 1 + len(lines) / 10 or ALARMING.search(" ".join([word, *forms])):
                self.telling.add((family, word))


class Fragment:
    """TOML tables, where each key comes with its reason."""

    def __init__(self, config: Config, masked: Callable[[str], str]) -> None:
        self.config, self.masked = config, masked
        self.parts = profiles.parts(config, save=False)
        self.tables: defaultdict[str, list[str]] = defaultdict(list)

    def set(self, table: str, key: str, value: object, reason: str) -> None:
        # JSON spells strings, numbers and lists as TOML does.
        self.tables[table] += [f"# {reason}", f"{key} = {json.dumps(value, ensure_ascii=False)}"]

    def is_new_tool(self, family: str) -> bool:
        """It has no profile yet, and its name is safe to print."""
        plain = self.masked(family) == family and re.fullmatch(r"[\w./:@ -]+", family, re.ASCII)
        shaping = [part for part in self.parts if part.keys.get("terminal", True)]
        named = any(part.name == slug(family) for part in self.parts)
        named |= f"profiles.{slug(family)}" in self.tables
        return bool(plain) and not named and not profiles.names_program(family.split(), shaping)

    def new_profile(self, family: str) -> str:
        table = f"profiles.{slug(family)}"
        self.tables[table].append(f"programs = {json.dumps([family])}")
        return table

    def add_skips(self, habits: Habits) -> None:
        known = {
            rule for layer in self.config.layers for rule in layer.section("read").get("skip", [])
        }
        found = {
            rule: tokens
            for path, tokens in habits.swept.most_common(5)
            if (rule := f"{path}**" if path.endswith("/") else path) not in known
            and tokens >= WORTHWHILE
            and self.masked(rule) == rule
        }
        if found:
            reason = (
                f"Searches that did not name these returned {short(sum(found.values()))} tokens."
            )
            self.set("read", "skip", list(found), reason)

    def add_drops(self, habits: Habits) -> None:
        for family, lines in habits.lines.most_common():
            for word, times in habits.openings[family].most_common(1):
                chatter = lines > times >= max(MIN_LINES, lines * MIN_SHARE)
                chatter &= (family, word) not in habits.telling
                if chatter and self.is_new_tool(family) and self.masked(word) == word:
                    reason = f"{times:,} of the {lines:,} lines of its successful runs start so."
                    self.set(self.new_profile(family), "drop", [f"^[ \t]*{word} "], reason)

    def add_budgets(self, stats: Stats) -> None:
        for name, tally in stats.profiles.items():
            known = [part.keys.get("budget", 0) for part in self.parts if part.name == name]
            if name != NO_PROFILE and is_regretted(tally) and budget(tally) > max(known, default=0):
                table = f"profiles.{json.dumps(name, ensure_ascii=False)}"
                self.set(table, "budget", budget(tally), regret(tally))
        for family, tally in stats.unmatched.items():
            if is_regretted(tally) and self.is_new_tool(family):
                table = self.new_profile(family)
                self.set(table, "budget", budget(tally), regret(tally))
                self.set(table, "keep", ["."], "Lines that look alike are wanted too.")


def budget(tally: Tally) -> int:
    """Room for the mean output whose cut was undone, and a fifth more."""
    return min(math.ceil(1.2 * tally.regretted_raw / tally.regrets / 500) * 500, MAX_BUDGET)


def regret(tally: Tally) -> str:
    return f"{tally.regrets} of {counted(tally.cuts, 'cut')} led to a recall or a re-run."


def slug(family: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", family.lower()).strip("-") or "command"


def is_regretted(tally: Tally) -> bool:
    return tally.regrets >= max(MIN_REGRETS, tally.cuts * MIN_REGRET_RATE)


def instructions(report: Report) -> Iterator[str]:
    """A line for each kind of leak that the agent can avoid, with this repository's worst cases."""
    for leak in report["leaks"]:
        if leak["count"]:
            worst = [row["name"] for row in report["top_leaks"] if row["kind"] == leak["kind"]]
            names = [f"`{name}`" for name in dict.fromkeys(worst) if "`" not in name][:3]
            sized = names and leak["kind"] in ("big read", "noisy command")
            yield f"- {leak['fix']}" + (f" Above all: {', '.join(names)}." if sized else "")


def text(fragment: Fragment, report: Report) -> str:
    """Valid TOML as a whole: all but the settings is in comments."""
    blocks = ["\n".join([f"[{name}]", *lines]) for name, lines in fragment.tables.items()]
    if blocks:
        blocks.insert(0, "# Merge into .shellwrap.toml:")
    if lines := list(instructions(report)):
        head = "Add to AGENTS.md or CLAUDE.md (`shellwrap suggest --agents` prints only these):"
        blocks.append("\n# ".join([f"# {head}", *lines]))
    heavy = [
        f"# - {row['name'].rpartition('/')[2]}: {row['section'] or '(top)'}, "
        f"{short(row['tokens'])} tokens, {percent(row['share_of_cost'])} of the cost"
        for row in report["always_loaded"]["sections"][:3]
        if row["tokens"] >= WORTHWHILE / 2
    ]
    if heavy:
        blocks.append(
            "\n".join(["# Sent with every call; shorten, or move to a linked file:", *heavy])
        )
    for levers in report["what_if"]["by_client"].values():
        if (window := levers["window"])["tokens"]:
            blocks.append(
                f"# A smaller window would take {percent(window['saved'])} off the bill: "
                f"{window['command']}\n# {what_if_text.price_of(window)}"
            )
    found = f"{counted(report['sessions'], 'session')} in this repository"
    return "\n\n".join(blocks) or f"# Nothing to suggest from the ledger and {found}."
