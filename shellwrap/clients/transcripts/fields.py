"""Read JSON of no fixed schema: a field that is missing or of another type counts as empty."""

from __future__ import annotations

import json

TYPE_CHECKING = False  # the status line loads this, and typing is slow to load
if TYPE_CHECKING:
    from typing import Any

Row = dict[str, "Any"]

MAX_COUNT = 10**12
MAX_DEPTH = 8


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


def of_type(kind: str, message: Row) -> list[Row]:
    return [block for block in items(message.get("content")) if table(block).get("type") == kind]


def subagent(row: Row) -> str:
    """Of a line of Claude Code's; empty for the main agent."""
    return text(row.get("agentId")) or ("inline" if row.get("isSidechain") is True else "")


def is_compaction(row: Row) -> bool:
    return row.get("subtype") == "compact_boundary"


def moment(row: Row) -> float:
    """0 if the line has no time."""
    from datetime import datetime  # noqa: PLC0415 - the status line seldom needs it

    stamp = text(row.get("timestamp"))
    try:
        return datetime.fromisoformat(stamp).timestamp() if "1970" < stamp < "9000" else 0
    except ValueError:
        return 0


def plain(value: Any, depth: int = MAX_DEPTH) -> Any:
    """A copy that any later step can walk and encode."""
    if isinstance(value, dict):
        return {text(key): plain(inner, depth - 1) for key, inner in value.items() if depth}
    if isinstance(value, list):
        return [plain(inner, depth - 1) for inner in value if depth]
    return text(value) if isinstance(value, str) else value


def subject(arguments: Row) -> str:
    """What a tool call is about."""
    keys = ("command", "cmd", "file_path", "pattern", "url", "query", "path", "description")
    return next((found for key in keys if (found := text(arguments.get(key)))), "")
