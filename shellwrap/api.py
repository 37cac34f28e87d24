"""The Python interface."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from typing import Any

from shellwrap.config.settings import Config, is_shaping_off, load, working_directory
from shellwrap.engine import execute
from shellwrap.engine.stream import Stream
from shellwrap.errors import ShellwrapError
from shellwrap.policy.secrets import near
from shellwrap.request import Reader, Request, Shaped
from shellwrap.store.memory import Memory


def shape(
    output: bytes,
    *,
    command: str = "",
    exit_code: int = 0,
    budget: int | None = None,
    profile: str | None = None,
    config: Config | None = None,
    secrets: Sequence[str] | None = None,
    store: bool = True,
    memory: Memory | None = None,
) -> Shaped:
    """Shape the saved output of `command`. With `store=False` the text is the same, but nothing
    is written, so its gaps can't be recalled. `secrets` replaces those found near the working
    directory."""
    if not isinstance(output, bytes | bytearray | memoryview):
        raise invalid("output", "bytes; encode text first", type(output).__name__)
    if not isinstance(command, str):
        raise invalid("command", "a string", command)
    if not isinstance(exit_code, int):
        raise invalid("exit_code", "a whole number", exit_code)
    check_options(budget, profile, config, secrets)
    config = config or load(save=store)
    request = Request(
        command,
        config,
        Reader(memory=memory),
        budget=budget,
        profile=profile,
        full=is_shaping_off(),
        secrets=near(working_directory(), config, store) if secrets is None else secrets,
        store=store,
    )
    shown: list[bytes] = []
    sink = Stream(request, shown.append)
    sink.feed(bytes(output))
    sink.finish(exit_code)
    return Shaped(b"".join(shown), exit_code)


def run(
    command: str | Sequence[str],
    *,
    cwd: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
    budget: int | None = None,
    profile: str | None = None,
    full: bool = False,
    config: Config | None = None,
    secrets: Sequence[str] = (),
    memory: Memory | None = None,
) -> Shaped:
    """Run a shell command line, or a program with its arguments, under the read policy."""
    check_options(budget, profile, config, secrets)
    if cwd is not None and not (isinstance(cwd, str | os.PathLike) and os.path.isdir(cwd)):
        raise ShellwrapError(f"cwd is not a folder: {cwd}")
    if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
        raise invalid("timeout", "above 0 seconds", timeout)
    folder = working_directory() if cwd is None else os.path.abspath(cwd)
    try:
        argv = (
            execute.shell_argv(command)
            if isinstance(command, str)
            else [*map(os.fsdecode, command)]
        )
    except TypeError:
        raise invalid("command", "a string or a list of strings", command) from None
    if not argv or any("\0" in word for word in argv):
        raise ShellwrapError("the command is empty or holds a NUL character")
    request = Request(
        command if isinstance(command, str) else shlex.join(argv),
        config or load(folder),
        Reader(memory=memory),
        cwd=folder,
        budget=budget,
        profile=profile,
        full=full or is_shaping_off(),
        secrets=secrets or (),
    )
    shown: list[bytes] = []
    exit_code = execute.execute(argv, request, shown.append, timeout=timeout, hosted=True)
    return Shaped(b"".join(shown), exit_code)


def invalid(name: str, wanted: str, value: object) -> ShellwrapError:
    return ShellwrapError(f"{name} must be {wanted}, not {value!r:.80}")


def check_options(budget: object, profile: object, config: object, secrets: object) -> None:
    if budget is not None and not (type(budget) is int and budget >= 0):
        raise invalid("budget", "a whole number of tokens, 0 or more", budget)
    if not isinstance(profile, str | None):
        raise invalid("profile", "a profile's name", profile)
    if not isinstance(config, Config | None):
        raise invalid("config", "a Config from shellwrap.config.settings.load()", config)
    values = secrets if isinstance(secrets, list | tuple | set | frozenset) else [None]
    if secrets is not None and not all(isinstance(value, str) for value in values):
        raise ShellwrapError("secrets must be a list of strings")


class Session:
    """One reader, who is not shown the same text twice. Give each subagent a Session of its own."""

    def __init__(self) -> None:
        self.memory = Memory()

    def shape(self, output: bytes, **options: Any) -> Shaped:
        return shape(output, memory=self.memory, **options)

    def run(self, command: str | Sequence[str], **options: Any) -> Shaped:
        return run(command, memory=self.memory, **options)

    def forget(self) -> None:
        """Call this when the reader's context is compacted, rewound or resumed."""
        self.memory.forget()
