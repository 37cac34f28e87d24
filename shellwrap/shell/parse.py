"""Turn a command line into the pipelines that it runs."""

from __future__ import annotations

from shellwrap.shell.calls import Call, Pipeline
from shellwrap.shell.words import is_plain

__all__ = ["Call", "Pipeline", "TooComplex", "parse", "parse_exactly"]

MAX_COMMAND = 256 * 1024  # characters
MAX_DEPTH = 40  # groups, substitutions and scripts within each other
MAX_PARTS = 200  # heredocs, or calls in one pipeline
MAX_BARS = 4_000  # the grammar takes quadratic time over one long pipeline
MAX_STEPS = 50_000  # commands, words and their expansions

last: dict[str, list[Pipeline] | None] = {}


class TooComplex(Exception):
    """The command line is past one of the limits above."""


def parse(command: str) -> list[Pipeline]:
    """In source order, flattened through lists, groups, loops and `bash -c`. Treat as read-only.

    A command line past the limits counts as one unknown program."""
    found = parse_exactly(command)
    return [Pipeline([Call(["sh"])])] if found is None else found


def parse_exactly(command: str) -> list[Pipeline] | None:
    """Like `parse`, but None past the limits."""
    global last
    known = last
    if command not in known:
        try:
            last = known = {command: analyse(command)}
        except TooComplex:
            last = known = {command: None}
    return known[command]


def analyse(command: str) -> list[Pipeline]:
    if len(command) > MAX_COMMAND or command.count("|") > MAX_BARS:
        raise TooComplex
    if not command.strip():
        return []
    if is_plain(command) and not (call := Call(command.split())).script():
        return [Pipeline([call])]
    from shellwrap.shell.grammar import Walker  # noqa: PLC0415 - tree-sitter

    return Walker().script(command)
