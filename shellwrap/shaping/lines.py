"""A line of output, and what the selectors decide about it."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, IntEnum

from shellwrap.tokens import estimate

MARKER_TOKENS = 7


class Why(Enum):
    """The reason for a line's fate. Its text is only ever printed."""

    READ = "read"
    ASKED = "asked for"
    HEADING = "heading"
    ANSWER = "answer"
    END = "at an end of the output"
    KIND = "first of its kind"
    RARE = "rare"
    VERDICT = "verdict"
    CAUSE = "shows a cause"
    PASSAGE = "near a late error"
    READY = "ready line"
    KEEP = "keep in profile"
    SMALL_GAP = "too little to gain"

    PASS = "passing tests"
    LIBRARY = "library frames"
    ROUTINE = "routine lines"
    ALIKE = "more lines of this form"
    SAME_CAUSE = "like those shown"
    DETAIL = "detail of a failure"
    OVER_BUDGET = "over the budget"
    OVER_CAP = "over the client's cap"
    DROP = "drop in profile"
    SKIPPED = "skipped folder"
    GENERATED = "generated file"
    MARKUP = "markup"
    BINARY = "binary"
    REPEAT = "shown before"


ROUTINE = frozenset((Why.PASS, Why.LIBRARY, Why.ROUTINE, Why.ALIKE))


class Worth(IntEnum):
    """Which shown lines stay longest when the client's cap can't hold them all."""

    CONTEXT = 0
    ASKED = 1
    PINNED = 2
    HEADING = 3
    GIST = 4  # a failure's name, message or place
    VERDICT = 5


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def tokens(text: str) -> int:
    return estimate(encode(text) + b"\n")


class Line:
    __slots__ = (
        "alike",
        "counted",
        "exact",
        "follows_counted",
        "heading",
        "note",
        "number",
        "partial",
        "pinned",
        "profile",
        "reason",
        "reported",
        "shown",
        "text",
        "title",
        "worth",
    )

    def __init__(self, number: int, text: str, alike: int = 1) -> None:
        self.number = number
        self.text = text
        self.alike = alike  # how many lines of a sieved output it stands for
        self.shown: str | None = None  # the text to print, or None for a gap
        self.reason = Why.OVER_BUDGET
        self.profile = ""  # whose `keep` or `drop` in a settings file matches it
        self.worth = Worth.ASKED
        self.partial = False  # part of the text is left out
        self.exact = False  # asked for byte for byte
        self.pinned = False  # stays when the client's cap or a re-run takes others away
        self.counted = False  # left out, under a marker that a selector wrote itself
        self.follows_counted = False  # so are the sieved lines just above it
        self.reported = False  # part of a report, as opposed to something asked for
        self.title = ""  # the name of the failed test that it starts
        self.heading = ""  # printed above: a shared prefix, or our own words
        self.note = ""  # our own words: printed below, or in the marker if the line is left out

    def keep(self, reason: Why, shown: str | None = None) -> None:
        self.shown = self.text if shown is None else shown
        self.reason, self.partial = reason, False

    def cut(self, reason: Why) -> None:
        self.shown, self.reason, self.partial = None, reason, False

    def clip(self, limit: int, *foci: int) -> None:
        """Shorten a very long line to its start, its end and the parts around `foci`."""
        text = self.shown or ""
        if len(text) <= limit + 60:
            return
        part = limit // 4
        inner = [at for at in foci if limit - 2 * part < at < len(text) - part]
        width = 2 * part // max(len(inner), 1)
        spans = [(max(part, at - width // 4), at + width * 3 // 4) for at in inner]
        spans = [(0, part if inner else limit - part), *spans, (len(text) - part, len(text))]
        pieces, at = [], 0
        for start, end in spans:
            if start > at + 20:
                pieces.append(f"[cut {start - at} chars]")
                at = start
            pieces.append(text[at:end])
            at = max(at, end)
        self.shown, self.partial = "".join(pieces), True


def split(data: bytes) -> list[Line]:
    texts = decode(data).removesuffix("\n").split("\n")
    return [Line(number, text) for number, text in enumerate(texts, 1)]


def keep_all(lines: Iterable[Line], reason: Why) -> None:
    for line in lines:
        line.keep(reason)


def size(lines: Iterable[Line]) -> int:
    """Tokens in the lines as the command printed them."""
    return tokens("\n".join(line.text for line in lines))


def shown_size(lines: list[Line]) -> int:
    return tokens("\n".join(line.heading + line.shown for line in lines if line.shown is not None))
