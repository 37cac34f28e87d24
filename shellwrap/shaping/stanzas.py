"""Know the findings of a tool with no known form by their layout: paragraphs that start alike."""

from __future__ import annotations

from collections import Counter
from itertools import groupby, pairwise

from shellwrap import lazy
from shellwrap.shaping import weights
from shellwrap.shaping.forms import PLACE, Forms
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import Row
from shellwrap.shaping.titles import ENDS_A_TEST, cleaned

UNKNOWN = (Mark.PLAIN, Mark.TROUBLE, Mark.FRAME)
FAILURES = (Mark.ERROR, Mark.FINDING)
NUMBERED = lazy.pattern(r"[A-Z][a-z]+ #?\d+\b")
LONGEST = 40  # lines


def mark_leads(rows: list[Row], forms: Forms) -> dict[int, int]:
    """Returns where each such paragraph ends, by its start. One that holds an error is a failed
    test, and one that only names a place, or a linter's rule, is a remark on it."""
    if comparisons := mark_numbered_comparisons(rows):
        return comparisons
    spans, at = [], 0
    for is_blank, members in groupby(rows, is_between):
        count = len(list(members))
        spans += [(at, at + count)] * (not is_blank)
        at += count
    spans = [(start, end) for start, end in spans if is_unknown(rows[start:end])]
    starts = Counter(first_word(rows[start]) for start, _ in spans)
    ends: dict[int, int] = {}
    last = None
    for start, end in spans:
        lead, stanza = rows[start], rows[start:end]
        if starts[first_word(lead)] < weights.MANY_PLACES:
            continue
        if any(PLACE.search(row.body) for row in stanza):
            has_failed = any(row.mark in FAILURES for row in stanza[1:])
            has_failed = has_failed and not any(forms["rule"](row.body) for row in stanza[1:])
            lead.mark, lead.name = Mark.TITLE if has_failed else Mark.REMARK, name_of(lead)
            ends[last := start] = end
        elif last is not None and start - ends[last] < 3:  # such as a suggested fix
            ends[last] = end
    return ends


def mark_numbered_comparisons(rows: list[Row]) -> dict[int, int]:
    """`Example 12 …` and a diff under it, many times over, is a failed test each time."""
    starts = [at for at, row in enumerate(rows) if row.mark in UNKNOWN and NUMBERED.match(row.body)]
    ends = {}
    for start, stop in pairwise([*starts, len(rows)] if len(starts) >= weights.MANY_PLACES else ()):
        end = next((at for at in range(start, stop) if rows[at].mark in ENDS_A_TEST), stop)
        if any(row.body.startswith("@@ ") for row in rows[start:end]):
            rows[start].mark, rows[start].name = Mark.TITLE, name_of(rows[start])
            ends[start] = end
    return ends


def is_between(row: Row) -> bool:
    """An empty line or a ruler, and not the bracket of a printed value."""
    return row.mark is Mark.BLANK and not row.indent and not row.body.startswith(tuple("[]{}"))


def is_unknown(stanza: list[Row]) -> bool:
    is_whole = 1 < len(stanza) <= LONGEST and not any(row.mark in ENDS_A_TEST for row in stanza)
    return is_whole and stanza[0].mark in UNKNOWN


def first_word(row: Row) -> str:
    return row.body.split(maxsplit=1)[0]


def name_of(lead: Row) -> str:
    return cleaned(lead.body.partition("  #")[0])
