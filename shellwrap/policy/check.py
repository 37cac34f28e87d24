"""Decide, before a command runs, whether it may, and from its words alone where that is enough."""

from __future__ import annotations

import os

from shellwrap.policy import files
from shellwrap.policy.masker import MASK_START
from shellwrap.policy.secrets import MAX_SOURCE
from shellwrap.shell.programs import (
    BRINGERS,
    COPIERS,
    INTERPRETERS,
    LINE_READERS,
    PATCH_OPTIONS,
    PRINTERS,
    SOMETIMES,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from shellwrap.policy.survey import Survey
    from shellwrap.shell.calls import Pipeline

PART = "[No part of the command was run; run the rest without that read.]\n"
UNPARSED = "[The command names it, and is too long or too deeply nested to analyse.]\n"
SKIP_ADVICE = 'Name its large folders of data in .shellwrap.toml, as in [read] skip = ["data/"].'
SUMMARY_OPTIONS = ("--stat", "--name-only", "--name-status", "--numstat", "-s", "--no-patch")
QUIET_STEPS = ("git", "cd", "echo", "head", "tail")  # beside a checkout, they load no settings
ODD_PATCH_PARTS = ("-prefix", "-diff", "diff.", "-indicator", "--relative")  # of git's options


def check(found: Survey, is_due: bool = False) -> str:
    """The refusal of a plain read, if any. Only of a command that `is_due` may parts be tried."""
    if not needs_parsing(found):
        return ""
    from shellwrap.policy.reads import Reads  # noqa: PLC0415 - re, glob
    from shellwrap.shell.parse import parse_exactly  # noqa: PLC0415 - tree-sitter

    rules = found.rules
    if (pipelines := parse_exactly(found.command)) is None:  # naming a forbidden file is enough
        path = next((it for it in found.files if rules.verdict(it).forbidden), "")
        return path and refusal(found, path, os.path.relpath(path, rules.cwd)) + UNPARSED
    reads = Reads(pipelines, rules)
    shown = list(reads)
    if rules.allowances and reads.written():
        from shellwrap.policy.copies import note_written  # noqa: PLC0415 - seldom needed

        shown += note_written(found, reads)
    for read in (it for it in shown if rules.verdict(it.path).forbidden):
        from shellwrap.policy.valueless import shows_no_value  # noqa: PLC0415 - subprocess

        if not (is_due and rules.on_disk and shows_no_value(read, reads)):
            return refusal(found, read.path, read.name) + PART * (not is_alone(pipelines))
    return ""


def refusal(found: Survey, path: str, name: str) -> str:
    from shellwrap.policy import wording  # noqa: PLC0415 - seldom needed

    return wording.refusal(found.rules.verdict(path), name, keys=found.rules.on_disk)


def prepare(found: Survey, given: Sequence[str] = (), is_stored: bool = False) -> str:
    """For a command that is about to run: why it must not, or nothing. Notes in the survey how
    to guard what it sweeps."""
    if not found.rules.on_disk:
        return ""
    given_files = found.files if found.programs & COPIERS else found.scripts()
    starts = (files.start(path, MAX_SOURCE) for path in given_files)
    has_mask = MASK_START in found.command or any(MASK_START.encode() in it for it in starts)
    if has_mask or (found.writes and "shellwrap" in found.programs):
        from shellwrap.policy import writeback  # noqa: PLC0415 - seldom needed

        if text := writeback.of_command(found, given):
            return text
    if limit := limit_reached(found, is_stored):
        from shellwrap.policy.wording import at_limit  # noqa: PLC0415 - seldom needed

        return at_limit(*limit)
    if is_stored or not (found.rules.enforces_all or may_sweep(found)):
        return ""
    from shellwrap.policy import containment  # noqa: PLC0415 - tree-sitter

    return containment.prepare(found)


def limit_reached(found: Survey, is_stored: bool) -> tuple[str, str] | None:
    """Why not all the secrets that the command could print are known, and what to do."""
    if not (is_stored or found.index().is_whole) and (
        not found.only_reads or found.sweeps_namelessly()
    ):
        from shellwrap.policy.walks import MAX_DEEP_NAMES  # noqa: PLC0415 - seldom needed

        return f"the project has over {MAX_DEEP_NAMES:,} files", SKIP_ADVICE
    for path in found.suspects if not found.only_reads else ():
        is_large = found.files[path] > MAX_SOURCE and files.is_dotenv(path)
        if is_large and found.rules.verdict(path).forbidden and not found.programs & {"rm", "mv"}:
            return f"{os.path.basename(path)} has over 1 MB of secrets", "Split it."
    return None


def may_sweep(found: Survey) -> bool:
    """False only if the words rule out a sweep that needs a closer look."""
    programs, command = found.programs, found.command
    is_routed = any(mark in command.replace("||", "") for mark in "|`$") or found.writes
    is_filtered = not programs.isdisjoint((PRINTERS | INTERPRETERS) - {"head", "cat", "diff"})
    is_filtered |= "cat" in programs and found.has_flag("nbAEe")
    is_odd = (is_routed and is_filtered) or any(part in command for part in ODD_PATCH_PARTS)
    for step in found.git_steps():
        is_asked = any(word.startswith(PATCH_OPTIONS) for word in step)
        is_brief = found.steps and any(word in SUMMARY_OPTIONS or ":" in word[1:] for word in step)
        is_patch = is_asked or (("diff" in step or "show" in step) and not is_brief)
        is_looped = "show" in step and (":$" in command or ":{}" in command)
        if {"grep", "difftool"} & {*step} or is_looped or (is_patch and ("log" in step or is_odd)):
            return True
    if any(BRINGERS.intersection(step) for step in found.git_steps()) and (
        not found.steps or any(step[0] not in QUIET_STEPS for step in found.steps)
    ):
        return True
    if programs.isdisjoint(PRINTERS):
        return False
    collects = "xargs" in programs or "-exec" in command or "$(" in command or "`" in command
    recurses = found.has_flag("rR") or "recurs" in command or bool(programs & {"rg", "ag", "ack"})
    is_wide = collects or recurses or not programs.isdisjoint(LINE_READERS)
    return (is_wide and found.has_users_rules()) or (collects and found.spells_denied())


def needs_parsing(found: Survey) -> bool:
    """False only if the words rule out a refusal."""
    programs, rules = found.programs, found.rules
    prints = bool(programs & PRINTERS) or "<" in found.command.replace("<<", "")
    if "git" in programs:
        prints_objects = bool(programs & {"show", "cat-file", "blame", "annotate"})
        if prints and rules.is_set and "worktree" in programs:
            return True
        if found.spells_denied() or (prints_objects and (rules.allowances or found.unsure)):
            return True
    if not (prints or programs & SOMETIMES):
        return False
    if found.suspects or (rules.allowances and (found.files or found.writes)):
        return True
    return prints and (found.unsure or not rules.on_disk)


def is_alone(pipelines: list[Pipeline]) -> bool:
    return sum(pipeline.calls[0].program != "cd" for pipeline in pipelines) == 1
