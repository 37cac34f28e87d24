"""Claude Code. Its agents share one environment, so hooks note who is about to run a command."""

from __future__ import annotations

import os

from shellwrap.clients.reader import Caller, notes
from shellwrap.request import Reader

CAP = 30_000
FAILURE_CAP = 10_000
FRAMING = 100  # characters, for "Exit code 1" and the like


def call() -> Caller:
    chosen = os.environ.get("BASH_MAX_OUTPUT_LENGTH", "")
    cap = min(int(chosen), CAP) if chosen.isdecimal() else CAP
    reader = Reader(client="claude", cap=cap - FRAMING, failure_cap=min(cap, FAILURE_CAP) - FRAMING)
    if not (session := os.environ.get("CLAUDE_CODE_SESSION_ID")):
        return Caller(reader)
    try:
        agent, context = caller(notes(session))
    except (OSError, ValueError):  # no hook has run, or one is changing the notes
        agent, context = "main", ""
    reader.name = f"claude {session} {agent}" if agent else ""
    return Caller(reader, context and f"{reader.name} {context}")


def caller(folder: str) -> tuple[str, str]:
    """The agent and its context, each empty unless all calls under way agree on it.

    A note is `call.AGENT.PROMPT.ID`, with no prompt for a background call. A rewind or a resume
    starts a new prompt; a compaction lengthens the file `resets`."""
    names = os.listdir(folder)
    calls = [name for name in names if name.startswith("call.")]
    agents = {name.split(".")[1] for name in calls} or {"main"}
    if agents != {"main"}:  # nothing tells us when a subagent's context is compacted
        return agents.pop() if len(agents) == 1 else "", ""
    prompts = {name.split(".")[2] for name in calls}
    tasks = [os.path.join(folder, name) for name in names if name.startswith("background.")]
    if len(prompts) != 1 or "" in prompts or any(map(is_our_output, tasks)):
        return "main", ""
    return "main", context_in(folder, prompts.pop())


def context_in(folder: str, prompt: str) -> str:
    return f"{prompt} {os.path.getsize(os.path.join(folder, 'resets'))}"


def hooks_caller(session: str, agent: str, prompt: str) -> Caller:
    """A hook is told outright whose call it is."""
    reader = Reader(client="claude", name=f"claude {session} {agent or 'main'}")
    try:
        context = context_in(notes(session), prompt) if prompt and not agent else ""
    except (OSError, ValueError):
        context = ""
    return Caller(reader, context and f"{reader.name} {context}")


def is_our_output(path: str) -> bool:
    """A background call's note may be gone before we start. A link to its output stays."""
    return os.path.exists(path) and os.path.samestat(os.stat(path), os.fstat(1))
