"""Repeats, re-runs, loops and the limit on steps."""

import os
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import outputs
import pytest
from hypothesis import given
from hypothesis import strategies as st
from outputs import MARKER, joined, recalled, shown_for
from support import call, run_id, shell

import shellwrap
from shellwrap.cli import app
from shellwrap.config.settings import load
from shellwrap.engine.stream import Stream
from shellwrap.request import Reader, Request
from shellwrap.shaping.lines import Why
from shellwrap.store import memory
from shellwrap.store.memory import Memory

LINES = outputs.source(random.Random(1), 120)
FILE = joined(LINES)
WARNING = b"Change your approach"


def read(session, data=FILE):
    return session.shape(data, command="cat f.py").data


def as_reader(name):
    return {"env": os.environ | {"SHELLWRAP_SESSION": name}}


@pytest.fixture(autouse=True)
def file():
    Path("f.py").write_bytes(FILE)


def folded_numbers(shown):
    for line in shown.decode().splitlines():
        if (marker := MARKER.fullmatch(line)) and re.search("shown before|last run", line):
            yield from range(int(marker[1]), int(marker[2] or marker[1]) + 1)


@given(st.integers(0, 10**6), st.lists(st.sampled_from("rrrnneefs"), min_size=4, max_size=14))
def test_every_folded_line_was_shown_to_that_reader_before(seed, actions):
    rng = random.Random(seed)
    lines, seen = outputs.source(rng, 400), [set(), set()]
    readers = [Reader(memory=Memory(), cap=cap) for cap in (30_000, 4_000)]
    for action in actions:
        who, start = rng.randrange(2), rng.randrange(100)
        part = lines[start : start + rng.choice([40, 100, 300])]
        if action == "e":
            lines[rng.randrange(200)] += " # edited"
        elif action == "f":
            readers[who].memory.forget()
            seen[who].clear()
        else:
            printed = (
                [f"{n:6}\t{it}" for n, it in enumerate(part, start)] if action == "n" else part
            )
            command = "./job" if action == "s" else f"sed -n {start + 1},{start + len(part)}p f"
            command = f"cat -n f | {command[:-2]}" if action == "n" else command
            shown = shown_for(command, joined(printed), 0, readers[who], budget=300)
            if action != "s":  # in a report, a marker also spans the routine lines nearby
                assert {part[n - 1] for n in folded_numbers(shown)} <= seen[who]
            seen[who] |= {line for line in part if line.rstrip().encode() in shown}


@given(st.integers(0, 10**6), st.sampled_from([1_500, 30_000]))
def test_every_line_that_a_second_run_folds_was_shown(seed, cap):
    rng, reader, seen = random.Random(seed), Reader(memory=Memory(), cap=cap), set()
    failures = [
        [f"______ test_{word} ______", *(f"E   KeyError: {it}" for it in outputs.source(rng, 6))]
        for word in outputs.WORDS[:8]
    ]
    for _ in range(5):
        lines = [f"t.py::test_{n} PASSED" for n in range(60)]
        lines += [line for failure in failures if rng.random() < 0.7 for line in failure]
        parts = []
        output = Stream(Request("pytest -v", load(), reader), parts.append)
        output.feed(joined([*lines, "=== 5 failed, 60 passed in 1s ==="]))
        output.finish(1)
        assert {
            line.text.rstrip() for line in output.shortened.lines if line.reason is Why.REPEAT
        } <= seen
        seen |= {line.rstrip() for line in b"".join(parts).decode().split("\n")}


def test_a_repeat_names_its_file_and_lines_and_an_edit_shows_in_place():
    session = shellwrap.Session()
    assert read(session) == FILE
    edited = joined([*LINES[:60], "a new line", *LINES[60:]])
    shown = read(session, edited)
    assert joined([*LINES[58:60], "a new line", *LINES[60:62]]) in shown
    assert b"f.py:2-58, as shown before" in shown and len(shown) < len(FILE) / 4
    assert recalled(run_id(shown), everything=True) == edited


def test_asking_again_straight_after_a_fold_gives_everything():
    sizes = [len(shell("cat f.py", **as_reader("me")).stdout) for _ in range(3)]
    assert sizes[0] == sizes[2] == len(FILE) > sizes[1]


def test_no_other_reader_and_no_unnamed_one_loses_a_line():
    for options in ({}, {}, as_reader("me"), as_reader("you")):
        assert shell("cat f.py", **options).stdout == FILE
    assert read(shellwrap.Session()) == read(shellwrap.Session()) == FILE


def test_short_output_is_never_folded():
    session, notes = shellwrap.Session(), joined(f"note {n}" for n in range(20))
    assert read(session, notes) == read(session, notes) == notes


@pytest.mark.parametrize(
    "first",
    [
        "shellwrap cat f.py >copy",
        "shellwrap cat f.py | wc",
        "shellwrap shape --command 'cat f.py' f.py | wc",
        "shellwrap -c 'cat f.py' >copy",
        "shellwrap -c 'cat f.py' | wc",
        "shellwrap -c 'shellwrap shape --command \"cat f.py\" f.py >copy'",
    ],
)
def test_text_that_went_elsewhere_was_never_seen(first):
    call("bash", "-c", f"{first}; true", **as_reader("me"))
    assert shell("cat f.py", **as_reader("me")).stdout == FILE


def test_turned_off_nothing_is_folded():
    shell("cat f.py", **as_reader("me"))
    assert shell("SHELLWRAP=off cat f.py", **as_reader("me")).stdout == FILE


def test_memory_ends_when_it_is_told_to():
    session = shellwrap.Session()
    read(session)
    session.forget()
    assert read(session) == FILE


@pytest.mark.parametrize(
    "pause, is_whole", [(memory.IDLE - 9, False), (memory.IDLE + 9, True), (-99, True)]
)
def test_memory_ends_after_an_idle_time(pause, is_whole, monkeypatch):
    session, now = shellwrap.Session(), time.time()
    read(session)
    monkeypatch.setattr(time, "time", lambda: now + pause)
    assert (read(session) == FILE) == is_whole


@pytest.mark.parametrize("size, full", [(900, False), (20_000, False), (20_000, True)])
def test_memory_ends_after_enough_other_output_of_any_kind(size, full):
    reader, rng = Reader(memory=Memory()), random.Random(2)
    shown_for("cat f.py", FILE, 0, reader)
    for _ in range(4 * memory.HORIZON // size):
        shown_for("cat other", joined(outputs.source(rng, 700))[:size], 0, reader, full=full)
    assert shown_for("cat f.py", FILE, 0, reader) == FILE


def test_a_second_test_run_shows_what_is_new_and_what_still_fails():
    def report(seconds, *names):
        lines = [f"t.py::test_{n} PASSED" for n in range(100)]
        for name in names:
            lines += [
                f"______ test_{name} ______",
                f"E   KeyError: no {name} in <Cart at 0x7f{seconds:08}>",
            ]
            lines += [
                f"E   {name} lacks the {word} of its last order" for word in outputs.WORDS[:12]
            ]
        return joined([*lines, f"=== {len(names)} failed, 100 passed in {seconds}s ==="])

    session = shellwrap.Session()
    session.shape(report(1, "cart", "user"), command="pytest -v", exit_code=1)
    shown = session.shape(report(2, "cart", "shop"), command="pytest -v", exit_code=1).text
    assert "test_cart" in shown and "cart lacks the amber" not in shown
    assert "KeyError: no shop" in shown and "test_user" not in shown
    assert "2 failed, 100 passed in 2s" in shown


def test_parallel_commands_are_all_remembered():
    files = {f"f{n}": joined(outputs.source(random.Random(n), 60)) for n in range(6)}
    for name, data in files.items():
        Path(name).write_bytes(data)
    with ThreadPoolExecutor(6) as pool:
        first = list(pool.map(lambda name: shell(f"cat {name}", **as_reader("me")).stdout, files))
    assert first == list(files.values())
    reader = Reader(memory=Memory("me"))
    assert all(b"shown before" in shown_for(f"cat {it}", files[it], 0, reader) for it in files)


def test_memory_holds_no_text_and_does_not_grow(store):
    reader, rng, sizes = Reader(name="me", memory=Memory("me")), random.Random(3), []
    for step in range(300):
        shown_for(f"cat f{step}", joined(outputs.source(rng, 50)), 1, reader)
        stored = b"".join(path.read_bytes() for path in (store / "readers").iterdir())
        sizes.append(len(stored))
    assert max(sizes[200:]) < 1.1 * max(sizes[:110]) < 100_000
    assert not any(word.encode() in stored for word in outputs.WORDS)


def warns(session, text="error: no such table", command="make", status=2):
    return WARNING in session.shape(text.encode(), command=command, exit_code=status).data


@pytest.mark.parametrize("noise", [0, 9000])
def test_the_same_failure_gets_a_warning_past_max_retries(noise):
    session, rows = shellwrap.Session(), joined(range(noise)).decode()
    texts = [f"took {9**n}ms\n{rows}error: no such table at 10:00:0{n}\n" for n in range(5)]
    assert [warns(session, text) for text in texts] == [False] * 3 + [True] * 2


def test_progress_a_success_or_another_command_is_no_loop():
    session, rows = shellwrap.Session(), joined(range(9000)).decode()
    assert not any(warns(session, f"{rows}{9 - n} failed\n") for n in range(6))
    assert not any(warns(session, status=n % 3) for n in range(12))
    assert not any(warns(session, command=f"make t{n}") for n in range(6))


@pytest.mark.parametrize("limit, warnings", [(1, 2), (0, 0)])
def test_max_retries_is_a_setting_and_the_command_still_runs(limit, warnings):
    Path(".shellwrap.toml").write_text(f"[limits]\nmax_retries = {limit}\n")
    results = [shell("echo x >>count; exit 3", **as_reader("me")) for _ in range(3)]
    assert sum(WARNING in result.stdout for result in results) == warnings
    assert Path("count").read_text() == "x\n" * 3 and results[-1].returncode == 3


def test_max_steps_stops_one_reader_until_the_user_resets_or_raises_it(store):
    def statuses(count, name="me"):
        with ThreadPoolExecutor(count) as pool:
            runs = pool.map(lambda _: shell("echo x >>count", **as_reader(name)), range(count))
        return sorted(result.returncode for result in runs)

    Path(".shellwrap.toml").write_text("[limits]\nmax_steps = 2\n")
    assert statuses(4) == [0, 0, 126, 126] and Path("count").read_text() == "x\n" * 2
    assert b"Stop, and report" in shell("true", **as_reader("me")).stdout
    assert statuses(1, "you") == [0]
    Path(".shellwrap.toml").write_text("[limits]\nmax_steps = 3\n")
    assert statuses(2) == [0, 126]
    assert app.main(["purge", "--readers"]) == 0
    assert statuses(1) == [0] and list((store / "ledger").iterdir())


def test_a_session_counts_its_steps_too():
    Path(".shellwrap.toml").write_text("[limits]\nmax_steps = 1\n")
    session = shellwrap.Session()
    assert [session.run("true").exit_code for _ in range(2)] == [0, 126]
