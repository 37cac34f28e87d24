"""Weigh the text that goes with every model call."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from shellwrap.config.settings import ancestors
from shellwrap.reports.thread import Thread
from shellwrap.tokens import estimate

HEADING = re.compile(r"(#+) +(\S.*)")
CLAUDE_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
MAX_FILE = 1024**2  # bytes


def parts(thread: Thread) -> dict[str, str]:
    """Texts by name. Older versions of Claude Code record none, so today's files stand in."""
    if thread.loaded or thread.origin.client != "claude":
        return {name: text for name, text in thread.loaded.items() if text}
    return {f"{path} (as it is now)": text for path, text in on_disk(thread.origin.cwd)}


def on_disk(cwd: str) -> Iterator[tuple[str, str]]:
    if not os.path.isdir(cwd):
        return
    for folder in ancestors(os.path.abspath(cwd)):
        for path in filter(os.path.isfile, (os.path.join(folder, name) for name in CLAUDE_FILES)):
            try:
                with open(path, encoding="utf-8-sig", errors="replace") as file:
                    yield path, file.read(MAX_FILE)
            except OSError:
                continue


@lru_cache(maxsize=32)
def sections(text: str) -> Counter[str]:
    """Tokens under each Markdown heading. Where there are `##` sections, deeper ones join them."""
    depth = 2 if "\n## " in text else 6
    sizes: Counter[str] = Counter()
    heading, fenced = "", False
    for line in text.splitlines(keepends=True):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced and (found := HEADING.match(line)) and len(found[1]) <= depth:
            heading = found[2].strip()
        sizes[heading] += estimate(line.encode())
    return sizes
