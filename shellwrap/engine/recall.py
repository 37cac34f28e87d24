"""Give back stored lines as they were, a page at a time."""

from __future__ import annotations

import os

from shellwrap.errors import ShellwrapError
from shellwrap.request import DEFAULT_CAP, PROGRAM
from shellwrap.store import ledger, runs
from shellwrap.tokens import estimate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import BinaryIO

    Span = tuple[int, int]
    Piece = tuple[int, int, bytes]  # a line's number, an offset in it, and at most a block of it

ENDLESS = 10**15
MAX_LINES = 1_900  # on a page; some clients cut at 2,000
BLOCK = 1024**2
LATER = "nothing more so far; for later output"


def page(
    run_id: str,
    *,
    lines: str | None = None,
    grep: str | None = None,
    everything: bool = False,
    offset: int = 0,
    cap: int = DEFAULT_CAP,
    line_cap: int | None = None,
    program: str = PROGRAM,
) -> bytes:
    """The gaps of a run, or the lines asked for. `offset` skips bytes of the first line."""
    path, gaps, spans = locate(run_id := run_id.strip("[]"), lines, everything or grep is not None)
    sheet = Sheet(f"{program} recall {run_id}", spans[-1][1], grep, cap, line_cap)
    found = pieces(path, spans, offset)
    if runs.is_open(path) and sheet.end == ENDLESS:
        found = sheet.following(found, spans[0][0], offset)
    nothing = b"[no such lines are stored]\n" if grep is None else b"[no stored line matches]\n"
    text = sheet.fill(chosen(found, grep), gaps) or nothing
    ledger.record(ledger.Entry("recall", "", run_id=run_id, shown=estimate(text)))
    return text


def stream(
    run_id: str,
    *,
    lines: str | None = None,
    grep: str | None = None,
    everything: bool = False,
    offset: int = 0,
) -> Iterator[bytes]:
    """The same lines for a pipe or a file: all of them, with no words of ours."""
    path, _, spans = locate(run_id := run_id.strip("[]"), lines, everything or grep is not None)
    ledger.record(ledger.Entry("recall", "", run_id=run_id))
    return (piece for _, _, piece in chosen(pieces(path, spans, offset), grep))


def locate(run_id: str, lines: str | None, everything: bool) -> tuple[str, list[Span], list[Span]]:
    """The run's file, its gaps if they are what is wanted, and the spans to read."""
    path = runs.find(run_id)
    if not path:
        raise ShellwrapError(
            f"no stored run {run_id!r}: check the id; runs are kept for 7 days, while space lasts"
        )
    renew(path)
    gaps = [] if lines is not None or everything else runs.read_gaps(path)
    return path, gaps, gaps or [parse_range(lines)]


def chosen(found: Iterator[Piece], grep: str | None) -> Iterator[Piece]:
    return found if grep is None else matching(found, searcher(grep))


def pieces(path: str, spans: list[Span], offset: int) -> Iterator[Piece]:
    try:
        with open(path, "rb") as file:
            yield from numbered(file, spans, offset)
    except OSError as error:
        name = os.path.basename(path)
        raise ShellwrapError(f"cannot read the stored run {name}: {error.strerror}") from None


def renew(path: str) -> None:
    """A run that is still in use is the last to be pruned."""
    try:
        os.utime(path)
        os.utime(path + ".gaps")
    except OSError:
        pass


def parse_range(text: str | None) -> Span:
    if text is None:
        return 1, ENDLESS
    start, dash, end = text.replace(",", "-").replace(":", "-").strip().partition("-")
    try:
        span = int(start), int(end or ENDLESS) if dash else int(start)
    except ValueError:
        span = 0, 0
    if not 1 <= span[0] <= span[1] <= ENDLESS:
        raise ShellwrapError(f"--lines takes A-B, with 1 <= A <= B, not {text!r}")
    return span


def numbered(file: BinaryIO, spans: list[Span], offset: int) -> Iterator[Piece]:
    number = 1
    for start, end in spans:
        while number < start and (block := file.read(BLOCK)):
            if number + block.count(b"\n") >= start:
                file.seek(-len(block.split(b"\n", start - number)[-1]), os.SEEK_CUR)
            number = min(start, number + block.count(b"\n"))
        at = 0
        while number <= end and (piece := file.readline(min(max(offset - at, 0) or BLOCK, BLOCK))):
            if at >= offset:
                yield number, at, piece
            at += len(piece)
            if piece.endswith(b"\n"):
                number, at, offset = number + 1, 0, 0


class Sheet:
    """One page, which ends by naming the next if there is one."""

    def __init__(
        self, command: str, end: int, grep: str | None, cap: int, line_cap: int | None
    ) -> None:
        self.command, self.end, self.grep = command, end, grep
        self.room = max(cap - len(self.more(ENDLESS, ENDLESS, LATER)) - 1, 100)
        self.rows = max(min(line_cap or MAX_LINES, MAX_LINES) - 1, 1)
        self.unread: tuple[int, int] | None = None  # where a log that still grows will go on

    def following(self, found: Iterator[Piece], start: int, offset: int) -> Iterator[Piece]:
        self.unread = start, offset
        for number, at, piece in found:
            within = at + len(piece) if self.grep is None else 0  # a search needs whole lines
            self.unread = (number + 1, 0) if piece.endswith(b"\n") else (number, within)
            yield number, at, piece

    def fill(self, found: Iterator[Piece], gaps: list[Span]) -> bytes:
        labels = {start: b"[lines %d-%d]\n" % (start, end) for start, end in gaps}
        text = bytearray()
        for number, at, piece in found:
            label = labels.get(number, b"") if len(gaps) > 1 or number > 1 else b""
            self.rows -= max(piece.count(b"\n"), 1) + bool(label)
            if len(text) + len(label) + len(piece) <= self.room and (self.rows >= 0 or not text):
                text += label + piece
            elif text:
                return bytes(text + self.more(number, at))
            elif self.grep is not None:
                text += whole_characters(piece, self.room - 6) + b"[cut]\n"
            else:  # one line that is longer than a page
                kept = whole_characters(piece, self.room - len(label))
                return label + kept + b"\n" + self.more(number, at + len(kept))
        if self.unread:
            is_within_line = bool(text) and not text.endswith(b"\n")
            text += b"\n" * is_within_line + self.more(*self.unread, LATER)
        return bytes(text)

    def more(self, start: int, offset: int, lead: str = "more") -> bytes:
        option = f" --offset {offset}" if offset else ""
        if self.grep is not None:
            import shlex

            option += f" --grep {shlex.quote(self.grep)}"
        span = f"{start}-{self.end if self.end < ENDLESS else ''}"
        return os.fsencode(f"[{lead}: {self.command} --lines {span}{option} ]\n")


def whole_characters(data: bytes, limit: int) -> bytes:
    end = limit
    while limit - 3 < end < len(data) and data[end] & 0xC0 == 0x80:
        end -= 1
    return data[:end]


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


def matching(found: Iterable[Piece], search: Callable[[bytes], int]) -> Iterator[Piece]:
    for number, at, piece in found:
        if (hit := search(piece)) >= 0:
            if len(piece) > 800:
                start = max(0, hit - 300)
                piece = b"[from byte %d]%b[cut]" % (at + start, piece[start : start + 700])
            yield number, at, b"%d:%b\n" % (number, piece.removesuffix(b"\n"))
