"""`shape`, `recall`, `profile`, usage errors and the Python calls."""

from pathlib import Path

import pytest
from outputs import joined
from support import call, run_id, shell

import shellwrap

ROWS = joined(range(1, 3001))
PROFILE = f"""
[profiles.deploy]
command = '^\\./deploy'
keep = ['^1500$']
drop = ['^2$']

[[profiles.deploy.examples]]
command = './deploy'
output = '''{ROWS.decode()}'''
shows = ["\\n1500\\n"]
hides = ["\\n2\\n"]
"""


def wrap(*arguments, **options):
    return call("shellwrap", *arguments, **options)


def test_shape_gives_one_text_for_a_file_standard_input_a_run_and_the_python_call():
    Path("out.log").write_bytes(ROWS)
    options = ("--command", "seq 3000; exit 1", "--exit", "1")
    shaped = shellwrap.shape(ROWS, command="seq 3000; exit 1", exit_code=1)
    assert shaped.exit_code == 1 and shaped.text == shaped.data.decode() and run_id(shaped.text)
    assert wrap("shape", "out.log", *options).stdout == shaped.data
    assert wrap("shape", *options, input=ROWS).stdout == shaped.data
    assert shell("seq 3000; exit 1").stdout == shaped.data
    tight = wrap("shape", "--budget", "20", "-", input=ROWS).stdout
    assert tight == shellwrap.shape(ROWS, budget=20).data and len(tight) < len(shaped.data)


def test_shape_obeys_the_read_policy():
    Path(".env").write_text("KEY=plum7431zebra\n")
    with open(".env") as file:
        for result in (
            wrap("shape", ".env"),
            wrap("profile", "explain", ".env"),
            wrap("shape", stdin=file),
        ):
            assert b"plum" not in result.stdout
    assert wrap("shape", ".env").returncode == 126
    assert wrap("shape", input=b"it is plum7431zebra\n").stdout == b"it is [masked: KEY]\n"


@pytest.mark.parametrize(
    "line, named",
    [
        ("shape missing.log", "missing.log"),
        ("shape .", "directory"),
        ("shape a b", "argument"),
        ("shape --exit x", "--exit"),
        ("shape --budget -1", "--budget"),
        ("shape --profile generl", "did you mean general"),
        ("recall", "ID"),
        ("recall 123", "no stored run '123'"),
        ("recall ../ledger", "no stored run"),
        ("recall {} --lines 9-1", "A-B"),
        ("recall {} --lines x", "A-B"),
        ("recall {} --grep (", "not a regular expression"),
        ("recall {} --line 1", "--lines"),
        ("purge now", "argument"),
        ("profile", "command"),
        ("profile show generl", "did you mean general"),
        ("profile test generl", "did you mean general"),
        ("profile explain 123", "neither a stored run nor a file"),
        ("run", "CMD"),
        ("--verison", "--version"),
    ],
)
def test_a_usage_error_names_its_cause_and_exits_125(line, named):
    result = wrap(*line.format(run_id(shellwrap.shape(ROWS).data)).split())
    assert result.returncode == 125 and result.stdout.startswith(b"shellwrap: ")
    assert named.encode() in result.stdout and b"Traceback" not in result.stdout


def test_help_and_version():
    assert b"recall" in wrap("--help").stdout and wrap("-h").returncode == 0
    assert wrap("--version").stdout.startswith(b"shellwrap 0.")


def test_profiles_are_listed_shown_and_tested():
    Path(".shellwrap.toml").write_text(PROFILE)
    listed = wrap("profile", "list").stdout
    assert b"deploy" in listed and b"general" in listed and b"built in" in listed
    assert b'keep = ["^1500$"]' in wrap("profile", "show", "Deploy").stdout
    assert wrap("profile", "test", "deploy").stdout == b"1 passed, 0 failed\n"
    Path(".shellwrap.toml").write_text(PROFILE.replace("^1500$", "^1600$"))
    result = wrap("profile", "test", "deploy")
    assert result.returncode == 1 and b"FAILED deploy, example 1: lost" in result.stdout


def test_explain_gives_each_line_of_a_run_its_reason():
    Path(".shellwrap.toml").write_text(PROFILE)
    stored = run_id(shellwrap.shape(ROWS, command="./deploy").data)
    rows = [
        " ".join(row.split())
        for row in wrap("profile", "explain", stored).stdout.decode().splitlines()
    ]
    assert rows[0] == "profiles: deploy" and len(rows) == 3001
    assert rows[2] == "2 cut drop in profile deploy | 2"
    assert rows[1500] == "1500 kept keep in profile deploy | 1500"


@pytest.mark.parametrize(
    "options",
    [
        *({"output": value} for value in ("text", None, 5)),
        *({"budget": value} for value in (-1, "9", 1.5)),
        *({"secrets": value} for value in ("plum7431zebra", [b"plum7431zebra"])),
        *({"profile": value} for value in ("nope", 3)),
        {"command": ["ls"]},
        {"exit_code": None},
        {"config": {"budget": 5}},
    ],
)
def test_shape_names_a_bad_argument(options):
    with pytest.raises(shellwrap.ShellwrapError, match=next(iter(options))) as error:
        shellwrap.shape(**{"output": ROWS} | options)
    assert "plum" not in str(error.value)


@pytest.mark.parametrize(
    "options",
    [{"command": None}, {"command": ["ls", 1]}, {"timeout": "5"}, {"cwd": 1}, {"budget": -1}],
)
def test_run_rejects_a_bad_argument_and_runs_nothing(options):
    with pytest.raises(shellwrap.ShellwrapError, match=next(iter(options))):
        shellwrap.run(**{"command": "touch ran"} | options)
    assert not Path("ran").exists()


def test_the_python_calls_take_what_python_programs_have():
    assert (
        shellwrap.shape(bytearray(b"it is hunter22\n"), secrets=["hunter22"]).text
        == "it is [masked: secret]\n"
    )
    assert shellwrap.shape(b"").data == b"" and shellwrap.shape(b"\xff").text == "\ufffd"
    assert shellwrap.run(["echo", Path("a b")], cwd=Path.home()).text == "a b\n"
