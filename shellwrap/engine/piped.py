"""Decide whether a command gets a terminal or, where that would change what it does, a pipe.

A needless pipe costs little: the command runs as it would without us.
"""

from __future__ import annotations

import os

from shellwrap.config import profiles, settings
from shellwrap.runner import shells
from shellwrap.shell.programs import GREPS
from shellwrap.shell.words import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellwrap.config.profiles import Part
    from shellwrap.request import Request

NO_TERMINAL = {"term=dumb", "shellwrap=off"}
VIM = {"vi", "vim", "view", "vimdiff"}
KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{")
COMMAND_ENDS = {ord(mark): "\n" for mark in ";&()`"} | {ord("|"): "\n|"}
TESTS = {"test", "[", "[["}
IDLE = {*TESTS, ":", "echo", "printf", "true", "false", "fi"}  # a line of these only asks
INTERPRETED = (".py", ".rb", ".pl", ".php")
PROMPTS = ("input(", "confirm(", "getpass(", "readline(")
STARTS = ("subprocess", "system(", "os.exec", "passthru(")
MAX_COMMANDS = 64  # that are looked up; a longer command line is a script
MAX_SCRIPT = 8192  # bytes; a longer one is more than a launcher


def wants_terminal(request: Request, hosted: bool) -> bool:
    """Any word of the command line may name a listed program, so launchers need no list."""
    found = words(request.command)
    if opens_editor(request.command, found):
        return True
    is_plain = os.environ.get("TERM", "") in ("", "dumb") or settings.is_shaping_off()
    is_plain |= not NO_TERMINAL.isdisjoint(map(str.lower, found))
    if is_plain and (hosted or not os.isatty(1)):  # a caller's own terminal is what it asked for
        return False
    parts = piped_parts(request)
    if any(part.name in (profiles.GENERAL, request.profile) for part in parts):
        return False
    if profiles.names_program(found, parts) or matches(request.command, parts):
        return False
    if ("-t" in found and works_by_terminal(request.command)) or prompts_or_starts(request.command):
        return False
    return not runs_script_or_search(request.command, request.cwd or "", parts)


def works_by_terminal(command: str) -> bool:
    """Whether `[ -t 1 ]` may decide on some work."""
    calls = [call for _, call in commands(command)]
    is_tested = any(call[0] in TESTS and "-t" in call for call in calls)
    return is_tested and not all(call[0] in IDLE for call in calls)


def prompts_or_starts(code: str) -> bool:
    """Whether a program in another language may prompt on a terminal, or start another."""
    prompts = "isatty" in code and any(call in code for call in PROMPTS)
    return prompts or any(call in code for call in STARTS)


def opens_editor(command: str, found: list[str]) -> bool:
    """Vim gives up on our terminal, but waits for keys on a pipe for ever."""
    if any(word.partition("EDITOR=")[2] in VIM for word in found):
        return True
    return not VIM.isdisjoint(found) and any(call[0] in VIM for _, call in commands(command))


def piped_parts(request: Request) -> list[Part]:
    by_name: dict[str, list[Part]] = {}
    verdicts: dict[str, bool] = {}
    for part in profiles.parts(request.config, save=request.store):
        by_name.setdefault(part.name, []).append(part)
        # A repository may ask for a pipe, but not for a terminal on which a pager would hang.
        if "terminal" in part.keys and (part.trusted or not part.keys["terminal"]):
            verdicts[part.name] = part.keys["terminal"]
    return [part for name, terminal in verdicts.items() if not terminal for part in by_name[name]]


def matches(command: str, parts: list[Part]) -> bool:
    patterns = [(part, pattern) for part in parts for pattern in part.keys.get("command", ())]
    if not patterns:
        return False
    from shellwrap.shaping.patterns import search

    return any(search(part, pattern, command) for part, pattern in patterns)


def runs_script_or_search(command: str, folder: str, parts: list[Part]) -> bool:
    """A search of files counts, since an alias may colour it. As a filter it keeps the terminal,
    on which it passes each line at once."""
    seen: set[str] = set()
    for is_filter, (program, *arguments) in commands(command):
        if program in GREPS and not is_filter:
            return True
        if program in ("cd", "pushd") and arguments:
            folder = os.path.join(folder, os.path.expanduser(arguments[-1]))
        is_sourced = program in ("source", ".") and bool(arguments)
        if not is_sourced and any(word.endswith(".sh") for word in arguments):
            return True  # behind a launcher that we don't know
        sources = [os.path.join(folder, word) for word in arguments if word.endswith(INTERPRETED)]
        if sources and prompts_or_starts(start_of(sources[0])):
            return True
        name = os.path.expanduser(arguments[0] if is_sourced else program)
        path = os.path.join(folder, name) if is_sourced or "/" in name else name
        if path not in seen and (len(seen) >= MAX_COMMANDS or is_script(path, is_sourced, parts)):
            return True
        seen.add(path)
    return False


def commands(text: str) -> Iterator[tuple[bool, list[str]]]:
    """Roughly, with no grammar: whether each follows a `|`, and its words past any launcher."""
    from shellwrap.shell.calls import skip_launchers

    for line in text.replace("\\\n", "").replace("||", ";").translate(COMMAND_ENDS).split("\n"):
        found = [word for word in words(line) if word not in KEYWORDS]
        if found := found[skip_launchers(found)[0] :]:
            yield line.startswith("|"), found


def is_script(name: str, is_sourced: bool, parts: list[Part]) -> bool:
    """Whether it may be a script for a shell or a listed program. A shell script that is sourced
    or ends in `exec`, as a version manager's shim does, is judged by its words."""
    from shellwrap.shell.calls import SHELLS

    path = name if "/" in name else shells.which(name)
    if path is None:
        return False  # a builtin, or quoted text
    if not os.path.isfile(path):
        return True  # the command may write it first
    start = start_of(path)
    lines = [line.strip() for line in start.strip().split("\n")]
    if start.startswith("#!") and not is_sourced:
        if not any(os.path.basename(word) in SHELLS for word in lines[0].split()):
            return profiles.names_program(lines[0].split(), parts) or prompts_or_starts(start)
    elif "\0" in start or not start:
        return False
    if len(start) == MAX_SCRIPT or not (is_sourced or lines[-1].startswith("exec ")):
        return True
    found = words("\n".join(line for line in lines if not line.startswith("#")))
    return "-t" in found or any(map(is_script_name, found)) or profiles.names_program(found, parts)


def start_of(path: str) -> str:
    """A character for each byte; none if it is no readable file."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(MAX_SCRIPT).decode("latin-1")
    except OSError:
        pass
    return ""


def is_script_name(word: str) -> bool:
    return word.endswith(".sh") or word.startswith("./")
