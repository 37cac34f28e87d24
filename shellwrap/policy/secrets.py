"""Gather the secrets to mask. Only the paths of denied files are cached, never their values."""

from __future__ import annotations

import os
import time

from shellwrap.config.settings import ancestors
from shellwrap.policy import defaults, files
from shellwrap.policy.masker import Masker
from shellwrap.policy.patterns import within
from shellwrap.policy.rules import Rules
from shellwrap.policy.values import secrets_in, text_of
from shellwrap.store.cache import cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from shellwrap.config.settings import Config

MAX_SOURCE = 256 * 1024  # bytes read of each denied file
MAX_SOURCES = 200  # denied files
MAX_FOLDERS = 8  # besides the working directory
MAX_TEXTS = 1_000  # to mask, from one file; each costs a pass over the output
MIN_LINE = 12  # characters; a shorter line of a denied file is too common to mask
MAX_IN_FOLDER = 40
# A denied folder may be full of data, so what is read on every command, dotenv files aside, is
# limited to small files, up to a total.
SMALL, SMALL_TOTAL = 8 * 1024, 32 * 1024  # bytes
MAX_ENTRIES = 20_000  # names that one walk of the project looks at
MAX_LISTED = 64 * 1024  # bytes of a folder's own size; a larger one is not listed on each command
INDEX_LIFE = 60  # seconds
UNINDEXED = frozenset(name[:-1] for name in defaults.SKIP if name.endswith("/"))


class Collector:
    """Teaches a masker the secrets of denied files, reading each again only if it has changed."""

    def __init__(self, given: Iterable[str], save: bool) -> None:
        self.masker = Masker()
        self.masker.add(line for secret in given for line in secret.splitlines())
        self.save = save
        self.stamps: dict[str, object] = {}
        self.room = 2 * MAX_TEXTS  # once used up, only dotenv files are read

    def collect(
        self, rules: Rules, folders: Iterable[str], reached: Iterable[str], *, fresh: bool = False
    ) -> None:
        """`reached` are files whose text may be shown, in or besides `folders`."""
        others = [it for it in dict.fromkeys(map(rules.absolute, folders)) if it != rules.cwd]
        known = sources(rules, others[:MAX_FOLDERS], fresh=fresh, save=self.save)
        named = [
            path
            for path in dotenv_first(reached)[:MAX_SOURCES]
            if path in known or rules.verdict(path).kind == "deny"
        ]
        for path in dotenv_first(dict.fromkeys(named + known)):
            rules.visit(path)
            status = files.status(path)
            stamp = status and (status.st_size, status.st_mtime_ns)
            if self.stamps.get(path) != stamp and (self.room > 0 or files.is_dotenv(path)):
                self.stamps[path] = stamp
                texts = secrets_of(path)
                if path in named or (fresh and path.startswith(rules.project)):
                    texts += telling_lines(path)
                self.masker.add(texts[:MAX_TEXTS])
                self.room -= len(texts) + max(files.size(path), 0) // 1000


def telling_lines(path: str) -> list[str]:
    """Of a denied file that the command reaches, not only the secrets must stay unseen."""
    text = text_of(files.start(path, MAX_SOURCE))
    if files.is_dotenv(os.path.realpath(path)) or "\0" in text:
        return []
    lines = [line.strip() for line in text.splitlines()]
    return [line for line in lines if len(line) >= MIN_LINE and line[:5] != "-----"]


def near(cwd: str, config: Config) -> list[str]:
    """The secrets that any command run in `cwd` could print."""
    return [
        secret for path in sources(Rules(config, cwd), save=False) for secret in secrets_of(path)
    ]


def secrets_of(path: str) -> list[str]:
    return secrets_in(os.path.basename(path), files.start(path, MAX_SOURCE))


def sources(
    rules: Rules, folders: Iterable[str] = (), *, fresh: bool = False, save: bool = True
) -> list[str]:
    """The denied files in the working directory and above, in `folders`, the project and home."""
    found = [path for folder in ancestors(rules.cwd) for path in listed(rules, folder)]
    found += [os.path.join(rules.home, name[2:]) for name in defaults.COMMON_CREDENTIALS]
    found += walk(rules) if fresh else index(rules, save)
    known = denied(rules, found, rules.cwd, save)
    for folder in folders:
        if more := [path for path in listed(rules, folder) if path not in found]:
            known += denied(rules, more, f"in {folder}", save)
    return list(dict.fromkeys(known)) if fresh else affordable(list(dict.fromkeys(known)))


def dotenv_first(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=lambda path: not files.is_dotenv(path))


def affordable(paths: list[str]) -> list[str]:
    kept, left = [], SMALL_TOTAL
    for path in paths:
        cost = 0 if files.is_dotenv(path) else files.size(path)
        if cost <= min(SMALL, left):
            kept.append(path)
            left -= cost
    return kept


def denied(rules: Rules, paths: list[str], slot: str, save: bool) -> list[str]:
    """Those that are denied. The answer is cached, since it takes pathspec."""
    stamps = {
        path: (found.st_size, found.st_mtime_ns) for path in paths if (found := files.status(path))
    }

    def judge() -> list[str]:
        return [
            path
            for path in stamps
            if os.path.basename(path) in defaults.MASK_ONLY or rules.denial(path)
        ]

    return (
        cached(f"denied {slot}", (fingerprint(rules), stamps), judge, save=save) if stamps else []
    )


def fingerprint(rules: Rules) -> object:
    lists = [(layer.path, layer.section("read").get("deny")) for layer in rules.config.layers]
    return lists, rules.project, rules.home, defaults.DENY


def suspects(rules: Rules, folder: str, names: list[str]) -> list[str]:
    if not rules.may_deny(os.path.join(folder, "_")):
        if not rules.mentioned("/".join(names)):
            return []
        names = [name for name in names if rules.mentioned(name)]
    paths = [os.path.join(folder, name) for name in dotenv_first(sorted(names))[:MAX_IN_FOLDER]]
    return [
        path
        for path in paths
        if (os.path.basename(path) in defaults.MASK_ONLY or rules.may_deny(path))
        and os.path.isfile(path)
    ]


def listed(rules: Rules, folder: str) -> list[str]:
    """Outside the project, and in a huge folder, only the usual names are tried."""
    status = files.status(folder)
    if status and status.st_size <= MAX_LISTED and within(folder, rules.project):
        return suspects(rules, folder, files.names_in(folder))
    paths = [os.path.join(folder, name) for name in (".env", ".env.local", ".envrc")]
    return [path for path in paths if os.access(path, os.F_OK) and os.path.isfile(path)]


def index(rules: Rules, save: bool) -> list[str]:
    status = files.status(rules.project)
    key = fingerprint(rules), time.time() // INDEX_LIFE, status and status.st_mtime_ns
    return cached(f"index {rules.project}", key, lambda: walk(rules), save=save)


def walk(rules: Rules) -> list[str]:
    """Files in the project that may be denied, from the top down."""
    if within(rules.home, rules.project):  # no project, and macOS would ask for access to Documents
        return []
    found: list[str] = []
    folders, left = [rules.project], MAX_ENTRIES
    for folder in folders:
        try:
            with os.scandir(folder) as listing:
                entries = [entry for _, entry in zip(range(left), listing, strict=False)]
                inner = [entry for entry in entries if entry.is_dir(follow_symlinks=False)]
        except OSError:
            continue
        folders += sorted(entry.path for entry in inner if entry.name not in UNINDEXED)
        found += suspects(rules, folder, [entry.name for entry in entries])
        left -= len(entries) + 10  # opening a folder costs about as much as ten names
        if left <= 0:
            break
    return dotenv_first(found)[:MAX_SOURCES]
