"""Find what the present reader has been given, and nobody else."""

from __future__ import annotations

import os
from collections.abc import Iterator
from importlib import import_module

from shellwrap.errors import ShellwrapError
from shellwrap.request import Reader
from shellwrap.store import journal
from shellwrap.store.journal import Result


def results_of(reader: Reader) -> tuple[Iterator[Result], Iterator[Result]]:
    """Those in our journal, and those in the client's transcript, which has its own tools' too."""
    module = import_module(f"{__package__}.{reader.client}") if reader.client else None
    session = module.session() if module else ""
    names = [reader.name] if session in reader.name else []  # not an inherited SHELLWRAP_SESSION
    if not session and (launch := os.environ.get(journal.LAUNCH)):
        names.append(journal.linked(launch) or launch)
    if not (session or any(names)):
        raise ShellwrapError(
            "can't tell whose results to search. Give the ID of a run; an agent that "
            "`shellwrap init` or `wrap` has not set up needs SHELLWRAP_SESSION to name it"
        )
    ours = (result for name in names if name for result in journal.results(name))
    theirs = module.results(session, reader.name) if module and session else ()

    def plain(result: Result) -> Result:
        """In the form that a command prints, which the read policy knows."""
        if module and hasattr(module, "plain_text"):
            result.text = module.plain_text(result)
        return result

    return map(plain, ours), map(plain, theirs)
