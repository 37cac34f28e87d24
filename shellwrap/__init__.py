"""Run a coding agent's shell commands and show only the lines that matter."""

from shellwrap.api import Session, Shaped, run, shape
from shellwrap.errors import ShellwrapError

__all__ = ["Session", "Shaped", "ShellwrapError", "run", "shape"]
