"""The lines that the model has written in its own calls. No batch trims those, so a later read or
diff can be folded against them for as long as the context lasts."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from shellwrap.history import tools
from shellwrap.history.formats import Piece, ToolCall
from shellwrap.shaping.repeats import RUN_ELSEWHERE, checksum, label_of
from shellwrap.store.memory import MAX_SHOWINGS

PATCHED_FILE = re.compile(r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n")
APART = "\0"  # a line that no output has, so that no fold spans two texts
LOOK_BACK = 400  # pieces, when a long history is first seen


class Change(NamedTuple):
    path: str  # empty for a text that goes to no known file, such as a heredoc
    new: list[str]
    old: list[str] | None  # None if it replaces all that was there
    marked: Sequence[str] = ()  # a patch's own lines, which a diff repeats


def changes_of(call: ToolCall) -> Iterator[Change]:
    given = tools.arguments_of(call)
    new: list[str] = []
    old: list[str] = []
    for key, text in texts_in(given or tools.strings_in(str(call.input))):
        _, *patches = PATCHED_FILE.split(text)
        for verb, path, body in zip(patches[::3], patches[1::3], patches[2::3], strict=True):
            lines = body.split("\n")
            after = [it[1:] if it[:1] in "+ " else APART for it in lines if it[:1] != "-"]
            before = [it[1:] for it in lines if it[:1] in "- "]
            yield Change(path, after, before if verb == "Update" else None, lines)
        if not patches and ("\n" in text or key.startswith("old")):
            (old if key.startswith("old") else new).extend([*text.split("\n"), APART])
    if new or old or not tools.is_safe_to_repeat(call.name):
        yield Change(str(tools.first_of(given, tools.PATHS)), new, old or None)


def texts_in(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from texts_in(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item, key)


class Written:
    """Showings of those lines. They are made when a fold first needs them, and never stored."""

    def __init__(self) -> None:
        self.taken = 0  # pieces
        self.showings: list[dict[str, Any]] = []

    def among(
        self, pieces: list[Piece], label: Callable[[Piece, str], str]
    ) -> list[dict[str, Any]]:
        """`label` gives a file's masked name, or for an empty one that of the piece's call."""
        for piece in pieces[self.taken :][-LOOK_BACK:]:
            for change in changes_of(piece.call) if piece.call and not piece.failed else ():
                if change.path or len(change.new) >= RUN_ELSEWHERE:
                    self.add(change, piece.key, label_of(label(piece, change.path)))
        self.taken, self.showings = len(pieces), self.showings[-MAX_SHOWINGS:]
        return self.showings

    def add(self, change: Change, key: str, name: str) -> None:
        self.take_back(file := os.path.basename(change.path) or name, change)
        if len(change.new) >= RUN_ELSEWHERE:
            claim = f"as you wrote them {'to' if change.path else 'in'} `{name}`"
            lines = [*map(checksum, [*change.new, APART, *change.marked])]
            self.showings.append({"lines": lines, "claim": claim, "key": key, "file": file})

    def take_back(self, file: str, change: Change) -> None:
        """The model takes a file to hold its latest text, so a line that it replaced is news."""
        replaced = {*(change.old or ())}.difference(change.new)
        gone = {checksum(mark + line) for line in replaced for mark in ("", "+", " ")}
        for earlier in (it for it in self.showings if it["file"] == file):
            kept = [] if change.old is None else earlier["lines"]
            earlier["lines"] = [-1 if key in gone else key for key in kept]
