"""Values that carry no mark of ours. Undo needs the record to tell them from the user's own."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from shellwrap.clients.setup import tomltext
from shellwrap.clients.setup.edits import Edit
from shellwrap.clients.setup.jsontext import JsonText


@dataclass
class Option:
    """A value in the text of a settings file. None stands for no value."""

    get: Callable[[str], Any]
    put: Callable[[str, Any], str]


def json_option(*keys: str, comments: bool = False) -> Option:
    def put(text: str, value: Any) -> str:
        document = JsonText(text, comments)
        if value is None:
            document.remove(*keys)
        else:
            document.set(*keys, value=value)
        return str(document)

    return Option(lambda text: JsonText(text, comments).get(*keys), put)


def json_member(*keys: str, item: str) -> Option:
    """True while the list at `keys` holds the item."""

    def put(text: str, value: Any) -> str:
        document = JsonText(text)
        if value:
            document.append(*keys, value=item)
        else:
            document.remove(*keys, document.get(*keys).index(item))
        return str(document)

    return Option(lambda text: item in JsonText(text).get(*keys, kind=list) or None, put)


def toml_option(key: str) -> Option:
    def put(text: str, value: Any) -> str:
        return tomltext.drop(text, key) if value is None else tomltext.put(text, key, value=value)

    return Option(lambda text: tomltext.get(text).get(key), put)


def with_option(edit: Edit, option: Option, value: Any, replaced: dict[str, Any]) -> Edit:
    """The edit, which also sets a `value` other than None. `replaced` is kept in the record:
    it gets our value and the user's, which comes back unless they have changed ours since."""

    def is_ours(text: str) -> bool:
        return bool(replaced) and option.get(text) == replaced["ours"]

    def add(text: str) -> str:
        text = edit.add(text)
        if value is None or (present := option.get(text)) == value:
            return text
        if not isinstance(present, int | float | str | None):
            raise ValueError(f"{present} stands where a number belongs")
        replaced.update(theirs=replaced["theirs"] if is_ours(text) else present, ours=value)
        return option.put(text, value)

    def remove(text: str) -> str:
        return edit.remove(option.put(text, replaced["theirs"]) if is_ours(text) else text)

    return replace(edit, add=add, remove=remove)
