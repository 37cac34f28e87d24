"""Who reads this command's output, from the marks that its client leaves in the environment."""

from __future__ import annotations

import os
import sys

from shellwrap.request import PROGRAM, Reader
from shellwrap.runner.shells import which
from shellwrap.shell.options import command_line

# The launchers and the hooks' notes. Committed settings name this place, so no variable moves it.
FOLDER = "~/.local/share/shellwrap"
# The mark of each client's shell tool. Claude Code comes last: IDE terminals carry its mark too.
MARKS = {
    "codex": "CODEX_THREAD_ID",
    "gemini": "GEMINI_CLI",
    "opencode": "OPENCODE",
    "claude": "CLAUDECODE",
}
OTHER_MARKS = ("AI_AGENT", "AGENT", "CURSOR_AGENT", "SHELLWRAP_SESSION")
ROUTE = "SHELLWRAP_CLIENT"  # set by a route: an agent started by another has both marks
MIN_CAP = 1_100  # characters; shorter output is never shortened


class Caller:
    """What a client's traces say of the running command."""

    def __init__(self, reader: Reader, context: str = "", patience: float | None = None) -> None:
        self.reader = reader
        # Names the reader's context for as long as it only grows. Empty unless that is certain.
        self.context = context
        self.patience = patience  # seconds after which the client stops waiting for the output


def detect() -> str:
    marked = [client for client, mark in MARKS.items() if os.environ.get(mark)]
    return os.environ[ROUTE] if os.environ.get(ROUTE) in marked else "".join(marked[:1])


def with_marks(reader: Reader) -> Reader:
    reader.is_agent = any(os.environ.get(mark) for mark in (*MARKS.values(), *OTHER_MARKS))
    reader.collects_in = is_output_file
    reader.program = program()
    return reader


def program() -> str:
    """What the reader must type to run us. Every route sees to it that our name is enough."""
    if os.environ.get(ROUTE) or which(PROGRAM):
        return PROGRAM
    place, script = os.path.split(os.path.abspath(sys.argv[0]))
    if script == PROGRAM:
        return f"{command_line([place])}/{PROGRAM}"
    return command_line([sys.executable, "-m", PROGRAM])


def is_output_file(path: str) -> bool:
    """Claude Code gives a command the regular file `.../claude-UID/.../tasks/ID.output`."""
    folder, name = os.path.split(path)
    return name.endswith(".output") and folder.endswith("/tasks") and "/claude" in folder


def notes(name: str) -> str:
    return os.path.join(os.path.expanduser(FOLDER), "sessions", name)


def contents(path: str) -> bytes:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            return file.read()
    except OSError:
        return b""


def numbers_after(key: bytes, text: bytes) -> list[int]:
    """The numbers given to `key` in JSON, TOML or a script. Parsing would cost a slow import."""
    found = []
    for rest in text.split(key)[1:]:
        value = rest[:40].replace(b"_", b"").lstrip(b"\\\"' :=")
        if digits := value[: len(value) - len(value.lstrip(b"0123456789"))]:
            found.append(int(digits))
    return found


def call_of(client: str) -> Caller:
    module = __import__(f"shellwrap.clients.{client}", fromlist=["call"])
    call: Caller = module.call()
    reader = with_marks(call.reader)
    reader.name = reader.name or os.environ.get("SHELLWRAP_SESSION", "")
    if reader.failure_cap < MIN_CAP:
        reader.cap, reader.failure_cap, call.context = max(reader.cap, MIN_CAP), MIN_CAP, ""
    return call


def remember(reader: Reader, context: str) -> Reader:
    if context:
        from shellwrap.store.memory import Memory  # noqa: PLC0415 - seldom needed

        reader.memory = Memory(context)
    return reader


def current(client: str | None = None) -> Reader:
    """Within a client only its route gives a memory: subagents inherit SHELLWRAP_SESSION."""
    if client := client or detect():
        return call_of(client).reader
    name = os.environ.get("SHELLWRAP_SESSION", "")
    return remember(with_marks(Reader(name=name)), name)
