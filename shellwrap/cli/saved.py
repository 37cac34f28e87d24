"""`shellwrap shape`: output that was printed earlier, from a file or standard input."""

from __future__ import annotations

import os

from shellwrap.cli.entry import present_reader
from shellwrap.config.settings import working_directory
from shellwrap.engine.segment import PIECE
from shellwrap.engine.stream import Stream
from shellwrap.errors import REFUSED, ShellwrapError
from shellwrap.policy import secrets
from shellwrap.policy.rules import Rules
from shellwrap.request import Reader, Request, Shaped, request_for
from shellwrap.runner.terminal import write_stdout


def request_for_saved(command: str, who: Reader, profile: str | None) -> Request:
    request = request_for(command, who)
    request.secrets = secrets.near(request.cwd or "", request.config, save=True)
    request.cwd, request.profile = None, profile and profile.lower()
    return request


def feed_file(output: Stream, path: str, check: bool = True) -> int:
    """Returns the status of a refusal, or 0."""
    source = os.path.realpath("/dev/stdin") if path == "-" else path
    if check and os.path.isfile(source):
        verdict = Rules(output.request.config, working_directory()).verdict(source)
        if verdict.forbidden:
            from shellwrap.engine import execute
            from shellwrap.policy import wording

            refusal = Shaped(os.fsencode(wording.refusal(verdict, source)), REFUSED)
            survey = output.intake.guard.survey
            return execute.give(refusal, output.request, survey, write_stdout)
    try:
        with open(0 if path == "-" else path, "rb") as file:
            while chunk := file.read(PIECE):
                output.feed(chunk)
    except OSError as error:
        raise ShellwrapError(f"cannot read {path}: {error.strerror}") from None
    return 0


def shape_file(
    path: str,
    command: str = "",
    exit_code: int = 0,
    budget: int | None = None,
    profile: str | None = None,
) -> int:
    request = request_for_saved(command, present_reader(), profile)
    request.budget = budget
    output = Stream(request, write_stdout)
    refused = feed_file(output, path)
    if not refused:
        output.finish(exit_code)
    return refused
