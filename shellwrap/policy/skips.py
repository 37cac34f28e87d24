"""Which hits of a recursive search or listing are folded into a count."""

from __future__ import annotations

import os

from shellwrap.policy import defaults, files
from shellwrap.policy.patterns import BUILT_IN, Pattern, decisive, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from shellwrap.policy.rules import Rules


class SkipRules:
    def __init__(self, rules: Rules, words: Sequence[str]) -> None:
        """What the command's `words` name is not left out."""
        self.rules = rules
        self.words = words
        self.patterns = [Pattern(text, BUILT_IN, "", rules.home) for text in defaults.SKIP]
        self.patterns += [p for layer in rules.config.layers for p in rules.patterns(layer, "skip")]
        self.by_folder: dict[str, list[str]] = {}

    def over(self, path: str) -> str | None:
        """The folder or file, spelt as in `path`, under which it is left out. Touches no file."""
        full = self.rules.absolute(path)
        for cover in self.covers(full + "/" if path.endswith("/") else full):
            if not (within(self.rules.cwd, cover) or self.is_named(cover)):
                return path.rstrip("/").rsplit("/", full[len(cover) :].count("/"))[0]
            if within(full, self.rules.project):
                return None
        return None

    def covers(self, path: str) -> list[str]:
        """The skipped folders that hold a path, from the outside in, and itself if skipped."""
        if within(self.rules.project, path.rstrip("/") or "/") or path.count("/") > files.MAX_DEPTH:
            return []
        parent = path[: path.rfind("/", 0, -1) + 1]
        if parent not in self.by_folder:
            self.by_folder[parent] = self.covers(parent)
        above, rule = self.by_folder[parent], decisive(self.patterns, path)
        if rule and rule.lifts:
            return []
        is_new = rule and not (above and rule.base)  # `a/**` also matches all below `a/`
        return [*above, path.rstrip("/")] if is_new else above

    def is_named(self, cover: str) -> bool:
        """Whether a word names this folder or file, or its kind, as `*.lock` does."""
        name = os.path.basename(cover)
        for word in self.words:
            if name in word and name in word.replace("*", "/").split("/"):
                return True
            kind = word.rpartition("*")[2]
            if "*" in word and name.endswith(kind) and f"*{kind}" in defaults.SKIP:
                return True
        return False
