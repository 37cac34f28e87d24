"""A program under `wrap` has its terminal, signals and exit status as without us."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest
from clients.helpers import snapshot, write
from proxy.helpers import Chat, build_log, results_in
from support import call
from waiting import PATIENCE, is_running, pids_in, read_until, start, until

from shellwrap.runner import processes

COUNTS_SIGNALS = """
import os, signal, sys
def note(number, _): os.write(1, f"<{signal.Signals(number).name}>".encode())
for name in ("SIGINT", "SIGHUP", "SIGUSR1", "SIGWINCH"): signal.signal(getattr(signal, name), note)
signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
os.write(1, b"ready")
while True: signal.pause()
"""
CALLS_FOR_EACH_LINE = """
import os, sys, urllib.request
print("ready", flush=True)
for line in sys.stdin.buffer:
    url = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
    print("status", urllib.request.urlopen(url, line).status, flush=True)
"""


@pytest.fixture
def wrap(provider):
    return ["shellwrap", "wrap", "--upstream", provider.url, "--"]


def children(pid):
    return sorted(other for other in processes.every_pid() if processes.parent(other) == pid)


def test_streams_arguments_and_status_are_the_programs_own(wrap):
    before = snapshot()
    script = 'cat; printf "<%s>" "$@"; echo oops >&2; echo third >&"$0"; exit 42'
    third, theirs = os.pipe()
    argv = [*wrap[:-1], "bash", "-c", script, str(theirs), "--help", "a b", "--", "--upstream"]
    done = subprocess.run(argv, input=b"in\0", capture_output=True, pass_fds=[theirs])
    assert (done.returncode, done.stdout) == (42, b"in\0<--help><a b><--><--upstream>")
    assert done.stderr == b"oops\nshellwrap: No model call has been billed through the proxy.\n"
    assert os.read(third, 99) == b"third\n"
    assert snapshot() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGSEGV, signal.SIGKILL, signal.SIGPIPE])
def test_it_dies_of_the_signal_that_the_program_died_of(wrap, number):
    assert call(*wrap, "sh", "-c", f"ulimit -c 0; kill -{number:d} $$").returncode == -number


def test_a_program_that_cannot_start_fails_as_in_a_shell(wrap):
    write("plain", "exit 0")
    assert call(*wrap, "no-such-agent").returncode == 127
    assert call(*wrap, "./plain").returncode == 126


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("ignored", ["", "trap '' HUP INT TSTP;"])
def test_ignored_signals_and_open_files_are_as_without_us(wrap, ignored):
    look = ["sh", "-c", "grep -e SigIgn -e SigBlk /proc/self/status; ls /proc/self/fd"]
    direct, ours = (
        call("bash", "-c", f'{ignored} exec "$@" 2>/dev/null', "bash", *prefix, *look).stdout
        for prefix in ([], wrap)
    )
    assert ours == direct


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_arrives_once(wrap, send):
    with start(*wrap, sys.executable, "-c", COUNTS_SIGNALS) as running:
        seen = read_until(running.stdout.fileno(), b"ready")
        for number in (signal.SIGINT, signal.SIGHUP, signal.SIGUSR1):
            send(running.pid, number)
            seen += read_until(running.stdout.fileno(), number.name.encode())
        running.terminate()
        seen += running.stdout.read()
    assert re.findall(rb"<(\w+)>", seen) == [b"SIGINT", b"SIGHUP", b"SIGUSR1"]
    assert running.returncode == 7


def test_the_terminal_and_job_control_are_the_programs(wrap):
    write("counts.py", COUNTS_SIGNALS)
    write("pauses.sh", 'test -t 0 && test -t 1 && kill -STOP $$ && echo "went" on; exit 3')
    shell = pexpect.spawn("bash --norc -i", timeout=PATIENCE, env=os.environ | {"PS1": "prompt>"})
    shell.sendline(" ".join([*wrap, sys.executable, "counts.py"]))
    shell.expect(r"(?s)dashboard at http://127.0.0.1:\d+/dashboard.*ready")
    shell.sendintr()
    shell.expect_exact("<SIGINT>")
    shell.setwinsize(30, 100)
    shell.expect_exact("<SIGWINCH>")
    shell.sendcontrol("z")
    shell.expect("(?s)Stopped.*prompt>")
    assert b"<SIG" not in shell.before
    shell.sendline("kill %1; fg; echo status $?")
    shell.expect("(?s)No model call.*status")
    shell.sendline(" ".join([*wrap, "sh", "pauses.sh"]))
    shell.expect("(?s)Stopped.*prompt>")
    shell.sendline("fg; echo status $?")
    shell.expect("(?s)went on.*No model call.*status 3")
    shell.close()


def test_killing_wrap_outright_ends_the_program_and_the_proxy(wrap):
    with start(*wrap, "sh", "-c", "echo $$ > pid; exec sleep 300") as running:
        [program] = pids_in("pid")
        until(lambda: len(children(running.pid)) == 2)
        both = children(running.pid)
        running.kill()
    assert program in both
    until(lambda: not any(map(is_running, both)))


def test_each_launch_has_its_own_port_which_closes_with_it(wrap):
    argv = [*wrap, "sh", "-c", 'echo "$ANTHROPIC_BASE_URL $OPENAI_BASE_URL."; read -r _']
    with start(*argv, stdin=subprocess.PIPE) as one, start(*argv, stdin=subprocess.PIPE) as two:
        first, second = (it.stdout.readline().decode().split() for it in (one, two))
        assert not {*first} & {*second}
        one.communicate(b"\n")
        for urls, is_open in ((first, False), (second, True)):
            with socket.socket() as probe:
                port = int(urls[0].rpartition(":")[2])
                assert (probe.connect_ex(("127.0.0.1", port)) == 0) == is_open


def test_a_killed_proxy_comes_back_and_sends_the_same_history(wrap, provider):
    chat = Chat()
    with start(*wrap, sys.executable, "-c", CALLS_FOR_EACH_LINE, stdin=subprocess.PIPE) as running:

        def send(output):
            running.stdin.write(json.dumps(chat.ran(output).body).encode() + b"\n")
            running.stdin.flush()
            read_until(running.stdout.fileno(), b"status 200")

        send(build_log("one"))
        listing = call("ps", "-wwo", "pid=,args=", "-p", ",".join(map(str, children(running.pid))))
        [proxy] = re.findall(r"(\d+) .*shellwrap wrap", listing.stdout.decode())
        os.kill(int(proxy), signal.SIGKILL)
        send(build_log("two"))
        said = running.communicate()[0].decode()
    first, second = (results_in(seen.body) for seen in provider.seen)
    assert second[0] == first[0]
    assert all("shellwrap recall" in text for text in second)
    assert re.search(r"(?m)^shellwrap: .*billed.*saved about.*resume through shellwrap.*\n\Z", said)


def test_a_program_that_claude_runs_inherits_the_url_but_is_left_alone(wrap, provider):
    write("claude", f"#!{sys.executable}{CALLS_FOR_EACH_LINE}").chmod(0o755)
    data = json.dumps(Chat().ran(build_log()).body).encode()
    assert call(*wrap, "./claude", input=data).returncode == 0
    assert provider.seen[0].data == data


def test_a_launch_that_the_proxy_would_break_goes_on_without_it():
    write("claude", '#!/bin/sh\necho "<$*> <$ANTHROPIC_BASE_URL>"; exit 3').chmod(0o755)
    done = call("shellwrap", "wrap", "./claude", "--bg")
    assert done.returncode == 3
    assert re.fullmatch(rb"shellwrap: .* without the proxy: --bg .*\n<--bg> <>\n", done.stdout)


def test_a_program_that_is_stopped_and_continued_from_outside_ends_as_usual(wrap):
    done = call(
        *wrap, "sh", "-c", "while sleep 0.2; do kill -CONT $$ || exit; done & kill -STOP $$; exit 5"
    )
    assert done.returncode == 5


def test_a_proxy_that_cannot_start_refuses_calls_and_says_why(wrap):
    write("lib/aiohttp.py", "raise ImportError('half installed')")
    start = "import sys; sys.path.insert(0, 'lib'); from shellwrap.cli.entry import main; main()"
    argv = [sys.executable, "-c", start, *wrap[1:], sys.executable, "-c", CALLS_FOR_EACH_LINE]
    done = call(*argv, input=b"{}")
    assert done.returncode == 1
    assert done.stdout.endswith(b"the proxy failed: ImportError('half installed')\n")


def test_a_broken_settings_file_is_reported_before_the_program_starts(wrap):
    write(".shellwrap.toml", "[read\n")
    done = call(*wrap, "touch", "started")
    assert (done.returncode, b".shellwrap.toml" in done.stdout) == (125, True)
    assert not Path("started").exists()


def test_the_agent_can_run_recall_though_shellwrap_is_not_on_its_path(wrap):
    ours = str(Path(sys.executable).with_name("shellwrap"))
    env = os.environ | {"PATH": "/usr/bin:/bin"}
    assert call(ours, *wrap[1:], "sh", "-c", "shellwrap --version", env=env).returncode == 0
