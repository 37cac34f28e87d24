"""Notice that a running command has written a file that may be denied, before its output shows."""

from __future__ import annotations

import os
import time

from shellwrap.config.settings import ancestors
from shellwrap.policy import files, secrets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.policy.survey import Survey

TICK = 20_000_000  # nanoseconds by which a file's times may lag the clock
ALLOWANCE, SHARE = 0.02, 0.02  # seconds that looks may take, and of the command's time besides


class News:
    """Watches the known sources and the folders where another is likely: those at hand, and those
    that hold a denied file or a template of one."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.since, self.started = time.time_ns() - TICK, time.monotonic()
        self.spent = 0.0
        self.told: secrets.Stamps = {}

    def paths(self, known: secrets.Stamps) -> list[str]:
        """Those that have changed since the command's start, and differ from what is `known`."""
        now = time.monotonic()
        if self.spent > ALLOWANCE + SHARE * (now - self.started):
            return []
        survey, rules = self.survey, self.survey.rules
        paths = [*known, *survey.index()[0], *secrets.at_home(rules), secrets.reflog(rules)]
        folders = [*ancestors(rules.cwd), *survey.folders, *survey.named_folders]
        for folder in {*folders, *map(os.path.dirname, survey.index()[0])}:
            if (status := files.status(folder)) and status.st_mtime_ns >= self.since:
                paths += secrets.listed(rules, rules.absolute(folder))
        found = {
            path: stamp
            for path, stamp in secrets.stamps_of({*paths}).items()
            if stamp[-1] >= self.since and stamp not in (known.get(path), self.told.get(path))
        }
        self.told |= found
        self.spent += time.monotonic() - now
        return sorted(found)
