"""One line for Claude Code. It reads only the ends of files, so its time stays flat."""

from __future__ import annotations

import os
import sys
import time
from collections import Counter

from shellwrap.clients.transcripts import claude, fields, stream
from shellwrap.reports import words
from shellwrap.reports.thread import Thread
from shellwrap.store import folder, ledger

TRANSCRIPT_TAIL = 1024**2  # bytes
LEDGER_TAIL = 512 * 1024  # some thousands of commands


def main() -> int:
    status = fields.parse(b"" if sys.stdin.isatty() else sys.stdin.buffer.read(TRANSCRIPT_TAIL))
    thread = recent(fields.text(status.get("transcript_path")))
    parts = [context(fields.table(status.get("context_window")), thread), saving(), leak(thread)]
    sys.stdout.buffer.write(" | ".join(filter(None, parts)).encode() + b"\n")
    return 0


def tail(path: str, size: int) -> tuple[list[bytes], bool]:
    """The file's last lines, and whether they are all of it."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                start = file.seek(max(os.path.getsize(path) - size, 0))
                return file.read(size).split(b"\n")[bool(start) :], not start
    except OSError:
        pass
    return [], True


def recent(path: str) -> Thread | None:
    thread = None
    for origin, event in stream.events(tail(path, TRANSCRIPT_TAIL)[0], path, 0, Counter()):
        if not origin.subagent:
            thread = thread or Thread(origin, set(), config=None)
            thread.add(origin, event)
    return thread


def context(window: fields.Row, thread: Thread | None) -> str:
    size = claude.usage(window.get("current_usage")).context
    if not size and thread and thread.contexts[-1].usages:
        size = thread.contexts[-1].usages[-1].context
    if not size:
        return ""
    limit = fields.count(window.get("context_window_size"))
    return f"context {words.short(size)}" + (f" ({size / limit:.0%})" if limit else "")


def saving() -> str:
    now = time.time()
    midnight = time.mktime((*time.localtime(now)[:3], 0, 0, 0, 0, 0, -1))
    names = {time.strftime("%Y-%m-%d.tsv", time.gmtime(at)) for at in (midnight, now)}
    saved, period = 0, "today"
    for path in [os.path.join(top, name) for top in folder.readable("ledger") for name in names]:
        lines, whole = tail(path, LEDGER_TAIL)
        entries = [entry for entry in map(ledger.parse, lines) if entry]
        saved += sum(entry.raw - entry.shown for entry in entries if entry.at >= midnight)
        if not whole and entries and entries[0].at >= midnight:
            period = "lately"
    return f"saved {words.short(saved)} {period}"


def leak(thread: Thread | None) -> str:
    found = [leak for leak in thread.contexts[-1].priced() if leak.tax] if thread else []
    if not found:
        return ""
    step = max(found, key=lambda leak: leak.tax).step
    if not step.avoidable:
        return f"top leak: {step.leak}"
    from shellwrap.config.settings import Config  # noqa: PLC0415 - seldom needed
    from shellwrap.reports import masking  # noqa: PLC0415 - seldom needed

    name = masking.label(step.name, masking.secrets_near([step.origin.cwd], Config()))[-40:]
    return f"top leak: {step.leak}, {name} ({words.short(step.tokens)})"
