"""Gather each profile from its shipped file and the settings that extend it."""

from __future__ import annotations

import os

from shellwrap.errors import ShellwrapError
from shellwrap.store.cache import cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.config.schema import Table
    from shellwrap.config.settings import Config, Layer

GENERAL = "general"  # applies to every command; [output] extends it
MAX_OPTIONS = 16  # words between a program and its subcommand
PACKAGE = os.path.dirname(os.path.dirname(__file__))


class Part:
    """What one file says of a profile."""

    def __init__(self, name: str, path: str, keys: Table, layer: Layer | None = None) -> None:
        self.name = name
        self.path = path
        self.keys = keys
        self.is_shipped = layer is None
        self.trusted = layer is None or layer.trusted


def shipped_folder() -> str:
    in_wheel = os.path.join(PACKAGE, "profiles")
    return in_wheel if os.path.isdir(in_wheel) else os.path.join(PACKAGE, os.pardir, "profiles")


def read_shipped(path: str) -> Table:
    from shellwrap.config import schema  # noqa: PLC0415 - tomllib, regex

    with open(path, "rb") as file:
        return schema.parse(path, file.read(), schema.SHIPPED_PROFILE)


last: tuple[object, list[Part]] = None, []  # an audit asks for each command, and may write no cache


def shipped(examples: bool, save: bool) -> list[Part]:
    global last
    folder = os.path.normpath(shipped_folder())
    with os.scandir(folder) as files:
        stamps = {file.path: file.stat().st_mtime_ns for file in files if file.name[-5:] == ".toml"}

    def read() -> list[tuple[str, str, Table]]:
        dropped = {} if examples else {"examples": None}
        return [
            (os.path.basename(path)[:-5], path, read_shipped(path) | dropped)
            for path in sorted(stamps)
        ]

    if examples:
        return [Part(*profile) for profile in read()]
    if last[0] != stamps:
        last = stamps, [Part(*profile) for profile in cached("profiles", stamps, read, save=save)]
    return list(last[1])


def parts(config: Config, *, examples: bool = False, save: bool = True) -> list[Part]:
    """Every part of every profile. Later parts extend earlier ones of the same name."""
    found = shipped(examples, save)
    for layer in config.layers:
        named = [(GENERAL, layer.section("output")), *layer.section("profiles").items()]
        found += [Part(name, layer.path, keys, layer) for name, keys in named if keys]
    return found


def require(name: str, config: Config, *, save: bool = True) -> None:
    names = [part.name for part in parts(config, save=save)]
    if name not in names:
        from shellwrap.config.schema import nearest  # noqa: PLC0415 - tomllib, regex

        raise ShellwrapError(f"no profile {name!r}; did you mean {nearest(name, names)}?")


def names_program(found: list[str], parts: list[Part]) -> bool:
    wanted: dict[str, list[list[str]]] = {}
    for part in parts:
        for program, *rest in filter(None, map(str.split, part.keys.get("programs", ()))):
            wanted.setdefault(program.rpartition("/")[2], []).append(rest)
    return any(
        leads_to(rest, found[index + 1 : index + 1 + MAX_OPTIONS])
        for index, word in enumerate(found)
        for rest in wanted.get(word.rpartition("/")[2], ())
    )


def leads_to(subcommand: list[str], following: list[str]) -> bool:
    """Whether these words come next, past options and their values."""
    left, after_option = list(subcommand), False
    for word in following:
        if not left:
            break
        if word == left[0]:
            del left[0]
        elif not (after_option or word.startswith("-")):
            return False
        after_option = word.startswith("-")
    return not left
