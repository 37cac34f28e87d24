"""The Python interface. Importing it loads nothing else, since every command does."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from shellwrap.config.settings import Config
    from shellwrap.store.memory import Memory


class Shaped:
    """What the agent is shown, markers and footer included."""

    def __init__(self, data: bytes, exit_code: int) -> None:
        self.data = data
        self.exit_code = exit_code

    @property
    def text(self) -> str:
        return self.data.decode(errors="replace")

    def __repr__(self) -> str:
        return f"Shaped(data={self.data!r}, exit_code={self.exit_code})"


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
    from shellwrap.config.settings import load, working_directory
    from shellwrap.output import Output
    from shellwrap.policy.secrets import near
    from shellwrap.request import Reader, Request

    config = config or load()
    request = Request(
        command,
        config,
        Reader(memory=memory),
        budget=budget,
        profile=profile,
        secrets=near(working_directory(), config) if secrets is None else secrets,
        store=store,
    )
    shown: list[bytes] = []
    sink = Output(request, shown.append)
    sink.feed(output)
    sink.finish(exit_code)
    return Shaped(b"".join(shown), exit_code)


def run(
    command: str | Sequence[str],
    *,
    cwd: str | None = None,
    timeout: float | None = None,
    budget: int | None = None,
    profile: str | None = None,
    full: bool = False,
    config: Config | None = None,
    secrets: Sequence[str] = (),
    memory: Memory | None = None,
) -> Shaped:
    """Run a shell command line, or a program with its arguments, under the read policy."""
    import os
    import shlex

    from shellwrap import flow
    from shellwrap.config.settings import load, working_directory
    from shellwrap.errors import ShellwrapError
    from shellwrap.request import Reader, Request

    folder = working_directory() if cwd is None else os.path.abspath(cwd)
    if cwd is not None and not os.path.isdir(folder):
        raise ShellwrapError(f"cwd is not a folder: {folder}")
    if timeout is not None and not timeout > 0:
        raise ShellwrapError(f"timeout must be above 0 seconds, not {timeout!r}")
    argv = flow.shell_argv(command) if isinstance(command, str) else [*map(os.fspath, command)]
    if not argv or any("\0" in word for word in argv):
        raise ShellwrapError("the command is empty or holds a NUL character")
    request = Request(
        command if isinstance(command, str) else shlex.join(argv),
        config or load(folder),
        Reader(memory=memory),
        cwd=folder,
        budget=budget,
        profile=profile,
        full=full,
        secrets=secrets,
    )
    shown: list[bytes] = []
    exit_code = flow.execute(argv, request, shown.append, timeout=timeout, hosted=True)
    return Shaped(b"".join(shown), exit_code)


class Session:
    """One reader, who is not shown the same text twice. Give each subagent a Session of its own."""

    def __init__(self) -> None:
        from shellwrap.store.memory import Memory

        self.memory = Memory()

    def shape(self, output: bytes, **options: Any) -> Shaped:
        return shape(output, memory=self.memory, **options)

    def run(self, command: str | Sequence[str], **options: Any) -> Shaped:
        return run(command, memory=self.memory, **options)

    def forget(self) -> None:
        """Call this when the reader's context is compacted, rewound or resumed."""
        self.memory.forget()
