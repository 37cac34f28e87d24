"""The shape of JSON. Unlike a parser, this gives line numbers and takes a file cut short."""

from __future__ import annotations

import re

from shellwrap.formats.outline.entry import Entry

TOKEN = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)([ \t]*+:)?|[{}\[\]\n]|//[^\n]*|[\w.+-]+')
MAX_DEPTH = 8
MAX_KEYS = 40  # of an object below the top
ITEM = "[]"


class Place:
    """A key, or the items of a list, over all the objects that have it."""

    def __init__(self, line: int, sample: str) -> None:
        self.line = line
        self.sample = sample
        self.count = 0
        self.inner: dict[str, Place] = {}


def structure(text: str) -> list[Entry]:
    top = Place(1, "")
    enclosing, line, key = [top], 1, ITEM
    for token in TOKEN.finditer(text):
        word = token[0]
        if word == "\n":
            line += 1
        elif token[2]:
            key = token[1]
        elif word in "]}":
            del enclosing[max(len(enclosing) - 1, 1) :]
        elif not word.startswith("//"):
            place = enclosing[-1]
            if len(enclosing) <= MAX_DEPTH:
                place = place.inner.get(key) or place.inner.setdefault(key, Place(line, word))
                place.count += 1
            if word in "[{":
                enclosing.append(place)
            key = ITEM
    document = top.inner.get(ITEM)
    is_object = document and document.count == 1 and document.sample == "{"
    return entries(document if document and is_object else top, 0)


def entries(place: Place, depth: int) -> list[Entry]:
    found = []
    for index, (key, inner) in enumerate(place.inner.items()):
        if depth and index == MAX_KEYS:
            found.append(Entry(inner.line, depth, f"[{len(place.inner) - index:,} more keys]"))
            break
        sample = {"{": f"{{{len(inner.inner):,} keys}}", "[": "[…]"}.get(inner.sample, inner.sample)
        if key == ITEM:
            text = f"[{inner.count:,} like] {sample}" if inner.count > 1 else sample
        else:
            text = f"{key}: {sample}" + (f" [in {inner.count:,}]" * (inner.count != place.count))
        found += [Entry(inner.line, depth, text, key if key != ITEM else text)]
        found += entries(inner, depth + 1)
    return found
