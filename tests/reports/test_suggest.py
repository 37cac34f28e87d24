import tomllib
from pathlib import Path

import pytest
from support import call, run_id, shell
from transcripts import Claude, noise

from shellwrap.store.ledger import Entry, record


@pytest.fixture
def session(project):
    Path(".git").mkdir()
    return Claude(cwd=project.resolve())


def suggest(session, *options):
    session.save(Path.home() / ".claude/projects/p/a.jsonl")
    done = call("shellwrap", "suggest", *options)
    assert done.returncode == 0, done.stdout
    return done.stdout.decode()


def script(name, body):
    Path(name).write_text(f"#!/bin/sh\n{body}\n")
    Path(name).chmod(0o755)


def test_the_fragment_drops_a_commands_chatter(session):
    script("deploy.sh", "seq -f 'uploading part %g' 300; echo 'release 7 is live'")
    text = suggest(session.shell("./deploy.sh prod", call("./deploy.sh").stdout.decode()))
    assert not Path(".shellwrap.toml").exists()
    assert b"uploading" in shell("./deploy.sh").stdout
    Path(".shellwrap.toml").write_text(text)
    shown = shell("./deploy.sh").stdout
    assert b"release 7 is live" in shown and b"uploading" not in shown
    assert "drop" not in suggest(session)


def test_failures_and_file_contents_are_never_dropped(session):
    session.shell("./check", noise("ERROR:", 300) + "end\n")
    session.shell("./fail", noise("step", 300) + "end\n", 1)
    session.shell("./prefixed", noise("job", 300) + "job failed to upload\nend\n")
    session.shell("cat a.py", noise("import", 300) + "end\n").shell(
        "git show HEAD:b.py", noise("from", 300) + "end"
    )
    assert tomllib.loads(suggest(session)) == {}


def test_the_fragment_ends_a_regretted_cut(session):
    script("table", "seq 900")
    for _ in range(2):
        call("shellwrap", "recall", run_id(shell("./table").stdout))
    Path(".shellwrap.toml").write_text(suggest(session))
    assert shell("./table").stdout == call("seq", "900").stdout
    assert "budget" not in suggest(session)


def test_a_regretted_profile_gets_a_larger_budget(session):
    for project, profile in [(session.cwd, "pytest"), ("/elsewhere", "make")] * 2:
        record(Entry("run", "x", project=project, profile=profile, run_id="r", raw=5200, shown=9))
        record(Entry("recall", "", project=project, run_id="r", shown=5000))
    assert tomllib.loads(suggest(session)) == {"profiles": {"pytest": {"budget": 6500}}}


def test_generated_folders_that_searches_sweep_are_skipped(session):
    session.shell("grep -rn item .", noise("./tests/fixtures/a.json:1:", 200) + "./app.py:1:item")
    session.shell("grep -rn item web/testdata", noise("web/testdata/a.json:1:", 200))
    assert tomllib.loads(suggest(session)) == {"read": {"skip": ["tests/fixtures/**"]}}


def test_instructions_name_the_worst_files_masked(session):
    Path(".env").write_text("API_KEY=from-the-dotenv\n")
    session.read(f"{session.cwd}/src/from-the-dotenv\n.py", noise("x", 1000))
    assert suggest(session, "--agents") == (
        "- Search first, then read only the lines needed. Above all: `src/[masked: API_KEY] .py`.\n"
    )
    assert tomllib.loads(suggest(session)) == {}


def test_other_repositories_do_not_count(session):
    session.cwd += "-other"
    assert "Nothing to suggest" in suggest(session.read("big.py", noise("x", 1000)))
