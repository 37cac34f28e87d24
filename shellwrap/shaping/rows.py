"""Read each line of a report: its text without a prefix, and what it is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from shellwrap import lazy
from shellwrap.shaping import marks, weights
from shellwrap.shaping.active import ActiveProfiles
from shellwrap.shaping.forms import PLACE, Forms
from shellwrap.shaping.lines import Line, encode, size
from shellwrap.shaping.marks import Mark

STACK = (Mark.FRAME, Mark.LIBRARY)
TEXT = (Mark.PLAIN, Mark.TROUBLE, Mark.WARNING)
TASK_LABEL = lazy.pattern(r"(?:[@\w./-]+[ :][\w:-]+: ?)+|[\w.-]+ +\| ?| *\[[\w.:@/-]+\] ?")
VARYING = b"0123456789abcdef"


class Row:
    """A line of a report, with what its text says."""

    __slots__ = ("body", "indent", "line", "mark", "name", "name_lines", "said", "sample")

    def __init__(self, line: Line, body: str, sample: str, mark: Mark) -> None:
        self.line = line
        self.body = body  # without the prefix of a container, a task runner or a CI system
        self.sample = sample  # a line of the same form
        self.mark = mark
        self.name = self.said = ""  # of a failed test: its name, and a message on the same line
        self.name_lines = 0  # how many lines after it complete the name
        self.indent = len(body) - len(body.lstrip())


def size_of(rows: Iterable[Row]) -> int:
    return size(row.line for row in rows)


def read_rows(lines: list[Line], profiles: ActiveProfiles) -> list[Row]:
    texts = [marks.both_ends(line.text.rstrip()) for line in lines]
    profiles.detect("\n".join(texts))
    forms = profiles.forms()
    bodies = [without_prefix(text, forms) for text in texts]
    samples = samples_of(bodies)
    if labels := task_labels(samples, forms):
        bodies = [without_label(body, labels, forms) for body in bodies]
        samples = samples_of(bodies)
    known = {sample: marks.mark(sample, forms) for sample in set(samples)}
    rows = list(map(Row, lines, bodies, samples, map(known.__getitem__, samples)))
    errors = profiles.set_by_user("error", [*texts, *bodies])
    is_dropped = forms["drop"]
    for row, text in zip(rows, texts, strict=True):
        if errors and (text in errors or row.body in errors):
            row.mark = Mark.ERROR
        elif row.mark is Mark.MESSAGE and (margin := forms["message"](row.body)):
            row.body = row.body[margin.end() :]
            row.indent = len(row.body) - len(row.body.lstrip())
        elif text is not row.body and is_dropped(text):
            row.mark = Mark.PROGRESS
    mark_spinners(rows, known, forms)
    present = set(known.values())
    for above, row in pairwise(rows) if present.intersection(STACK) else ():
        if above.mark in STACK or row.mark in STACK:
            mark_beside_frame(above, row, forms)
    if present & {Mark.SOURCE, Mark.POINTED}:
        mark_excerpts(rows)
    return rows


def samples_of(bodies: list[str]) -> list[str]:
    """For each line, the first that differs from it only in numbers and ids, other than by a zero.
    What holds for that one holds for all, which spares most of a long log's lines the patterns."""
    text = encode("\n".join(bodies)).replace(b" 0", b" \0").replace(b"=0", b"=\0")
    firsts: dict[bytes, str] = {}
    keys = text.translate(None, VARYING).split(b"\n")
    return [
        firsts.setdefault(key, body) if len(key) > 3 else body
        for key, body in zip(keys, bodies, strict=True)
    ]


def without_prefix(text: str, forms: Forms) -> str:
    find = forms["prefix"]
    while (found := find(text)) and found.end():
        text = text[found.end() :]
    return text


def task_labels(bodies: list[str], forms: Forms) -> set[str]:
    """A label is a prefix if it also stands before blank or indented lines, as no message does."""
    counts, bare = Counter[str](), set[str]()
    for body, count in Counter(bodies).items():
        if found := TASK_LABEL.match(body):
            counts[found[0].rstrip()] += count * (found.end() < len(body))
            bare.update([found[0].rstrip()] if body[found.end() :][:1] in ("", " ") else ())
    common = {label for label in bare if counts[label] >= weights.CROWD}
    return {label for label in common if marks.mark(label, forms) in (Mark.PLAIN, Mark.PROGRESS)}


def without_label(body: str, labels: set[str], forms: Forms) -> str:
    found = TASK_LABEL.match(body)
    return (
        without_prefix(body[found.end() :], forms)
        if found and found[0].rstrip() in labels
        else body
    )


def mark_spinners(rows: list[Row], samples: Iterable[str], forms: Forms) -> None:
    """Of frames that could not be redrawn, the last with each message stays."""
    signs = filter(None, map(forms["spinner"], samples))
    messages = {
        it.string: encode(it.string[it.end() :]).translate(None, b"0123456789") for it in signs
    }
    later: set[bytes] = set()
    for row in reversed(rows) if messages else ():
        if (message := messages.get(row.sample)) is not None and row.mark is Mark.PLAIN:
            row.mark = Mark.PROGRESS if message in later else row.mark
            later.add(message)


def mark_beside_frame(above: Row, row: Row, forms: Forms) -> None:
    """A frame says what the line beside it is: its source, its function, or its message."""
    is_source = row.mark is Mark.SOURCE or (row.indent > above.indent and row.mark in TEXT)
    if above.mark is Mark.LIBRARY and is_source:
        row.mark = Mark.LIBRARY
    elif above.mark is Mark.FRAME and row.indent > above.indent and forms["quoting"](above.body):
        row.mark = Mark.POINTED
    elif above.mark in (Mark.PLAIN, Mark.TROUBLE) and row.mark in STACK:
        is_sentence = re.search(r"[a-z] [a-z]", re.sub(r"<.*>|\(.*\)", "", above.body))
        if above.body.endswith(":") or (is_sentence and row.indent > above.indent):
            above.mark = Mark.FINDING
        elif row.indent > above.indent and above.mark is Mark.PLAIN:
            above.mark = Mark.LIBRARY if row.mark is Mark.LIBRARY else Mark.FUNCTION


def mark_excerpts(rows: list[Row]) -> None:
    """Whatever their words, underlined lines and those that lead up to a fault are source,
    unless they are a diff's."""
    is_excerpt = is_underlined = False
    for row in reversed(rows):
        if is_underlined and row.mark in (*TEXT, Mark.VERDICT) and row.body.lstrip()[0] not in "+-":
            row.mark = Mark.SOURCE
        is_underlined = row.mark is Mark.SOURCE and not row.body.strip(" ~^")
        if is_excerpt and row.indent >= 4 and row.mark is not Mark.MESSAGE:
            row.mark = Mark.SOURCE
        elif row.body:
            is_excerpt = row.mark is Mark.POINTED and not row.indent


def place_of(row: Row) -> str:
    return f"{found[1]}:{found[2]}" if (found := PLACE.search(row.body)) else ""
