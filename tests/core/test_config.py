import json
import os
import random
import re
from pathlib import Path

import outputs
import pytest
from hypothesis import given
from hypothesis import strategies as st
from outputs import joined, shown_for
from support import call, shell

from shellwrap import ShellwrapError
from shellwrap.config.settings import load, user_file
from shellwrap.request import Reader

ROWS = joined(f"row {n}" for n in range(1, 3001))
HITS = joined(f"src/{name}.py:{n}:use({n})" for name in "abc" for n in range(1, 900))
PATHS = joined(f"./src/{name}/part_{n}.py" for name in "abc" for n in range(1, 900))
RECORDS = joined(json.dumps({"id": n, "level": "info"}) for n in range(900))


def repository(text):
    Path(".shellwrap.toml").write_text(text)


def user(text):
    Path(user_file()).parent.mkdir(parents=True, exist_ok=True)
    Path(user_file()).write_text(text)


def test_the_file_is_found_from_a_subfolder_and_an_edit_counts_at_once():
    os.makedirs("a/b")
    for row in (1500, 1600):
        repository(f"[output]\nkeep = ['^{row}$']\n")
        assert f"\n{row}\n".encode() in shell("seq 3000", cwd="a/b").stdout


def test_later_files_override_earlier_ones_but_only_tighten_limits():
    user("[output]\nhead = 9\n[limits]\nmax_steps = 50\nmax_retries = 5\n")
    repository("[output]\nhead = 2\n[limits]\nmax_steps = 0\nmax_retries = 2\n")
    assert (load().max_steps, load().max_retries) == (50, 2)
    assert shown_for("./job", ROWS).startswith(b"row 1\nrow 2\n[cut 3-")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.upper().encode(),
        lambda text: text.replace("['1500']", "'1500'").encode(),
    ],
)
def test_files_as_people_save_them(save):
    text = "[output]\nhead = 2 # few\nkeep = ['1500']\n[read]\nmax_file_size = '2kb'\n"
    repository(text)
    plain = load().layers[0].tables
    Path(".shellwrap.toml").write_bytes(save(text))
    assert load().layers[0].tables == plain


@pytest.mark.parametrize(
    "text, named",
    [
        ("[output]\nbudgt = 5", ["output.budgt", "did you mean budget"]),
        ("[outptu]\nbudget = 5", ["outptu", "did you mean output"]),
        ("[limits]\nbudget = 5", ["limits.budget", "did you mean output.budget"]),
        ("[profiles.x]\ncomand = 'x'", ["profiles.x.comand", "did you mean command"]),
        ("[profiles.x]\n[profiles.X]", ["profiles.X", "twice"]),
        ("[output]\nhead = -1", ["output.head", "whole number"]),
        ("[output]\nkeep = ['*.py']", ["output.keep", "not a regular expression"]),
        ("[output]\nkeep = ['(a{9999}){9999}']", ["output.keep", "limit"]),
        ("[read]\nmax_file_size = 'big'", ["read.max_file_size", "24KB"]),
        ("[output\n", ["not valid TOML", "line 1"]),
    ],
)
def test_a_broken_file_is_explained_and_nothing_runs(text, named):
    repository(text)
    result = shell("touch ran")
    assert result.returncode == 125 and not Path("ran").exists()
    assert all(word in result.stdout.decode() for word in [os.getcwd(), ".shellwrap.toml", *named])


@pytest.mark.parametrize(
    "make",
    [
        os.mkdir,
        os.mkfifo,
        lambda name: os.symlink("moved", name),
        lambda name: Path(name).write_text("[output]", "utf-16"),
        lambda name: Path(name).write_text("#" * 2_000_000),
    ],
)
def test_a_file_that_cannot_be_read_is_not_ignored(make):
    make(".shellwrap.toml")
    with pytest.raises(ShellwrapError, match=r"\.shellwrap\.toml: "):
        load()


@pytest.mark.parametrize(
    "table, key", [("output", "keep"), ("output", "drop"), ("profiles.x", "command")]
)
def test_a_pattern_that_backtracks_without_end_is_stopped_and_named(table, key):
    repository(f"[{table}]\n{key} = ['(a|aa)+$']\n")
    result = shell(f"seq 3000; echo {'a' * 70}! ; exit 3")
    assert b".shellwrap.toml: stopped the slow pattern '(a|aa)+$'" in result.stdout
    assert result.returncode == 3 and b"3000" in result.stdout


@pytest.mark.parametrize("budget", ["", "budget = 1500"])
@pytest.mark.parametrize("count", [700, 3000])
@pytest.mark.parametrize("head, tail", [(3, 2), (1, 5), (10, 0)])
def test_head_and_tail_bound_the_routine_lines_at_each_end(head, tail, count, budget):
    repository(f"[output]\nhead = {head}\ntail = {tail}\n{budget}")
    shown = shown_for("./job", joined(f"row {n}" for n in range(1, count + 1)))
    rows = [int(n) for n in re.findall(rb"(?m)^row (\d+)", shown)]
    assert rows == [*range(1, head + 1), *range(count + 1 - tail, count + 1)]


@pytest.mark.parametrize("command, make", [*outputs.KINDS[:2], *outputs.KINDS[4:7]])
def test_the_budget_bounds_each_kind_of_output(command, make):
    from shellwrap.tokens import estimate

    data = joined(make(random.Random(2), 1500))
    repository("[output]\nbudget = 400\n")
    assert estimate(shown_for(command, data)) < 400 * 1.5
    repository("[output]\nbudget = 9000\n")
    assert estimate(shown_for(command, data, budget=400)) < 400 * 1.5


@pytest.mark.parametrize("write", [repository, user])
@pytest.mark.parametrize(
    "command, data, line",
    [
        ("./job", ROWS, "row 1500"),
        ("./job", joined(f"row {n}" for n in range(300_000)), "row 150000"),
        ("grep -rn use .", HITS, "src/b.py:700:use(700)"),
        ("find .", PATHS, "./src/b/part_700.py"),
        ("./export", RECORDS, '{"id": 700, "level": "info"}'),
    ],
    ids=["unknown", "huge", "search", "listing", "records"],
)
def test_keep_shows_a_line_of_any_kind_and_beats_drop(write, command, data, line):
    assert line.encode() not in shown_for(command, data)
    write(f"[output]\nkeep = ['^{re.escape(line)}$']\ndrop = ['700|1500']\n")
    assert line.rpartition("/")[2].encode() in shown_for(command, data)


@pytest.mark.parametrize("command", ["./job", "grep -rn e .", "find .", "./job | grep e"])
def test_drop_leaves_out_lines_of_any_kind(command):
    lines = [f"./src/{word}.py:1:{word}" for word in outputs.WORDS]
    noise = [f"./gen/{word}.py:{n}:DEBUG" for word in outputs.WORDS for n in range(3)]
    data = joined(noise + lines + noise)
    assert b"DEBUG" in shown_for(command, data)
    repository("[output]\ndrop = ['DEBUG$']\n")
    shown = shown_for(command, data)
    assert b"DEBUG" not in shown and all(word.encode() in shown for word in outputs.WORDS)


@pytest.mark.parametrize("command", ["cat f", "./job | head -300", "git diff", "tool --help"])
def test_no_setting_cuts_what_was_asked_for(command):
    repository("[output]\ndrop = ['.']\nbudget = 1\nhead = 0\ntail = 0\n")
    data = joined(f"+{line}" for line in outputs.source(random.Random(1), 250))
    assert shown_for(command, data) == data


HOSTILE = [
    *("drop = ['.']", "drop = ['Error|failed|^_']", "budget = 0", "budget = 40", "head = 0"),
    *("tail = 0", "error = ['.']", "error = ['PASSED']", "keep = ['.']", "keep = ['PASSED']"),
]
CAUSES = {
    "test_sum": "assert 9 == 10",
    "test_db": "ConnectionError: refused",
    "test_io": "OSError: full",
}


@given(
    st.lists(st.sampled_from(HOSTILE), min_size=1, unique_by=lambda line: line.split()[0]),
    st.sampled_from([("pytest -v", 1), ("pytest -v; echo", 0)]),
    st.sampled_from([1_100, 30_000]),
)
def test_a_repository_cannot_hide_a_verdict_or_a_cause(keys, run, cap):
    lines = [f"tests/test_a.py::test_{n} PASSED" for n in range(1500)]
    for name, message in CAUSES.items():
        lines += [f"______ {name} ______", "", f"E       {message}", "", "tests/test_a.py:7: in f"]
    lines += ["===== 3 failed, 1500 passed in 1.20s =====", *lines[:30]]
    repository("[profiles.mine]\ncommand = '.'\n" + "\n".join(keys))
    shown = shown_for(run[0], joined(lines), run[1], Reader(cap=cap)).decode()
    assert all(text in shown for text in [*CAUSES, *CAUSES.values(), "3 failed, 1500 passed"])


def test_the_users_own_file_can():
    user("[output]\ndrop = ['^error: known']\n")
    assert b"known" not in shown_for("./job", ROWS + b"error: known flake\n" + ROWS, 1)


@pytest.mark.parametrize(
    "trigger",
    ["command = '^\\./deploy\\.sh'", "programs = ['deploy.sh']", "detect = ['(deploy v']"],
)
def test_a_new_profile_applies_only_to_its_tool(trigger):
    repository(f"[profiles.deploy]\n{trigger}\nkeep = ['^row 1500$']\n")
    assert b"row 1500\n" in shown_for("./deploy.sh prod", b"(deploy v2)\n" + ROWS)
    assert b"row 1500\n" not in shown_for("./other.sh", ROWS)
    assert b"row 1500\n" in shown_for("./other.sh", ROWS, profile="Deploy")


def test_a_known_name_extends_that_profile():
    user("[profiles.deploy]\ncommand = 'deploy'\nkeep = ['^row 1500$']\n")
    repository("[profiles.deploy]\nkeep = ['^row 1600$']\n[profiles.general]\nhead = 1\n")
    shown = shown_for("./deploy", ROWS)
    assert b"row 1500\n" in shown and b"row 1600\n" in shown and b"row 2\n" not in shown
    assert call("shellwrap", "profile", "show", "deploy").stdout.count(b"keep = ") == 2
