"""The command finds the caller's environment, and an ordinary terminal or an ordinary pipe."""

import os
import sys
from pathlib import Path

import pexpect
import pytest
from support import call, run_id, shell
from waiting import need, until

import shellwrap
from shellwrap.runner import terminal

KIND = "test -t 1 && echo terminal || echo pipe"
GIT = "git -c user.name=n -c user.email=e"
ASKS_FIRST = "if [ -t 1 ]; then read answer || exit 0; fi\necho migrated\n"


@pytest.fixture(autouse=True)
def own_programs(monkeypatch):
    os.mkdir("bin")
    monkeypatch.setenv("PATH", f"{os.path.abspath('bin')}:{os.environ['PATH']}")
    for name in ("EDITOR", "VISUAL", "GIT_EDITOR", "NO_COLOR", "COLUMNS", "CI"):
        monkeypatch.delenv(name, raising=False)


def program(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)
    os.chmod(path, 0o755)


@pytest.mark.parametrize(
    "given", [{}, {"NO_COLOR": "", "COLUMNS": "132", "CI": "1", "TERM": "vt52"}]
)
def test_the_variables_that_describe_the_terminal_are_the_callers(given):
    command, variables = (
        "echo $TERM ${NO_COLOR-none} ${COLUMNS-none} ${CI-none}",
        os.environ | given,
    )
    assert shell(command, env=variables).stdout == call("bash", "-c", command, env=variables).stdout


@pytest.mark.parametrize("given", [{"TERM": "dumb"}, {"TERM": ""}, {"SHELLWRAP": "off"}])
def test_a_caller_without_a_terminal_type_or_with_shaping_off_gets_a_pipe(given):
    assert shell(KIND).stdout == b"terminal\n"
    assert shell(KIND, env=os.environ | given).stdout == b"pipe\n"


@pytest.mark.parametrize("kind", ["xterm-256color", "screen", "linux"])
def test_a_script_that_colours_with_tput_does_its_work(kind):
    need("tput")
    Path("job").write_text("set -e; for n in 1 2 3; do echo $(tput setaf 2)built$(tput sgr0); done")
    assert shell("sh job", env=os.environ | {"TERM": kind}).stdout == b"built\n" * 3


def test_an_agent_that_gave_a_terminal_keeps_one():
    variables = os.environ | {"TERM": "dumb", "AI_AGENT": "1"}
    assert pexpect.run(f"shellwrap -c '{KIND}'", env=variables) == b"terminal\r\n"


@pytest.mark.parametrize("first_line", ["#!/bin/sh\n", "#!/usr/bin/env bash\n", ""])
@pytest.mark.parametrize(
    "command",
    [
        "sh bin/migrate",
        "bin/migrate",
        "migrate",
        "cd bin && ./migrate",
        "A=1 nice -n 1 migrate --all",
        "if true; then migrate; fi",
        ". bin/migrate",
        "cp bin/migrate new; ./new",
        "echo x | xargs migrate",
        "$PWD/bin/migrate",
        "launcher",
        "cp bin/migrate m.sh; perl -e 'exec qq(./@ARGV)' m.sh",
        "make -s",
        'eval "$(cat bin/migrate)"',
    ],
)
def test_a_script_does_not_take_the_branch_for_a_person(command, first_line):
    need("make")
    program("bin/migrate", first_line + ASKS_FIRST)
    program("bin/launcher", "#!/bin/sh\nexec sh bin/migrate\n")
    Path("Makefile").write_text("all:\n\t@bin/migrate\n")
    assert shell(command).stdout == b"migrated\n"


@pytest.mark.parametrize(
    "command",
    [
        ASKS_FIRST,
        "[[ -t 2 ]] && exit; echo migrated",
        f"{sys.executable} asks.py",
        f"{sys.executable} starts.py",
        "./starts.py",
        f"{sys.executable} -c \"import subprocess; subprocess.run('nohup echo migrated'.split())\"",
        f"{sys.executable} - <<'END'\nimport os; os.system('./m.sh')\nEND",
    ],
)
def test_nor_does_a_command_line_or_a_python_program(command):
    program("m.sh", ASKS_FIRST)
    program("asks.py", "import sys\nif sys.stdout.isatty(): input()\nprint('migrated')")
    program("starts.py", f"#!{sys.executable}\nimport os; os.system('./m.sh')")
    assert shell(command).stdout == b"migrated\n"


@pytest.mark.parametrize("command", ["shim", ". ./settings; shim", "./tool", "echo | grep x; shim"])
def test_shims_settings_and_filters_leave_other_programs_the_terminal(command):
    program("tool", f"#!{sys.executable}\nimport os; print(os.isatty(1))\n")
    program("bin/shim", f'#!/usr/bin/env bash\nset -e\nexec {os.path.abspath("tool")} "$@"\n')
    Path("settings").write_text("# for bash\nexport A=1\n")
    assert shell(command).stdout == b"True\n"


def test_a_read_beside_a_coloured_search_is_exact():
    Path("a").write_bytes(b"x\rbox\t\n")
    command = "shopt -s expand_aliases\n. ./aliases\ngrep box a; cat a"
    Path("aliases").write_text("alias grep='grep --color=auto'")
    assert shell(command).stdout == b"x\rbox\t\n" * 2


@pytest.mark.parametrize("name", ["PYTHONPATH", "PYTHONHOME", "PYTHONWARNINGS", "PYTHONINSPECT"])
def test_a_projects_python_variables_reach_the_command_and_not_us_or_our_keeper(name):
    shell("true")  # puts our launcher in place
    for module in ("select", "pickle", "copy", "runpy", "sitecustomize"):
        program(f"src/{module}.py", "raise SystemExit(9)")
    later = f"(until [ -e go ]; do sleep 0.05; done; echo late ${name}) &"
    done = shell(f"seq 3000; echo ${name}; {later}", env=os.environ | {name: "src"})
    assert done.returncode == 0 and b"\nsrc\n" in done.stdout and len(done.stdout) < 8000
    Path("go").touch()
    late = run_id(done.stdout.partition(b"later output")[2].split(b"]")[0])
    until(lambda: b"late src" in call("shellwrap", "recall", late).stdout)


@pytest.mark.parametrize(
    ("given", "before"),
    [
        ({}, ""),
        ({"EDITOR": "vim"}, ""),
        ({"VISUAL": "nano -w"}, ""),
        ({"GIT_EDITOR": "'/opt/An Editor/run' --wait"}, ""),
        ({}, "git config --global core.editor 'code -w';"),
        ({}, "EDITOR=vim"),
    ],
)
def test_an_editor_fails_at_once_and_says_why(given, before):
    for name in ("vi", "vim", "nano", "code", "editor"):
        program(f"bin/{name}", "#!/bin/sh\nexec sleep 300\n")
    done = shell(f"git init -q; {before} {GIT} commit --allow-empty", env=os.environ | given)
    assert done.returncode == 1 and b"nobody is here to use an editor" in done.stdout


def test_any_program_that_asks_for_the_editor_is_told_why_there_is_none():
    code = "import os, subprocess; exit(subprocess.call([os.environ['EDITOR'], 'file']))"
    done = call("shellwrap", sys.executable, "-c", code)
    assert done.returncode == 1 and b"editor" in done.stdout


@pytest.mark.parametrize(
    ("given", "command"),
    [
        ({"GIT_EDITOR": "reword"}, GIT),
        ({"EDITOR": "reword"}, GIT),
        ({"EDITOR": "vim"}, f"EDITOR=reword {GIT}"),
        ({}, f"GIT_EDITOR=reword {GIT}"),
        ({}, f"{GIT} -c core.editor=reword"),
        ({}, f"git config core.editor 'sh bin/reword'; {GIT}"),
    ],
)
def test_an_editor_that_needs_no_person_still_runs(given, command):
    program("bin/reword", '#!/bin/sh\necho reworded >"$1"\n')
    line = f"git init -q; {command} commit -q --allow-empty; git log --format=%s"
    assert shell(line, env=os.environ | given).stdout == b"reworded\n"


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("echo url=https://example.test | git credential fill", b"prompts disabled"),
        ("read password </dev/tty", b"/dev/tty"),
    ],
)
def test_a_prompt_does_not_wait_on_the_terminal_that_the_client_runs_in(command, reason):
    client = 'shellwrap -c "$0" </dev/null >shown 2>&1; echo status $?'
    assert b"status 0" not in pexpect.spawn("bash", ["-c", client, command], timeout=60).read()
    assert reason in Path("shown").read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="macOS needs no imitation of itself")
def test_output_survives_a_terminal_that_discards_it_at_the_last_close(monkeypatch):
    read = terminal.read

    def read_late_as_on_macos(master):
        pid = until(lambda: Path("pid").exists() and Path("pid").read_text().strip())
        until(lambda: not os.path.exists(f"/proc/{pid}/fd/1"))
        return None if terminal.is_abandoned(master) else read(master)

    monkeypatch.setattr(terminal, "read", read_late_as_on_macos)
    assert shellwrap.run(f"{KIND}; echo $$ >pid").data == b"terminal\n"
