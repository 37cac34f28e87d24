"""Keep every source hunk of a diff, and fold the files that nobody edits by hand."""

from __future__ import annotations

from collections.abc import Callable

from shellwrap.formats.diff import OUTSIDE, FileDiff, header_paths
from shellwrap.shaping.lines import Line, decode, encode, keep_all
from shellwrap.shaping.report import clip_generated

FOLD_FROM = 12  # lines
# Sweeps skip these folders, but what a repository tracks in them is often source.
MAY_HOLD_SOURCE = ("build", "target", "vendor")


def split_files(lines: list[Line]) -> tuple[list[list[Line]], list[Line]]:
    """Each changed file's lines, and the lines that belong to none."""
    files: list[list[Line]] = []
    rest: list[Line] = []
    current: FileDiff | None = None
    for line, below in zip(lines, [*lines[1:], None], strict=False):
        text = line.text
        if current and line.number > files[-1][-1].number + 1:
            current.lose_count()
        if current and current.role_of(encode(text[:4096])) != OUTSIDE:
            files[-1].append(line)
            continue
        is_bare_start = text[:4] == "--- " and below is not None and below.text[:4] == "+++ "
        if text.startswith(("diff --git ", "diff --cc ")) or is_bare_start:
            files.append([line])
            current = FileDiff(encode(text))
        else:
            rest.append(line)
            current = None
    return files, rest


def is_generated(header: Line, skipped: Callable[[str], str | None]) -> bool:
    paths = header_paths(encode(header.text))
    cover = skipped(decode(paths[-1])) if paths else None
    return bool(cover) and str(cover).rpartition("/")[2] not in MAY_HOLD_SOURCE


def select(file: list[Line], skipped: Callable[[str], str | None]) -> None:
    keep_all(file, "diff")
    head = file[0]
    head.pinned = True
    if len(file) > FOLD_FROM and is_generated(head, skipped):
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
