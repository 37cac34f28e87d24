"""Serve `shellwrap _client`, which the installed launchers call."""

from __future__ import annotations

from shellwrap.clients import wrappers
from shellwrap.errors import ShellwrapError


def unwrap(script: str) -> str:
    """The agent's own command within any client's wrapper text, or else the text itself."""
    for recover in (wrappers.claude, wrappers.codex, wrappers.gemini):
        if (command := recover(script)) is not None:
            return command
    return script


def main(argv: list[str]) -> int:
    raise ShellwrapError(f"unknown client route: {argv}")
