"""Show an HTML page's text, and not its markup, styles and scripts."""

from __future__ import annotations

from shellwrap.formats.html import text_lines
from shellwrap.shaping import gaps, report
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import Line, Why


def select(lines: list[Line], job: Job) -> bool:
    """False, with the lines untouched, if they hold no page."""
    texts = text_lines([line.text for line in lines])
    if texts is None:
        return False
    visible = {
        line: Line(0, text.replace("\n", " "))
        for line, text in zip(lines, texts, strict=True)
        if text
    }
    for number, text_line in enumerate(visible.values(), 1):
        text_line.number = number
    if visible:
        report.select(list(visible.values()), job)
    for line in lines:
        if (own := visible.get(line)) and own.shown is not None:
            line.keep(own.reason, own.shown)
            line.partial, line.note = own.shown != line.text, own.note
        else:
            line.cut(own.reason if own else Why.MARKUP)
    is_whole = all(own.shown is not None for own in visible.values())
    gaps.announce(lines, f"an HTML page, of which {'' if is_whole else 'some of '}the text follows")
    return True
