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
    Text,
    ToolCall,
)
from shellwrap.clients.transcripts.fields import Row, count, items, of_type, table, text, texts
from shellwrap.history.usage import Usage, usage_of

# A progress line only echoes a subagent, whose own file is the full record.
TYPES = {
    *("assistant", "user", "system", "attachment", "api-request-shape", "progress", "summary"),
    *("api-request", "api-request-blob", "api-request-route", "call-started", "tools-used"),
    *("file-history-snapshot", "queue-operation", "last-prompt", "cost-state", "atis-latch"),
    *("custom-title", "ai-title", "agent-name", "permission-mode", "pr-link", "mode"),
}
KINDS = {"Bash": "shell", "Read": "read", "Grep": "search", "Glob": "search"}
EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d{1,3})(?:\n|\Z)")


def events(row: Row) -> Iterator[Event]:
    message = table(row.get("message"))
    if row["type"] == "assistant":
        yield from reply(row, message)
    elif row["type"] == "user":
        blocks = of_type("tool_result", message)
        yield from map(result, blocks)
        yield from messages(message, by_model=False)
        if not blocks and not row.get("isMeta"):
            yield Prompt()
    elif row["type"] == "attachment":
        yield from loaded(table(row.get("attachment")))
    elif row["type"] == "api-request-shape":
        yield Loaded("tool definitions", json.dumps(items(table(row.get("shape")).get("tools"))))
    elif fields.is_compaction(row):
        yield Compaction()


def messages(message: Row, by_model: bool) -> Iterator[Text]:
    return (Text(words, by_model) for words in texts(message.get("content")) if words)


def reply(row: Row, message: Row) -> Iterator[Event]:
    billed = Usage(*map(count, usage_of(message.get("usage"))))
    if any(billed):  # the client's own notices are written as replies that cost nothing
        name = text(message.get("id") or row.get("requestId") or row.get("uuid"))
        yield Reply(name, billed, text(message.get("model")))
        yield from messages(message, by_model=True)
    for block in of_type("tool_use", message):
        tool, given = text(block.get("name")), fields.plain(table(block.get("input")))
        yield ToolCall(
            text(block.get("id")), tool, fields.subject(given), KINDS.get(tool, ""), given
        )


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
