"""Gather the secrets to mask. The cache holds where they stand, never their values."""

from __future__ import annotations

import os
import sys
import time

from shellwrap.config.settings import REPOSITORY_FILE, ancestors
from shellwrap.policy import defaults, files, values
from shellwrap.policy.patterns import within
from shellwrap.policy.rules import Rules
from shellwrap.policy.values import Secret
from shellwrap.store.cache import cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from shellwrap.config.settings import Config

    Place = tuple[int, int, str, int]  # from, to, and the secret's key and kind
    Stamps = dict[str, tuple[int, int, int]]

MAX_SOURCE = 1024**2  # bytes read of each denied file
# A denied folder may be full of data, so of the user's denied files, dotenv files aside, every
# command reads only the small ones, up to a total.
SMALL, SMALL_TOTAL = 8 * 1024, 64 * 1024  # bytes
MAX_IN_FOLDER = 40  # such files of one folder
MAX_NAMES = 500_000  # that one walk of the project looks at
MAX_LISTED = 64 * 1024  # bytes of a folder's own size; a larger one is not listed on each command
INDEX_LIFE = 60  # seconds
UNINDEXED = frozenset(name[:-1] for name in defaults.SKIP if name.endswith("/"))


class TooManyFiles(Exception):
    """A walk is past MAX_NAMES."""


def near(cwd: str, config: Config) -> list[Secret]:
    """The secrets that any command run in `cwd` could print."""
    rules = Rules(config, cwd)
    found = read(sources(rules, index(rules, save=False)[0], save=False))
    return [s for secrets in found.values() for s in secrets] + values.in_environment(os.environ)


def stamps_of(paths: Iterable[str]) -> Stamps:
    """For the regular files among them."""
    found = ((path, files.regular(path)) for path in paths)
    return {path: (it.st_size, it.st_mtime_ns, it.st_ctime_ns) for path, it in found if it}


def read(stamps: Stamps, slot: str = "", save: bool = False) -> dict[str, list[Secret]]:
    """Each file's secrets. With a `slot`, the files are parsed only when one has changed."""
    texts = {path: files.first_bytes(path, min(it[0], MAX_SOURCE)) for path, it in stamps.items()}

    def locate() -> dict[str, list[Place] | None]:
        return {path: places_in(path, data) for path, data in texts.items()}

    places = cached(f"secrets {slot}", stamps, locate, save=save) if slot and stamps else {}
    found = {}
    for path, data in texts.items():
        if (known := places.get(path)) is None:
            found[path] = parse(path, data)
        else:
            text = os.fsdecode(data)
            found[path] = [Secret(text[start:end], key, kind) for start, end, key, kind in known]
    return found


def parse(path: str, data: bytes) -> list[Secret]:
    from shellwrap.policy.keyfiles import secrets_in  # noqa: PLC0415 - seldom needed

    return secrets_in(os.path.basename(path), data)


def places_in(path: str, data: bytes) -> list[Place] | None:
    """None if a secret is not spelt out in the file, or would show in a key."""
    text, secrets = os.fsdecode(data), parse(path, data)
    keys = " ".join({secret.key for secret in secrets})
    places, at = [], 0
    for secret in secrets:
        at = found if (found := text.find(secret, at)) >= 0 else text.find(secret)
        if at < 0 or secret in keys:
            return None
        places.append((at, at + len(secret), sys.intern(secret.key), secret.kind))
    return places


def sources(rules: Rules, walked: list[str], save: bool) -> Stamps:
    """The denied files in the working directory and above, in the project and at home."""
    found = [path for folder in ancestors(rules.cwd) for path in listed(rules, folder)]
    found += walked
    found += [os.path.join(rules.home, name[2:]) for name in defaults.COMMON_CREDENTIALS]
    return denied(rules, found, rules.cwd, save)


def denied(rules: Rules, paths: list[str], slot: str, save: bool) -> Stamps:
    """Those that are denied and worth reading. The answer is cached, since it takes pathspec."""
    stamps = stamps_of(dict.fromkeys(paths))

    def judge() -> list[str]:
        kept, left = [], SMALL_TOTAL
        for path, (size, _, _) in stamps.items():
            verdict = rules.denial(path)
            if verdict and verdict.problem and not files.is_dotenv(path):
                continue
            is_data = verdict and verdict.is_users and not files.is_dotenv(path)
            if is_data and size > min(SMALL, left):
                continue
            left -= size if is_data else 0
            kept += [path] if verdict or os.path.basename(path) in defaults.MASK_ONLY else []
        return kept

    key = fingerprint(rules), stamps
    kept = cached(f"denied {slot}", key, judge, save=save) if stamps else []
    return {path: stamps[path] for path in kept}


def fingerprint(rules: Rules) -> object:
    lists = [(layer.path, layer.section("read").get("deny")) for layer in rules.config.layers]
    return lists, rules.project, rules.home, defaults.DENY


def suspects(rules: Rules, folder: str, names: list[str]) -> list[str]:
    """The files of a folder that may be denied."""
    if not rules.may_deny(os.path.join(folder, "_")):
        if not rules.mentioned("/".join(names)):
            return []
        names = [name for name in names if rules.mentioned(name)]
    dotenv = sorted(filter(files.is_dotenv, names))
    others = sorted(set(names).difference(dotenv))
    paths = [os.path.join(folder, name) for name in others]
    paths = [path for path in paths if path.endswith(".npmrc") or rules.may_deny(path)]
    return [os.path.join(folder, name) for name in dotenv] + paths[:MAX_IN_FOLDER]


def listed(rules: Rules, folder: str) -> list[str]:
    """Outside the project, and in a huge folder, only the usual names are tried."""
    status = files.status(folder)
    if status and status.st_size <= MAX_LISTED and within(folder, rules.project):
        return suspects(rules, folder, files.names_in(folder))
    return [os.path.join(folder, name) for name in (".env", ".env.local", ".envrc")]


def index(rules: Rules, save: bool) -> tuple[list[str], bool]:
    status = files.status(rules.project)
    key = fingerprint(rules), time.time() // INDEX_LIFE, status and status.st_mtime_ns
    return cached(f"suspects {rules.project}", key, lambda: walk(rules), save=save)


def walk(rules: Rules) -> tuple[list[str], bool]:
    """The settings and the files that may be denied in the project, and whether those are all."""
    if within(rules.home, rules.project):  # no project, and macOS would ask for access to Documents
        return [], True
    found: list[str] = []
    try:
        for folder, entries in folders_under(rules.project, UNINDEXED):
            names = [entry.name for entry in entries]
            found += [os.path.join(folder, REPOSITORY_FILE)] * (REPOSITORY_FILE in names)
            found += suspects(rules, folder, names)
    except TooManyFiles:
        return found, False
    return found, True


def folders_under(
    root: str, left_out: Iterable[str]
) -> Iterable[tuple[str, list[os.DirEntry[str]]]]:
    """Each folder with the entries that are no folders, from the top down."""
    folders, left = [root], MAX_NAMES
    for folder in folders:
        try:
            with os.scandir(folder) as listing:
                entries = [entry for _, entry in zip(range(left), listing, strict=False)]
                inner = {entry for entry in entries if entry.is_dir(follow_symlinks=False)}
        except OSError:
            continue
        folders += sorted(entry.path for entry in inner if entry.name not in left_out)
        yield folder, [entry for entry in entries if entry not in inner]
        left -= len(entries) + 10  # opening a folder costs about as much as ten names
        if left <= 0:
            raise TooManyFiles
