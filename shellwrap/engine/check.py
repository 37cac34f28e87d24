"""Before a command runs: the limits, the read policy and the size cap, and a guard for the rest."""

from __future__ import annotations

import os

from shellwrap.errors import REFUSED
from shellwrap.policy.check import check, prepare
from shellwrap.policy.guard import Guard
from shellwrap.policy.rules import Rules
from shellwrap.policy.survey import Survey
from shellwrap.request import Shaped
from shellwrap.shell.programs import WHOLE_READERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.policy.guard import Stage
    from shellwrap.request import Request


def survey_of(request: Request) -> Survey:
    return Survey(request.command, Rules(request.config, request.cwd))


def answer_instead(request: Request, survey: Survey) -> Shaped | None:
    """A refusal, not yet masked, the outline of an oversized file, or None to run the command."""
    if request.config.max_steps:
        from shellwrap.engine import limits

        if text := limits.admit(request):
            return Shaped(text, REFUSED)
    if (refused := refusal(request, survey)) or not survey.programs & WHOLE_READERS:
        return refused
    from shellwrap.engine.reading import cap

    if not cap.may_apply(request, survey):
        return None
    from shellwrap.engine.reading.standin import instead_of_command

    return instead_of_command(request, survey.rules)


def refusal(request: Request, survey: Survey, is_stored: bool = False) -> Shaped | None:
    """With `is_stored`, the output goes to a file, which may have what the agent may not."""
    is_stored &= not survey.rules.enforces_all
    if is_stored:
        note_output(survey, 1)
    text = "" if is_stored else check(survey, is_due=True)
    text = text or prepare(survey, request.secrets, is_stored)
    return Shaped(os.fsencode(text), REFUSED) if text else None


def note_output(survey: Survey, descriptor: int) -> None:
    """Under the prefix, the shell or a tee has opened this file for the command."""
    if survey.rules.allowances:
        from shellwrap.policy import copies
        from shellwrap.runner.processes import path_of

        copies.note_output(survey, path_of(descriptor))


def guard_for(request: Request, survey: Survey | None = None, raw: Stage | None = None) -> Guard:
    """The `raw` stage sees the output before any other."""
    survey = survey or survey_of(request)
    first = [raw] if raw else []
    if survey.programs & WHOLE_READERS:
        from shellwrap.engine.reading import cap

        if cap.may_apply(request, survey):
            from shellwrap.engine.reading.standin import stand_ins

            first += stand_ins(request, survey.rules)
    if survey.rules.allowances and request.store and survey.rules.on_disk:
        from shellwrap.policy.births import Births

        first.append(Births(survey))
    return Guard(survey, request.secrets, first=first, save=request.store)
