"""Codex: BASH_ENV for its commands, or .zshenv for zsh, and a start-up hook."""

from __future__ import annotations

import fnmatch
import os
from pathlib import Path
from typing import Any

from shellwrap.clients.codex import shell
from shellwrap.clients.hooks import WRITE_TOOLS
from shellwrap.clients.setup import edits, tomltext
from shellwrap.clients.setup.jsontext import JsonText
from shellwrap.clients.setup.options import toml_option
from shellwrap.clients.setup.plan import ENV_FILE, Plan, Probe, home
from shellwrap.clients.setup.window import Window

TITLE = "Codex"
POLICY = "shell_environment_policy"
MARK = "SHELLWRAP_CODEX"
KEPT = "SHELLWRAP_KEPT_BASH_ENV"  # the BASH_ENV that this file had; undo puts it back
ZSHENV = f'[[ -z ${{{MARK}-}} || ! -r "{ENV_FILE}" ]] ||\n  source "{ENV_FILE}"'
# An allow rule would take the command out of the sandbox.
NO_RULE = "No allow rule is needed: Codex runs `shellwrap recall` in its sandbox without asking."
WINDOW = Window(
    toml_option("model_auto_compact_token_limit"),
    "compacts when its context reaches {:,} tokens, unless the model's window ends first",
)


def folder(project: Path | None) -> Path:
    return project / ".codex" if project else home("CODEX_HOME", "~/.codex")


def plan(project: Path | None) -> Plan:
    uses_zsh = any(name.endswith("zsh") for name in (shell(), os.environ.get("SHELL", "")))
    zshenv = home("ZDOTDIR", "~") / ".zshenv"
    steps = ["Restart Codex, and approve the new hooks under /hooks: until then they are skipped."]
    return Plan(
        [
            edits.Edit(folder(project) / "config.toml", "BASH_ENV for commands", add, remove),
            edits.json_edit(
                folder(project) / "hooks.json",
                "hooks",
                add_hooks,
                edits.remove_hooks,
            ),
            edits.block_edit(zshenv, "the same route for zsh", "codex", ZSHENV, uses_zsh),
        ],
        folder(project) / "skills",
        steps + (["Trust this project in Codex: until then .codex is ignored."] if project else []),
    )


def add_hooks(document: JsonText) -> None:
    edits.add_hook(document, "SessionStart", "codex start")
    edits.add_hook(document, "PreToolUse", "codex before", "|".join(WRITE_TOOLS["codex"]))


def add(text: str) -> str:
    old = tomltext.get(text, POLICY, "set")
    # A top-level bash that takes itself for remote skips BASH_ENV, unless SHLVL is set.
    new = {"BASH_ENV": ENV_FILE, "SHLVL": old.get("SHLVL", "1"), MARK: "1"}
    if old.get("BASH_ENV", ENV_FILE) != ENV_FILE:
        new[KEPT] = old["BASH_ENV"]
    for key, value in new.items():
        text = tomltext.put(text, POLICY, "set", key, value=value)
    return text


def remove(text: str) -> str:
    old = tomltext.get(text, POLICY, "set")
    if MARK not in old:
        return text
    ours = [MARK, KEPT, *(["SHLVL"] if old.get("SHLVL") == "1" else [])]
    if old.get("BASH_ENV") == ENV_FILE and KEPT in old:
        text = tomltext.put(text, POLICY, "set", "BASH_ENV", value=old[KEPT])
    elif old.get("BASH_ENV") == ENV_FILE:
        ours.append("BASH_ENV")
    for key in ours:
        text = tomltext.drop(text, POLICY, "set", key)
    return text


def settings(project: Path | None, *keys: str) -> dict[str, Any]:
    path = folder(project) / "config.toml"
    return edits.parsed(path, lambda text: tomltext.get(text, *keys))


def inherited_bash_env(project: Path | None) -> str:
    """What our setting would hide from Codex's commands."""
    values = [project and settings(None, POLICY, "set").get("BASH_ENV"), os.environ.get("BASH_ENV")]
    return next((str(it) for it in values if it and not it.endswith("/shellwrap/env.sh")), "")


def probe(command: str) -> Probe:
    marks = {"CODEX_THREAD_ID": "0", "CODEX_TOOL_CALL_ID": "doctor", MARK: "1"}
    return Probe([shell(), "-c", command], {"BASH_ENV": ENV_FILE, "SHLVL": "1", **marks})


def problems(project: Path) -> list[str]:
    found = []
    if os.path.basename(shell()) == "sh":
        found.append(
            "Codex uses your login shell, sh, which can't be routed. Run: chsh -s /bin/bash"
        )
    for place in (None, project):
        policy, path = settings(place, POLICY), folder(place) / "config.toml"
        only = [str(pattern).upper() for pattern in policy.get("include_only", [])] or ["*"]
        needed = ["BASH_ENV", "HOME", "SHLVL", MARK]
        if not all(any(fnmatch.fnmatch(name, pattern) for pattern in only) for name in needed):
            found.append(f"{path} filters out our variables. Add to include_only: {needed}")
    if settings(project, POLICY, "set").get("BASH_ENV", ENV_FILE) != ENV_FILE:
        found.append("another BASH_ENV is in force here. Run: shellwrap init codex --project")
    return found


def hints(project: Path | None) -> list[str]:
    """What only the user can do, and seems not to have done."""
    found = []
    if project and settings(None, "projects", str(project)).get("trust_level") != "trusted":
        found.append("Codex ignores .codex until you trust this project there.")
    if not any(str(folder(project)) in key for key in settings(None, "hooks", "state")):
        found.append("the agent gets no rules until you approve the hook under /hooks in Codex.")
    return found
