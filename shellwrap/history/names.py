"""The identifiers of a text that a reader could not guess again once the text is gone."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

WORD = re.compile(r"\b\w{6,80}\b", re.ASCII)
# An identifier of several words, a hash or an id, but no amount such as 1500ms.
NAME = re.compile(r"\D\w*?(?:\d|_\w)|\w*?[a-z][A-Z]|[\da-f]{7,}$")
SHARE, MOST = 0.15, 3_000  # of the text's characters, and in all: data is full of ids


def words_in(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in WORD.findall(text)}


def only_in(text: str, elsewhere: set[str]) -> str:
    """The most frequent first, as those are the likeliest to be used. Adds them to `elsewhere`."""
    names: list[str] = []
    room = min(len(text) * SHARE, MOST)
    for name, _ in Counter(WORD.findall(text)).most_common():
        if name not in elsewhere and NAME.match(name):
            if (room := room - len(name) - 1) < 0:
                names += ["…"] * bool(names)
                break
            names.append(name)
    elsewhere.update(names)
    return " ".join(names)
