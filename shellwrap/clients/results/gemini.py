"""Gemini CLI writes a call again whenever it changes, at last with its result."""

from __future__ import annotations

import glob
from collections.abc import Iterator
from pathlib import Path

from shellwrap.clients.gemini import home, session
from shellwrap.clients.results.transcript import lines
from shellwrap.clients.transcripts.fields import Row, items, parse, subject, table, text
from shellwrap.store.journal import Result

__all__ = ["results", "session"]

KINDS = {"run_shell_command": "shell", "read_file": "read", "grep_search": "search"}
NAMED_BY = 8  # characters of the session's id that its file's name has


def results(session: str, reader: str) -> Iterator[Result]:
    pattern = f".gemini/tmp/*/chats/session-*-{glob.escape(session[:NAMED_BY])}.jsonl"
    for path in sorted(Path(home()).expanduser().glob(pattern)):
        rows = map(parse, lines(path))
        if next(rows, {}).get("sessionId") == session:
            for row in rows:
                for call in map(table, items(row.get("toolCalls"))):
                    yield from results_of(call)


def results_of(call: Row) -> Iterator[Result]:
    tool = text(call.get("name"))
    for part in items(call.get("result")):
        response = table(table(table(part).get("functionResponse")).get("response"))
        shown = text(response.get("output") or response.get("error"))
        if tool == "run_shell_command":
            shown = shown.replace("\nOutput: ", "\nOutput:\n", 1)
        yield Result(KINDS.get(tool, tool), subject(table(call.get("args"))), shown)
