"""Serve `shellwrap _client`. Installed launchers call it, so its arguments must not change."""

from __future__ import annotations

import os
import stat
import time

from shellwrap.clients import reader, wrappers
from shellwrap.engine import execute
from shellwrap.errors import ShellwrapError
from shellwrap.request import PROGRAM
from shellwrap.runner.environment import is_nested
from shellwrap.runner.terminal import write_stdout

# Claude Code's script sets the PATH anew, so its launcher can't do this as the others do.
ON_PATH = f"{{ command -v {PROGRAM} >/dev/null || PATH=$PATH:{reader.FOLDER}/bin; }}"
HEAD_START = 0.2  # seconds by which the client's clock may be ahead of ours


def main(argv: list[str]) -> int:
    match argv:
        case ["ready"]:
            from shellwrap.clients.libraries import LIBRARIES  # noqa: PLC0415 - compileall

            for library in LIBRARIES:
                __import__(library)
            write_stdout(b"ready\n")
            return 0
        case ["shell", client, *real] if client in reader.MARKS and real:
            return serve(client, real)
        case ["hook", client, event] if client in reader.MARKS:
            from shellwrap.clients import hooks  # noqa: PLC0415 - seldom needed

            if event == "start":  # hooks run outside the sandbox, also after an upgrade
                from shellwrap.clients.libraries import compile_ahead  # noqa: PLC0415 - compileall

                compile_ahead()
            return hooks.main(client, event)
    raise ShellwrapError("_client is for the launchers that `shellwrap init` writes")


def serve(client: str, argv: list[str]) -> int:
    """`argv` is what the client would have run. Its last word is the script."""
    started = time.monotonic()
    command = own_command(client, argv[0], argv[-1])
    if command is None:
        return execute.replace_with(argv)
    os.environ[reader.ROUTE] = client
    if client == "gemini":
        from shellwrap.clients.gemini import prepare  # noqa: PLC0415 - seldom needed

        prepare(argv[-1])
    elif client == "claude" and PROGRAM in command:
        argv[-1] = wrappers.before_claudes_command(argv[-1], ON_PATH)
    call = reader.call_of(client)
    call.reader.takes_events = client == "claude" and is_monitor()
    status = execute.execute_script(argv, command, reader.remember(call.reader, call.context))
    is_late = call.patience is not None and time.monotonic() - started + HEAD_START > call.patience
    if is_late and call.reader.memory:
        call.reader.memory.forget()  # the model may never ask for the rest
    return status


def is_monitor() -> bool:
    """Claude Code's Monitor tool gives each stream a socket, where its Bash tool gives one file."""
    return stat.S_ISSOCK(os.fstat(1).st_mode) and not os.path.sameopenfile(1, 2)


def own_command(client: str, shell: str, script: str) -> str | None:
    """None if the script is not a call of the client's shell tool."""
    if client == "claude":
        return wrappers.claude(script)
    if client == "gemini":
        return wrappers.gemini(script)
    if client == "opencode":
        return script
    if (command := wrappers.codex(script)) is not None:
        return command
    from shellwrap.clients.codex import shell as codex_shell  # noqa: PLC0415 - tree-sitter

    # Under a shell that we can't route, this bash is part of a command, perhaps within a pipe.
    is_outermost = os.path.basename(shell) == os.path.basename(codex_shell()) and not is_nested()
    return script if is_outermost else None
