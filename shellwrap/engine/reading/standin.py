"""Put an oversized file's outline in place of the command, or of its text as that streams by."""

from __future__ import annotations

import io

from shellwrap.engine.reading import cap
from shellwrap.engine.reading.read import instead_of_whole, outline_of
from shellwrap.policy import files
from shellwrap.policy.check import is_alone
from shellwrap.policy.reads import Read, Reads
from shellwrap.policy.rules import Rules
from shellwrap.request import Request, Shaped
from shellwrap.shell.parse import Pipeline, parse
from shellwrap.shell.words import has_wildcard

MAX_TEXT = 2 * 1024**2  # bytes held back while they match the file
MAX_FILES = 12
OPENING = 256  # bytes by which the file's start is found


class StandIn:
    def __init__(self, text: bytes, outline: bytes) -> None:
        self.text = text  # emptied once replaced
        self.outline = outline
        self.held = bytearray()  # a start of the text

    def feed(self, data: bytes) -> bytes:
        if not self.text:
            return data
        if self.text.startswith(data, len(self.held)) and len(self.held) + len(data) < len(
            self.text
        ):
            self.held += data
            return b""
        data = self.flush() + data
        if self.text in data:
            text, self.text = self.text, b""
            return data.replace(text, self.outline, 1)
        opening = self.text[:OPENING]
        at = data.find(opening, max(len(data) - len(self.text), 0))
        while at >= 0 and not self.text.startswith(memoryview(data)[at:]):
            at = data.find(opening, at + 1)
        at = at if at >= 0 else len(data) - overlap(data, opening)
        self.held += data[at:]
        return data[:at]

    def flush(self) -> bytes:
        held, self.held = bytes(self.held), bytearray()
        return held


def overlap(data: bytes, text: bytes) -> int:
    """The length of the longest end of `data` with which the longer `text` starts."""
    at = data.find(text[:1], max(len(data) - len(text) + 1, 0))
    while at >= 0 and not text.startswith(data[at:]):
        at = data.find(text[:1], at + 1)
    return len(data) - at if at >= 0 else 0


def numbered(text: bytes) -> bytes:
    """As `cat -n` and `nl -ba` print it."""
    return b"".join(b"%6d\t%b" % line for line in enumerate(io.BytesIO(text), 1))


def oversized_reads(request: Request, rules: Rules) -> list[Read]:
    reads = Reads(parse(request.command), rules)
    return [it for it in reads if it.whole and cap.is_oversized_file(it.path, request.config)]


def instead_of_command(request: Request, rules: Rules) -> Shaped | None:
    """The answer to a command that does nothing but print one oversized file."""
    pipelines, reads = parse(request.command), oversized_reads(request, rules)
    if not (reads and is_alone(pipelines) and reads_only(reads[0], pipelines)):
        return None
    # After a `cd`, which a client's next command starts from, a stand-in gives the outline.
    if len(pipelines) > 1 and files.size(reads[0].path) <= MAX_TEXT:
        return None
    return instead_of_whole(reads[0].name, reads[0].path, request, rules.cwd)


def reads_only(read: Read, pipelines: list[Pipeline]) -> bool:
    """Whether this file is all that the command prints."""
    names = [word for word in read.call.words[1:] if not word.startswith("-")] + read.call.inputs
    is_one = len(names) == 1 and (names[0] == read.name or not has_wildcard(names[0]))
    return is_one and pipelines[-1].calls == [read.call] and not pipelines[-1].repeated


def stand_ins(request: Request, rules: Rules) -> list[StandIn]:
    found: list[StandIn] = []
    for read in oversized_reads(request, rules):
        if len(found) < MAX_FILES and files.size(read.path) <= MAX_TEXT:
            text = files.start(read.path, MAX_TEXT)
            if not {"-n", "--number", "-ba"}.isdisjoint(read.call.words):
                text = numbered(text)
            if outline := outline_of(read.name, read.path, request.reader):
                found.append(StandIn(text, outline))
    return found
