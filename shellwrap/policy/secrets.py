"""Gather the secrets to mask. The cache holds where they stand, never their values."""

from __future__ import annotations

import os
import sys

from shellwrap.config.settings import ancestors
from shellwrap.policy import defaults, files, values
from shellwrap.policy.index import Index, fingerprint
from shellwrap.policy.patterns import within
from shellwrap.policy.rules import MAX_IN_FOLDER, Rules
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
MAX_LISTED = 64 * 1024  # bytes of a folder's own size; a larger one is not listed on each command


def near(cwd: str, config: Config, save: bool = False) -> list[Secret]:
    """The secrets that any command run in `cwd` could print."""
    rules = Rules(config, cwd)
    found = read(sources(rules, Index(rules, save).paths, save), rules.cwd, save)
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
    return denied(rules, [*found, *walked, *at_home(rules)], rules.cwd, save)


def at_home(rules: Rules) -> list[str]:
    """Where credentials may be."""
    paths = [f"{rules.home}/{name}" for name in defaults.START_UP]
    for pattern in defaults.CREDENTIALS:
        folder, _, name = f"{rules.home}/{pattern[2:]}".rpartition("/")
        names = [name] if name and "*" not in name else sorted(files.names_in(folder))
        paths += [f"{folder}/{it}" for it in names if name.strip("*") in it][:MAX_IN_FOLDER]
    return paths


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


def listed(rules: Rules, folder: str, is_at_hand: bool = False) -> list[str]:
    """In a huge folder, and in one outside the project that is not at hand, only the usual names
    are tried."""
    status = files.status(folder)
    if status and status.st_size <= MAX_LISTED and (is_at_hand or within(folder, rules.project)):
        return rules.suspects(folder, files.names_in(folder))
    return [os.path.join(folder, name) for name in (".env", ".env.local", ".envrc")]
