"""Reduce output of any size, in flat memory, to the lines that a selector could want.

The start and the end are kept whole. Between them, a chunk's lines are turned into templates in
one pass, and only the first few lines of each template are kept, with their neighbours.
"""

from __future__ import annotations

import re
from collections import Counter, deque

from shellwrap.shaping.lines import Line, decode

CHUNK = 256 * 1024  # bytes
LONGEST = 4096  # bytes kept of a line between the start and the end
EDGE_LINES = 2500
EXAMPLES = 3
MAX_TEMPLATES = 20_000
QUOTA = 4000  # lines kept for being rare, and as many again for naming an error
VARYING = b"0123456789abcdef"  # numbers, hashes and ids
ALARMS = (b"RROR", b"rror", b"FAIL", b"ailed", b"ATAL", b"atal", b"anic", b"xception", b"iff --git")
SMALL_NUMBER = re.compile(rb'(?:\w{1,12}"?[=:] ?| )\d{1,3}[ ,}\n]')


class Sieve:
    def __init__(self, group_by: bytes = b"") -> None:
        """With `group_by`, lines are alike if they agree up to that separator: one file's hits."""
        self.group_by = group_by
        self.pending: list[bytes] = []
        self.pending_size = 0
        self.cut_bytes = 0  # of the line that is still being printed
        self.total = 0
        self.looked = 0
        self.kept: dict[int, bytes] = {}
        self.last: deque[tuple[int, bytes]] = deque(maxlen=2)  # chunks, with their first numbers
        self.counts: Counter[bytes] = Counter()
        self.examples: dict[bytes, list[int]] = {}
        self.alarms: Counter[bytes] = Counter()
        self.usual: list[bytes] = []
        self.words: set[bytes] = set()
        self.is_varied = False  # too many templates: rare words stand in for rare lines
        self.room = {"rare": QUOTA * (5 if group_by else 1), "alarm": QUOTA}

    def feed(self, data: bytes) -> None:
        for start in range(0, len(data), CHUNK):
            self.pending.append(data[start : start + CHUNK])
            self.pending_size += len(self.pending[-1])
            if self.pending_size >= CHUNK:
                self.drain()

    def drain(self) -> None:
        chunk, newline, rest = b"".join(self.pending).rpartition(b"\n")
        if newline:
            self.sift(self.mend(chunk) + newline)
        if len(rest) > 2 * LONGEST:
            self.cut_bytes += len(rest) - 2 * LONGEST
            rest = rest[:LONGEST] + rest[-LONGEST:]
        self.pending, self.pending_size = [rest], len(rest)

    def mend(self, chunk: bytes) -> bytes:
        """Mark where the middle of an endless line was dropped."""
        if self.cut_bytes:
            chunk = b"%b[cut %d bytes]%b" % (chunk[:LONGEST], self.cut_bytes, chunk[LONGEST:])
            self.cut_bytes = 0
        return chunk

    def sift(self, chunk: bytes) -> None:
        first = self.total + 1
        if first == 1:
            self.kept = dict(enumerate(chunk[:-1].split(b"\n", EDGE_LINES)[:EDGE_LINES], 1))
            self.usual = usual_values(chunk)
        self.last.append((first, chunk))
        if self.is_varied:
            self.total += chunk.count(b"\n")
            self.keep_alarms(chunk, first)
            self.keep_rare_words(chunk, first)
            return
        keys = self.templates(chunk)
        self.total += len(keys)
        tally = Counter(keys)
        wanted = [key for key in tally if self.counts[key] < EXAMPLES]
        self.counts.update(tally)
        if (len(wanted) > 300 and not self.group_by) or len(self.counts) > MAX_TEMPLATES:
            self.is_varied = len(self.counts) > 2000
        if wanted:
            self.keep_examples(chunk, first, keys, set(wanted[:300] if self.is_varied else wanted))
        if self.is_varied or (wanted and self.room["rare"] <= 0):
            self.keep_alarms(chunk, first)

    def templates(self, chunk: bytes) -> list[bytes]:
        if self.group_by == b"/":
            return [line.rpartition(b"/")[0] for line in chunk[:-1].split(b"\n")]
        if self.group_by:
            return [line[:300].partition(self.group_by)[0] for line in chunk[:-1].split(b"\n")]
        for value in self.usual:  # so that a line with another value has another template
            chunk = chunk.replace(value, b"\1" * (len(value) - 1) + value[-1:])
        keys = chunk.translate(None, VARYING)[:-1].split(b"\n")
        return [key[:400] for key in keys] if len(keys) < CHUNK // 500 else keys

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
                line = lines[near]
                self.room[quota] -= 1 + min(len(line), LONGEST) // 500
                if len(line) > LONGEST:
                    line = b"%b[cut %d bytes]" % (line[:LONGEST], len(line) - LONGEST)
                self.kept[first + near] = line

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
        unseen = set(plain.split()) - self.words
        self.words |= unseen
        if 0 < len(unseen) < 50:
            lines = chunk[:-1].split(b"\n")
            for at, line in enumerate(plain[:-1].split(b"\n")):
                if not unseen.isdisjoint(line.split()):
                    self.keep(lines, first, at, "alarm", 1)

    def fresh(self) -> bytes:
        """The lines kept since the last call, and those not yet sifted."""
        start, self.looked = self.looked, len(self.kept)
        return b"\n".join([*list(self.kept.values())[start:], b"".join(self.pending)])

    def lines(self) -> list[Line]:
        if any(self.pending):
            self.pending.append(b"" if b"".join(self.pending).endswith(b"\n") else b"\n")
            self.drain()
        end = b"".join(chunk for _, chunk in self.last)[:-1].rsplit(b"\n", EDGE_LINES)[-EDGE_LINES:]
        texts = self.kept | dict(enumerate(end, self.total - len(end) + 1))
        lines = {number: Line(number, decode(texts[number])) for number in sorted(texts)}
        shown = Counter(self.templates(b"".join(text + b"\n" for text in texts.values())))
        for key, (number, *_) in self.examples.items():
            if number in lines:
                lines[number].alike += max(0, self.counts[key] - shown[key])
        return list(lines.values())


def usual_values(chunk: bytes) -> list[bytes]:
    """Small numbers that most lines share, such as a status of 200."""
    sample = chunk[:60_000]
    least = sample.count(b"\n") / 5
    return [value for value, n in Counter(SMALL_NUMBER.findall(sample)).most_common(3) if n > least]
