"""Run a coding agent's shell commands and show only the lines that matter."""

from shellwrap.api import Session, run, shape
from shellwrap.errors import ShellwrapError
from shellwrap.request import Shaped

__all__ = ["Session", "Shaped", "ShellwrapError", "run", "shape"]
