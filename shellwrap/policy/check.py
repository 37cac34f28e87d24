"""Decide, before a command runs, whether it may, and from its words alone where that is enough."""

from __future__ import annotations

import os

from shellwrap.policy import files, secrets
from shellwrap.policy.masker import MASK_START
from shellwrap.policy.secrets import MAX_SOURCE
from shellwrap.shell.programs import (
    COPIERS,
    GREPS,
    INTERPRETERS,
    PATCH_OPTIONS,
    PRINTERS,
    SOMETIMES,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from shellwrap.policy.reads import Read, Reads
    from shellwrap.policy.rules import Verdict
    from shellwrap.policy.survey import Survey
    from shellwrap.shell.calls import Pipeline

PART = "[No part of the command was run; run the rest without that read.]\n"
UNPARSED = "[The command names it, and is too long or too deeply nested to analyse.]\n"
SUMMARY_OPTIONS = ("--stat", "--name-only", "--name-status", "--numstat", "-s", "--no-patch")
ODD_PARTS = (
    "-prefix",
    "-diff",
    "diff.",
    "--json",
    "heading",
    "pretty",
    "separator",
    "-filename",
    "-side",
    "-indicator",
    "--relative",
)


class Refusal:
    def __init__(self, verdict: Verdict, name: str, note: str = "") -> None:
        self.verdict = verdict
        self.name = name  # as the command spells it
        self.note = note


def check(found: Survey) -> Refusal | None:
    if not needs_parsing(found):
        return None
    from shellwrap.policy.reads import Reads  # noqa: PLC0415 - re, glob
    from shellwrap.shell.parse import parse_exactly  # noqa: PLC0415 - tree-sitter

    pipelines = parse_exactly(found.command)
    if pipelines is None:
        return refuse_unparsed(found)
    reads = Reads(pipelines, found.rules)
    shown = list(reads)
    if found.rules.allowances and (written := reads.written()):
        shown += note_written(found, reads, written)
    for read in shown:
        if (verdict := found.rules.verdict(read.path)).forbidden:
            return Refusal(verdict, read.name, "" if is_alone(pipelines) else PART)
    return None


def note_written(found: Survey, reads: Reads, written: list[str]) -> list[Read]:
    """What a command writes afresh is its own, unless a forbidden file may flow into it.
    Returns the reads of such copies."""
    from shellwrap.policy import created  # noqa: PLC0415 - seldom needed
    from shellwrap.policy.reads import Read  # noqa: PLC0415 - re, glob

    rules = found.rules
    if not created.may_copy(found):
        calls = [call for call in reads.calls() if not (call.appends or "-a" in call.words)]
        rules.created().update(dict.fromkeys((it for c in calls for it in reads.outputs(c)), 0))
        return []
    if spoilt := [path for path in written if rules.created().pop(path, None)]:
        created.note(rules.project, [], spoilt)
    if any(not sweep.is_traced for sweep in reads.sweeps()):
        return []  # it is confined or refused
    call = reads.calls()[0]
    return [Read(os.path.relpath(path, rules.cwd), path, call) for path in reads.read_back()]


def prepare(found: Survey, given: Sequence[str] = (), is_stored: bool = False) -> str:
    """For a command that is about to run: why it must not, or nothing. Notes in the survey how
    to guard what it sweeps."""
    if not found.rules.on_disk:
        return ""
    starts = (files.start(path, MAX_SOURCE) for path in found.files if found.programs & COPIERS)
    if MASK_START in found.command or any(MASK_START.encode() in start for start in starts):
        from shellwrap.policy import writeback  # noqa: PLC0415 - seldom needed

        if refusal := writeback.of_command(found, given):
            return refusal
    for path in found.suspects:
        if found.files[path] > MAX_SOURCE and files.is_dotenv(path) and not found.only_reads:
            from shellwrap.policy.wording import at_limit  # noqa: PLC0415 - seldom needed

            if found.rules.verdict(path).forbidden and found.programs.isdisjoint(("rm", "mv")):
                return at_limit(f"{os.path.basename(path)} has over 1 MB of secrets", "Split it.")
    if is_stored or not (found.rules.enforces_all or may_sweep(found)):
        return ""
    from shellwrap.policy import sweeps  # noqa: PLC0415 - tree-sitter

    return sweeps.prepare(found)


def may_sweep(found: Survey) -> bool:
    """False only if the words rule out a sweep that needs a closer look."""
    programs, command = found.programs, found.command
    is_routed = any(mark in command.replace("||", "") for mark in "|`$") or found.writes
    is_odd = any(part in command for part in ODD_PARTS)
    is_filtered = is_routed and not programs.isdisjoint(PRINTERS - {"head", "cat", "diff"})
    is_filtered |= is_routed and "cat" in programs and found.has_flag("nbAEe")
    is_filtered |= is_routed and not programs.isdisjoint(INTERPRETERS)
    for step in found.git_steps():
        is_asked = any(word.startswith(PATCH_OPTIONS) for word in step)
        is_brief = found.steps and any(word in SUMMARY_OPTIONS or ":" in word[1:] for word in step)
        is_patch = is_asked or (("diff" in step or "show" in step) and not is_brief)
        if "grep" in step or (is_patch and ("log" in step or is_filtered or is_odd)):
            return True
    is_odd |= found.has_flag("hIpzy") or not programs.isdisjoint(("ag", "ack", "ugrep"))
    is_odd |= "diff" in programs and (found.has_flag("cCen") or "--context" in command)
    is_odd |= "rg" in programs and "RIPGREP_CONFIG_PATH" in os.environ
    recurses = found.has_flag("rR") or "recurs" in command or bool(programs & {"rg", "ag", "ack"})
    searches = recurses and bool(programs & {*GREPS, "diff"}) and (is_routed or is_odd)
    collects = "xargs" in programs or "-exec" in command or "$(" in command or "`" in command
    if not (searches or ((collects or "read" in programs) and programs & PRINTERS)):
        return False
    is_whole = secrets.index(found.rules, found.rules.config.is_cached)[1]
    return found.has_users_rules() or (collects and found.spells_denied()) or not is_whole


def needs_parsing(found: Survey) -> bool:
    """False only if the words rule out a refusal."""
    programs, rules = found.programs, found.rules
    prints = bool(programs & PRINTERS) or "<" in found.command.replace("<<", "")
    if "git" in programs:
        prints_objects = bool(programs & {"show", "cat-file", "blame", "annotate"})
        if found.spells_denied() or (prints_objects and (rules.allowances or found.unsure)):
            return True
    if not (prints or programs & SOMETIMES):
        return False
    if found.suspects or (rules.allowances and (found.files or found.writes)):
        return True
    return prints and (found.unsure or not rules.on_disk)


def is_alone(pipelines: list[Pipeline]) -> bool:
    return sum(pipeline.calls[0].program != "cd" for pipeline in pipelines) == 1


def refuse_unparsed(found: Survey) -> Refusal | None:
    """Past the parser's limits, naming a forbidden file is enough."""
    for path in found.files:
        if (verdict := found.rules.verdict(path)).forbidden:
            return Refusal(verdict, os.path.relpath(path, found.rules.cwd), UNPARSED)
    return None
