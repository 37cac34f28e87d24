"""Add up the ledger: what was saved, where, and which cuts the agent undid."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from shellwrap.reports import commands, masking, regret, words
from shellwrap.reports.sheets import Report
from shellwrap.store.ledger import Entry

TOP = 10
SHORT = 300  # tokens; less is not shaped at all, so no profile was tried
NO_PROFILE = "(none)"


@dataclass
class Tally:
    runs: int = 0
    raw: int = 0
    shown: int = 0
    recalled: int = 0  # shown by recalls and re-runs
    extra_calls: int = 0
    cuts: int = 0
    regrets: int = 0
    regretted_raw: int = 0

    @property
    def saved(self) -> int:
        return self.raw - self.shown - self.recalled - self.extra_calls * regret.CALL_TOKENS

    def report(self) -> Report:
        return {
            "runs": self.runs,
            "raw_tokens": self.raw,
            "shown_tokens": self.shown,
            "recalled_tokens": self.recalled,
            "extra_calls": self.extra_calls,
            "saved_tokens": self.saved,
            "saved_share": words.share(self.saved, self.raw),
            "cuts": self.cuts,
            "regrets": self.regrets,
            "regret_rate": words.share(self.regrets, self.cuts),
        }


@dataclass
class Cut:
    """A run that had something left out."""

    tallies: list[Tally]
    raw: int
    regretted: bool = False

    def regret(self) -> None:
        for tally in [] if self.regretted else self.tallies:
            tally.regrets += 1
            tally.regretted_raw += self.raw
        self.regretted = True


class Stats:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.total = Tally()
        self.days: defaultdict[str, Tally] = defaultdict(Tally)
        self.projects: defaultdict[str, Tally] = defaultdict(Tally)
        self.commands: defaultdict[str, Tally] = defaultdict(Tally)
        self.profiles: defaultdict[str, Tally] = defaultdict(Tally)
        self.unmatched: defaultdict[str, Tally] = defaultdict(Tally)  # commands with no profile
        self.recalls = self.refusals = 0
        self.cuts: dict[str, Cut] = {}
        self.reruns = regret.Reruns()
        self.largest: dict[str, Entry] = {}
        for entry in entries:
            if entry.kind == "recall":
                self.recalls += 1
                self.charge(entry, entry.run_id)
            elif entry.kind not in regret.COMMANDS:
                continue
            elif undone := self.reruns.undone_by(entry):
                self.charge(entry, undone)
                self.note_cut(entry, self.cuts[undone].tallies)
            else:
                self.run(entry)

    def run(self, entry: Entry) -> None:
        family = commands.family(entry.command)
        tallies = [self.total, self.projects[entry.project], self.commands[family]]
        tallies.append(self.profiles[entry.profile or NO_PROFILE])
        if entry.kind == "run" and not entry.profile:
            tallies.append(self.unmatched[family])
            if family not in self.largest or entry.raw > self.largest[family].raw:
                self.largest[family] = entry
        for tally in [*tallies, self.days[words.day(entry.at)]]:
            tally.runs += 1
            tally.raw += entry.raw
            tally.shown += entry.shown
        self.refusals += entry.kind == "refusal"
        self.note_cut(entry, tallies)

    def note_cut(self, entry: Entry, tallies: list[Tally]) -> None:
        if entry.run_id:
            self.cuts[entry.run_id] = Cut(tallies, entry.raw)
            for tally in tallies:
                tally.cuts += 1

    def charge(self, entry: Entry, undone: str) -> None:
        """A recall or a re-run is charged to the run that it undoes, on its own day."""
        if cut := self.cuts.get(undone):
            cut.regret()
            tallies = cut.tallies
        else:
            tallies = [self.total, self.projects[entry.project], self.commands["shellwrap recall"]]
        for tally in [*tallies, self.days[words.day(entry.at)]]:
            tally.runs += entry.kind != "recall"
            tally.recalled += entry.shown
            tally.extra_calls += 1

    def report(self) -> Report:
        largest = sorted(self.largest.values(), key=lambda entry: -entry.raw)[:TOP]
        profiles = sorted(self.profiles.items(), key=lambda item: (-item[1].regrets, -item[1].cuts))
        return {
            **self.total.report(),
            "recalls": self.recalls,
            "refusals": self.refusals,
            "by_day": [{"day": day, **self.days[day].report()} for day in sorted(self.days)],
            "by_project": by_saving("project", self.projects),
            "by_command": by_saving("command", self.commands),
            "by_profile": [{"profile": name, **tally.report()} for name, tally in profiles],
            "unmatched": [
                {
                    "command": masking.label(entry.command),
                    "raw_tokens": entry.raw,
                    "shown_tokens": entry.shown,
                }
                for entry in largest
                if entry.raw >= SHORT
            ],
        }


def by_saving(key: str, tallies: dict[str, Tally]) -> list[Report]:
    ranked = sorted(tallies.items(), key=lambda item: (-item[1].saved, -item[1].raw))
    return [{key: name, **tally.report()} for name, tally in ranked]
