"""Claude Code's transcript lines."""

from __future__ import annotations

import json
import re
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
    ToolCall,
    Usage,
)
from shellwrap.clients.transcripts.fields import Row, count, items, table, text, texts

# A progress line only echoes a subagent, whose own file is the full record.
TYPES = {
    *("assistant", "user", "system", "attachment", "api-request-shape", "progress", "summary"),
    *("api-request", "api-request-blob", "api-request-route", "call-started", "tools-used"),
    *("file-history-snapshot", "queue-operation", "last-prompt", "cost-state", "atis-latch"),
    *("custom-title", "ai-title", "agent-name", "permission-mode", "pr-link"),
}
KINDS = {"Bash": "shell", "Read": "read", "Grep": "search", "Glob": "search"}
EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d{1,3})(?:\n|\Z)")


def subagent(row: Row) -> str:
    return text(row.get("agentId")) or ("inline" if row.get("isSidechain") is True else "")


def events(row: Row) -> Iterator[Event]:
    message = table(row.get("message"))
    if row["type"] == "assistant":
        yield from reply(row, message)
    elif row["type"] == "user":
        blocks = of_type("tool_result", message)
        yield from map(result, blocks)
        if not blocks and not row.get("isMeta"):
            yield Prompt()
    elif row["type"] == "attachment":
        yield from loaded(table(row.get("attachment")))
    elif row["type"] == "api-request-shape":
        yield Loaded("tool definitions", json.dumps(items(table(row.get("shape")).get("tools"))))
    elif row.get("subtype") == "compact_boundary":
        yield Compaction()


def of_type(kind: str, message: Row) -> list[Row]:
    return [block for block in items(message.get("content")) if table(block).get("type") == kind]


def usage(value: object) -> Usage:
    recorded = table(value)
    written = count(recorded.get("cache_creation_input_tokens"))
    for_an_hour = count(table(recorded.get("cache_creation")).get("ephemeral_1h_input_tokens"))
    return Usage(
        count(recorded.get("input_tokens")),
        max(written - for_an_hour, 0),
        min(written, for_an_hour),
        count(recorded.get("cache_read_input_tokens")),
        count(recorded.get("output_tokens")),
    )


def reply(row: Row, message: Row) -> Iterator[Event]:
    billed = usage(message.get("usage"))
    if any(billed):  # the client's own notices are written as replies that cost nothing
        yield Reply(text(message.get("id") or row.get("requestId") or row.get("uuid")), billed)
    for block in of_type("tool_use", message):
        tool, subject = text(block.get("name")), fields.subject(table(block.get("input")))
        yield ToolCall(text(block.get("id")), tool, subject, KINDS.get(tool, ""))


def result(block: Row) -> Result:
    shown, failed = "\n".join(texts(block.get("content"))), block.get("is_error") is True
    run = None
    if failed and (status := EXIT_CODE.match(shown)):
        run = Run(shown[status.end() :], int(status[1]))
    elif not shown.startswith("<persisted-output>"):  # that is only a preview of the output
        run = Run(shown, int(failed))
    return Result(text(block.get("tool_use_id")), shown, failed, run)


def loaded(attachment: Row) -> Iterator[Loaded]:
    kind = attachment.get("type")
    if kind == "instructions":
        for file in map(table, items(attachment.get("files"))):
            yield Loaded(text(file.get("path")), text(file.get("content")))
    elif kind == "prompt_snapshot":
        yield Loaded("base prompt", "\n".join(map(text, items(attachment.get("systemPrompt")))))
    elif kind == "skill_listing" and attachment.get("isInitial"):
        yield Loaded("skill list", text(attachment.get("content")))
