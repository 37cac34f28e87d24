"""Find the lines that nobody asked for: passing tests, progress, library frames, plain logging."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import partial
from itertools import pairwise, takewhile

from shellwrap import lazy
from shellwrap.request import SHORT
from shellwrap.shaping import templates, weights
from shellwrap.shaping.forms import Forms
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import Why
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import TEXT, Row, size_of
from shellwrap.shaping.titles import ENDS_A_TEST
from shellwrap.shaping.volatile import TIME, steady

REASONS = {
    Mark.PASS: Why.PASS,
    Mark.START: Why.PASS,
    Mark.PROGRESS: Why.ROUTINE,
    Mark.LIBRARY: Why.LIBRARY,
}
TESTS_RUN = lazy.pattern(
    r"(?i)\b(\d{2,6}) (?:tests?|pass|spec|example|scenario|success)"
    r"|\b(?:tests(?: run)?|pass\w*)\W+(\d{2,6})\b"
)
MOST_VERDICTS, REACH = 6, 20  # lines
SIGNS_OF_WORK = (Mark.PASS, Mark.PROGRESS)
SETTING = lazy.pattern(r"(?<=\w=)[^\s\"']+")  # the value in `key=value`
COLUMNS = lazy.pattern(r"\S(?: {2,}|\t|\s*[|│]\s*)(?=\S)")
WORD = lazy.pattern(r"[^\W\d]{2,}")
DECIMAL = lazy.pattern(r"(?<![\w.])\d+\.\d+(?![.\d])")


def signs_of_work(rows: list[Row]) -> int:
    return sum(row.line.alike for row in rows if row.mark in SIGNS_OF_WORK)


def mark_passing_groups(rows: list[Row], forms: Forms) -> None:
    """The name of a group of tests passes with them, and so do tests that are listed by name."""
    below: Row | None = None
    is_listing = False
    for row in reversed([row for row in rows if row.body]):
        is_listing &= not (row.indent % 2 or row.body.lstrip()[0].isdigit())  # another step's rows
        is_listed = is_listing and row.mark in (*TEXT, Mark.ERROR)
        is_listed &= bool(row.indent or (below and below.mark is Mark.PASS and below.indent))
        if is_listed or (below and row.mark in TEXT and passes_with(row, below, forms)):
            row.mark = Mark.PASS
        elif row.mark in (Mark.FRAME, Mark.VERDICT):
            is_listing = False
        is_listing |= bool(forms["after_list"](row.body))
        below = row


def passes_with(row: Row, below: Row, forms: Forms) -> bool:
    """A group's name is indented, unlike what a test prints."""
    if below.mark is Mark.PASS and (0 < row.indent < below.indent or forms["group"](row.body)):
        return True
    return below.mark in ENDS_A_TEST and bool(forms["skipped"](row.body))


def tests_run(rows: list[Row]) -> set[int]:
    """The numbers of tests that the verdicts give, if they are many and not only listed."""
    verdicts = " ".join([row.body for row in rows if row.mark is Mark.VERDICT][-MOST_VERDICTS:])
    has_outcome = any(word in verdicts.lower() for word in ("pass", "fail", "success", "ok"))
    if not has_outcome or re.search(r"\b0 (?:\w+ )?passed", verdicts):
        return set()
    counts = {int(found[1] or found[2]) for found in TESTS_RUN.finditer(verdicts)}
    return {it for it in counts if it >= weights.FEW_ROWS}


def mark_counted_passes(rows: list[Row]) -> None:
    """In a green run, tests in an unknown form are known by their number: about as many lines
    start or end alike as a verdict counts. What stands under one passes too, trouble aside."""
    known = sum(row.mark is Mark.PASS for row in rows)
    counts = {it for it in tests_run(rows) if known < it / 2}
    alike: dict[tuple[int, str, str], list[int]] = defaultdict(list)
    for at, row in enumerate(rows) if counts else ():
        if row.mark in (*TEXT, Mark.FINDING) and len(COLUMNS.findall(row.body)) < 3:
            words = templates.numberless(row.body).split()
            for key in {(row.indent, words[0], ""), (0, "", words[-1]), (row.indent, "", "")}:
                alike[key] += [at] * any(key)
    found = [it for it in alike.values() if any(0.9 * n <= len(it) <= n for n in counts)]
    for at in {at for places in found for at in places}:
        under = list(takewhile(partial(is_under, rows[at]), rows[at + 1 : at + 1 + REACH]))
        if all(row.mark in (Mark.PLAIN, Mark.FINDING, Mark.PASS) for row in under):
            for row in [rows[at], *under]:
                row.mark = Mark.PASS


def is_under(outer: Row, row: Row) -> bool:
    return row.indent > outer.indent


def logged_crowds(rows: list[Row], job: Job, is_work: bool) -> list[list[Row]]:
    """Lines of one template that say a program is at work, as opposed to rows of an answer."""
    families = defaultdict(list)
    plain = [row for row in rows if row.mark is Mark.PLAIN]
    is_kept = job.profiles.forms()["keep"]
    wanted = {row for row in plain if is_kept(row.body)}
    plain = [row for row in plain if row not in wanted]
    is_work &= len(wanted) < weights.CROWD  # or else it is a plan or a table, in many parts
    keys = {it: SETTING.sub("", it) for it in {row.sample for row in plain}}
    for row, family in zip(
        plain, templates.families([keys[it.sample] for it in plain]), strict=True
    ):
        families[family].append(row)
    crowds = [it for it in families.values() if sum(row.line.alike for row in it) >= weights.CROWD]
    crowds = [crowd for crowd in crowds if is_logged(crowd, job, is_work)]
    members = [row for crowd in crowds for row in crowd]
    least = weights.CHATTER if is_work else weights.LEAST_ROUTINE
    is_mostly = is_work or sum(row.line.alike for row in members) * 2 > len(plain)
    is_long = sum(len(row.line.text) + 1 for row in members) >= SHORT
    return crowds if is_mostly and is_long and size_of(members) >= least else []


def is_logged(crowd: list[Row], job: Job, is_work: bool) -> bool:
    text = crowd[len(crowd) // 2].line.text[:400]
    if len(DECIMAL.findall(re.sub(TIME, "", text))) > 1:  # a series of measurements
        return False
    if job.profiles.forms()["logged"](text):
        return True
    is_table = (
        len(COLUMNS.findall(text)) > 1 or " | " in crowd[0].body or bool(DECIMAL.search(text, 2))
    )
    is_endless = job.is_live or job.spent > 0  # these are only some of the lines
    is_sentence = len(WORD.findall(text)) > 2 and len(crowd) >= weights.FEW_ROWS
    is_many = (
        is_endless or is_sentence or sum(row.line.alike for row in crowd) >= weights.COUNTER_CROWD
    )
    return (is_work and not is_table) or (is_many and differs_by_counters(crowd))


def differs_by_counters(crowd: list[Row]) -> bool:
    texts = [steady(row.body) for row in crowd[: weights.COUNTER_CROWD]]
    numbers = [[int(it) for it in re.findall(r"\d{1,18}", text)] for text in texts]
    steps = [[b - a for a, b in zip(*pair, strict=False)] for pair in pairwise(numbers)]
    is_even = sum(a != b for a, b in pairwise(steps)) < len(texts) / 10
    return is_even and len(set(map(templates.numberless, texts))) <= 1 + len(texts) / 10
