"""Codex's transcript lines."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator

from shellwrap.clients.transcripts import fields
from shellwrap.clients.transcripts.events import (
    Compaction,
    Event,
    Loaded,
    Prompt,
    Reply,
    Result,
    Run,
    Text,
    ToolCall,
)
from shellwrap.clients.transcripts.fields import Row, count, items, table, text, texts
from shellwrap.history.usage import Usage

TYPES = {
    *("session_meta", "turn_context", "response_item", "event_msg", "compacted", "world_state"),
    *("token_usage_record", "inter_agent_communication_metadata"),
}
CALLS = {"function_call", "custom_tool_call", "local_shell_call", "web_search_call"}
SHELL_TOOLS = {"exec_command", "write_stdin", "shell", "shell_command", "local_shell_call", "exec"}
MAX_EXECUTED = 64  # commands of one script
FRAME = re.compile(
    r"(?:[A-Z][^\n]{0,80}\n){1,6}?Output:\n"
    r"(?:(?:Warning: truncated output[^\n]{0,80}\n)?Total output lines: \d+\n\n)?"
)
EXIT_CODE = re.compile(r"(?:exited with code|Exit code:) -?(\d{1,3})")
RUNNING = re.compile(r"running with session ID (\d{1,12})")
AGENTS_FILE = re.compile(r"# AGENTS\.md instructions(?: for ([^\n]*))?\n|<user_instructions>")


class Codex:
    """Reads one file, in which earlier lines give later ones their meaning."""

    def __init__(self, name: str) -> None:
        self.session = name
        self.subagent = self.model = ""
        self.own_from = 0  # a subagent's file starts with its parent's history
        self.has_records = False
        self.commands: dict[str, str] = {}  # by call id until answered, then by process if it runs
        self.executed: list[Run] = []  # by the script that is running

    def events(self, row: Row) -> Iterator[Event]:
        payload = table(row.get("payload"))
        kind = text(payload.get("type")) or row["type"]
        if kind == "session_meta":
            yield self.start(payload)
        elif kind == "additional_tools":
            yield Loaded("tool definitions", json.dumps(items(payload.get("tools"))))
        elif kind == "turn_context":
            self.model = text(payload.get("model")) or self.model
        elif kind == "message" and payload.get("role") in ("user", "developer"):
            for words in filter(None, texts(payload.get("content"))):
                yield from filter(None, [instructions(words), Text(words, by_model=False)])
        elif count(row.get("ordinal")) >= self.own_from:
            yield from self.activity(kind, payload)

    def start(self, meta: Row) -> Loaded:
        # A fork repeats its origin's usage lines, so the two go by one name.
        names = (text(meta.get(key)) for key in ("forked_from_id", "parent_thread_id", "id"))
        self.session = next(filter(None, names), self.session)
        if meta.get("parent_thread_id") or "subagent" in table(meta.get("source")):
            self.subagent = self.subagent or text(meta.get("id"))
        self.own_from = self.own_from or count(meta.get("subagent_history_start_ordinal"))
        return Loaded("base prompt", text(table(meta.get("base_instructions")).get("text")))

    def activity(self, kind: str, payload: Row) -> Iterator[Event]:
        if kind == "token_usage_record":
            self.has_records = True
            yield from self.reply(text(payload.get("response_id")), payload.get("usage"))
        elif kind == "token_count" and not self.has_records:
            # The line is repeated at times; only a new model call moves the running total.
            info = table(payload.get("info"))
            total = usage(info.get("total_token_usage"))
            name = f"{self.session} {total}" * any(total)
            yield from self.reply(name, info.get("last_token_usage"))
        elif kind == "message":
            yield Text("\n".join(texts(payload.get("content"))), by_model=True)
        elif kind in CALLS:
            yield self.call(kind, payload)
        elif kind.endswith("_call_output"):
            yield self.result(payload)
        elif kind == "compacted":
            yield Compaction()
        elif kind in ("task_started", "user_message"):
            yield Prompt()
        elif (item := table(payload.get("item"))).get("type") == "CommandExecution":
            del self.executed[: 1 - MAX_EXECUTED]
            output, status = text(item.get("aggregated_output")), count(item.get("exit_code"))
            self.executed.append(Run(output, status, command_line(item.get("command"))))

    def reply(self, name: str, recorded: object) -> Iterator[Reply]:
        if any(billed := usage(recorded)):
            yield Reply(name, billed, self.model)

    def call(self, kind: str, payload: Row) -> ToolCall:
        arguments = fields.parse(text(payload.get("arguments"))) or table(payload.get("action"))
        call_id = text(payload.get("call_id") or payload.get("id"))
        tool = text(payload.get("name")) or kind
        subject = command_line(arguments.get("command")) or fields.subject(arguments)
        if tool == "write_stdin":
            subject = self.commands.get(str(count(arguments.get("session_id"))), "")
        if tool == "exec":
            self.executed = []
        elif tool in SHELL_TOOLS:
            self.commands[call_id] = subject
        given = text(payload.get("input")) or fields.plain(arguments)
        return ToolCall(call_id, tool, subject, "shell" * (tool in SHELL_TOOLS), given)

    def result(self, payload: Row) -> Result:
        call_id, shown = text(payload.get("call_id")), "".join(texts(payload.get("output")))
        frame = FRAME.match(shown)
        head = frame[0] if frame else ""
        if call_id in self.commands:
            command, run = self.commands.pop(call_id), unframed(shown, head)
            if process := RUNNING.search(head):
                self.commands[process[1]] = command
            return Result(call_id, shown, bool(run.exit_code), run)
        script, self.executed = printed(self.executed, shown), []
        return Result(call_id, shown, bool(script and script.exit_code), script)


def usage(value: object) -> Usage:
    """Codex's input count includes what was read from the cache or written to it."""
    recorded = table(value)
    read = count(recorded.get("cached_input_tokens"))
    written = count(recorded.get("cache_write_input_tokens"))
    fresh = max(count(recorded.get("input_tokens")) - read - written, 0)
    return Usage(fresh, written, 0, read, count(recorded.get("output_tokens")))


def instructions(block: str) -> Loaded | None:
    if found := AGENTS_FILE.match(block):
        return Loaded(f"{found[1]}/AGENTS.md" if found[1] else "AGENTS.md", block[found.end() :])
    return Loaded("skill list", block) if block.startswith("<skills_instructions>") else None


def command_line(argv: object) -> str:
    words = [text(word) for word in items(argv)]
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)


def unframed(shown: str, head: str) -> Run:
    if not head and "metadata" in (wrapped := fields.parse(shown)):  # the older `shell` tool
        return Run(text(wrapped.get("output")), count(table(wrapped["metadata"]).get("exit_code")))
    status = EXIT_CODE.search(head)
    return Run(shown[len(head) :], int(status[1]) if status else 0)


def printed(executed: list[Run], shown: str) -> Run | None:
    """As one run, the commands whose output a script passed on, plainly or within JSON."""
    runs = [
        run
        for run in executed
        if (start := run.output[:80].strip()) in shown
        or json.dumps(start, ensure_ascii=False)[1:-1] in shown
    ]
    if not runs:
        return None
    output, command = "".join(run.output for run in runs), "; ".join(run.command for run in runs)
    return Run(output, max(run.exit_code for run in runs), command)
