"""Tell a tool's own output from the words that its client puts around it."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

from shellwrap.history.formats import Json

HEAD = re.compile(
    r"(?:Error: )?Exit code \d+\n"  # Claude Code
    r"|(?:(?:Command:|Chunk ID:|Wall time|Process |Exit code:|Original token|Total output|Script )"
    r".*\n){1,8}Output:\n\n?"  # Codex
    r"|<path>.*</path>\n<type>file</type>\n<content>\n"  # OpenCode
)
# A reminder may carry what the user typed meanwhile, so all from the first one on is the client's.
TAIL = re.compile(
    r"\n{1,2}(?:<system-reminder>|<(?:bash|shell)_metadata>|\(.*\)\n</content>|Shell cwd was reset)"
)
STATUS = re.compile(r"(?:Exit code:?|exited with code) -?(\d{1,3})")
RUNNING = re.compile(r"running with (?:session|cell) ID (\w+)")
OUTCOME = re.compile(r"^(?:Process |Exit code|Script )")
BOOKKEEPING = re.compile(
    r"(?m)^(?:(?:Command:|Chunk ID|Wall time|Original |Total ).*"
    r"|Output:|Script completed|.*code:? 0|)\n"
)
# Codex's object has these, and those of STATUS_FIELDS that apply.
OWN_FIELDS = {"chunk_id", "wall_time_seconds", "output"}
STATUS_FIELDS = {"exit_code", "session_id", "original_token_count"}
TRUNCATION = re.compile(r"\A(?:Warning: truncated output.*\n)?Total output lines: \d+\n")
# Claude Code says it of every edit, and it is untrue once the file's read is trimmed.
STILL_CURRENT = re.compile(r" \(file state is current in your context[^)\n]*\)$")
COMMAND_RESULT = re.compile(r'\{(?:\s*"chunk_id"|"output")')
LINE_NUMBER = re.compile(r" *(\d+)(?:[\t→]|: ?)")
PARTIAL = re.compile(r"(?i)showing lines|truncated|partial")
CLIENTS_LINES = 2_000  # at which a client's own read stops, maybe without a word


class Framed(NamedTuple):
    head: str
    output: str
    tail: str
    exit_code: int
    session: str  # under which the command runs on
    fields: Json | None = None  # the object that holds the output, where a script printed one

    def around(self, output: str) -> str:
        if self.fields:
            fields = self.fields | {"output": output}
            output = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
        return self.head + output + self.tail

    def printed_in(self, text: str) -> str:
        """All between the client's words: where a script printed an object, the whole of it."""
        return text[len(self.head) : len(text) - len(self.tail)]

    def briefly_around(self, output: str) -> str:
        """With a failure's status, and without the client's timings and counts."""
        code = self.fields and self.fields.get("exit_code")
        status = f"Exit code {code}\n" if code else ""
        status += f"Running with session ID {self.session}\n" * bool(self.fields and self.session)
        head = BOOKKEEPING.sub("", self.head) if "Wall time" in self.head else self.head
        return head + status + output + self.tail

    def as_file(self) -> str | None:
        """A read's text without its line numbers. None if the client gave only a part."""
        lines = self.output.split("\n")
        if len(lines) >= CLIENTS_LINES or PARTIAL.search(lines[0] + lines[-1] + self.tail[:200]):
            return None
        numbers = [*filter(None, map(LINE_NUMBER.match, lines))]
        if len(numbers) < len(lines) - 1:
            return self.output
        is_whole = [int(it[1]) for it in numbers] == [*range(1, len(numbers) + 1)]
        return "\n".join(it.string[it.end() :] for it in numbers) if is_whole else None


def unframe(text: str, failed: bool = False) -> Framed:
    head = found[0] if (found := HEAD.match(text)) else ""
    end = found.start() if (found := TAIL.search(text, len(head))) else len(text)
    end = 0 if text.startswith("<system-reminder>") else end
    output, status, running = text[len(head) : end], STATUS.search(head), RUNNING.search(head)
    exit_code, session = int(status[1]) if status else int(failed), running[1] if running else ""
    if fields := command_result(output):
        output, session = fields["output"], session or str(fields.get("session_id") or "")
        exit_code = abs(code) if type(code := fields.get("exit_code")) is int else exit_code
    return Framed(head, output, text[end:], exit_code, session, fields)


def unframe_surely(text: str, failed: bool = False) -> Framed:
    """For leaving the frame out: an object that may be anyone's data is all output."""
    framed = unframe(text, failed)
    if not framed.fields or framed.fields.keys() - STATUS_FIELDS == OWN_FIELDS:
        return framed
    return framed._replace(output=framed.printed_in(text), fields=None)


def without_bookkeeping(text: str) -> str:
    """Less the client's timings and counts. With no output, its status stays."""
    framed = unframe_surely(text)
    if (brief := framed.briefly_around(STILL_CURRENT.sub("", framed.output))).strip():
        return brief
    return "".join(filter(OUTCOME.search, framed.head.splitlines(keepends=True))) or text


def command_result(text: str) -> Json | None:
    try:
        fields = json.loads(text) if COMMAND_RESULT.match(text) else {}
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields.get("output"), str) else None
