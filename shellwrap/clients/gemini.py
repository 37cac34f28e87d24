"""Gemini CLI. Neither its subagents nor its pruning can be seen, so it gets no memory."""

from __future__ import annotations

import os

from shellwrap.clients.reader import Call, contents, notes, numbers_after
from shellwrap.request import Reader
from shellwrap.store import folder

CAP = 40_000
FRAMING = 500  # characters, for the exit code and process ids


def call() -> Call:
    home = os.environ.get("GEMINI_CLI_HOME") or "~"
    settings = contents(f"{home}/.gemini/settings.json") + contents(".gemini/settings.json")
    cap = min([CAP, *filter(None, numbers_after(b'"truncateToolOutputThreshold"', settings))])
    session = contents(notes(f"gemini.{os.getppid()}")).decode(errors="replace")
    return Call(Reader(client="gemini", cap=cap - FRAMING, name=session and f"gemini {session}"))


def loses_store(script: str) -> bool:
    """Its sandbox gives each command a new /tmp, which lacks the folder that the script names."""
    jobs_file = script.partition("\n")[0].partition("_bgpids_file=")[2].strip("'")
    if os.path.isdir(os.path.dirname(jobs_file)):
        return False
    return not (folder.writable("runs") or "").startswith(folder.candidates()[0])
