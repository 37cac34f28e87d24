"""Notice that a running command has written a file that may be denied, before its output shows."""

from __future__ import annotations

import os
import time

from shellwrap.policy import files, secrets
from shellwrap.policy.index import TICK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.policy.survey import Survey

ALLOWANCE, SHARE = 0.02, 0.02  # seconds that looks may take, and of the command's time besides
MAX_WORDS = 40  # of a command, that are tried as folders


class News:
    """Watches the known sources, the index's folders, and those that the command may name."""

    def __init__(self, survey: Survey, started: int) -> None:
        """The command has `started` at that time, in nanoseconds."""
        self.survey = survey
        self.since, self.started = started - TICK, time.monotonic()
        self.spent = 0.0
        self.told: secrets.Stamps = {}

    def paths(self, known: secrets.Stamps) -> list[str]:
        """Those that have changed since the command's start, and differ from what is `known`."""
        now, survey, rules = time.monotonic(), self.survey, self.survey.rules
        if self.spent > ALLOWANCE + SHARE * (now - self.started):
            return []
        index = survey.index()
        paths = [*known, *index.paths, *index.added(), *secrets.at_home(rules)]
        named = [os.path.join(survey.folders[0], it) for it in survey.pieces[:MAX_WORDS]]
        for folder in {*survey.folders, *named}:
            if files.has_changed(folder, self.since):
                paths += secrets.listed(rules, rules.absolute(folder), is_at_hand=True)
        found = {
            path: stamp
            for path, stamp in secrets.stamps_of({*paths}).items()
            if stamp[-1] >= self.since and stamp not in (known.get(path), self.told.get(path))
        }
        self.told |= found
        self.spent += time.monotonic() - now
        return sorted(found)
