"""Who reads this command's output, from the marks that its client leaves in the environment."""

from __future__ import annotations

import os

from shellwrap.request import Reader

# The mark of each client's shell tool. Claude Code comes last: IDE terminals carry its mark too.
MARKS = {
    "codex": "CODEX_THREAD_ID",
    "gemini": "GEMINI_CLI",
    "opencode": "OPENCODE",
    "claude": "CLAUDECODE",
}
OTHER_MARKS = ("AI_AGENT", "AGENT", "CURSOR_AGENT", "SHELLWRAP_SESSION")


def detect() -> str:
    return next((client for client, mark in MARKS.items() if os.environ.get(mark)), "")


def is_agent() -> bool:
    return any(os.environ.get(mark) for mark in (*MARKS.values(), *OTHER_MARKS))


def is_output_file(path: str) -> bool:
    """Claude Code gives a command the regular file `.../claude-UID/.../tasks/ID.output`."""
    folder, name = os.path.split(path)
    return name.endswith(".output") and folder.endswith("/tasks") and "/claude" in folder


def limits(client: str) -> Reader:
    """A reader with the sizes that the client passes on uncut, less room for its own framing."""
    if client == "claude":
        return Reader(client=client, cap=29_900, failure_cap=9_900)
    if client == "codex":
        return Reader(client=client, cap=39_000)
    if client == "gemini":
        return Reader(client=client, cap=39_000)
    if client == "opencode":
        return Reader(client=client, cap=50_000, line_cap=1_990, hides_exit_code=True)
    return Reader()


def current(client: str | None = None) -> Reader:
    reader = limits(client or detect())
    reader.name = os.environ.get("SHELLWRAP_SESSION", "")
    # A client's subagents inherit the variable, so there it names no one for certain.
    if reader.name and not reader.client:
        from shellwrap.store.memory import Memory

        reader.memory = Memory(reader.name)
    return reader
