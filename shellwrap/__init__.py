"""Run a coding agent's shell commands and show only the lines that matter."""

from shellwrap.api import Session, run, shape
from shellwrap.errors import ShellwrapError
from shellwrap.request import Shaped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.history.conversation import History

__all__ = ["History", "Session", "Shaped", "ShellwrapError", "run", "shape"]


def __getattr__(name: str) -> object:
    if name != "History":
        raise AttributeError(f"module 'shellwrap' has no attribute {name!r}")
    from shellwrap.history.conversation import History  # noqa: PLC0415 - no command needs it

    return History
