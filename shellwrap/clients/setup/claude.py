"""Claude Code: a prefix for its shell commands, hooks, and the status line."""

from __future__ import annotations

import os
from pathlib import Path

from shellwrap.clients.hooks import WRITE_TOOLS
from shellwrap.clients.setup import edits
from shellwrap.clients.setup.jsontext import JsonText
from shellwrap.clients.setup.options import json_member, json_option
from shellwrap.clients.setup.plan import Plan, Probe, home
from shellwrap.clients.setup.window import Window
from shellwrap.clients.setup.worktree import checkouts, git

TITLE = "Claude Code"
PREFIX = "CLAUDE_CODE_SHELL_PREFIX"
KEPT = "SHELLWRAP_KEPT_PREFIX"  # the prefix that this file had; undo puts it back
INHERITED = "SHELLWRAP_INHERITED_PREFIX"  # one from a file or variable that this file overrides
LAUNCHER = "shellwrap-prefix"
UNTIMED_STATUS_LINE = {"type": "command", "command": edits.guarded("bin/shellwrap", "statusline")}
STATUS_LINE = UNTIMED_STATUS_LINE | {"refreshInterval": 30}  # seconds; it warns before an expiry
RECALL_RULE = "Bash(shellwrap recall:*)"
SERVES_WORKTREES = True  # it reads the main checkout's local settings in each of them
WINDOW = Window(
    json_option("autoCompactWindow"),
    "compacts about 33,000 tokens before its context reaches {:,}",
    least=100_000,
    overruled_by="CLAUDE_CODE_AUTO_COMPACT_WINDOW",
)


def user_file() -> Path:
    return home("CLAUDE_CONFIG_DIR", "~/.claude") / "settings.json"


def launcher() -> Path:
    """Claude Code has no shell without this file, so it lives with the settings that name it."""
    return user_file().absolute().with_name(LAUNCHER)


def files(project: Path | None) -> list[Path]:
    """The settings in force, weakest first. We edit the last, which is never committed."""
    if not project:
        return [user_file()]
    local = [checkout / ".claude/settings.local.json" for checkout in checkouts(project)]
    return [user_file(), project / ".claude/settings.json", *local]


def setting(paths: list[Path], *keys: str) -> object:
    values = (edits.json_value(path, *keys) for path in reversed(paths))
    return next((value for value in values if value is not None), None)


def plan(project: Path | None) -> Plan:
    *weaker, path = files(project)

    def add(document: JsonText) -> None:
        if project and git(project, "ls-files", "--", str(path)):
            raise ValueError("git tracks it, so it must not hold a path of this machine")
        own = document.get("env", PREFIX)
        outer = setting(weaker, "env", PREFIX) or os.environ.get(PREFIX)
        if own and not str(own).endswith(LAUNCHER):
            document.set("env", KEPT, value=own)
        elif own is None and outer and not str(outer).endswith(LAUNCHER):
            document.set("env", INHERITED, value=outer)
        document.set("env", PREFIX, value=str(launcher()))
        add_hooks(document)
        present = document.get("statusLine")
        if present == UNTIMED_STATUS_LINE or (present, setting(weaker, "statusLine")) == (
            None,
            None,
        ):
            document.set("statusLine", value=STATUS_LINE)

    found = [edits.json_edit(path, "shell prefix, hooks and allow rule", add, remove)]
    if project and (exclude := git(project, "rev-parse", "--git-path", "info/exclude")):
        pattern = "**/.claude/settings.local.json"
        found.append(edits.block_edit(project / exclude, "keep it out of git", "claude", pattern))
    allow = json_member("permissions", "allow", item=RECALL_RULE)
    return Plan(found, path.with_name("skills"), ["Restart Claude Code."], allow)


def add_hooks(document: JsonText) -> None:
    edits.add_hook(document, "SessionStart", "claude start")
    edits.add_hook(
        document, "PreToolUse", "claude before", "|".join(["Read|Grep", *WRITE_TOOLS["claude"]])
    )
    edits.add_hook(document, "PostToolUse", "claude after", "Read|Grep")
    edits.add_hook(document, "PreToolUse", "claude call", "Bash|Monitor")
    for event in ("PostToolUse", "PostToolUseFailure"):  # the agent need not wait for these
        edits.add_hook(document, event, "claude done", "Bash", **{"async": True})
    for event in ("Stop", "SubagentStop"):
        edits.add_hook(document, event, "claude stop")


def remove(document: JsonText) -> None:
    if document.get("statusLine") in (STATUS_LINE, UNTIMED_STATUS_LINE):
        document.remove("statusLine")
    edits.remove_hooks(document)
    if str(document.get("env", PREFIX)).endswith(LAUNCHER):
        if kept := document.get("env", KEPT):
            document.set("env", PREFIX, value=kept)
        else:
            document.remove("env", PREFIX)
    document.remove("env", KEPT)
    document.remove("env", INHERITED)


def allow_recall(env: dict[str, str]) -> list[str]:
    return [f"--allowedTools={RECALL_RULE}"]


def probe(command: str) -> Probe:
    script = f"true && eval '{command}' < /dev/null && pwd -P >| /dev/null"
    return Probe([str(launcher()), script], {"CLAUDECODE": "1"})


def problems(project: Path) -> list[str]:
    """What other settings do to the route in this project."""
    found = []
    prefix = setting(files(project), "env", PREFIX)
    if prefix and not str(prefix).endswith(LAUNCHER):
        found.append(f"another {PREFIX} is in force here. Run: shellwrap init claude --project")
    if setting(files(project), "disableAllHooks"):
        found.append("disableAllHooks leaves Read and Grep unguarded. Remove it from the settings.")
    return found
