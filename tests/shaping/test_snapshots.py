"""The exact text shown for each recording. `UPDATE_SNAPSHOTS=1 pytest` rewrites the snapshots."""

import os
from pathlib import Path

import pytest

import shellwrap
from shellwrap.config import profiles

HERE = Path(__file__).parent
TOOLS = sorted([*HERE.parents[1].glob("profiles/*.toml"), *HERE.glob("recorded/*.toml")])
RUNS = {path.stem: runs for path in TOOLS if (runs := profiles.read_shipped(path).get("examples"))}
RUNS |= {
    path.stem: [{"command": "./ci.sh", "exit": 1, "output": path.read_text(encoding="utf-8")}]
    for path in sorted(HERE.glob("logs/*.log"))
}


def transcript(run):
    given = {"command": run["command"], "exit_code": run["exit"]}
    shown = shellwrap.shape(run["output"].encode(), store=False, **given)
    return f"$ {run['command']}\n".encode() + shown.data


@pytest.mark.parametrize("name", RUNS)
def test_the_shown_text_is_as_recorded(name):
    snapshot, shown = HERE / "snapshots" / f"{name}.txt", b"\n".join(map(transcript, RUNS[name]))
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_bytes(shown)
    assert shown.decode() == snapshot.read_bytes().decode()
