import json
import tomllib
from pathlib import Path

import pytest
from support import call
from transcripts import Claude, Codex, report

from shellwrap.config.settings import user_file
from shellwrap.history.models import model_named
from shellwrap.reports.replay.turns import Turn
from shellwrap.reports.script import MAX_CALLS
from shellwrap.reports.what_if import Conversation, Sample

PASSES = "".join(f"tests/test_a.py::test_case_{n} PASSED\n" for n in range(600))
SUITE = PASSES + "===== 600 passed in 1.00s =====\n"


def growing(calls, step, cwd="/project"):
    session = Claude(cwd=cwd).prompt()
    for n in range(calls):
        session.shell(f"echo {n}", str(n), write=step, read=20_000 + n * step)
    return session


def test_each_model_is_billed_at_its_own_prices():
    session = Claude()
    for session.model in ("claude-opus-5-5", "claude-haiku-4-5", "home-grown"):
        session.reply(fresh=0, write=0, read=1_000_000, output=0)
    found = report("audit", session.save())
    assert (found["cost"]["dollars"], found["cost"]["unpriced"]) == (0.3, 25_000)
    Path(user_file()).parent.mkdir(parents=True)
    Path(user_file()).write_text("[prices.home-grown]\ncache_read = 0.5\n")
    assert report("audit", session.save())["cost"]["unpriced"] == 500_000


@pytest.mark.parametrize(("client", "name"), [(Claude, "claude"), (Codex, "codex")])
def test_shaping_lowers_the_bill_and_a_recall_takes_that_back(client, name, tmp_path):
    def levers(typed):
        session = client().shell("true", "").shell("pytest -v", SUITE).shell(typed, "").reply()
        return report("audit", session.save())["what_if"]

    unused, used = levers("git status"), levers("pytest -k test_case_300")
    for lever in ("shell", "wrap"):
        assert unused[lever]["saved"] > 0.05 > 0 > used[lever]["saved"]
        assert (unused[lever]["extra_calls"], used[lever]["extra_calls"]) == (0, 1)
    assert unused["command"].endswith(name) and used["command"] is None
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["session.jsonl"]


def test_a_window_is_advised_only_where_it_pays_and_with_its_price(project):
    short = report("audit", growing(10, 1000).save())["what_if"]["window"]
    assert (short["saved"], short["tokens"], short["command"]) == (0, None, None)
    Path(".git").mkdir()
    path = growing(150, 4000, project.resolve()).save()
    window = (found := report("audit", path)["what_if"])["window"]
    command = f"shellwrap init claude --window {window['tokens'] // 1000}k"
    assert window["saved"] > 0.3 and window["summaries"] > 0 and found["command"] == command
    shown = " ".join(call("shellwrap", "audit", str(path)).stdout.decode().split())
    advice = call("shellwrap", "suggest", str(path)).stdout.decode()
    assert shown.startswith("1 session cost $") and f"Run: {command}" in shown
    assert command in advice and tomllib.loads(advice) == {}
    assert all(f"{window['summaries']} more summaries" in text for text in (shown, advice))


def test_with_no_sessions_every_lever_saves_nothing():
    found = json.loads(call("shellwrap", "audit", "--json").stdout)["what_if"]
    assert [found[lever]["saved"] for lever in ("shell", "wrap", "window")] == [0, 0, 0]


def test_only_the_latest_conversations_are_replayed():
    sample, turns = Sample(), [Turn(0, True, [], [], 1, 1)] * (MAX_CALLS // 2)
    for name in "abc":
        sample.add(Conversation(name, model_named(""), False, turns))
    assert [conversation.client for conversation in sample.latest()] == ["b", "c"]


def test_a_result_is_charged_for_as_long_as_its_context_lasts():
    def saved(calls):
        session = Claude().shell("pytest -v", SUITE)
        for _ in range(calls):
            session.prompt().reply()
        found = report("audit", session.save())
        return found["what_if"]["shell"]["saved"]

    assert saved(1500) == pytest.approx(saved(900), rel=0.2)
