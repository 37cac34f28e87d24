"""Find the real shell."""

from __future__ import annotations

import os

from shellwrap.errors import ShellwrapError

# Agents write for bash. A login shell of plain `sh` is a default that nobody chose.
SUITABLE = ("bash", "zsh", "dash", "ksh")


def which(name: str) -> str | None:
    folders = [""] if "/" in name else os.environ.get("PATH", os.defpath).split(os.pathsep)
    paths = (os.path.join(folder, name) for folder in folders)
    return next((path for path in paths if os.access(path, os.X_OK) and os.path.isfile(path)), None)


def is_shellwrap(path: str) -> bool:
    """Our own entry script under any name, or a script that calls it."""
    try:
        with open(path, "rb") as file:
            start = file.read(4096)
    except OSError:
        return False
    return start.startswith(b"#!") and b"shellwrap" in start


def real_shell() -> str:
    if chosen := os.environ.get("SHELLWRAP_SHELL"):
        if not (path := which(chosen)):
            raise ShellwrapError(f"SHELLWRAP_SHELL is {chosen!r}, which is not a program")
        if is_shellwrap(path):
            raise ShellwrapError("SHELLWRAP_SHELL must name the real shell, not shellwrap")
        return chosen
    login = os.environ.get("SHELL", "")
    names = [login] if os.path.basename(login) in SUITABLE else []
    for name in (*names, "bash", "/bin/bash"):
        if (path := which(name)) and not is_shellwrap(path):
            return name
    return "/bin/sh"
