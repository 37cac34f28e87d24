"""Choose the lines of any output by their kind: routine goes, evidence is grouped, answers stay."""

from __future__ import annotations

from shellwrap import lazy
from shellwrap.shaping import gaps, marks, routine, templates, titles, weights
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import ROUTINE, Line, Why, Worth, keep_all, shown_size, size
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import Row, read_rows, size_of

RULER = lazy.pattern(r"([⎯─━═―·]|_ )\1{7,}")  # rulers of ASCII signs cost next to nothing
FAILING = lazy.pattern(r"[1-9]\d* (?:\w+ )?(?i:fail|error|problem)|FAIL|(?i:fail\w*):?\s+[1-9]")
HUGE_LINE = 4000  # characters
LAST_VERDICTS = 12


def select(lines: list[Line], job: Job) -> None:
    rows = read_rows(lines, job.profiles)
    has_verdict = any(row.mark is Mark.VERDICT for row in rows)
    has_signs = routine.signs_of_work(rows) >= weights.LEAST_SIGNS or bool(routine.tests_run(rows))
    failed = job.failed or reports_failure(rows, has_signs)
    is_work = has_signs and (has_verdict or failed)
    others = leave_out_routine(rows, job, has_verdict)
    is_long = size_of(others) > job.budget_or(weights.WHOLE_ANSWER)
    if failed or has_verdict or is_long:
        select_with_evidence(rows, others, job, failed, is_work)
    else:
        select_answer(others, job, is_work=False)
    keep_landmarks(rows, job)
    is_tight = job.chosen_budget() is not None or any(line.reason is Why.PASSAGE for line in lines)
    if not is_long:
        gaps.undo_small_gain([row.line for row in others if row.line.reason not in ROUTINE])
    gaps.close_small_gaps(lines, is_tight)
    gaps.mark_scattered_once(lines)
    for row in rows:
        line = row.line
        line.title = row.name if row.mark is Mark.TITLE else ""
        line.reported = line.reason is not Why.ANSWER or is_work or failed
        line.pinned |= row.mark in (Mark.TITLE, Mark.VERDICT) or row is rows[-1]
        if line.shown and line.reported and len(line.shown) > 16:
            line.shown = RULER.sub(lambda ruler: ruler[1] * 3, line.shown.rstrip())


def reports_failure(rows: list[Row], has_signs: bool) -> bool:
    """A pipe or a later command may hide a failed run's status."""
    if has_signs and any(row.mark is Mark.TITLE for row in rows):
        return True
    return any(row.mark is Mark.VERDICT and FAILING.search(row.body) for row in rows)


def leave_out_routine(rows: list[Row], job: Job, has_verdict: bool) -> list[Row]:
    """Returns the other rows. A few lines that look routine are likelier a script's own prints."""
    titles.settle(rows, job.profiles.forms())
    if has_verdict and not (job.failed or reports_failure(rows, has_signs=True)):
        routine.mark_counted_passes(rows)
    if has_verdict or job.is_live:
        routine.mark_passing_groups(rows, job.profiles.forms())
    found = [row for row in rows if row.mark in routine.REASONS]
    if size_of(found) < weights.LEAST_ROUTINE and not (has_verdict or job.failed):
        return rows
    others, is_after_routine = [], False
    for row in rows:
        if row.mark in routine.REASONS:
            row.line.cut(routine.REASONS[row.mark])
        elif row.mark is Mark.BLANK and is_after_routine:
            row.line.cut(Why.ROUTINE)
        else:
            others.append(row)
        is_after_routine = row.line.reason in ROUTINE
    return others


def select_with_evidence(
    rows: list[Row], others: list[Row], job: Job, failed: bool, is_work: bool
) -> None:
    from shellwrap.shaping import blocks, evidence, passages, recaps, stanzas, tallies  # noqa: PLC0415

    ends = stanzas.mark_leads(rows, job.profiles.forms()) if failed else {}
    found = blocks.find_blocks(rows, job.profiles.forms(), ends)
    for row in (row for block in found for row in block.excerpt + block.rows):
        if row.line.reason not in ROUTINE:
            row.line.cut(Why.DETAIL)
    headings = {block.heading for block in found}
    rest = [
        row
        for row in others
        if row.line.reason not in (Why.DETAIL, Why.SAME_CAUSE) and row not in headings
    ]
    found = recaps.without_recaps(found)
    if failed and (found or is_work) and is_job_log(rest, is_work):
        passages.select(rows, found, job.budget_or(weights.PASSAGES))
        wanted = job.profiles.forms()["keep"]
        keep_all([row.line for row in rest[-1000:] if wanted(row.body)][-60:], Why.KEEP)
        return
    is_aside = not failed and (is_work or size_of(rest) > weights.WHOLE_ANSWER)
    has_tests = any(row.mark in (Mark.PASS, Mark.TITLE) for row in rows)
    budget = job.budget_or(weights.ALL_CAUSES)
    is_aside |= job.chosen_budget() is not None and size_of(rest) > budget
    evidence.select(found, budget // 2 if is_aside else budget, failed, has_tests)
    tallies.count_by_rule(found, rows[-1].line)
    if (chosen := job.chosen_budget()) is not None:  # which is for all of the output
        job = job.with_budget(max(chosen - shown_size([row.line for row in rows]), 0))
    select_answer(without_loose_blanks(rest), job, is_work)


def without_loose_blanks(rest: list[Row]) -> list[Row]:
    """A blank line belongs to the line above it."""
    kept: list[Row] = []
    for row in rest:
        if row.mark is not Mark.BLANK or (kept and kept[-1].line.number + 1 == row.line.number):
            kept.append(row)
    return kept


def is_job_log(rest: list[Row], is_work: bool) -> bool:
    """Whether much text of many kinds surrounds the evidence, unlike a plan or a table."""
    if size_of(rest) <= (weights.JOB_LOG if is_work else weights.WHOLE_ANSWER):
        return False
    sample = [row.sample for row in rest[:-500][:500] + rest[-500:]]
    return len(set(templates.families(sample))) > weights.JOB_KINDS


def select_answer(rows: list[Row], job: Job, is_work: bool) -> None:
    from shellwrap.shaping import answers  # noqa: PLC0415

    crowds = routine.logged_crowds(rows, job, is_work)
    logged = {row for crowd in crowds for row in crowd}
    for row in logged:
        row.line.cut(Why.ALIKE)
    rest = [row for row in rows if row not in logged]
    rest = without_loose_blanks(rest) if crowds else rest
    if crowds and (chosen := job.chosen_budget()) is not None:
        job = job.with_budget(chosen // 2)
    cost = size_of(rest)
    fits = sum(len(row.line.text) + 1 for row in rest) <= job.cap
    is_spared = fits and job.budget_or(cost) >= cost and answers.is_prose(rest)
    if cost <= job.budget_or(weights.WHOLE_ANSWER) or is_spared:
        for row in rest:
            row.line.keep(Why.ANSWER)
            clip_generated(row.line)
    else:
        answers.select(rest, job, job.budget_or(weights.CUT_ANSWER))
    if crowds:
        answers.select_samples(rows, crowds, job, 0 if is_work or job.spent else weights.SAMPLE)


def keep_landmarks(rows: list[Row], job: Job) -> None:
    """The verdicts, the last line, and a service's ready lines."""
    verdicts = [row for row in rows if row.mark is Mark.VERDICT]
    failing = [row for row in verdicts if FAILING.search(row.body)]
    last = [row for row in rows[-5:] if row.mark is not Mark.BLANK][-1:]
    if job.profiles.setting("tail") == 0 or (last and says_nothing_new(last[0], bool(verdicts))):
        last = []
    for row in verdicts[-LAST_VERDICTS // 2 :] + failing[-LAST_VERDICTS // 2 :] + last:
        if row.line.shown is None:
            row.line.keep(Why.VERDICT)
            row.line.clip(weights.WIDE_LINE, marks.focus(row.line.text))
        row.line.worth = Worth.VERDICT
    if job.is_live:
        ready = [row for row in rows if marks.READY.search(row.body.lower())]
        latest = {templates.skeleton(it.body): it for it in ready if it.mark not in routine.REASONS}
        keep_all([row.line for row in latest.values() if row.line.shown is None][-5:], Why.READY)


def says_nothing_new(last: Row, has_verdict: bool) -> bool:
    """Of many errors alike, the last may be the one that ended the run."""
    is_repeat = last.line.reason is Why.SAME_CAUSE and (last.indent or last.mark is not Mark.ERROR)
    return (
        bool(is_repeat) or last.mark is Mark.LIBRARY or (has_verdict and last.mark is Mark.PROGRESS)
    )


def is_finished_work(lines: list[Line], job: Job, is_named: bool) -> bool:
    """Whether content and command leave no doubt that no script parses this."""
    rows = read_rows(lines, job.profiles)
    signs = routine.signs_of_work(rows) + sum(row.mark is Mark.TITLE for row in rows)
    has_verdict = any(row.mark is Mark.VERDICT for row in rows[-LAST_VERDICTS:])
    is_data = rows[0].body[:1] in ("{", "<") or "json" in job.profiles.command.lower()
    return not is_data and (signs >= weights.LEAST_SIGNS) + has_verdict + is_named >= 2


def select_within_limit(lines: list[Line], job: Job, is_run: bool) -> None:
    """Of lines that the agent chose, only routine ones go. `is_run` unless a filter did."""
    rows = read_rows(lines, job.profiles)
    has_verdict = any(row.mark is Mark.VERDICT for row in rows)
    others = leave_out_routine(rows, job, has_verdict)
    least = weights.LEAST_ROUTINE if is_run and has_verdict else weights.FILTERED_ROUTINE
    is_worth = size(lines) - size_of(others) >= least
    keep_all([row.line for row in [*others, rows[-1]]] if is_worth else lines, Why.ASKED)
    if size_of(others) > weights.WHOLE_ANSWER and (
        crowds := routine.logged_crowds(others, job, False)
    ):
        from shellwrap.shaping import answers  # noqa: PLC0415

        for row in (row for crowd in crowds for row in crowd):
            row.line.cut(Why.ALIKE)
        answers.select_samples(others, crowds, job, weights.SAMPLE)
    gaps.close_small_gaps(lines)
    for line in lines:
        clip_generated(line)


def clip_generated(line: Line) -> None:
    text = line.shown or ""
    if len(text) > HUGE_LINE and text.count(" ") < len(text) / 12:
        line.clip(1000, marks.focus(text))
