"""Changes to a user's file that can be made twice and taken back."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tomlkit.exceptions import TOMLKitError

from shellwrap.clients.reader import FOLDER
from shellwrap.clients.setup.jsontext import JsonText
from shellwrap.errors import ShellwrapError

BOM = "\ufeff"
T = TypeVar("T")


@dataclass
class Edit:
    path: Path
    purpose: str
    add: Callable[[str], str]
    remove: Callable[[str], str]
    wanted: bool = True  # False: init leaves it alone here, but undo still looks at it

    def apply(self, change: Callable[[str], str], text: str | None) -> str:
        mark = BOM if text and text.startswith(BOM) else ""
        return mark + understood(self.path, text, change)


def understood(path: Path, text: str | None, parse: Callable[[str], T]) -> T:
    try:
        return parse((text or "").removeprefix(BOM))
    except (ValueError, RecursionError, TOMLKitError) as error:
        problem = "it is not UTF-8" if isinstance(error, UnicodeError) else error
        raise ShellwrapError(f"{path}: {problem}. Nothing was changed; fix that first.") from None


def parsed(path: Path, parse: Callable[[str], T]) -> T:
    return understood(path, read(path), parse)


def json_value(path: Path, *keys: str, comments: bool = False) -> object:
    return parsed(path, lambda text: JsonText(text, comments).get(*keys))


def read(path: Path) -> str | None:
    try:
        if path.is_char_device():  # a sandbox's stand-in for a missing file
            return None
        return path.read_bytes().decode(errors="surrogateescape")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ShellwrapError(f"{path}: {error.strerror}") from None


def json_edit(
    path: Path,
    purpose: str,
    add: Callable[[JsonText], None],
    remove: Callable[[JsonText], None],
    comments: bool = False,
) -> Edit:
    def on_text(change: Callable[[JsonText], None], text: str) -> str:
        document = JsonText(text, comments)
        change(document)
        return str(document)

    return Edit(
        path, purpose, lambda text: on_text(add, text), lambda text: text and on_text(remove, text)
    )


def file_edit(path: Path, purpose: str, content: str, mark: str, wanted: bool = True) -> Edit:
    """A whole file, which is ours as long as it holds the mark."""

    def remove(text: str) -> str:
        return "" if mark in text else text

    def add(text: str) -> str:
        if remove(text):
            raise ValueError(f"it is not our {purpose}, so rename it")
        return content

    return Edit(path, purpose, add, remove, wanted)


def guarded(program: str, arguments: str) -> str:
    """A command that suits a committed file: it does nothing where shellwrap is not set up."""
    return f"test ! -x {FOLDER}/{program} || exec {FOLDER}/{program} {arguments}"


def add_hook(
    document: JsonText, event: str, arguments: str, matcher: str = "", **options: object
) -> None:
    """It replaces the same hook with an earlier release's matcher."""
    command = guarded("hook", arguments)
    groups = [it for it in document.get("hooks", event, kind=list) if command in commands(it)]
    if [group.get("matcher", "") for group in groups] != [matcher]:
        remove_from(document, event, command)
        group = {"matcher": matcher} if matcher else {}
        hook = {"type": "command", "command": command, **options}
        document.append("hooks", event, value=group | {"hooks": [hook]})


def commands(group: object) -> list[str]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    if not isinstance(hooks, list):
        return []
    return [str(hook.get("command")) if isinstance(hook, dict) else "" for hook in hooks]


def remove_hooks(document: JsonText) -> None:
    for event in document.get("hooks", kind=dict):
        remove_from(document, event, f"{FOLDER}/hook ")


def remove_from(document: JsonText, event: str, mark: str) -> None:
    """Take out the hooks with this mark, even from a group to which the user has added others."""
    groups = document.get("hooks", event)
    for at, group in reversed(list(enumerate(groups if isinstance(groups, list) else []))):
        found = commands(group)
        ours = [n for n, command in enumerate(found) if mark in command]
        if ours and len(ours) == len(found):
            document.remove("hooks", event, at)
        else:
            for n in reversed(ours):
                document.remove("hooks", event, at, "hooks", n)


def block_edit(path: Path, purpose: str, client: str, body: str, wanted: bool = True) -> Edit:
    """A block between two marks, at the end of a file whose comments start with #."""
    first, last = f"# >>> shellwrap init {client} >>>", f"# <<< shellwrap init {client} <<<"
    block = f"{first}\n{body}\n{last}\n"
    found = re.compile(rf"^{first}\r?$.*?^{last}\r?$\n?", re.MULTILINE | re.DOTALL)

    def remove(text: str) -> str:
        if text.count(first) != text.count(last):
            raise ValueError(f"the marks '{first}' and '{last}' don't pair up")
        return found.sub("", text)

    def add(text: str) -> str:
        if remove(text) != text:
            return found.sub(lambda _: block, text)
        return text + ("\n" if text and not text.endswith("\n") else "") + block

    return Edit(path, purpose, add, remove, wanted)
