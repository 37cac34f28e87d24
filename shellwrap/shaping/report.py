"""Choose the lines of a test run, a build, a log or any other report."""

from __future__ import annotations

import re

from shellwrap.shaping import blocks, marks, ranking
from shellwrap.shaping.blocks import Block, Row
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import MARKER_TOKENS, Line, size, tokens
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.ranking import ESSENTIAL, K
from shellwrap.shell.intent import Kind

RULER = re.compile(r"([⎯─━═·]|_ )\1{7,}")  # rulers of ASCII signs cost next to nothing
SENTENCE = re.compile(r"(?:[^\W\d_]+[,.:;]? ){6}")


class Plan:
    """How much a kind of report may show."""

    def __init__(self, budget: int, context: int, floor: int, rare: int, crowd: int) -> None:
        self.budget = budget  # tokens for essential lines
        self.context = context  # lesser lines are added only up to this total
        self.floor = floor  # the lowest score worth showing
        self.rare = rare  # the score of a rare line
        self.crowd = crowd  # this many lines alike are routine


FAILURE = Plan(budget=3000, context=500, floor=45, rare=52, crowd=6)
LONG_FAILURE = Plan(budget=1800, context=1400, floor=5, rare=50, crowd=6)
CLEAN_WORK = Plan(budget=1200, context=130, floor=45, rare=46, crowd=4)
UNKNOWN = Plan(budget=2500, context=2000, floor=40, rare=56, crowd=25)
LIVE = Plan(budget=800, context=150, floor=45, rare=50, crowd=4)
SMALL_UNKNOWN = 1000  # tokens: an answer of this size is most likely wanted whole


def select(lines: list[Line], job: Job, plan: Plan | None = None) -> None:
    rows = blocks.read_rows(lines)
    job.apply_marks(rows)
    found = blocks.find_blocks(rows)
    plan = plan or plan_for(rows, found, job)
    ranking.rank_blocks(rows, found, job.failed)
    ranking.rank_rare(rows, found, plan.crowd, plan.rare)
    ranking.rank_surroundings(rows, found)
    ranking.rank_verdicts(rows)
    if job.is_live:
        ranking.rank_ready(rows)
    if job.failed:
        ranking.favour_late(rows)
    head = job.setting("head") if job.has_head else 0
    ranking.rank_ends(rows, head or 0, job.setting("tail") or 0)
    if plan is UNKNOWN and job.budget is None:
        if size(lines) <= SMALL_UNKNOWN:
            offer_all(rows, "short answer")
        elif is_prose(rows):
            offer_all(rows, "prose")
            plan = Plan(job.cap, job.cap, 0, 0, 0)
    job.apply_rules(rows, found)
    if job.budget is None:
        spend(rows, plan.budget, plan.context, plan.floor)
    else:
        spend(rows, job.budget, job.budget, min(plan.floor, 20))
    for row in rows:
        row.line.reported = plan is not UNKNOWN or row.line.reason not in ("prose", "short answer")
        row.line.title = row.mark is Mark.TITLE
        row.line.pinned |= row.mark in (Mark.TITLE, Mark.VERDICT) or row is rows[-1]


def plan_for(rows: list[Row], found: list[Block], job: Job) -> Plan:
    if job.is_live:
        return LIVE
    if job.failed:
        # The more text there is of no known kind, the likelier it is to hold the cause.
        in_blocks = {id(row) for block in found for row in block.rows}
        plain = [row for row in rows if row.mark is Mark.PLAIN and id(row) not in in_blocks]
        return LONG_FAILURE if len({row.family for row in plain}) > K.get("n", 50) else FAILURE
    return CLEAN_WORK if is_work(rows, job) else UNKNOWN


def is_work(rows: list[Row], job: Job) -> bool:
    """Whether this is a test run, a build or an install, whose details matter only on failure."""
    busy = sum(row.line.alike for row in rows if row.mark in (Mark.PASS, Mark.PROGRESS))
    has_verdict = any(row.mark is Mark.VERDICT for row in rows[-12:])
    return job.is_work or (busy >= 5 and has_verdict) or busy > len(rows) / 2


def is_finished_work(lines: list[Line], job: Job) -> bool:
    """Whether content and command both leave no doubt that no script parses this."""
    if any(step.kind not in (Kind.WORK, Kind.OTHER, Kind.ECHO) for step in job.steps):
        return False
    rows = blocks.read_rows(lines)
    signs = sum(row.mark in (Mark.PASS, Mark.PROGRESS, Mark.TITLE) for row in rows)
    has_verdict = any(row.mark is Mark.VERDICT for row in rows[-12:])
    is_named = any(step.kind is Kind.WORK for step in job.steps)
    is_data = rows[0].body[:1] in ("{", "<") or "json" in job.command.lower()
    return not is_data and (signs >= 5) + has_verdict + is_named >= 2


def is_prose(rows: list[Row]) -> bool:
    sentences = {row.family: len(row.body) for row in rows if SENTENCE.search(row.body)}
    return sum(sentences.values()) > 0.4 * sum(len(row.body) for row in rows)


def offer_all(rows: list[Row], why: str) -> None:
    for row in rows:
        if row.mark not in (Mark.PASS, Mark.PROGRESS):
            row.offer(ESSENTIAL, why)
            row.line.note = ""


def spend(rows: list[Row], budget: int, context: int, floor: int) -> None:
    """Show rows from the best down. A row costs its text and any gap that it opens."""
    spent = 0
    offers = [(row.score, at, False) for at, row in enumerate(rows)]
    offers += [(row.score - 32, at, True) for at, row in enumerate(rows) if row.score > 80]
    for score, at, is_rest in sorted(offers, reverse=True):
        row, line = rows[at], rows[at].line
        limit = budget if score >= ESSENTIAL else context
        limit = max(limit, FAILURE.budget) if row.is_vital and not is_rest else limit
        if is_rest:
            if line.partial and spent + tokens(line.text) < limit:
                line.shown, line.partial = line.text, False
                spent += tokens(line.text)
            continue
        line.reason = row.why or row.mark.value
        if score < floor or not score:
            continue
        if spent >= limit and row.why != "last line":
            line.reason += ", over the budget"
            continue
        show(row)
        neighbours = [rows[n].line.shown for n in (at - 1, at + 1) if 0 <= n < len(rows)]
        spent += tokens(f"{line.shown}{line.note}") + (neighbours.count(None) - 1) * MARKER_TOKENS
    for row in rows:
        if row.line.shown is None:
            row.line.note = ""


def show(row: Row) -> None:
    line = row.line
    line.keep(line.reason, RULER.sub(lambda ruler: ruler[1] * 3, line.text.rstrip()))
    if row.why != "prose" and len(line.text) > 300:
        line.clip(600 if row.score >= 70 else 300, marks.focus(line.text))


def select_within_limit(lines: list[Line], reason: str) -> None:
    """The agent chose these lines itself: only passing tests and huge lines go."""
    rows = blocks.read_rows(lines)
    passes = sum(row.mark is Mark.PASS for row in rows)
    for row in rows:
        if row.mark is Mark.PASS and passes >= 5 and row is not rows[-1]:
            row.line.cut(row.mark.value)
        else:
            row.line.keep(reason)
            clip_generated(row.line)


def clip_generated(line: Line) -> None:
    text = line.shown or ""
    if len(text) > 1000 and text.count(" ") < len(text) / 12:
        line.clip(500, marks.focus(text))
