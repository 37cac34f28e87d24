import os
import random
import resource
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from outputs import joined, recalled, shown_for
from support import call, run_id, shell

import shellwrap
from shellwrap.cli import app
from shellwrap.request import Reader
from shellwrap.store import bounds, folder, ledger, runs
from shellwrap.store.memory import Memory

ROWS = joined(range(1, 3001))


def files(root):
    return [path for path in root.rglob("*") if path.is_file()]


def age(paths, days):
    for path in paths:
        os.utime(path, (time.time() - days * bounds.DAY,) * 2)


def test_only_the_owner_can_read_it_and_it_names_its_format(monkeypatch):
    monkeypatch.setenv("SHELLWRAP_SESSION", "me")
    shell("seq 3000", umask=0)
    home = Path.home() / ".local/state/shellwrap"
    assert {path.name for path in home.glob("v1/[a-z]*")} <= set(bounds.LIMITS)
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [home, *home.rglob("*")])


def test_a_store_of_another_format_is_left_alone(store):
    other = store.parent / "v2/runs/123"
    other.parent.mkdir(parents=True)
    other.write_text("newer")
    age([other], 400)
    shellwrap.shape(ROWS)
    assert runs.find("123") is None and bounds.purge() == 1 and other.read_text() == "newer"


def test_parallel_runs_each_recall_their_own(store):
    names = [*"abcd", *"aaaa"]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda name: shell(f"seq -f '{name}%g' 3000"), names))
    for name, result in zip(names, results, strict=True):
        whole = joined(f"{name}{n}" for n in range(1, 3001))
        assert recalled(run_id(result.stdout), everything=True) == whole
    assert len(list(ledger.entries())) >= 8 and not list(store.rglob("*.part"))


def test_readers_who_saw_different_parts_each_get_their_gaps(store):
    tight = shown_for("./job", ROWS, budget=0)
    shown_for("sed -n 1,3000p f", ROWS, reader=Reader(cap=5000))
    assert b"\n20\n" not in tight and b"\n20\n" in recalled(run_id(tight))


def test_without_a_home_it_falls_back_to_the_temporary_folder(monkeypatch):
    monkeypatch.setenv("HOME", "/dev/null/none")
    stored = run_id(shell("seq 3000").stdout)
    assert Path(os.environ["TMPDIR"], f"shellwrap-{os.getuid()}/v1/runs", stored).exists()
    monkeypatch.setenv("HOME", os.getcwd())
    assert call("shellwrap", "recall", stored, "--lines", "1500").stdout == b"1500\n"


@pytest.mark.parametrize("count", [3000, 200_000])
def test_with_nowhere_to_store_nothing_is_left_out(count, store, monkeypatch):
    monkeypatch.setenv("SHELLWRAP_HOME", "/dev/null/none")
    os.mkdir("planted")
    os.symlink(os.path.abspath("planted"), f"{os.environ['TMPDIR']}/shellwrap-{os.getuid()}")
    reader = Reader(name="me", memory=Memory("me"))
    assert shown_for("./job", joined(range(count)), 1, reader) == joined(range(count))
    assert not files(Path("planted"))


@pytest.mark.parametrize("room, count", [(0, 3000), (5000, 3000), (700_000, 200_000)])
def test_nothing_is_left_out_on_a_disk_that_is_full_or_fills_up(room, count, store):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    environment = os.environ | {"SHELLWRAP_SESSION": "me", "PYTHONDONTWRITEBYTECODE": "1"}
    result = shell(f"seq {count}; exit 4", preexec_fn=limit, env=environment)
    assert (result.stdout, result.returncode) == (joined(range(1, count + 1)), 4)
    assert not list(store.rglob("*.part"))


def test_past_the_cap_of_one_run_the_markers_say_so(store, monkeypatch):
    monkeypatch.setattr(runs, "MAX_RUN", 700_000)
    shown = shown_for("./job", joined(["123456"] * 300_000 + ["finished"]))
    assert b"not stored past line 100000" in shown and b"finished\n" in shown
    assert b"cap kept, to line 100000" in shown.splitlines()[-1]
    assert sum(path.stat().st_size for path in files(store / "runs")) < 701_000


@pytest.mark.parametrize("part", bounds.LIMITS)
def test_old_files_go_even_if_no_output_is_ever_cut(part, store):
    shell("seq 3000", env=os.environ | {"SHELLWRAP_SESSION": "me"})
    folder.writable(part)
    old, young = store / part / "old", store / part / "young"
    days = bounds.LIMITS[part][0] / bounds.DAY
    for path, change in ((old, 1), (young, -1)):
        path.write_text("x")
        age([path], days + change)
    age([store / ".pruned"], 1)
    shell("true")
    assert young.exists() and not old.exists()


@pytest.mark.parametrize("part", bounds.LIMITS)
@pytest.mark.parametrize("room, most", [(35_000, 100), (10**9, 3)])
def test_the_oldest_files_go_when_there_are_too_many(part, room, most, store, monkeypatch):
    monkeypatch.setitem(bounds.LIMITS, part, (bounds.DAY, room))
    monkeypatch.setattr(bounds, "MAX_FILES", most)
    place = Path(folder.writable(part))
    for number in range(9):
        (place / str(number)).write_bytes(bytes(10_000))
        age([place / str(number)], number / 100)
    bounds.prune_sometimes(str(store))
    assert sorted(os.listdir(place)) == ["0", "1", "2"]


def test_a_run_that_is_recalled_lives_longer(store):
    used, unused = (run_id(shellwrap.shape(data).data) for data in (ROWS, ROWS + b"more\n"))
    age(files(store), 8)
    recalled(used)
    assert runs.find(used) and not runs.find(unused)


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[::-1]]
)
def test_damaged_files_do_no_harm(damage, store, monkeypatch):
    monkeypatch.setenv("SHELLWRAP_SESSION", "me")
    Path(".shellwrap.toml").write_text("[output]\nhead = 3\n[limits]\nmax_steps = 99\n")
    before = shell("seq 3000").stdout
    for path in files(store):
        path.write_bytes(damage(path.read_bytes()))
    assert call("shellwrap", "recall", run_id(before)).returncode == 0
    assert shell("seq 3000").stdout == before
    assert b"\n1500\n" in recalled(run_id(before))
    assert call("shellwrap", "stats").returncode == 0


def test_a_purge_during_a_run_loses_no_output(store):
    result = shell(f"seq 200000; until rm {store}/runs/.*.part 2>/dev/null; do sleep 0.05; done")
    assert result.stdout == joined(range(1, 200_001)) or b"\n99999\n" in recalled(
        run_id(result.stdout)
    )


def test_no_secret_reaches_any_file(store, monkeypatch):
    monkeypatch.setenv("SHELLWRAP_SESSION", "me")
    Path(".env").write_text("KEY=plum7431zebra\n")
    shell('. ./.env; seq 2000; echo "FAILED t_$KEY"; seq 90000; : plum7431zebra; exit 1')
    shell("API_TOKEN=fig9922walrus seq 3000")
    assert len(files(store / "runs")) == 4
    for path in files(store):
        assert b"plum7431" not in path.read_bytes() and b"fig9922" not in path.read_bytes()


def test_a_replay_writes_nothing(store):
    Path(".shellwrap.toml").write_text("[output]\nhead = 3\n")
    shellwrap.shape(random.Random(1).randbytes(9000) + ROWS, store=False, profile="general")
    assert not store.exists()


def test_purge_empties_every_store(store, monkeypatch, capsys):
    first = run_id(shown_for("./job", ROWS, reader=Reader(memory=Memory("me"))))
    with monkeypatch.context() as sandbox:
        sandbox.setenv("SHELLWRAP_HOME", "/dev/null/none")
        second = run_id(shellwrap.shape(ROWS + b"more\n").data)
    assert app.main(["purge"]) == 0 and "Removed 2 stored runs" in capsys.readouterr().out
    assert not runs.find(first) and not runs.find(second) and not list(ledger.entries())
    assert not files(store / "readers")
