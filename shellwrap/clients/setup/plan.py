"""What setting up one client takes."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from shellwrap.clients.reader import FOLDER
from shellwrap.clients.setup.edits import Edit

ENV_FILE = FOLDER.replace("~", "$HOME") + "/env.sh"  # bash expands the value of BASH_ENV


@dataclass
class Probe:
    """How the client would start a command, for doctor to imitate."""

    argv: list[str]
    env: dict[str, str]


@dataclass
class Plan:
    edits: list[Edit]
    next_steps: list[str] = field(default_factory=list)  # what is left for the user


def home(variable: str, default: str) -> Path:
    """A client's own folder, which a variable may move."""
    return Path(os.environ.get(variable) or os.path.expanduser(default))


def script(name: str) -> str:
    return (Path(__file__).parents[1] / "scripts" / name).read_text("utf-8")
