"""Decide, before a command runs, whether to answer in its place."""

from __future__ import annotations

import os

from shellwrap.api import Shaped
from shellwrap.errors import REFUSED
from shellwrap.policy import files
from shellwrap.policy.programs import GREPS, PRINTERS, SOMETIMES, WHOLE_READERS
from shellwrap.policy.survey import Survey, survey, wants_outlines
from shellwrap.shell.words import has_wildcard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.policy.reads import Read
    from shellwrap.policy.rules import Verdict
    from shellwrap.request import Request
    from shellwrap.shell.calls import Pipeline


def check(request: Request) -> Shaped | None:
    """A refusal, the outline of an oversized file, or None to run the command."""
    found = survey(request)
    if not needs_parsing(request, found):
        return None
    from shellwrap.policy.reads import Reads
    from shellwrap.shell.parse import parse_exactly

    pipelines = parse_exactly(request.command)
    if pipelines is None:
        return refuse_unparsed(request, found)
    oversized = []
    for read in Reads(pipelines, found.rules):
        verdict = found.rules.verdict(read.path)
        if verdict.forbidden:
            return refuse(request, verdict, read.name, is_alone(pipelines))
        if verdict.oversized and read.whole and wants_outlines(request):
            oversized.append(read)
    if oversized and is_alone(pipelines) and reads_only(oversized[0], pipelines):
        from shellwrap.policy.read import instead_of_whole
        from shellwrap.policy.standin import MAX_TEXT

        # After a `cd`, which a client's next command starts from, the guard gives the outline.
        if len(pipelines) == 1 or files.size(oversized[0].path) > MAX_TEXT:
            return instead_of_whole(oversized[0].name, oversized[0].path, request)
    return None


def needs_parsing(request: Request, found: Survey) -> bool:
    """False only if the words rule out both a refusal and an outline."""
    programs, rules = found.programs, found.rules
    prints = bool(programs & PRINTERS) or "<" in request.command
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
    if prints and (found.unsure or not rules.on_disk or follows_find(found)):
        return True
    limit = request.config.max_file_size
    return bool(programs & WHOLE_READERS) and any(size > limit for size in found.files.values())


def follows_find(found: Survey) -> bool:
    return "find" in found.programs and bool(found.programs & {"xargs", "-exec", "-execdir", "cat"})


def is_alone(pipelines: list[Pipeline]) -> bool:
    return sum(pipeline.calls[0].program != "cd" for pipeline in pipelines) == 1


def reads_only(read: Read, pipelines: list[Pipeline]) -> bool:
    """Whether this file is all that the command prints."""
    names = [word for word in read.call.words[1:] if not word.startswith("-")] + read.call.inputs
    is_one = len(names) == 1 and (names[0] == read.name or not has_wildcard(names[0]))
    return is_one and pipelines[-1].calls == [read.call] and not pipelines[-1].repeated


def refuse(request: Request, verdict: Verdict, name: str, alone: bool) -> Shaped:
    from shellwrap.policy.guard import Guard
    from shellwrap.policy.wording import refusal

    text = refusal(verdict, name, keys=request.cwd is not None)
    if not alone:
        text += "[No part of the command was run; run the rest without that read.]\n"
    return Shaped(os.fsencode(Guard(request).mask(text)), REFUSED)


def refuse_unparsed(request: Request, found: Survey) -> Shaped | None:
    """Past the parser's limits, naming a forbidden file is enough."""
    for path in found.files:
        if (verdict := found.rules.verdict(path)).forbidden:
            answer = refuse(request, verdict, os.path.relpath(path, found.rules.cwd), alone=True)
            note = b"[The command names it, and is too long or too deeply nested to analyse.]\n"
            return Shaped(answer.data + note, REFUSED)
    return None
