"""Decide whether a command gets a terminal or, because a profile says so, a pipe."""

from __future__ import annotations

from shellwrap.config import profiles
from shellwrap.shell.words import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.config.profiles import Part
    from shellwrap.request import Request

MAX_OPTIONS = 16  # words between a program and its subcommand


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
    return not names_program(request.command, parts) and not matches(request.command, parts)


def names_program(command: str, parts: list[Part]) -> bool:
    wanted: dict[str, list[list[str]]] = {}
    for part in parts:
        for program, *rest in filter(None, map(str.split, part.keys.get("programs", ()))):
            wanted.setdefault(program.rpartition("/")[2], []).append(rest)
    found = words(command)
    return any(
        leads_to(rest, found[index + 1 : index + 1 + MAX_OPTIONS])
        for index, word in enumerate(found)
        for rest in wanted.get(word.rpartition("/")[2], ())
    )


def leads_to(subcommand: list[str], following: list[str]) -> bool:
    """Whether these words come next, past options and their values."""
    left, after_option = list(subcommand), False
    for word in following:
        if not left:
            break
        if word == left[0]:
            del left[0]
        elif not (after_option or word.startswith("-")):
            return False
        after_option = word.startswith("-")
    return not left


def matches(command: str, parts: list[Part]) -> bool:
    patterns = [(part, pattern) for part in parts for pattern in part.keys.get("command", ())]
    if not patterns:
        return False
    from shellwrap.shaping.patterns import search

    return any(search(part, pattern, command) for part, pattern in patterns)
