"""The launchers, hooks and doctor, called as the clients call them."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from clients.helpers import NAMES, SECRET, init, write
from hypothesis import given
from hypothesis import strategies as st
from support import call

from shellwrap.clients import claude, codex, reader
from shellwrap.clients.codemode import only_prints
from shellwrap.clients.setup.install import CLIENTS
from shellwrap.clients.wrappers import unwrap

FOLDER = Path(reader.FOLDER)
PIECES = ["'", '"', "\\", "\n", " ", "a", "$x", " && eval ", " && pwd -P >| x", " < /dev/null"]
PIECES += ["' -c ", "\nexec '", " EXIT\n", "\n)\n__code=$?"]


def through(client, command, **variables):
    probe = CLIENTS[client].probe(command)
    return call(*probe.argv, env=os.environ | probe.env | variables)


def hook(client, event, **fields):
    payload = json.dumps({"session_id": "s", "cwd": os.getcwd(), **fields}, separators=(",", ":"))
    done = call(FOLDER.expanduser() / "hook", client, event, input=payload.encode())
    assert done.returncode == 0
    return json.loads(done.stdout or "{}")


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join))
def test_any_command_is_recovered_from_each_wrapper(command):
    quoted = shlex.quote(command)
    wrapped = [
        f"source s || true && {{ 'eval' 'x'; }} && eval {quoted} < /dev/null && pwd -P >| /t/cwd",
        f"source s && eval {quoted} && pwd -P >| '/a b/cwd'",
        f"__CODEX_SNAPSHOT_0=1\n\nexec '/bin/bash' -c {quoted}",
        f"shopt -u x; _bgpids_file=/f\n(\n  trap 'j' EXIT\n{command}\n)\n__code=$?\nexit $__code",
    ]
    assert [unwrap(script) for script in wrapped] == [command] * 4


def test_other_text_is_its_own_command():
    assert unwrap("make && eval x") == "make && eval x"


@pytest.mark.parametrize("client", NAMES)
@pytest.mark.parametrize("fault", ["interpreter gone", "interpreter broken", "package broken"])
def test_a_broken_installation_leaves_the_real_shell_and_doctor_says_so(client, fault):
    init(client)
    start, boot = (FOLDER.expanduser() / name for name in ("start.sh", "boot.py"))
    if fault == "package broken":
        write("~/lib/shellwrap/__init__.py", "def (")
        boot.write_text(boot.read_text().replace("+= [", f"+= ['{Path.home()}/lib', "))
    else:
        start.write_text(start.read_text().replace(sys.executable, f"{Path.home()}/python"))
    if fault == "interpreter broken":
        os.utime(boot, (1, 1))
        write("~/python", "#!/bin/sh\nexit 1").chmod(0o755)
    shellwrap = shutil.which("shellwrap")
    done = through(client, "seq 5000; echo ran >>count; exit 4", PATH=os.defpath)
    assert (done.returncode, done.stdout.count(b"\n")) == (4, 5000)
    assert Path("count").read_text() == "ran\n"
    said = call(shellwrap, "doctor", env=os.environ | {"PATH": os.defpath})
    assert said.returncode == 1 and f"Run: shellwrap init {client}".encode() in said.stdout


def test_a_library_that_an_upgrade_has_removed_leaves_the_real_shell():
    library = write("~/lib/pathspec/__init__.py", "# a stand-in that we may delete\n")
    script = f"import sys; sys.path.insert(1, '{Path.home()}/lib'); import shellwrap.__main__"
    call(sys.executable, "-c", script, "init", "claude")
    library.unlink()
    write(".env", f"KEY={SECRET}")
    assert through("claude", "seq 5000", PATH=os.defpath).stdout.count(b"\n") == 5000


def test_claude_keeps_its_shell_without_our_folder_and_finds_a_moved_installation():
    init("claude")
    write(".env", f"KEY={SECRET}")
    start = FOLDER.expanduser() / "start.sh"
    start.write_text(start.read_text().replace(sys.executable, "/gone/python"))
    assert through("claude", "cat .env").returncode == 126
    shutil.rmtree(FOLDER.expanduser())
    assert through("claude", "echo ran").stdout == b"ran\n"


def test_doctor_passes_each_route_and_names_a_missing_hook(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "it's my home"))
    for client in NAMES:
        init(client)
    said = call("shellwrap", "doctor")
    assert said.returncode == 0 and said.stdout.count(b"was shortened") == 4, said.stdout
    write("~/.gemini/settings.json", {})
    write(".claude/settings.json", {"disableAllHooks": True})
    said = call("shellwrap", "doctor").stdout.decode()
    assert "Run: shellwrap init gemini" in said and "disableAllHooks" in said


def test_an_earlier_prefix_still_gets_commands_and_hooks():
    write("~/my prefix", '#!/bin/sh\necho "prefix $1"; exec bash -c "$2"').chmod(0o755)
    write(
        "~/.claude/settings.json",
        {"env": {"CLAUDE_CODE_SHELL_PREFIX": f"{Path.home()}/my prefix -x"}},
    )
    init("claude", "--project")
    env = json.loads(Path(".claude/settings.local.json").read_text())["env"]
    assert through("claude", "echo ran", **env).stdout == b"prefix -x\nran\n"
    passed = call(env["CLAUDE_CODE_SHELL_PREFIX"], "seq 5000", env=os.environ | env).stdout
    assert passed.startswith(b"prefix -x\n") and passed.count(b"\n") == 5001


def test_an_earlier_bash_env_is_still_read_and_other_shells_are_untouched(monkeypatch):
    write("~/mine.sh", "greet() { echo hello; }")
    monkeypatch.setenv("BASH_ENV", "$HOME/mine.sh")
    init("codex")
    init("gemini")
    assert through("codex", "greet").stdout == b"hello\n"
    script = ". ~/.bashrc; . ~/.profile; bash -uec 'greet; seq 5000; compgen -v shellwrap || :'"
    lines = call("bash", "-c", script).stdout.splitlines()
    assert (lines[0], len(lines)) == (b"hello", 5001)


def test_a_gemini_project_route_acts_only_there(project, monkeypatch):
    init("gemini", "--project")
    write(".env", "A=1"), write("../elsewhere/.env", "A=1")
    assert through("gemini", "cat .env").returncode == 126
    monkeypatch.chdir("../elsewhere")
    assert through("gemini", "cat .env").returncode == 0


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is missing")
def test_codex_is_routed_under_zsh_and_a_nested_bash_is_not(monkeypatch):
    monkeypatch.setenv("SHELL", shutil.which("zsh"))
    init("codex")
    command = "echo ${ZSH_VERSION:+zsh}; bash -c 'seq 5000' | wc -l; seq 5000"
    script = f"__CODEX_SNAPSHOT_0=1\nexec 'zsh' -c {shlex.quote(command)}"
    shown = call("zsh", "-c", script, env=os.environ | CLIENTS["codex"].probe("").env).stdout
    assert shown.split()[:2] == [b"zsh", b"5000"] and b"shellwrap recall" in shown


def test_the_read_hook_refuses_or_stays_silent_and_never_allows():
    init("claude")
    write(".env", f"KEY={SECRET}")
    os.symlink(".env", "link")
    for name in ("big.png", "AGENTS.md", "big.md"):
        write(name, "# Title\n" + "some words\n" * 5000)

    def decision(name, **more):
        answer = hook("claude", "before", tool_name="Read", tool_input={"file_path": name, **more})
        return answer and answer["hookSpecificOutput"]["permissionDecision"]

    assert [decision(name) for name in (".env", "link", "big.md")] == ["deny"] * 3
    assert [decision(name) for name in ("big.png", "AGENTS.md", "missing", ".")] == [{}] * 4
    assert decision("big.md", offset=20, limit=5) == {}
    write(".shellwrap.toml", "broken [")
    assert (decision(".shellwrap.toml"), decision(".env")) == ({}, "deny")


def test_claudes_reader_is_certain_only_while_the_main_agent_alone_has_a_call(monkeypatch):
    init("claude")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s")
    decoy = {"command": 'echo \'"agent_id":"x" "run_in_background":true "tool_use_id":"y"\''}

    def context(event, **fields):
        hook("claude", event, **fields)
        return claude.call().context

    assert not context("start")
    first = context("call", prompt_id="p1", tool_input=decoy, tool_use_id="a")
    assert first
    assert not context("call", prompt_id="p1", agent_id="helper", tool_use_id="b")
    assert context("stop", agent_id="helper") == first
    compacted = context("start")
    assert not context("done", tool_use_id="a")
    rewound = context("call", prompt_id="p2", tool_use_id="c")
    assert len({"", first, compacted, rewound}) == 4


def test_codex_renames_its_context_even_when_a_compaction_leaves_the_window(monkeypatch):
    thread = "01a2d5e2-150a-7ef3-abec-903c39ac0031"
    for name in ("CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_TOOL_CALL_ID"):
        monkeypatch.setenv(name, thread)
    os.makedirs(reader.notes(thread))
    rows, contexts = "", []
    for row in ("", "", '{"type":"compacted"}', " " * 3 * codex.WINDOW):
        rows += f'{row}\n{{"call_id":"{thread}","turn_id":"t"}}\n'
        write(f"~/.codex/sessions/2027/01/02/rollout-x-{thread}.jsonl", rows)
        contexts.append(codex.call().context)
    assert all(contexts) and contexts[0] == contexts[1] and len(set(contexts)) == 3


def test_a_named_session_has_a_memory_only_outside_a_client(monkeypatch):
    monkeypatch.setenv("SHELLWRAP_SESSION", "one")
    assert reader.current().memory
    for mark in reader.MARKS.values():
        monkeypatch.setenv(mark, "1")
        assert not reader.current().memory
        monkeypatch.delenv(mark)


RUN = 'await tools.exec_command({cmd: "grep \\"a.b(\\" x | jq .output", yield_time_ms: 500})'


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (f"text({RUN})", True),
        (
            f'// @exec: {{"max_output_tokens": 900}}\nconst r = {RUN};\ntext(r.output); // done',
            True,
        ),
        (f"const r = {RUN}; text(`exit ${{r.exit_code}}\\n${{r.output}}`)", True),
        (f"for (const r of await Promise.allSettled([{RUN}])) text(JSON.stringify(r.value))", True),
        (f"(await Promise.all([{RUN}])).forEach(text)", True),
        (f"const r = {RUN}; text(JSON.parse(r.output).name)", False),
        (f"const r = {RUN}; text(r.output.length)", False),
        (f"const r = {RUN}; text(`${{r.output.trim()}}`)", False),
        (f"const r = {RUN}; text(r['output'])", False),
        (f"const {{output}} = {RUN}; text(output)", False),
        (f"const r = {RUN}; store('x', r); text('kept')", False),
        (f"const r = {RUN}; text(await tools.exec_command({{cmd: `rm ${{r.output}}`}}))", False),
        (f"const r = {RUN}; text(await tools.apply_patch(r.output))", False),
        ("text('open", False),
        ("", False),
    ],
)
def test_a_script_only_prints_if_it_plainly_does(script, expected):
    row = json.dumps({"input": script, "more": "x.y()"}, separators=(",", ":"))
    assert only_prints(row.encode()) == expected
