"""The text of an HTML page, line for line, so that gaps and recalls keep their numbers."""

from __future__ import annotations

import re
from contextlib import suppress
from html import unescape
from html.parser import HTMLParser

OPENING = re.compile(r"\ufeff?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html)[\s>]", re.IGNORECASE)
CLOSING = re.compile(r"</html\s*>", re.IGNORECASE)
FAILURE = re.compile(r"Traceback|(?:Error|Exception):")  # debug pages put theirs in a comment
HIDDEN = frozenset(["script", "style", "svg", "template"])
PREFORMATTED = frozenset(["pre", "textarea"])
INLINE = frozenset(
    [
        *("a", "abbr", "b", "cite", "code", "em", "i", "kbd", "mark", "q", "s", "samp", "small"),
        *("span", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr"),
    ]
)


def text_lines(lines: list[str]) -> list[str | None] | None:
    """Each line's visible text, or None where it has none. None if the lines hold no page.

    Lines around a page, such as HTTP headers, come back as they are."""
    texts: list[str | None] = [*lines]
    start, is_page = None, False
    for index, line in enumerate(lines):
        if start is None and OPENING.match(line + "\n"):
            start, is_page = index, True
        if start is not None and (CLOSING.search(line) or index == len(lines) - 1):
            texts[start : index + 1] = Page(lines[start : index + 1]).texts()
            start = None
    return texts if is_page else None


class Page(HTMLParser):
    def __init__(self, lines: list[str]) -> None:
        super().__init__()
        self.lines = lines
        self.pieces: list[list[str]] = [[] for _ in lines]
        self.spaced: set[int] = set()  # lines whose white space counts
        self.open = dict.fromkeys(HIDDEN | PREFORMATTED, 0)

    def texts(self) -> list[str | None]:
        # Entities are decoded last, since `&#10;` would shift the lines. `close` is not called:
        # it is quadratic on broken markup, which is better shown as it stands.
        escaped = [line.replace("&", "&amp;") for line in self.lines]
        with suppress(AssertionError):  # the parser's answer to an unknown `<![` section
            self.feed("\n".join(escaped) + "\n")
        number, column = self.getpos()
        for index in range(number - 1, len(escaped)):
            self.pieces[index].append(unescape(escaped[index][column:]))
            self.spaced.add(index)
            column = 0
        return [self.text_of(index) or None for index in range(len(self.lines))]

    def text_of(self, index: int) -> str:
        text = unescape("".join(self.pieces[index])).replace("\n", " ").replace("\ufeff", "")
        return text.rstrip() if index in self.spaced else " ".join(text.split())

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.cross(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        self.cross(tag, -1)

    def cross(self, tag: str, step: int) -> None:
        if tag in self.open:
            self.open[tag] = max(self.open[tag] + step, 0)
        pieces = self.pieces[self.getpos()[0] - 1]
        if tag not in INLINE and pieces and not pieces[-1][-1:].isspace():
            pieces.append(" ")

    def handle_data(self, data: str) -> None:
        if not any(self.open[tag] for tag in HIDDEN):
            self.add(data, is_spaced=any(self.open[tag] for tag in PREFORMATTED))

    def handle_comment(self, data: str) -> None:
        if FAILURE.search(data):
            self.add(unescape(data), is_spaced=True)

    def add(self, text: str, is_spaced: bool) -> None:
        for index, piece in enumerate(text.split("\n"), self.getpos()[0] - 1):
            if piece:
                self.pieces[index].append(piece)
                if is_spaced:
                    self.spaced.add(index)
