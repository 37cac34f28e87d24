"""A report as one HTML page that loads nothing and runs nothing."""

from __future__ import annotations

from html import escape
from importlib.resources import files

from shellwrap.reports.sheets import Chart, Column, Document, Sheet
from shellwrap.reports.words import short

FEWEST_COLUMNS, MOST_COLUMNS = 14, 200
TEMPLATE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
{refresh}<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header><p class="muted">{title}</p><h1>{headline}</h1>{summary}</header>
<main>{body}</main>
<footer class="muted">{footnote}</footer>
</body>
</html>
"""


def render(document: Document, title: str, refresh: int = 0) -> str:
    """The browser loads the page again every `refresh` seconds."""
    charts = [chart(one) for one in document.charts if one.columns]
    leading = [table(sheet) for sheet in document.sheets if sheet.lines and sheet.leads]
    tables = [table(sheet) for sheet in document.sheets if sheet.lines and not sheet.leads]
    return TEMPLATE.format(
        style=files(__package__).joinpath("page.css").read_text(),
        title=escape(title),
        refresh=f'<meta http-equiv="refresh" content="{refresh:d}">\n' if refresh else "",
        headline=escape(document.headline),
        summary="".join(f"<p>{escape(sentence)}</p>" for sentence in document.summary),
        body="\n".join([*leading, *charts, *tables]),
        footnote=escape(document.footnote),
    )


def table(sheet: Sheet) -> str:
    head = "".join(f"<th>{escape(column)}</th>" for column in sheet.columns)
    head += '<th class="bar"></th>' * sheet.has_bars
    colour = "warning" if sheet.warning else "saved"
    rows = [
        f'<tr><td title="{escape(line.name)}">{escape(line.name)}</td>'
        + "".join(f"<td>{escape(cell)}</td>" for cell in line.cells)
        + f'<td class="bar"><i class="{colour}" style="width:{sheet.bar(line):.1%}"></i></td>'
        * sheet.has_bars
        + "</tr>"
        for line in sheet.lines
    ]
    notes = "".join(f'<p class="muted">{escape(note)}</p>' for note in sheet.notes)
    notes += f"<p><b>{escape(sheet.advice)}</b></p>" if sheet.advice else ""
    kind = ' class="leading"' * sheet.leads
    return (
        f"<section{kind}><table><tr><th>{escape(sheet.title)}</th>{head}</tr>\n"
        + "\n".join(rows)
        + f"</table>{notes}</section>"
    )


def chart(drawn: Chart) -> str:
    """Of more columns than fit, every few are shown, and always the last."""
    step = -(-len(drawn.columns) // MOST_COLUMNS)
    columns = drawn.columns[::-step][::-1]
    top = max(sum(max(value, 0) for value in one.values) for one in columns) or 1
    legend = "".join(
        f'<i class="{escape(colour)}"></i>{escape(name)}' for name, colour in drawn.series
    )
    bars = "\n".join(column(one, drawn, top) for one in columns)
    used = min(len(columns) / FEWEST_COLUMNS, 1)
    ends = "".join(
        f"<span>{escape(label)}</span>"
        for label in dict.fromkeys([columns[0].label, columns[-1].label])
    )
    return (
        f'<section class="chart"><h2>{escape(drawn.title)} <span>{legend}</span></h2>'
        f'<p class="muted">{short(top)}</p><div class="plot"><div class="columns" role="img" '
        f'aria-label="{escape(drawn.title)}" style="width:{used:.0%}">{bars}</div></div>'
        f'<p class="axis muted" style="width:{used:.0%}">{ends}</p></section>'
    )


def column(one: Column, drawn: Chart, top: float) -> str:
    parts = list(zip(drawn.series, one.values, strict=True))[::-1]
    tip = ", ".join(f"{short(value)} {name}" for (name, _), value in parts)
    bars = "".join(
        f'<i class="{escape(colour)}" style="height:{max(value, 0) / top:.1%}"></i>'
        for (_, colour), value in parts
    )
    return f'<div title="{escape(one.label)}: {escape(tip)}">{bars}</div>'
