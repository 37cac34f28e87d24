"""The Python interface. Importing it loads nothing else, since every command does."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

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
    secrets: Sequence[str] = (),
    store: bool = True,
    memory: Memory | None = None,
) -> Shaped:
    """Shape the saved output of `command`. With `store=False` the text is the same, but nothing
    is written, so its gaps can't be recalled."""
    from shellwrap.config.settings import load
    from shellwrap.output import Output
    from shellwrap.request import Reader, Request

    request = Request(
        command,
        config or load(),
        Reader(memory=memory),
        budget=budget,
        profile=profile,
        secrets=secrets,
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
    raise NotImplementedError


class Session:
    """One reader, who is not shown the same text twice."""
