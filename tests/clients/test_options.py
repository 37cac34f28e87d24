"""The allow rule, the window and the skills: set as asked, and taken back to what the user had."""

import json
import os
import tomllib
from pathlib import Path

import pytest
from clients.helpers import NAMES, init, snapshot, write
from support import call

from shellwrap.clients.launch import allow_recall
from shellwrap.clients.setup.record import digest, location
from shellwrap.clients.setup.window import tokens_in

CLAUDE, CODEX, GEMINI = "~/.claude/settings.json", "~/.codex/config.toml", "~/.gemini/settings.json"
RULE = "Bash(shellwrap recall:*)"
# The user's files before and after `init` of each client, as the first release wrote them.
FIRST_RELEASE = json.loads(Path(__file__).with_name("first-release.json").read_text())


def settings(path):
    text = Path(path).expanduser().read_text()
    return tomllib.loads(text) if path == CODEX else json.loads(text)


@pytest.mark.parametrize("theirs", [["Bash(ls:*)"], ["Bash(ls:*)", RULE]])
def test_init_allows_recall_alone_and_undo_leaves_the_users_own_rules(theirs):
    write(CLAUDE, {"permissions": {"allow": theirs}})
    assert "allows `shellwrap recall`" in init("claude")
    assert settings(CLAUDE)["permissions"] == {"allow": ["Bash(ls:*)", RULE]}
    write(CLAUDE, settings(CLAUDE) | {"theme": "dark"})
    init("claude", "--undo")
    assert settings(CLAUDE) == {"permissions": {"allow": theirs}, "theme": "dark"}


@pytest.mark.parametrize("upgrades", [True, False])
def test_an_install_of_the_first_release_is_upgraded_and_undone(upgrades):
    home = Path.home()
    for name, text in FIRST_RELEASE["after"].items():
        write(home / name, text.replace("@HOME@", str(home)))
    record, claude = json.loads(location().read_text()), home / ".claude/settings.json"
    record["originals"][str(claude)][0] = digest(claude.read_text())  # it holds the home's path
    write(location(), record)
    if upgrades:
        assert b"Run: shellwrap init claude" in call("shellwrap", "doctor").stdout
        for client in NAMES:
            init(client, "--skills", *["--window=200k"] * (client != "opencode"))
        said = call("shellwrap", "doctor")
        assert said.returncode == 0, said.stdout
        assert settings(CLAUDE)["permissions"]["allow"] == ["Bash(ls:*)", RULE]
        assert claude.read_text().count("claude before") == 1
    for client in NAMES:
        init(client, "--undo")
    assert snapshot() == {home / name: it.encode() for name, it in FIRST_RELEASE["before"].items()}


def test_an_earlier_matcher_is_replaced():
    init("claude")
    current = settings(CLAUDE)["hooks"]["PreToolUse"]
    write(CLAUDE, json.dumps(settings(CLAUDE)).replace(current[0]["matcher"], "Read"))
    init("claude")
    assert sorted(map(str, settings(CLAUDE)["hooks"]["PreToolUse"])) == sorted(map(str, current))


@pytest.mark.parametrize("size", ["200k", "200K", "200000", "200,000", "200_000", "0.2m", " 200 k"])
def test_a_size_is_read_as_people_write_it(size):
    assert tokens_in(size) == 200_000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *((["claude", f"--window={it}"], "as in 200k") for it in ("", "big", "-1k", "2e5", "1.5")),
        (["claude", "--window=200"], "from 100k to 1m"),
        (["claude", "--window=99k"], "from 100k to 1m"),
        (["codex", "--window=0"], "from 50k to 1m"),
        (["gemini", "--window=2m"], "from 50k to 1m"),
        (["opencode", "--window=200k"], "OpenCode has no setting"),
        (["--window=200k"], "name a client"),
        (["--skills"], "name a client"),
        (["claude", "--undo", "--window=200k"], "--undo takes everything back"),
    ],
)
def test_a_bad_option_is_named_and_changes_nothing(arguments, cause):
    assert cause in init(*arguments, status=125)
    assert not snapshot() and not location().exists()


@pytest.mark.parametrize(
    ("client", "path", "theirs", "ours"),
    [
        ("claude", CLAUDE, '{"autoCompactWindow": 700000}', 1_000_000),
        ("codex", CODEX, "model_auto_compact_token_limit = 700_000 # mine\n[tui]\na = 1\n", 10**6),
        ("gemini", GEMINI, '{"model": {"compressionThreshold": 0.70}}', 0.9537),
    ],
)
def test_the_window_is_set_only_when_asked_and_undo_restores_the_users(client, path, theirs, ours):
    def window():
        found = settings(path)
        return next(iter(found.get("model", found).values()))

    file = write(path, theirs)
    original = window()
    assert "summaries" not in init(client) and window() == original
    assert "more summaries" in init(client, "--window", "300k")
    init(client, "--window", "1m")
    assert "nothing was changed" in init(client) and window() == ours
    assert call("shellwrap", "doctor").returncode == 0
    init(client, "--undo")
    assert file.read_text() == theirs

    init(client, "--window", "300k")
    write(path, file.read_text() + "\n")  # so that undo can't go by its copy
    init(client, "--undo")
    assert window() == original


def test_a_window_that_the_user_has_changed_since_is_theirs():
    init("claude", "--window=200k")
    write(CLAUDE, settings(CLAUDE) | {"autoCompactWindow": 400_000})
    assert call("shellwrap", "doctor").returncode == 0
    init("claude", "--undo")
    assert settings(CLAUDE) == {"autoCompactWindow": 400_000}


def test_a_variable_that_overrules_the_window_is_named(monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "500000")
    assert "Unset CLAUDE_CODE_AUTO_COMPACT_WINDOW" in init("claude", "--window=200k")


def test_so_is_one_in_the_clients_settings():
    write(CLAUDE, {"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "500000"}})
    assert "Unset CLAUDE_CODE_AUTO_COMPACT_WINDOW" in init("claude", "--window=200k")


def test_codex_gets_its_window_above_every_table():
    write(CODEX, "[tui]\na = 1\n")
    init("codex", "--window=200k")
    assert settings(CODEX)["model_auto_compact_token_limit"] == 200_000


@pytest.mark.parametrize("scope", [[], ["--project"]])
@pytest.mark.parametrize("client", NAMES)
def test_skills_come_only_when_asked_and_go_with_undo(client, scope, tmp_path):
    init(client, *scope)
    assert not [*tmp_path.rglob("SKILL.md")]
    init(client, *scope, "--skills")
    texts = [path.read_text() for path in tmp_path.rglob("SKILL.md")]
    assert len(texts) == 2 and all("accessibility" in it and len(it) < 1500 for it in texts)
    init(client, *scope, "--undo")
    assert not [*tmp_path.rglob("*-excess")]


def test_a_skill_of_the_users_is_never_overwritten_or_removed():
    theirs = write("~/.claude/skills/review-excess/SKILL.md", "mine")
    assert "not our skill" in init("claude", "--skills", status=125)
    init("claude")
    init("claude", "--undo")
    assert theirs.read_text() == "mine"


def test_one_launch_keeps_the_users_own_rules_and_settings():
    assert allow_recall("gemini", {})[0] == f"--policy={Path.home()}/.gemini/policies"
    write(GEMINI, {"policyPaths": ["/rules"]})
    assert allow_recall("gemini", {})[0] == "--policy=/rules"
    assert "to policyPaths" in init("gemini")
    env = {"OPENCODE_CONFIG_CONTENT": '{"plugin": ["mine"], "model": "x"}'}
    allow_recall("opencode", env)
    given = json.loads(env["OPENCODE_CONFIG_CONTENT"])
    assert given["model"] == "x" and given["plugin"][0] == "mine" and len(given["plugin"]) == 2
    assert allow_recall("codex", env) == allow_recall("other", env) == []


@pytest.mark.parametrize("worktree", [".claude/worktrees/one", "../beside"])
def test_doctor_in_a_worktree_finds_the_main_checkouts_set_up(worktree, project):
    commit = "git -c user.name=a -c user.email=a@example.test commit -q --allow-empty -m a"
    assert not call(
        "sh", "-c", f"git init -q && {commit} && git worktree add {worktree}"
    ).returncode
    init("claude", "--project")
    init("opencode", "--project")
    os.mkdir(f"{worktree}/.claude")
    os.symlink(os.devnull, f"{worktree}/.claude/settings.local.json")  # as in the sandbox
    said = call("shellwrap", "doctor", cwd=worktree)
    assert said.returncode == 0 and b"ok    Claude Code (project)" in said.stdout, said.stdout
    assert f"OpenCode: it is set up in {project}, but not in this" in said.stdout.decode()
