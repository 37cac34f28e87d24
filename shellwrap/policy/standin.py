"""In a longer command, put an oversized file's outline where its exact text streams by."""

from __future__ import annotations

import io

from shellwrap.policy import files
from shellwrap.policy.masker import overlap
from shellwrap.policy.read import outline_of
from shellwrap.policy.reads import Reads
from shellwrap.policy.rules import Rules
from shellwrap.request import Request
from shellwrap.shell.parse import parse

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


def numbered(text: bytes) -> bytes:
    """As `cat -n` and `nl -ba` print it."""
    return b"".join(b"%6d\t%b" % line for line in enumerate(io.BytesIO(text), 1))


def stand_ins(request: Request, rules: Rules) -> list[StandIn]:
    found: list[StandIn] = []
    for read in Reads(parse(request.command), rules):
        if len(found) == MAX_FILES or not read.whole or files.size(read.path) > MAX_TEXT:
            continue
        if rules.verdict(read.path).oversized:
            text = files.start(read.path, MAX_TEXT)
            if not {"-n", "--number", "-ba"}.isdisjoint(read.call.words):
                text = numbered(text)
            if outline := outline_of(read.name, read.path, request.reader.cap):
                found.append(StandIn(text, outline))
    return found
