"""Pair the results in a transcript with their calls."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from shellwrap.clients.transcripts import events, files, stream
from shellwrap.store.journal import Result


def lines(path: Path) -> Iterator[bytes]:
    return files.lines(path, lambda _: None)


def results_in(path: Path) -> Iterator[Result]:
    calls: dict[str, events.ToolCall] = {}
    for origin, event in stream.events(lines(path), path.name, 0, Counter()):
        if isinstance(event, events.ToolCall):
            calls[event.id] = event
        elif isinstance(event, events.Result) and (call := calls.get(event.call_id)):
            subject = (event.run and event.run.command) or call.subject
            yield Result(call.kind or call.tool, subject, event.text, origin.cwd)
