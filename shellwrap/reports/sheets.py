"""What a report says, for the terminal, the page and the dashboard alike. All of it is text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

Report = dict[str, Any]  # as `--json` prints it


class Line(NamedTuple):
    name: str
    cells: Sequence[str]
    size: float | None = None  # of its bar


class Sheet(NamedTuple):
    title: str
    columns: Sequence[str]
    lines: Sequence[Line]
    full: float = 0  # the size of a full bar; by default the largest
    warning: bool = False  # its bars are of something unwanted
    notes: Sequence[str] = ()
    advice: str = ""  # what to do about it
    leads: bool = False  # on a page it comes first, and takes the whole width

    @property
    def has_bars(self) -> bool:
        return any(line.size is not None for line in self.lines)

    def bar(self, line: Line) -> float:
        full = self.full or max(other.size or 0 for other in self.lines)
        return min(max(line.size or 0, 0) / full, 1) if full > 0 else 0


class Column(NamedTuple):
    label: str
    values: Sequence[float]  # one for each series


class Chart(NamedTuple):
    """Stacked columns, the first series at the bottom. Only a page shows it."""

    title: str
    series: Sequence[tuple[str, str]]  # a legend, and its colour: saved, sent or warning
    columns: Sequence[Column]


class Document(NamedTuple):
    headline: str
    summary: Sequence[str]
    sheets: Sequence[Sheet] = ()
    footnote: str = ""
    charts: Sequence[Chart] = ()
