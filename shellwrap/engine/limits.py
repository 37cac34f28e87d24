"""Count a reader's commands and repeated failures."""

from __future__ import annotations

import zlib

from shellwrap.store.notes import Notebook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.request import Request
    from shellwrap.store.notes import Notes

MAX_TRACKED = 100  # failing commands
EDGE_LINES = 40


def notebook_of(request: Request) -> Notebook | None:
    reader = request.reader
    if reader.name and request.store:
        return Notebook(reader.name)
    return reader.memory.notebook if reader.memory else None


def admit(request: Request) -> bytes | None:
    """Count one step. Past the limit, returns the refusal."""

    def take(notes: Notes) -> bool:
        taken: int = notes.get("steps", 0)
        notes["steps"] = taken + (taken < limit)  # so that a higher limit grants the difference
        return taken < limit

    notebook, limit = notebook_of(request), request.config.max_steps
    if not limit or not notebook or notebook.update("steps", take):
        return None
    return (
        b"[shellwrap: not run; the limit of %d commands (limits.max_steps) is used up. "
        b"Stop, and report to the user what is done and what is left.]\n" % limit
    )


def edges(start: bytes, end: bytes) -> bytes:
    """A count of whole lines from each end, which a longer duration here or there can't shift."""
    first, last = start.split(b"\n"), end.split(b"\n")
    if start.endswith(end):
        return start
    return b"\n".join(first[:-1][:EDGE_LINES] + (last[1:][-EDGE_LINES:] or last))


def loop_warning(request: Request, exit_code: int, start: bytes, end: bytes) -> bytes:
    """One line, if this command has now failed the same way more often than the limit allows."""
    notebook, limit = notebook_of(request), request.config.max_retries
    if not limit or not notebook or not request.command:
        return b""
    command = str(request.checksum)
    way = 0
    if exit_code:
        from shellwrap.shaping.volatile import steady

        way = zlib.crc32(steady(edges(start, end).decode(errors="replace")).encode(), exit_code)

    def count(failures: Notes) -> int:
        last_way, times = failures.pop(command, (0, 0))
        if not exit_code:
            return 0
        failures[command] = way, times + 1 if last_way == way else 1
        if len(failures) > MAX_TRACKED:
            del failures[next(iter(failures))]
        return int(failures[command][1])

    times = notebook.update("failures", count)
    if times <= limit:
        return b""
    return b"[This command has failed the same way %d times. Change your approach.]\n" % times
