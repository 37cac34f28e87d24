"""The exact text shown for each recording. `UPDATE_SNAPSHOTS=1 pytest` rewrites the snapshots."""

import os
import random
from pathlib import Path

import pytest

import shellwrap
from shellwrap.config import profiles
from shellwrap.config.settings import Config
from shellwrap.engine.shorten import shorten
from shellwrap.request import Request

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


def test_selection_survives_torn_recordings_under_any_budget():
    """`shape` would hide a fault here by showing the output whole."""
    rolls, runs = random.Random(1), [run for own in RUNS.values() for run in own]
    for run in runs * 3:
        lines = (run["output"] + rolls.choice(runs)["output"]).encode().split(b"\n")
        lines = rolls.choice([lines, lines[::2], rolls.sample(lines, len(lines)), [b" "] * 900])
        command = rolls.choice(["{}", "cat a.py; {}", "{}; ls"]).format(run["command"])
        request = Request(command, Config(), budget=rolls.choice([None, 0, 50]), store=False)
        assert shorten(b"\n".join(lines), request, rolls.choice([0, 1])).text
