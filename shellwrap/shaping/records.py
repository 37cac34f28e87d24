"""Sample rows of CSV and JSON Lines: the first few, the last, and those that differ."""

from __future__ import annotations

import csv
import json
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from shellwrap.shaping import answers, forms, marks, templates, weights
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import Line, Why, tokens

Record = Mapping[Any, str]

NO_DIGITS = str.maketrans("", "", "123456789")
MIN_RECORDS = 12
COMMENT_KEYS = ("body", "comment", "text", "content", "description", "review", "note", "notes")


def flatten(value: Any, path: str = "") -> Iterator[tuple[Hashable, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from flatten(item, f"{path}.{key}")
    elif isinstance(value, list):
        yield path + "[]", "some" if value else ""
        for item in value[:20]:
            yield from flatten(item, path)
    else:
        yield path, str(value)


def are_comments(records: Sequence[Record]) -> bool:
    """Whether people wrote these, so that no item can stand for another."""
    written = {
        templates.numberless(value[:200])
        for record in records
        for key, value in record.items()
        if str(key).rpartition(".")[2].lower().startswith(COMMENT_KEYS) and " " in value
    }
    return bool(written) and any(
        str(key).lower().endswith(("body", "comment")) or len(written) > len(records) / 2
        for key in records[0]
    )


def sample(records: Sequence[Record], costs: Sequence[int], budget: int) -> set[int]:
    """The positions to show."""
    chosen = {0}
    budget -= costs[0]
    troubles: dict[str, int] = {}
    texts = [" ".join(record.values())[:2000] for record in records]
    firsts = {texts[at].translate(NO_DIGITS): at for at in reversed(range(len(texts)))}
    for at in sorted(firsts.values()):
        if found := forms.TROUBLE.findall(texts[at].lower()):
            place = forms.PLACE.search(texts[at])
            troubles.setdefault(place[0] if place else " ".join(found), at)
    for at in [
        *list(troubles.values())[:6],
        *templates.odd_records(records),
        *each_category(records),
    ]:
        if at not in chosen and budget > 0:
            chosen.add(at)
            budget -= costs[at]
    for at in (len(records) - 1, 1):
        if at not in chosen and costs[at] < min(budget, 120):
            chosen.add(at)
    return chosen


def each_category(records: Sequence[Record]) -> Iterator[int]:
    """The first record with each value of a field that has few values, all of them words."""
    for key in list(records[0])[:40]:
        firsts = {records[at].get(key, ""): at for at in reversed(range(len(records)))}
        if len(firsts) <= weights.CROWD and not any(value[:1].isdigit() for value in firsts):
            yield from firsts.values()


def select(lines: list[Line], job: Job) -> bool:
    """False, with the lines untouched, if they are not rows of data."""
    budget = job.budget_or(weights.CUT_ANSWER)
    if len(lines) < MIN_RECORDS:
        return False
    rows = json_rows(lines) or csv_rows(lines)
    if not rows:
        return False
    members, records = [line for line, _ in rows], [record for _, record in rows]
    for line in lines:
        line.keep(Why.ANSWER)
    if are_comments(records):
        return True
    chosen = sample(records, [min(tokens(line.text), 200) for line in members], budget)
    for at, line in enumerate(members):
        if at in chosen:
            line.keep(Why.RARE)
            line.clip(800, marks.focus(line.text))
        else:
            line.cut(Why.ALIKE)
    total = lines[-1].number - lines[0].number + 1 - (len(lines) - len(members))
    members[0].note = f"{total} rows; those shown are a sample and the ones that differ"
    return True


def json_rows(lines: list[Line]) -> list[tuple[Line, Record]]:
    candidates = [line for line in lines if line.text[:1] == "{"]
    if len(candidates) < 0.9 * len(lines):
        return []
    rows: list[tuple[Line, Record]] = []
    for line in candidates:
        try:
            rows.append((line, dict(flatten(json.loads(line.text)))))
        except (ValueError, RecursionError):
            continue
    return rows if len(rows) >= max(0.9 * len(lines), len(lines) - 60) else []


def csv_rows(lines: list[Line]) -> list[tuple[Line, Record]]:
    header = lines[0].text
    delimiter = max(",;\t", key=header.count)
    if delimiter not in header:
        return []
    try:
        table = [next(csv.reader([line.text], delimiter=delimiter), []) for line in lines]
    except csv.Error:
        return []
    width = len(table[0])
    is_header = (
        all(0 < len(name) < 40 and not name[0].isdigit() for name in table[0][1:])
        and not header[:1].isdigit()
    )
    widths = Counter(map(len, table))
    if width < 2 or not is_header or widths[width] < 0.95 * len(lines):
        return []
    if sum(row[:1] == table[0][:1] for row in table) > 2 or f"{delimiter} " in header:
        return []
    if answers.order_of([" ".join(row) for row in table[1:]]):  # its top is what counts
        return []
    return [(line, dict(enumerate(row))) for line, row in zip(lines[1:], table[1:], strict=True)]
