"""Signals, timeouts, background processes, and output that is live, late or huge."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import call, run_id, shell
from waiting import is_running, pids_in, read_until, start, until

FAMILY = "seq 900; echo reached step two; sleep 300 & echo $! >>pids; echo $$ >>pids; wait"
ORPHAN = "(sleep 300 & echo $! >>pids);"
HIDDEN_ORPHAN = "(sleep 300 >/dev/null 2>&1 & echo $! >>pids);"
UNTIL_GO = "until [ -e go ]; do sleep 0.05; done"


def all_end(pids):
    until(lambda: not any(map(is_running, pids)))


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_shows_the_output_so_far_and_ends_the_whole_command(send, number):
    with start("shellwrap", "-c", ORPHAN + FAMILY) as process:
        pids = pids_in("pids", 3)
        send(process.pid, number)
        assert b"reached step two" in process.stdout.read()
    assert process.returncode == -number
    all_end(pids)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_command_that_handles_a_signal_gets_it_once_and_sets_the_status(send, name):
    code = f"""
import os, signal, time
got = []
signal.signal(signal.{name}, lambda *_: got.append(1))
print(os.getpid(), file=open("pids", "w"), flush=True)
while not got: time.sleep(0.01)
time.sleep(0.5)
print("signals:", len(got))
raise SystemExit(3)"""
    with start("shellwrap", sys.executable, "-c", code) as process:
        pids_in("pids")
        send(process.pid, getattr(signal, name))
        assert process.stdout.read() == b"signals: 1\n"
    assert process.returncode == 3


@pytest.mark.parametrize("stubborn", ["", "trap '' TERM;", "seq 900000;"])
def test_the_command_ends_if_we_are_killed_without_warning(stubborn):
    with start("shellwrap", "-c", stubborn + ORPHAN + FAMILY) as process:
        pids = pids_in("pids", 3)
        process.kill()
    all_end(pids)


def test_killing_our_group_ends_a_command_that_has_a_timeout():
    with start("shellwrap", "run", "--timeout", "300", "bash", "-c", FAMILY) as process:
        pids = pids_in("pids", 2)
        os.killpg(process.pid, signal.SIGKILL)
    all_end(pids)


@pytest.mark.parametrize("stubborn", ["", "trap '' TERM;"])
@pytest.mark.parametrize("line", ["{}", "{} | cat", "shellwrap -c '{}'"])
def test_a_timeout_shows_the_output_so_far_and_ends_the_whole_command(stubborn, line):
    Path("job").write_text(stubborn + HIDDEN_ORPHAN + FAMILY)
    line = line.format("shellwrap run --timeout 1.5 -- bash job")
    done = call("bash", "-o", "pipefail", "-c", line)
    assert done.returncode == 124
    assert b"reached step two" in done.stdout
    assert b"[timed out after 1.5 s]" in done.stdout
    assert not any(map(is_running, pids_in("pids", 3)))


@pytest.mark.parametrize("command", ["exec yes", "exec sleep 300", "trap '' PIPE; sleep 300"])
def test_the_command_ends_when_our_reader_goes_away(command):
    with start("shellwrap", "-c", f"echo $$ >pids; {command}") as process:
        pids = pids_in("pids")
        process.stdout.close()
        assert process.wait(60) in (141, 143)
    all_end(pids)


def test_a_reader_who_takes_nothing_cannot_shield_us_from_a_signal():
    with start("shellwrap", "run", "--full", "sh", "-c", "echo $$ >pids; exec yes") as process:
        pids = pids_in("pids")
        read_until(process.stdout.fileno(), b"y")
        until(lambda: process.terminate() or process.poll())
    all_end(pids)


@pytest.mark.parametrize("ready", ["echo 'ready on port 8123'", "printf 'ready on port 8123'"])
def test_a_servers_ready_line_shows_while_it_runs(ready):
    with start("shellwrap", "-c", f"seq 900; {ready}; {UNTIL_GO}") as process:
        read_until(process.stdout.fileno(), b"ready on port 8123")
        Path("go").touch()
        process.stdout.read()
    assert process.returncode == 0


@pytest.mark.parametrize("tool", ["true", "ls", "seq 900000"], ids=["terminal", "pipe", "flood"])
def test_a_background_process_lives_on_and_its_output_can_be_recalled(tool):
    Path(".env").write_text("API_KEY=plum7431zebra\n")
    later = f"{UNTIL_GO}; . ./.env; echo using $API_KEY; seq 30000 && echo alive >mark"
    done = shell(f"{tool}; ({later}) & echo started")
    Path("go").touch()
    assert (done.returncode, b"started" in done.stdout.splitlines()) == (0, True)
    until(Path("mark").exists)
    recall = [
        "shellwrap",
        "recall",
        run_id(done.stdout.partition(b"later output")[2].split(b"]")[0]),
    ]
    until(lambda: b"30000" in call(*recall, "--grep", "^30000").stdout.replace(b"^30000", b""))
    assert b"using [masked: API_KEY]" in call(*recall).stdout


def test_a_background_process_outlives_errors_that_were_kept_apart():
    job = f"({UNTIL_GO}; echo late >&2; touch mark) >/dev/null &"
    argv = ["bash", "-c", 'shellwrap sh -c "$0" | cat', job]
    subprocess.run(argv, capture_output=True, stdin=subprocess.DEVNULL, start_new_session=True)
    Path("go").touch()
    until(Path("mark").exists)


def test_a_background_process_with_its_own_output_goes_unremarked():
    assert shell(f"({UNTIL_GO}; touch mark) >log 2>&1 & echo started").stdout == b"started\n"
    Path("go").touch()
    until(Path("mark").exists)


def test_a_flood_from_the_background_does_not_hold_the_call():
    done = shell("yes & echo $! >pids")
    os.kill(pids_in("pids")[0], signal.SIGKILL)
    assert done.returncode == 0


@pytest.mark.parametrize("tool", ["true", "ls"], ids=["terminal", "pipe"])
@pytest.mark.parametrize("count", [900, 4096, 60000, 315500, 900000])
def test_the_tail_is_never_lost(tool, count):
    lines = shell(f"{tool}; seq {count}; printf 'last words'").stdout.splitlines()
    assert lines[-3:-1] == [b"%d" % count, b"last words"]


def test_progress_frames_do_not_flood():
    done = shell(r"printf '\r\033[Kfetch %d of 3000' $(seq 3000); printf '\nsaved\n'")
    assert done.stdout == b"fetch 3000 of 3000\nsaved\n"


@pytest.mark.parametrize("source", ["yes 'the same line again'", r"tr '\0' x </dev/zero"])
def test_memory_stays_flat(source):
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = f"{source} | head -c 100000000; echo; echo finished"
    shown = call(sys.executable, "-c", measure, "shellwrap", "-c", command).stdout
    assert b"\nfinished\n" in shown
    assert int(shown.split()[-1]) < 60 * 1024 * (1024 if sys.platform == "darwin" else 1)
