"""Gemini CLI. Neither its subagents nor its pruning can be seen, so it gets no memory."""

from __future__ import annotations

import os

from shellwrap.clients.reader import FOLDER, Caller, contents, notes, numbers_after
from shellwrap.config.settings import ancestors
from shellwrap.request import Reader
from shellwrap.store import folder

SESSION = "SHELLWRAP_GEMINI_SESSION"
CAP = 40_000
FRAMING = 500  # characters, for the exit code and process ids


def home() -> str:
    return os.environ.get("GEMINI_CLI_HOME") or "~"


def session() -> str:
    """The start-up hook notes it by the client's process, of which only the route is a child."""
    noted = contents(notes(f"gemini.{os.getppid()}")).decode(errors="replace")
    return noted or os.environ.get(SESSION, "")


def call() -> Caller:
    settings = contents(f"{home()}/.gemini/settings.json") + contents(".gemini/settings.json")
    cap = min([CAP, *filter(None, numbers_after(b'"truncateToolOutputThreshold"', settings))])
    name = session()
    return Caller(Reader(client="gemini", cap=cap - FRAMING, name=name and f"gemini {name}"))


def prepare(script: str) -> None:
    os.environ.pop(SESSION, None)  # that of an agent whose command started this one
    os.environ[SESSION] = session()
    keep_store(script)


def keep_store(script: str) -> None:
    """Its sandbox empties /tmp after each command, and leaves only the project writable."""
    jobs_file = script.partition("\n")[0].partition("_bgpids_file=")[2].strip("'")
    if os.path.isdir(os.path.dirname(jobs_file)):  # made outside, so this /tmp is the real one
        return
    if (folder.writable("runs") or "").startswith(folder.candidates()[0]):
        return
    try:
        os.environ["SHELLWRAP_HOME"] = project_store()
    except (OSError, IndexError):
        os.environ["SHELLWRAP"] = "off"  # a gap could never be recalled


def project_store() -> str:
    """It has a name that only this machine knows, so a repository can't bring its own."""
    device = os.stat(".").st_dev
    folders = [it for it in ancestors(os.getcwd()) if os.stat(it).st_dev == device]
    root = [it for it in folders if os.access(it, os.W_OK)][-1]
    name = os.fsdecode(contents(f"{FOLDER}/store-name")).split()[0]
    store = os.path.join(root, ".cache", name)
    os.makedirs(store, 0o700, exist_ok=True)
    folder.replace(os.path.join(store, ".gitignore"), b"*\n")
    return store
