"""Keep forbidden lines and secret values out of a command's output as it streams."""

from __future__ import annotations

import os
import time

from shellwrap.policy import files, secrets, values
from shellwrap.policy.index import Index
from shellwrap.policy.masker import Masker
from shellwrap.policy.rules import Rules
from shellwrap.policy.survey import MAX_FOLDERS, Survey
from shellwrap.policy.values import NAMED, WEAK, Secret
from shellwrap.shell.programs import DIFFS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Protocol

    from shellwrap.config.settings import Config
    from shellwrap.policy.attribution import Attribution
    from shellwrap.policy.news import News
    from shellwrap.policy.ordinary import Ordinary

    class Stage(Protocol):
        def feed(self, data: bytes) -> bytes: ...
        def flush(self) -> bytes: ...


REFRESH = 0.25  # seconds between looks for secrets that the command has written meanwhile
EAGER_LOOKS = 20  # chunks that each get a look, if the command names a denied file
MAX_LINE = 16_000  # bytes of an unfinished line that are held back
MAX_SCREENED = 256 * 1024  # bytes of a program's output in which forbidden lines are sought


class Guard:
    """Make it before the command starts, which may move or delete a denied file."""

    def __init__(
        self,
        survey: Survey,
        given: Iterable[str] = (),
        *,
        first: Sequence[Stage] = (),
        save: bool = True,
        warn: bool = False,
    ) -> None:
        """The `first` stages see the output before anything is hidden."""
        self.survey = survey
        self.save = save
        self.first = first
        self.line = b""  # unfinished
        self.attribution: Attribution | None = None
        self.attributes = prints_others_lines(survey)
        self.size = 0
        self.masker = Masker(warn=warn)
        self.masker.finder.named = self.named = survey.names()
        self.masker.finder.cuts_keys = survey.cuts_at_equals()
        self.masker.finder.is_ordinary = self.is_ordinary
        self.ordinary: Ordinary | None = None
        self.weak: list[Secret] = []
        self.stamps: secrets.Stamps = {}
        self.handed: secrets.Stamps = {}  # denied files whose lines are masked
        self.next_look = time.monotonic() + REFRESH
        self.eager_looks = EAGER_LOOKS if survey.spells_denied() else 0
        self.started = time.time_ns()
        self.news: News | None = None
        names_source = not survey.rules.on_disk and survey.spells_denied()
        self.teach(values.as_secrets(given), is_named=names_source)
        if survey.rules.on_disk:
            if self.attributes:
                survey.has_users_rules()  # those of the folders below
            self.learn(survey, fresh=survey.sweeps_namelessly())
            self.teach([*values.in_environment(os.environ), *survey.old_secrets])

    def feed(self, data: bytes) -> bytes:
        if data:
            self.refresh()
        for stage in self.first:
            data = stage.feed(data)
        data = self.line + data
        end = data.rfind(b"\n") + 1
        end = len(data) if len(data) - end > MAX_LINE else end
        self.line = data[end:]
        return self.hide(data[:end])

    def settle(self, whole_lines: bool = False) -> bytes:
        """The output has paused: release all but what may be a telling part of a secret."""
        line, self.line = (b"", self.line) if whole_lines else (self.line, b"")
        return self.hide(line) + self.masker.settle()

    def flush(self) -> bytes:
        """Release all that is held back."""
        data = b""
        for stage in self.first:
            data = stage.feed(data) + stage.flush()
        data, self.line = self.hide(self.line + data), b""
        if self.attribution:
            data += self.masked(self.attribution.flush())
        confinement = self.survey.confinement
        return data + self.masker.flush() + (confinement.finish() if confinement else b"")

    def hide(self, data: bytes) -> bytes:
        if self.survey.confinement:
            data = self.survey.confinement.explain(data)
        self.size += len(data)
        is_screened = self.attributes or self.may_quote_forbidden(self.size - len(data))
        if is_screened and not self.attribution and self.survey.may_show_forbidden(data):
            from shellwrap.policy.attribution import Attribution  # noqa: PLC0415 - seldom needed

            self.attribution = Attribution(self.survey, self.attributes, self.started)
        elif self.attribution and not (is_screened or self.attribution.section):
            data, self.attribution = self.attribution.flush() + data, None
        return self.masked(self.attribution.feed(data) if self.attribution else data)

    def may_quote_forbidden(self, place: int) -> bool:
        """A script may run a search or a diff, and a file may hold one."""
        rules = self.survey.rules
        return rules.is_set and rules.on_disk and place < MAX_SCREENED

    def masked(self, data: bytes) -> bytes:
        return data if self.survey.feeds_program else self.masker.feed(data)

    def mask(self, text: str) -> str:
        """For a complete text."""
        if self.survey.spells_denied():
            self.next_look = 0.0  # the text may be the command that wrote the secret
            self.refresh()
        return self.masker.mask_text(text)

    def masked_command(self) -> str:
        command = self.survey.command
        masked = self.mask(command)
        return without_typed(masked, command, [it for it in self.weak if it in masked])

    def refresh(self) -> None:
        """The command may write a denied file and then print it."""
        if not self.survey.rules.on_disk:
            return
        if not self.news and self.survey.may_add_files():
            from shellwrap.policy.news import News  # noqa: PLC0415 - a plain read needs none

            self.news = News(self.survey, self.started)
        now, news = time.monotonic(), self.news.paths(self.stamps) if self.news else []
        if news or self.eager_looks > 0 or now >= self.next_look:
            self.eager_looks -= 1
            self.learn(Survey(self.survey.command, self.survey.rules), news)
            self.next_look = now + max(REFRESH, 20 * (time.monotonic() - now))  # a small share

    def learn(self, found: Survey, news: Sequence[str] = (), fresh: bool = False) -> None:
        """Read the denied files that are new to us, or have changed."""
        rules = found.rules
        if fresh or not found.indexed:
            found.indexed = Index(rules, self.save, fresh)
        standing = secrets.sources(
            rules, [*found.indexed.paths, *filter(rules.mentioned, news)], self.save
        )
        named = [p for p in found.suspects if p in standing or rules.verdict(p).kind == "deny"]
        others = secrets.stamps_of(named)
        folders = [*found.folders[:-1], *found.named_folders, *map(os.path.dirname, found.files)]
        folders = [it for it in dict.fromkeys(map(rules.absolute, folders)) if it != rules.cwd]
        for folder in folders[:MAX_FOLDERS]:
            paths = [path for path in secrets.listed(rules, folder) if path not in standing]
            others |= secrets.denied(rules, paths, f"in {folder}", self.save)
        typed = [
            it for it in found.files if os.path.basename(it) in found.command or found.only_reads
        ]
        reached = set(map(rules.absolute, typed))
        for stamps, slot in (standing, rules.cwd), (others, ""):
            new = {path: it for path, it in stamps.items() if self.stamps.get(path) != it}
            learnt = secrets.read(new, slot if new == standing else "", self.save)
            self.teach([s for path in learnt if path not in reached for s in learnt[path]])
            for path in sorted(learnt.keys() & reached):
                self.teach(learnt[path], is_named=True)
            self.stamps |= new
        named = [path for path in named if not files.is_dotenv(path)]
        if not found.only_reads and (named or (rules.is_set and found.files)):
            from shellwrap.policy import handed  # noqa: PLC0415 - seldom needed

            spelt = set(handed.spelt_in_scripts(found))
            denied = [*named, *(it for it in spelt if rules.mentioned(it) and rules.denial(it))]
            stamps = secrets.stamps_of(denied)
            if unseen := sorted(path for path, _ in stamps.items() - self.handed.items()):
                allowed = {it for it in spelt | {*found.files} if not rules.verdict(it).forbidden}
                self.masker.add(handed.secrets_of(unseen, allowed))
            self.handed |= stamps
        for path in found.sourced():  # as `~/.zshrc`: not denied, but it fills the environment
            from shellwrap.policy.keyfiles import exported  # noqa: PLC0415 - seldom needed

            self.teach(values.in_environment(exported(files.start(path, secrets.MAX_SOURCE))))

    def teach(self, found: list[Secret], is_named: bool = False) -> None:
        """Weak secrets are left out if the command can show only allowed files."""
        survey, weak = self.survey, [secret for secret in found if secret.kind == WEAK]
        self.weak += weak
        self.masker.add(values.encoded(found if is_named else []))
        self.masker.finder.add([it for it in found if it.kind != WEAK] if weak else found)
        if not survey.only_reads:
            sure = {it.key for it in weak if is_named and not values.is_doubtful(it.key)}
            keys = self.named | sure
            self.masker.add(Secret(it, it.key, NAMED) if it.key in keys else it for it in weak)
        elif is_named or (weak and survey.sweeps_namelessly()):
            self.masker.add(weak)

    def is_ordinary(self, secret: Secret, line: bytes) -> bool:
        if not self.ordinary:
            from shellwrap.policy.ordinary import Ordinary  # noqa: PLC0415 - seldom needed

            self.ordinary = Ordinary(self.survey, self.stamps)
        return self.ordinary.holds(secret, line)


def masker_for(
    config: Config,
    folder: str,
    *,
    path: str = "",
    command: str = "",
    secrets: Iterable[str] = (),
    save: bool = True,
    warn: bool = False,
) -> Masker:
    """For text from `folder`: that of the file `path`, the output of `command`, or any other.

    With `warn`, each mask says that it must not be written back."""
    survey = Survey(command, Rules(config, folder), path=path)
    return Guard(survey, secrets, save=save, warn=warn).masker


def without_typed(text: str, command: str, weak: Iterable[str] = ()) -> str:
    """Mask the secrets that were typed in the command itself, known `weak` ones among them."""
    typed = [*values.as_strong(weak), *values.in_command(command)]
    return Masker(typed).mask_text(text) if typed else text


def prints_others_lines(found: Survey) -> bool:
    is_patch = any(word.endswith((".patch", ".diff")) for word in found.programs)
    return is_patch or found.searches or bool(found.programs & DIFFS)


def filter_search(text: str, config: Config, cwd: str, *, warn: bool = False) -> str:
    """A search's result, in lines of `path:12:text`, as the agent may see it."""
    guard = Guard(Survey("", Rules(config, cwd), is_search=True), warn=warn)
    return (guard.feed(text.encode(errors="replace")) + guard.flush()).decode(errors="replace")
