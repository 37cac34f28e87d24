"""A person at a terminal."""

import signal
import sys
from pathlib import Path

import pexpect
import pytest
from waiting import is_running, need, pids_in, until


@pytest.fixture
def spawn(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    started = []

    def spawn(*argv):
        started.append(pexpect.spawn(argv[0], list(argv[1:]), dimensions=(30, 100), timeout=60))
        return started[-1]

    yield spawn
    for window in started:
        window.close(force=True)


def ending(window):
    rest = window.read()
    window.wait()
    return rest, window.exitstatus


def test_sees_shaped_output_and_gets_the_terminal_back_as_it_was(spawn):
    line = 'a=$(stty -g); shellwrap -c "seq 3000; exit 4"; echo $?; test "$a" = "$(stty -g)"'
    shown, status = ending(spawn("bash", "-c", line))
    assert status == 0
    assert b"shellwrap recall" in shown
    assert shown.startswith(b"1\r\n2\r\n")
    assert shown.endswith(b"\r\n4\r\n")


@pytest.mark.parametrize("marks", [[], ["AI_AGENT=1"]], ids=["person", "agent"])
def test_can_answer_a_prompt_after_long_output(spawn, marks):
    window = spawn("env", *marks, "shellwrap", "-c", 'seq 900; read -p "name? " x; echo "hi $x"')
    window.expect_exact("name?")
    window.sendline("Ada")
    window.expect_exact("hi Ada")


def test_can_type_a_password_unseen(spawn):
    code = "import getpass; print(len(getpass.getpass()))"
    window = spawn("shellwrap", sys.executable, "-c", code)
    window.expect_exact("Password:")
    window.sendline("hunter")
    shown, status = ending(window)
    assert (shown.split(), status) == ([b"6"], 0)


def test_can_use_a_full_screen_editor(spawn):
    need("vim")
    Path("note").write_text("first\n")
    window = spawn("shellwrap", "vim", "-u", "NONE", "note")
    window.expect_exact("first")
    assert b"\x1b[" in window.before
    window.send("osecond\x1b:wq\r")
    assert ending(window)[1] == 0
    assert Path("note").read_text() == "first\nsecond\n"


def test_the_window_size_is_passed_on(spawn):
    window = spawn("shellwrap", "-c", "while read -p 'go? '; do stty size; done")
    window.expect_exact("go?")
    window.sendline()
    window.expect_exact("30 100")
    window.setwinsize(40, 120)
    until(lambda: window.sendline() and window.expect_exact(["40 120", "30 100"]) == 0)


def test_control_c_interrupts(spawn):
    window = spawn("shellwrap", "-c", "printf 'waiting: '; sleep 300")
    window.expect_exact("waiting:")
    window.sendintr()
    assert ending(window)[1] == 130


def test_secrets_stay_masked_after_a_key(spawn):
    Path(".env").write_text("API_KEY=plum7431zebra\n")
    window = spawn("shellwrap", "-c", "read -p 'go? '; . ./.env; echo \"<$API_KEY>\"")
    window.expect_exact("go?")
    window.sendline()
    window.expect_exact("<[masked: API_KEY]>")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGHUP])
def test_the_command_ends_with_us(spawn, number):
    window = spawn("shellwrap", "-c", "echo $$ >pids; printf 'up: '; exec sleep 300")
    window.expect_exact("up:")
    window.kill(number)
    until(lambda: not is_running(pids_in("pids")[0]))


def test_a_background_process_lives_on(spawn):
    later = "until [ -e go ]; do sleep 0.05; done; echo late && touch mark"
    assert ending(spawn("shellwrap", "-c", f"({later}) &"))[1] == 0
    Path("go").touch()
    until(Path("mark").exists)


def test_a_missing_program_and_process_substitution(spawn):
    assert ending(spawn("shellwrap", "no-such-program"))[1] == 127
    assert ending(spawn("bash", "-c", "shellwrap cat <(echo a)")) == (b"a\r\n", 0)
