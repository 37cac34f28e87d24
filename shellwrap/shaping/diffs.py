"""Keep every source hunk of a diff, and fold the files that nobody edits by hand."""

from __future__ import annotations

import re

from shellwrap.shaping.lines import Line, keep_all
from shellwrap.shaping.report import clip_generated

GENERATED = re.compile(
    r"(?:\.lockb?|-lock\.(?:json|ya?ml)|shrinkwrap\.json|\.lock\.\w+|go\.(?:work\.)?sum|\.min\.\w+"
    r"|\.(?:js|css)\.map|\.pb\.go|_pb2\.py|[._]generated\.\w+)\"?$|/(?:dist|__generated__)/"
)
HEADER = re.compile(
    r"index |--- |\+\+\+ |(?:new|deleted) file|(?:old|new) mode|(?:dis)?similarity |rename |copy "
    r"|Binary files"
)
FOLD_FROM = 12  # lines


def split_files(lines: list[Line]) -> tuple[list[list[Line]], list[Line]]:
    """Each changed file's lines, and the lines that belong to none."""
    files: list[list[Line]] = []
    rest: list[Line] = []
    inside = False
    for line, below in zip(lines, [*lines[1:], None], strict=False):
        text = line.text
        is_bare_start = text[:4] == "--- " and below is not None and below.text[:4] == "+++ "
        if text.startswith(("diff --git ", "diff --cc ")) or (is_bare_start and not inside):
            files.append([line])
            inside = True
        elif inside and (text[:1] in ("", " ", "+", "-", "@", "\\", "\r") or HEADER.match(text)):
            files[-1].append(line)
        else:
            rest.append(line)
            inside = False
    return files, rest


def select(file: list[Line], command: str) -> None:
    keep_all(file, "diff")
    head = file[0]
    head.pinned = True
    name = head.text.rpartition("/")[2]
    if GENERATED.search(head.text) and name not in command and len(file) > FOLD_FROM:
        fold(file)
        return
    if head.text.startswith("diff --git "):
        for line in file[1:6]:
            if line.text.startswith("@@"):
                break
            # They repeat the first line's path.
            if line.text.startswith(("index ", "--- ", "+++ ")):
                line.cut("repeats the diff's header")
    for line in file:
        if len(line.text) > 5000:
            clip_generated(line)


def fold(file: list[Line]) -> None:
    changes = [line.text[:1] for line in file if not line.text.startswith(("--- ", "+++ "))]
    for line in file[1:]:
        line.cut("generated file")
    is_whole = file[-1].number - file[0].number == len(file) - 1
    counts = f", +{changes.count('+')} -{changes.count('-')}" if is_whole else ""
    file[1].note = f"generated file{counts}"
