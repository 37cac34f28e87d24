"""Work out every change before making any, then write each file atomically."""

from __future__ import annotations

import os
import stat
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from shellwrap.clients.setup import claude, codex, gemini, opencode, skills
from shellwrap.clients.setup.edits import Edit, read
from shellwrap.clients.setup.launchers import launchers
from shellwrap.clients.setup.options import with_option
from shellwrap.clients.setup.plan import script
from shellwrap.clients.setup.record import Record, location
from shellwrap.clients.setup.window import value_for
from shellwrap.config.settings import REPOSITORY_FILE, ancestors, working_directory
from shellwrap.errors import ShellwrapError
from shellwrap.store import folder

CLIENTS: dict[str, ModuleType] = {
    "claude": claude,
    "codex": codex,
    "gemini": gemini,
    "opencode": opencode,
}


@dataclass
class Change:
    path: Path
    old: str | None
    new: str | None  # None: no file
    purpose: str = ""  # empty for a file of our own
    mode: int = 0o644  # of a new file


def project_root() -> Path:
    """Not from the settings, which may be broken."""
    folders = [Path(path) for path in ancestors(working_directory())]
    roots = (path for path in folders if (path / ".git").exists() and path != Path.home())
    return next(roots, folders[0])


def starter() -> list[Change]:
    path = project_root() / REPOSITORY_FILE
    return [] if os.path.lexists(path) else [Change(path, None, script("starter.toml"), "settings")]


def edits_of(
    client: str,
    project: Path | None,
    record: Record,
    window: int | None = None,
    with_skills: bool = False,
) -> list[Edit]:
    """A window or skills that were set up earlier stay as they are, until an undo."""
    module = CLIENTS[client]
    plan = module.plan(project)
    main, *others = plan.edits

    def replaced(name: str) -> dict[str, object]:
        return record.replaced.setdefault(f"{name} {main.path}", {})

    size = None if window is None else value_for(module.WINDOW, module.TITLE, window)
    if plan.allow:
        main = with_option(main, plan.allow, True, replaced("allow"))
    if module.WINDOW:
        main = with_option(main, module.WINDOW.option, size, replaced("window"))
        main.purpose += ", window" if size else ""
    return [main, *others, *skills.edits(plan.skills, with_skills)]


def install(
    client: str, project: Path | None, window: int | None = None, with_skills: bool = False
) -> list[Change]:
    record = Record.load()
    if [client, str(project or "")] not in record.installs:
        record.installs.append([client, str(project or "")])
    if client == "codex":
        record.bash_env = codex.inherited_bash_env(project) or record.bash_env
    changes = []
    for edit in edits_of(client, project, record, window, with_skills):
        if edit.wanted:
            old = read(edit.path)
            if (new := record.edited(edit, old)) != old:
                changes.append(Change(edit.path, old, new, edit.purpose))
    return own_files(record) + changes  # settings must never name a launcher that is missing


def undo(client: str, project: Path | None) -> list[Change]:
    """The launchers stay: a session that is still running needs them."""
    record = Record.load()
    record.installs = [it for it in record.installs if it != [client, str(project or "")]]
    others = [Path(place) if place else None for name, place in record.installs if name == client]
    shared = {edit.path for other in others for edit in CLIENTS[client].plan(other).edits}
    changes = []
    for edit in edits_of(client, project, record):
        if edit.path not in shared:
            old = read(edit.path)
            if (new := record.original(edit, old)) != old:
                changes.append(Change(edit.path, old, new, edit.purpose))
            record.forget(edit)
    return changes + (own_files(record) if location().exists() else [])


def own_files(record: Record) -> list[Change]:
    changes = [
        Change(path, read(path), text, mode=0o755 if text.startswith("#!") else 0o644)
        for path, text in launchers(record).items()
    ]
    if not (name := location().with_name("store-name")).exists():  # see gemini.project_store
        changes.append(Change(name, None, f"shellwrap-{os.urandom(4).hex()}\n"))
    changes.append(Change(location(), read(location()), str(record), mode=0o600))
    return [
        change
        for change in changes
        if change.old != change.new or (change.mode & 0o100 and not os.access(change.path, os.X_OK))
    ]


def apply(changes: list[Change]) -> None:
    for change in changes:
        target = Path(os.path.realpath(change.path))
        nearest = next(path for path in target.parents if path.exists())
        if not all(os.access(path, os.W_OK) for path in (nearest, target) if path.exists()):
            raise ShellwrapError(f"{change.path} is read-only; nothing was changed.")
    for change in changes:
        try:
            write(change)
        except OSError as error:
            raise ShellwrapError(f"can't write {change.path}: {error.strerror}") from None


def write(change: Change) -> None:
    target = Path(os.path.realpath(change.path))  # a symlink stays one
    if change.new is None:
        target.unlink()
        if target.name == skills.FILE and not os.listdir(target.parent):
            target.parent.rmdir()
        return
    is_users = change.purpose and target.exists()
    mode = stat.S_IMODE(target.stat().st_mode) if is_users else change.mode
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = folder.scratch_name(str(target.parent))
    try:
        with open(folder.create(scratch), "wb") as file:
            file.write(change.new.encode(errors="surrogateescape"))
            os.fchmod(file.fileno(), mode)
        os.replace(scratch, target)
    finally:
        folder.remove(scratch)
