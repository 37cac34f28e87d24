"""Answer a client's hook in its own format. No answer grants a permission or edits a call."""

from __future__ import annotations

import json
import os
import sys
import time

from shellwrap.clients.claude import hooks_caller
from shellwrap.clients.reader import notes, remember

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from shellwrap.clients.guard import ToolGuard

    Json = dict[str, Any]

PATH_KEYS = ("file_path", "filePath", "path", "dir_path", "notebook_path")
WRITE_TOOLS = {
    "claude": ("Write", "Edit", "MultiEdit", "NotebookEdit"),
    "codex": ("apply_patch",),
    "gemini": ("write_file", "replace"),
    "opencode": ("write", "edit", "apply_patch"),
}
SHELL_TOOLS = ("Bash", "run_shell_command", "bash")
PATCHED = ("*** Add File:", "*** Update File:", "*** Move to:")
IMAGE_KEYS = ("base64", "image_data", "inlineData")
RANGE_KEYS = {
    "Read": ("offset", "limit"),
    "read": ("offset", "limit"),
    "read_file": ("start_line", "end_line"),
}
AFTER_COMPACTION = (
    "- Tool results that a summary replaced are still searchable: `shellwrap recall --grep RE`.\n"
)
NOTES_LIFE = 7 * 86_400  # seconds


def main(client: str, event: str) -> int:
    if event in ("start", "compacted"):
        answer = start(client, AFTER_COMPACTION * (event == "compacted"))
    elif event == "prompt":  # Gemini CLI tells of no compaction, but keeps the latest prompt
        answer = specific("BeforeAgent", additionalContext=AFTER_COMPACTION)
    else:
        from shellwrap.clients.guard import ToolGuard  # noqa: PLC0415 - seldom needed

        call = json.loads(sys.stdin.buffer.read())
        given = call["tool_input"]
        name = next((str(given[key]) for key in PATH_KEYS if given.get(key)), ".")
        guard = ToolGuard(client, call["cwd"], name)
        answer = (before if event == "before" else after)(client, call, guard)
    if answer:
        print(json.dumps(answer), flush=True)
    return 0


def specific(event: str, **fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def start(client: str, more: str) -> Json:
    from shellwrap.clients.rules import RULES  # noqa: PLC0415 - seldom needed

    drop_old_notes()
    if client == "opencode":
        return {"text": RULES + more}
    return specific("SessionStart", additionalContext=RULES + more)


def drop_old_notes() -> None:
    import shutil  # noqa: PLC0415 - slow to load

    try:
        for entry in os.scandir(notes("")):
            if entry.stat().st_mtime < time.time() - NOTES_LIFE:
                (shutil.rmtree if entry.is_dir() else os.unlink)(entry.path)
    except OSError:  # there are none, or another session is at it
        pass


def refusal(client: str, text: str) -> Json:
    if client in ("claude", "codex"):
        return specific("PreToolUse", permissionDecision="deny", permissionDecisionReason=text)
    return {"decision": "deny", "reason": text} if client == "gemini" else {"text": text}


def before(client: str, call: Json, guard: ToolGuard) -> Json:
    given = call["tool_input"]
    if call["tool_name"] in WRITE_TOOLS[client]:
        lines = "\n".join(str(value) for value in given.values()).split("\n")
        names = [line.partition(":")[2].strip() for line in lines if line.startswith(PATCHED)]
        text = guard.answer_to_write("\n".join(lines), names)
    elif call["tool_name"] in SHELL_TOOLS:
        text = guard.answer_to_command(str(given.get("command")))
    else:
        first, last = RANGE_KEYS.get(call["tool_name"], ("", ""))
        whole = bool(first) and not given.get(last) and given.get(first) in (None, 0, 1)
        text = guard.answer(whole, f"{first} and {last}")
    return refusal(client, text) if text else {}


def after(client: str, call: Json, guard: ToolGuard) -> Json:
    response, is_read = call["tool_response"], call["tool_name"] in RANGE_KEYS
    is_write = call["tool_name"] in WRITE_TOOLS[client]
    if client == "claude" and (is_write or response.get("type") == "notebook"):
        masked = masked_within(response, guard)
        return specific("PostToolUse", updatedToolOutput=masked) if masked != response else {}
    if client == "claude":
        holder = response.get("file", response)
        text = holder.get("content", "")
    else:
        text = response["llmContent"] if client == "gemini" else response
    if not isinstance(text, str):  # an image
        return {}
    if is_write:
        shown = guard.echo_of_write(text)
    elif is_read:
        shown = guard.masked(text)
        if client == "claude" and response.get("type") == "text":
            shown = without_repeats(shown, holder, call, guard)
    elif client == "claude":
        shown = guard.prefixed_hits(text)
    elif client == "gemini":
        shown = guard.grouped_hits(text, "File: ", "", "L")
    else:
        shown = guard.grouped_hits(text, "", ":", "  Line ")
    if shown == text:
        return {}
    if client != "claude":
        return refusal(client, shown)  # the one way to replace a result
    holder["content"] = shown
    return specific("PostToolUse", updatedToolOutput=response)


def masked_within(value: Any, guard: ToolGuard) -> Any:
    if isinstance(value, dict):
        return {k: v if k in IMAGE_KEYS else masked_within(v, guard) for k, v in value.items()}
    if isinstance(value, list):
        return [masked_within(item, guard) for item in value]
    return guard.masked(value) if isinstance(value, str) else value


def without_repeats(text: str, file: Json, call: Json, guard: ToolGuard) -> str:
    """Claude Code has noted the file's real text by now, so a later edit still passes."""
    caller = hooks_caller(*(call.get(key, "") for key in ("session_id", "agent_id", "prompt_id")))
    reader, request = remember(caller.reader, caller.context), guard.request
    if not reader.memory or request.full:
        return text
    from shellwrap.engine.reading.reread import fold_reread  # noqa: PLC0415 - shaping

    first, name = file["startLine"], os.path.relpath(guard.path, guard.cwd)
    is_part = file["numLines"] < file["totalLines"]
    span = f":{first}-{first + file['numLines'] - 1}" * is_part
    request.command, request.reader = guard.masked(f"Read {name}{span}"), reader
    try:
        text, file["startLine"] = fold_reread(text, first, request, reader.memory)
    except Exception:  # our fault must not undo the masking
        return text
    file["numLines"] = text.count("\n") + 1
    return text
