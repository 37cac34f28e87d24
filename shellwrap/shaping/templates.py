"""Find the lines and records that are alike, and the few that are not."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache

from shellwrap import lazy
from shellwrap.shaping.volatile import TIME

TYPE_CHECKING = False  # a failed run needs this module, and need not wait for typing
if TYPE_CHECKING:
    from typing import Any

NUMBER = lazy.pattern(r"\b[0-9a-f]*\d[0-9a-f]*\b|\d+")
QUOTED = lazy.pattern(r"(?<!\w)(?:'[^']*'|`[^`']*[`']|‘[^’]*’|\"[^\"]*\"(?!:))")
NAME = lazy.pattern(r"(?<![^\s,=])[^\s,=]*?(?:[\d/_@]|\w\.\w|::)[^\s,=]*")
RULER = lazy.pattern(r"[-=.]{3,}")
UNITS = {"m": 1e-3, "K": 1e3, "M": 1e6, "G": 1e9}
AMOUNT = lazy.pattern(r"(?<![^\s|,=])-?\d{1,15}(?:\.\d+)?(?:[KMG]|m?s)?(?![^\s|,%])")
ASIDE = lazy.pattern(r"(?<=\w)\([^)]*\)")
STEM = lazy.pattern(r"[\w.@/:-]+(?:::|/)(?=\w[^\s/]*$|\w+\[)")
MINUS = "\x7f"  # for the sign of a field, since a hyphen parts fields
BETWEEN_FIELDS = {n: " " for n in range(127) if not (chr(n).isalnum() or chr(n) in "._\n")}


def numberless(text: str) -> str:
    return NUMBER.sub("0", text)


@lru_cache(4096)
def skeleton(text: str) -> str:
    """The fixed words of a line, without its names, paths and numbers."""
    words = NAME.sub("*", RULER.sub("-", text)).split()
    return " ".join(word for at, word in enumerate(words) if not at or word != words[at - 1])


def families(bodies: Sequence[str]) -> list[str]:
    """A key for each line, shared by lines that differ only in names, numbers and a few words."""
    counts = Counter(bodies)
    skeletons = {body: skeleton(body) for body in counts}
    spread: Counter[str] = Counter()
    for body, count in counts.items():
        for word in set(skeletons[body].split()):
            spread[word] += count
    keys = {}
    for fixed in set(skeletons.values()):
        words = fixed.split()
        common = [word if spread[word] > 2 else "?" for word in words]
        is_variation = len(words) > 1 and common.count("?") <= max(1, len(words) // 3)
        keys[fixed] = " ".join(common) if is_variation else fixed
    return [keys[skeletons[body]] for body in bodies]


def odd_lines(texts: Sequence[str]) -> list[int]:
    """Of lines that share a template, the positions of those with an unusual field."""
    by_width = defaultdict(list)
    joined = re.sub(TIME, "", "\n".join(texts)).replace(" -", f" {MINUS}").translate(BETWEEN_FIELDS)
    for at, fields in enumerate(map(str.split, joined.split("\n"))):
        by_width[len(fields)].append((at, fields))
    odd = []
    for group in sorted(by_width.values(), key=len):
        places, table = zip(*group, strict=True)
        if len(group) >= 20:
            few = len(group) // 20
            varying = [it for it in zip(*table, strict=True) if it.count(it[0]) < len(it)]
            columns = [dict(zip(places, values, strict=True)) for values in varying]
            odd += rarest_first(
                [it for column in columns for it in odd_values(column, few) + outliers(column, few)]
            )
        elif len(group) * 50 <= len(texts) and len(by_width) < 6:
            odd.append(places[0])
    return odd


def odd_records(records: Sequence[Mapping[Any, str]]) -> list[int]:
    """The positions of records that hold a value, a form or a field that few others do."""
    columns: dict[Hashable, dict[int, str]] = defaultdict(dict)
    for at, record in enumerate(records):
        for key, value in record.items():
            columns[key][at] = value
    few = max(1, len(records) // 20)
    groups = []
    for column in columns.values():
        if len(column) <= few:
            groups.append(list(column))
            continue
        if 0 < len(records) - len(column) <= few:
            groups.append([at for at in range(len(records)) if at not in column])
        groups += odd_values(column, few) or odd_values(forms(column), max(1, few // 2))
        groups += outliers(column, few)
    return rarest_first(groups)


def rarest_first(groups: list[list[int]]) -> list[int]:
    """One example of each oddity comes first, the rarest leading; further examples follow."""
    ranked = sorted((turn, len(group), at) for group in groups for turn, at in enumerate(group[:5]))
    return list(dict.fromkeys(at for _, _, at in ranked))


def odd_values(column: Mapping[int, str], few: int) -> list[list[int]]:
    counts = Counter(column.values())
    # A value is odd only beside values that are many times as common.
    usual = [count for count in counts.values() if count > few]
    rare = [value for value, count in counts.items() if count <= few]
    if not usual or len(rare) > 8 or sum(usual) < 0.85 * len(column):
        return []
    rare = [value for value in rare if counts[value] * 6 <= max(usual)]
    return [[at for at, held in column.items() if held == value] for value in rare]


def forms(column: Mapping[int, str]) -> dict[int, str]:
    """Each value's punctuation: an empty cell, a stray sign or another date format stands out."""
    form = {value: re.sub(r"[\w ]+", "w", value[:40]) for value in set(column.values())}
    return {at: form[value] for at, value in column.items()}


def outliers(column: Mapping[int, str], few: int) -> list[list[int]]:
    try:
        amounts = {value: amount(value) for value in set(column.values())}
    except ValueError:
        return []
    numbers = {at: amounts[value] for at, value in column.items()}
    usual = sorted(numbers.values())[-min(few + 1, len(numbers))]
    found = [at for at, number in numbers.items() if number > 10 * usual > 0]
    negative = [at for at, number in numbers.items() if number < 0]
    return [it for it in (found, negative * (len(negative) <= few)) if it]


def amount(value: str) -> float:
    return float(value.replace(MINUS, "-").rstrip("KMGms")) * UNITS.get(value.rstrip("s")[-1:], 1)


def amounts(text: str) -> list[float]:
    """The numbers that stand alone in a row, sizes among them."""
    return [amount(found) for found in AMOUNT.findall(text)]


def first_words(bodies: Sequence[str]) -> list[str]:
    """Each line's first word that is no name or number, past those that all lines share."""
    split = [[it for it in skeleton(ASIDE.sub("", body)).split() if it != "*"] for body in bodies]
    shared = Counter(words[0] for words in split if words).most_common(1)
    start = int(bool(shared) and shared[0][1] > 0.98 * len(bodies))
    return ["".join(words[start : start + 1]) for words in split]


def stems(bodies: Sequence[str]) -> list[str]:
    """For lines that start with a path or a qualified name: all of it but the last part."""
    return [found[0] if (found := STEM.match(body)) else body for body in bodies]
