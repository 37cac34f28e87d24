"""Change one value of a TOML file and keep the rest as it is written."""

from __future__ import annotations

import tomllib
from typing import Any

import tomlkit


def table(parent: Any, *keys: str) -> Any:
    """The table at `keys`; an empty one if it is missing."""
    for key in keys:
        parent = parent.get(key, {})
        if not isinstance(parent, dict):
            raise ValueError(f"{key} must be a table")
    return parent


def get(text: str, *keys: str) -> dict[str, Any]:
    found: dict[str, Any] = table(tomllib.loads(text), *keys)
    return found


def put(text: str, *path: str, value: Any) -> str:
    *keys, name = path
    if get(text, *keys).get(name) == value:
        return text
    is_new = keys[:1] and keys[0] not in get(text)  # else it may be inline, and so must ours be
    for depth, key in enumerate(keys):
        if key not in get(text, *keys[:depth]):
            text = put(text, *keys[: depth + 1], value={} if is_new else tomlkit.inline_table())
    document = tomlkit.parse(text)
    table(document, *keys)[name] = value
    edited = tomlkit.dumps(document)
    if get(edited, *keys).get(name) != value:
        raise ValueError(
            f"can't add {'.'.join(path)} as it is laid out; give it a [{path[0]}] header"
        )
    is_crlf = "\n" in text and text.count("\n") == text.count("\r\n")
    return edited.replace("\r\n", "\n").replace("\n", "\r\n") if is_crlf else edited


def drop(text: str, *path: str) -> str:
    """Remove the value, and the tables that it leaves empty."""
    *keys, name = path
    if name not in get(text, *keys):
        return text
    document = tomlkit.parse(text)
    del table(document, *keys)[name]
    edited = tomlkit.dumps(document)
    return drop(edited, *keys) if keys and not get(edited, *keys) else edited
