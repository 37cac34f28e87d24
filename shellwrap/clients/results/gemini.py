"""Gemini CLI writes a call when it is scheduled, and again with its result."""

from __future__ import annotations

import glob
import os
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from shellwrap.clients import gemini
from shellwrap.clients.reader import ROUTE
from shellwrap.clients.results.hits import prefixed
from shellwrap.clients.results.transcript import lines
from shellwrap.clients.transcripts.fields import Row, items, parse, subject, table, text
from shellwrap.store.journal import Result

KINDS = {"run_shell_command": "shell", "read_file": "read"}
KINDS |= dict.fromkeys(("grep_search", "search_file_content"), "search")
HEADING, HIT = re.compile(r"File: (.*)"), re.compile(r"L(\d+)[:-] ?(.*)")
WITHIN = re.compile(r' in path "([^"\n]*)"')
NAMED_BY = 8  # characters of the session's id that its file's name has
JUST_NOW = 60  # seconds


def transcripts(ending: str) -> list[Path]:
    pattern = f".gemini/tmp/*/chats/session-*{glob.escape(ending)}.jsonl"
    return sorted(Path(gemini.home()).expanduser().glob(pattern))


def opened(path: Path) -> tuple[str, Iterator[Row]]:
    """Its session and its calls."""
    rows = map(parse, lines(path))
    name = text(next(rows, {}).get("sessionId"))
    return name, (table(call) for row in rows for call in items(row.get("toolCalls")))


def session() -> str:
    """Its sandbox hides the client's process. There, ours is the one that waits for this call."""
    if (noted := gemini.session()) or os.environ.get(ROUTE) != "gemini":
        return noted
    recent = (path for path in transcripts("") if path.stat().st_mtime > time.time() - JUST_NOW)
    waiting = {name for name, calls in map(opened, recent) if waits_for_us(calls)}
    return waiting.pop() if len(waiting) == 1 else ""


def waits_for_us(calls: Iterator[Row]) -> bool:
    pending = {
        text(call.get("id")): "" if call.get("result") else subject(table(call.get("args")))
        for call in calls
    }
    return any(all(word in command for word in sys.argv[1:]) for command in pending.values())


def results(session: str, reader: str) -> Iterator[Result]:
    for name, calls in map(opened, transcripts(session[:NAMED_BY])):
        for call in calls if name == session else ():
            tool, given = text(call.get("name")), table(call.get("args"))
            for part in items(call.get("result")):
                response = table(table(table(part).get("functionResponse")).get("response"))
                shown = text(response.get("output") or response.get("error"))
                yield Result(KINDS.get(tool, tool), subject(given), shown)


def plain_text(result: Result) -> str:
    if result.kind == "search":
        within = WITHIN.search(result.text)
        return prefixed(result.text, HEADING, HIT, within[1] if within else "")
    return result.text.replace("<untrusted_context>\nOutput: ", "", 1)
