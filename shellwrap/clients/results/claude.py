"""Claude Code has a transcript for each agent, and a file for each result that was too long."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from shellwrap.clients.reader import contents, notes
from shellwrap.clients.results.transcript import results_in
from shellwrap.store.journal import Result

SAVED = re.compile(r"<persisted-output>\n[^\n]* saved to: [^\n]*/(tool-results/[\w.-]+)\n")


def session() -> str:
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")


def results(session: str, reader: str) -> Iterator[Result]:
    """Those of all the session's agents, unless our hooks have told which one is asking."""
    known = reader.startswith(f"claude {session} ") and os.path.isdir(notes(session))
    agent = glob.escape(reader.rpartition(" ")[2]) if known else "*"
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    for main in sorted(home.glob(f"projects/*/{glob.escape(session)}.jsonl")):
        folder = main.with_suffix("")
        subagents = sorted(folder.glob(f"subagents/**/agent-{agent}.jsonl"))
        for path in [main, *subagents] if agent in ("main", "*") else subagents:
            for result in results_in(path):
                if saved := SAVED.match(result.text):
                    whole = contents(str(folder / saved[1])).decode(errors="replace")
                    result.text = whole or result.text
                yield result
