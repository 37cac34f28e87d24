"""Rewrite a search tool's hits, which stand under their file's name, as `path:12:text`."""

from __future__ import annotations

import os
import re


def prefixed(text: str, heading: re.Pattern[str], hit: re.Pattern[str], within: str = "") -> str:
    """`heading` captures a path, relative to `within`, and `hit` a line's number and text."""
    lines, path = [], ""
    for line in text.split("\n"):
        if path and (found := hit.fullmatch(line)):
            lines.append(f"{path}:{found[1]}:{found[2]}")
        elif found := heading.fullmatch(line):
            path = within if os.path.isfile(within) else os.path.join(within, found[1])
        else:
            lines.append(line)
    return "\n".join(lines)
