"""Less usual ways to ask for text, all of which must get it."""

import json

import pytest
from support import call, run_id, shell

import shellwrap

ROWS = "".join(f"test_{n} PASSED\n" for n in range(600))


@pytest.mark.parametrize(
    ("command", "count"),
    [("grep -n '' t.txt", 600), ("perl -ne 'print if 1..200' t.txt", 200), ("sh tool -h", 600)],
)
def test_numbered_reads_ranges_and_help_come_whole(project, command, count):
    (project / "t.txt").write_text(ROWS)
    (project / "tool").write_text("cat t.txt")
    assert shell(command).stdout.count(b"PASSED\n") == count


@pytest.mark.parametrize("text", [b"one\rtwo\rthree\r", b"\x1b[31mred\x1b[0m\n"])
def test_a_nested_read_is_exact(project, text):
    (project / "m.txt").write_bytes(text)
    assert shell("shellwrap read m.txt").stdout == text


def test_a_diff_keeps_a_file_s_own_codes(project):
    (project / "a").write_bytes(b"\x1b[31mred\n")
    (project / "b").write_bytes(b"\x1b[32mred\n")
    assert b"-\x1b[31mred\n+\x1b[32mred\n" in shell("git diff --no-index a b").stdout


def test_a_large_file_of_cr_lines_is_marked_as_cut(project):
    (project / "m.txt").write_text("".join(f"row {n}\r" for n in range(9000)))
    shown = shell("cat m.txt").stdout
    assert shown.startswith(b"row 0\rrow 1\r")
    assert run_id(shown)


def test_a_file_s_unfinished_last_line_stays(project):
    text = json.dumps(list(range(400)), indent=1)
    (project / "d.json").write_text(text)
    (project / "suite").write_text("seq -f 'test_%g PASSED' 900; echo '900 passed'")
    assert text.encode() in shell("cat d.json; sh suite").stdout


@pytest.mark.parametrize(
    ("step", "error"), [("python3 -c '1/0'", b"ZeroDivisionError"), ("ls nope", b"nope")]
)
def test_an_error_after_long_reads_shows(project, step, error):
    for name in "ab":
        (project / f"{name}.py").write_text("".join(f"{name}_{n} = {n}\n" for n in range(1500)))
    shown = shell(f"cat a.py b.py; {step}").stdout
    assert error in shown
    assert (project / "a.py").read_bytes() in shown


def test_a_recall_into_a_pipe_or_file_is_not_paged(project):
    found = run_id(shell("seq -f 'item %g with some text' 9000").stdout)
    for run in (shell, lambda line: call("bash", "-c", line)):
        assert run(f"shellwrap recall {found} | grep -c 'item 8000 '").stdout == b"1\n"
        run(f"shellwrap recall {found} --all > all")
        assert (project / "all").read_text().count("\n") == 9000
        assert b"[more: " in run(f"shellwrap recall {found}").stdout


@pytest.mark.parametrize(
    "mention", ["echo 'use SHELLWRAP=off'", "echo 'shellwrap run --full'", "# shellwrap read\n:"]
)
def test_a_mention_of_our_own_options_changes_nothing(mention):
    assert run_id(shell(f"{mention}; seq 3000").stdout)


def test_an_odd_field_in_a_very_long_table_shows(project):
    rows = [f"web-{n * 7919:09x}   1/1   Running   0   3d\n" for n in range(30_000)]
    rows[15_000] = "web-abc123de   0/1   Running   0   3d\n"
    (project / "rows").write_text("".join(rows))
    (project / "pods").write_text("cat rows")
    assert rows[15_000].encode() in shell("sh pods").stdout


@pytest.mark.parametrize(
    "values", [("11:30:00", "13:30:00"), ("3s", "4s"), ("0xdeadbeef", "0xdeadbee0")]
)
def test_a_changed_value_is_news_on_a_re_run_whatever_it_looks_like(values):
    session = shellwrap.Session()
    frames = "".join(f'  File "shop/step{n}.py", line {n}, in run\n' for n in range(20))
    for value in values:
        output = f"{ROWS}FAIL test_one\nTraceback (most recent call last):\n{frames}"
        output += f"AssertionError: got {value}\n\n1 failed\n"
        assert value in session.shape(output.encode(), command="./suite", exit_code=1).text


def test_a_file_s_own_codes_stay_beside_another_program(project):
    (project / "snapshot").write_bytes(b"\x1b[31mred\x1b[0m\n")
    assert shell("cat snapshot; seq 1").stdout == b"\x1b[31mred\x1b[0m\n1\n"
