"""`stats` as one HTML page that loads nothing and runs nothing."""

from __future__ import annotations

from datetime import date, timedelta
from html import escape
from importlib.resources import files

from shellwrap.reports.sheets import Document, Sheet
from shellwrap.reports.stats import Report
from shellwrap.reports.words import short

FEWEST_DAYS, MOST_DAYS = 14, 92
TEMPLATE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>shellwrap stats</title>
<style>{style}</style>
</head>
<body>
<header><p class="muted">shellwrap stats</p><h1>{headline}</h1><p>{summary}</p></header>
<main>{body}</main>
<footer class="muted">{footnote}</footer>
</body>
</html>
"""


def render(document: Document, days: list[Report]) -> str:
    tables = [table(sheet) for sheet in document.sheets if sheet.lines]
    return TEMPLATE.format(
        style=files(__package__).joinpath("page.css").read_text(),
        headline=escape(document.headline),
        summary=escape(" ".join(document.summary)),
        body="\n".join([chart(days), *tables] if days else []),
        footnote=escape(document.footnote),
    )


def table(sheet: Sheet) -> str:
    head = "".join(f"<th>{escape(column)}</th>" for column in sheet.columns)
    colour = "warning" if sheet.warning else "saved"
    rows = [
        f'<tr><td title="{escape(line.name)}">{escape(line.name)}</td>'
        + "".join(f"<td>{escape(cell)}</td>" for cell in line.cells)
        + f'<td class="bar"><i class="{colour}" style="width:{sheet.bar(line):.1%}"></i></td></tr>'
        for line in sheet.lines
    ]
    notes = "".join(f'<p class="muted">{escape(note)}</p>' for note in sheet.notes)
    return (
        f'<section><table><tr><th>{escape(sheet.title)}</th>{head}<th class="bar"></th></tr>\n'
        + "\n".join(rows)
        + f"</table>{notes}</section>"
    )


def chart(rows: list[Report]) -> str:
    """A column for every day, idle ones too: what was sent, with what was saved on top."""
    sizes = {
        date.fromisoformat(row["day"]): (
            row["shown_tokens"] + row["recalled_tokens"],
            max(row["saved_tokens"], 0),
        )
        for row in rows
    }
    last = max(sizes)
    span = min(max((last - min(sizes)).days + 1, FEWEST_DAYS), MOST_DAYS)
    days = [last - timedelta(back) for back in range(span)][::-1]
    top = max(sum(sizes.get(day, ())) for day in days) or 1
    columns = "\n".join(column(day, *sizes.get(day, (0, 0)), top) for day in days)
    return (
        '<section class="chart"><h2>Tokens a day <span><i class="saved"></i>saved'
        f'<i class="sent"></i>sent to the agent</span></h2><p class="muted">{short(top)}</p>'
        f'<div class="days" role="img" aria-label="Tokens saved and sent each day">{columns}</div>'
        f'<p class="axis muted"><span>{days[0]}</span><span>{last}</span></p></section>'
    )


def column(day: date, sent: int, saved: int, top: int) -> str:
    return (
        f'<div title="{day}: {short(saved)} saved, {short(sent)} sent">'
        f'<i class="saved" style="height:{saved / top:.1%}"></i>'
        f'<i class="sent" style="height:{sent / top:.1%}"></i></div>'
    )
