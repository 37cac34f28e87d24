"""The wording of `stats`, for the terminal and the page alike."""

from __future__ import annotations

from shellwrap.reports.sheets import Document, Line, Sheet
from shellwrap.reports.stats import TOP, Report
from shellwrap.reports.words import counted, folder, label, percent, short

DAYS = 14
FOOTNOTE = (
    "Token counts are estimates. Raw is what the client would have sent, after its own cap. "
    "A regret is a cut followed by a recall or an unchanged re-run."
)


def document(report: Report) -> Document:
    if not report["by_day"]:
        advice = "Run one with `shellwrap COMMAND`, or try `shellwrap audit` on past sessions."
        return Document("No commands recorded in this period.", [advice])
    raw, shown, recalled, saved = (
        short(report[f"{name}_tokens"]) for name in ("raw", "shown", "recalled", "saved")
    )
    return Document(
        f"Saved {saved} tokens, {percent(report['saved_share'])} of the output of "
        f"{counted(report['runs'], 'command')}",
        [
            f"{raw} raw, less {shown} shown and {recalled} recalled. "
            f"{counted(report['cuts'], 'cut')}, {counted(report['regrets'], 'regret')}, "
            f"{counted(report['refusals'], 'refused read')}."
        ],
        [
            savings("day", report["by_day"], slice(-DAYS, None)),
            savings("project", report["by_project"], slice(TOP)),
            savings("command", report["by_command"], slice(TOP)),
            regrets(report["by_profile"]),
            unmatched(report["unmatched"]),
        ],
        FOOTNOTE,
    )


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
