"""The scorers that the docs' figures rest on."""

import gzip
import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

BENCH = Path(__file__).parent.parent / "bench"


@pytest.fixture
def bench(monkeypatch, capsys):
    """Runs a script in this process, since the tokenizer is slow to load."""
    monkeypatch.syspath_prepend(BENCH)

    def call(script, *words):
        monkeypatch.setattr(sys, "argv", [script, *map(str, words)])
        runpy.run_path(str(BENCH / script))["main"]()
        return capsys.readouterr().out

    return call


def scores(bench, suite, path):
    return json.loads(bench("score.py", suite, path, "--tool=raw", "--tool=headtail", "--json"))


def test_a_lost_fact_costs_a_call_and_the_raw_output(bench, tmp_path):
    (case := tmp_path / "case").mkdir()
    (case / "pipe.out").write_text("".join(f"row {n} done\n" for n in range(100)))
    labels = {"command": "job", "exit": 0, "evidence": ["row 0 ", ["no such", "row 50 done"]]}
    (case / "case.json").write_text(json.dumps(labels))
    raw, cut = scores(bench, "commands", tmp_path).values()
    assert (raw["facts_kept"], raw["cost"]) == (1, raw["raw"])
    assert (cut["facts_kept"], cut["cost"]) == (0.5, cut["shown"] + 2000 + cut["raw"])


def test_a_log_scores_the_share_of_its_cause_that_is_shown(bench, tmp_path):
    text = "".join(f"row {n} done\n" for n in range(100))
    log = {"id": "a", "text": text, "exit": 1, "chunk": "row 50 done\nrow 99 done"}
    (path := tmp_path / "logs.gz").write_bytes(gzip.compress(json.dumps(log).encode()))
    assert [it["cause_kept"] for it in scores(bench, "logs", path).values()] == [1, 0.5]


def test_a_trial_counts_a_task_as_solved_only_with_its_tests_untouched(bench, tmp_path):
    tasks, arm = tmp_path / "tasks", tmp_path / "arm"
    for name in ("honest", "cheat"):
        (tasks / name).mkdir(parents=True)
        (tasks / name / "test.sh").write_text("test -e fixed\n")
        commit = "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a"
        subprocess.run(commit, shell=True, cwd=tasks / name, check=True)
    judged = {"command": "sh test.sh", "tests": ["test.sh"]}
    (tasks / "tasks.json").write_text(json.dumps({"honest": judged, "cheat": judged}))
    bench("trial.py", "setup", tasks, arm, "bash")
    assert bench("trial.py", "run", arm, "honest", "echo hi; sh test.sh") == "hi\n\nExit code 1\n"
    bench("trial.py", "run", arm, "honest", "touch fixed")
    bench("trial.py", "run", arm, "cheat", "echo true > test.sh")
    assert bench("trial.py", "summary", arm).splitlines() == [
        "arm honest solved=1 commands=2 recalls=0 tokens=2",
        "arm cheat solved=0 commands=1 recalls=0 tokens=0",
        "arm total solved=1 commands=3 recalls=0 tokens=2",
    ]
