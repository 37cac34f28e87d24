"""Show a report in a terminal. Every cell is text, never markup."""

from __future__ import annotations

from rich import box
from rich.bar import Bar
from rich.console import Console
from rich.table import Table
from rich.text import Text

from shellwrap.reports.sheets import Document, Sheet

BAR_WIDTH = 14


def show(document: Document, console: Console) -> None:
    console.print(Text(document.headline, style="bold"))
    for sentence in document.summary:
        console.print(Text(sentence))
    for sheet in document.sheets:
        if sheet.lines:
            console.print()
            console.print(table(sheet, min(console.width, 110)))
            for note in sheet.notes:
                console.print(Text(note, style="dim"))
            if sheet.advice:
                console.print()
                console.print(Text(sheet.advice, style="bold"))
    if document.footnote:
        console.print()
        console.print(Text(document.footnote, style="dim"))


def table(sheet: Sheet, width: int) -> Table:
    """Only the names give way in a narrow window, and the bars go before the figures do."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    grid.width, grid.border_style = width, "dim"
    grid.add_column(Text(sheet.title, style="cyan"), ratio=1, no_wrap=True)
    for column in sheet.columns:
        grid.add_column(Text(column), justify="right", no_wrap=True, min_width=6)
    has_bars = width >= 80 and sheet.has_bars
    if has_bars:
        grid.add_column(width=BAR_WIDTH)
    for line in sheet.lines:
        bar = Bar(1, 0, sheet.bar(line), color="yellow" if sheet.warning else "green")
        grid.add_row(Text(line.name), *map(Text, line.cells), *([bar] if has_bars else []))
    return grid
