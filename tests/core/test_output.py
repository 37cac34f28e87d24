"""Markers, recall, binary output and the ways to turn shaping off, end to end."""

import random
import re
import shlex
from pathlib import Path

import pytest
from outputs import accounted, joined, pages, shown_for
from support import call, run_id, shell

import shellwrap
from shellwrap.request import Reader
from shellwrap.store import ledger

PNG = b"\x89PNG\r\n\x1a\n" + random.Random(1).randbytes(50_000)


def raw(command):
    return call("bash", "-c", command).stdout


@pytest.mark.parametrize(
    "command",
    [
        "seq -f 'row %g' 4000",
        "seq -f 'row %g' 90000",
        "seq 3000; echo 'error: disk is full' >&2; seq 3000; exit 1",
        "seq -f 'ok %g - works' 700; printf 'no newline'",
        "yes '' | sed 3000q | sed 's/^/\\t/' >f; sh -c '. /dev/null; seq 5000'",
    ],
)
def test_every_gap_has_a_marker(command):
    shown = shell(command).stdout
    assert accounted(shown, raw(command)) and run_id(shown)


@pytest.mark.parametrize("count", [0, 1, 40, 80, 120, 200, 277, 278, 300, 400, 600])
def test_short_output_is_unchanged_and_nothing_grows(count):
    shown, printed = shell(f"seq {count}").stdout, raw(f"seq {count}")
    assert shown == printed or 1000 <= len(printed) > len(shown)


@pytest.mark.parametrize("through", [shell, lambda line: call(*shlex.split(line))])
def test_following_the_markers_gives_every_line_without_a_second_run(through):
    shown = shell("echo ran >>count; seq -f 'item %g' 9000").stdout
    items, command = set(re.findall(rb"item \d+", shown)), f"shellwrap recall {run_id(shown)}"
    while command:
        text = through(command).stdout
        assert len(text) <= 30_000 and b"[cut" not in text
        items |= set(re.findall(rb"item \d+", text))
        command = "".join(re.findall(r"\[more: (.*) \]", text.decode()))
    assert len(items) == 9000 and Path("count").read_text() == "ran\n"


def test_recall_by_lines_by_pattern_and_in_full():
    stored = run_id(shell("seq -f 'item %g' 1500").stdout)

    def recall(*options):
        return call("shellwrap", "recall", stored, *options).stdout

    assert recall("--lines", "700-701") == b"item 700\nitem 701\n"
    assert recall("--lines", "1500-") == recall("--lines=1500") == b"item 1500\n"
    assert recall("--lines", "2-2", "--offset", "3") == b"m 2\n"
    assert recall("--grep", "m 7.7$", "--lines", "1-720") == b"707:item 707\n717:item 717\n"
    assert recall("--all") == raw("seq -f 'item %g' 1500")
    assert recall("--grep", "absent") == b"[no stored line matches]\n"
    assert recall("--lines", "2000-2001") == b"[no such lines are stored]\n"


def test_a_search_of_a_run_comes_in_pages_too():
    stored = run_id(shellwrap.shape(joined(f"it's {n}" for n in range(9000))).data)
    found = list(pages(stored, cap=1100, grep="it's .*7$"))
    assert max(map(len, found)) <= 1100
    assert len(re.findall(rb"(?m)^\d+:it's", b"".join(found))) == 900


def test_an_error_amid_a_flood_shows_in_any_language():
    flood = joined(f"Anfrage {n} bearbeitet" for n in range(200_000))
    shown = shown_for("./job", flood + b"zahl.c:4:2: Fehler: Typ unbekannt\n" + flood, 2)
    assert b"zahl.c:4:2: Fehler: Typ unbekannt\n" in shown and len(shown) < 3000


@pytest.mark.parametrize("data, kind", [(PNG, "PNG image"), (PNG[8:] * 30, "unknown type")])
def test_long_binary_output_is_its_type_and_size(data, kind):
    Path("blob").write_bytes(data)
    shown = shell("dd if=blob 2>/dev/null").stdout
    assert shown.splitlines()[:-1] == [f"[binary output: {kind}, {len(data)} bytes]".encode()]
    assert data.startswith(next(pages(run_id(shown)))[:1000])


@pytest.mark.parametrize("before", ["", "seq 400; "])
def test_text_beside_binary_output_still_shows(before):
    Path("blob").write_bytes(PNG)
    shown = shell(f"{before}dd if=blob 2>/dev/null; echo 'error: the upload was refused'; exit 1")
    assert b"error: the upload was refused\n" in shown.stdout and len(shown.stdout) < 2500
    assert b"binary output: PNG image, " + (b"at least" if before else b"500") in shown.stdout


@pytest.mark.parametrize("line", [b"caf\xe9 au lait %d", b"src/name %d\0"])
def test_legacy_encodings_and_names_with_nul_are_text(line):
    data = b"\n".join(line % n for n in range(200))
    assert shown_for("cat f", data) == data


def test_a_saved_log_is_shaped_without_its_colours():
    lines = [f"\x1b[32mINFO\x1b[0m request {n} served" for n in range(2000)]
    lines[900] = "\x1b[31mERROR\x1b[0m the pool is exhausted"
    shown = shown_for("cat app.log", joined(lines))
    assert b"ERROR the pool is exhausted\n" in shown and b"\x1b" not in shown


def test_the_footer_stays_last_after_notes_of_ours():
    reader = Reader(hides_exit_code=True)
    shown = shown_for("./job", joined(range(3000)), 124, reader, note="[timed out after 1 s]")
    assert shown.splitlines()[-3:-1] == [b"[timed out after 1 s]", b"[exit code 124]"]
    assert run_id(shown)


@pytest.mark.parametrize(
    "argv", [["shellwrap", "run", "--full"], ["env", "SHELLWRAP=off", "shellwrap"]]
)
def test_shaping_can_be_turned_off_but_masking_cannot(argv):
    Path(".env").write_text("KEY=plum7431zebra\n")
    Path("job").write_text(". ./.env; seq 20000; echo $KEY")
    assert call(*argv, "sh", "job").stdout == joined([*range(1, 20001), "[masked: KEY]"])
    assert call(*argv, "cat", ".env").returncode == 126


def test_a_script_that_may_parse_the_output_gets_all_but_test_runs_whole():
    reader, tests = Reader(may_parse=True), [f"t.py::test_{n} PASSED" for n in range(400)]
    assert shown_for("seq 90000", joined(range(90_000)), 0, reader) == joined(range(90_000))
    assert shown_for("./job", PNG, 0, reader) == PNG
    assert len(shown_for("pytest -v", joined([*tests, "== 400 passed in 1s =="]), 0, reader)) < 999


def test_savings_count_only_what_the_client_would_have_sent(store):
    data = joined(f"row {n}" for n in range(9000))
    for reader in (Reader(), Reader(line_cap=100), Reader(client="claude")):
        shown_for("./job", data, 0, reader)
    plain, short, previewed = (entry.raw for entry in ledger.entries())
    assert short < previewed < 2048 < plain < 30_000
