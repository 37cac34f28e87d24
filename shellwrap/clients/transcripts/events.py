"""What a transcript tells of, whichever client wrote it."""

from __future__ import annotations

from typing import NamedTuple


class Usage(NamedTuple):
    """Tokens billed for one model call, as recorded. No token is in two fields."""

    input: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    cache_read: int = 0
    output: int = 0

    @property
    def context(self) -> int:
        return sum(self) - self.output


class Origin(NamedTuple):
    client: str
    subagent: str  # empty for the main agent
    cwd: str
    at: float


class Reply(NamedTuple):
    """A model call. Several lines may give the same one, with its output count rising."""

    id: str
    usage: Usage


class ToolCall(NamedTuple):
    id: str
    tool: str
    subject: str  # the command, path, pattern or address
    kind: str = ""  # shell, read, search, or empty for any other tool
    usage_follows: bool = False  # the reply that made this call is recorded after it


class Run(NamedTuple):
    """A shell command's own output, without the client's framing."""

    output: str
    exit_code: int
    command: str = ""  # where the call doesn't give it


class Result(NamedTuple):
    call_id: str
    text: str  # as the model received it
    failed: bool = False
    run: Run | None = None  # None if there is nothing to replay


class Loaded(NamedTuple):
    """Text that is sent with every model call."""

    name: str
    text: str


class Prompt(NamedTuple):
    """The user spoke."""


class Compaction(NamedTuple):
    """The context was replaced by a summary."""


Event = Reply | ToolCall | Result | Loaded | Prompt | Compaction
