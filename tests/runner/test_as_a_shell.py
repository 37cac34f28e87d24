"""Apart from its shorter output, shellwrap can't be told from the real shell."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import call, run_id, shell
from waiting import need

from shellwrap.runner.environment import NO_PAGER, NO_PROMPT, OUTER


def script(name, text, mode=0o755):
    Path(name).write_text(text)
    os.chmod(name, mode)
    return os.path.abspath(name)


def outcome(done):
    return done.returncode, done.stdout


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("seq 900; echo all good; exit 7", 7),
        ("seq 900; echo FAILED: error", 0),
        ("exit 255", 255),
        ("kill -TERM $$", 143),
        ("kill -KILL $$", 137),
        ("exec >&- 2>&-; sleep 0.2; exit 9", 9),
        ("no-such-program", 127),
    ],
)
def test_the_status_is_the_commands(command, status):
    assert shell(command).returncode == status
    assert call("shellwrap", "bash", "-c", command).returncode == status


WORDS = st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), max_size=8
) | st.sampled_from(["--", "-c", "--help", "--full", "*", "$HOME", "a  b", "'", "\udcff"])


@settings(max_examples=20)
@given(words=st.lists(WORDS, max_size=5), status=st.integers(0, 255), form=st.integers(0, 2))
def test_the_program_runs_once_with_the_arguments_as_typed(words, status, form):
    Path("calls").unlink(missing_ok=True)
    argv = [script("git", f'#!/bin/sh\nprintf "%s\\0" x "$@" >>calls; exit {status}'), *words]
    forms = [argv, ["run", "--", *argv], ["-c", shlex.join(argv)]]
    assert call("shellwrap", *forms[form]).returncode == status
    assert Path("calls").read_bytes() == b"".join(os.fsencode(w) + b"\0" for w in ["x", *words])


@pytest.mark.parametrize(
    "command",
    [
        r"printf '%0300d\n' 7; printf 'a\tb \r\n\n'",
        r"printf 'caf\351\0\n\342\202'; sleep 0.3; printf '\254 end\n'",
        "git init -q; git status --porcelain; touch 'a b' c; git status -z; rm a* c",
        "echo '{\"ids\":[1,2,3,4,5,6,7,8,9]}'",
        "echo out; echo err >&2; echo out; echo err >/dev/stderr",
        'cat <<"E"\n$HOME stays\nE\ncat <<E | wc -c\n' + "x" * 20_000 + "\nE",
        "diff <(echo a) <(echo b); echo x | tee >(cat >y) >/dev/null",
        "yes | head -1; echo ${PIPESTATUS[@]}; trap -p",
        "ulimit -f 0; (echo x >big) 2>&1 | wc -c; grep -s SigBlk /proc/self/status",
        'read -r -p "go on? " x; echo "read gives $?"; read x <&2; echo $?',
        "echo $0 $# $- $SHLVL; umask; echo /dev/fd/*",
        "if then",
        "",
    ],
)
def test_short_output_is_what_bash_prints(command):
    assert outcome(shell(command)) == outcome(call("/bin/bash", "-c", command))


@pytest.mark.parametrize(
    "flags",
    ["-c", "-lc", "-c -l", "-l -c", "-ec", "-c -e -o pipefail", "--norc -O extglob +e -c", "-c --"],
)
def test_shell_flags_work_in_any_order(flags):
    command = 'seq 3000; echo "$0|$1|$-|$(shopt -q login_shell; echo $?)"; false | true'
    ours, real = (call(sh, *flags.split(), command, "name", "-x") for sh in ("shellwrap", "bash"))
    assert ours.returncode == real.returncode
    assert ours.stdout.splitlines()[-2] == real.stdout.splitlines()[-1]
    assert run_id(ours.stdout)


def test_a_clients_own_wrapper_can_record_the_directory():
    done = call("shellwrap", "-c", "-l", 'mkdir d; cd d; cat <<"E"\n$HOME\nE\npwd -P >| ../cwd')
    assert done.stdout.endswith(b"$HOME\n")
    assert Path("cwd").read_text().endswith("/d\n")


@pytest.mark.parametrize("data", [b"1" * 9000, bytes(range(256)) * 4000, b""], ids=len)
def test_standard_input_arrives_whole(data):
    assert shell("cat >got", input=data).stdout == b""
    assert Path("got").read_bytes() == data


def test_unread_input_is_left_for_the_next_command():
    assert call("bash", "-c", "shellwrap -c true; cat", input=b"left").stdout == b"left"


@pytest.mark.parametrize("closing", ["<&-", "<&- >&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams(closing):
    line = f"shellwrap -c 'echo x; true 3<&0 && exit 4; exit 5' {closing}"
    assert call("bash", "-c", line).returncode == (5 if "<" in closing else 4)


def test_inherited_descriptors_reach_the_command():
    assert call("bash", "-c", "shellwrap cat <(echo a) /dev/fd/7 7<<<b").stdout == b"a\nb\n"


def test_a_deleted_working_directory():
    done = call(
        "bash", "-c", "mkdir d; cd d; rmdir ../d; shellwrap seq 3000; shellwrap -c 'exit 3'"
    )
    assert done.returncode == 3
    assert b"shellwrap recall" in done.stdout


@pytest.mark.parametrize("locale", [{}, {"LC_CTYPE": "C.UTF-8"}, {"LANG": "C"}])
@pytest.mark.parametrize("redirect", ["", ">got"])
def test_the_environment_is_the_callers_but_for_the_documented_list(locale, redirect):
    given = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR")} | locale
    given |= {"SHELLWRAP": "off", "ODD.NAME": "\udcff"}
    line = f"shellwrap env {redirect}; test ! -f got || cat got"
    ours, real = (
        dict(row.split(b"=", 1) for row in call("bash", "-c", text, env=given).stdout.splitlines())
        for text in (line, "env; true")
    )
    changed = {name.decode() for name, _ in ours.items() ^ real.items()}
    editors = {"EDITOR", "GIT_EDITOR"}
    changed -= {"_", "__CF_USER_TEXT_ENCODING"}
    assert changed == (set() if redirect else {*NO_PAGER, *NO_PROMPT, OUTER, *editors})


def test_what_the_caller_ignores_stays_ignored():
    ignore = lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)  # noqa: E731
    assert shell("kill -HUP $$ $PPID; echo alive", preexec_fn=ignore).stdout == b"alive\n"


def test_the_command_stays_in_our_session_and_group_without_a_controlling_terminal():
    code = "import os; print(os.isatty(1), os.getsid(0) == os.getpgrp() == os.getppid())"
    assert call("shellwrap", sys.executable, "-c", code).stdout == b"True True\n"
    assert shell("true </dev/tty").returncode == 1


@pytest.mark.parametrize("redirect", ["", ">&2 2>&1 | cat"])
def test_programs_that_cannot_start(redirect):
    script("plain", "[[ $1 ]] && echo ran $1")
    script("locked", "#!/bin/sh\n", 0o644)
    script("orphan", "#!/no/such/interpreter\n")
    os.rename("locked", "locked.py")

    def run(words):
        return call("bash", "-c", f"set -o pipefail; shellwrap {words} {redirect}")

    assert outcome(run("./plain x")) == (0, b"ran x\n")
    assert outcome(run("A=1 printenv A")) == (0, b"1\n")
    assert outcome(run("nothing")) == (127, b"[shellwrap: nothing: command not found]\n")
    assert run("''").returncode == 127
    assert b"shellwrap -c" in run("'ls | wc'").stdout
    assert b"interpreter" in run("./orphan").stdout
    assert run("./locked.py").returncode == run("/").returncode == 126


def test_becomes_the_real_shell_for_a_script_or_no_arguments():
    whole = call("seq", "3000").stdout
    script("job.sh", 'seq "$1"', 0o644)
    assert call("shellwrap", "job.sh", "3000").stdout == whole
    assert call("shellwrap", "-e", "job.sh", "3000").stdout == whole
    assert call("shellwrap", input=b"seq 3000").stdout == whole


@pytest.mark.parametrize("name", ["zsh", "dash"])
def test_the_real_shell_can_be_named(name, monkeypatch):
    need(name)
    monkeypatch.setenv("SHELLWRAP_SHELL", name)
    assert shell("echo $0").stdout == f"{name}\n".encode()


@pytest.mark.parametrize("kind", ["itself", "link", "wrapper"])
def test_never_takes_itself_for_the_real_shell(kind, monkeypatch):
    path = shutil.which("shellwrap")
    if kind == "link":
        os.symlink(path, path := os.path.abspath("bash"))
    elif kind == "wrapper":
        path = script("zsh", '#!/bin/sh\nexec shellwrap "$@"')
    monkeypatch.setenv("SHELL", path)
    assert shell('"$SHELL" -c "echo \\${BASH_VERSION:+bash}"').stdout == b"bash\n"
    monkeypatch.setenv("SHELLWRAP_SHELL", path)
    assert shell("true").returncode == 125


def test_an_inner_call_is_shaped_once_and_its_pipes_are_raw():
    assert shell("shellwrap -c 'shellwrap seq 3000'").stdout.count(b"shellwrap recall") == 1
    assert shell("shellwrap -c 'seq 3000' | wc -l").stdout.split() == [b"3000"]


@pytest.mark.parametrize(
    "command",
    ["shellwrap run --full -- seq 3000", "cd . && SHELLWRAP=off seq 3000", "shellwrap read n"],
)
def test_the_outer_call_leaves_whole_what_the_inner_was_asked_for(command):
    Path("n").write_bytes(whole := call("seq", "3000").stdout)
    assert shell(command).stdout == whole


def test_recall_through_the_shell_is_not_shaped_again():
    recall = ["shellwrap", "recall", run_id(shell("seq 3000").stdout)]
    assert b"\n1500\n" in call(*recall).stdout
    assert shell(" ".join(recall)).stdout == call(*recall).stdout


def test_an_agent_started_by_a_command_has_a_shellwrap_of_its_own():
    code = (
        "import subprocess as s;"
        "print(len(s.check_output(['shellwrap', '-c', 'seq 3000'], start_new_session=True)) < 2000)"
    )
    assert call("shellwrap", sys.executable, "-c", code).stdout == b"True\n"


@pytest.mark.parametrize(
    "options", ["--profile nothing", "--budget x", "--timeout 0", "--timeout nan", "--nonsense"]
)
def test_a_bad_option_runs_nothing(options):
    done = call("shellwrap", "run", *options.split(), "--", "touch", "ran")
    assert (done.returncode, os.path.exists("ran")) == (125, False)


def test_broken_settings_run_nothing_but_the_doctor():
    Path(".shellwrap.toml").write_text("[output]\nbudgte = 1\n")
    done = shell("touch ran")
    assert (done.returncode, os.path.exists("ran")) == (125, False)
    assert b"budgte" in done.stdout
    assert shell("shellwrap doctor").stdout == call("shellwrap", "doctor").stdout


@pytest.mark.parametrize("arguments", [["-c", "cd . && git --version | cat"], ["echo", "hi"]])
def test_a_short_command_loads_no_slow_module(arguments):
    Path(".env").write_text("API_KEY=plum7431zebra\n")
    Path(".shellwrap.toml").write_text("[output]\nbudget = 900\n")
    # With the clock stopped, the command counts as brief however busy the machine is.
    script = "import time; time.monotonic = float; import shellwrap.__main__"
    argv = [sys.executable, "-X", "importtime", "-c", script, *arguments]
    for _ in range(2):  # the first fills the caches
        report = subprocess.run(argv, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in report.partition("| site\n")[2].splitlines()}
    assert "shellwrap.engine.execute" in loaded
    assert sum(name.startswith("shellwrap") for name in loaded) <= 63
    assert not loaded & {"re", "enum", "typing", "collections", "subprocess", "typer", "regex"}
