"""The project's files that may be denied, from walks that are cached between commands."""

from __future__ import annotations

import time

from shellwrap.policy import defaults, files
from shellwrap.store.cache import cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.policy.rules import Rules

    Walked = tuple[list[str], bool, list[str], int]  # files, if those are all, folders, and when

LIFE, DEEP_LIFE = 60, 600  # seconds
MAX_WATCHED = 400  # folders, from the top down; a look at each takes 2 µs
TICK = 20_000_000  # nanoseconds by which a file's times may lag the clock


def fingerprint(rules: Rules) -> object:
    lists = [(layer.path, layer.section("read").get("deny")) for layer in rules.config.layers]
    return lists, rules.project, rules.home, defaults.DENY


class Index:
    """It holds the settings files too. Dependencies, build output and a huge project's deep
    folders are walked less often."""

    def __init__(self, rules: Rules, save: bool, fresh: bool = False) -> None:
        self.rules, self.save = rules, save
        status, now = files.status(rules.project), time.time()
        near, is_whole, self.folders, self.since = self.walked(
            False, fresh, now // LIFE, status and status.st_mtime_ns
        )
        skips = [layer.section("read").get("skip") for layer in rules.config.layers]
        deep, is_all, _, _ = self.walked(True, fresh and not is_whole, now // DEEP_LIFE, skips)
        self.is_whole = is_whole or is_all
        self.paths = list(dict.fromkeys([*near, *deep, *self.added()]))

    def walked(self, is_deep: bool, fresh: bool, *key: object) -> Walked:
        def walk() -> Walked:
            from shellwrap.policy.walks import suspects_in  # noqa: PLC0415 - seldom needed

            since = time.time_ns() - TICK
            found, is_whole, folders = suspects_in(self.rules, is_deep)
            return found, is_whole, [] if is_deep else folders[:MAX_WATCHED], since

        slot, stamp = f"suspects {is_deep} {self.rules.project}", (fingerprint(self.rules), key)
        return walk() if fresh else cached(slot, stamp, walk, save=self.save)

    def added(self) -> list[str]:
        """The files that may be denied in the folders that have changed since the walk."""
        if not (changed := [it for it in self.folders if files.has_changed(it, self.since)]):
            return []
        from shellwrap.policy.walks import suspects_since  # noqa: PLC0415 - seldom needed

        return suspects_since(self.rules, changed, set(self.folders), self.since)
