"""Gemini CLI: BASH_ENV from the shell's profile, since any project's .env hides Gemini's own."""

from __future__ import annotations

import os
from pathlib import Path

from shellwrap.clients.hooks import WRITE_TOOLS
from shellwrap.clients.setup import edits
from shellwrap.clients.setup.jsontext import JsonText
from shellwrap.clients.setup.options import json_option
from shellwrap.clients.setup.plan import ENV_FILE, SCRIPTS, Plan, Probe, home, script
from shellwrap.clients.setup.window import Window

TITLE = "Gemini CLI"
READ_TOOLS = ("read_file", "grep_search", "search_file_content")  # the last is an older name
GUARDED = f"^({'|'.join([*READ_TOOLS, *WRITE_TOOLS['gemini']])})$"
POSIX = f"""\
case ${{BASH_ENV-}} in
*/shellwrap/env.sh) ;;
*) [ ! -r "{ENV_FILE}" ] ||
  export SHELLWRAP_BASH_ENV="${{BASH_ENV-}}" BASH_ENV="{ENV_FILE}" ;;
esac"""
FISH = f"""\
if test -r "{ENV_FILE}"; and not string match -q '*/shellwrap/env.sh' "$BASH_ENV"
    set -gx SHELLWRAP_BASH_ENV "$BASH_ENV"
    set -gx BASH_ENV "{ENV_FILE}"
end"""
# Not `tools.allowed`: a command that is listed there makes Gemini CLI deny all others.
RECALL_POLICY = "gemini-recall.toml"
POLICY_MARK = "# Written by `shellwrap init gemini`."
MODEL_WINDOW = 1_048_576  # tokens, of every Gemini model
WINDOW = Window(
    json_option("model", "compressionThreshold", comments=True),
    "compacts when the context of a Gemini model reaches {:,} tokens,\n"
    "but only what came before your latest prompt",
    value_of=lambda tokens: round(tokens / MODEL_WINDOW, 4),
)


def settings_file(project: Path | None) -> Path:
    return (project or home("GEMINI_CLI_HOME", "~")) / ".gemini/settings.json"


def policy_file() -> Path:
    """Also for a project, whose own policies Gemini CLI ignores."""
    return settings_file(None).with_name("policies") / "shellwrap.toml"


def policy_paths(project: Path | None) -> list[Path]:
    """Where it looks for the user's rules. A setting replaces the usual folder."""
    places = map(settings_file, (project, None))
    chosen = (edits.json_value(path, "policyPaths", comments=True) for path in places)
    names = next((it for it in chosen if it and isinstance(it, list)), [policy_file().parent])
    return [Path(str(name)).expanduser() for name in names]


def allow_recall(env: dict[str, str]) -> list[str]:
    """This option replaces the user's rules, so it names those too."""
    return [f"--policy={path}" for path in (*policy_paths(Path.cwd()), SCRIPTS / RECALL_POLICY)]


def profiles() -> dict[Path, bool]:
    """Each profile that we may have edited, and whether the user's shell reads it."""
    shell = os.path.basename(os.environ.get("SHELL") or "bash")
    logins = [Path.home() / name for name in (".bash_profile", ".bash_login", ".profile")]
    login = next((path for path in logins if path.exists() and shell == "bash"), logins[-1])
    return {
        Path.home() / ".bashrc": shell == "bash",
        **{path: path == login and shell not in ("zsh", "fish") for path in logins},
        home("ZDOTDIR", "~") / ".zshrc": shell == "zsh",
        home("XDG_CONFIG_HOME", "~/.config") / "fish/config.fish": shell == "fish",
    }


def add_hooks(document: JsonText) -> None:
    edits.add_hook(document, "SessionStart", "gemini start")
    edits.add_hook(document, "BeforeAgent", "gemini prompt")
    edits.add_hook(document, "BeforeTool", "gemini before", GUARDED)
    edits.add_hook(document, "AfterTool", "gemini after", GUARDED)


def plan(project: Path | None) -> Plan:
    path = settings_file(project)
    found = [edits.json_edit(path, "hooks", add_hooks, edits.remove_hooks, comments=True)]
    found.append(edits.file_edit(policy_file(), "allow rule", script(RECALL_POLICY), POLICY_MARK))
    for profile, wanted in profiles().items():
        body = FISH if profile.suffix == ".fish" else POSIX
        found.append(edits.block_edit(profile, "export BASH_ENV", "gemini", body, wanted))
    steps = ["Open a new terminal, and start Gemini CLI there."]
    steps += ["Trust this folder in Gemini CLI."] if project else []
    return Plan(found, path.with_name("skills"), steps + unread_policy(project))


def unread_policy(project: Path | None) -> list[str]:
    if {policy_file(), policy_file().parent} & {*policy_paths(project)}:
        return []
    return [f"Add {policy_file()} to policyPaths: until then each recall needs your approval."]


def probe(command: str) -> Probe:
    wrapped = f"shopt -u extglob; _bgpids_file=/dev/null\n(\n  trap : EXIT\n{command}\n)\n"
    marks = {"GEMINI_CLI": "1", "GEMINI_CLI_IN_SHELL": "1"}
    argv = ["bash", "-c", wrapped + "__code=$?\nexit $__code"]
    return Probe(argv, {"BASH_ENV": ENV_FILE, "SHLVL": "1", **marks})


def problems(project: Path) -> list[str]:
    return [
        f"{path} turns hooks off, which leaves reads unguarded. Remove hooksConfig.enabled."
        for path in map(settings_file, (None, project))
        if edits.json_value(path, "hooksConfig", "enabled", comments=True) is False
    ]


def hints(project: Path | None) -> list[str]:
    found = unread_policy(project)
    if not os.environ.get("BASH_ENV", "").endswith("/shellwrap/env.sh"):
        found.append("this terminal lacks our BASH_ENV, so start Gemini CLI in a new one.")
    return found
