"""What a client's HTTP headers say of a model call."""

from __future__ import annotations

import json
from collections.abc import Mapping

# The header that names a conversation, and the name of its reader as the shell route has it.
READERS = {
    "x-claude-code-session-id": "claude {session} {agent}",
    "thread-id": "codex {session}",  # its subagents share the next one
    "session-id": "{session}",
    "x-opencode-session-id": "opencode {session}",
    "x-session-id": "{session}",
}
CODEX_TURNS = ("turn", "compaction")


def reader(headers: Mapping[str, str]) -> str:
    """Empty if the client doesn't say."""
    agent = headers.get("x-claude-code-agent-id") or "main"
    for header, name in READERS.items():
        if session := headers.get(header):
            return name.format(session=session, agent=agent)
    return ""


def is_aside(headers: Mapping[str, str]) -> bool:
    """A title, a suggestion or the like: its reply doesn't join the conversation."""
    if headers.get("x-claude-code-request-class") == "auxiliary":
        return True
    try:
        return json.loads(headers["x-codex-turn-metadata"])["request_kind"] not in CODEX_TURNS
    except (LookupError, TypeError, ValueError, RecursionError):
        return False
