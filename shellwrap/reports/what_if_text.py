"""The wording of the levers, for `audit` and `suggest`."""

from __future__ import annotations

from shellwrap.reports.sheets import Line, Report, Sheet
from shellwrap.reports.what_if import LEVERS
from shellwrap.reports.words import counted, money, percent


def sheet(audit: Report) -> Sheet:
    found, cost = audit["what_if"], audit["cost"]
    lines, notes = [], []
    for client, levers in found["by_client"].items():
        for row in (levers[name] for name in LEVERS if levers[name]["command"]):
            saved = row["saved"] * levers["share_of_bill"]
            dollars = [] if cost["unpriced"] else [money(saved * cost["dollars"])]
            cells = [percent(saved), *dollars, f"{row['extra_calls']:,}"]
            lines.append(Line(row["command"], cells, saved))
        window = levers["window"]
        notes.append(
            f"--window for {client}: {price_of(window)}"
            if window["tokens"]
            else f"A smaller window would not pay for {client}."
        )
    replayed, is_sample = found["model_calls"], found["model_calls"] < audit["model_calls"]
    notes.append(
        f"From a replay of {'the latest' if is_sample else 'all'} {counted(replayed, 'call')}, "
        "with recalls charged and the same work assumed. The savings overlap."
    )
    columns = ["Off the bill", *["Saved"] * (not cost["unpriced"]), "Extra calls"]
    advice = (
        f"Run: {found['command']}" if found["command"] else "None would have lowered this bill."
    )
    return Sheet("What if you had run", columns, lines, notes=notes, advice=advice)


def price_of(window: Report) -> str:
    summaries = window["summaries"]
    return (
        f"It costs {summaries:,} more {'summary' if summaries == 1 else 'summaries'} and "
        f"{counted(window['extra_calls'] - summaries, 'call')} to find things again; "
        "a summary can also lose detail."
    )
