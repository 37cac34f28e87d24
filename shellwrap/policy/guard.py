"""Keep forbidden lines and secret values out of a command's output as it streams."""

from __future__ import annotations

import os
import time

from shellwrap.policy import files, secrets, values
from shellwrap.policy.masker import Masker
from shellwrap.policy.programs import DIFFS, GREPS, WHOLE_READERS
from shellwrap.policy.survey import MAX_FOLDERS, Survey, survey, wants_outlines
from shellwrap.request import Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.config.settings import Config
    from shellwrap.policy.attribution import Attribution
    from shellwrap.policy.standin import StandIn

REFRESH = 0.25  # seconds between looks for secrets that the command has written meanwhile
EAGER_LOOKS = 20  # chunks that each get a look, if the command names a denied file
MIN_LINE = 12  # characters; a shorter line of a denied file is too common to mask
MAX_TEXTS = 1_000  # to mask, from one file; each costs a pass over the output


class Guard:
    """Make it before the command starts, which may move or delete a denied file."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.survey = survey(request)
        self.masker = Masker()
        self.masker.add(line for secret in request.secrets for line in secret.splitlines())
        self.stages: list[Attribution | StandIn | Masker] = [self.masker]
        if prints_others_lines(self.survey):
            from shellwrap.policy import attribution

            self.stages.insert(0, attribution.Attribution(self.survey))
        self.stamps: dict[str, object] = {}
        self.room = 2 * MAX_TEXTS  # once used up, only dotenv files are read
        self.next_look = 0.0
        self.eager_looks = EAGER_LOOKS if self.survey.spells_denied() else 0
        if request.cwd is not None:
            self.stages[:0] = self.stand_ins()
            self.learn(self.survey, fresh=sweeps_namelessly(self.survey))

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
        """For a complete text. In the command itself, secrets typed there are masked too."""
        if self.survey.spells_denied():
            self.next_look = 0.0  # the text may be the command that wrote the secret
            self.refresh()
        data = self.masker.mask(text.encode(errors="surrogateescape"))
        if text == self.request.command:
            typed = Masker()
            typed.add(values.in_command(text))
            data = typed.mask(data)
        return data.decode(errors="surrogateescape")

    def stand_ins(self) -> list[StandIn]:
        limit = self.request.config.max_file_size
        if not (wants_outlines(self.request) and self.survey.programs & WHOLE_READERS):
            return []
        if not self.survey.unsure and all(size <= limit for size in self.survey.files.values()):
            return []
        from shellwrap.policy.standin import stand_ins

        return stand_ins(self.request, self.survey.rules)

    def refresh(self) -> None:
        """The command may write a denied file and then print it."""
        now = time.monotonic()
        if self.request.cwd is not None and (self.eager_looks > 0 or now >= self.next_look):
            self.eager_looks -= 1
            self.learn(Survey(self.request, self.survey.rules), fresh=False)
            self.next_look = now + max(REFRESH, 20 * (time.monotonic() - now))  # a small share

    def learn(self, found: Survey, *, fresh: bool) -> None:
        rules = found.rules
        folders = [*found.folders[:-1], *found.named_folders, *map(os.path.dirname, found.files)]
        others = [rules.absolute(folder) for folder in folders]
        others = [folder for folder in dict.fromkeys(others) if folder != rules.cwd]
        known = secrets.sources(rules, others[:MAX_FOLDERS], fresh=fresh, save=self.request.store)
        named = [
            path
            for path in secrets.dotenv_first(found.suspects)[: secrets.MAX_SOURCES]
            if path in known or rules.verdict(path).kind == "deny"
        ]
        for path in secrets.dotenv_first(dict.fromkeys(named + known)):
            rules.visit(path)
            status = files.status(path)
            stamp = status and (status.st_size, status.st_mtime_ns)
            if self.stamps.get(path) != stamp and (self.room > 0 or files.is_dotenv(path)):
                self.stamps[path] = stamp
                texts = secrets.secrets_of(path)
                if path in named or (fresh and path.startswith(rules.project)):
                    texts += telling_lines(path)
                self.masker.add(texts[:MAX_TEXTS])
                self.room -= len(texts) + max(files.size(path), 0) // 1000


def prints_others_lines(found: Survey) -> bool:
    is_patch = any(word.endswith((".patch", ".diff")) for word in found.programs)
    return is_patch or bool(found.programs & (GREPS | DIFFS))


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


def telling_lines(path: str) -> list[str]:
    """Of a denied file that the command reaches, not only the secrets must stay unseen."""
    text = values.text_of(files.start(path, secrets.MAX_SOURCE))
    if files.is_dotenv(os.path.realpath(path)) or "\0" in text:
        return []
    lines = [line.strip() for line in text.splitlines()]
    return [line for line in lines if len(line) >= MIN_LINE and line[:5] != "-----"]


def filter_search(text: str, config: Config, cwd: str) -> str:
    """A search's result, in lines of `path:12:text`, as the agent may see it."""
    guard = Guard(Request("grep", config, cwd=cwd))
    return (guard.feed(text.encode(errors="replace")) + guard.flush()).decode(errors="replace")
