"""Refuse to write a mask over the value that it stands for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from shellwrap.formats.text import printable
from shellwrap.policy import files, probes
from shellwrap.policy.guard import Guard
from shellwrap.policy.reads import Reads
from shellwrap.policy.rules import Rules
from shellwrap.policy.survey import Survey
from shellwrap.shell.calls import Call
from shellwrap.shell.operands import Arguments
from shellwrap.shell.parse import parse_exactly
from shellwrap.shell.programs import COPIERS, LOOKERS
from shellwrap.shell.words import script_words

MASK = re.compile(r"\\?\[masked(?:\\?\]|: [\w.-]+)")
COMMENT = re.compile(r"(?m)(?:^|\s)(?:#|//) .*")
MAX_FILE = 16 * 1024**2  # bytes that are searched; a larger file is taken to hold a secret
MAX_SCRIPT = 256 * 1024  # bytes
MASKING = {"read", "recall", "shape"}  # our commands that may mask wherever their output goes
WRITE_NO_TEXT = ("mkdir", "chmod", "touch", "gh", "sleep")


def refusal(text: str, paths: Iterable[str], rules: Rules, given: Iterable[str] = ()) -> str:
    """Why `text` must not be written to one of these files, or nothing."""
    masks = {mask.replace("\\", "") for mask in MASK.findall(text)}
    for path in dict.fromkeys(paths) if masks else ():
        data = files.start(path, MAX_FILE)
        new = sorted(mask for mask in masks if os.fsencode(mask) not in data)
        if data and new and holds_secret(path, data, rules, given):
            name = printable(os.path.relpath(path, rules.cwd))
            return (
                f"[shellwrap: refused: this would write the mask {new[0].rstrip(']')}] to {name}, "
                "and its real value would be lost. Nothing was changed. Edit only the lines "
                "that have no mask, as with sed -i or an append.]\n"
            )
    return ""


def holds_secret(path: str, data: bytes, rules: Rules, given: Iterable[str]) -> bool:
    if len(data) == MAX_FILE or rules.verdict(path).kind == "deny":
        return True
    survey = Survey("", rules, path=path)
    survey.only_reads = False  # a weak secret may have been masked in a program's output
    guard = Guard(survey, given, save=rules.config.is_cached)
    guard.masker.finder.is_ordinary = lambda secret, line: False
    return bool(guard.masker.finder.spans(data))


def of_command(found: Survey, given: Iterable[str]) -> str:
    texts = [found.command, *(os.fsdecode(files.start(it, MAX_FILE)) for it in copied(found))]
    text = refusal("\n".join(texts), written(found), found.rules, given)
    text = text or next(filter(None, (of_script(it, found, given) for it in found.scripts())), "")
    return text or refusal("[masked]", written_with_our_output(found), found.rules, given)


def of_script(path: str, found: Survey, given: Iterable[str]) -> str:
    """It may write any file that it spells, if that has the key which a mask of it names."""
    text = COMMENT.sub("", os.fsdecode(files.start(path, MAX_SCRIPT)))
    keys = {os.fsencode(mask.rpartition(" ")[2]) for mask in MASK.findall(text)}
    spelt = script_words(text) if keys else ()
    paths = [os.path.join(found.folders[0], word) for word in sorted(spelt)]
    paths = [it for it in paths if any(map(files.start(it, MAX_SCRIPT).__contains__, keys))]
    return refusal(text, paths, found.rules, given)


def written_with_our_output(found: Survey) -> list[str]:
    """What a command writes, if it stores text that we mask: `shellwrap read f > t; mv t f`."""
    reads = Reads(parse_exactly(found.command) or [], found.rules)
    for calls in (pipeline.calls for pipeline in reads.pipelines):
        is_ours = calls[0].program == "shellwrap" and MASKING & {*calls[0].words[1:2]}
        if is_ours and any(map(reads.outputs, calls)):
            return reads.written()
    return []


def copied(found: Survey) -> list[str]:
    return list(found.files) if found.programs & COPIERS else []


def written(found: Survey) -> Iterator[str]:
    """A program that we don't know may write any file that the command names."""
    if (pipelines := parse_exactly(found.command)) is None:
        yield from found.files
        return
    reads = Reads(pipelines, found.rules)
    for call, before in ((c, it.calls[:n]) for it in pipelines for n, c in enumerate(it.calls)):
        arguments = Arguments(call)
        for read in reads.expand(call, arguments.outputs()):
            yield reads.from_root(read.name) if "$" in read.name else read.path
        if call.program in COPIERS:
            *sources, target = [read.path for read in reads.expand(call, arguments.operands)] or [
                ""
            ]
            yield from [target, *(os.path.join(target, os.path.basename(it)) for it in sources)]
        elif arguments.edits_in_place():
            yield from (read.path for read in reads.expand(call, arguments.operands))
            yield from listed(before, reads) or found.files if call.batch and before else ()
        elif call.program not in (*LOOKERS, *WRITE_NO_TEXT) or "apply" in call.words[:2]:
            yield from found.files
            yield from (
                os.path.join(reads.folder(call), it[2:]) for it in found.words if it[:2] == "b/"
            )


def listed(calls: list[Call], reads: Reads) -> list[str] | None:
    try:
        return probes.listed(calls, reads)
    except probes.TooSlow:
        return None
