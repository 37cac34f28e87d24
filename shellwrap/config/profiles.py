"""Gather each profile from its shipped file and the settings that extend it."""

from __future__ import annotations

import os

from shellwrap.store.cache import cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.config.schema import Table
    from shellwrap.config.settings import Config

GENERAL = "general"  # applies to every command; [output] extends it
PACKAGE = os.path.dirname(os.path.dirname(__file__))


class Part:
    """What one file says of a profile."""

    def __init__(self, name: str, path: str, keys: Table, trusted: bool = True) -> None:
        self.name = name
        self.path = path
        self.keys = keys
        self.trusted = trusted


def shipped_folder() -> str:
    in_wheel = os.path.join(PACKAGE, "profiles")
    return in_wheel if os.path.isdir(in_wheel) else os.path.join(PACKAGE, os.pardir, "profiles")


def read_shipped(path: str) -> Table:
    from shellwrap.config import schema

    with open(path, "rb") as file:
        return schema.parse(path, file.read(), schema.PROFILE)


def shipped(examples: bool, save: bool) -> list[Part]:
    folder = os.path.normpath(shipped_folder())
    with os.scandir(folder) as files:
        stamps = {file.path: file.stat().st_mtime_ns for file in files if file.name[-5:] == ".toml"}

    def read() -> list[tuple[str, str, Table]]:
        dropped = {} if examples else {"examples": None}
        return [
            (os.path.basename(path)[:-5], path, read_shipped(path) | dropped)
            for path in sorted(stamps)
        ]

    found = read() if examples else cached("profiles", stamps, read, save=save)
    return [Part(*profile) for profile in found]


def parts(config: Config, *, examples: bool = False, save: bool = True) -> list[Part]:
    """Every part of every profile. Later parts extend earlier ones of the same name."""
    found = shipped(examples, save)
    for layer in config.layers:
        named = [(GENERAL, layer.section("output")), *layer.section("profiles").items()]
        found += [Part(name, layer.path, keys, layer.trusted) for name, keys in named if keys]
    return found
