"""Tell a command's line numbers from a first column of its data."""

from __future__ import annotations

from shellwrap.shell.intent import SILENT
from shellwrap.shell.operands import Arguments
from shellwrap.shell.parse import Call, parse
from shellwrap.shell.programs import GREPS, having

WITHOUT_DATA = SILENT | having("echoes")
KEEP_NUMBERS = having("ordered")


def numbered_steps(command: str) -> list[bool]:
    """For each step that prints data, whether it puts a number before each line."""
    steps = [pipeline.calls for pipeline in parse(command) if pipeline.shown]
    return [is_numbered(calls) for calls in steps if calls[-1].program not in WITHOUT_DATA]


def is_numbered(calls: list[Call]) -> bool:
    for call in reversed(calls):
        if call.program == "nl":
            return True
        if call.program in {"cat", *GREPS} and Arguments(call).has(
            "-n", "--number", "--line-number"
        ):
            return True
        if call.program not in KEEP_NUMBERS:
            break
    return False
