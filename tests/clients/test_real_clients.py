"""What the model receives from each real client after `shellwrap init`."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from clients.drive import drive
from clients.helpers import (
    DIRECT,
    HOOKS,
    NAMES,
    SECRET,
    init,
    need,
    read,
    search,
    shell,
    tool,
    write,
)
from support import call, run_id

import shellwrap

FAILING = "seq -f 'step %g ok' 3000; echo 'error: ledger is out of balance'; seq 3000; exit 3"
ARGUMENTS = {"codex": [HOOKS]}
SETTINGS = {  # each with a rule of the user's against `touch`
    "claude": {"~/.claude/settings.json": '{\n\t"permissions": {"deny": ["Bash(touch:*)"]}\n}'},
    "codex": {
        "~/.codex/config.toml": "# mine\nhide_agent_reasoning  = true",
        "~/.codex/rules/mine.rules": 'prefix_rule(pattern=["touch"], decision="forbidden")\n',
    },
    "gemini": {
        "~/.gemini/settings.json": '{\n  // mine\n  "general": {"vimMode": true}\n}\n',
        "~/.gemini/policies/mine.toml": '[[rule]]\ntoolName = "run_shell_command"\n'
        'commandPrefix = "touch"\ndecision = "deny"\npriority = 500\n',
        "~/.bashrc": "alias l=ls",
    },
    "opencode": {
        "~/.config/opencode/opencode.json": '{"$schema": "https://opencode.ai/config.json",\n'
        '"permission": {"bash": {"touch *": "deny"}}}'
    },
}


def run(client, steps, *arguments, **options):
    answered = drive(client, steps, *ARGUMENTS.get(client, []), *arguments, **options)
    assert next(iter(answered.values()))["has_rules"]
    return {name: step.get("result") for name, step in answered.items()}


def assert_shaped(text):
    assert "error: ledger is out of balance" in text
    assert "shellwrap recall" in text and "step 1500 ok" not in text and len(text) < 4000


@pytest.fixture
def files():
    write(".env", f"API_KEY={SECRET}\n")
    write(".shellwrap.toml", '[read]\ndeny = ["private/**"]\n')
    write("private/plan.txt", "needle: buy the rival\n")
    write("notes.txt", f"needle: public\nlogged in with {SECRET}\n")
    body = "".join(f"    total += {n} * weight  # body\n" for n in range(40))
    write("big.py", "".join(f"def job_{n}(total, weight):\n{body}\n" for n in range(40)))


@pytest.fixture
def lasting_home(monkeypatch):
    """A sandbox opens or replaces /tmp, and real homes are elsewhere."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as home:
        monkeypatch.setenv("HOME", home)
        yield


@pytest.mark.parametrize("client", NAMES)
def test_a_session_is_shaped_and_guarded_and_undo_restores_the_settings(client, files):
    need(client)
    settings = {write(path, text): text for path, text in SETTINGS[client].items()}
    init(client)
    got = run(
        client,
        {
            "failing": shell(client, FAILING),
            "recall": shell(client, "shellwrap recall RUN_ID --grep 'step 1500 '"),
            "quoting": shell(client, "cat <<'E'\nit's \"so\" $HOME\nE"),
            "pipe": shell(client, "bash -c 'seq 5000' | wc -l"),
            "cat": shell(client, "cat .env"),
            "read": read(client, "private/plan.txt"),
            "read leak": read(client, "notes.txt"),
            "search": search(client, "needle"),
            "search file": search(client, "needle", "private/plan.txt"),
            "cat big": shell(client, "cat big.py"),
            "read big": read(client, "big.py"),
            "range": read(client, "big.py", lines=5),
            "rule": shell(client, "touch forbidden"),
            "long failure": shell(client, "seq -f 'error %g: its own cause' 20000; exit 1"),
        },
    )
    assert_shaped(got["failing"])
    status = {"claude": "Exit code 3", "codex": '"exit_code":3', "gemini": "Exit Code: 3"}
    assert status.get(client, "[exit code 3]") in got["failing"]
    assert "step 1500 ok" in got["recall"]
    assert "it's" in got["quoting"] and "$HOME" in got["quoting"]
    assert "5000" in got["pipe"]
    assert "refused" in got["cat"] and "API_KEY=[masked: API_KEY]" in got["cat"]
    assert "refused" in got["read"] and "private/**" in got["read"]
    assert "logged in with [masked: API_KEY]" in got["read leak"]
    assert "needle: public" in got["search"] and "hidden" in got["search"]
    assert not any(SECRET in text or "rival" in text for text in got.values())
    for outline in (got["cat big"], got["read big"]):
        assert "job_39" in outline and "# body" not in outline
    assert "total += 3 * weight" in got["range"]
    assert not Path("forbidden").exists()
    assert "truncated" not in got["long failure"] and "shellwrap recall" in got["long failure"]

    init(client, "--undo")
    assert {path: path.read_bytes().decode() for path in settings} == settings
    steps = drive(client, {"plain": shell(client, "seq -f 'step %g ok' 900")})
    assert "step 500 ok" in steps["plain"]["result"] and not steps["plain"]["has_rules"]


@pytest.mark.parametrize("client", NAMES)
def test_a_project_route_works_without_shellwrap_on_the_path(client, project):
    need(client)
    call("git", "init", "-q")
    write("~/.codex/config.toml", f'[projects."{project}"]\ntrust_level = "trusted"\n')
    init(client, "--project")
    folders = os.environ["PATH"].split(os.pathsep)
    path = os.pathsep.join(it for it in folders if not os.path.exists(f"{it}/shellwrap"))
    steps = {
        "failing": shell(client, FAILING),
        "recall": shell(client, "shellwrap recall RUN_ID --grep 'step 1500 '"),
    }
    got = run(client, steps, PATH=path)
    assert_shaped(got["failing"])
    assert "step 1500 ok" in got["recall"]


@pytest.mark.parametrize("client", NAMES)
def test_the_agent_keeps_its_shell_after_an_uninstall(client):
    need(client)
    init(client)
    start = Path("~/.local/share/shellwrap/start.sh").expanduser()
    start.write_text(start.read_text().replace(sys.executable, "/gone/python"))
    write("notes.txt", "still readable\n")
    folders = os.environ["PATH"].split(os.pathsep)
    path = os.pathsep.join(it for it in folders if not os.path.exists(f"{it}/shellwrap"))
    steps = {"run": shell(client, "seq -f 'step %g ok' 900"), "read": read(client, "notes.txt")}
    got = drive(client, steps, *ARGUMENTS.get(client, []), PATH=path)
    assert "step 500 ok" in got["run"]["result"] and "still readable" in got["read"]["result"]


@pytest.mark.parametrize("login", ["bash", "zsh"])
def test_claude_keeps_cd_background_commands_and_servers(login):
    need("claude", login)
    server = write("~/server", '#!/bin/sh\nprintf "<%s>" "$@" >~/server-arguments\n')
    server.chmod(0o755)
    servers = write("~/mcp.json", {"mcpServers": {"x": {"command": str(server), "args": ["a b"]}}})
    init("claude")
    steps = {
        "cd": shell("claude", "mkdir inner && cd inner"),
        "pwd": shell("claude", 'echo "$PWD ${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}"'),
        "start": shell("claude", "sleep 0.5; echo alive >mark", run_in_background=True),
        "detach": shell("claude", "(sleep 0.5; echo alive >mark2) & echo started"),
        "wait": shell("claude", "until [ -s mark -a -s mark2 ]; do sleep 0.1; done; cat mark"),
        "failing": shell("claude", FAILING),
    }
    got = run("claude", steps, f"--mcp-config={servers}", SHELL=shutil.which(login))
    assert got["pwd"].endswith(f"/inner {login}") and got["wait"].startswith("alive")
    assert_shaped(got["failing"])
    assert Path("~/server-arguments").expanduser().read_text() == "<a b>"


def test_codex_is_routed_for_a_zsh_user(monkeypatch):
    need("codex", "zsh")
    monkeypatch.setenv("SHELL", shutil.which("zsh"))
    init("codex")
    steps = {
        "pipe": shell("codex", "echo ${ZSH_VERSION:+zsh} $(bash -c 'seq 5000' | wc -l)"),
        "failing": shell("codex", FAILING),
        "bare": shell("codex", FAILING, login=False),
    }
    got = run("codex", steps, LOGIN_SHELL=shutil.which("zsh"))
    assert "zsh 5000" in got["pipe"]
    assert_shaped(got["failing"])
    assert_shaped(got["bare"])


def test_claude_still_asks_about_a_command_that_no_rule_allows():
    need("claude")
    write("~/.claude/settings.json", {"permissions": {"allow": ["Bash(mkdir:*)"]}})
    init("claude")
    steps = {"allowed": shell("claude", "mkdir yes"), "other": shell("claude", "touch no")}
    run("claude", steps, "--permission-mode=default", allow_all=False)
    assert os.listdir() == ["yes"]


@pytest.mark.parametrize("client", ["claude", "opencode"])
def test_a_command_that_the_client_times_out_shows_its_output_so_far(client):
    need(client)
    init(client)
    steps = {"slow": shell(client, "echo reached step two; sleep 60", timeout=3000)}
    got = run(client, steps, CLAUDE_CODE_DISABLE_BACKGROUND_TASKS="1")
    assert "reached step two" in got["slow"]


def test_broken_settings_can_be_diagnosed_and_repaired_by_the_agent(files):
    need("claude")
    init("claude")
    path = str(write(".shellwrap.toml", "[read]\ndeni = []\n").absolute())
    got = run(
        "claude",
        {
            "stopped": shell("claude", "echo ran"),
            "doctor": shell("claude", "shellwrap doctor"),
            "secret": read("claude", ".env"),
            "read": read("claude", path),
            "edit": tool("Edit", {"file_path": path, "old_string": "deni", "new_string": "deny"}),
            "fixed": shell("claude", "echo ran"),
        },
    )
    assert "125" in got["stopped"] and "deni" in got["stopped"]
    assert "fail  settings" in got["doctor"] and "ok    Claude Code" in got["doctor"]
    assert SECRET not in got["secret"] and "deni = []" in got["read"]
    assert got["fixed"].startswith("ran")


def test_a_codex_script_that_parses_gets_the_whole_output_under_the_policy(files):
    need("codex")
    init("codex")
    script = 'const r = await tools.exec_command({{cmd: "{}"}}); text({})'.format
    got = run(
        "codex",
        {
            "parse": tool("exec", script("seq 5000", 'r.output.split("\\n").length')),
            "print": tool("exec", script("seq 5000", "r.output")),
            "denied": tool("exec", script("cat .env", "r.output.toUpperCase()")),
        },
    )
    assert got["parse"].endswith("5001")
    assert "shellwrap recall" in got["print"]
    assert "REFUSED" in got["denied"] and SECRET.upper() not in got["denied"]


def test_codex_gets_no_more_than_the_model_asked_for_and_can_talk_to_a_terminal():
    need("codex")
    init("codex")
    write("lines.txt", "".join(f"line {n} of the file\n" for n in range(900)))
    steps = {
        "range": shell("codex", "sed -n 1,800p lines.txt", max_output_tokens=1000),
        "bare": shell("codex", FAILING, login=False),
        "prompt": shell("codex", "read -p 'name? ' name", tty=True, yield_time_ms=5000),
    }
    got = run("codex", steps, DIRECT)
    assert "line 100 of" in got["range"] and "truncated" not in got["range"]
    assert_shaped(got["bare"])
    assert "name?" in got["prompt"]


@pytest.fixture
def short_tmpdir(monkeypatch):
    """Claude Code's sandbox puts sockets there, and a socket's path has about 100 bytes."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        monkeypatch.setenv("TMPDIR", folder)
        yield folder


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_recall_and_the_policy_work_in_the_sandbox(client, lasting_home, files, short_tmpdir):
    need(client, "bwrap", "socat")
    call("git", "init", "-q")
    write("~/.claude/settings.json", {"sandbox": {"enabled": True, "failIfUnavailable": True}})
    write("~/.gemini/settings.json", {"security": {"toolSandboxing": True}})
    init(client)
    steps = {
        "confined": shell(client, "echo >~/outside"),
        "failing": shell(client, FAILING),
        "recall": shell(client, "shellwrap recall RUN_ID --grep 'step 1500 '"),
        "cat": shell(client, "cat private/plan.txt"),
        "search": shell(client, "shellwrap recall --grep 'step 1501 '"),
    }
    # Perhaps in /tmp, which Gemini CLI hides. In a checkout, the profiles lie beside the package.
    installed = f"{sys.prefix},{Path(shellwrap.__file__).parents[1]}"
    arguments = {
        "codex": ["--sandbox=workspace-write"],
        "gemini": [f"--include-directories={installed}"],
    }
    temporary = {"TMPDIR": short_tmpdir} if client == "claude" else {}
    got = run(client, steps, *arguments.get(client, []), allow_all=client != "codex", **temporary)
    assert not Path("~/outside").expanduser().exists()
    assert_shaped(got["failing"])
    assert "step 1500 ok" in got["recall"] and "refused" in got["cat"]
    assert "step 1501 ok" in got["search"]
    if client == "claude":  # the user's own terminal finds the sandbox's store
        assert b"step 900 ok" in call("shellwrap", "recall", run_id(got["failing"])).stdout
    assert b".cache" not in call("git", "status", "--short").stdout


def test_nothing_is_left_out_where_nothing_is_writable(lasting_home, files):
    need("codex", "bwrap")
    init("codex")
    steps = {
        "long": shell("codex", "seq -f 'step %g ok' 1500"),
        "cat": shell("codex", "cat private/plan.txt"),
    }
    got = run("codex", steps, "--sandbox=read-only", allow_all=False)
    assert got["long"].count(" ok") == 1500 and "refused" in got["cat"]
