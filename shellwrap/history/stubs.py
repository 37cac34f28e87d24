"""What stands in a stale result's place: enough to know it again, and the way to get it back."""

from __future__ import annotations

import re

from shellwrap.history.arrival import Arrivals, tokens
from shellwrap.history.folds import RUN_ID
from shellwrap.history.formats import Piece, encode
from shellwrap.history.frames import TRUNCATION, unframe_surely, without_bookkeeping
from shellwrap.history.names import only_in, words_in
from shellwrap.history.record import Entry
from shellwrap.history.tools import Ask, Kind
from shellwrap.shell.intent import Kind as Step
from shellwrap.shell.intent import steps

WITHOUT_VERDICT = (Step.READ, Step.SEARCH, Step.LIST, Step.DIFF, Step.CHOSEN)
LETTERS = re.compile(r"[^\W\d]")
SMALL = 200  # tokens, past which a stub always frees more than the client's words about it
RULER = re.compile(r"([=_*#-])\1{7,}")
WIDTH = 60  # characters that are kept of the first line; a verdict gets twice as many


def weighed(entry: Entry, piece: Piece) -> Entry:
    """With what a plan must know of its stub."""
    text = piece.text if entry.sent is None else entry.sent
    entry.names = tokens(only_in(text, set(), len(piece.text)))
    if entry.tokens < SMALL:
        entry.bookkeeping = entry.tokens - tokens(without_bookkeeping(text))
    return entry


def stub_of(piece: Piece, elsewhere: set[str], arrivals: Arrivals) -> str:
    """Adds the names that it keeps to `elsewhere`. Raises OSError if it can't be recalled."""
    entry, original = arrivals.view.entries[piece.key], arrivals.original(piece)
    shown = original if entry.is_foreign else arrivals.view.text_of(piece)
    if entry.worth == entry.bookkeeping and not entry.sources:  # a stub would be no shorter
        return without_bookkeeping(shown)
    framed = unframe_surely(arrivals.unfolded(original, piece), piece.failed)
    lines = framed.output.rstrip("\n").split("\n")
    own = TRUNCATION.sub("", framed.output).split("\n")
    top, *rest = [*filter(LETTERS.search, own)] or lines[:1]
    first = clipped(top, WIDTH)
    last = [clipped(it, 2 * WIDTH) for it in rest[-1:] if ends_in_verdict(arrivals.ask(piece))]
    way = "repeat the call to get them"
    if arrivals.can_recall:
        way = f"shellwrap recall {arrivals.save(encode(framed.output), [(1, len(lines))])}"
    elsewhere |= {*words_in([first, *last]), *RUN_ID.findall(shown)}
    names = only_in(unframe_surely(shown).output, elsewhere, len(piece.text))
    size = f"{len(lines)} lines" if len(lines) > 1 else f"{len(lines[0])} chars"
    note = f"[trimmed {size}; {way}{'; mentions: ' * bool(names)}{names}]"
    return framed.briefly_around("\n".join([first, note, *last]))


def ends_in_verdict(ask: Ask) -> bool:
    return ask.kind is Kind.SHELL and steps(ask.command)[-1].kind not in WITHOUT_VERDICT


def clipped(line: str, width: int) -> str:
    line = RULER.sub(r"\1\1\1", line)
    return line if len(line) <= width else f"{line[:width]}[…]"
