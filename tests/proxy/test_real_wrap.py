"""The real clients through `wrap`, against a provider that checks thinking."""

import base64
import json
import re
from pathlib import Path

import pytest
from clients.drive import KEY, PROMPT
from clients.helpers import HOOKS, init, need, read, shell, tool, write
from proxy.helpers import SECRET, build_log
from proxy.wrapped import URL, drive

CLIENTS = ["claude", "codex", "opencode"]
FULL = 990_000  # tokens of usage, which make each client compact
CLOSING = re.compile(r"(?m)^shellwrap: \d+ calls? billed.*\n\Z")
PATIENT = {"codex": {"yield_time_ms": 30_000}}
ARGUMENTS = {
    "claude": [],
    "codex": [HOOKS, "--enable=multi_agent_v2"],
    "opencode": ["--model=anthropic/claude-opus-5-5"],
}


@pytest.fixture(autouse=True)
def files(monkeypatch):
    write(".env", f"API_TOKEN={SECRET}\n")
    write("notes.txt", f"The token is {SECRET}.\n")
    for name in ("first", "helper", "late", "resumed"):
        write(f"{name}.log", build_log(name, 300))
    write("pytest", '#!/bin/sh\ncat "$2.log"\n').chmod(0o755)


def run_tests(client, name):
    return shell(client, f"./pytest -v {name}")


def subagent(client):
    task = {"description": "look", "prompt": "Run the tests."}
    if client == "codex":  # it runs beside its parent, which waits
        task = {"task_name": "look", "message": "Run the tests.", "fork_turns": "all"}
        return {"start": tool("collaboration.spawn_agent", task)}
    if client == "claude":
        task |= {"subagent_type": "general-purpose", "run_in_background": False}
        return {"start": tool("Agent", task)}
    return {"start": tool("task", task | {"subagent_type": "general"})}


def is_shaped_once(text):
    ids = set(re.findall(r"shellwrap recall (\w+)", text))
    return len(ids) == 1 and "41 == 42" in text and "test_case_150" not in text


@pytest.mark.parametrize("route", ["alone", "beside the shell route"])
@pytest.mark.parametrize("client", CLIENTS)
def test_a_session_with_a_subagent_a_compaction_and_a_resume(client, route):
    need(client, "ip", "setpriv")
    if route != "alone":
        init(client)
    session = {
        "first": run_tests(client, "first"),
        "recall": shell(client, "shellwrap recall RUN_ID --grep case_150"),
        "secret": read(client, "notes.txt"),
        **subagent(client),
        "helper": run_tests(client, "helper") | {"by_helper": True},
        "end": shell(client, "touch helped") | {"by_helper": True},
        "wait": shell(client, "until [ -e helped ]; do sleep 0.1; done", **PATIENT.get(client, {})),
        "fill": shell(client, "true") | {"tokens": FULL},
        "late": run_tests(client, "late"),
        "last": shell(client, "echo last"),
    }
    resume = {
        "resumed": run_tests(client, "resumed"),
        "search": shell(client, "shellwrap recall --grep first.py::test_case_151"),
    }
    run = drive(client, session, resume, arguments=ARGUMENTS[client])
    got = {name: step.get("result", "") for name, step in run.steps.items()}
    for name in ("first", "helper", "late", "resumed"):
        assert is_shaped_once(got[name]), (name, got[name], run.outputs)
    assert "test_case_150 PASSED" in got["recall"]
    assert "test_case_151 PASSED" in got["search"]
    assert "[masked" in got["secret"]
    assert SECRET not in run.text
    assert not any(request["is_unbound"] for request in run.requests)
    last = json.dumps(run.requests[-1]["body"])
    assert "test_late.py" in last, "it did not resume"
    assert "./pytest -v first" not in last.partition("--grep first")[0], "it did not compact"
    assert ('"signature"' in last) == (client != "codex")
    assert all(map(CLOSING.search, run.outputs)), run.outputs
    is_bound = client != "codex" and route == "alone"  # else we changed nothing that it signed
    assert ("resume through shellwrap" in run.outputs[0]) == is_bound


@pytest.mark.parametrize("client", ["claude", "opencode"])
def test_a_conversation_that_began_without_us_keeps_its_thinking(client):
    need(client, "ip", "setpriv")
    launches = [{name: run_tests(client, name)} for name in ("first", "resumed")]
    run = drive(client, *launches, arguments=ARGUMENTS[client], first_without_us=True)
    assert is_shaped_once(run.steps["resumed"]["result"])
    assert "test_first.py::test_case_150" in json.dumps(run.requests[-1]["body"])
    assert not any(request["is_unbound"] for request in run.requests)


@pytest.mark.parametrize("client", CLIENTS)
def test_recall_needs_no_permission_and_a_mask_is_not_written_back(client):
    need(client, "ip", "setpriv")
    path, text = str(Path("notes.txt").absolute()), "The token is [masked: API_TOKEN].\n"
    steps = {"read": read(client, "notes.txt"), "recall": shell(client, "shellwrap recall 0")}
    if client == "claude":
        steps["write"] = tool("Write", {"file_path": path, "content": text})
    elif client == "opencode":
        write("opencode.json", {"$schema": "x", "permission": {"bash": "ask"}})
        steps["write"] = tool("write", {"filePath": path, "content": text})
    flags = ["--permission-mode=acceptEdits"] * (client == "claude")
    run = drive(client, steps, arguments=flags, allow_all=False)
    assert "shellwrap: " in run.steps["recall"]["result"]
    assert SECRET in Path(path).read_text()
    if "write" in steps:
        assert "mask" in run.steps["write"]["result"]
    else:
        assert re.search(r"\[masked[^]]*write", run.steps["read"]["result"])


def token(**claims):
    parts = [json.dumps(part).encode() for part in ({"alg": "none"}, claims, "made-up")]
    return b".".join(base64.urlsafe_b64encode(part).rstrip(b"=") for part in parts).decode()


LOGIN = token(exp=4e9, **{"https://api.openai.com/auth": {"chatgpt_account_id": "account"}})
ON_GATEWAY = json.dumps({"env": {"ANTHROPIC_BASE_URL": f"{URL}/team"}})
CODEX = ["exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox"]
CLAUDE = ["-p", PROMPT, "--allowedTools=Bash"]
SET_UPS = {
    "claude, a gateway in the user's settings": {
        "arguments": CLAUDE,
        "files": {"~/.claude/settings.json": ON_GATEWAY},
        "path": "/team/v1/messages",
    },
    "claude, a gateway in a --settings file": {
        "arguments": [*CLAUDE, "--settings", "own.json"],
        "files": {"own.json": ON_GATEWAY},
        "path": "/team/v1/messages",
    },
    "claude, a subscription": {
        "arguments": CLAUDE,
        "wrap": ["--upstream", URL],
        "variables": {"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": LOGIN},
        "path": "/v1/messages",
        "key": LOGIN,
    },
    "codex, its own provider with a key": {
        "arguments": ["-c", "model_verbosity=low", *CODEX, "-c", "model_verbosity=high", PROMPT],
        "files": {"~/.codex/config.toml": f'openai_base_url = "{URL}/team/v1"\n'},
        "variables": {"CODEX_API_KEY": KEY},
        "path": "/team/v1/responses",
    },
    "codex, a subscription": {
        "arguments": [*CODEX, PROMPT],
        "wrap": ["--upstream", f"{URL}/backend-api/codex"],
        "files": {
            "~/.codex/config.toml": f'chatgpt_base_url = "{URL}/backend-api"\n',
            "~/.codex/auth.json": json.dumps(
                {
                    "tokens": dict.fromkeys(["id_token", "access_token", "refresh_token"], LOGIN)
                    | {"account_id": "account"},
                    "last_refresh": "2099-01-01T00:00:00Z",
                }
            ),
        },
        "path": "/backend-api/codex/responses",
        "key": LOGIN,
    },
    "opencode, a custom provider of Chat Completions": {
        "arguments": ["run", "--auto", "--model=own/model", PROMPT],
        "files": {
            "opencode.json": json.dumps(
                {
                    "$schema": "x",
                    "provider": {
                        "own": {
                            "npm": "@ai-sdk/openai-compatible",
                            "options": {"baseURL": f"{URL}/team", "apiKey": KEY},
                            "models": {"model": {}},
                        }
                    },
                }
            )
        },
        "path": "/team/chat/completions",
    },
    "opencode, a subscription": {
        "arguments": ["run", "--auto", "--model=openai/gpt-5.5", PROMPT],
        "wrap": ["--upstream", URL],
        "files": {
            "~/.local/share/opencode/auth.json": json.dumps(
                {
                    "openai": {
                        "type": "oauth",
                        "access": LOGIN,
                        "refresh": "x",
                        "expires": 4 * 10**12,
                    }
                }
            )
        },
        "path": "/backend-api/codex/responses",
        "key": LOGIN,
    },
}


@pytest.mark.parametrize("name", SET_UPS)
def test_a_gateway_provider_or_login_keeps_working_and_no_file_of_its_changes(name):
    client, options = name.partition(",")[0], dict(SET_UPS[name])
    need(client, "ip", "setpriv")
    path, key = options.pop("path"), options.pop("key", KEY)
    run = drive(client, {"first": run_tests(client, "first")}, wired=False, **options)
    assert CLOSING.search(run.outputs[0]), run.outputs[0]
    last = [request for request in run.requests if request["path"].startswith(path)][-1]
    assert is_shaped_once(json.dumps(last["body"]))
    assert key in str(last["headers"])
    assert not any(name.startswith("x-shellwrap") for name in last["headers"])
    for file, text in options.get("files", {}).items():
        now = Path(file).expanduser().read_text()
        assert re.sub(r"http://127.0.0.1:\d+", URL, now).startswith(text)
