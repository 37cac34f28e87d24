"""Read JSON of no fixed schema: a field that is missing or of another type counts as empty."""

from __future__ import annotations

import json
from typing import Any

Row = dict[str, Any]

MAX_COUNT = 10**12


def parse(data: str | bytes) -> Row:
    try:
        return table(json.loads(data))
    except (ValueError, RecursionError):
        return {}


def table(value: object) -> Row:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def text(value: object) -> str:
    """JSON can spell half a surrogate pair, which no later step could encode."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def count(value: object) -> int:
    return value if type(value) is int and 0 <= value < MAX_COUNT else 0


def texts(content: object) -> list[str]:
    """The text of message content, which is a string or a list of blocks."""
    if isinstance(content, list):
        return [text(table(block).get("text")) for block in content]
    return [text(content)]


def subject(arguments: Row) -> str:
    """What a tool call is about."""
    keys = ("command", "cmd", "file_path", "pattern", "url", "query", "path", "description")
    return next((found for key in keys if (found := text(arguments.get(key)))), "")
