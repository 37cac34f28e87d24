"""The wording of `stats`, for the terminal and the page alike."""

from __future__ import annotations

from datetime import date, timedelta

from shellwrap.reports import billed
from shellwrap.reports.regret import CALL_TOKENS
from shellwrap.reports.sheets import Chart, Column, Document, Line, Report, Sheet
from shellwrap.reports.stats import TOP
from shellwrap.reports.words import counted, folder, label, percent, short

DAYS, MOST_DAYS = 14, 92
FOOTNOTE = (
    "Raw is what the client would have sent, after its own cap. A regret is a cut followed by a "
    f"recall or an unchanged re-run; each extra call counts as {CALL_TOKENS:,} tokens. "
    "Token counts other than billed usage are estimates."
)
UPPER_BOUND = (
    "This is an upper bound, as an agent without shellwrap trims more output itself. "
    "For the share of your bill, run `shellwrap audit`."
)


def document(report: Report) -> Document:
    proxied = report["proxy"]
    through_proxy = [f"Through the proxy: {billed.wording(proxied)}"] * bool(proxied["calls"])
    if through_proxy and not report["runs"]:  # its saving is already net of any recalls
        return Document(through_proxy[0], [], [billed.sheet(proxied)], billed.FOOTNOTE)
    if not report["by_day"]:
        advice = "Run one with `shellwrap COMMAND`, or try `shellwrap audit` on past sessions."
        return Document("No commands recorded in this period.", [advice])
    raw, shown, recalled = (
        short(report[f"{name}_tokens"]) for name in ("raw", "shown", "recalled")
    )
    return Document(
        headline(report),
        [
            f"{raw} raw, less {shown} shown, {recalled} fetched again and "
            f"{short(report['extra_calls'] * CALL_TOKENS)} for "
            f"{counted(report['extra_calls'], 'extra call')}. "
            f"{counted(report['cuts'], 'cut')}, {counted(report['regrets'], 'regret')}, "
            f"{counted(report['refusals'], 'refused read')}.",
            UPPER_BOUND,
            *through_proxy,
        ],
        [
            billed.sheet(proxied),
            savings("day", report["by_day"], slice(-DAYS, None)),
            savings("project", report["by_project"], slice(TOP)),
            savings("command", report["by_command"], slice(TOP)),
            regrets(report["by_profile"]),
            unmatched(report["unmatched"]),
        ],
        " ".join([FOOTNOTE, *[billed.FOOTNOTE] * len(through_proxy)]),
        [daily(report["by_day"])],
    )


def headline(report: Report) -> str:
    saved, commands = report["saved_tokens"], counted(report["runs"], "command")
    if saved < 0:
        return f"Cost at least {short(-saved)} tokens more than it saved, over {commands}"
    return (
        f"Saved at most {short(saved)} tokens, "
        f"{percent(report['saved_share'])} of the output of {commands}"
    )


def daily(rows: list[Report]) -> Chart:
    """A column for every day, idle ones too."""
    sizes = {
        date.fromisoformat(row["day"]): (
            row["shown_tokens"] + row["recalled_tokens"],
            row["saved_tokens"],
        )
        for row in rows
    }
    last = max(sizes)
    span = min(max((last - min(sizes)).days + 1, DAYS), MOST_DAYS)
    days = [last - timedelta(back) for back in range(span)][::-1]
    columns = [Column(str(day), sizes.get(day, (0, 0))) for day in days]
    return Chart("Tokens a day", [("sent", "sent"), ("saved", "saved")], columns)


def savings(key: str, rows: list[Report], part: slice) -> Sheet:
    lines = [
        Line(
            label(folder(row[key]) if key == "project" else row[key]) or "(unknown)",
            [
                f"{row['runs']:,}",
                *(short(row[f"{name}_tokens"]) for name in ("raw", "saved")),
                percent(row["saved_share"]),
            ],
            row["saved_tokens"],
        )
        for row in rows[part]
    ]
    more = [f"and {len(rows) - len(lines):,} more in --json"] if len(rows) > len(lines) else []
    return Sheet(f"By {key}", ["Runs", "Raw", "Saved", "Share"], lines, notes=more)


def regrets(rows: list[Report]) -> Sheet:
    lines = [
        Line(
            label(row["profile"]),
            [f"{row['cuts']:,}", f"{row['regrets']:,}", percent(row["regret_rate"])],
            row["regret_rate"],
        )
        for row in rows
        if row["cuts"]
    ]
    return Sheet("Regret by profile", ["Cuts", "Regrets", "Rate"], lines, full=1, warning=True)


def unmatched(rows: list[Report]) -> Sheet:
    lines = [
        Line(
            label(row["command"]),
            [short(row["raw_tokens"]), short(row["shown_tokens"])],
            row["raw_tokens"],
        )
        for row in rows[:5]
    ]
    return Sheet("Largest outputs with no profile", ["Raw", "Shown"], lines, warning=True)
