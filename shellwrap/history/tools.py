"""What a tool's call asks to see, said as the command line that would print the same."""

from __future__ import annotations

import json
import os
import re
import shlex
from enum import StrEnum
from typing import Any, NamedTuple

from shellwrap.engine.reading.cap import INSTRUCTION_FILES
from shellwrap.history.formats import Json, ToolCall
from shellwrap.request import DEFAULT_CAP
from shellwrap.shell.programs import having

SHELLS = re.compile(
    r"(?i)bash|(?:local_)?shell(?:_call|_command)?|exec(?:_command)?|run_shell_command"
)
POLLS = ("write_stdin", "wait", "bashoutput", "taskoutput")
POLLED = ("session_id", "cell_id")
PATHS = ("file_path", "filePath", "absolute_path", "target_file", "path", "filename", "file")
RANGES = ("offset", "limit", "start_line", "end_line", "view_range", "head", "tail", "pages")
LIMITS = ("head_limit", "limit", "max_results", "maxResults", "per_page", "perPage", "count")
# A tool is known by the words of its name: `mcp__fs__read_file`, `readFile` and `Read` all read.
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
READS = {"read", "view", "cat", "open", "contents"}
NUMBERING = ("read", "view")  # the tools that number what they read
SEARCHES, LISTS = {"grep", "ripgrep"}, {"glob", "ls"}
# What a person or a skill says is no tool's output, and steers the rest of the work.
VOICES = {"ask", "question", "user", "plan", "skill", "todo", "todowrite"}
REPORTS = {"agent", "agents", "task", "workflow"}  # another agent's findings, summed up already
REPORT_LIFE = 2
# What these return was asked for as it is: prose, a diff, a file, a page to act on.
EXACT = {"comment", "comments", "review", "reviews", "issue", "doc", "docs", "documentation"}
EXACT |= {"diff", "edit", "editor", "patch", "write", "snapshot", "browser", "file", *READS}
FETCHES = {"fetch", "webfetch", "scrape"}
CHANGES = {"create", "add", "send", "post", "update", "set", "delete", "remove", "write", "edit"}
CHANGES |= {"patch", "insert", "submit", "merge", "push", "move", "upload", "click", "run", "exec"}
CHANGES |= {"execute", "deploy", "pay", "charge", "book", "order", "cancel", "start", "stop"}
CHANGES |= {"editor", "replace"}
AS_ASKED = "sed -n '1,$p' "  # output that may be folded, but not cut
SCRIPT_CALL = re.compile(r"\btools\.(\w+)")
STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`$\\]*`)"""
SCRIPT_FIELD = r"""\b{}["']?\s*:\s*""" + STRING + r"\s*[,}}]"
OWN_CALL = re.compile(r"(?i)\bshellwrap(?:=off| +(?:recall|read|shape|run)\b| +--)")
RECALL = re.compile(r"shellwrap(?: +|__?|\.)recall\b")
# Parsing each command of a long history would be slow, and a wrong guess only changes its life.
READER = re.compile(rf"(?<![\w-])(?:{'|'.join(having('reads'))}) ((?:'[^']*'|[^;&|\n])*)")
MARKUP = re.compile(r'\s*(?:<[!?a-zA-Z]|\{|\[\s*[{"])')
PREFIX = re.compile(r"^\s*(?:\S*/)?shellwrap +")


class Kind(StrEnum):
    SHELL = "shell"
    READ = "read"
    SEARCH = "search"
    OTHER = "other"
    PROSE = "prose"
    PAGE = "page"
    REPORT = "report"
    VOICE = "voice"


class Ask(NamedTuple):
    kind: Kind
    command: str
    names: tuple[str, ...]  # by which a fold may call it: ours first, then the shell route's
    path: str = ""  # of a file that is read or changed
    first: int = 0  # the line at which a range of it starts; 0 for all of it
    polled: str = ""  # the running command whose news this fetches

    @property
    def is_recall(self) -> bool:
        return bool(RECALL.search(self.command))

    @property
    def is_ours(self) -> bool:
        """The agent has told shellwrap itself how much it wants."""
        return self.is_recall or bool(OWN_CALL.search(self.command))

    @property
    def life(self) -> int:
        """In multiples of keep_calls. Instructions, and what the agent has asked back, stay."""
        if self.kind is Kind.VOICE or self.is_recall or self.instruction_files():
            return 0
        return REPORT_LIFE if self.kind is Kind.REPORT else 1

    @property
    def is_skill(self) -> bool:
        """Codex tells its model not to carry a skill over into the user's next request."""
        return self.instruction_files() == ["skill.md"]

    def command_for(self, output: str) -> str:
        """Prose that was asked for comes whole, up to the cap. A page's markup or data is none."""
        is_prose = self.kind is Kind.PROSE or (self.kind is Kind.PAGE and not MARKUP.match(output))
        if not is_prose or len(output) > DEFAULT_CAP:
            return self.command
        if "`cat -n`" in output[:1000].partition("\n")[0]:  # an editor shows what it has written
            return f"cat -n {shlex.quote(self.command)} | {AS_ASKED}"
        return AS_ASKED + shlex.quote(self.command)

    def instruction_files(self) -> list[str]:
        """Those that it reads."""
        is_reader = self.kind in (Kind.READ, Kind.SHELL)
        operands = " ".join(READER.findall(self.command) if is_reader else ()).lower()
        return [name for name in INSTRUCTION_FILES if name in operands]


def can_recall(tool_names: set[str]) -> bool:
    return any(SHELLS.fullmatch(name) or RECALL.search(name) for name in tool_names)


def words_of(name: str) -> set[str]:
    return {word.lower() for word in WORD.findall(name.rpartition("__")[2])}


def is_among(name: str, words: set[str]) -> bool:
    """An MCP server's `get_user` or `list_tasks` returns data."""
    return "__" not in name and bool(words_of(name) & words)


def is_voice(name: str) -> bool:
    return is_among(name, VOICES)


def is_safe_to_repeat(name: str) -> bool:
    return not words_of(name) & CHANGES


def arguments_of(call: ToolCall) -> Json:
    try:
        given = json.loads(call.input) if isinstance(call.input, str) else call.input
    except (ValueError, RecursionError):
        return {}
    return given if isinstance(given, dict) else {}


def first_of(arguments: Json, keys: tuple[str, ...]) -> Any:
    return next((arguments[key] for key in keys if arguments.get(key)), "")


def ask_of(call: ToolCall, folder: str) -> Ask:
    ask = understood(call, folder)
    names = tuple(map(sound, ask.names))
    return ask._replace(command=sound(ask.command), names=names, path=sound(ask.path))


def sound(text: str) -> str:
    """JSON allows what no command line or path can hold."""
    return text.encode(errors="replace").decode().replace("\0", "?")


def understood(call: ToolCall, folder: str) -> Ask:
    given, words = arguments_of(call), words_of(call.name)
    path, limit = str(first_of(given, PATHS)), first_of(given, LIMITS)
    values = " ".join(str(value) for value in given.values()) or str(call.input or "")
    name = (f"{call.name} {values}",)
    own = shlex.join([call.name, values])
    if SHELLS.fullmatch(call.name) and (line := first_of(given, ("command", "cmd", "commands"))):
        return shell([command_line(line, "commands" in given)], str(given.get("workdir") or ""))
    if call.name == "exec" and isinstance(call.input, str):
        return script(call.input, call.id)
    if call.name.lower() in POLLS:
        polled = str(first_of(given, POLLED))
        return Ask(Kind.SHELL, AS_ASKED + shlex.quote(call.id), name, polled=polled)
    if is_voice(call.name):
        return Ask(Kind.VOICE, own, name)
    if is_among(call.name, REPORTS):
        return Ask(Kind.REPORT, own, name)
    if path and (words & READS or given.get("command") == "view"):
        return read(path, given, folder, call.name.lower() in NUMBERING)
    bound = f" | head -n {limit}" if type(limit) is int else ""
    if words & SEARCHES:
        option = "-rn" if given.get("output_mode", "content") == "content" else "-rl"
        search = shlex.join(["grep", option, "-e", str(given.get("pattern")), path or "."])
        return Ask(Kind.SEARCH, search + bound, name, path)
    if words & LISTS:
        listing = shlex.join(["find", path or ".", "-path", str(given.get("pattern"))])
        return Ask(Kind.OTHER, listing + bound, name)
    kind = Kind.PROSE if words & EXACT else Kind.PAGE if words & FETCHES else Kind.OTHER
    return Ask(kind, own + bound, name, path)


def command_line(given: Any, is_many: bool) -> str:
    if not isinstance(given, list):
        return str(given)
    words = [*map(str, given)]
    if is_many:
        return "\n".join(words)
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)


def shell(commands: list[str], folder: str) -> Ask:
    commands = [PREFIX.sub("", it) if not OWN_CALL.search(it) else it for it in commands]
    move = f"cd {shlex.quote(folder)}\n" if folder else ""
    return Ask(Kind.SHELL, move + "\n".join(commands), ("; ".join(commands), *commands))


def script(source: str, call_id: str) -> Ask:
    """Codex's code mode. What the script printed is past its parsing, so it can be shaped."""
    called, commands = SCRIPT_CALL.findall(source), literals("cmd", source)
    if commands and called == ["exec_command"] * len(commands):
        return shell(commands, "".join(literals("workdir", source)[:1]))
    polled = re.search(r"session_id\W+(\d+)", source) if called == ["write_stdin"] else None
    command = AS_ASKED + shlex.quote(call_id if polled else source)
    return Ask(Kind.SHELL, command, (source, *commands), polled=polled[1] if polled else "")


def literals(field: str, source: str) -> list[str]:
    """The plain strings that a script gives to a field."""
    return [*map(unquoted, re.findall(SCRIPT_FIELD.format(field), source))]


def strings_in(text: str) -> list[str]:
    """A call's free text, or its strings if it is a script."""
    is_script = SCRIPT_CALL.search(text) and not text.startswith("*** ")
    return [*map(unquoted, re.findall(STRING, text))] if is_script else [text]


def unquoted(literal: str) -> str:
    escapes = {"n": "\n", "t": "\t"}
    return re.sub(r"\\(.)", lambda it: escapes.get(it[1], it[1]), literal[1:-1])


def read(path: str, given: Json, folder: str, is_numbered: bool) -> Ask:
    offset, limit = given.get("offset"), given.get("limit")
    first = max(offset, 1) if type(offset) is int else int(bool(first_of(given, RANGES)))
    span = f":{first}-{first + limit - 1 if type(limit) is int else ''}" * bool(first)
    name = path.removeprefix(os.path.join(folder, ""))
    command = f"cat {'-n ' * is_numbered}{shlex.quote(path)} | sed -n '{first or 1},$p'"
    return Ask(Kind.READ, command, (f"Read {name}{span}",), path, first)
