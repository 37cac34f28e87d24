"""Keep every source hunk of a diff, and fold the files that nobody edits by hand."""

from __future__ import annotations

import os
import re

from shellwrap.formats.diff import OUTSIDE, FileDiff, header_paths
from shellwrap.shaping import weights
from shellwrap.shaping.files import text_of
from shellwrap.shaping.job import Job
from shellwrap.shaping.lines import Line, Why, decode, encode, keep_all, size
from shellwrap.shaping.report import clip_generated
from shellwrap.shell.words import words

# Sweeps skip these folders, but what a repository tracks in them is often source.
MAY_HOLD_SOURCE = ("build", "target", "vendor")
SAYS_GENERATED = re.compile(
    r"(?i)\s*(?://|#|/?\*|<!--|--|;|\"\"\").{0,60}"
    r"(?:@generated\b|\b(?:auto-?|automatically )generated\b"
    r"|\bgenerated\b.{0,100}\bdo not (?:edit|modify))"
)
TOP = 8  # lines of a file in which it says that it is generated


def split_files(lines: list[Line], has_bare: bool) -> tuple[list[list[Line]], list[Line]]:
    """Each changed file's lines, and the lines that belong to none. A diff with no `diff` line
    counts only if `has_bare`, or before any other text, since failed tests print such diffs too."""
    files: list[list[Line]] = []
    rest: list[Line] = []
    current: FileDiff | None = None
    for line, below in zip(lines, [*lines[1:], None], strict=False):
        text = line.text
        if current and line.number > files[-1][-1].number + 1:
            current.lose_count()
        if current and (current.role_of(encode(text[:4096])) != OUTSIDE or text[:1] == "+"):
            files[-1].append(line)
            continue
        is_bare_start = text[:4] == "--- " and below is not None and below.text[:4] == "+++ "
        if text.startswith(("diff --git ", "diff --cc ")) or (
            is_bare_start and (has_bare or not rest)
        ):
            files.append([line])
            current = FileDiff(encode(text))
        else:
            rest.append(line)
            current = None
    return files, rest


def is_generated(file: list[Line], job: Job) -> bool:
    """By its path, or by its own first lines, unless the command names it."""
    paths = header_paths(encode(file[0].text))
    if not paths:
        return False
    path = decode(paths[-1])
    if cover := job.skipped(path):
        return cover.rpartition("/")[2] not in MAY_HOLD_SOURCE
    if any(word.endswith(os.path.basename(path)) for word in words(job.profiles.command)):
        return False
    start = next((at for at, line in enumerate(file[:8]) if line.text.startswith("@@")), 0)
    if re.search(r"\+1[, ]", file[start].text):
        top = [line.text[1:300] for line in file[start + 1 : start + 1 + TOP]]
    else:
        top = (text_of(path, job.cwd) or "").split("\n", TOP)[:TOP]
    return any(map(SAYS_GENERATED.match, top))


def select(file: list[Line], job: Job, may_fold: bool) -> None:
    keep_all(file, Why.ASKED)
    file[0].pinned = True
    if may_fold and size(file[1:]) >= weights.LEAST_GAIN and is_generated(file, job):
        fold(file)
    for line in file:
        clip_generated(line)


def fold(file: list[Line]) -> None:
    changes = [line.text[:1] for line in file if not line.text.startswith(("--- ", "+++ "))]
    for line in file[1:]:
        line.cut(Why.GENERATED)
    is_whole = file[-1].number - file[0].number == len(file) - 1
    counts = f", +{changes.count('+')} -{changes.count('-')} lines" if is_whole else ""
    file[1].note = f"generated file{counts}"
