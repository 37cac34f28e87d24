"""The profiles that apply to one command, and what they say."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from ahocorasick_rs import BytesAhoCorasick, Implementation

from shellwrap.config.profiles import GENERAL, Part, names_program
from shellwrap.shaping.forms import Forms
from shellwrap.shaping.lines import encode
from shellwrap.shaping.patterns import Matcher
from shellwrap.shell.words import words


@lru_cache(8)
def finder_of(texts: tuple[str, ...]) -> BytesAhoCorasick:
    return BytesAhoCorasick(map(encode, texts), implementation=Implementation.ContiguousNFA)


class ActiveProfiles:
    def __init__(self, command: str, parts: Sequence[Part], forced: str | None = None) -> None:
        self.command, self.parts, self.forced = command, parts, forced
        self.matcher = Matcher()
        self.found = {GENERAL, *self.named_by_command()}

    def named_by_command(self) -> Iterable[str]:
        found = words(self.command)
        for part in self.parts:
            if names_program(found, [part]) or self.matches(part, "command", [self.command]):
                yield part.name

    def trusted(self) -> ActiveProfiles:
        """As if the repository had no settings."""
        return ActiveProfiles(self.command, [it for it in self.parts if it.trusted], self.forced)

    def detect(self, text: str) -> None:
        """A profile also applies where its tool's own lines appear, whatever ran the tool."""
        signs = [(part.name, it) for part in self.parts for it in part.keys.get("detect", ()) if it]
        finder = finder_of(tuple(sign for _, sign in signs))
        hits = finder.find_matches_as_indexes(encode(text), overlapping=True)
        self.found.update(signs[index][0] for index, _, _ in hits)

    @property
    def names(self) -> set[str]:
        return {GENERAL, self.forced} if self.forced else self.found

    def applied(self) -> list[Part]:
        return [part for part in self.parts if part.name in self.names]

    def forms(self) -> Forms:
        """A forced profile replaces the others' rules, but not their forms."""
        rules = [part.keys for part in self.applied() if part.is_shipped]
        known = self.found | self.names
        return Forms(rules + [it.keys.get("forms", {}) for it in self.parts if it.name in known])

    def matches(self, part: Part, key: str, texts: Sequence[str]) -> set[str]:
        patterns = part.keys.get(key, ())
        return {text for it in patterns for text in self.matcher.matching(part, it, texts)}

    def set_by_user(self, key: str, texts: Iterable[str]) -> dict[str, str]:
        """The texts that a settings file's pattern matches, each with its profile's name."""
        parts = [part for part in self.applied() if not part.is_shipped and part.keys.get(key)]
        distinct = list(dict.fromkeys(texts)) if parts else []
        return {text: part.name for part in parts for text in self.matches(part, key, distinct)}

    def setting(self, key: str) -> int | None:
        """Settings override what is shipped; within each, a tool's profile overrides the general
        one, and a later file an earlier one."""
        ordered = sorted(self.applied(), key=lambda it: (not it.is_shipped, it.name != GENERAL))
        values: list[int] = [part.keys[key] for part in ordered if key in part.keys]
        return values[-1] if values else None
