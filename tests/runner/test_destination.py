"""Only what reaches the agent is shaped."""

import os
import shlex
import socket
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import call, shell
from waiting import need, until

WHOLE = "".join(f"{n}\n" for n in range(1, 3001)).encode()
SHELLS = ["bash", "dash", "zsh"]
AROUND = [
    "{}",
    "{{ {}; }}",
    "( {} )",
    "for i in 1; do {}; done",
    "echo x | while read x; do {}; done",
    "f() {{ {}; }}; f",
    "if true; then {}; fi",
    "true && {} 2>&1",
    "( {} & wait )",
    "sh -c {quoted}",
    "timeout 60 sh -c {quoted}",
    "echo x | xargs sh -c {quoted}",
]
AWAY = [
    "{} >got",
    "{} >got 2>&1",
    "{} >>got 2>/dev/null",
    "{} | cat >got",
    "{} 2>&1 | cat >got",
    'x=$( {} ); echo "$x" >got',
    'x=$( {} 2>&1 ); echo "$x" >got',
    "exec >got 2>&1; {}",
    "mkfifo fifo; cat fifo >got & exec >fifo 2>&1; {}; exec >&- 2>&-; wait; rm fifo",
]


def wrap(template, command):
    return template.format(command, quoted=shlex.quote(command))


def as_client(channel, argv):
    """Run it with its output connected as one of the clients does it."""
    if channel == "file":
        path = Path(os.environ["TMPDIR"], "claude-0/project/tasks/1.output")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            subprocess.run(argv, stdout=file, stderr=file, stdin=subprocess.DEVNULL)
        return path.read_bytes()
    if channel == "socket":
        ours, theirs = socket.socketpair()
        with ours, theirs, subprocess.Popen(argv, stdout=theirs, stderr=theirs):
            theirs.close()
            return b"".join(iter(lambda: ours.recv(65536), b""))
    if channel == "two pipes":
        return subprocess.run(argv, capture_output=True, stdin=subprocess.DEVNULL).stdout
    return call(*argv).stdout


CHANNELS = ["pipe", "two pipes", "socket", "file"]
NESTS = st.lists(st.sampled_from(AROUND), max_size=2)


def nested(templates):
    need("timeout")
    command = "shellwrap seq 3000"
    for template in templates:
        command = wrap(template, command)
    return command


@pytest.mark.parametrize("sh", SHELLS)
@pytest.mark.parametrize("away", AWAY)
@settings(max_examples=4)
@given(around=NESTS, channel=st.sampled_from(CHANNELS))
def test_data_for_a_pipe_file_or_substitution_is_untouched(sh, away, around, channel):
    need(sh)
    Path("got").unlink(missing_ok=True)
    command = nested(around)
    as_client(channel, [sh, "-c", wrap(away, f"{{ {command}; }}" if around else command)])
    assert Path("got").read_bytes() == WHOLE


@pytest.mark.parametrize("sh", SHELLS)
@pytest.mark.parametrize("channel", CHANNELS)
@settings(max_examples=4)
@given(around=NESTS)
def test_output_for_the_agent_is_shaped(sh, channel, around):
    need(sh)
    assert b"shellwrap recall" in as_client(channel, [sh, "-c", nested(around) + "; true"])


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_program_that_starts_us_and_reads_the_output_is_the_agent(channel):
    assert b"shellwrap recall" in as_client(channel, ["shellwrap", "seq", "3000"])


def test_node_is_such_a_program():
    need("node")
    code = "console.log(String(require('child_process').execSync('shellwrap seq 3000; true')))"
    assert b"shellwrap recall" in call("node", "-e", code).stdout


@pytest.mark.parametrize(
    "line",
    [
        "exec > >(cat >got) 2>&1; shellwrap seq 3000; true",
        "cat <(shellwrap seq 3000) >got",
        "( shellwrap seq 3000 & ) | cat >got",
        "echo 'all: ; @printf \"%s\\n\" $(shell shellwrap seq 3000)' | make -f - >got",
        "awk 'BEGIN { while ((\"shellwrap seq 3000\" | getline) > 0) print }' >got",
    ],
)
def test_other_ways_to_capture_output(line):
    need("make")
    call("bash", "-c", line)
    until(lambda: Path("got").exists() and Path("got").read_bytes() == WHOLE)


def test_a_program_that_joins_us_to_a_file_or_another_program_gets_raw_data():
    with open("got", "wb") as file:
        subprocess.run(["shellwrap", "seq", "3000"], stdout=file, stderr=file)
    assert Path("got").read_bytes() == WHOLE
    with subprocess.Popen(["wc", "-l"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as counter:
        subprocess.run(["shellwrap", "seq", "3000"], stdout=counter.stdin)
        assert counter.communicate()[0].split() == [b"3000"]


def test_a_network_redirect_gets_raw_data():
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        call("bash", "-c", f"exec >/dev/tcp/127.0.0.1/{port}; shellwrap seq 3000")
        with server.accept()[0] as connection, connection.makefile("rb") as received:
            assert received.read() == WHOLE


def test_within_the_shell_only_the_final_output_is_shaped():
    done = shell(
        "seq 5000 >n; x=$(cat n); echo \"$x\" | xargs printf '%s\\n' >m;"
        "git diff --no-index /dev/null m >p; rm m; git apply p; cmp m n && wc -l <m"
    )
    assert done.stdout.split() == [b"5000"]
    assert b"shellwrap recall" in call("bash", "-c", "shellwrap -c 'seq 3000' | cat").stdout


@pytest.mark.parametrize("sh", SHELLS)
@pytest.mark.parametrize("channel", CHANNELS)
def test_standard_error_is_merged_unless_it_is_redirected(sh, channel):
    need(sh)
    line = "shellwrap sh -c 'echo problem >&2; seq 3000'"
    assert as_client(channel, [sh, "-c", line]).startswith(b"problem\n")
    shown = as_client(channel, [sh, "-c", line + " 2>errors"])
    assert b"shellwrap recall" in shown
    assert (b"problem" in shown, Path("errors").read_text()) == (False, "problem\n")


@pytest.mark.parametrize(
    "line",
    [
        "shellwrap cat .env | head",
        'echo "$(shellwrap cat .env)"',
        "shellwrap cat .env >x 2>&1; cat x",
    ],
)
def test_a_forbidden_read_that_may_still_reach_the_agent_is_refused(line):
    Path(".env").write_text("NOTE=plain words\n")
    shown = call("bash", "-c", line).stdout
    assert b"plain words" not in shown
    assert b".env" in shown


def test_a_copy_to_a_file_is_neither_refused_nor_outlined():
    Path(".env").write_text("API_KEY=plum7431zebra\n")
    Path("big.py").write_text("def f(): pass\n" * 9000)
    line = "shellwrap cat .env >copy && cmp .env copy && shellwrap cat big.py | cmp - big.py"
    assert call("bash", "-c", line).returncode == 0


@pytest.mark.parametrize(
    ("line", "shaped"),
    [("{}; true", True), ("{} | cat", False), ("exec > >(cat); {}; exec >&-; wait $!", False)],
)
def test_in_a_sandbox_that_hides_the_client(line, shaped):
    need("unshare")
    sandbox = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if call(*sandbox, "true").returncode:
        pytest.skip("process namespaces are not allowed here")
    shown = call(*sandbox, "bash", "-c", line.format("shellwrap seq 3000")).stdout
    assert b"shellwrap recall" in shown if shaped else shown == WHOLE
