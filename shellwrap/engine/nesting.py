"""An inner shellwrap runs its command directly, so the outer one does what it was asked."""

from __future__ import annotations

from shellwrap.shell.options import parse_run
from shellwrap.shell.parse import parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.request import Request

ALREADY_SHAPED = ("recall", "read", "shape")


def honour_inner_calls(request: Request) -> None:
    for pipeline in parse(request.command):
        for call in pipeline.calls:
            settings = call.settings + call.words[1:] * (call.program == "export")
            request.full |= any(word.lower() == "shellwrap=off" for word in settings)
            if "shellwrap" in (programs := [word.rpartition("/")[2] for word in call.words[:3]]):
                honour(request, call.words[programs.index("shellwrap") + 1 :])


def honour(request: Request, arguments: list[str]) -> None:
    if arguments and arguments[0] in ALREADY_SHAPED:
        request.full = request.is_rendered = True
    elif arguments[:1] == ["run"] and (options := parse_run(arguments[1:])):
        request.full |= options.full
        request.budget = options.budget or request.budget
        request.profile = options.profile or request.profile
