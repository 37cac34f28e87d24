"""Where in its file a read stands, so that markers can name the lines and the next range."""

from __future__ import annotations

import os

from shellwrap.engine.reading.ranges import next_range, quoted
from shellwrap.shell.intent import SILENT, Kind, Step
from shellwrap.shell.parse import parse
from shellwrap.shell.programs import having

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.request import Request
    from shellwrap.shaping.lines import Line

NOTE = 320  # bytes of a note that names several ranges
MAX_NAMED = 12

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


def note_size(request: Request, place: Place, steps: list[Step]) -> int:
    """The most that `way_on` may take."""
    if not any(step.kind is Kind.READ for step in steps):
        return 0
    return len(os.fsencode(quoted(place[0]) + request.reader.program)) + (64 if place[0] else NOTE)


def way_on(request: Request, place: Place, lines: list[Line], stop: int) -> bytes:
    """How to go on with an output that the client's cap stopped before its line `stop`."""
    (name, first), total, program = place, lines[-1].number, request.reader.program
    if name:
        return os.fsencode(next_range(name, first + stop - 1, first + total - 1, program))
    from shellwrap.engine.reading.remainder import unread

    # Of a huge output, only the start is at hand line by line.
    held = [line.text for number, line in enumerate(lines, 1) if line.number == number]
    targets = unread(request, held, min(stop - 1, len(held) - 1), len(held) == total)
    for count in range(min(len(targets), MAX_NAMED), 0, -1):
        later = targets[1:count] + [f"{len(targets) - count} more"] * (count < len(targets))
        then = f"; then {', '.join(later)} " if later else ""
        note = os.fsencode(f"[next range: {program} read {targets[0]} {then}]\n")
        if len(note) <= NOTE + len(program):
            return note
    return b""
