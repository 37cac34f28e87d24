"""What setting up one client takes."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from shellwrap.clients.reader import FOLDER
from shellwrap.clients.setup.edits import Edit
from shellwrap.clients.setup.options import Option

ENV_FILE = FOLDER.replace("~", "$HOME") + "/env.sh"  # bash expands the value of BASH_ENV
SCRIPTS = Path(__file__).parents[1] / "scripts"


@dataclass
class Probe:
    """How the client would start a command, for doctor to imitate."""

    argv: list[str]
    env: dict[str, str]


@dataclass
class Plan:
    edits: list[Edit]  # the first is of the client's main file
    skills: Path  # the folder
    next_steps: list[str]  # what is left for the user
    allow: Option | None = None  # the rule for `shellwrap recall`, if the main file holds it


def home(variable: str, default: str) -> Path:
    """A client's own folder, which a variable may move."""
    return Path(os.environ.get(variable) or os.path.expanduser(default))


def script(name: str) -> str:
    return (SCRIPTS / name).read_text("utf-8")
