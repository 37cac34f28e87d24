"""Ask find, grep or git which files a sweep will reach, by a call that only lists them."""

from __future__ import annotations

import os
import re
import subprocess
from typing import Any

from shellwrap.policy.reads import Reads
from shellwrap.shell.calls import Call
from shellwrap.shell.operands import Arguments
from shellwrap.shell.programs import GREPS
from shellwrap.shell.words import has_wildcard

TIME_LIMIT = 20  # seconds
LISTERS = ("find", "fd", "ls", "grep", "rg", "echo", "printf", "cat", "realpath")
GIT_LISTS = ("ls-files", "ls-tree", "rev-parse")
NAME_FILTERS = ("grep", "sort", "uniq", "head", "tail")
# With these a program does more than list.
ACTIONS = ("-ok", "-delete", "-fprint", "-fls", "--pre", "-x", "-X", "--exec", "-o", "--output")


class TooSlow(Exception):
    """A probe is past its time limit."""


def output_of(
    argv: list[str], folder: str, given: bytes | None = None, limit: int = TIME_LIMIT
) -> bytes | None:
    """None if the call fails outright."""
    source: dict[str, Any] = {"stdin": subprocess.DEVNULL} if given is None else {"input": given}
    try:  # given a pipe, rg would search that and not the folder
        done = subprocess.run(argv, cwd=folder, capture_output=True, timeout=limit, **source)
    except (OSError, ValueError):
        return None
    except subprocess.TimeoutExpired:
        raise TooSlow from None
    return done.stdout if done.stdout or done.returncode in (0, 1) else None


def words_of(call: Call, reads: Reads) -> list[str] | None:
    """None if only the running shell knows them, or their files are yet to be written."""
    found = list(reads.expand(call, call.words))
    is_open = any(re.search(r"\$[\w{(]|`|^<\(", it.name) for it in found)
    is_open |= has_wildcard(call.folder) or call.batch or bool(call.inputs)
    is_open |= not {reads.rules.absolute(it.path) for it in found}.isdisjoint(reads.written())
    return None if is_open else [it.name for it in found]


def listed(calls: list[Call], reads: Reads) -> list[str] | None:
    """The paths that a pipeline prints, up to its first step that is no plain filter."""
    first, data = calls[0], b""
    if first.program not in LISTERS and not is_git_list(first):
        return None
    for call in calls:
        words = words_of(call, reads) if call is first or call.program in NAME_FILTERS else None
        if words and call.program == "find":  # its -exec is the sweep itself
            words = words[: next((n for n, it in enumerate(words) if it[:5] == "-exec"), None)]
        if not words or any(acts(call, word) for word in words):
            return None
        if call is not first and not data:
            break
        if (found := output_of(words, reads.folder(call), data or None)) is None:
            return None
        data = found
    return paths_in(data, reads.folder(first), split_words=first.program in ("echo", "printf"))


def is_git_list(call: Call) -> bool:
    arguments = Arguments(call)
    is_changes = arguments.git_action() == "diff" and arguments.has("--name-only")
    return is_changes or arguments.git_action() in GIT_LISTS


def acts(call: Call, word: str) -> bool:
    is_harmless = word in ("-o", "-x") and call.program in ("find", "grep")
    return word.startswith(ACTIONS) and not is_harmless


def matched(call: Call, reads: Reads) -> list[str] | None:
    """The files in which a search has hits."""
    if call.program not in GREPS or not (words := words_of(call, reads)):
        return None
    if any(word.startswith("--pre") and word != "--pretty" for word in words):
        return None
    rest = [word for word in words[1:] if not word.startswith(("--json", "--color", "--pretty"))]
    data = output_of([words[0], "-l", *rest], reads.folder(call))
    paths = paths_in(data or b"", reads.folder(call))
    return paths if data is not None and all(map(os.path.exists, paths)) else None


def paths_in(data: bytes, folder: str, split_words: bool = False) -> list[str]:
    data = re.sub(rb"\x1b\[[\d;]*[mK]", b"", data).replace(b"\0", b"\n")
    names = data.split() if split_words else data.splitlines()
    return [os.path.join(folder, os.fsdecode(name)) for name in names if name]
