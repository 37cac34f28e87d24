"""Deal with a command whose lines can't be traced to their files: confine it, or refuse it."""

from __future__ import annotations

import os
import re

from shellwrap.policy import defaults, kernel, probes, walks, wording
from shellwrap.policy.exclusions import BY_NAME, NARROW, exclusion
from shellwrap.policy.patterns import literal_parts
from shellwrap.policy.reads import Read, Reads
from shellwrap.policy.revisions import in_checkouts, in_history
from shellwrap.policy.rules import Rules, Verdict
from shellwrap.policy.survey import Survey
from shellwrap.policy.sweeps import Sweep, sweeps_in
from shellwrap.policy.valueless import shows_no_value
from shellwrap.shell.operands import Arguments
from shellwrap.shell.parse import parse_exactly
from shellwrap.shell.programs import COPIERS, GREPS, LINE_READERS, LOOKERS

MAX_TRIED = 20  # files of a sweep, on which its filters are tried
GIVE_UP = ("awk", "sort", "paste", "yq")  # at the first file that they can't open
NAME_IN_PATH = re.compile(r"[/.]\$|[/.](\{\}|%)|(\$\w+|\}|%)[/.*]")  # `dir/{}`, `$name.csv`


def prepare(found: Survey) -> str:
    """Returns a refusal, or notes in the survey what the command needs: a confinement, or the
    secrets of git's history."""
    pipelines = parse_exactly(found.command)
    if pipelines is None and found.has_users_rules() and found.sweeps_namelessly():
        return wording.at_limit("it is too long or too deeply nested to analyse", "Split it up.")
    reads = Reads(pipelines or [], found.rules)
    try:
        return refusal_of(found, reads)
    except walks.TooManyFiles:
        return wording.at_limit(f"it covers over {walks.MAX_NAMES:,} files", NARROW)
    except probes.TooSlow:
        return wording.at_limit(f"listing its files took over {probes.TIME_LIMIT} s", NARROW)


def refusal_of(found: Survey, reads: Reads) -> str:
    sweeps = list(sweeps_in(reads))
    for sweep in sweeps:
        if sweep.call.program == "git" and (refusal := in_history(sweep, found, reads)):
            return refusal
    sweeps = [sweep for sweep in sweeps if sweep.call.program != "git"]
    rules, is_ruled = found.rules, found.has_users_rules()
    if refusal := in_checkouts(sweeps, found, reads):
        return refusal
    is_confinable = rules.enforces_all or (sweeps and is_ruled and only_sweeps(found, reads))
    if is_confinable and kernel.version():
        found.confinement = confinement_for(found, reads, sweeps)
        return ""
    for sweep in sweeps:
        if refusal := on_disk(sweep, found, reads, is_ruled):
            return refusal
    return ""


def confinement_for(found: Survey, reads: Reads, sweeps: list[Sweep]) -> kernel.Confinement | None:
    rules, command = found.rules, found.command
    roots = [root for sweep in sweeps for root in sweep.roots]
    roots += every_root(rules) if rules.enforces_all else []
    forbidden = walks.forbidden_under(roots, rules)
    if not forbidden:
        return None
    confinement = kernel.Confinement(forbidden, [it.program for it in reads.calls() if sweeps])
    writers = [call for call in reads.calls() if call.program not in COPIERS]
    outputs = [path for call in writers for path in reads.outputs(call)]
    confinement.outputs = [path for path in outputs if command.count(os.path.basename(path)) > 1]
    is_muted = any(Arguments(it.call).has("-s", "--no-messages") for it in sweeps)
    if is_muted or "2>" in command.replace("2>&1", ""):
        missed = [reached(sweep, reads) for sweep in sweeps]
        known = [it for each in missed for it in each or ()]
        confinement.unheard = [*forbidden.values()] if None in missed else known
    return confinement


def only_sweeps(found: Survey, reads: Reads) -> bool:
    """Whether every step can do its work without the forbidden files."""
    for call in reads.calls():
        arguments = Arguments(call)
        is_git_work = call.program == "git" and arguments.git_action() not in probes.GIT_LISTS
        if call.program not in (*LOOKERS, *LINE_READERS) or is_git_work:
            return False
        if arguments.edits_in_place() or (call.batch and call.program in GIVE_UP):
            return False
    return not any(found.rules.verdict(path).kind == "deny" for path in found.suspects)


def on_disk(sweep: Sweep, found: Survey, reads: Reads, is_ruled: bool) -> str:
    """Under the built-in rules alone a sweep runs, masked, unless it asks for a denied name."""
    rules = found.rules
    is_spelt = any(lister[0].program in ("ls", "echo") for lister in sweep.listers)
    is_pattern = sweep.call.program in GREPS and not is_spelt  # as in `xargs grep .env`
    asks_by_name = bool(sweep.listers) and found.spells_denied() and not is_pattern
    if not (is_ruled or asks_by_name):
        return ""
    known = reached(sweep, reads)
    if known is None:
        verdicts = [it for it in walks.forbidden_under(sweep.roots, rules).values() if it.is_users]
    else:
        verdicts = [it for it in known if it.is_users or asks_by_name]
        given = (Read(it.path, it.path, sweep.call, sweep.calls) for it in verdicts)
        is_tried = sweep.call.batch and len(verdicts) <= MAX_TRIED
        if is_tried and all(shows_no_value(read, reads) for read in given):
            return ""
    if not verdicts:
        return ""
    if not verdicts[0].is_users:
        return wording.refusal(verdicts[0], os.path.relpath(verdicts[0].path, rules.cwd))
    call = sweep.listers[0][0] if sweep.listers else sweep.call
    advice = BY_NAME if known is None else exclusion(call, verdicts, reads)
    return wording.sweep_refusal(verdicts[0], rules.cwd, advice)


def reached(sweep: Sweep, reads: Reads) -> list[Verdict] | None:
    """The forbidden files that a sweep would show; None if only running it can tell."""
    arguments = Arguments(sweep.call)
    is_derived = any(NAME_IN_PATH.search(word) for word in arguments.files() if "$(" not in word)
    if sweep.listers and (is_derived or arguments.is_recursive()):  # it reads more than is listed
        return None
    lists = [probes.listed(calls, reads) for calls in sweep.listers]
    lists = lists or [probes.matched(sweep.call, reads)]
    paths = [path for paths in lists for path in paths or ()]
    return None if None in lists else list(walks.forbidden_among(paths, reads.rules))


def every_root(rules: Rules) -> list[str]:
    """The project, and the places outside it that a rule names."""
    texts = [*defaults.CREDENTIALS, *(it.text for it in rules.denials if it.text[:1] in "~/")]
    starts = [literal_parts(os.path.expanduser(text)) for text in texts]
    paths = [parts[0] if len(parts) == 1 else os.path.dirname(parts[0]) for parts in starts]
    return [rules.project, *(path for path in paths if path != "/" and os.path.exists(path))]
