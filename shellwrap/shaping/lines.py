"""A line of output, and what the selectors decide about it."""

from __future__ import annotations

from shellwrap.tokens import estimate

MARKER_TOKENS = 7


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
        "reason",
        "reported",
        "shown",
        "text",
        "title",
    )

    def __init__(self, number: int, text: str, alike: int = 1) -> None:
        self.number = number
        self.text = text
        self.alike = alike  # how many lines of a sieved output it stands for
        self.shown: str | None = None  # the text to print, or None for a gap
        self.reason = "routine"
        self.partial = False  # part of the text is left out
        self.exact = False  # asked for byte for byte
        self.pinned = False  # stays when the client's cap or a re-run takes others away
        self.counted = False  # left out, under a marker that a selector wrote itself
        self.follows_counted = False  # so are the sieved lines just above it
        self.reported = False  # part of a report, as opposed to something asked for
        self.title = False  # names a failure
        self.heading = ""  # printed above: a shared prefix, or our own words
        self.note = ""  # our own words: printed below, or in the marker if the line is left out

    def keep(self, reason: str, shown: str | None = None) -> None:
        self.shown = self.text if shown is None else shown
        self.reason = reason

    def cut(self, reason: str) -> None:
        self.shown, self.reason, self.partial = None, reason, False

    def clip(self, limit: int, focus: int = 0) -> None:
        """Shorten a very long line to its start, its end and the part around `focus`."""
        text = self.shown or ""
        if len(text) <= limit + 60:
            return
        part = limit // 4
        spans = [(0, limit - part), (len(text) - part, len(text))]
        if limit - 2 * part < focus < len(text) - part:
            spans[:1] = [(0, part), (max(part, focus - part // 2), focus + part * 3 // 2)]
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


def keep_all(lines: list[Line], reason: str) -> None:
    for line in lines:
        line.keep(reason)


def size(lines: list[Line]) -> int:
    """Tokens in the lines as the command printed them."""
    return tokens("\n".join(line.text for line in lines))


def shown_size(lines: list[Line]) -> int:
    return tokens("\n".join(line.heading + line.shown for line in lines if line.shown is not None))
