"""The command's environment: the caller's, and the few variables that we add."""

from __future__ import annotations

import os
import sys

from shellwrap.runner import editors

# Holds the outer shellwrap's session, so that an agent or terminal started by a command, which
# gets a session of its own, does not pass for a nested call.
OUTER = "SHELLWRAP_OUTER"
NO_PAGER = {"PAGER": "cat", "GIT_PAGER": "cat"}
# On a terminal, these make a pager that is called by name leave at the end of its input.
NO_PAGING = {"LESS": "-dEFrX", "MORE": "-e -f -n 65535"}
NO_PROMPT = {"GIT_TERMINAL_PROMPT": "0"}
COERCED_LOCALES = ("C.UTF-8", "C.utf8", "UTF-8")


def is_nested() -> bool:
    return os.environ.get(OUTER) == str(os.getsid(0))


def callers() -> dict[str, str]:
    """Our environment as it was before Python, in the C locale, set LC_CTYPE."""
    variables = dict(os.environ)
    variables.pop("", None)  # exec refuses it
    if variables.get("LC_CTYPE") in COERCED_LOCALES:
        original = original_locale()
        del variables["LC_CTYPE"]
        if original is not None:
            variables["LC_CTYPE"] = original
    return variables


def original_locale() -> str | None:
    try:
        with open("/proc/self/environ", "rb") as file:
            _, found, rest = (b"\0" + file.read()).partition(b"\0LC_CTYPE=")
    except OSError:  # the C locale also turns on UTF-8 mode
        is_chosen = "PYTHONUTF8" in os.environ and not sys.flags.ignore_environment
        coerced = sys.flags.utf8_mode and not is_chosen
        return None if coerced else os.environ["LC_CTYPE"]
    return os.fsdecode(rest.partition(b"\0")[0]) if found else None


def without_pagers(variables: dict[str, str]) -> dict[str, str]:
    """A tool's own pager variable, such as MANPAGER or GH_PAGER, would outrank PAGER."""
    own = [name for name in variables if name.endswith("_PAGER") or name == "MANPAGER"]
    return variables | {name: "cat" for name in own if variables[name]} | NO_PAGER


def unattended(variables: dict[str, str], on_terminal: bool) -> dict[str, str]:
    """With what stops a command from waiting for a person who isn't there."""
    added = editors.overrides(variables) | (NO_PAGING if on_terminal else {})
    return NO_PROMPT | without_pagers(variables) | added | {OUTER: str(os.getsid(0))}
