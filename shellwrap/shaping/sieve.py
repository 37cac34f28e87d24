"""Reduce output of any size, in flat memory, to the lines that a selector could want.

The start and the end are kept whole. Between them, a chunk's lines are turned into templates in
one pass, and only the first few lines of each template are kept, with their neighbours.
"""

from __future__ import annotations

import re
from collections import Counter, deque

from shellwrap.config.profiles import Part, parts
from shellwrap.request import Request
from shellwrap.shaping import files
from shellwrap.shaping.lines import Line, decode, encode
from shellwrap.shaping.patterns import Matcher
from shellwrap.shaping.rows import VARYING
from shellwrap.shell.intent import Kind, steps

CHUNK = 256 * 1024  # bytes
LONGEST = 4096  # bytes kept of each end of a very long line
EDGE_LINES = 300  # or what the client could show, if that is more
FAILED_END = 2500  # lines, since a failed run's report may be long
EXAMPLES = 3
MAX_TEMPLATES = 20_000
QUOTA = 4000  # lines kept for being rare, and as many again for each other reason
ALARMS = encode(
    "RROR,rror,FAIL,ailed,ATAL,atal,anic,xception,iff --git,istening, ready,Ready"
    ",ehler,rreur,шибка,错误,エラー"
).split(b",")
SMALL_NUMBER = re.compile(rb'(?:\w{1,12}"?[=:] ?| )\d{1,3}(?:/\d)?[ ,}\n]')
CUT = re.compile(r"\[cut (\d+) chars\]")


def sieve_for(request: Request, sample: bytes) -> Sieve:
    found = steps(request.command)
    kinds = {step.kind for step in found}
    sieve = Sieve()
    for kind, separator in ((Kind.SEARCH, b":"), (Kind.LIST, b"/")):
        if kinds == {kind} and sample.count(separator) >= sample.count(b"\n"):
            sieve.group_by, sieve.room["rare"] = separator, 5 * QUOTA
    if any(step.limited or step.kind not in (Kind.OTHER, Kind.WORK) for step in found):
        sieve.edge_bytes = 3 * request.reader.cap  # a character may take three
    if Kind.DIFF in kinds:
        sieve.wanted_start = b"diff --"
    if len(found) > 1:
        sieve.read = {
            encode(it) for step in found for it in files.lines_of(step, request.cwd) if it
        }
    own = [part for part in parts(request.config, save=request.store) if not part.is_shipped]
    sieve.wanted = [(it, pattern) for it in own for pattern in it.keys.get("keep", ())]
    if sieve.group_by == b":":
        from shellwrap.shaping.searches import definitions_sought  # noqa: PLC0415 - seldom needed

        sieve.wanted.append((Part("search", "search", {}), definitions_sought(request.command)))
    return sieve


class Sieve:
    """Its chunks are cut at fixed offsets, so the result is the same however the data arrives."""

    def __init__(self) -> None:
        self.group_by = b""  # lines are alike if they agree up to this: one file's hits
        self.edge_bytes = 0  # kept whole at each end, however short the lines are
        self.wanted: list[tuple[Part, str]] = []  # patterns of lines to keep
        self.read: set[bytes] = set()  # lines of the files that some step reads
        self.wanted_start = b""  # of lines to keep: every file of a diff is named
        self.matcher = Matcher()
        self.pending = bytearray()
        self.unfinished = b""  # the line that is still being printed
        self.missing: Counter[int] = Counter()  # characters taken out of each very long line
        self.seams: dict[int, int] = {}  # and where
        self.total = 0
        self.kept: dict[int, bytes] = {}
        self.last: deque[bytes] = deque(maxlen=2)
        self.counts: Counter[bytes] = Counter()
        self.examples: dict[bytes, list[int]] = {}
        self.alarms: Counter[bytes] = Counter()
        self.usual: list[bytes] = []
        self.words: set[bytes] = set()
        self.is_varied = False  # too many templates: rare words stand in for rare lines
        self.room = {"rare": QUOTA, "alarm": QUOTA, "wanted": QUOTA}

    def feed(self, data: bytes) -> None:
        self.pending += data
        while len(self.pending) >= CHUNK:
            self.drain(self.pending[:CHUNK])
            del self.pending[:CHUNK]

    def drain(self, data: bytearray) -> None:
        if b"\n" not in data or self.total + 1 in self.missing:
            more, newline, data = data.partition(b"\n")
            self.unfinished = self.shorten(self.total + 1, self.unfinished + more) + newline
        text = self.unfinished + data
        end = text.rfind(b"\n") + 1
        self.unfinished = text[end:]
        if end:
            self.sift(text[:end])

    def shorten(self, number: int, line: bytes) -> bytes:
        """Take out the middle, but no part of a character."""
        if len(line) <= 2 * LONGEST + 8:
            return line
        start, end = character_start(line, LONGEST), character_start(line, len(line) - LONGEST)
        self.seams[number], middle = start, line[start:end]
        self.missing[number] += len(middle if middle.isascii() else decode(middle))
        return line[:start] + line[end:]

    def sift(self, chunk: bytes) -> None:
        first = self.total + 1
        if first == 1:
            count = max(EDGE_LINES, chunk.count(b"\n", 0, self.edge_bytes) + 1)
            self.kept = dict(enumerate(chunk[:-1].split(b"\n", count)[:count], 1))
            self.usual = usual_values(chunk)
        self.last.append(chunk)
        self.keep_wanted(chunk, first)
        self.keep_asked(chunk, first)
        if self.is_varied:
            self.total += chunk.count(b"\n")
            self.keep_alarms(chunk, first)
            self.keep_rare_words(chunk, first)
            return
        keys = self.templates(chunk)
        self.total += len(keys)
        tally = Counter(keys)
        if max(map(len, tally)) > 400:
            tally = Counter(keys := [key[:400] for key in keys])
        wanted = [key for key in tally if self.counts[key] < EXAMPLES]
        self.counts.update(tally)
        if (len(wanted) > 300 and not self.group_by) or len(self.counts) > MAX_TEMPLATES:
            self.is_varied = len(self.counts) > 2000
        if wanted:
            self.keep_examples(chunk, first, keys, set(wanted[:300] if self.is_varied else wanted))
        if self.is_varied or (wanted and self.room["rare"] <= 0):
            self.keep_alarms(chunk, first)
            self.keep_rare_words(chunk, first)

    def templates(self, chunk: bytes) -> list[bytes]:
        if self.group_by == b"/":
            return [line.rpartition(b"/")[0] for line in chunk[:-1].split(b"\n")]
        if self.group_by:
            return [line[:300].partition(self.group_by)[0] for line in chunk[:-1].split(b"\n")]
        for value in self.usual:  # so that a line with another value has another template
            chunk = chunk.replace(value, b"\1" * (len(value) - 1) + value[-1:])
        return chunk.translate(None, VARYING)[:-1].split(b"\n")

    def keep_examples(
        self, chunk: bytes, first: int, keys: list[bytes], wanted: set[bytes]
    ) -> None:
        lines = chunk[:-1].split(b"\n")
        for at, key in enumerate(keys):
            if key in wanted:
                examples = self.examples.setdefault(key, [])
                examples.append(first + at)
                self.keep(lines, first, at, "rare", 0 if self.group_by else 2)
                if len(examples) >= EXAMPLES:
                    wanted.discard(key)

    def keep(self, lines: list[bytes], first: int, at: int, quota: str, reach: int) -> None:
        for near in range(max(0, at - min(reach, 2)), min(len(lines), at + reach + 1)):
            if self.room[quota] > 0 and first + near not in self.kept:
                self.kept[first + near] = line = self.shorten(first + near, lines[near])
                self.room[quota] -= 1 + len(line) // 500

    def keep_wanted(self, chunk: bytes, first: int) -> None:
        if not self.wanted or self.room["wanted"] <= 0:
            return
        self.matcher.spent = 0  # the time limits are for each chunk
        text = decode(chunk.replace(b"\r\n", b"\n") if b"\r" in chunk else chunk)
        for part, pattern in self.wanted:
            if self.matcher.matching(part, pattern, [text], by_line=True):
                lines, texts = chunk[:-1].split(b"\n"), text.split("\n")[:-1]
                found = self.matcher.matching(part, pattern, set(texts))
                for at in (at for at, line in enumerate(texts) if line in found):
                    self.keep(lines, first, at, "wanted", 0)

    def keep_asked(self, chunk: bytes, first: int) -> None:
        if self.room["wanted"] > 0 and (self.read or self.wanted_start):
            lines = chunk[:-1].split(b"\n")
            for at, line in enumerate(lines):
                if line in self.read or line.startswith(self.wanted_start or ()):
                    self.keep(lines, first, at, "wanted", 1)

    def problems(self) -> list[str]:
        return self.matcher.problems

    def keep_alarms(self, chunk: bytes, first: int) -> None:
        present = [word for word in ALARMS if word in chunk] if self.room["alarm"] > 0 else []
        lines = chunk[:-1].split(b"\n") if present else []
        for word in present:
            for at in [at for at, line in enumerate(lines) if word in line]:
                # A kind of error that is already known can't use up the room of a new one.
                kind = lines[at].partition(word)[2][:60].translate(None, VARYING)
                kind = word + b" ".join(kind.split()[:3])
                if len(self.alarms) < MAX_TEMPLATES:
                    self.alarms[kind] += 1
                    if self.alarms[kind] <= EXAMPLES:
                        self.keep(lines, first, at, "alarm", 8)

    def keep_rare_words(self, chunk: bytes, first: int) -> None:
        if len(self.words) > MAX_TEMPLATES or self.group_by:
            return
        plain = chunk.translate(None, VARYING)
        unseen = {word for word in set(plain.split()) - self.words if len(word) < 60}
        self.words |= unseen
        if 0 < len(unseen) < 50:
            lines = chunk[:-1].split(b"\n")
            for at, line in enumerate(plain[:-1].split(b"\n")):
                if not unseen.isdisjoint(line.split()):
                    self.keep(lines, first, at, "alarm", 1)

    def lines(self, failed: bool) -> list[Line]:
        if rest := self.unfinished + self.pending:
            self.drain(self.pending + b"\n" * (not rest.endswith(b"\n")))
            self.pending.clear()
        last = b"".join(self.last)
        asked = min(last.count(b"\n", max(len(last) - self.edge_bytes, 0)), FAILED_END)
        count = max(FAILED_END if failed else EDGE_LINES, asked)
        end = last[:-1].rsplit(b"\n", count)[-count:]
        texts = dict(enumerate(end, self.total - len(end) + 1)) | self.kept
        lines = {number: Line(number, self.text(number, texts[number])) for number in sorted(texts)}
        keys = self.templates(b"".join(text + b"\n" for text in texts.values()))
        shown = Counter(key[:400] for key in keys)
        for key, (number, *_) in self.examples.items():
            if number in lines:
                lines[number].alike += max(0, self.counts[key] - shown[key])
        return list(lines.values())

    def text(self, number: int, line: bytes) -> str:
        if number not in self.missing:
            return decode(line)
        seam = self.seams[number]
        return f"{decode(line[:seam])}[cut {self.missing[number]} chars]{decode(line[seam:])}"

    def mark_shortened(self, lines: list[Line]) -> None:
        """Where a selector has clipped a shortened line further, make its count the true one."""
        for line in lines:
            if line.number in self.missing and line.shown is not None:
                line.partial, own = True, f"[cut {self.missing[line.number]} chars]"
                cuts = sorted(CUT.finditer(line.shown), key=lambda cut: int(cut[1]))
                if cuts and own not in line.shown:
                    count = int(cuts[-1][1]) + self.missing[line.number] - len(own)
                    line.shown = line.shown.replace(cuts[-1][0], f"[cut {count} chars]", 1)


def character_start(line: bytes, at: int) -> int:
    return next((start for start in range(at, at - 4, -1) if line[start] & 0xC0 != 0x80), at)


def usual_values(chunk: bytes) -> list[bytes]:
    """Small numbers that most lines share, such as a status of 200."""
    sample = chunk[:60_000]
    least = sample.count(b"\n") / 5
    return [value for value, n in Counter(SMALL_NUMBER.findall(sample)).most_common(3) if n > least]
