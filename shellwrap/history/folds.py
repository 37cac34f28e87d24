"""Keep folds true: know what each points at, and give the lines back where that is gone."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

from shellwrap.config.settings import Config
from shellwrap.history.formats import encode
from shellwrap.history.record import Entry
from shellwrap.request import Request
from shellwrap.shaping.lines import Line, Why, keep_all, size, split
from shellwrap.shaping.repeats import CLAIM, checksum, label_of, showing_of
from shellwrap.store import runs

MARKER = re.compile(r"(?m)^( *\d+[\t→])?\[cut (\d+)(?:-(\d+))?: (.*)\]$")
RUN_ID = re.compile(r"shellwrap recall (\d{12})")
# What the shell route and the read hook say where they have left something out.
SHAPED = re.compile(r"(?m)^(?: *\d+[\t→])?\[.*(?:shellwrap (?:recall|read) |too large to show)")
# Claude Code's own fold.
UNCHANGED = re.compile(r"(?i)(?:<system-reminder>\s*)?[^\n]{0,40}file unchanged since")
LEAST_SHARE = 0.2  # of the tokens that a fold keeps from being trimmed, which it must save


def labels_of(names: Iterable[str]) -> list[int]:
    return [*dict.fromkeys(checksum(label_of(name)) for name in names)]


def showing_of_recall(text: str, label: str, config: Config) -> dict[str, Any]:
    """It may give a read back, with the client's line numbers."""
    keep_all(lines := split(encode(text)), Why.ASKED)
    return showing_of(lines, Request("cat -n", config), label)


def claimed(text: str, own: list[int]) -> list[set[int]]:
    """For each fold in a text, the labels that its source may have."""
    found, named = [], set(own)
    for marker in MARKER.finditer(text):
        if claim := CLAIM.search(marker[0]):
            is_bare = claim[0] == "as shown before"
            found.append({checksum(claim[1])} if claim[1] else named if is_bare else set(own))
            named = found[-1] if "shown" in claim[0] else named
    return found


def sources(claims: list[set[int]], earlier: dict[str, Entry]) -> list[str]:
    labels = set().union(*claims)
    return [key for key, it in earlier.items() if labels.intersection(it.labels)] if labels else []


def pays(lines: list[Line], held: Iterable[Entry]) -> bool:
    """A fold keeps its sources from being trimmed. For a file that is read again, that is as well:
    an edit is likely to follow."""
    folded = [line for line in lines if line.reason is Why.REPEAT]
    kept = sum(entry.worth for entry in held if entry.life)
    return any(line.exact for line in lines) or size(folded) >= LEAST_SHARE * kept


def hold(claims: list[set[int]], earlier: dict[str, Entry]) -> bool:
    """Whether the reader surely has what others' folds claim. Labels can't tell two runs apart."""
    found = [sources([claim], earlier) for claim in claims]
    return all(keys and not any(earlier[key].trimmed for key in keys) for keys in found)


def unfolded(text: str, first: int, mask: Callable[[str], str], is_void: bool = False) -> str:
    """With each fold's lines from the store. `first` is the line at which a numbered read starts.
    A marker with no stored run may be a file's own text, unless its source `is_void`."""

    def fill(marker: re.Match[str]) -> str:
        number, start, end = marker[1], int(marker[2]), int(marker[3] or marker[2])
        if not CLAIM.search(marker[4]) or not (run := RUN_ID.search(text, marker.start())):
            return marker[0]
        skipped = first - 1 if number else 0
        lines = stored_lines(run[1])[start - skipped - 1 : end - skipped]
        if len(lines) != end - start + 1:
            return f"{number or ''}[cut {start}-{end}; {run[0]}]" if is_void else marker[0]
        if number:
            lines = [f"{at}{number[-1]}{line}" for at, line in enumerate(lines, start)]
        return mask("\n".join(lines))

    return MARKER.sub(fill, text)


def stored_lines(run_id: str) -> list[str]:
    try:
        with open(runs.find(run_id) or "", errors="replace", newline="") as file:
            return file.read().split("\n")
    except OSError:
        return []
