"""Codex has a transcript for each thread. Its scripts often print a command's output as JSON."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from shellwrap.clients.codex import transcript
from shellwrap.clients.results.transcript import results_in
from shellwrap.clients.transcripts import fields
from shellwrap.store.journal import Result

OUTPUT = re.compile(r'"output":"(?:[^"\\\n]++|\\.)*+"')


def session() -> str:
    return os.environ.get("CODEX_THREAD_ID", "")


def results(session: str, reader: str) -> Iterator[Result]:
    try:
        path = Path(transcript(session))
    except (OSError, ValueError, OverflowError):
        return
    yield from results_in(path)


def plain_text(result: Result) -> str:
    is_framed = '"wall_time_seconds":' in result.text
    return OUTPUT.sub(as_lines, result.text) if is_framed else result.text


def as_lines(member: re.Match[str]) -> str:
    output = fields.text(fields.parse(f"{{{member[0]}}}").get("output"))
    return f"\n{output}\n" if output else member[0]
