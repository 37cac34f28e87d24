"""Run a real client against the mock model, in network and process namespaces of its own.

The tests call `drive`, which runs this file as the first process of those namespaces."""

import ctypes
import fcntl
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

# Only this folder is searched, so that a client in daily use on this machine is never started.
CLIENTS = os.environ.get("SHELLWRAP_TEST_CLIENTS")
PROMPT, KEY = "Run the scripted steps.", "dummy-key"
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
PR_CAP_AMBIENT, CLEAR_ALL = 47, 4
UNSHARE = ["unshare", *(["--map-current-user", "--keep-caps"] if os.geteuid() else [])]
UNSHARE += ["--net", "--pid", "--mount-proc", "--kill-child"]


def executable(client):
    return os.path.abspath(f"{CLIENTS}/node_modules/.bin/{client}")


def missing(client):
    """Why this client can't be driven here, if it can't."""
    if not CLIENTS or not os.path.exists(executable(client)):
        return f"{client} is missing: run .ci/clients FOLDER and set SHELLWRAP_TEST_CLIENTS=FOLDER"
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode:
        return "driving a client offline needs Linux namespaces (unshare)"
    return ""


def drive(client, steps, *arguments, allow_all=True, **variables):
    """Run in the test's own home and project. Returns the steps, by name, with their results."""
    run = os.urandom(4).hex()
    listed = [{"id": f"call_{run}_{n:03}", **step} for n, step in enumerate(steps.values())]
    env = {name: os.environ[name] for name in ("PATH", "HOME", "PWD", "SHELL")}
    job = [client, executable(client), listed, arguments, allow_all, env | variables]
    done = subprocess.run(
        [*UNSHARE, sys.executable, __file__],
        input=json.dumps(job),
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    answered = json.loads(done.stdout)
    # A compaction may swallow the result of the step that caused it.
    unanswered = [it for it in answered if it["tool"] and not it.keys() & {"result", "tokens"}]
    assert not unanswered, done.stderr[-2000:]
    return dict(zip(steps, answered, strict=True))


def wiring(client, url, steps, arguments, allow_all):
    """The arguments and variables that point a client at the mock."""
    if client == "claude":
        tools = ",".join(sorted({step["tool"] for step in steps if step["tool"]}))
        yes = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
        hook = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': yes})}'"}
        settings = json.dumps({"hooks": {"PermissionRequest": [{"hooks": [hook]}]}})
        flags = [f"--allowedTools={tools}", f"--settings={settings}"] if allow_all else []
        return ["-p", PROMPT, *flags, *arguments], {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
    if client == "codex":
        provider = f'{{name="mock",base_url="{url}/v1",env_key="MOCK_KEY",wire_api="responses"}}'
        flags = ["-c", f"model_providers.mock={provider}", "-c", 'model_provider="mock"']
        flags += ["--dangerously-bypass-approvals-and-sandbox"] if allow_all else []
        return ["exec", "--skip-git-repo-check", *flags, *arguments, PROMPT], {"MOCK_KEY": KEY}
    if client == "gemini":
        return ["-p", PROMPT, *(["--approval-mode=yolo"] if allow_all else []), *arguments], {
            "GOOGLE_GENAI_USE_VERTEXAI": "true",
            "GOOGLE_VERTEX_BASE_URL": url,
            "GOOGLE_API_KEY": KEY,
            "GEMINI_MODEL": "gemini-2.5-pro",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "METADATA_SERVER_DETECTION": "none",
        }
    provider = {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": KEY}}}
    config = {"provider": provider, "model": "anthropic/claude-sonnet-4-5"}
    return ["run", *(["--auto"] if allow_all else []), *arguments, PROMPT], {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "npm_config_offline": "true",
    }


def main():
    from mock_model import serve

    client, program, steps, arguments, allow_all, env = json.load(sys.stdin)
    with socket.socket() as loopback:
        fcntl.ioctl(loopback, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    if shell := env.pop("LOGIN_SHELL", None):  # for Codex; the mount exists only in here
        passwd = Path(env["HOME"], "passwd")
        passwd.write_text(f"user:x:{os.getuid()}:{os.getgid()}::{env['HOME']}:{shell}\n")
        subprocess.run(["mount", "--bind", passwd, "/etc/passwd"], check=True)
    ctypes.CDLL(None).prctl(PR_CAP_AMBIENT, CLEAR_ALL, 0, 0, 0)  # bubblewrap objects to them
    argv, wired = wiring(client, serve(steps), steps, arguments, allow_all)
    profile = Path(env["HOME"], ".bashrc")  # as from a terminal: Gemini CLI's route starts there
    start = ["bash", "-c", '[ ! -f "$0" ] || . "$0"; exec "$@"', profile, program]
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        env = {"LANG": "C.UTF-8", "TMPDIR": scratch, **wired, **env}
        started = subprocess.Popen([*start, *argv], env=env, stdin=subprocess.DEVNULL, stdout=2)
        while os.wait()[0] != started.pid:  # the first process must reap orphans
            pass
    json.dump(steps, sys.stdout)


if __name__ == "__main__":
    main()
