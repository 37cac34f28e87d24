"""What real clients do with their own tools for writing, after `shellwrap init`."""

import json
import os
from pathlib import Path

import pytest
from clients.drive import drive
from clients.helpers import HOOKS, NAMES, SECRET, init, need, read, tool, write

TEXT = "KEY = '%s'\nDEBUG = True\n"


def patch(lines):
    text = json.dumps(f"*** Begin Patch\n{lines}\n*** End Patch")
    return tool("exec", f"text(await tools.apply_patch({text}))")


def overwrite(client, text):
    path, added = os.path.abspath("conf.py"), "\n".join(f"+{it}" for it in text.splitlines())
    return {
        "claude": tool("Write", {"file_path": path, "content": text}),
        "codex": patch(f"*** Add File: conf.py\n{added}"),
        "gemini": tool("write_file", {"file_path": path, "content": text}),
        "opencode": tool("write", {"filePath": path, "content": text}),
    }[client]


def edit(client):
    path = os.path.abspath("conf.py")
    change = {"file_path": path, "old_string": "True", "new_string": "False"}
    return {
        "claude": tool("Edit", change),
        "codex": patch("*** Update File: conf.py\n@@\n-DEBUG = True\n+DEBUG = False"),
        "gemini": tool("replace", change | {"instruction": "turn it off"}),
        "opencode": tool("edit", {"filePath": path, "oldString": "True", "newString": "False"}),
    }[client]


@pytest.mark.parametrize("client", NAMES)
def test_a_mask_is_not_written_back_and_an_edit_shows_no_secret(client):
    need(client)
    write(".env", f"API_KEY={SECRET}\n")
    write("conf.py", TEXT % SECRET)
    init(client)
    steps = {
        "read": read(client, "conf.py"),
        "overwrite": overwrite(client, TEXT % "[masked: API_KEY]"),
        "edit": edit(client),
    }
    got = drive(client, steps, *[HOOKS] * (client == "codex"))
    assert "real value would be lost" in got["overwrite"]["result"]
    assert Path("conf.py").read_text() == (TEXT % SECRET).replace("True", "False")
    assert SECRET not in json.dumps(got)
