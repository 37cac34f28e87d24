"""Denied files that cost too much to look for before every command."""

from __future__ import annotations

import os
import time

from shellwrap.policy import defaults, files, secrets
from shellwrap.policy.patterns import within
from shellwrap.policy.walks import TooManyFiles, folders_under
from shellwrap.store.cache import cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.policy.rules import Rules


def sources(rules: Rules, save: bool) -> secrets.Stamps:
    """The home folder's rarer credentials, and the dotenv files of dependencies and builds."""
    rare = [it for it in defaults.CREDENTIALS if it not in defaults.COMMON_CREDENTIALS]
    folders = dict.fromkeys(os.path.join(rules.home, os.path.dirname(it[2:])) for it in rare)
    paths = [path for it in folders for path in rules.suspects(it, files.names_in(it))]
    if not within(rules.home, rules.project):
        age = time.time() // secrets.DEEP_INDEX_LIFE
        paths += cached(f"dotenvs {rules.project}", age, lambda: dotenvs(rules.project), save=save)
    return secrets.denied(rules, paths, f"remote {rules.project}", save)


def dotenvs(root: str) -> list[str]:
    found: list[str] = []
    try:
        for _, entries in folders_under(root):
            found += [it.path for it in entries if "env" in it.name and files.is_dotenv(it.name)]
    except TooManyFiles:
        return found
    return found
