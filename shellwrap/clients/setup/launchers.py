"""The small scripts that clients call. They outlive the package, and then run the real shell."""

from __future__ import annotations

import os
import re
import shlex
import sys
import sysconfig
from importlib import import_module
from pathlib import Path

from shellwrap.clients.libraries import LIBRARIES
from shellwrap.clients.paths import import_paths
from shellwrap.clients.reader import FOLDER
from shellwrap.clients.setup import claude
from shellwrap.clients.setup.plan import script
from shellwrap.clients.setup.record import Record

SCRIPTS = {
    "start.sh": "start.sh",
    "boot.py": "boot.py.in",
    "env.sh": "env.sh",
    "hook": "hook.sh",
    "bin/shellwrap": "shellwrap.sh",
    **{f"opencode/{name}": "opencode.sh" for name in ("bash", "zsh", "sh")},
}


def needed_files() -> list[str]:
    """Without any of these, the interpreter or the package can't serve a command."""
    shared = "/".join(str(sysconfig.get_config_var(key)) for key in ("LIBDIR", "INSTSONAME"))
    modules = [str(import_module(name).__file__) for name in ("os", "shellwrap", *LIBRARIES)]
    return [*filter(os.path.isfile, (sys.executable, shared, *modules))]


def gemini_folders(record: Record) -> str:
    """A `case` pattern, since one profile serves every project."""
    projects = [project for client, project in record.installs if client == "gemini"]
    return " | ".join(f"{shlex.quote(f'{it}/')}*" if it else "*" for it in projects) or "''"


def launchers(record: Record) -> dict[Path, str]:
    folder = Path(FOLDER).expanduser()
    values = {
        "FOLDER": shlex.quote(str(folder)),
        "PYTHON": shlex.quote(sys.executable),
        "NEEDED": shlex.join(needed_files()),
        "PATHS": ascii(import_paths()),
        "GEMINI_FOLDERS": gemini_folders(record),
        "INHERITED_BASH_ENV": shlex.quote(record.bash_env),
    }
    sources = {folder / name: source for name, source in SCRIPTS.items()}
    if any(client == "claude" for client, _ in record.installs):
        sources[claude.launcher()] = "claude.sh"
    return {
        path: re.sub(r"@([A-Z_]+)@", lambda found: values[found[1]], script(source))
        for path, source in sources.items()
    }
