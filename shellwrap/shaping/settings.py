"""Apply the `keep` and `drop` of settings files to every kind of output, within their rights."""

from __future__ import annotations

from collections.abc import Callable

from shellwrap.shaping import marks, report, weights
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import Line, Why, Worth, tokens
from shellwrap.shaping.rows import without_prefix
from shellwrap.shell.intent import Kind

Selector = Callable[[list[Line], Job], None]

LONGEST = 2000  # characters of a line that patterns see
ASKED = (Kind.READ, Kind.DIFF, Kind.CHOSEN)


def select(lines: list[Line], job: Job, selector: Selector, honours_reads: bool = True) -> None:
    """`honours_reads` is false for a file past the size cap, which need not come whole."""
    if all(part.is_shipped for part in job.profiles.parts):
        selector(lines, job)
        return
    job.profiles.detect("\n".join(line.text[:LONGEST] for line in lines))
    kept = matches(lines, job, "keep")
    vital = vital_lines(lines, job, selector, honours_reads) if may_hide(job, kept) else set()
    is_asked = honours_reads and any(step.limited or step.kind in ASKED for step in job.steps)
    has_diff = any(line.text.startswith("diff --git ") for line in lines)
    matched = {} if is_asked or has_diff else matches(lines, job, "drop")
    dropped = matched.keys() - kept.keys()
    for line, name in (matched | kept).items():
        line.profile = name
    for line in dropped:
        line.cut(Why.DROP)
    if rest := [line for line in lines if line not in dropped]:
        selector(rest, job)
    budget = job.budget_or(weights.WHOLE_ANSWER)
    for line in kept:
        line.pinned = True
        if line.shown is not None:
            line.reason = Why.KEEP
        elif budget >= 0:
            restore(line, Why.KEEP)
            budget -= tokens(line.shown or "")
    for line in lines if vital else ():
        if line.number in vital and line.shown is None:
            restore(line, Why.CAUSE)
        line.worth = Worth.VERDICT if line.number in vital else min(line.worth, Worth.ASKED)


def may_hide(job: Job, kept: dict[Line, str]) -> bool:
    """Whether a repository's file has any say in this output. Kept lines take others' room."""
    untrusted = [part for part in job.profiles.applied() if not part.trusted]
    return any(kept or part.keys.keys() - {"keep"} for part in untrusted)


def vital_lines(lines: list[Line], job: Job, selector: Selector, honours_reads: bool) -> set[int]:
    """The verdict and causes that would show without the repository's files. Finding them by a
    selection of its own leaves no key or mix of keys a way to hide them."""
    says_so = any(report.FAILING.search(line.text[:LONGEST]) for line in lines[-40:])
    if not (job.failed or job.is_live or says_so):
        return set()
    copies, plain = [Line(line.number, line.text, line.alike) for line in lines], job.copy()
    plain.profiles = job.profiles.trusted()
    select(copies, plain, selector, honours_reads)
    return {line.number for line in copies if line.shown is not None and line.worth >= Worth.GIST}


def matches(lines: list[Line], job: Job, key: str) -> dict[Line, str]:
    """Patterns see a line with and without the prefix that a container or CI system adds."""
    if not any(part.keys.get(key) for part in job.profiles.applied() if not part.is_shipped):
        return {}
    texts, forms = [line.text[:LONGEST].rstrip("\r") for line in lines], job.profiles.forms()
    bodies = [without_prefix(text, forms) for text in texts]
    found = job.profiles.set_by_user(key, texts + bodies)
    names = (found.get(text) or found.get(body) for text, body in zip(texts, bodies, strict=True))
    return {line: name for line, name in zip(lines, names, strict=True) if name}


def restore(line: Line, reason: Why) -> None:
    line.keep(reason)
    line.counted, line.pinned = False, True
    line.clip(weights.WIDE_LINE, marks.focus(line.text))
