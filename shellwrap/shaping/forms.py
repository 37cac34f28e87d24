"""Ways of writing a line. Those of tools come from profiles; here are those of plain language."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from shellwrap import lazy

Finder = Callable[[str], "re.Match[str] | None"]

JSON_STARTS = ("{", "[", '{"', "[{", '["', "[[")
PLACE = lazy.pattern(
    r"(?<![\w./@~+-])([\w./@~+-]*[\w-]\.[a-zA-Z]\w{0,9}|[\w./-]*[A-Z][a-z]+file"
    r"|[\w./-]*/[\w-]+(?= line ))"
    r"(?::\[?|\((?=\d+(?:,\d+)?\))|\"?,? line )(\d+)(?:[:,]\d+)?"
)
# These are matched in lower case. A word inside a name or a path, as in test_error.py, is none.
TROUBLE = lazy.pattern(
    r"(?<![\w/.=-])(?<!\b0 )(?<!\bno )(?:errors?|fail(?:s|ed|ure|ures|ing)?|fatal|exception|cannot"
    r"|can't|could ?n[o']t|unable to|not (?:found|meet|reached|available|installed|defined)|denied"
    r"|refused|rejected|timed out|invalid|unexpected|undefined|unresolved|unhandled|abort(?:ed|ing)"
    r"|killed|crash\w*|missing|conflict\w*|unhealthy|expected|mismatch|no such|does not exist"
    r"|(?<=, )want"
    r"|fehler|erreur|errore|erro|ошибка|错误|エラー|오류)"
    r"(?![\w/-]|\.\w|\"?[:=] ?(?:0\b|null|none|false))"
)
WARNING = lazy.pattern(r"(?<![\w/.-])(?:\w*warn(?:ing|ung)?|deprecat\w+)(?![\w/-]|\.\w)|⚠")


class Forms:
    """The forms of some shipped profiles. Each key's patterns are compiled when first asked for."""

    def __init__(self, tables: Iterable[Mapping[str, list[str]]]) -> None:
        self.tables = list(tables)
        self.finders: dict[str, Finder] = {}

    def __getitem__(self, key: str) -> Finder:
        if key not in self.finders:
            self.finders[key] = finder(
                tuple(it for keys in self.tables for it in keys.get(key, ()))
            )
        return self.finders[key]


@lru_cache(256)
def finder(patterns: tuple[str, ...]) -> Finder:
    """Anchored patterns are tried at the start alone, which a search of them all would not do."""
    anchored = "|".join(it for it in patterns if it[0] == "^")
    others = "|".join(it for it in patterns if it[0] != "^")
    match = re.compile(anchored or "(?!)").match
    if not others:
        return match
    search = re.compile(others).search
    return (lambda text: match(text) or search(text)) if anchored else search
