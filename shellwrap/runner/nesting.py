"""An inner shellwrap runs its command directly, so the outer one does what it was asked."""

from __future__ import annotations

from shellwrap.runner.options import parse_run
from shellwrap.shell.words import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.request import Request

ALREADY_SHAPED = ("recall", "read", "shape")


def honour_inner_calls(request: Request) -> None:
    found = words(request.command)
    for index, word in enumerate(found):
        if word.lower() == "shellwrap=off":
            request.full = True
        elif word.rpartition("/")[2] == "shellwrap":
            honour(request, found[index + 1 : index + 12])


def honour(request: Request, arguments: list[str]) -> None:
    if arguments and arguments[0] in ALREADY_SHAPED:
        request.full = True
    elif arguments[:1] == ["run"] and (options := parse_run(arguments[1:])):
        request.full |= options.full
        request.budget = options.budget or request.budget
        request.profile = options.profile or request.profile
