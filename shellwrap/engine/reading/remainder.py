"""The ranges of files that a stopped output has not shown, found by the lines' own text.

This serves where the command's words don't say: several files, a glob, `tail`, a pattern."""

from __future__ import annotations

import os
import re
from bisect import bisect
from collections.abc import Iterator

from shellwrap.engine.reading.ranges import LAST, quoted
from shellwrap.policy import files
from shellwrap.policy.reads import Reads
from shellwrap.policy.rules import Rules
from shellwrap.request import Request
from shellwrap.shell.parse import parse
from shellwrap.shell.programs import GREPS

MAX_BYTES = 8 * 1024**2  # of all files together
MAX_FILES = 200
MAX_ANCHOR = 200  # lines on each side by which a place in a file is known
LEAST_RUN = 3  # lines; fewer may be another step's, and alike by chance
LINE_NUMBERS = re.compile(r"\A(?: *\d+[\t:])+")


def plain(line: str) -> str:
    """The same for a file's line and for that line as `cat -n` or `nl` prints it."""
    return LINE_NUMBERS.sub("", line).strip()


def joined(lines: list[str]) -> str:
    return "\n".join(["", *lines, ""])


class Source:
    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.lines = [plain(line) for line in os.fsdecode(data).removesuffix("\n").split("\n")]
        self.text = joined(self.lines)

    def locate(self, output: list[str], at: int) -> tuple[int, int]:
        """How many lines around `output[at]` stand here too, and the index of that line."""

        def lacks(before: int, after: int) -> bool:
            return joined(output[at - before : at + after]) not in self.text

        most = min(len(output) - at, MAX_ANCHOR)
        if not (after := bisect(range(1, most + 1), False, key=lambda count: lacks(0, count))):
            return 0, 0
        before = bisect(range(1, at + 1), False, key=lambda count: lacks(count, after))
        found = self.text.find(joined(output[at - before : at + after]))
        return before + after, self.text.count("\n", 0, found) + before

    def agrees(self, index: int, shown: str) -> bool:
        """A last line with no newline runs into the first of the next file."""
        if not 0 <= index < len(self.lines):
            return False
        line = self.lines[index]
        is_edge = bool(line) and index in (0, len(self.lines) - 1)
        return shown == line or "[masked" in shown or (is_edge and line in shown)

    def target(self, first: int, last: int) -> str:
        if first == 1 and last >= len(self.lines):
            return quoted(self.name)
        return quoted(f"{self.name}:{first}-{'' if last == LAST else last}")


def sources(request: Request, cwd: str) -> Iterator[Source]:
    pipelines, left = parse(request.command), MAX_BYTES
    moves = any(pipeline.calls[0].program == "cd" for pipeline in pipelines)
    rules = Rules(request.config, cwd)
    for read, _ in zip(Reads(pipelines, rules), range(MAX_FILES), strict=False):
        is_copied = read.call.program not in GREPS and os.path.isfile(read.path)
        if is_copied and not rules.verdict(read.path).forbidden:
            # In full after a `cd`, since only some clients stay in that folder.
            name = os.path.normpath(read.path) if moves or read.name[:1] == "-" else read.name
            data = files.start(read.path, left)
            left -= len(data)
            yield Source(name, data)


def unread(request: Request, lines: list[str], stop: int, is_complete: bool) -> list[str]:
    """Targets for `read` that give `lines[stop:]`. If the output had more lines than these,
    the last range is left open, and the later files follow it."""
    pending = list(sources(request, request.cwd)) if request.cwd else []
    output, targets = [plain(line) for line in lines], []
    known = {line for source in pending for line in source.lines if line}
    start, tries = stop, 2 * MAX_FILES
    for at in range(stop, len(output)):
        if at < start or output[at] not in known or not pending or not tries:
            continue
        tries -= 1
        places = [source.locate(output, at) for source in pending]
        best = max(range(len(pending)), key=lambda index: places[index][0])
        if places[best][0] < min(LEAST_RUN, len(pending[best].lines)):
            continue
        source, offset = pending[best], places[best][1] - at
        first = end = at
        while first > start and source.agrees(first - 1 + offset, output[first - 1]):
            first -= 1
        while end < len(output) and source.agrees(end + offset, output[end]):
            end += 1
        is_open = end == len(output) and not is_complete
        targets.append(source.target(first + offset + 1, LAST if is_open else end + offset))
        is_joined = end > at + 1 and output[end - 1] != source.lines[end - 1 + offset]
        start = end - is_joined
        pending = pending[best + (is_open or end + offset == len(source.lines)) :]
    return targets + ([] if is_complete else [quoted(it.name) for it in pending])
