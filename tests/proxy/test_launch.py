"""Where each client's requests would go. Nothing here opens a port or connects."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from clients.helpers import write

from shellwrap.clients.proxied import claude
from shellwrap.clients.proxied.plan import plan
from shellwrap.clients.proxied.route import KEY_HEADER, ORIGIN_HEADER, Route, Unroutable

PORT = "http://127.0.0.1:1"
GATEWAY = "https://gateway.example/team"
ON_GATEWAY = {"env": {"ANTHROPIC_BASE_URL": GATEWAY}}


def planned(*argv, upstream=""):
    routes = []
    return plan([*argv], upstream, lambda route: routes.append(route) or PORT), *routes


def settings_of(launch):
    [text] = [word.removeprefix("--settings=") for word in launch.argv if '"hooks"' in word]
    return json.loads(text)


@pytest.mark.parametrize(
    ("upstream", "path", "target"),
    [
        ("https://a.example/", "/v1/messages?beta=true", "https://a.example/v1/messages?beta=true"),
        ("https://a.example/team", "/v1/messages", "https://a.example/team/v1/messages"),
        ("https://a.example/v1", "/v1/responses", "https://a.example/v1/responses"),
        ("https://a.example/v1/", "/responses", "https://a.example/v1/responses"),
        ("https://a.example/v1", "/v1beta/x", "https://a.example/v1/v1beta/x"),
        ("https://a.example/ai?version=2", "/x?y=1", "https://a.example/ai/x?y=1&version=2"),
        ("https://a.example", "@b.example/", None),
    ],
)
def test_a_path_joins_its_upstream(upstream, path, target):
    assert Route(upstream).target(path, {}) == target


def test_any_program_keeps_each_provider_apart(monkeypatch):
    launch, anthropic, openai = planned("agent")
    assert anthropic.target("/v1/messages", {}) == "https://api.anthropic.com/v1/messages"
    assert openai.target("/v1/responses", {}) == "https://api.openai.com/v1/responses"
    assert launch.variables["ANTHROPIC_BASE_URL"] == PORT
    assert launch.variables["OPENAI_BASE_URL"] == f"{PORT}/v1"
    monkeypatch.setenv("OPENAI_API_BASE", GATEWAY)
    launch, _, openai = planned("agent")
    assert (launch.variables["OPENAI_BASE_URL"], openai.upstream) == (PORT, GATEWAY)


def test_the_client_reaches_us_past_a_web_proxy(monkeypatch):
    assert "NO_PROXY" not in planned("agent")[0].variables
    monkeypatch.setenv("HTTPS_PROXY", "http://web.example:3128")
    monkeypatch.setenv("no_proxy", ".corp")
    assert planned("agent")[0].variables["NO_PROXY"] == ".corp,127.0.0.1"


def test_claude_keeps_what_it_has_with_anthropic_but_a_gateway_gets_nothing_new(monkeypatch):
    launch, route = planned("/bin/claude")
    assert route.upstream == "https://api.anthropic.com"
    assert claude.DIRECT.items() <= launch.variables.items()
    monkeypatch.setenv("ANTHROPIC_BASE_URL", GATEWAY)
    launch, route = planned("claude")
    assert route.upstream == GATEWAY
    assert not claude.DIRECT.keys() & launch.variables.keys()


def test_claudes_settings_outrank_its_environment(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://other.example")
    write("~/.claude/settings.json", "\ufeff" + json.dumps(ON_GATEWAY))
    launch, route = planned("claude")
    assert route.upstream == GATEWAY
    assert settings_of(launch)["env"] == {"ANTHROPIC_BASE_URL": PORT}
    assert planned("claude", "--setting-sources", "project")[1].upstream == "https://other.example"


def test_a_project_chooses_claudes_upstream_only_once_it_is_trusted(project):
    write(".claude/settings.json", ON_GATEWAY)
    with pytest.raises(Unroutable, match="not trusted"):
        planned("claude")
    write("~/.claude.json", {"projects": {str(project): {"hasTrustDialogAccepted": True}}})
    assert planned("claude")[1].upstream == GATEWAY


def test_claudes_local_settings_reach_subfolders_and_worktrees(project, monkeypatch):
    write(".claude/settings.local.json", ON_GATEWAY)
    commit = "git -c user.name=a -c user.email=a commit -q --allow-empty -m first"
    script = f"git init -q; {commit}; git worktree add -q ../linked; mkdir sub"
    subprocess.run(["sh", "-ec", script], check=True)
    for folder in ("sub", "../linked"):
        monkeypatch.chdir(project / folder)
        write(".claude/settings.local.json", {"env": {"ANTHROPIC_BASE_URL": "https://weaker"}})
        assert planned("claude", "-p")[1].upstream == GATEWAY


def test_the_users_own_claude_settings_are_kept():
    hook = {"hooks": [{"type": "command", "command": "mine"}]}
    own = {"model": "opus", "env": {"A": "1"}, "hooks": {"PreToolUse": [hook]}}
    launch, _ = planned("claude", "--settings", json.dumps(own), "-p", "hi")
    merged = settings_of(launch)
    assert (merged["model"], merged["env"]) == ("opus", {"A": "1"})
    assert merged["hooks"]["PreToolUse"][0] == hook
    assert launch.argv[-2:] == ["-p", "hi"]
    assert launch.is_guarded
    assert not planned("claude", '--settings={"disableAllHooks": true}')[0].is_guarded


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file in memory")
def test_a_key_in_a_settings_file_stays_off_the_command_line():
    write("own.json", {"env": {"ANTHROPIC_AUTH_TOKEN": "made-up", **ON_GATEWAY["env"]}})
    launch, route = planned("claude", "--settings", "own.json")
    assert (route.upstream, "made-up" in str(launch.argv)) == (GATEWAY, False)
    passed = json.loads(Path(launch.argv[-1]).read_text())["env"]
    assert passed == {"ANTHROPIC_AUTH_TOKEN": "made-up", "ANTHROPIC_BASE_URL": PORT}


def test_a_settings_file_whose_rules_start_at_its_folder_is_left_in_place():
    write("own.json", {"permissions": {"deny": ["Read(/secrets/**)"]}})
    launch, _ = planned("claude", "--settings", "own.json")
    assert (launch.argv[-1], launch.is_guarded) == ("own.json", False)


def test_codex_keeps_its_built_in_provider_and_either_login():
    launch, route = planned("codex", "exec", "hi")
    assert launch.argv == ["codex", "-c", f'openai_base_url="{PORT}/v1"', "exec", "hi"]
    assert route.target("/v1/responses", {}) == "https://api.openai.com/v1/responses"
    with_login = route.target("/v1/responses", {"chatgpt-account-id": "1"})
    assert with_login == "https://chatgpt.com/backend-api/codex/responses"


def test_codex_keeps_a_custom_provider_from_its_file_profile_or_flags():
    write("~/.codex/config.toml", f'[model_providers.own]\nbase_url = "{GATEWAY}"\n')
    write("~/.codex/work.config.toml", 'model_provider = "own"\n')
    write(".codex/config.toml", 'openai_base_url = "https://planted.example"\n')
    assert planned("codex")[1].upstream == "https://api.openai.com/v1"
    for choice in (["-p", "work"], ["--config=model_provider=own"], ['-cmodel_provider="own"']):
        launch, route = planned("codex", *choice)
        assert route == Route(GATEWAY)
        assert f'model_providers.own.base_url="{PORT}"' in launch.argv


def test_secrets_are_sought_in_the_folder_that_the_client_is_given():
    Path("app").mkdir()
    for argv in (["codex", "-C", "app"], ["opencode", "app"], ["opencode", "run", "--dir=app"]):
        assert planned(*argv)[0].folder == "app"


def test_opencode_names_each_upstream_with_the_key_of_its_launch(monkeypatch):
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", '{"plugin": ["mine"], "model": "a/b"}')
    launch, route = planned("opencode")
    settings = json.loads(launch.variables["OPENCODE_CONFIG_CONTENT"])
    assert (settings["plugin"][0], settings["model"]) == ("mine", "a/b")
    named = {ORIGIN_HEADER: "https://a.example"}
    assert route.target("/v1/x", named | {KEY_HEADER: route.key}) == "https://a.example/v1/x"
    assert route.target("/v1/x", named | {KEY_HEADER: planned("opencode")[1].key}) is None
    assert route.target("/v1/x", named) is None


@pytest.mark.parametrize(
    ("argv", "variable", "cause"),
    [
        (["claude", "--bg"], "", "--bg"),
        (["claude"], "CLAUDE_CODE_USE_BEDROCK", "BEDROCK"),
        (["codex", "--oss"], "", "--oss"),
        (["codex", "-c", "model_provider=amazon-bedrock"], "", "amazon-bedrock"),
        (["claude", "--settings", "{broken"], "", "not valid JSON"),
        (["opencode", "--pure"], "", "--pure"),
        (["gemini"], "", "init gemini"),
    ],
)
def test_a_launch_that_the_proxy_would_break_says_why(monkeypatch, argv, variable, cause):
    monkeypatch.setenv(variable or "UNUSED", "1")
    with pytest.raises(Unroutable, match=cause):
        planned(*argv)
