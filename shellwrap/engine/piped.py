"""Decide whether a command gets a terminal or, because a profile says so, a pipe."""

from __future__ import annotations

from shellwrap.config import profiles
from shellwrap.runner import pagers
from shellwrap.shell.words import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.config.profiles import Part
    from shellwrap.request import Request


def wants_terminal(request: Request) -> bool:
    """Any word of the command line may name a program, so that launchers such as `xargs` need
    no list. A needless pipe costs little: the command runs as it would without us."""
    by_name: dict[str, list[Part]] = {}
    verdicts: dict[str, bool] = {}
    for part in profiles.parts(request.config, save=request.store):
        by_name.setdefault(part.name, []).append(part)
        # A repository may ask for a pipe, but not for a terminal on which a pager would hang.
        if "terminal" in part.keys and (part.trusted or not part.keys["terminal"]):
            verdicts[part.name] = part.keys["terminal"]
    piped = [name for name, terminal in verdicts.items() if not terminal]
    if profiles.GENERAL in piped or request.profile in piped:
        return False
    parts = [part for name in piped for part in by_name[name]]
    found = words(request.command)
    return not (
        profiles.names_program(found, parts)
        or matches(request.command, parts)
        or pagers.in_scripts(found, request.cwd or "")
    )


def matches(command: str, parts: list[Part]) -> bool:
    patterns = [(part, pattern) for part in parts for pattern in part.keys.get("command", ())]
    if not patterns:
        return False
    from shellwrap.shaping.patterns import search

    return any(search(part, pattern, command) for part, pattern in patterns)
