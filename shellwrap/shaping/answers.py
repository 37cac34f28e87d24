"""Cut a long answer in a few places: keep its ends, each kind of row, and the rare rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise, zip_longest

from shellwrap import lazy
from shellwrap.shaping import marks, templates, weights
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import MARKER_TOKENS, Why, shown_size, tokens
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.routine import DECIMAL
from shellwrap.shaping.rows import Row, size_of

ALARMS = (Mark.TROUBLE, Mark.ERROR, Mark.WARNING)
SENTENCE = lazy.pattern(r"(?:[^\W\d_]+[,.:;]? ){9}")
RULED = lazy.pattern(r"([=#*-])\1.*\w|.*:$")
COUNTER = lazy.pattern(r"\d{1,15}")
MOST_ODD, MOST_ALARMS, MOST_HEAVY = 6, 8, 8  # rows
MOST_MEASURES = 4  # columns
BESIDE_PEAK = 2  # rows
FEWEST_RANKS = 6
MOST_PARTS = 12
FEWEST_LEVELS = 12  # of indentation, in an outline


class Picker:
    """Shows rows until its budget is spent."""

    def __init__(self, rows: list[Row], budget: float) -> None:
        self.rows, self.left = rows, budget
        self.width = min(weights.WIDE_LINE, max(int(budget) // 2, 80))
        self.places = {row: at for at, row in enumerate(rows)}

    def take(self, rows: Iterable[Row], why: Why, most: float) -> None:
        floor = max(self.left - most, 0)
        for row in rows:
            if self.left <= floor:
                return
            if row.line.shown is None:
                row.line.keep(why)
                row.line.clip(self.width, marks.focus(row.line.text))
                self.left -= tokens(row.line.shown or "")

    def take_scattered(self, rows: Iterable[Row], why: Why) -> None:
        """Each with the heading that it stands under."""
        for row in rows:
            if self.left > 0:
                self.take([row], why, self.left)
                self.take(headings_of(self.rows, self.places[row]), Why.HEADING, self.left)
                self.left -= MARKER_TOKENS / 2


def is_prose(rows: list[Row]) -> bool:
    """No part of what people wrote can stand for another."""
    sample = [row.body for row in rows[:: len(rows) // 200 + 1]]
    sentences = {templates.numberless(body) for body in sample if SENTENCE.search(body)}
    has_headings = (
        len({row.body for row in rows if row.body.startswith("## ")}) >= weights.LEAST_SIGNS
    )
    return sum(map(len, sentences)) > (0.1 if has_headings else 0.4) * sum(map(len, sample))


def select(rows: list[Row], job: Job, budget: int) -> None:
    picker = Picker(rows, budget * weights.OTHER_PARTS)
    picker.take(small_parts(rows, picker.left), Why.ANSWER, picker.left)
    picker.take(outer_levels(rows, picker.left), Why.HEADING, picker.left)
    worded = [row for row in rows if row.mark is not Mark.BLANK and row.line.shown is None]
    if not worded:
        return
    kinds = kinds_of(worded)
    crowds = [kind for kind in kinds if count_of(kind) > weights.FEW_ROWS]
    rare = [kind for kind in kinds if count_of(kind) <= weights.FEW_ROWS]
    order = order_of([row.body for row in max(crowds, key=len, default=worded)])
    order *= not (job.failed and len(kinds) > 2)  # findings, in the order of their lines
    picker.left, sample = (
        budget - shown_size([it.line for it in rows]),
        min(weights.SAMPLE, budget / 4),
    )
    ranked = budget * weights.SIGNIFICANT_END
    take_ends(picker, job, ranked if order < 0 else sample, ranked if order > 0 else sample)
    wanted = job.profiles.forms()["keep"]
    kept = [row for row in worded if wanted(row.body)]
    own = Picker(rows, job.budget_or(weights.WHOLE_ANSWER))
    own.take_scattered(in_turn(kinds_of(kept) or [kept]), Why.KEEP)
    picker.left = budget - shown_size([row.line for row in rows])
    picker.take_scattered(named_in(job.profiles.command, worded), Why.RARE)
    if not order:
        picker.take_scattered([kind[0] for kind in crowds], Why.KIND)
        picker.take_scattered(heaviest(worded), Why.RARE)
    if job.failed or not order:
        alarms = {templates.skeleton(it.sample): it for it in worded[::-1] if it.mark in ALARMS}
        picker.take_scattered(list(alarms.values())[-MOST_ALARMS:], Why.RARE)
    picker.take_scattered(in_turn([it for it in rare if not order or len(rare) < 5]), Why.RARE)
    picker.take_scattered(in_turn(list(map(odd_rows, crowds)))[:MOST_ODD], Why.RARE)
    for crowd in () if order else crowds:
        picker.take_scattered(peaks(crowd), Why.RARE)
    if not (order or is_numbered(worded)):
        left = picker.left / 2 if crowds and rare else picker.left
        take_ends(picker, job, left * weights.SIGNIFICANT_END, left * (1 - weights.SIGNIFICANT_END))
    for crowd in crowds if len(kinds) > 1 and not order else ():
        count_crowd(crowd)
    for above, row in list(pairwise(rows))[::-1]:  # the lines of one record share a count
        if above.line.note == row.line.note:
            row.line.note = ""


def small_parts(rows: list[Row], room: float) -> list[Row]:
    """Beside one long table, a report's other parts are its summaries, and come whole."""
    runs = groupby(rows, lambda row: row.mark is Mark.BLANK)
    parts = sorted((list(run) for is_blank, run in runs if not is_blank), key=size_of)
    chosen: list[Row] = []
    is_report = 1 < len(parts) <= MOST_PARTS and size_of(parts[-1]) > size_of(rows) / 2
    for part in parts if is_report else ():
        room -= size_of(part)
        chosen += part * (room >= 0)
    return chosen


def outer_levels(rows: list[Row], room: float) -> list[Row]:
    """Of text that is nested deeply, the levels nearest the margin that fit."""
    levels: dict[int, list[Row]] = defaultdict(list)
    for row in rows:
        levels[row.indent] += [row] * (row.mark is not Mark.BLANK)
    chosen: list[Row] = []
    for indent in sorted(levels) if len(levels) >= FEWEST_LEVELS else ():
        room -= size_of(levels[indent]) + MARKER_TOKENS * len(levels[indent]) / 2
        chosen += levels[indent] * (room >= 0)
    return chosen


def select_samples(rows: list[Row], crowds: list[list[Row]], job: Job, ends: int) -> None:
    """Of routine crowds, one line with their count, and the lines that differ from the rest."""
    picker = Picker(rows, job.budget_or(weights.CUT_ANSWER))
    take_ends(picker, job, ends / 2, ends)
    has_own_ends = job.profiles.setting("head") is not None
    for crowd in sorted(crowds, key=count_of, reverse=True):
        picker.take(crowd[:1] * (not has_own_ends), Why.KIND, picker.left)
        picker.take_scattered(odd_rows(crowd), Why.RARE)
        count_crowd(crowd)


def take_ends(picker: Picker, job: Job, start: float, end: float) -> None:
    """A setting gives an end's length in lines instead."""
    head, tail = job.profiles.setting("head"), job.profiles.setting("tail")
    picker.take(picker.rows[::-1][:tail], Why.END, end if tail is None else picker.left / 2)
    if not job.spent:
        picker.take(picker.rows[:head], Why.END, start if head is None else picker.left)


def in_turn(kinds: list[list[Row]]) -> list[Row]:
    return [row for turn in zip_longest(*kinds) for row in turn if row]


def named_in(command: str, rows: list[Row]) -> list[Row]:
    """The few rows that hold the command's last word, which is often what it is about."""
    word = command.rpartition(" ")[2].strip("'\"")
    found = [row for row in rows if word in row.body] if len(word) > 3 else []
    return found if len(found) <= MOST_ALARMS else []


def count_of(rows: list[Row]) -> int:
    return sum(row.line.alike for row in rows)


def count_crowd(crowd: list[Row]) -> None:
    """The count goes under the last row of the crowd's first shown run."""
    hidden = count_of(crowd) - sum(row.line.shown is not None for row in crowd)
    for row, below in pairwise(crowd):
        if row.line.shown is not None and below.line.shown is None:
            last = crowd[crowd.index(below) + hidden - 1 :][:1]
            if not (
                last
                and last[0].line.shown is None
                and last[0].line.number == row.line.number + hidden
            ):  # else the gap says it
                row.line.note = f"{hidden} more line{'s' * (hidden > 1)} like this"
            return


def kinds_of(rows: list[Row]) -> list[list[Row]]:
    """Names by their stem, and other rows by their template, or failing that by their first word.
    Free text has no kinds."""
    stems = grouped(rows, templates.stems([row.body for row in rows]))
    if len(stems) > 3:
        return stems
    samples = [templates.QUOTED.sub("0", row.sample) for row in rows]
    by_template = grouped(rows, templates.families(samples))
    return by_template or grouped(rows, templates.first_words(samples))


def grouped(rows: list[Row], keys: list[str]) -> list[list[Row]]:
    """The rarest first. Empty unless a few keys account for nearly all rows, and few are left."""
    kinds = defaultdict(list)
    for row, key in zip(rows, keys, strict=True):
        kinds[key].append(row)
    counts = sorted(map(count_of, kinds.values()), reverse=True)
    common = sum(count for count in counts[: weights.MOST_KINDS] if count > 2)
    is_varied = sum(count <= 2 for count in counts) > weights.MOST_KINDS
    return sorted(kinds.values(), key=len) if common >= 0.9 * sum(counts) and not is_varied else []


def odd_rows(crowd: list[Row]) -> list[Row]:
    return [crowd[at] for at in templates.odd_lines([row.body for row in crowd])[:MOST_ODD]]


def is_numbered(rows: list[Row]) -> bool:
    """Whether the rows differ only in their numbers, so that a few say as much as many."""
    sample = rows[:: len(rows) // 200 + 1]
    return (
        len({templates.numberless(" ".join(row.body.split())) for row in sample}) < len(sample) / 8
    )


def order_of(rows: list[str]) -> int:
    """1 or -1 for a ranking that rises or falls, and 0 for rows that at most count up."""
    firsts = [int(found[0]) for row in rows[:400] if (found := COUNTER.search(row))]
    if sum(b - a == 1 for a, b in pairwise(firsts)) > 0.8 * len(rows[:400]):
        return 0
    table = [templates.amounts(row) for row in rows[:: len(rows) // 400 + 1]]
    width = len(table[len(table) // 2])
    for column in zip(*[it for it in table if len(it) >= width], strict=False):
        steps = [after - before for before, after in pairwise(column)]
        rises, falls = sum(step > 0 for step in steps), sum(step < 0 for step in steps)
        if max(rises, falls) >= FEWEST_RANKS and min(rises, falls) <= len(steps) / 100:
            return 1 if rises > falls else -1
    return 0


def peaks(crowd: list[Row]) -> Iterator[Row]:
    """Of a series, the rows around each measure's least and greatest value, and its quarters."""
    table = [[float(it) for it in DECIMAL.findall(row.body)] for row in crowd]
    columns = list(zip(*table, strict=False))
    places = [
        column.index(pick(column)) for column in columns[:MOST_MEASURES] for pick in (min, max)
    ]
    for at in places + [len(crowd) * n // 4 for n in (1, 2, 3)] if len(columns) > 1 else ():
        yield from crowd[max(at - BESIDE_PEAK, 0) : at + BESIDE_PEAK + 1]


def heaviest(rows: list[Row]) -> list[Row]:
    """Of measurements in no order, the few rows that make up most of a column."""
    measured = {row: found for row in rows if len(found := DECIMAL.findall(row.body)) > 1}
    if len(measured) <= 2 * MOST_HEAVY:
        return []
    heavy: list[list[Row]] = []
    for column in [*zip(*measured.values(), strict=False)][:MOST_MEASURES]:
        amounts = dict(zip(measured, map(float, column), strict=True))
        top = sorted(amounts, key=amounts.__getitem__, reverse=True)[:MOST_HEAVY]
        if 2 * sum(amounts[row] for row in top) > sum(amounts.values()):
            heavy.append(top)
    opened = {row: below for row, below in pairwise(rows) if row.body.endswith(("(", "[", "{"))}
    return [it for row in in_turn(heavy) for it in (row, opened.get(row)) if it]


def headings_of(rows: list[Row], at: int) -> Iterator[Row]:
    """The nearest line above that is less indented or has the look of a heading."""
    own = rows[at]
    for row in reversed(rows[max(at - 2000, 0) : at]):
        is_outer = row.indent < own.indent and not row.body.lstrip()[:1].isdigit()
        if row.mark is not Mark.BLANK and (is_outer or RULED.match(row.body)):
            yield row
            return
