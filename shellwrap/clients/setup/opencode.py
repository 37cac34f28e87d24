"""OpenCode: one plugin, which sets the shell and guards the read and search tools."""

from __future__ import annotations

import os
from pathlib import Path

from shellwrap.clients.opencode import READER
from shellwrap.clients.reader import FOLDER
from shellwrap.clients.setup.edits import file_edit, understood
from shellwrap.clients.setup.jsontext import JsonText
from shellwrap.clients.setup.plan import SCRIPTS, Plan, Probe, home, script

TITLE = "OpenCode"
FIRST_WORDS = "// Written by `shellwrap init opencode`."
SETTINGS = "OPENCODE_CONFIG_CONTENT"
RECALL_PLUGIN = "opencode-recall.js"
WINDOW = None  # it compacts at the limit of each model


def plan(project: Path | None) -> Plan:
    folder = project / ".opencode" if project else home("XDG_CONFIG_HOME", "~/.config") / "opencode"
    source = script("opencode.js") + script(RECALL_PLUGIN)
    plugin = file_edit(folder / "plugins/shellwrap.js", "plugin", source, FIRST_WORDS)
    return Plan([plugin], folder / "skills", ["Restart OpenCode."])


def allow_recall(env: dict[str, str]) -> list[str]:
    """A rule in the settings would replace the user's `"bash": "ask"`, so a plugin adds it."""
    add_plugin(env, SCRIPTS / RECALL_PLUGIN)
    return []


def add_plugin(env: dict[str, str], plugin: Path) -> None:
    """For one launch, beside the user's own."""

    def add(text: str) -> str:
        document = JsonText(text, comments=True)
        document.append("plugin", value=plugin.as_uri())
        return str(document)

    env[SETTINGS] = understood(Path(SETTINGS), env.get(SETTINGS), add)


def probe(command: str) -> Probe:
    launcher = os.path.expanduser(f"{FOLDER}/opencode/bash")
    return Probe([launcher, "-c", command], {"OPENCODE": "1", READER: ","})
