"""`init` changes what it must, once, and takes it back exactly."""

import json
import os
import re
import sys
import tomllib
from pathlib import Path

import pytest
from clients.helpers import NAMES, init, snapshot, write
from hypothesis import given
from hypothesis import strategies as st
from support import call

from shellwrap.clients.rules import CODE, RULES
from shellwrap.clients.setup.jsontext import JsonText
from shellwrap.config import schema
from shellwrap.tokens import estimate

CLAUDE, CODEX, GEMINI = "~/.claude/settings.json", "~/.codex/config.toml", "~/.gemini/settings.json"
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}


def text(path):
    return Path(path).expanduser().read_bytes().decode()


@pytest.mark.parametrize("scope", [[], ["--project"]])
@pytest.mark.parametrize("client", NAMES)
def test_a_dry_run_and_a_second_run_change_nothing_and_undo_leaves_no_file(client, scope):
    call("git", "init", "-q")
    before = snapshot()
    assert "\n+" in init(client, *scope, "--dry-run")
    assert snapshot() == before and not Path("~/.local/share").expanduser().exists()
    assert "Left for you" in init(client, *scope)
    after = snapshot()
    assert "nothing was changed" in init(client, *scope)
    assert snapshot() == after != before
    init(client, *scope, "--undo")
    assert snapshot() == before


@pytest.mark.parametrize(
    ("client", "path", "content"),
    [
        ("claude", CLAUDE, ""),
        ("claude", CLAUDE, '{"theme":"dark","env":{},"hooks":{"Stop":[]}}'),
        ("claude", CLAUDE, '\ufeff{\r\n\t"theme": "caf\\u00e9 ☕",\r\n\t"n": 1.50\r\n}\r\n'),
        ("gemini", GEMINI, '// top\r\n{\r\n  /* a */ "theme": "dark" // b\r\n}'),
        ("codex", CODEX, "# top\r\nmodel  = 'x' # b\r\n\r\n[tui]\r\nk = 1"),
        ("codex", CODEX, "[shell_environment_policy.set] # b\nA = '1'\n[tui]\nk = 1\n"),
        ("codex", CODEX, "shell_environment_policy = { inherit = 'core' }\n"),
        ("codex", CODEX, "shell_environment_policy.inherit = 'core'\nmodel = 'x'\n[tui]\nk = 1\n"),
        ("codex", CODEX, "shell_environment_policy.set.A = '1'\n"),
    ],
)
def test_settings_keep_their_text_link_and_mode(client, path, content):
    real = write("~/dotfiles/real", content)
    real.chmod(0o640)
    link = Path(path).expanduser()
    link.parent.mkdir()
    link.symlink_to(real)
    init(client)
    edited = text(real)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    remaining = iter(edited)
    assert all(character in remaining for character in content)
    assert "\r" not in content or edited.count("\n") == edited.count("\r\n")
    if client == "codex":
        assert "BASH_ENV" in tomllib.loads(edited)["shell_environment_policy"]["set"]
    else:
        assert JsonText(edited.removeprefix("\ufeff"), True).get("hooks", "SessionStart")
    init(client, "--undo")
    assert link.is_symlink() and text(real) == content


@pytest.mark.parametrize(
    ("client", "path", "content"),
    [
        ("claude", CLAUDE, '{"theme":"dark",}'),
        ("claude", CLAUDE, "// Claude Code ignores a file with comments\n{}"),
        ("claude", CLAUDE, '{"env": null}'),
        ("claude", CLAUDE, "[]"),
        ("gemini", GEMINI, '{"hooks": {"BeforeTool": 1}}'),
        ("gemini", "~/.bashrc", "# >>> shellwrap init gemini >>>\nalias mine=ls\n"),
        ("codex", CODEX, "model = "),
        ("codex", CODEX, "shell_environment_policy = 1"),
        ("codex", "~/.codex/hooks.json", "{"),
        ("opencode", "~/.config/opencode/plugins/shellwrap.js", "export const Mine = 1"),
    ],
)
def test_a_file_that_is_not_understood_stops_everything(client, path, content):
    broken = write(path, content)
    said = init(client, status=125)
    assert str(broken) in said and "Nothing was changed" in said
    assert snapshot() == {broken: content.encode()}
    assert not Path("~/.local/share").expanduser().exists()


def test_undo_keeps_what_the_user_changed_since():
    theirs = {"env": {"CLAUDE_CODE_SHELL_PREFIX": "/bin/log"}, "statusLine": {"command": "mine"}}
    write(CLAUDE, theirs)
    write(CODEX, "[shell_environment_policy.set]\nBASH_ENV = '/mine.sh'\n")
    for client in ("claude", "codex"):
        init(client)
    settings = json.loads(text(CLAUDE))
    assert settings["statusLine"] == theirs["statusLine"]
    settings["hooks"]["PreToolUse"][1]["hooks"] += THEIR_HOOK["hooks"]
    settings["hooks"]["PreToolUse"][1]["matcher"] = "Bash"
    write(CLAUDE, settings | {"theme": "dark"})
    write(CODEX, "model = 'x'\n" + text(CODEX))
    for client in ("claude", "codex"):
        init(client, "--undo")
    added = {"theme": "dark", "hooks": {"PreToolUse": [THEIR_HOOK]}}
    assert json.loads(text(CLAUDE)) == theirs | added
    policy = {"set": {"BASH_ENV": "/mine.sh"}}
    assert tomllib.loads(text(CODEX)) == {"model": "x", "shell_environment_policy": policy}


def test_a_project_gets_no_path_of_this_machine_and_hides_none_of_the_users_settings(tmp_path):
    call("git", "init", "-q")
    write(CLAUDE, {"statusLine": {"command": "mine"}})
    for client in NAMES:
        init(client, "--project")
    committed = call("git", "ls-files", "--others", "--exclude-standard").stdout.decode().split()
    assert len(committed) == 4
    assert not any(str(tmp_path) in text(name) or sys.prefix in text(name) for name in committed)
    assert "statusLine" not in text(".claude/settings.local.json")


def test_local_settings_that_are_committed_after_all_are_refused():
    call("git", "init", "-q")
    call("git", "add", "-f", write(".claude/settings.local.json", "{}"))
    assert "git tracks it" in init("claude", "--project", status=125)


def test_the_status_line_works_through_the_prefix():
    init("claude")
    settings = json.loads(text(CLAUDE))
    line = [settings["env"]["CLAUDE_CODE_SHELL_PREFIX"], settings["statusLine"]["command"]]
    shown = call(*line, input=b"{}").stdout
    assert shown and shown == call("shellwrap", "statusline", input=b"{}").stdout


def test_the_profile_block_stays_until_its_last_user_is_undone():
    write("~/.bashrc", "alias l=ls")
    init("gemini")
    init("gemini", "--project")
    init("gemini", "--undo")
    assert "BASH_ENV" in text("~/.bashrc")
    init("gemini", "--project", "--undo")
    assert text("~/.bashrc") == "alias l=ls"


def test_the_starter_is_valid_with_every_line_on_and_never_overwrites(project, monkeypatch):
    call("git", "init", "-q")
    os.mkdir("inner")
    monkeypatch.chdir("inner")
    init()
    path = project / ".shellwrap.toml"
    switched_on = re.sub(r"(?m)^# (?=\w+ = |\[)", "", text(path))
    tables = schema.parse("starter", switched_on.encode(), schema.CONFIG)
    assert all(set(tables[name]) == set(keys) for name, keys in schema.SECTIONS.items())
    path.write_text("broken [")
    assert "exists already" in init() and text(path) == "broken ["


def test_the_rules_are_short():
    assert call("shellwrap", "rules").stdout.decode() == RULES
    assert call("shellwrap", "rules", "--code").stdout.decode().endswith(CODE)
    assert estimate((RULES + CODE).encode()) < 300


KEYS = st.sampled_from(["a", "b", "é", 'q"', "//"])
VALUES = st.recursive(
    st.integers() | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, VALUES, max_size=3), VALUES, st.sampled_from([None, 0, 2, "\t"]))
def test_a_json_edit_changes_only_its_value(data, value, indent):
    source = json.dumps(data, indent=indent, ensure_ascii=False).replace("\n", " // c\n")
    document = JsonText(source, comments=True)
    document.append("new", "list", value=value)
    assert document.get() == data | {"new": {"list": [value]}}
    document.remove("new", "list", 0)
    assert document.get() == data and str(document).count("// c") == source.count("// c")
    for key in list(data)[::2]:
        document.remove(key)
        assert document.get(key) is None
