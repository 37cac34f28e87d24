"""`shellwrap.run` within a host program."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import call, run_id, shell
from waiting import is_running, pids_in, until

import shellwrap


def test_gives_the_command_lines_text_and_status():
    command = "seq 3000; exit 3"
    done = shellwrap.run(command)
    assert (done.data, done.exit_code) == (shell(command).stdout, 3)
    assert shellwrap.run(["printf", "<%s>", "a  b", "*"]).text == "<a  b><*>"
    assert shellwrap.run(["no-such-program"]).exit_code == 127


def test_runs_in_parallel_threads_each_in_its_own_folder():
    names = [f"folder{n}" for n in range(8)]
    for name in names:
        os.mkdir(name)
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda name: shellwrap.run("basename $PWD", cwd=name).text, names)
    assert [text.strip() for text in results] == names


def test_the_policy_of_that_folder_applies():
    os.mkdir("app")
    Path("app/.env").write_text("API_KEY=plum7431zebra\n")
    assert shellwrap.run("cat .env", cwd="app").exit_code == 126
    assert "plum" not in shellwrap.run(". ./.env; rm .env; echo $API_KEY", cwd="app").text


def test_a_timeout_ends_the_whole_command():
    done = shellwrap.run("echo so far; sleep 300 & echo $! >pids; wait", timeout=1)
    assert (done.text, done.exit_code) == ("so far\n[timed out after 1 s]\n", 124)
    assert not is_running(pids_in("pids")[0])


def test_late_output_is_stored():
    done = shellwrap.run("(until [ -e go ]; do sleep 0.05; done; echo came late) &")
    Path("go").touch()
    until(lambda: b"came late" in call("shellwrap", "recall", run_id(done.text)).stdout)


@pytest.mark.parametrize(
    ("command", "options"), [([], {}), ("a\0", {}), ("a", {"cwd": "none"}), ("a", {"timeout": 0})]
)
def test_bad_input_is_named(command, options):
    with pytest.raises(shellwrap.ShellwrapError):
        shellwrap.run(command, **options)


def test_the_host_is_left_as_it_was():
    code = """
import os, signal, sys, threading, shellwrap

def state():
    handlers = [signal.getsignal(number) for number in range(1, 32)]
    return os.listdir("/dev/fd"), handlers, dict(os.environ), os.getcwd(), threading.active_count()

before = state()
for command in ("cat", "seq 900000", "sleep 1 &", ["no-such-program"], "sleep 300"):
    shellwrap.run(command, cwd="/", timeout=1.5)
signal.signal(signal.SIGUSR1, signal.default_int_handler)
try:
    shellwrap.run("sleep 0.5; kill -USR1 $PPID; sleep 300")
except KeyboardInterrupt:
    signal.signal(signal.SIGUSR1, signal.SIG_DFL)
assert state() == before
try:
    os.wait()
except ChildProcessError:
    print(sys.stdin.read())
"""
    assert call(sys.executable, "-W", "error", "-c", code, input=b"unread").stdout == b"unread\n"
