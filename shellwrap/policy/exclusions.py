"""Say what to add to a sweep so that it leaves the forbidden files out."""

from __future__ import annotations

import os
import shlex

from shellwrap.formats.text import printable
from shellwrap.policy.reads import Reads
from shellwrap.policy.rules import Rules, Verdict
from shellwrap.shell.calls import Call

MAX_EXCLUDED = 6
BY_NAME = "Name the files that it may read."
NARROW = "Name a smaller folder or range, or search with file names shown."


def exclusion(call: Call, verdicts: list[Verdict], reads: Reads) -> str:
    rules, folder = reads.rules, reads.folder(call)
    names: dict[str, bool] = {}  # whether each is a folder
    for verdict in verdicts:
        above = [it for it in ancestors_below(verdict.path, folder) if is_closed(it, rules)]
        names[os.path.relpath(above[0] if above else verdict.path, folder)] = bool(above)
    if len(names) > MAX_EXCLUDED:
        return "Name only the folders that it may read."
    words = ["--"] if call.program == "git" and "--" not in call.words else []
    for name, is_folder in names.items():
        last = os.path.basename(name)
        words += {
            "git": [f":!{name}"],
            "find": ["-not", "-path", f"*{name}" + "/*" * is_folder],
            "grep": [f"--exclude-dir={last}" if is_folder else f"--exclude={last}"],
            "rg": ["-g", f"!{last}"],
            "fd": ["-E", last],
        }.get(call.program, [])
    if not words:
        return printable(f"Leave out {', '.join(names)}.")
    return printable(f"Add to {call.program}: {shlex.join(words)}")


def ancestors_below(path: str, folder: str) -> list[str]:
    """The folders between the two, from the top down."""
    parts = os.path.relpath(path, folder).split("/")[:-1]
    return [os.path.join(folder, *parts[:depth]) for depth in range(1, len(parts) + 1)]


def is_closed(folder: str, rules: Rules) -> bool:
    """Whether the rules forbid a file of any name there."""
    return bool(rules.by_name(os.path.join(os.path.normpath(folder), "_")))
