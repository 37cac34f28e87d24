"""What stands in a stale result's place: enough to know it again, and the way to get it back."""

from __future__ import annotations

import re
from collections.abc import Iterable

from shellwrap.history.arrival import Arrivals, tokens
from shellwrap.history.folds import RUN_ID
from shellwrap.history.formats import Piece, encode
from shellwrap.history.frames import unframe
from shellwrap.history.tools import Ask, Kind
from shellwrap.shell import intent

WITHOUT_VERDICT = (intent.Kind.READ, intent.Kind.SEARCH, intent.Kind.LIST, intent.Kind.DIFF)
LETTERS = re.compile(r"[^\W\d]")
WORD = re.compile(r"\b\w{6,40}\b", re.ASCII)
# What can't be guessed again: an identifier of several words, a hash, an id.
NAME = re.compile(r"[a-z][A-Z]|\w_\w|[A-Za-z]\d|\d[A-Za-z]|^\d{7}")
WIDTH = 100  # characters of a line that is kept
NAMES_SHARE = 0.06  # of the result's characters, at most
STUB_TOKENS, STUB_SHARE = 50, 0.04  # what a stub comes to, for planning


def worth(size: int) -> float:
    """The tokens that a stub is likely to free."""
    return size * (1 - STUB_SHARE) - STUB_TOKENS


def words_in(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in WORD.findall(text)}


def stub_of(piece: Piece, shown: str, elsewhere: set[str], arrivals: Arrivals) -> str:
    """Adds the names that it keeps to `elsewhere`. Raises OSError if it can't be recalled."""
    framed = unframe(arrivals.whole(piece), piece.failed)
    lines = framed.output.rstrip("\n").split("\n")
    telling = [clipped(line) for line in lines if LETTERS.search(line)] or [clipped(lines[0])]
    first, last = telling[0], telling[1:][-1:] * ends_in_verdict(arrivals.ask(piece))
    way = "repeat the call to get them"
    if arrivals.can_recall:
        way = f"shellwrap recall {arrivals.save(encode(framed.output), [(1, len(lines))])}"
    elsewhere |= {*words_in([first, *last]), *RUN_ID.findall(shown)}
    names = names_in(unframe(shown).output, elsewhere)
    size = f"{len(lines)} line{'s' * (len(lines) > 1)}, {tokens(framed.output)} tokens"
    note = f"[trimmed {size}; {way}{'; names only here: ' * bool(names)}{' '.join(names)}]"
    return framed.briefly_around("\n".join([first, note, *last]))


def ends_in_verdict(ask: Ask) -> bool:
    return ask.kind is Kind.SHELL and intent.steps(ask.command)[-1].kind not in WITHOUT_VERDICT


def clipped(line: str) -> str:
    return line if len(line) <= WIDTH else f"{line[:WIDTH]}[…]"


def names_in(text: str, elsewhere: set[str]) -> list[str]:
    found = [it for it in dict.fromkeys(WORD.findall(text)) if it not in elsewhere]
    names: list[str] = []
    room = len(text) * NAMES_SHARE
    for name in filter(NAME.search, found):
        if (room := room - len(name) - 1) < 0:
            return [*names, "…"] if names else []
        names.append(name)
        elsewhere.add(name)
    return names
