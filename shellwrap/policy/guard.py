"""Keep forbidden lines and secret values out of a command's output as it streams."""

from __future__ import annotations

import os
import time

from shellwrap.policy import values
from shellwrap.policy.masker import Masker
from shellwrap.policy.rules import Rules
from shellwrap.policy.secrets import Collector
from shellwrap.policy.survey import Survey
from shellwrap.shell.programs import DIFFS, GREPS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Protocol

    from shellwrap.config.settings import Config

    class Stage(Protocol):
        def feed(self, data: bytes) -> bytes: ...
        def flush(self) -> bytes: ...


REFRESH = 0.25  # seconds between looks for secrets that the command has written meanwhile
EAGER_LOOKS = 20  # chunks that each get a look, if the command names a denied file


class Guard:
    """Make it before the command starts, which may move or delete a denied file."""

    def __init__(
        self,
        survey: Survey,
        secrets: Iterable[str] = (),
        *,
        first: Sequence[Stage] = (),
        save: bool = True,
    ) -> None:
        """The `first` stages see the output before anything is hidden."""
        self.survey = survey
        self.collector = Collector(secrets, save)
        self.masker = self.collector.masker
        self.stages: list[Stage] = [*first, self.masker]
        if prints_others_lines(survey):
            from shellwrap.policy.attribution import Attribution  # noqa: PLC0415 - seldom needed

            self.stages.insert(-1, Attribution(survey))
        self.next_look = 0.0
        self.eager_looks = EAGER_LOOKS if survey.spells_denied() else 0
        if survey.rules.on_disk:
            self.learn(survey, fresh=sweeps_namelessly(survey))

    def feed(self, data: bytes) -> bytes:
        if data:
            self.refresh()
        for stage in self.stages:
            data = stage.feed(data)
        return data

    def flush(self) -> bytes:
        """Release what is held back, which is at most the possible start of something to hide."""
        data = b""
        for stage in self.stages:
            data = stage.feed(data) + stage.flush()
        return data

    def mask(self, text: str) -> str:
        """For a complete text."""
        if self.survey.spells_denied():
            self.next_look = 0.0  # the text may be the command that wrote the secret
            self.refresh()
        return self.masker.mask_text(text)

    def masked_command(self) -> str:
        return without_typed(self.mask(self.survey.command), self.survey.command)

    def refresh(self) -> None:
        """The command may write a denied file and then print it."""
        now = time.monotonic()
        if self.survey.rules.on_disk and (self.eager_looks > 0 or now >= self.next_look):
            self.eager_looks -= 1
            self.learn(Survey(self.survey.command, self.survey.rules), fresh=False)
            self.next_look = now + max(REFRESH, 20 * (time.monotonic() - now))  # a small share

    def learn(self, found: Survey, *, fresh: bool) -> None:
        folders = [*found.folders[:-1], *found.named_folders, *map(os.path.dirname, found.files)]
        self.collector.collect(found.rules, folders, found.suspects, fresh=fresh)


def masker_for(
    config: Config,
    folder: str,
    *,
    path: str = "",
    secrets: Iterable[str] = (),
    save: bool = True,
) -> Masker:
    """For text from `folder`. Give the `path` that it came from, for the secrets beside that."""
    collector, rules = Collector(secrets, save), Rules(config, folder)
    paths = [rules.absolute(path)] if path else []
    folders = [it if os.path.isdir(it) else os.path.dirname(it) for it in paths]
    collector.collect(rules, folders, filter(os.path.isfile, paths))
    return collector.masker


def without_typed(text: str, command: str) -> str:
    """Mask the secrets that were typed in the command itself."""
    typed = Masker()
    typed.add(values.in_command(command))
    return typed.mask_text(text)


def prints_others_lines(found: Survey) -> bool:
    is_patch = any(word.endswith((".patch", ".diff")) for word in found.programs)
    return is_patch or found.searches or bool(found.programs & DIFFS)


def sweeps_namelessly(found: Survey) -> bool:
    """Whether the command may print many files without saying whose each line is."""
    no_names = found.has_flag("I" if "rg" in found.programs else "h")
    no_names |= bool(found.programs & {"--no-filename", "awk", "cut", "sed", "uniq", "nl", "cat"})
    searches = "rg" in found.programs or (bool(found.programs & GREPS) and found.has_flag("rR"))
    collects = not found.programs.isdisjoint(("xargs", "-exec", "-execdir"))
    searches |= {"git", "grep"} <= found.programs
    filters_diff = "git" in found.programs and bool(found.programs & {"show", "diff", "-p"})
    collects |= filters_diff and bool(found.programs & GREPS)
    lists = bool(found.programs & {"find", "fd", "ls-files", "ls-tree", "--files", "archive"})
    prints = bool(found.programs & {"cat", "nl", "tar", "read"})
    return collects or (lists and prints) or (searches and no_names)


def filter_search(text: str, config: Config, cwd: str) -> str:
    """A search's result, in lines of `path:12:text`, as the agent may see it."""
    guard = Guard(Survey("", Rules(config, cwd), is_search=True))
    return (guard.feed(text.encode(errors="replace")) + guard.flush()).decode(errors="replace")
