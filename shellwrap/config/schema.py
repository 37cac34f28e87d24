"""Read a TOML file of settings, and reject what it must not contain."""

from __future__ import annotations

import difflib
import io
import math
import re
import tomllib
from collections.abc import Callable
from typing import Any

import regex

from shellwrap.errors import ShellwrapError

Table = dict[str, Any]
Check = Callable[[Any], Any]

MAX_PATTERN = 2_000  # characters
MAX_REPEATS = 100_000  # regex unrolls counted repeats while it compiles
MAX_FILE_REPEATS = 1_000_000
MAX_KEY_PARTS = 32  # tomllib takes quadratic time and memory over a dotted key
KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
DEEP_KEY = re.compile(rf"(?m)(?:^|[\[{{,])(?:[ \t]*+{KEY_PART}[ \t]*+\.){{{MAX_KEY_PARTS}}}")
MAX_MESSAGE = 600  # characters
UNITS = {"": 1, "k": 1024, "m": 1024**2, "g": 1024**3}


class Invalid(Exception):
    def __init__(self, problem: str, key: str = "") -> None:
        self.problem, self.key = problem, key


def count(value: Any) -> int:
    if type(value) is not int or value < 0:
        raise Invalid(f"must be a whole number, 0 or more, not {value!r}")
    return value


def price(value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value < math.inf:
        raise Invalid(f"must be a number, 0 or more, not {value!r}")
    return float(value)


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise Invalid(f"must be true or false, not {value!r}")
    return value


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise Invalid(f"must be a string in quotes, not {value!r}")
    return value


def enforcement(value: Any) -> str:
    if (choice := text(value).strip().lower()) not in ("reads", "all"):
        raise Invalid(f'must be "reads" or "all", not {value!r}')
    return choice


def size(value: Any) -> int:
    found = re.fullmatch(
        r"(\d{1,15}(?:\.\d+)?)\s*([kmg]?)(?:i?b|bytes)?", str(value).strip().lower()
    )
    if not found or not (amount := int(float(found[1]) * UNITS[found[2]])):
        raise Invalid(f'must be a size above 0 such as "24KB", not {value!r}')
    return amount


def repeats(source: str) -> int:
    return math.prod(int(n) or 1 for n in re.findall(r"\{(\d{1,20})", source[:MAX_PATTERN]))


def total_repeats(value: Any) -> int:
    """Of all the patterns in a file. One that is over its own limit gets its own message."""
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key != "examples"]
    if isinstance(value, list):
        return sum(map(total_repeats, value))
    return min(repeats(value), MAX_REPEATS) if isinstance(value, str) else 0


def pattern(value: Any) -> str:
    source = text(value)
    if len(source) > MAX_PATTERN or repeats(source) > MAX_REPEATS:
        raise Invalid(
            f"has a pattern over the limit of {MAX_PATTERN} characters "
            f"or {MAX_REPEATS} counted repeats: {source[:60]!r}"
        )
    try:
        regex.compile(source)
    except (regex.error, RecursionError, ValueError) as error:
        raise Invalid(f"has {source!r}, which is not a regular expression: {error}") from None
    return source


def list_of(check: Check) -> Check:
    return lambda value: [check(item) for item in (value if isinstance(value, list) else [value])]


def as_table(value: Any) -> Table:
    if not isinstance(value, dict):
        raise Invalid(f"must be a table, not {value!r}")
    return value


def within(key: str, check: Check, value: Any) -> Any:
    try:
        return check(value)
    except Invalid as error:
        raise Invalid(error.problem, f"{key}.{error.key}".rstrip(".")) from None


def table(keys: dict[str, Check]) -> Check:
    def check(value: Any) -> Table:
        checked = {}
        for key, item in as_table(value).items():
            if (name := key.lower()) not in keys:
                raise Invalid(f"is not a known key; {advice(name, keys)}", key)
            if name in checked:
                raise Invalid("is given twice, in different letter case", key)
            checked[name] = within(key, keys[name], item)
        return checked

    return check


def advice(key: str, keys: dict[str, Check]) -> str:
    for section, known in SECTIONS.items():
        if key in known:
            return f"did you mean {section}.{key}?"
    return f"did you mean {nearest(key, list(keys))}? Valid here: {', '.join(keys)}"


def nearest(name: str, names: list[str]) -> str:
    return difflib.get_close_matches(name[:100], names, n=1, cutoff=0)[0]


def profiles(value: Any) -> Table:
    checked: Table = table({name.lower(): PROFILE for name in as_table(value)})(value)
    return checked


def prices(value: Any) -> Table:
    models = as_table(value)
    for name, row in models.items():
        if isinstance(row, dict) and any(isinstance(item, dict) for item in row.values()):
            raise Invalid('needs quotes around a name with a dot: [prices."gpt-5.5"]', name)
    checked: Table = table({name.lower(): PRICES for name in models})(value)
    return checked


TEXTS, PATTERNS = list_of(text), list_of(pattern)
SECTIONS: dict[str, dict[str, Check]] = {
    "output": {"budget": count, "head": count, "tail": count, "keep": PATTERNS, "drop": PATTERNS},
    "read": {
        "allow": TEXTS,
        "deny": TEXTS,
        "skip": TEXTS,
        "max_file_size": size,
        "enforce": enforcement,
    },
    "limits": {"max_retries": count, "max_steps": count},
    "context": {"trim": flag, "keep_calls": count, "max_tokens": count},
}
PRICES = table(
    dict.fromkeys(("cache_read", "cache_write", "cache_write_1h", "output", "dollars"), price)
    | {"ttl": count, "binds_thinking": flag}
)
EXAMPLE = table(
    {
        "source": text,
        "command": text,
        "exit": count,
        "output": text,
        "shows": TEXTS,
        "hides": TEXTS,
    }
)
PROFILE_KEYS: dict[str, Check] = {
    "command": PATTERNS,
    "detect": TEXTS,
    "programs": TEXTS,
    "terminal": flag,
    "error": PATTERNS,
    **SECTIONS["output"],
    "examples": list_of(EXAMPLE),
}
FORMS = (
    *("prefix", "logged", "progress", "passed", "started", "skipped", "group", "after_list"),
    *("verdict", "section", "title", "message", "error", "finding", "rule", "heading", "note"),
    *(
        "trace",
        "chained",
        "frame",
        "library",
        "quoting",
        "source",
        "pointed",
        "value",
        "closing",
        "stacked",
        "spinner",
        "outer",
    ),
)
PROFILE = table(PROFILE_KEYS)
SHIPPED_PROFILE = table(PROFILE_KEYS | {"forms": table(dict.fromkeys(FORMS, TEXTS))})
CONFIG = table(
    {name: table(keys) for name, keys in SECTIONS.items()}
    | {"profiles": profiles, "prices": prices}
)


def tables_in(source: str) -> Table:
    if DEEP_KEY.search(source):
        raise Invalid(f"has more than {MAX_KEY_PARTS} dotted parts", "a key")
    tables = tomllib.loads(source)
    if total_repeats(tables) > MAX_FILE_REPEATS:
        raise Invalid(f"are over the limit of {MAX_FILE_REPEATS} counted repeats", "the patterns")
    return tables


def parse(path: str, data: bytes, check: Check) -> Table:
    try:
        checked: Table = check(tables_in(io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()))
    except Invalid as error:
        key, problem = error.key[:MAX_MESSAGE], error.problem[:MAX_MESSAGE]
        raise ShellwrapError(f"{path}: {key} {problem}") from None
    except UnicodeDecodeError:
        raise ShellwrapError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise ShellwrapError(f"{path}: brackets are nested too deeply") from None
    except ValueError as error:
        raise ShellwrapError(f"{path}: not valid TOML: {error}") from None
    return checked
