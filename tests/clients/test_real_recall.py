"""With each real client: recall needs no approval, and reaches back past a compaction."""

import os
import re
import shutil
from pathlib import Path

import pytest
from clients.drive import drive
from clients.helpers import HOOKS, NAMES, SECRET, init, need, read, search, shell, write
from support import call

from shellwrap.clients.launch import allow_recall

PASSES = "seq -f 'ok %g - fine' 3000"
ASKING = {  # as a user who approves each command runs them
    "claude": ["--permission-mode=default"],
    "codex": ["--sandbox=workspace-write"],
}
OPENCODE = "~/.config/opencode/opencode.json"
FULL = 990_000  # tokens of usage, which make each client compact
SUMMARY = {"claude": "ran out of context", "codex": "Another language model"}
SUMMARY |= {"gemini": "Thanks for the additional context", "opencode": "<summary>done"}
HINT = "still searchable"


def stored_recall():
    shown = call("shellwrap", "-c", PASSES).stdout.decode()
    return re.findall(r"shellwrap recall \d+", shown)[-1]


def rides(client, recall):
    """OpenCode ends a run at its first question, so each of these needs a run of its own there."""
    commands = [f"{recall} >b", f"{recall} $(touch c); touch a"]
    commands += [f"{recall}; touch e", "shellwrap touch d"] * (client != "opencode")
    steps = {it: shell(client, it) | {"tokens": 1} for it in commands}  # may go unanswered
    return [{name: step} for name, step in steps.items()] if client == "opencode" else [steps]


@pytest.mark.parametrize("client", NAMES)
def test_recall_needs_no_approval_and_nothing_rides_on_it(client):
    need(client, "bwrap")
    write(OPENCODE, {"permission": {"bash": "ask"}})
    init(client)
    recall = stored_recall()
    allowed = {"recall": shell(client, f"{recall} --grep '^ok (50|x) '")}
    for others in [{}] if client == "codex" else rides(client, recall):  # it has no rule of ours
        got = drive(client, allowed | others, *ASKING.get(client, []), allow_all=False)
        assert "ok 50 - fine" in got["recall"]["result"]
    assert not os.listdir()


@pytest.mark.parametrize("client", ["claude", "gemini"])
def test_one_launch_can_recall_without_init(client):
    need(client)
    recall = stored_recall()
    steps = {"recall": shell(client, f"{recall} --lines 50")} | rides(client, recall)[0]
    got = drive(client, steps, *allow_recall(client, {}), *ASKING.get(client, []), allow_all=False)
    assert "ok 50 - fine" in got["recall"]["result"] and not os.listdir()


def test_the_users_own_rule_against_recall_wins():
    need("opencode")
    write(OPENCODE, {"permission": {"bash": {"*": "ask", "shellwrap *": "deny"}}})
    init("opencode")
    got = drive("opencode", {"recall": shell("opencode", stored_recall())}, allow_all=False)
    assert "ok 50 - fine" not in got["recall"]["result"]


def test_claude_finds_us_without_its_hooks_or_a_place_on_the_path():
    need("claude")
    init("claude")
    folders = os.environ["PATH"].split(os.pathsep)
    path = os.pathsep.join(it for it in folders if not os.path.exists(f"{it}/shellwrap"))
    steps = {"recall": shell("claude", f"{stored_recall()} --lines 50")}
    arguments = ['--settings={"disableAllHooks": true}', *ASKING["claude"]]
    got = drive("claude", steps, *arguments, allow_all=False, PATH=path)
    assert "ok 50 - fine" in got["recall"]["result"]


@pytest.mark.parametrize("client", NAMES)
def test_the_window_takes_effect_and_earlier_results_can_still_be_found(client):
    need(client)
    write(".env", f"API_KEY={SECRET}\n")
    write("notes.txt", f"harbour in a file\nharbour key {SECRET}\n")
    has_window, flags = client != "opencode", [HOOKS] * (client == "codex")
    init(client, "--skills", *["--window=120k"] * has_window)
    drive(client, {"other": shell(client, "echo harb''our of another")}, *flags)
    marks = [SUMMARY[client], HINT, "review-excess", "audit-excess"]
    steps = {
        "short": shell(client, "echo harb''our in brief"),
        "read": read(client, "notes.txt"),
        "cut": shell(client, PASSES) | {"tokens": 70_000},
        "fill": shell(client, "true") | {"tokens": 125_000 if has_window else FULL},
        "search": shell(client, "shellwrap recall --grep 'harbour|ok 1500 '"),
    }
    steps = {name: step | {"marks": marks} for name, step in steps.items()}
    if client == "gemini":  # it summarises only what came before the latest prompt
        drive(client, {name: steps.pop(name) for name in ("short", "read")})
        flags = ["--resume=latest"]
    got = drive(client, steps, *flags)
    assert got["fill"]["seen"] == marks[1 if client == "gemini" else 2 :]
    assert got["search"]["seen"][:2] == marks[:2]
    shown = got["search"]["result"]
    parts = ["harbour in brief", "harbour in a file", "harbour key [masked", "ok 1500 - fine"]
    assert [shown.count(part) for part in parts] == [1] * 4, shown
    assert "another" not in shown and SECRET not in shown


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_conversation_is_found_by_its_transcript_alone_and_guarded(client):
    need(client)
    write(".shellwrap.toml", '[read]\ndeny = ["plan.txt"]\n')
    write("plan.txt", "harbour rival\n"), write("notes.txt", "first\nharbour public\n")
    steps = {name: read(client, name) for name in ("plan.txt", "notes.txt")}
    steps["written"] = shell(client, "sleep 1")
    steps["search"] = shell(client, f"{shutil.which('shellwrap')} recall --grep harbour")
    shown = drive(client, steps)["search"]["result"]
    assert "harbour public" in shown and "rival" not in shown
    assert not Path("~/.local/share/shellwrap").expanduser().exists()


@pytest.mark.parametrize("client", ["claude", "gemini", "opencode"])
def test_an_earlier_search_loses_the_lines_of_a_file_that_is_denied_since(client):
    need(client)
    write("docs/plan.txt", "harbour rival\n"), write("docs/notes.txt", "harbour public\n")
    write("rules.toml", '[read]\ndeny = ["docs/plan.txt"]\n')
    init(client)
    steps = {
        "before": search(client, "harb", "docs"),
        "deny": shell(client, "mv rules.toml .shellwrap.toml; sleep 1"),
        "after": shell(client, "shellwrap recall --grep harbour"),
    }
    got = {name: step["result"] for name, step in drive(client, steps).items()}
    assert "rival" in got["before"] and "rival" not in got["after"]
    assert "docs/notes.txt:1:harbour public" in got["after"]
