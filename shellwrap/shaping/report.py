"""Choose the lines of a test run, a build, a log or any other report."""

from __future__ import annotations

import re
from itertools import pairwise

from shellwrap.shaping import blocks, causes, marks, ranking, scores, templates
from shellwrap.shaping.blocks import Block
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import MARKER_TOKENS, Line, size, tokens
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import Row, read_rows
from shellwrap.shaping.scores import ESSENTIAL, FAILURE, UNKNOWN, Plan
from shellwrap.shell.intent import Kind

RULER = re.compile(r"([⎯─━═·]|_ )\1{7,}")  # rulers of ASCII signs cost next to nothing
FAILING = re.compile(r"[1-9]\d* (?:\w+ )?(?:fail|error)|FAIL|fail\w*:? [1-9]")
SENTENCE = re.compile(r"(?:[^\W\d_]+[,.:;]? ){6}")


SOME_KINDS, MANY_KINDS = 40, 130  # of unknown line, from which a failed run is a long log
EXTRA_CONTEXT = 120  # tokens, when the causes alone fill a plan's share for context
MANY_PASSES = 1000  # tokens
HUGE_LINE = 4000  # characters
SMALL_UNKNOWN, SMALL_LIST = 1000, 2000  # tokens: an answer this small is likely wanted whole


def select(lines: list[Line], job: Job, plan: Plan | None = None) -> None:
    rows = read_rows(lines)
    job.apply_marks(rows)
    found = blocks.find_blocks(rows)
    failed = job.failed or reports_failure(rows)
    plan = plan or plan_for(rows, found, job, failed)
    rank(rows, found, job, plan, failed)
    if plan is UNKNOWN and job.budget is None:
        plan = plan_for_answer(rows, job)
    job.apply_rules(rows, found)
    if job.budget is None:
        spend(rows, plan.budget, plan.context, plan.floor, EXTRA_CONTEXT * (plan is FAILURE))
    elif job.budget > plan.budget:  # more was asked for
        spend(rows, job.budget, job.budget, 0)
    else:
        spend(rows, job.budget, min(job.budget, plan.context), plan.floor)
    leave_no_orphans(rows)
    for row in rows:
        row.line.reported = row.why not in ("prose", "short answer")
        row.line.title = row.mark is Mark.TITLE
        row.line.pinned |= row.mark in (Mark.TITLE, Mark.VERDICT) or row is rows[-1]


def rank(rows: list[Row], found: list[Block], job: Job, plan: Plan, failed: bool) -> None:
    is_clean = plan is scores.CLEAN_WORK and has_verdict(rows)
    causes.rank(rows, found, causes.leads(found, failed, is_clean))
    ranking.rank_rare(rows, found, plan.crowd, plan.rare)
    ranking.rank_records(rows)
    ranking.rank_verdicts(rows, is_long=bool(plan.near))
    if plan.near:
        ranking.favour_late(rows, found, plan.near)
    ranking.rank_surroundings(rows, found, plan.dull)
    if plan.near:
        ranking.favour_short(rows)
    if job.is_live:
        ranking.rank_ready(rows)
    head = (job.setting("head") or 0) if job.has_head else 0
    if plan.near:  # a long log's start says little
        head = min(head, 2)
    ranking.rank_ends(rows, head, job.setting("tail") or 0)


def plan_for_answer(rows: list[Row], job: Job) -> Plan:
    """Output of no known kind from a command that succeeded is most likely what was wanted."""
    cost = size([row.line for row in rows])
    is_short = cost <= SMALL_UNKNOWN or (cost <= SMALL_LIST and holds_names(rows))
    if is_short or is_prose(rows):
        offer_all(rows, "short answer" if is_short else "prose")
    elif size([row.line for row in rows if row.score >= UNKNOWN.floor]) > FAILURE.budget:
        ranking.favour_ends(rows)
        return Plan(UNKNOWN.budget, UNKNOWN.context, UNKNOWN.floor - 6, 0, 0)
    return Plan(job.cap, job.cap, UNKNOWN.floor, 0, 0)


def plan_for(rows: list[Row], found: list[Block], job: Job, failed: bool) -> Plan:
    if job.is_live:
        return scores.LIVE
    if failed:
        # The more text there is of no known kind, the likelier it is to hold the cause.
        in_blocks = {id(row) for block in found for row in block.rows}
        plain = [row for row in rows if row.mark is Mark.PLAIN and id(row) not in in_blocks]
        kinds = len({row.family for row in plain})
        if kinds > SOME_KINDS:
            return scores.LONG_FAILURE if kinds > MANY_KINDS else scores.MIXED_FAILURE
        return FAILURE
    return scores.CLEAN_WORK if is_work(rows, job) else UNKNOWN


def has_verdict(rows: list[Row]) -> bool:
    return any(row.mark is Mark.VERDICT for row in rows[-12:])


def reports_failure(rows: list[Row]) -> bool:
    """A pipe or a later command may hide a failed run's status."""
    return any(row.mark is Mark.VERDICT and FAILING.search(row.body) for row in rows[-40:])


def is_work(rows: list[Row], job: Job) -> bool:
    """Whether this is a test run, a build or an install, whose details matter only on failure."""
    rows = [row for row in rows if not row.dropped_by] or rows
    busy = sum(row.line.alike for row in rows if row.mark in (Mark.PASS, Mark.PROGRESS))
    return job.is_work or (busy >= 5 and has_verdict(rows)) or busy > len(rows) / 2


def is_finished_work(lines: list[Line], job: Job) -> bool:
    """Whether content and command both leave no doubt that no script parses this."""
    if any(step.kind not in (Kind.WORK, Kind.OTHER, Kind.ECHO) for step in job.steps):
        return False
    rows = read_rows(lines)
    signs = sum(row.mark in (Mark.PASS, Mark.PROGRESS, Mark.TITLE) for row in rows)
    is_named = any(step.kind is Kind.WORK for step in job.steps)
    is_data = rows[0].body[:1] in ("{", "<") or "json" in job.command.lower()
    return not is_data and (signs >= 5) + has_verdict(rows) + is_named >= 2


def holds_names(rows: list[Row]) -> bool:
    return len({templates.numberless(row.body) for row in rows}) > 0.6 * len(rows)


def is_prose(rows: list[Row]) -> bool:
    """Each family counts once, so a log of a few families need not be searched."""
    lengths = [len(row.body) for row in rows]
    enough = 0.4 * sum(lengths)
    if len({row.family for row in rows}) * max(lengths, default=0) <= enough:
        return False
    sentences = {row.family: len(row.body) for row in rows if SENTENCE.search(row.body)}
    return sum(sentences.values()) > enough


def offer_all(rows: list[Row], why: str) -> None:
    for row in rows:
        if row.mark not in (Mark.PASS, Mark.PROGRESS):
            row.offer(ESSENTIAL, why)
            row.line.note = ""


def spend(rows: list[Row], budget: int, context: int, floor: int, extra: int = 0) -> None:
    """Show rows from the best down. A row costs its text and any gap that it opens."""
    spent = 0
    offers = [(row.score, at, False) for at, row in enumerate(rows)]
    offers += [(row.score - 32, at, True) for at, row in enumerate(rows) if row.score > 80]
    for score, at, is_rest in sorted(offers, reverse=True):
        row, line = rows[at], rows[at].line
        if score >= ESSENTIAL:
            context = min(budget, max(context, spent + extra)) if extra else context
        limit = budget if score >= ESSENTIAL else context
        if is_rest:
            if line.partial and spent + tokens(line.text) < limit:
                line.shown, line.partial = line.text, False
                spent += tokens(line.text)
            continue
        line.reason = row.why or row.mark.value
        if score < floor or (not score and row.dropped_by):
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


def leave_no_orphans(rows: list[Row]) -> None:
    """A caret means nothing without its source line, nor a file's name without its findings."""
    for above, row in pairwise(rows):
        if above.line.shown is None and row.mark is Mark.SOURCE and not row.body.strip(" |│^~"):
            row.line.cut("points at a line that is left out")
        is_heading = row.mark in blocks.LEADS and blocks.FILE_HEADING.fullmatch(above.body)
        if is_heading and row.indent and row.line.shown is None and above.score < ESSENTIAL:
            above.line.cut("heads findings that are left out")


def show(row: Row) -> None:
    line = row.line
    line.keep(line.reason, RULER.sub(lambda ruler: ruler[1] * 3, line.text.rstrip()))
    if row.why != "prose" and len(line.text) > 300:
        line.clip(600 if row.score >= 70 else 300, marks.focus(line.text))


def select_within_limit(lines: list[Line], reason: str) -> None:
    """The agent chose these lines itself: only passing tests and huge lines go."""
    rows = read_rows(lines)
    is_many = size([row.line for row in rows if row.mark is Mark.PASS]) > MANY_PASSES
    for row in rows:
        if row.mark is Mark.PASS and is_many and row is not rows[-1]:
            row.line.cut(row.mark.value)
        else:
            row.line.keep(reason)
            clip_generated(row.line)


def clip_generated(line: Line) -> None:
    text = line.shown or ""
    if len(text) > HUGE_LINE and text.count(" ") < len(text) / 12:
        line.clip(1000, marks.focus(text))
