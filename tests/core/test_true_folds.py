"""A fold is a claim, so it must be true."""

import os
import random
import subprocess
from pathlib import Path

import outputs
import pytest
from outputs import joined
from support import shell
from waiting import start, until

import shellwrap

LINES = outputs.source(random.Random(1), 120)
FILE = joined(LINES)
AS_ME = {"SHELLWRAP_SESSION": "me"}


@pytest.mark.parametrize("command", ["cat rows", "./export", "cat -n a; cat rows", "grep row rows"])
@pytest.mark.parametrize("row", ["{}\trow {}", "{}-01-31,row {}", "{}:row {}", "10{}\trow {}"])
def test_a_first_column_that_counts_up_is_data(command, row):
    session = shellwrap.Session()
    for first in (1200, 3400):
        data = joined(row.format(first + n, line) for n, line in enumerate(LINES[:40]))
        assert session.shape(data, command=command).data == data


@pytest.mark.parametrize("command", ["cat -n f", "nl -ba f | sed -n 1,300p", "grep -n '' f"])
def test_a_commands_own_line_numbers_may_shift(command):
    session = shellwrap.Session()
    Path("f").write_bytes(FILE)
    whole = session.run(command).data
    Path("f").write_bytes(b"a new first line\n" + FILE)
    shown = session.run(command).data
    assert b"a new first line" in shown and len(shown) < len(whole) / 4


def test_each_group_of_hits_keeps_its_new_line_number():
    def hits(starts):
        rows = (f"{at + n}-{LINES[9 * k + n]}" for k, at in enumerate(starts) for n in range(9))
        return joined(rows)

    session = shellwrap.Session()
    session.shape(hits([10, 50, 90, 130]), command="grep -n -A8 def f")
    shown = session.shape(hits([10, 61, 107, 130]), command="grep -n -A8 def f").text
    assert "\n61-" in shown and "\n107-" in shown


def test_a_reverted_edit_shows_again():
    session, edited = shellwrap.Session(), joined([*LINES[:60], "changed", *LINES[61:]])
    shown = [session.shape(data, command="cat f").data for data in (FILE, edited)]
    session.shape(b"", command="git checkout f")
    shown.append(session.shape(FILE, command="cat f").data)
    assert LINES[60].encode() in shown[2] and len(shown[2]) < len(FILE) / 4


def failure(*details):
    passes = [f"t.py::test_{n} PASSED" for n in range(100)]
    notes = [f"E   the order lacks the {word} of its last item" for word in outputs.WORDS[:20]]
    report = ["______ test_cart ______", "E   KeyError: cart", *notes[:10], *details, *notes[10:]]
    return joined([*passes, *report, "=== 1 failed, 100 passed in 1s ==="])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("took 12 ms", "took 1080 ms"),
        ("done in 0.5s", "done in 45.0s"),
        ("sha256:" + "3fa9" * 16, "sha256:" + "77be" * 16),
        ("job 0f8fad5b-d9cb-469f", "job 7c9e6679-7425-40de"),
        ("expires 2026-01-01 10:00:00", "expires 2026-01-01 11:30:00"),
        ("flags 0x00ff00ff", "flags 0x00ff0000"),
    ],
)
def test_a_changed_measurement_hash_or_id_is_a_change(old, new):
    session = shellwrap.Session()
    first = session.shape(failure(f"E   {old}"), command="pytest -v", exit_code=1).text
    second = session.shape(failure(f"E   {new}"), command="pytest -v", exit_code=1).text
    assert old in first and new in second


def test_a_line_that_is_gone_is_not_folded_over():
    session = shellwrap.Session()
    session.shape(failure("E   and the disk is full"), command="pytest -v", exit_code=1)
    shown = session.shape(failure(), command="pytest -v", exit_code=1).text
    assert f"{outputs.WORDS[9]} of its last item\nE   the order lacks the" in shown


def test_a_test_that_did_not_run_is_not_spoken_of():
    session, broken = shellwrap.Session(), joined(f"E   ImportError: no {it}" for it in LINES)
    session.shape(failure(), command="pytest -v", exit_code=1)
    assert "test_cart" not in session.shape(broken, command="pytest -v", exit_code=2).text


def test_another_folder_is_another_command():
    session = shellwrap.Session()
    for folder in "abcde":
        Path(folder).mkdir()
        Path(folder, "out").write_bytes(failure())
        shown = session.run("sh -c 'exec <out; dd 2>/dev/null; exit 1'", cwd=folder).text
        assert not any(it in shown for it in ("last run", "this command", "the same way"))


@pytest.mark.parametrize("cancel", [lambda it: it.stdout.close(), subprocess.Popen.terminate])
def test_text_that_was_never_delivered_was_not_seen(cancel):
    Path("f").write_bytes(FILE)
    command = "cat f; touch printed; until test -e over; do sleep 0.05; done"
    with start("shellwrap", "-c", command, env=os.environ | AS_ME) as running:
        until(Path("printed").exists)
        cancel(running)
        if running.stdout.closed:
            Path("over").touch()
        running.wait()
    assert shell("cat f", env=os.environ | AS_ME).stdout == FILE


def test_a_change_in_the_clipped_part_of_a_line_is_a_change():
    session = shellwrap.Session()
    for value in ("10", "99"):
        rows = (f"{line} {'ab cd ' * 300}{value} {'ef gh ' * 300}" for line in LINES[:12])
        shown = session.shape(joined(rows), command="./export").text
    assert "chars]" in shown and "as shown before" not in shown
