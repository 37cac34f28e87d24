"""`shellwrap recall`: a page for the agent, or every line for a pipe or a file."""

from __future__ import annotations

from shellwrap.clients import reader
from shellwrap.engine import execute, recall
from shellwrap.runner.destination import reaches_agent

BATCH = 64 * 1024  # bytes


def show(
    run_id: str, lines: str | None, grep: str | None, everything: bool, offset: int = 0
) -> None:
    who = reader.current()
    if reaches_agent(1, who):
        text = recall.page(
            run_id,
            lines=lines,
            grep=grep,
            everything=everything,
            offset=offset,
            cap=who.cap,
            line_cap=who.line_cap,
        )
        execute.write_stdout(text)
        return
    batch = bytearray()
    for piece in recall.stream(
        run_id, lines=lines, grep=grep, everything=everything, offset=offset
    ):
        batch += piece
        if len(batch) >= BATCH:
            execute.write_stdout(bytes(batch))
            batch.clear()
    execute.write_stdout(bytes(batch))
