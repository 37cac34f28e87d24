"""Check each installed route by running a command through it."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from shellwrap.clients.reader import FOLDER, MARKS
from shellwrap.clients.setup.edits import read
from shellwrap.clients.setup.install import CLIENTS, edits_of, project_root
from shellwrap.clients.setup.launchers import launchers
from shellwrap.clients.setup.record import Record
from shellwrap.clients.setup.worktree import checkouts
from shellwrap.config import settings
from shellwrap.errors import ShellwrapError
from shellwrap.policy import review
from shellwrap.store import folder

LINES, STATUS = 5000, 3
PROBE = f"seq {LINES} | sed s/^/step-/; exit {STATUS}"
TIME_LIMIT = 30  # seconds


@dataclass
class Finding:
    level: str  # ok, note or fail
    subject: str
    text: str


def findings() -> Iterator[Finding]:
    try:
        config = settings.load()
        paths = [layer.path for layer in config.layers]
        yield Finding("ok", "settings", ", ".join(paths) or "built-in defaults")
        for problem in review.problems(config, settings.working_directory()):
            yield Finding("note", "read policy", problem)
    except ShellwrapError as error:
        yield Finding("fail", "settings", f"{error}. Commands stop until it is fixed.")
    if store := folder.writable("runs"):
        yield Finding("ok", "store", os.path.dirname(store))
    else:
        yield Finding(
            "fail", "store", "nothing is writable, so nothing is cut. Set SHELLWRAP_HOME."
        )
    if os.environ.get("SHELLWRAP", "").lower() == "off":
        yield Finding("note", "shaping", "SHELLWRAP=off is set here. Unset it to shorten output.")
    root = project_root()
    routes = [found for client in CLIENTS for found in routes_of(client, root)]
    yield from routes or [
        Finding("note", "clients", f"none is set up. Run: shellwrap init {'|'.join(CLIENTS)}")
    ]


def routes_of(client: str, root: Path) -> list[Finding]:
    module, places = CLIENTS[client], [None] if root == Path.home() else [None, root]
    found = [finding for place in places for finding in route(client, place, root)]
    for main in checkouts(root)[:-1]:
        if hasattr(module, "SERVES_WORKTREES"):
            found += route(client, main, root)
        elif not found and [client, str(main)] in Record.load().installs:
            text = f"it is set up in {main}, but not in this worktree."
            found = [
                Finding("note", module.TITLE, f"{text} Run: shellwrap init {client} --project")
            ]
    return found


def route(client: str, project: Path | None, root: Path) -> list[Finding]:
    """Nothing for a client that is not set up at this place."""
    module, record = CLIENTS[client], Record.load()
    subject = module.TITLE + (" (project)" if project else "")
    again = f"Run: shellwrap init {client}" + (" --project" if project else "")
    again += f", in {project}" if project not in (None, root) else ""
    recorded = [client, str(project or "")] in record.installs
    try:
        edits = [edit for edit in edits_of(client, project, record) if edit.wanted]
        texts = [read(edit.path) for edit in edits]
        if not recorded and "shellwrap" not in (texts[0] or ""):
            return []
        if not recorded and edits[0].apply(edits[0].remove, texts[0]) == texts[0]:
            return []
        faults = [
            f"{edit.path} lacks our current entries. {again}"
            for edit, text in zip(edits, texts, strict=True)
            if edit.apply(edit.add, text) != text
        ]
        faults += module.problems(root) if hasattr(module, "problems") else []
        notes: list[str] = module.hints(project) if hasattr(module, "hints") else []
    except ShellwrapError as error:
        return [Finding("fail", subject, str(error))]
    if fault := trial(client, root):
        faults.append(f"{fault}. {again}")
    elif any(read(path) != text for path, text in launchers(record).items()):
        notes.append(f"its launchers come from another installation or version. {again}")
    found = [Finding("fail", subject, fault) for fault in faults]
    found = found or [Finding("ok", subject, "a command was shortened, and kept its status")]
    return found + [Finding("note", subject, note) for note in notes]


def trial(client: str, root: Path) -> str:
    """What goes wrong with a command and a hook, apart from the user's settings and store."""
    probe = CLIENTS[client].probe(PROBE)
    foreign = ("SHELLWRAP", "BASH_ENV", "CLAUDE_CODE_", "CODEX_", *MARKS.values())
    env = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    with tempfile.TemporaryDirectory() as scratch:
        env |= {"SHELLWRAP_HOME": scratch, "XDG_CONFIG_HOME": scratch, **probe.env}
        Path(scratch, ".env").touch()
        call = {"cwd": scratch, "tool_name": "read", "tool_input": {"path": ".env"}}
        hook = [os.path.expanduser(f"{FOLDER}/hook"), client, "before"]
        try:
            status, shown = run(probe.argv, env, str(root) if client == "gemini" else scratch)
            _, answer = run(hook, env, scratch, json.dumps(call))
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"the route does not run: {error}"
    if shown.count("\n") >= LINES:
        return "commands run, but bypass shellwrap and its read policy"
    if "shellwrap recall" not in shown or status != STATUS:
        # Gemini's route depends on the folder, whose broken settings are reported above.
        is_reported = client == "gemini" and settings.REPOSITORY_FILE in shown
        return "" if is_reported else f"a command gave status {status} and {shown[-300:]!r}"
    return "" if "refused" in answer else f"the hook let .env be read: {answer[-300:]!r}"


def run(argv: list[str], env: dict[str, str], cwd: str, given: str = "") -> tuple[int, str]:
    done = subprocess.run(
        argv,
        env=env,
        cwd=cwd,
        input=given.encode(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=TIME_LIMIT,
        start_new_session=True,
    )
    return done.returncode, done.stdout.decode(errors="replace")
