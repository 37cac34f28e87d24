"""Decide, before a command runs, whether it plainly shows a forbidden file."""

from __future__ import annotations

import os

from shellwrap.shell.programs import GREPS, PRINTERS, SOMETIMES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.policy.rules import Verdict
    from shellwrap.policy.survey import Survey
    from shellwrap.shell.calls import Pipeline

PART = "[No part of the command was run; run the rest without that read.]\n"
UNPARSED = "[The command names it, and is too long or too deeply nested to analyse.]\n"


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
    for read in Reads(pipelines, found.rules):
        if (verdict := found.rules.verdict(read.path)).forbidden:
            return Refusal(verdict, read.name, "" if is_alone(pipelines) else PART)
    return None


def needs_parsing(found: Survey) -> bool:
    """False only if the words rule out a refusal."""
    programs, rules = found.programs, found.rules
    prints = bool(programs & PRINTERS) or "<" in found.command
    if "git" in programs:
        prints_objects = bool(programs & {"show", "cat-file", "blame", "annotate"})
        if found.spells_denied() or (prints_objects and (rules.allowances or found.unsure)):
            return True
    if not (prints or programs & SOMETIMES):
        return False
    if found.suspects or (rules.allowances and (found.files or programs & GREPS)):
        return True
    swept = found.named_folders + found.folders if programs & GREPS else []
    if any(rules.may_deny(os.path.join(rules.spellings(folder)[-1], "_")) for folder in swept):
        return True
    return prints and (found.unsure or not rules.on_disk or follows_find(found))


def follows_find(found: Survey) -> bool:
    return "find" in found.programs and bool(found.programs & {"xargs", "-exec", "-execdir", "cat"})


def is_alone(pipelines: list[Pipeline]) -> bool:
    return sum(pipeline.calls[0].program != "cd" for pipeline in pipelines) == 1


def refuse_unparsed(found: Survey) -> Refusal | None:
    """Past the parser's limits, naming a forbidden file is enough."""
    for path in found.files:
        if (verdict := found.rules.verdict(path)).forbidden:
            return Refusal(verdict, os.path.relpath(path, found.rules.cwd), UNPARSED)
    return None
