"""OpenCode keeps the parts of every message in one database."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from shellwrap.clients.opencode import READER
from shellwrap.clients.results.hits import prefixed
from shellwrap.clients.transcripts.fields import parse, subject, table, text
from shellwrap.errors import ShellwrapError
from shellwrap.store.journal import Result

KINDS = {"bash": "shell", "read": "read", "grep": "search", "glob": "search"}
HEADING, HIT = re.compile(r"(/.*):"), re.compile(r"  Line (\d+): (.*)")
PARTS = "SELECT data FROM part WHERE session_id = ? ORDER BY id"


def session() -> str:
    return os.environ.get(READER, "").partition(",")[0]


def results(session: str, reader: str) -> Iterator[Result]:
    data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser().absolute()
    for path in sorted(data.glob("opencode/opencode*.db")):
        try:
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
                yield from (result_of(part) for (part,) in database.execute(PARTS, [session]))
        except sqlite3.Error as error:
            raise ShellwrapError(f"cannot search {path}: {error}") from None


def plain_text(result: Result) -> str:
    return prefixed(result.text, HEADING, HIT) if result.kind == "search" else result.text


def result_of(data: str) -> Result:
    part = parse(data)
    tool, state = text(part.get("tool")), table(part.get("state"))
    given, shown = table(state.get("input")), text(state.get("output") or state.get("error"))
    return Result(KINDS.get(tool, tool), text(given.get("filePath")) or subject(given), shown)
