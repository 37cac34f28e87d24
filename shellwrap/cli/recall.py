"""`shellwrap recall`: a page for the agent, or every line for a pipe or a file."""

from __future__ import annotations

from shellwrap.clients import reader
from shellwrap.engine import recall
from shellwrap.errors import ShellwrapError
from shellwrap.runner.destination import reaches_agent
from shellwrap.runner.terminal import write_stdout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

BATCH = 64 * 1024  # bytes


def show(
    run_id: str | None, lines: str | None, grep: str | None, everything: bool, offset: int = 0
) -> None:
    if run_id is None:
        search_conversation(lines, grep)
    elif reaches_agent(1, who := reader.current()):
        text = recall.page(
            run_id,
            lines=lines,
            grep=grep,
            everything=everything,
            offset=offset,
            cap=who.cap,
            line_cap=who.line_cap,
            program=who.program,
        )
        write_stdout(text)
    else:
        write(recall.stream(run_id, lines=lines, grep=grep, everything=everything, offset=offset))


def search_conversation(lines: str | None, grep: str | None) -> None:
    from shellwrap.clients.results.conversation import results_of
    from shellwrap.engine import earlier

    if grep is None:
        raise ShellwrapError("recall needs the ID of a run, or --grep RE to search all results")
    who = reader.current()
    search = earlier.Search(grep, *results_of(who))
    is_paged = reaches_agent(1, who)
    write([earlier.page(search, lines, who)] if is_paged else earlier.stream(search, lines))


def write(pieces: Iterable[bytes]) -> None:
    batch = bytearray()
    for piece in pieces:
        batch += piece
        if len(batch) >= BATCH:
            write_stdout(bytes(batch))
            batch.clear()
    write_stdout(bytes(batch))
