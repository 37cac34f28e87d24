"""What the agent is told of a verdict."""

from __future__ import annotations

import os

from shellwrap.config.settings import user_file
from shellwrap.formats.text import printable
from shellwrap.policy import files, keyfiles
from shellwrap.policy.patterns import BUILT_IN, within
from shellwrap.policy.secrets import MAX_SOURCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.policy.rules import Verdict

MAX_KEYS = 200
MAX_LIST = 2_000  # characters of allow patterns
GLOB_MARKS = str.maketrans('"\\[]{}*', "?" * 7)
NEW_FILE_NOTE = (
    '[shellwrap: under enforce = "all", a file that is new beside a forbidden one can be read '
    "only from the next command on.]\n"
)


def reason(verdict: Verdict) -> str:
    source = verdict.source
    origin = source if source == BUILT_IN else f"in {os.path.basename(source)}"
    if verdict.problem:
        return printable(f"its folder's rules are unknown ({verdict.problem})")
    if verdict.kind == "allow":
        return printable(f"only these may be read ({origin}): {verdict.rule[:MAX_LIST]}")
    return printable(f'deny rule "{verdict.rule}" ({origin})')


def remedy(verdict: Verdict) -> str:
    """How the user lifts the rule."""
    if verdict.problem:
        return "Fix that file."
    if verdict.kind == "allow":
        return printable(f"The user can add it to [read] allow in {from_home(verdict.source)}.")
    if verdict.is_users:
        return printable(f"The user can lift the rule in {from_home(verdict.source)}.")
    name = os.path.basename(verdict.path).translate(GLOB_MARKS)
    return printable(
        f'The user can lift it with [read] deny = ["!{name}"] in {from_home(user_file())}.'
    )


def from_home(path: str) -> str:
    home = os.path.expanduser("~")
    return "~" + path[len(home) :] if within(path, home) and home != "/" else path


def refusal(verdict: Verdict, name: str = "", *, keys: bool = True) -> str:
    """Why a forbidden file, called `name`, is not shown; for a dotenv file, with its keys."""
    text = f"[shellwrap: refused to show {printable(name or verdict.path)}: {reason(verdict)}."
    text += " Programs may still use the file." * (verdict.kind == "deny") + f" {remedy(verdict)}"
    listed = key_lines(verdict.path) if keys and verdict.kind == "deny" else []
    if not listed:
        return text + "]\n"
    more = [f"[{len(listed) - MAX_KEYS} more keys]"] if len(listed) > MAX_KEYS else []
    return "\n".join([text + " Its keys:]", *listed[:MAX_KEYS], *more, ""])


def sweep_refusal(verdict: Verdict, cwd: str, advice: str) -> str:
    name = printable(os.path.relpath(verdict.path, cwd))
    return (
        f"[shellwrap: refused, and nothing was run: it would show {name} without saying so: "
        f"{reason(verdict)}. {remedy(verdict)}]\n[{advice}]\n"
    )


def at_limit(cause: str, advice: str) -> str:
    return f"[shellwrap: refused, since the read policy can't be checked: {cause}. {advice}]\n"


def unreadable_note(verdict: Verdict) -> str:
    return f"[forbidden files were not read: {reason(verdict)}]\n"


def key_lines(path: str) -> list[str]:
    if not files.is_dotenv(path):
        return []
    pairs = keyfiles.settings(keyfiles.text_of(files.start(path, MAX_SOURCE)))
    return [line for pair in pairs if (line := keyfiles.masked_setting(*pair))]


def hidden_note(verdict: Verdict, name: str, has_keys: bool = False) -> str:
    what = "values" if has_keys else "lines"
    return f"[{what} of {printable(name)} hidden: {reason(verdict)}]\n"
