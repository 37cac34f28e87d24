"""The shape of JSON. Unlike a parser, this gives line numbers and takes a file cut short."""

from __future__ import annotations

import re

from shellwrap.formats.outline.entry import Entry

TOKEN = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)([ \t]*+:)?|[{}\[\]\n]|//[^\n]*|[\w.+-]+')
MAX_DEPTH = 8
MAX_KEYS = 40  # of an object below the top
MAX_TOP_KEYS = 4_000  # more would fit no outline
MAX_PLACES = 30_000  # past these, only the top keys are followed
ITEM = "[]"


class Place:
    """A key, or the items of a list, over all the objects that have it."""

    __slots__ = ("count", "inner", "line", "more", "more_line", "sample")

    def __init__(self, line: int, sample: str) -> None:
        self.line = line
        self.sample = sample
        self.count = 0
        self.inner: dict[str, Place] = {}
        self.more: dict[str, None] = {}  # keys that are only counted
        self.more_line = 0


def structure(text: str) -> list[Entry]:
    top = Place(1, "")
    enclosing: list[Place | None] = [top]  # None within a value that is not followed
    line, key, places = 1, ITEM, 0
    for token in TOKEN.finditer(text):
        word = token[0]
        if word == "\n":
            line += 1
        elif token[2]:
            key = token[1]
        elif word in "]}":
            del enclosing[max(len(enclosing) - 1, 1) :]
        elif not word.startswith("//"):
            outer, place = enclosing[-1], None
            if outer and len(enclosing) <= MAX_DEPTH and not (place := outer.inner.get(key)):
                most = MAX_TOP_KEYS if len(enclosing) <= 2 else MAX_KEYS * (places < MAX_PLACES)
                if len(outer.inner) < most:
                    place = outer.inner[key] = Place(line, word)
                    places += 1
                elif key != ITEM:
                    outer.more[key], outer.more_line = None, outer.more_line or line
            if place:
                place.count += 1
            if word in "[{":
                enclosing.append(place)
            key = ITEM
    document = top.inner.get(ITEM)
    is_object = document and document.count == 1 and document.sample == "{"
    return entries(document if document and is_object else top, 0)


def entries(place: Place, depth: int) -> list[Entry]:
    found = []
    for key, inner in place.inner.items():
        keys = len(inner.inner) + len(inner.more)
        sample = {"{": f"{{{keys:,} keys}}", "[": "[…]"}.get(inner.sample, inner.sample)
        if key == ITEM:
            text = f"[{inner.count:,} like] {sample}" if inner.count > 1 else sample
        else:
            text = f"{key}: {sample}" + (f" [in {inner.count:,}]" * (inner.count != place.count))
        found += [Entry(inner.line, depth, text, key if key != ITEM else text)]
        found += entries(inner, depth + 1)
    if place.more:
        found.append(Entry(place.more_line, depth, f"[{len(place.more):,} more keys]"))
    return found
