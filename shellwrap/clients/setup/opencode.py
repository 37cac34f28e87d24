"""OpenCode: one plugin, which sets the shell and guards the read and search tools."""

from __future__ import annotations

import os
from pathlib import Path

from shellwrap.clients.opencode import READER
from shellwrap.clients.reader import FOLDER
from shellwrap.clients.setup.edits import Edit
from shellwrap.clients.setup.plan import Plan, Probe, home, script

TITLE = "OpenCode"
FIRST_WORDS = "// Written by `shellwrap init opencode`."


def add(text: str) -> str:
    if remove(text):
        raise ValueError("it is not our plugin, so rename it")
    return script("opencode.js")


def remove(text: str) -> str:
    return "" if text.startswith(FIRST_WORDS) else text


def plan(project: Path | None) -> Plan:
    folder = project / ".opencode" if project else home("XDG_CONFIG_HOME", "~/.config") / "opencode"
    return Plan(
        [Edit(folder / "plugins/shellwrap.js", "plugin", add, remove)], ["Restart OpenCode."]
    )


def probe(command: str) -> Probe:
    launcher = os.path.expanduser(f"{FOLDER}/opencode/bash")
    return Probe([launcher, "-c", command], {"OPENCODE": "1", READER: ","})
