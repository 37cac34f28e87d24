"""The installer's entry point, which puts our own launcher in its place.

An installer's script may import `re`, and starts Python with `site` and the project's PYTHONPATH.
Ours can't be installed as it is: pip drops the options of a `#!python` line and can't quote its
path, and a script for `sh` would lose some of the caller's variables on the way.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

LAUNCHER = """\
#!{python} -IS
# shellwrap's launcher. To move it or change its Python, install shellwrap again.
import sys

sys.path += {paths!a}
from shellwrap.cli.entry import main

main()
"""
LONGEST_FIRST_LINE = 127  # bytes that every kernel reads


def main() -> NoReturn:
    # PYTHONPATH is the project's, and may hold a module with the name of one that we need.
    given = "" if sys.flags.ignore_environment else os.environ.get("PYTHONPATH", "")
    theirs = {os.path.abspath(folder) for folder in given.split(os.pathsep) if given}
    ours = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    own = (os.path.dirname(os.__file__), os.path.join(sys.prefix, "lib"))
    sys.path[:] = [it for it in sys.path if it not in theirs or it == ours or it.startswith(own)]
    try:
        if ours not in theirs:
            replace(os.path.realpath(sys.argv[0]))
    except OSError:  # a read-only installation keeps the installer's script
        pass
    from shellwrap.cli import entry

    entry.main()


def replace(script: str) -> None:
    """Only within a virtual environment: elsewhere the file may be a package manager's."""
    in_environment = script == os.path.realpath(os.path.join(sys.prefix, "bin", "shellwrap"))
    if sys.prefix == sys.base_prefix or not in_environment or not is_plain_path(sys.executable):
        return
    with open(script, "rb") as file:
        status, first = os.fstat(file.fileno()), file.readline()
    if status.st_uid != os.getuid() or first.startswith(b"#!/bin/sh"):  # a relocatable one
        return
    from shellwrap.clients.paths import import_paths

    text = LAUNCHER.format(python=sys.executable, paths=import_paths())
    scratch = f"{script}.{os.getpid()}"
    try:
        with open(scratch, "x", encoding="ascii") as new:
            new.write(text)
        os.chmod(scratch, status.st_mode)
        os.replace(scratch, script)
    except OSError:
        os.unlink(scratch)


def is_plain_path(python: str) -> bool:
    return python.isascii() and python.split() == [python] and len(python) < LONGEST_FIRST_LINE - 8
