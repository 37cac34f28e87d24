"""What an outline lists."""

import re

BRACKET_PADDING = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")
WIDTH = 110  # characters of an entry that is no signature


class Entry:
    """A landmark: its first line, its depth, and that line's text in a long and a short form."""

    __slots__ = ("brief", "depth", "end", "line", "text")

    def __init__(self, line: int, depth: int, text: str, brief: str = "", end: int = 0) -> None:
        self.line = line
        self.depth = depth
        self.text = text
        self.brief = brief or text
        self.end = end  # its last line, if known


def one_line(text: str) -> str:
    return BRACKET_PADDING.sub("", " ".join(text.split()))


def clip(words: str, width: int) -> str:
    """Never within a word: half a secret would escape masking."""
    if len(words) <= width:
        return words
    return words[: max(*(words.rfind(mark, 0, width) for mark in " ,;\t("), 0)] + "…"
