"""What a transcript tells of, whichever client wrote it."""

from __future__ import annotations

from typing import Any, NamedTuple

from shellwrap.history.usage import Usage


class Origin(NamedTuple):
    client: str
    subagent: str  # empty for the main agent
    cwd: str
    at: float

    @property
    def usage_follows(self) -> bool:
        """Whether a model call's usage is recorded after what the model said."""
        return self.client == "codex"


class Reply(NamedTuple):
    """A model call. Several lines may give the same one, with its output count rising."""

    id: str
    usage: Usage
    model: str  # empty if the transcript doesn't say


class ToolCall(NamedTuple):
    id: str
    tool: str
    subject: str  # the command, path, pattern or address
    kind: str  # shell, read, search, or empty for any other tool
    input: dict[str, Any] | str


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


class Text(NamedTuple):
    """A message, by the model or to it."""

    text: str
    by_model: bool


class Prompt(NamedTuple):
    """The user spoke."""


class Compaction(NamedTuple):
    """The context was replaced by a summary."""


Event = Reply | ToolCall | Result | Loaded | Text | Prompt | Compaction
