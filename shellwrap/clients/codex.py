"""Codex. Its transcript holds the running call, with the limits that the model chose for it."""

from __future__ import annotations

import os
import pwd
import time

from shellwrap.clients.reader import Caller, contents, notes, numbers_after
from shellwrap.request import Reader

MAX_TOKENS = 10_000  # Codex counts 4 bytes to a token
FRAMING = 200  # characters, for the lines that Codex puts first
SCRIPT_CAP = 1024**2  # what a script receives uncut
YIELD = 10_000  # milliseconds until Codex answers with the output so far
WINDOW = 1024**2  # bytes of the transcript; one or two windows are read
DAY = 86_400


def shell() -> str:
    """Codex takes its shell from passwd, not from $SHELL."""
    try:
        chosen = pwd.getpwuid(os.getuid()).pw_shell
    except KeyError:
        return "bash"
    return chosen if os.path.basename(chosen) in ("bash", "zsh", "sh") else "bash"


def home() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def call() -> Caller:
    thread = os.environ.get("CODEX_THREAD_ID", "")
    call_id = os.environ.get("CODEX_TOOL_CALL_ID", "")
    reader = Reader(client="codex", name=thread and f"codex {thread}")
    start, rows = transcript_end(thread)
    in_script = call_id.startswith("exec-")
    mark = '"type":"custom_tool_call",' if in_script else f'"call_id":"{call_id}"'
    row = last_row(rows, mark.encode())
    settings = contents(f"{home()}/config.toml") + contents(".codex/config.toml")
    limits = numbers_after(b"\ntool_output_token_limit", b"\n" + settings)
    cap = 4 * min([MAX_TOKENS, *limits, *numbers_after(b"max_output_tokens", row)]) - FRAMING
    if in_script:
        from shellwrap.clients.codemode import only_prints  # noqa: PLC0415 - tree-sitter

        # A call that has its answer is an earlier script, not the one that runs us.
        is_running = b'"call_id":"%s","output"' % text_after(b'"call_id":"', row) not in rows
        reader.may_parse = not (is_running and only_prints(row))
        cap = SCRIPT_CAP if reader.may_parse else cap * 4 // 5  # printing escapes the text
    reader.cap = reader.failure_cap = cap
    turn = text_after(b'"turn_id":"', row).decode(errors="replace")
    if in_script or not turn or not os.path.isdir(notes(os.environ.get("CODEX_SESSION_ID", "?"))):
        return Caller(reader)
    # A rewind or a resume starts a new turn. A compaction is in this window or before `start`.
    compaction = rows.rfind(b'"type":"compacted"')
    patience = min([YIELD, *numbers_after(b"yield_time_ms", row)]) / 1000
    return Caller(reader, f"{reader.name} {turn} {start} {compaction}", patience)


def text_after(key: bytes, row: bytes) -> bytes:
    return row.partition(key)[2].partition(b'"')[0]


def last_row(rows: bytes, mark: bytes) -> bytes:
    at = rows.rfind(mark)
    end = rows.find(b"\n", at)
    return rows[rows.rfind(b"\n", 0, at) + 1 : end] if 0 <= at < end else b""


def transcript_end(thread: str) -> tuple[int, bytes]:
    """An offset that moves only a window at a time, and the text from there on."""
    try:
        with open(transcript(thread), "rb") as file:
            start = max(os.fstat(file.fileno()).st_size - WINDOW // 4, 0) // WINDOW * WINDOW
            file.seek(start)
            return start, file.read()
    except (OSError, ValueError, OverflowError):
        return 0, b""


def transcript(thread: str) -> str:
    """It is filed under the local day on which the thread began, which a UUIDv7 encodes."""
    began = int(thread.replace("-", "")[:12], 16) // 1000
    for moment in (began, began - DAY, began + DAY):
        day = os.path.join(home(), "sessions", time.strftime("%Y/%m/%d", time.localtime(moment)))
        for name in os.listdir(day) if os.path.isdir(day) else []:
            if name.endswith(f"{thread}.jsonl"):
                return os.path.join(day, name)
    raise FileNotFoundError(thread)
