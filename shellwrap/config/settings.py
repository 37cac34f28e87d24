"""Find the settings that apply in a folder. Every command does this, so parses are cached."""

from __future__ import annotations

import os
import stat

from shellwrap.errors import ShellwrapError
from shellwrap.store.cache import cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.config.schema import Table

REPOSITORY_FILE = ".shellwrap.toml"
MAX_FILE = 1024**2  # bytes
DEFAULT_LIMITS = {"max_file_size": 24 * 1024, "max_retries": 3, "max_steps": 0}


class Layer:
    """One file's checked tables. Only the user's own file is trusted."""

    def __init__(self, path: str, tables: Table, trusted: bool) -> None:
        self.path = path
        self.tables = tables
        self.trusted = trusted

    def section(self, name: str) -> Table:
        found: Table = self.tables.get(name, {})
        return found


class Config:
    """With no arguments, the built-in defaults."""

    def __init__(
        self, layers: list[Layer] | None = None, project: str = "", is_cached: bool = False
    ) -> None:
        self.is_cached = is_cached  # parsed files may be kept in the store
        self.layers = layers or []  # the user's file, then the repository's from the outside in
        self.project = project  # the repository's root, or else the working directory
        self.max_file_size = self.limit("read", "max_file_size")
        self.max_retries = self.limit("limits", "max_retries")
        self.max_steps = self.limit("limits", "max_steps")

    def limit(self, section: str, key: str) -> int:
        """The tightest value that any file sets, where 0 means no limit."""
        values: list[int] = [
            layer.section(section)[key] for layer in self.layers if key in layer.section(section)
        ]
        return min(filter(None, values), default=0) if values else DEFAULT_LIMITS[key]


def user_file() -> str:
    home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(home, "shellwrap", "config.toml")


def is_shaping_off() -> bool:
    return os.environ.get("SHELLWRAP", "").lower() == "off"


def working_directory() -> str:
    try:
        return os.getcwd()
    except OSError:  # deleted: commands still run there
        return os.environ.get("PWD", "/")


def ancestors(folder: str) -> list[str]:
    """The folder and those above it, nearest first."""
    found = [folder]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found


def load(cwd: str | None = None, *, save: bool = True) -> Config:
    folders = ancestors(os.path.abspath(cwd or working_directory()))
    paths = [user_file(), *(os.path.join(folder, REPOSITORY_FILE) for folder in folders[::-1])]
    layers = [layer for path in paths if (layer := layer_at(path, path == paths[0], save))]
    roots = [folder for folder in folders if os.path.exists(os.path.join(folder, ".git"))]
    roots += [os.path.dirname(layer.path) for layer in layers if not layer.trusted]
    return Config(layers, roots[0] if roots else folders[0], is_cached=save)


def layer_at(path: str, trusted: bool, save: bool) -> Layer | None:
    data = contents(path)
    return None if data is None else Layer(path, tables_of(path, data, save), trusted)


def contents(path: str) -> bytes | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    if status.st_uid != os.getuid() and os.stat(os.path.dirname(path)).st_mode & stat.S_ISVTX:
        return None  # planted by another user in a shared folder such as /tmp
    try:  # a broken link must not lift its rules in silence
        if stat.S_ISCHR((status := os.stat(path)).st_mode):
            return None  # a sandbox has put /dev/null in its place
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE:
            raise ShellwrapError(f"{path}: must be a regular file of at most 1 MB")
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise ShellwrapError(f"{path}: {error.strerror}") from None


def tables_of(path: str, data: bytes, save: bool) -> Table:
    def parse() -> Table:
        from shellwrap.config import schema  # noqa: PLC0415 - tomllib, regex

        return schema.parse(path, data, schema.CONFIG)

    return cached(path, data, parse, save=save)
