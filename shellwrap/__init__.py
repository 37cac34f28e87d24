"""Run a coding agent's shell commands and show only the lines that matter."""

from shellwrap.errors import ShellwrapError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.api import Session, run, shape
    from shellwrap.history.conversation import History
    from shellwrap.request import Shaped

__all__ = ["History", "Session", "Shaped", "ShellwrapError", "run", "shape"]


def __getattr__(name: str) -> object:
    """Every command imports this package, and none needs the Python interface."""
    if name not in __all__:
        raise AttributeError(f"module 'shellwrap' has no attribute {name!r}")
    module = "history.conversation" if name == "History" else "api"
    return getattr(__import__(f"shellwrap.{module}", fromlist=[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
