"""What the agent is told of a verdict."""

from __future__ import annotations

import os

from shellwrap.formats.text import printable
from shellwrap.policy import files, keyfiles
from shellwrap.policy.patterns import BUILT_IN
from shellwrap.policy.secrets import MAX_SOURCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.policy.rules import Verdict

MAX_KEYS = 200
MAX_LIST = 2_000  # characters of allow patterns


def reason(verdict: Verdict) -> str:
    source = verdict.source
    origin = source if source == BUILT_IN else f"in {os.path.basename(source)}"
    if verdict.kind == "allow":
        return printable(f"only these may be read ({origin}): {verdict.rule[:MAX_LIST]}")
    return printable(f'deny rule "{verdict.rule}" ({origin})')


def refusal(verdict: Verdict, name: str = "", *, keys: bool = True) -> str:
    """Why a forbidden file, called `name`, is not shown; for a dotenv file, with its keys."""
    text = f"[shellwrap: refused to show {printable(name or verdict.path)}: {reason(verdict)}."
    if verdict.kind == "deny":
        text += " Programs may still use the file."
    listed = key_lines(verdict.path) if keys and verdict.kind == "deny" else []
    if not listed:
        return text + "]\n"
    more = [f"[{len(listed) - MAX_KEYS} more keys]"] if len(listed) > MAX_KEYS else []
    return "\n".join([text + " Its keys:]", *listed[:MAX_KEYS], *more, ""])


def key_lines(path: str) -> list[str]:
    if not files.is_dotenv(path):
        return []
    pairs = keyfiles.settings(keyfiles.text_of(files.start(path, MAX_SOURCE)))
    return [line for pair in pairs if (line := keyfiles.masked_setting(*pair))]


def hidden_note(verdict: Verdict, name: str) -> str:
    what = "values" if verdict.kind == "deny" and files.is_dotenv(name) else "lines"
    return f"[{what} of {printable(name)} hidden: {reason(verdict)}]\n"
