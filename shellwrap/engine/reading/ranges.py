"""Copy a range of a file's lines exactly, in flat memory, up to the client's cap."""

from __future__ import annotations

import os

from shellwrap.errors import ShellwrapError
from shellwrap.formats.text import printable
from shellwrap.shell.options import command_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

    from shellwrap.policy.masker import Masker
    from shellwrap.request import Reader

CHUNK = 256 * 1024  # bytes
LAST = 10**18  # stands for the last line

Span = tuple[int, int]


def split_target(target: str, cwd: str) -> tuple[str, Span | None]:
    name, _, numbers = target.rpartition(":")
    if not name or os.path.lexists(os.path.join(cwd, target)):
        return target, None
    first, dash, last = numbers.replace(",", "-").partition("-")
    if first.isdecimal() and (last.isdecimal() or not last) and len(numbers) < 36:
        span = int(first), int(last or (LAST if dash else first))
        if 0 < span[0] <= span[1]:
            return name, span
    if not os.path.lexists(os.path.join(cwd, name)):
        return target, None
    raise ShellwrapError(f"{numbers!r} is not a range of lines; write it like {name}:10-80")


def skip_lines(file: BinaryIO, count: int) -> int:
    """Move past `count` lines. Returns how many of them there were."""
    passed, chunk = 0, b"\n"
    while passed < count:
        previous, chunk = chunk, file.read(CHUNK)
        if not chunk:
            return passed + (not previous.endswith(b"\n"))
        if passed + (found := chunk.count(b"\n")) >= count:
            file.seek(-len(chunk.split(b"\n", count - passed)[-1]), os.SEEK_CUR)
        passed += found
    return count


def excerpt(
    name: str, path: str, span: Span | None, room: int, reader: Reader, masker: Masker | None
) -> bytes:
    """`room` is in the reader's unit. Masking comes first, so that no cut splits a secret."""
    size_of, line_cap = reader.size_of, reader.line_cap
    first, last = span or (1, LAST)
    last_fitting = first + max(line_cap - 4, 0) if line_cap else last
    with open(path, "rb") as file:
        passed = skip_lines(file, first - 1)
        data = file.read(4 * room + CHUNK)
    if span and not data:
        raise ShellwrapError(f"{printable(name)} has only {passed:,} lines")
    lines = os.fsdecode(masker.mask(data) if masker else data).split("\n")
    lines = [line + "\n" for line in lines[:-1]] + [line for line in lines[-1:] if line]
    shown: list[str] = []
    for number, line in zip(range(first, last + 1), lines, strict=False):
        size = size_of(os.fsencode(line))
        if size > room or number > last_fitting:
            start = "" if shown else line[:room]
            while size_of(os.fsencode(start)) > room:
                start = start[: len(start) * 9 // 10]
            shown.append(stop(name, start, number, last, reader.program))
            break
        shown.append(line)
        room -= size
    return os.fsencode("".join(shown))


def stop(name: str, clipped: str, number: int, last: int, program: str) -> str:
    """What ends a range at the cap: the start of a line that alone is too long, and the way on."""
    if clipped:
        rest = f"sed -n {number}p {quoted(name)} | cut -c {len(clipped) + 1}-{2 * len(clipped) + 2}"
        clipped += f"\n[line {number} is cut; more of it: {rest}]\n"
        number += 1
    return clipped + (next_range(name, number, last, program) if number <= last else "")


def next_range(name: str, first: int, last: int, program: str) -> str:
    target = quoted(f"{name}:{first}-{'' if last == LAST else last}")
    return f"[next range: {program} read {target} ]\n"


def quoted(word: str) -> str:
    return printable(command_line([word]))
