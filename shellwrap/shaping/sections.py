"""Split a command's output among its steps, so that each is shaped as if it had run alone."""

from __future__ import annotations

from collections import Counter

from shellwrap import lazy
from shellwrap.shaping import files, kinds, routine, weights
from shellwrap.shaping.forms import PLACE
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import Line, Why
from shellwrap.shaping.marks import Mark
from shellwrap.shaping.rows import Row, read_rows
from shellwrap.shell.intent import Kind, Step

Section = tuple[list[Line], list[Step]]

SAVED_OUTPUT = (".log", ".txt", ".out", ".output", ".md", ".tap", ".snap")
OF_WORK = (*routine.REASONS, Mark.TITLE, Mark.FRAME, Mark.POINTED, Mark.MESSAGE)
POSITION = lazy.pattern(r" +\d+:\d+ ")


def select(lines: list[Line], job: Job) -> None:
    for section, steps in split_at_echoes(lines, job.steps):
        select_section(section, steps, job)


def split_at_echoes(lines: list[Line], steps: list[Step]) -> list[Section]:
    """The agent's own headings show exactly where one step's output ends."""
    echoes = Counter(step.text for step in steps if step.kind is Kind.ECHO and step.text)
    places = [at for at, line in enumerate(lines) if line.text in echoes] if echoes else []
    printed = Counter(lines[at].text for at in places)
    sections, start = [], 0
    pending: list[Step] = []
    for step in steps:
        if step.kind is not Kind.ECHO:
            pending.append(step)
        elif step.text and printed[step.text] == echoes[step.text]:
            at = next((at for at in places if at >= start and lines[at].text == step.text), None)
            if at is not None:
                sections.append((lines[start:at], pending))
                lines[at].keep(Why.HEADING)
                lines[at].pinned = True
                start, pending = at + 1, []
    return [*sections, (lines[start:], pending)]


def is_free(step: Step) -> bool:
    """Whether only its content says what to keep of the step's output."""
    return step.kind in (Kind.WORK, Kind.OTHER, Kind.WRITE) and not step.limited


def select_section(lines: list[Line], steps: list[Step], job: Job) -> None:
    if not lines:
        return
    parts = None
    if len(steps) > 1 and any(is_free(step) or step.kind is Kind.WORK for step in steps):
        lines, steps = kinds.take_diffs(lines, steps, job)
        if not lines:
            return
        parts = by_file(lines, steps, job) or by_length(lines, steps) or by_work(lines, steps, job)
    for part, own in parts or ():
        select_section(part, own, job)
    if not parts:
        kinds.select(lines, steps or [Step(Kind.OTHER)], job)


def by_file(lines: list[Line], steps: list[Step], job: Job) -> list[Section] | None:
    for at, step in enumerate(steps if len(steps) < 20 else ()):
        if span := files.locate(lines, known) if (known := files.lines_of(step, job.cwd)) else None:
            # Other reads may print the same lines, so each side stays owed if it may hold one.
            start, end = span[0] if at else 0, span[1] if steps[at + 1 :] else len(lines)
            before, after = (lines[:start], steps[:at]), (lines[end:], steps[at + 1 :])
            if not any(it.kind is Kind.READ for it in before[1] + after[1]) or at == 0:
                return [before, (lines[start:end], [step]), after]
    return None


def by_length(lines: list[Line], steps: list[Step]) -> list[Section] | None:
    """Steps of known length at either end are set apart. One that printed less takes a few lines
    of its neighbour's, which does harm only if those are a file's."""
    has_reads = any(step.kind is Kind.READ for step in steps)
    is_known = [bool(step.most) and (step.kind is Kind.READ or not has_reads) for step in steps]
    if all(is_known) and not has_reads:
        return None
    first = next((at for at, known in enumerate(is_known) if not known), len(steps))
    last = next((at for at in range(len(steps), first, -1) if not is_known[at - 1]), first)
    head, tail = (sum(it.most or 0 for it in side) for side in (steps[:first], steps[last:]))
    if first == last or not 0 < head + tail < len(lines):
        return None
    end = len(lines) - tail
    middle = lines[head:end], steps[first:last]
    return [(lines[:head], steps[:first]), middle, (lines[end:], steps[last:])]


def by_work(lines: list[Line], steps: list[Step], job: Job) -> list[Section] | None:
    """A test run, a build or a check reaches from its first own lines to its last verdict."""
    working = [at for at, step in enumerate(steps) if is_free(step) or step.kind is Kind.WORK]
    first, last = working[0], working[-1] + 1
    reads = [at for at, step in enumerate(steps) if step.kind is Kind.READ]
    if last - first == len(steps) or any(steps[at].text.endswith(SAVED_OUTPUT) for at in reads):
        return None
    follows_read, precedes_read = any(at < first for at in reads), any(at >= last for at in reads)
    rows = read_rows(lines, job.profiles)
    if not follows_read:  # whose indented lines would pass for the names of tests
        routine.mark_passing_groups(rows, job.profiles.forms())
    has_hits = any(step.kind is Kind.SEARCH for step in steps)  # which look like findings
    signs = [at for at, row in enumerate(rows) if is_of_work(row, has_hits)]
    verdicts = [at for at, row in enumerate(rows) if row.mark is Mark.VERDICT]
    # A file may hold a line or two that look like a tool's, but hardly a run of them.
    reach = weights.LEAST_SIGNS - 1
    runs = [
        (at, far) for at, far in zip(signs, signs[reach:], strict=False) if far - at <= 3 * reach
    ]
    starts = [at + 1 for at, _ in runs] if follows_read else signs or verdicts
    if not starts:
        return None
    start = starts[0] if first else 0
    ends = [at for at in verdicts if at >= start]
    if precedes_read:
        ends = ends[:1] or [far for _, far in runs]
    elif ends or not job.failed:  # else the later steps may not have run
        ends = sorted(ends + signs)
    end = ends[-1] + 1 if steps[last:] and ends else len(lines) * (not precedes_read)
    if end <= start:
        return None
    middle = lines[start:end], steps[first:last]
    return [(lines[:start], steps[:first]), middle, (lines[end:], steps[last:])]


def is_of_work(row: Row, has_hits: bool) -> bool:
    if PLACE.match(row.body.lstrip()) or POSITION.match(row.body):
        return row.mark is not Mark.PLAIN and not has_hits
    return row.mark in OF_WORK or (row.mark is Mark.SOURCE and row.body.lstrip()[:1].isdigit())
