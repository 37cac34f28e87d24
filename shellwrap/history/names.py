"""The identifiers of a text that a reader could not guess again once the text is gone."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from shellwrap.shaping.lines import Why

if TYPE_CHECKING:
    from shellwrap.engine.shorten import Shortened

WORD = re.compile(r"\b\w{6,80}\b", re.ASCII)
ESCAPE = re.compile(r"\\(?:[\\nrt]|u[\da-f]{4})")  # in a string; no part of the word after it
# An identifier of several words, a hash or an id, but no amount such as 1500ms.
NAME = re.compile(r"\D\w*?(?:\d|_\w)|\w*?[a-z][A-Z]|[\da-f]{7,}$")
HASH = re.compile(r"[\da-f]+$|\d*+(?:[^\d_]++\d++){3}[^_]*$")  # or any random id
SHARE, MOST = 0.2, 3_000  # of the text's characters, and in all
HASHES = 80  # characters; data is full of them, and a bare one says nothing of what it names
LARGE_CUT = 4_000  # characters, from which the names in a cut are worth their room


def words_of(text: str) -> list[str]:
    return WORD.findall(ESCAPE.sub(" ", text) if '"' in text or "'" in text else text)


def words_in(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in words_of(text)}


def only_in(text: str, elsewhere: set[str], size: int = 0) -> str:
    """The most frequent first, as those are the likeliest to be used. Adds them to `elsewhere`.
    `size` is that of the whole, if the text is what was shown of it."""
    names: list[str] = []
    room, hashes = min(max(len(text), size) * SHARE, MOST), 0
    for name, _ in Counter(words_of(text)).most_common():
        if name not in elsewhere and NAME.match(name):
            if HASH.match(name) and (hashes := hashes + len(name)) > HASHES:
                continue
            if (room := room - len(name) - 1) < 0:
                names += ["…"] * bool(names)
                break
            names.append(name)
    elsewhere.update(names)
    return " ".join(names)


def large_cut(shortened: Shortened, data: bytes) -> str:
    """What went only for its size: of an outline, all. Nobody wants the names of routine lines."""
    if len(data) - len(shortened.text) < LARGE_CUT or shortened.text.startswith(b"[binary "):
        return ""
    cut = (it.text for it in shortened.lines if it.reason is Why.OVER_BUDGET or it.partial)
    text = "\n".join(cut) if shortened.lines else data.decode(errors="replace")
    return text * (len(text) >= LARGE_CUT)


def added_to(shown: str, cut: str, elsewhere: set[str]) -> str:
    """What a file's code calls, or a search has found, is often what the agent looks for next."""
    found = only_in(cut, elsewhere | words_in([shown]))
    body, _, footer = shown.rstrip("\n").rpartition("\n")
    return f"{body}\n[names in the cut lines: {found}]\n{footer}\n" if found else shown
