"""Set-up that the tests of clients share."""

import json
import os
import shutil
from pathlib import Path

import pytest
from clients.drive import missing
from support import call

NAMES = ["claude", "codex", "gemini", "opencode"]
SECRET = "plum7431zebra"
DIRECT = "--model=gpt-5.5"  # the one Codex model that calls its shell tool without a script
HOOKS = "--dangerously-bypass-hook-trust"


def need(client, *programs):
    absent = [f"{program} is missing" for program in programs if not shutil.which(program)]
    if reason := missing(client) or ", ".join(absent):
        pytest.skip(reason)


def init(*arguments, status=0):
    done = call("shellwrap", "init", *arguments)
    assert done.returncode == status, done.stdout.decode()[-500:]
    return done.stdout.decode()


def write(path, content):
    path = Path(path).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, indent=2)
    path.write_bytes(text.encode())
    return path


def snapshot():
    """Every file of the user's, at home and in the project."""
    paths = [path for folder in (Path.home(), Path.cwd()) for path in folder.rglob("*")]
    return {
        path: path.read_bytes()
        for path in paths
        if path.is_file() and ".local" not in path.parts and path.name != "shellwrap-prefix"
    }


def tool(name, given, **more):
    return {"tool": name, "input": given, **more}


def say(text="finished"):
    return tool("", text)


def shell(client, command, **more):
    return {
        "claude": tool("Bash", {"command": command, **more}),
        "codex": tool("exec_command", {"cmd": command, **more}),
        "gemini": tool("run_shell_command", {"command": command, **more}),
        "opencode": tool("bash", {"command": command, "description": "step", **more}),
    }[client]


def read(client, name, lines=0):
    """Codex has no tool of its own for this."""
    path = os.path.abspath(name)
    limit, span = ({"offset": 1, "limit": lines}, {"end_line": lines}) if lines else ({}, {})
    return {
        "claude": tool("Read", {"file_path": path, **limit}),
        "codex": shell("codex", f"head -n {lines} {path}" if lines else f"cat {path}"),
        "gemini": tool("read_file", {"file_path": path, **span}),
        "opencode": tool("read", {"filePath": path, **limit}),
    }[client]


def search(client, pattern, path="."):
    return {
        "claude": tool("Grep", {"pattern": pattern, "path": path, "output_mode": "content"}),
        "codex": shell("codex", f"grep -rn {pattern} {path}"),
        "gemini": tool("grep_search", {"pattern": pattern, "dir_path": path}),
        "opencode": tool("grep", {"pattern": pattern, "path": path}),
    }[client]
