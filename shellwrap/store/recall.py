"""Give back stored lines as they were, a page at a time."""

from __future__ import annotations

import os
from itertools import islice

from shellwrap.errors import ShellwrapError
from shellwrap.request import DEFAULT_CAP
from shellwrap.store import ledger, runs
from shellwrap.tokens import estimate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import BinaryIO

ENDLESS = 10**15
MAX_LINES = 1_900  # on a page; some clients cut at 2,000
BLOCK = 1024**2


def page(
    run_id: str,
    *,
    lines: str | None = None,
    grep: str | None = None,
    everything: bool = False,
    offset: int = 0,
    cap: int = DEFAULT_CAP,
) -> bytes:
    """The gaps of a run, or the lines asked for. `offset` skips bytes of the first line."""
    path = runs.find(run_id.strip("[]"))
    if not path:
        raise ShellwrapError(
            f"no stored run {run_id!r}: check the id; runs are kept for 7 days, while space lasts"
        )
    gaps = runs.read_gaps(path)
    spans = [parse_range(lines)] if lines else gaps
    if not spans or (not lines and (everything or grep is not None)):
        spans = [(1, ENDLESS)]
    with open(path, "rb") as file:
        text = fill(file, os.path.basename(path), spans, grep, offset, cap - 200, not lines)
    ledger.record(ledger.Entry("recall", "", run_id=os.path.basename(path), shown=estimate(text)))
    return text


def parse_range(text: str) -> tuple[int, int]:
    start, dash, end = text.replace(",", "-").replace(":", "-").strip().partition("-")
    try:
        span = int(start), int(end or ENDLESS) if dash else int(start)
    except ValueError:
        span = 0, 0
    if not 1 <= span[0] <= span[1] <= ENDLESS:
        raise ShellwrapError(f"--lines takes A-B, with 1 <= A <= B, not {text!r}")
    return span


def numbered(file: BinaryIO, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int, bytes]]:
    """Each line of the spans with its number, in pieces of bounded size with their offsets."""
    number = 1
    for start, end in spans:
        while number < start and (block := file.read(BLOCK)):
            if number + block.count(b"\n") >= start:
                file.seek(-len(block.split(b"\n", start - number)[-1]), os.SEEK_CUR)
            number = min(start, number + block.count(b"\n"))
        at = 0
        while number <= end and (piece := file.readline(BLOCK)):
            yield number, at, piece
            number, at = (number + 1, 0) if piece.endswith(b"\n") else (number, at + len(piece))


def fill(
    file: BinaryIO,
    run_id: str,
    spans: list[tuple[int, int]],
    grep: str | None,
    offset: int,
    room: int,
    labelled: bool,
) -> bytes:
    found = numbered(file, spans)
    if grep is not None:
        found = matching(found, searcher(grep))
    starts = {start: end for start, end in spans if labelled and end < ENDLESS}
    parts: list[bytes] = []
    for number, at, piece in islice(found, MAX_LINES + 1):
        skip = max(0, offset - at) if number == spans[0][0] and grep is None else 0
        label = b"[lines %d-%d]\n" % (number, starts[number]) if number in starts else b""
        text = label + piece[skip:]
        if len(text) > room or len(parts) >= MAX_LINES:
            option = ""
            if not any(parts):  # one line that is longer than a page
                kept = whole_characters(piece[skip:], room)
                parts.append(label + kept + b"\n")
                option = f" --offset {at + skip + len(kept)}"
            return b"".join(parts) + next_page(run_id, number, spans[-1][1], grep, option)
        parts.append(text)
        room -= len(text)
    if any(parts):
        return b"".join(parts)
    return b"[no stored line matches]\n" if grep is not None else b"[no such lines are stored]\n"


def whole_characters(data: bytes, limit: int) -> bytes:
    end = limit
    while limit - 3 < end < len(data) and data[end] & 0xC0 == 0x80:
        end -= 1
    return data[:end]


def next_page(run_id: str, start: int, end: int, grep: str | None, option: str) -> bytes:
    if grep is not None:
        import shlex

        option = f" --grep {shlex.quote(grep)}"
    span = f"{start}-{end if end < ENDLESS else ''}"
    return os.fsencode(f"[more: shellwrap recall {run_id} --lines {span}{option} ]\n")


def searcher(pattern: str) -> Callable[[bytes], int]:
    """A function that gives the position of the pattern in a line, or -1."""
    import regex

    from shellwrap.config import schema

    try:
        compiled = regex.compile(schema.pattern(pattern))
    except schema.Invalid as error:
        raise ShellwrapError(f"--grep {error.problem}") from None

    def search(line: bytes) -> int:
        try:
            found = compiled.search(line.decode(errors="replace"), timeout=1)
        except TimeoutError:
            raise ShellwrapError(f"--grep: stopped the slow pattern {pattern!r}") from None
        return len(found.string[: found.start()].encode()) if found else -1

    return search


def matching(
    found: Iterator[tuple[int, int, bytes]], search: Callable[[bytes], int]
) -> Iterator[tuple[int, int, bytes]]:
    for number, at, piece in found:
        if (hit := search(piece)) >= 0:
            if len(piece) > 800:
                start = max(0, hit - 300)
                piece = b"[from byte %d]%b[cut]" % (at + start, piece[start : start + 700])
            yield number, 0, b"%d:%b\n" % (number, piece.removesuffix(b"\n"))
