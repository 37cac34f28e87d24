"""Where in its file a read stands, so that markers can name the lines and the next range."""

from __future__ import annotations

import os

from shellwrap.engine.reading.ranges import next_range
from shellwrap.shell.intent import SILENT, Kind, Step
from shellwrap.shell.parse import parse
from shellwrap.shell.programs import having

Place = tuple[str, int]  # a file and the number of the first line, or "" and 0

IN_ORDER = having("ordered")


def of_read(command: str, steps: list[Step], cwd: str | None) -> Place:
    step, *others = steps
    if others or step.kind is not Kind.READ or not step.first:
        return "", 0
    name, moves = step.text, []
    for pipeline in parse(command):
        source = pipeline.calls[0]
        if source.program == "cd":
            moves.append(os.path.expanduser(source.words[-1] if source.words[1:] else "~"))
        elif pipeline.shown and source.program not in SILENT:
            if any(call.program not in IN_ORDER for call in pipeline.calls):
                return "", 0
            break
    if moves:  # in full, since only some clients stay in that folder
        name = os.path.normpath(os.path.join(cwd or "", *moves, os.path.expanduser(name)))
    is_literal = "-" not in moves and not any(sign in name for sign in "$`\n")
    return (name, step.first) if is_literal and name[:1] != "-" else ("", 0)


def rest_of(place: Place, start: int, end: int) -> bytes:
    """How to go on with a read that stopped before its line `start` of `end`."""
    name, first = place
    return os.fsencode(next_range(name, first + start - 1, first + end - 1)) if name else b""
