"""Claude Code: a base URL in its environment, or in --settings where its files set one."""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from shellwrap.clients.hooks import WRITE_TOOLS
from shellwrap.clients.proxied.route import (
    ANTHROPIC,
    Launch,
    Listen,
    Route,
    Unroutable,
    guard_command,
    option_values,
    options_of,
)
from shellwrap.clients.setup import claude as setup
from shellwrap.clients.setup import edits
from shellwrap.clients.setup.jsontext import JsonText
from shellwrap.clients.setup.worktree import checkouts, git
from shellwrap.config.settings import ancestors

BASE = "ANTHROPIC_BASE_URL"
SOURCES = ("user", "project", "local")
MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
CLOUDS = ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD")
DETACHED = {"--bg", "--background", "--cloud", "--desktop", "--tmux", "--remote-control"}
HOOKLESS = {"--bare", "--safe-mode", "--restricted"}
HOOKS_OFF = ("disableAllHooks", "allowManagedHooksOnly")
HINTS = {"CLAUDE_CODE_GATEWAY_HINT_HEADERS": "1"}
# What it does by itself when it calls Anthropic, and gives up behind any other URL.
DIRECT = {"ENABLE_TOOL_SEARCH": "true", "CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING": "1"}
ANCHORED_RULE = re.compile(r"\(/(?!/)")  # Read(/secrets) starts at the folder of its settings file


def plan(argv: list[str], upstream: str, listen: Listen) -> Launch:
    if flags := DETACHED & {word.partition("=")[0] for word in options_of(argv)}:
        raise Unroutable(f"{min(flags)} needs a session that outlives or bypasses the proxy")
    given = option_values(argv, "--settings")[-1:]
    if given and not is_inline(given[0][1]) and not os.path.isfile(given[0][1]):
        raise Unroutable(f"{given[0][1]} is not a file")
    own = settings_in(given[0][1]) if given else {}
    sources = [settings_in(str(path)) for path in files(argv)]
    rulings = [settings_in(str(path)) for path in managed_files()]
    user, *project = map(variables_in, sources)
    if not is_trusted(argv):
        if any(BASE in variables for variables in project):
            raise Unroutable(f"this project sets {BASE}, and you have not trusted it yet")
        project = []
    managed = [*map(variables_in, rulings)]
    if any(BASE in variables for variables in managed):
        raise Unroutable(f"managed settings fix {BASE}")
    layers = [user, *project, variables_in(own), *managed]
    settled = {name: value for layer in layers for name, value in layer.items()}
    variables = {**os.environ, **settled}
    for cloud in CLOUDS:
        if variables.get(f"CLAUDE_CODE_USE_{cloud}", "").lower() in ("1", "true", "yes", "on"):
            raise Unroutable(f"CLAUDE_CODE_USE_{cloud} is set")
    upstream = upstream or variables.get(BASE) or ANTHROPIC
    wanted = HINTS | (DIRECT if upstream.rstrip("/") == ANTHROPIC else {})
    launch = Launch([*argv], network=settled)
    launch.variables = {name: value for name, value in wanted.items() if name not in variables}
    launch.variables[BASE] = listen(Route(upstream, mark="x-app"))
    ours = with_guard(own, is_shell_routed=setup.LAUNCHER in variables.get(setup.PREFIX, ""))
    if BASE in settled:  # else a source that we don't know of must win, with its key
        ours["env"] = variables_in(own) | {BASE: launch.variables[BASE]}
    is_passed = pass_settings(launch, json.dumps(ours), *given)
    if not is_passed and BASE in settled:
        raise Unroutable(f"with this --settings file, {BASE} must come from the environment")
    is_off = any(settings.get(key) for settings in (*sources, own, *rulings) for key in HOOKS_OFF)
    launch.is_guarded = is_passed and not is_off and not HOOKLESS & {*options_of(argv)}
    return launch


def with_guard(own: dict[str, Any], is_shell_routed: bool) -> dict[str, Any]:
    tools = [*WRITE_TOOLS["claude"], *([] if is_shell_routed else ["Bash"])]
    hook = {"type": "command", "command": shlex.join(guard_command("claude"))}
    group = {"matcher": "|".join(tools), "hooks": [hook]}

    def add(text: str) -> dict[str, Any]:
        document = JsonText(text)
        document.append("hooks", "PreToolUse", value=group)
        return dict(document.get())

    return edits.understood(Path("--settings"), json.dumps(own), add)


def pass_settings(launch: Launch, text: str, given: tuple[int, str] | None = None) -> bool:
    """Only the last --settings counts, so ours joins the user's. A file of theirs may hold keys,
    which must reach neither the disk nor the list of processes."""
    if not given:
        launch.argv.insert(1, f"--settings={text}")
        return True
    at, value = given
    if not is_inline(value):
        if sys.platform != "linux" or ANCHORED_RULE.search(text):
            return False
        launch.descriptors.append(descriptor := os.memfd_create("settings"))
        os.write(descriptor, text.encode())
        text = f"/proc/self/fd/{descriptor}"
    launch.argv[at] = launch.argv[at].removesuffix(value) + text
    return True


def files(argv: list[str]) -> list[Path]:
    """The user's, then the project's, weakest first."""
    chosen = [value for _, value in option_values(argv, "--setting-sources")][-1:]
    names = [name.strip() for name in chosen[0].split(",")] if chosen else SOURCES
    folders = [Path.cwd(), *checkouts(Path(repository() or "."))[::-1]]  # the main checkout's win
    local = [folder / ".claude/settings.local.json" for folder in folders]
    shared = Path(".claude/settings.json")
    paths = zip(SOURCES, ([setup.user_file()], [shared], local), strict=True)
    return [it if name in names else Path(os.devnull) for name, found in paths for it in found]


def repository() -> str:
    return git(Path.cwd(), "rev-parse", "--show-toplevel")


def managed_files() -> list[Path]:
    patterns = ("managed-settings.json", "managed-settings.d/*.json")
    return [path for top in MANAGED for it in patterns for path in sorted(Path(top).glob(it))]


def is_trusted(argv: list[str]) -> bool:
    """Whether Claude Code would apply the project's variables without asking first."""
    if {"-p", "--print"} & {*options_of(argv)} or Path.cwd() == Path.home():
        return True
    state = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    root = repository()
    projects = settings_in(str(state)).get("projects", {})
    return any(
        projects.get(folder, {}).get("hasTrustDialogAccepted")
        for folder in ancestors(os.getcwd())
        if folder.startswith(root)
    )


def is_inline(value: str) -> bool:
    return value.lstrip().startswith("{")


def settings_in(value: str) -> dict[str, Any]:
    """From a file's name or from JSON."""
    path = Path("--settings" if is_inline(value) else value)
    text = value if is_inline(value) else edits.read(path)
    found: dict[str, Any] = edits.understood(path, text, lambda it: JsonText(it).get())
    return found


def variables_in(settings: dict[str, Any]) -> dict[str, str]:
    table = settings.get("env")
    return {name: str(value) for name, value in table.items()} if isinstance(table, dict) else {}
