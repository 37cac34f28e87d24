"""Tell which of the files that a command writes may be copies of forbidden ones."""

from __future__ import annotations

import os
from collections.abc import Iterable

from shellwrap.config.settings import ancestors
from shellwrap.policy import files, walks
from shellwrap.policy.created import UNBORN, note
from shellwrap.policy.reads import Read, Reads
from shellwrap.policy.survey import Survey
from shellwrap.policy.sweeps import sweeps_in
from shellwrap.shell.calls import Call, Pipeline
from shellwrap.shell.operands import Arguments
from shellwrap.shell.parse import parse_exactly
from shellwrap.shell.programs import COPIERS, LOOKERS, PRINTERS

# These put no file's text on disk.
QUIET_GIT = (
    *("status", "branch", "log", "ls-files", "rev-parse", "remote", "tag", "describe", "add"),
    *("commit", "diff", "grep", "push", "fetch", "shortlog", "check-ignore", "show", "blame"),
)
GIT_EXPORTS = ("archive", "bundle", "fast-export", "format-patch")


def note_output(found: Survey, path: str) -> None:
    """Under the prefix, the shell has opened this file for the command."""
    pipelines = parse_exactly(found.command)
    is_own = pipelines is not None and not any(may_carry(it, found) for it in pipelines)
    note(found.rules.project, [path] * (files.size(path) == 0), [path] * (not is_own))


def note_written(found: Survey, reads: Reads) -> list[Read]:
    """What a command writes afresh is its own, unless a forbidden file may flow into it.
    Returns the reads of such copies."""
    rules, copies = found.rules, set[str]()
    for pipeline in reads.pipelines:
        is_copy = any(map(reads.outputs, pipeline.calls)) and may_carry(pipeline, found)
        for call in pipeline.calls:
            if is_copy:
                copies.update(reads.outputs(call))
            elif not (call.appends or "-a" in call.words):
                rules.created().update(dict.fromkeys(reads.outputs(call), UNBORN))
    if spoilt := [path for path in copies if rules.created().pop(path, None)]:
        note(rules.project, [], spoilt)
    if any(not sweep.is_traced for sweep in sweeps_in(reads)):
        return []  # it is confined or refused
    read_back = filter(copies.__contains__, reads.read_back())
    return [Read(os.path.relpath(path, rules.cwd), path, reads.calls()[0]) for path in read_back]


def may_carry(pipeline: Pipeline, found: Survey) -> bool:
    """Whether it may print a forbidden file's text, or what another step has made of that."""
    reads = Reads([pipeline], found.rules)
    is_fed = any(sources_of(it, reads) != [] or "$" in "".join(it.words) for it in pipeline.calls)
    return is_fed and may_copy(found)


def sources_of(call: Call, reads: Reads) -> list[str] | None:
    """The files and folders whose text a call prints or copies; None if it may be any."""
    arguments = Arguments(call)
    if call.program == "git":
        is_any = arguments.git_prints_text() or arguments.git_action() in GIT_EXPORTS
        return None if is_any else [read.path for read in reads.from_git(call, [])]
    if call.program not in COPIERS and not (call.program in PRINTERS and arguments.prints()):
        return []
    names = arguments.operands if call.program in COPIERS else arguments.files()
    is_open = call.batch or any("$" in name for name in names)
    names = ["."] if is_open or (arguments.is_recursive() and not names) else names
    return [read.path for read in reads.expand(call, names + call.inputs)]


def may_copy(found: Survey, new: Iterable[str] = ()) -> bool:
    """Whether the text of a forbidden file, other than a `new` one, may flow into what the
    command writes."""
    if (pipelines := parse_exactly(found.command)) is None:
        return True
    rules, reads, roots = found.rules, Reads(pipelines, found.rules), []
    for call in (call for it in pipelines if not only_shows(it) for call in it.calls):
        sources = sources_of(call, reads)
        if sources is None or Arguments(call).git_action() not in ("", *QUIET_GIT):
            return True
        if call.program == "git" and any(map(rules.by_name, map(rules.absolute, sources))):
            return True  # the file may be gone
        roots += sources
    own = set(map(rules.real, reads.written()))
    own.update(new if found.programs.isdisjoint(COPIERS) else ())  # `mv` leaves no source to see
    roots = [root for root in roots if own.isdisjoint(ancestors(rules.real(root)))]
    try:
        return bool(walks.forbidden_under(roots, rules))
    except walks.TooManyFiles:
        return True


def only_shows(pipeline: Pipeline) -> bool:
    """Whether all that it reads goes to the agent, and so into no file."""
    return pipeline.shown and not any(
        it.program not in LOOKERS
        or it.outputs()
        or it.has("--output")
        or (it.program == "git" and it.git_action() not in QUIET_GIT)
        for it in map(Arguments, pipeline.calls)
    )
