"""Tell how a test run or a build is getting on, so that its report can wait for its end."""

from __future__ import annotations

from shellwrap.shaping import marks, routine, titles, weights
from shellwrap.shaping.active import ActiveProfiles
from shellwrap.shaping.lines import Line
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import read_rows

QUOTED = 100  # characters


def note_on(lines: list[Line], start: int, profiles: ActiveProfiles) -> str | None:
    """One line on `lines` from `start` on, or None if they may hold something that can't wait:
    a service's ready line, a prompt, or a script's own prints."""
    profiles.detect("\n".join(line.text for line in lines[:start]))
    rows = read_rows(lines[start:], profiles)
    titles.settle(rows, profiles.forms())
    routine.mark_passing_groups(rows, profiles.forms())
    worded = [row for row in rows if row.mark is not Mark.BLANK]
    failed = [row for row in worded if row.mark is Mark.TITLE]
    plain = [row for row in worded if row.mark is Mark.PLAIN]
    signs = routine.signs_of_work(rows) + len(failed)
    is_at_work = signs >= (1 if start else weights.LEAST_SIGNS) and (failed or signs > len(plain))
    if not is_at_work or any(
        marks.READY.search(row.body.lower()) for row in plain if not row.indent
    ):
        return None
    if worded[-1].mark in (Mark.VERDICT, Mark.ERROR) or (worded[-1] in plain and not failed):
        return None
    errors = failed or [row for row in worded if row.mark is Mark.ERROR]
    what = "first new failure" if errors else "latest"
    quoted = " ".join((errors or worded[::-1])[0].body.split())[:QUOTED]
    return f"[still running, {len(lines)} lines so far; the {what}: {quoted}]\n"
