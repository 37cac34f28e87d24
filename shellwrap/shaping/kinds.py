"""Give the output of one step, or of steps that can't be told apart, to its kind's selector."""

from __future__ import annotations

from shellwrap.request import DEFAULT_CAP
from shellwrap.shaping import forms, prefixes, report, weights
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import Line, Why, Worth, keep_all, size
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import read_rows
from shellwrap.shell.intent import Kind, Step

PROGRAMS = {Kind.WORK, Kind.OTHER}


def is_asked_for(step: Step) -> bool:
    return step.limited or step.kind in (Kind.READ, Kind.CHOSEN)


def select(lines: list[Line], steps: list[Step], job: Job) -> None:
    if is_long_log(lines, steps):
        steps = [Step(Kind.OTHER)]
    if any(step.kind is Kind.READ for step in steps):
        select_with_reads(lines, steps, job)
        return
    kinds, limited = {step.kind for step in steps}, any(map(is_asked_for, steps))
    lines, _ = take_diffs(lines, steps, job)
    if Kind.SEARCH in kinds:
        lines = take_hits(lines, steps, job, limited)
    if not lines:
        return
    if Kind.CHOSEN in kinds:
        keep_all(lines, Why.ASKED)
        fit_asked(lines, job)
    elif (
        any(it.has_context for it in steps) and not kinds & PROGRAMS and fits_as_context(lines, job)
    ):
        keep_all(lines, Why.ASKED)
        for line in lines:
            report.clip_generated(line)
    elif kinds <= {Kind.LIST, Kind.SEARCH}:
        from shellwrap.shaping import listings  # noqa: PLC0415 - seldom needed

        listings.select(lines, job, limited)
    elif limited or kinds <= {Kind.DIFF, Kind.LIST, Kind.SEARCH}:
        report.select_within_limit(lines, job, is_run=bool(kinds & PROGRAMS))
        fit_asked(lines, job)
    elif not kinds & {*PROGRAMS, Kind.WRITE} and size(lines) <= job.budget_or(weights.WHOLE_ANSWER):
        report.select_within_limit(lines, job, is_run=False)
    else:
        select_by_content(lines, job, Kind.WRITE in kinds)


def fits_as_context(lines: list[Line], job: Job) -> bool:
    is_short = sum(len(line.text) + 1 for line in lines) < job.cap
    return is_short and size(lines) <= job.budget_or(weights.WHOLE_CONTEXT)


def is_long_log(lines: list[Line], steps: list[Step]) -> bool:
    """Whole logs that the client would cut anyway lose less by shaping."""
    asked = [step for step in steps if is_asked_for(step)]
    are_logs = all(step.text.endswith(".log") and not step.limited for step in asked)
    return bool(asked) and are_logs and sum(len(line.text) for line in lines) > DEFAULT_CAP


def take_diffs(lines: list[Line], steps: list[Step], job: Job) -> tuple[list[Line], list[Step]]:
    """Shape the diffs among the lines. Returns the other lines, and the steps that may own them."""
    is_asked = any(step.kind is Kind.DIFF for step in steps)
    may_hold = not job.failed and not any(step.kind is Kind.READ for step in steps)
    if not (is_asked or (may_hold and any(it.text.startswith("diff --git ") for it in lines))):
        return lines, steps
    from shellwrap.shaping import diffs  # noqa: PLC0415 - seldom needed

    files, rest = diffs.split_files(lines, has_bare=all(it.kind not in PROGRAMS for it in steps))
    for file in files:
        diffs.select(file, job, may_fold=not any(step.kind is Kind.READ for step in steps))
    if files:
        own = [step for step in steps if step.kind is Kind.DIFF][:1]
        if not rest or rest[0].number > files[-1][-1].number:  # it printed nothing but its diff
            steps = [step for step in steps if step not in own]
        steps = [Step(Kind.FILTERED) if step.kind is Kind.DIFF else step for step in steps]
    return rest, steps


def take_hits(lines: list[Line], steps: list[Step], job: Job, limited: bool) -> list[Line]:
    from shellwrap.shaping import searches  # noqa: PLC0415 - seldom needed

    alone = all(step.kind is Kind.SEARCH for step in steps)
    hits = searches.find_hits(lines, numbered_only=not alone)
    if len(hits) < 3:
        return lines
    searches.select(hits, job, limited or not alone)
    taken = {hit.line.number for hit in hits}
    return [line for line in lines if line.number not in taken]


def fit_asked(lines: list[Line], job: Job) -> None:
    """What was asked for is cut only where the client would cut it."""
    for line in lines:
        if line.partial:  # a huge line of JSON loses less by items than by a clip
            from shellwrap.shaping import documents  # noqa: PLC0415 - json

            documents.select([line], is_reply=False, budget=weights.WHOLE_ANSWER)
    prefixes.print_once(lines, job)
    if lines_within(lines, job.cap) < len(lines):
        start_over(lines)
        select_by_content(lines, job.with_budget(job.cap // 6))


def start_over(lines: list[Line]) -> None:
    for line in lines:
        line.cut(Why.OVER_BUDGET)
        line.heading, line.exact = "", False


def select_by_content(lines: list[Line], job: Job, is_reply: bool = False) -> None:
    """Data is known by cheap signs first, so that a log or a test run loads no parser."""
    cost = size(lines)
    is_long = cost > job.budget_or(weights.WHOLE_ANSWER)
    middle = "".join(line.text[:400] for line in lines[len(lines) // 2 :][:3])
    if cost > weights.CUT_ANSWER and any(line.text.lstrip()[:1] == "<" for line in lines[:60]):
        from shellwrap.shaping import pages  # noqa: PLC0415 - html

        if pages.select(lines, job):
            return
    if is_long and not job.failed and any(sign in middle for sign in ",;\t{"):
        from shellwrap.shaping import records  # noqa: PLC0415 - json, csv

        if records.select(lines, job):
            return
    if is_long and not job.failed and any(line.text == "--" for line in lines[:100]):
        lines = take_hits(lines, [Step(Kind.SEARCH)], job, limited=False)  # with their context
    if lines and is_long and not job.failed and ("─" in middle or "-- " in middle):
        from shellwrap.shaping import listings  # noqa: PLC0415 - seldom needed

        if listings.is_tree(lines) and not any(are_passes(lines[:40], job)):
            listings.select(lines, job, limited=False)
            return
    if (is_long or is_reply) and any(line.text[:2].rstrip() in forms.JSON_STARTS for line in lines):
        from shellwrap.shaping import documents  # noqa: PLC0415 - json

        least = weights.REPORT_SHARE if job.failed else weights.DATA_SHARE
        lines = documents.select(lines, is_reply, job.budget_or(weights.WHOLE_ANSWER), least)
    if lines:
        report.select(lines, job)
        prefixes.print_once(lines, job)


def are_passes(lines: list[Line], job: Job) -> list[bool]:
    return [row.mark is Mark.PASS for row in read_rows(lines, job.profiles)]


def select_with_reads(lines: list[Line], steps: list[Step], job: Job) -> None:
    """Any line may be a file's, so only what plainly is another step's output is shaped."""
    others = {step.kind for step in steps} - {Kind.READ}
    if Kind.DIFF in others:
        lines, _ = take_diffs(lines, steps, job)
    if Kind.SEARCH in others:
        lines = take_hits(lines, steps, job, limited=True)
    for line in lines:
        line.keep(Why.READ)
        line.exact = True
    if lines and job.failed and others - {Kind.SEARCH}:  # which also fails by finding nothing
        lines[-1].worth = Worth.VERDICT
    room = lines_within(lines, job.cap)
    if room < len(lines) and others & {*PROGRAMS, Kind.FILTERED}:
        rest = lines[room * 5 // 6 :]  # the other step's verdict must fit too
        start_over(rest)
        report.select(rest, job.with_budget(job.cap // 60))


def lines_within(lines: list[Line], room: int) -> int:
    for count, line in enumerate(lines):
        room -= 0 if line.shown is None else len(line.shown) + 1
        if room < 0:
            return count
    return len(lines)
