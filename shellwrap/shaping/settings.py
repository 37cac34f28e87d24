"""Apply the `keep` and `drop` of settings files to every kind of output, within their rights."""

from __future__ import annotations

from collections.abc import Callable

from shellwrap.config.profiles import Part
from shellwrap.shaping import groups, marks, report
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import Line, tokens
from shellwrap.shell.intent import Kind

Selector = Callable[[list[Line], Job], None]

VITAL = 100  # above every score
LONGEST = 2000  # characters of a line that patterns see
OWED = (Kind.READ, Kind.DIFF, Kind.CHOSEN)


def select(lines: list[Line], job: Job, selector: Selector, is_owed: bool = True) -> None:
    """`is_owed` is false if not even a read has to come whole."""
    if all(part.is_shipped for part in job.parts):
        selector(lines, job)
        return
    vital = vital_lines(lines, job, selector, is_owed)
    job.detect("\n".join(line.text[:LONGEST] for line in lines))
    kept = matches(lines, job, "keep")
    is_asked = is_owed and any(step.limited or step.kind in OWED for step in job.steps)
    has_diff = any(line.text.startswith("diff --git ") for line in lines)
    dropped = {} if is_asked or has_diff else matches(lines, job, "drop")
    for line in dropped.keys() - kept.keys():
        line.cut(f"drop in profile {dropped[line].name}")
    selector([line for line in lines if line in kept or line not in dropped], job)
    show_kept(kept, job)
    for line in lines:
        if line.number in vital:
            job.worth[line.number] = VITAL
            if line.shown is None:
                restore(line, "a failure's verdict or cause")


def vital_lines(lines: list[Line], job: Job, selector: Selector, is_owed: bool) -> set[int]:
    """The verdict and causes that would show without the repository's files. Finding them by a
    selection of its own leaves no key or mix of keys a way to hide them."""
    trusted = [part for part in job.parts if part.trusted]
    if len(trusted) == len(job.parts):
        return set()
    says_so = any(report.FAILING.search(line.text[:LONGEST]) for line in lines[-40:])
    if not (job.failed or job.is_live or says_so):
        return set()
    copies, plain = [Line(line.number, line.text, line.alike) for line in lines], job.only(trusted)
    select(copies, plain, selector, is_owed)
    return {line.number for line in copies if line.shown is not None} & plain.vital


def matches(lines: list[Line], job: Job, key: str) -> dict[Line, Part]:
    found: dict[Line, Part] = {}
    for part in job.applied():
        if part.keys.get(key) and not part.is_shipped:
            texts = [line.text[:LONGEST].rstrip("\r") for line in lines]
            hits = job.finds(part, key, list(dict.fromkeys(texts)))
            found |= {line: part for line, text in zip(lines, texts, strict=True) if text in hits}
    return found


def show_kept(kept: dict[Line, Part], job: Job) -> None:
    """A report has weighed its kept lines already. Other kinds show them on top of their own."""
    budget = job.budget_or(groups.BUDGET)
    for line, part in kept.items():
        if line.shown is None and line.number not in job.worth and budget > 0:
            restore(line, f"keep in profile {part.name}")
            budget -= tokens(line.shown or "")


def restore(line: Line, reason: str) -> None:
    line.keep(reason)
    line.counted, line.pinned = False, True
    line.clip(600, marks.focus(line.text))
