"""No tool hangs or prints worse because its output is a terminal."""

import os
from pathlib import Path

import pytest
from support import call, shell
from waiting import need

KIND = "test -t 1 && echo terminal || echo pipe"


@pytest.fixture(autouse=True)
def files(project, monkeypatch):
    Path(".shellwrap.toml").write_text("[output]\nbudget = 100000\n")
    Path("a b").write_text("".join(f"{n}\n" for n in range(1, 501)))
    Path("tab\tbed").write_bytes(b"\0\1\2")


@pytest.mark.parametrize(
    "command",
    [
        "ls",
        "find . -name 'tab*'",
        "rg 49 .",
        "git -C . diff --no-index --stat /dev/null 'a b'",
        "git log",
        "ps -o args= -p $$; : " + "wide " * 40,
        "man -P cat ls",
        "less 'a b'",
        "more 'a b'",
        "curl -s file://$PWD/tab%09bed",
        "tar cf - tab* | cat >t; tar xOf t",
        "xz -c 'a b' >/dev/null; xz </dev/null",
        "nohup echo kept",
    ],
)
def test_prints_what_it_prints_through_a_pipe(command):
    need(command.split()[0])
    call("bash", "-c", "git init -q; git -c user.name=n -c user.email=e commit --allow-empty -m m")
    assert shell(command).stdout == call("/bin/bash", "-c", command).stdout


def in_deep_script(command):
    Path("inner").write_text(command)
    Path("middle.py").write_text("import subprocess; subprocess.run(['sh', 'inner'])")
    Path("outer.py").write_text("import middle")
    return call("shellwrap", "run", "--full", "python3", "outer.py")


@pytest.mark.parametrize("command", ["less 'a b'", "seq 500 | more", "more 'a b'"])
def test_a_script_that_calls_a_pager_prints_it_all(command):
    need("less", "more")
    Path("job").write_text(command)
    assert call("shellwrap", "run", "--full", "sh", "job").stdout == call("sh", "job").stdout


@pytest.mark.parametrize(
    "command",
    ["less 'a b'", "seq 500 | less", "seq 500 | more", "git diff --no-index /dev/null 'a b'"],
)
def test_a_pager_in_a_nested_script_does_not_wait(command, monkeypatch):
    need("less", "more")
    monkeypatch.setenv("GIT_PAGER", "less")
    words = in_deep_script(command).stdout.translate(None, b"+:").split()
    assert list(filter(bytes.isdigit, words))[-500:] == Path("a b").read_bytes().split()


def test_a_pager_that_takes_no_keys_is_stopped_and_named():
    need("more")
    shown = in_deep_script("more 'a b'; echo next").stdout
    assert b"next" in shown
    assert b"\n500\n" in shown or b"[a pager was waiting" in shown


def test_a_tools_own_pager_variable_is_overruled(monkeypatch):
    monkeypatch.setenv("MANPAGER", "sleep 300")
    assert shell("echo $MANPAGER ${GH_PAGER-unset}").stdout == b"cat unset\n"


@pytest.mark.parametrize(
    "command",
    [
        "vim 'a b'",
        "ls && vim 'a b'",
        "git init -q; git -c user.name=n -c user.email=e commit --allow-empty",
        "python3 -c 'import getpass; getpass.getpass()'",
    ],
)
def test_editors_and_prompts_fail_instead_of_waiting(command, monkeypatch):
    need(command.split()[0])
    for name in ("EDITOR", "VISUAL", "GIT_EDITOR"):
        monkeypatch.delenv(name, raising=False)
    assert shell(command).returncode != 0


@pytest.mark.parametrize(
    ("keys", "command", "kind"),
    [
        ("programs = ['tool sub']", ": tool sub", b"pipe"),
        ("programs = ['tool sub']", ": && : ./bin/tool -C x --quiet sub", b"pipe"),
        ("programs = ['tool sub']", ": tool other sub", b"terminal"),
        ("command = '^: dep.oy'", ": deploy", b"pipe"),
        ("command = '^: dep.oy'", ": build", b"terminal"),
    ],
)
def test_a_profile_can_ask_for_a_pipe(keys, command, kind):
    Path(".shellwrap.toml").write_text(f"[profiles.mine]\nterminal = false\n{keys}\n")
    assert shell(f"{command}; {KIND}").stdout.strip() == kind


def test_only_the_users_own_file_can_give_a_listed_tool_the_terminal():
    setting = "[profiles.piped]\nterminal = true\n"
    Path(".shellwrap.toml").write_text(setting)
    assert shell(f": ls; {KIND}").stdout == b"pipe\n"
    os.makedirs(folder := Path.home() / ".config/shellwrap")
    (folder / "config.toml").write_text(setting)
    assert shell(f": ls; {KIND}").stdout == b"terminal\n"
