"""The wording of `audit`."""

from __future__ import annotations

from collections.abc import Callable

from shellwrap.reports import what_if_text
from shellwrap.reports.sheets import Document, Line, Report, Sheet
from shellwrap.reports.words import counted, money, percent, priced, share, short

BILLED = {
    "input": "uncached input",
    "cache_write": "cache writes",
    "cache_read": "cache reads",
    "output": "output",
}
UNNAMED = "(unnamed)"
FOOTNOTE = (
    "Usage is as recorded, at list prices; other token counts are estimates. "
    "`shellwrap suggest` turns a repository's leaks into settings."
)


def document(report: Report) -> Document:
    skipped = (
        f"Skipped {counted(report['skipped_lines'], 'line')}: {report['damaged_lines']:,} cut off "
        f"or damaged, {report['skipped_lines'] - report['damaged_lines']:,} of unknown kinds."
    )
    notes = [skipped] if report["skipped_lines"] else []
    compared = [comparison(report["compare"])] if report.get("compare", {}).get("split") else []
    if not report["model_calls"] and not report["tool_calls"]:
        advice = "Name Claude Code or Codex transcripts (.jsonl), or widen --since."
        return Document("No sessions found.", [*notes, advice], compared)
    always = report["always_loaded"]
    return Document(
        f"{counted(report['sessions'], 'session')} cost {bill(report['cost'])}",
        [
            f"{counted(report['subagents'], 'subagent')}, "
            f"{counted(report['model_calls'], 'model call')}, "
            f"{counted(report['tool_calls'], 'tool call')}. "
            f"Context is {percent(report['cost']['context_share'])} of the cost.",
            *notes,
        ],
        [
            what_if_text.sheet(report),
            models(report),
            usage(report),
            loaded("Always loaded", always["parts"])._replace(
                notes=[
                    f"In all at most {short(always['tokens'])} tokens a call, "
                    f"{percent(always['share_of_cost'])} of the cost."
                ]
            ),
            loaded("Heaviest sections", always["sections"]),
            kinds(report["leaks"]),
            top_leaks(report["top_leaks"]),
            savers(report["replay"]),
            *compared,
        ],
        FOOTNOTE,
    )


def bill(cost: Report) -> str:
    parts = [money(cost["dollars"])] if cost["dollars"] or not cost["unpriced"] else []
    parts += [priced(cost["unpriced"], None)] * bool(cost["unpriced"])
    return " plus ".join(parts)


def models(report: Report) -> Sheet:
    rows = report["by_model"]
    lines = [
        Line(
            row["model"] or UNNAMED,
            [
                f"{row['model_calls']:,}",
                short(row["cost"]),
                "-" if row["dollars"] is None else money(row["dollars"]),
            ],
        )
        for row in rows[:6]
    ]
    notes = []
    if any(row["dollars"] is None for row in rows):
        notes.append("Add a missing price under [prices.MODEL] in your settings file.")
    if unknown := [row["model"] or UNNAMED for row in rows if not row["known"]]:
        notes.append(f"Cache prices are a guess for {', '.join(unknown[:3])}.")
    return Sheet("By model", ["Calls", "As input tokens", "Cost"], lines, notes=notes)


def line(name: str, cells: list[str], of_cost: float) -> Line:
    return Line(name, [*cells, percent(of_cost)], of_cost)


def usage(report: Report) -> Sheet:
    cost = report["cost"]
    lines = [
        line(name, [f"{report['usage'][f'{key}_tokens']:,}"], share(cost[key], cost["total"]))
        for key, name in BILLED.items()
    ]
    return Sheet("Recorded usage", ["Tokens", "Of cost"], lines)


def loaded(title: str, rows: list[Report]) -> Sheet:
    lines = [line(place(row), [short(row["tokens"])], row["share_of_cost"]) for row in rows[:6]]
    return Sheet(title, ["Tokens", "Of cost"], lines, warning=True)


def place(row: Report) -> str:
    name = "/".join(row["name"].split("/")[-2:])
    return f"{name}: {row['section']}" if row["section"] else f"{name} ({row['client']})"


def kinds(rows: list[Report]) -> Sheet:
    found = [row for row in rows if row["count"]]
    lines = [
        line(
            row["kind"], [f"{row['count']:,}", short(row["avoidable_tokens"])], row["share_of_cost"]
        )
        for row in found
    ]
    notes = [f"{row['kind']}: {row['fix']}" for row in found]
    return Sheet("Leaks", ["Count", "Avoidable", "Of cost"], lines, warning=True, notes=notes)


def top_leaks(rows: list[Report]) -> Sheet:
    lines = [
        Line(
            row["call"],
            [
                row["kind"],
                short(row["avoidable_tokens"]),
                f"{row['later_calls']:,}",
                percent(row["share_of_cost"]),
            ],
        )
        for row in rows
    ]
    return Sheet("Top leaks by context tax", ["Kind", "Avoidable", "Re-sent", "Of cost"], lines)


def savers(replay: Report) -> Sheet:
    lines = [
        line(
            row["command"],
            [f"{row['commands']:,}", short(row["shell_tokens"]), short(row["saved_tokens"])],
            row["share_of_cost"],
        )
        for row in replay["by_command"]
    ]
    note = (
        f"In all {short(replay['saved_tokens'])} tokens, "
        f"{percent(replay['share_of_shell_tokens'])} of shell output, before any recall."
    )
    return Sheet("Shell output shaped", ["Runs", "Tokens", "Cut", "Of cost"], lines, notes=[note])


def comparison(report: Report) -> Sheet:
    def per_call(amount: float, side: Report, calls: str = "model_calls") -> str:
        return short(amount / (side[calls] or 1))

    measures: dict[str, Callable[[Report], str]] = {
        "model calls": lambda side: f"{side['model_calls']:,}",
        "cost of a model call": lambda side: per_call(side["cost"]["total"], side),
        "tokens in a tool result": lambda side: per_call(
            side["tool_result_tokens"], side, "tool_calls"
        ),
        "leaks, of cost": lambda side: percent(sum(row["share_of_cost"] for row in side["leaks"])),
        "shell output to cut, of cost": lambda side: percent(side["replay"]["share_of_cost"]),
    }
    sides = report["before"], report["after"]
    lines = [
        Line(name, [measure(side) if side["model_calls"] else "-" for side in sides])
        for name, measure in measures.items()
    ]
    return Sheet(f"Before and after {report['split']}", ["Before", "After"], lines)
