"""One line for Claude Code, which asks for it often: so it reads only the ends of files, parses
few of their lines, and loads prices only when there is a warning to give."""

from __future__ import annotations

import os
import sys
import time

from shellwrap.clients.transcripts import fields
from shellwrap.clients.transcripts.tail import Tail, last_lines
from shellwrap.errors import ShellwrapError
from shellwrap.reports import regret, words
from shellwrap.store import folder, ledger
from shellwrap.tokens import estimate

MAX_STATUS = 1024**2  # bytes
LEDGER_TAIL = 512 * 1024  # some thousands of commands
LARGE_CONTEXT = 50_000  # tokens
HOUR, MINUTES = 3600, 300  # the two lifetimes of a cache, in seconds
NOTICE = {HOUR: 600, MINUTES: 120}  # seconds before the end of each
MAX_NAME = 40  # characters


def main() -> int:
    status = fields.parse(b"" if sys.stdin.isatty() else sys.stdin.buffer.read(MAX_STATUS))
    tail = Tail(fields.text(status.get("transcript_path")))
    window = fields.table(status.get("context_window"))
    size = context_of(window.get("current_usage")) or context_of(tail.last_reply().get("usage"))
    parts = [context(size, window), expiry(size, status, tail), saving(), leak(tail)]
    sys.stdout.buffer.write(" | ".join(filter(None, parts)).encode() + b"\n")
    return 0


def context_of(usage: object) -> int:
    counts = fields.table(usage).items()
    return sum(fields.count(count) for name, count in counts if name.endswith("input_tokens"))


def context(size: int, window: fields.Row) -> str:
    if not size:
        return ""
    limit, used = fields.count(window.get("context_window_size")), window.get("used_percentage")
    used = fields.count(used) or (limit and round(100 * size / limit))  # its own, if it gives one
    return f"context {words.short(size)}" + (f" ({used}%)" if limit else "")


def expiry(size: int, status: fields.Row, tail: Tail) -> str:
    """Before version 2.1.251 Claude Code says nothing of its cache, and the transcript must."""
    if size < LARGE_CONTEXT:
        return ""
    if cache := fields.table(status.get("prompt_cache")):
        life, end = HOUR if cache.get("ttl") == "1h" else MINUTES, cache.get("expires_at")
        size = fields.count(cache.get("recache_tokens_if_cold")) or size
    else:
        life = HOUR if tail.caches_for_an_hour() else MINUTES
        end = (at := tail.last_reply_time()) and at + life
    now = time.time()
    if not isinstance(end, int | float) or not 0 < end <= now + NOTICE[life]:
        return ""
    model = fields.table(status.get("model")).get("id") or tail.last_reply().get("model")
    cold, warm = next_call(size, fields.text(model), life)
    if (left := end - now) <= 0:
        return f"cache expired: next call {cold}"
    wait = f"{left / 60:.0f} min" if left > 90 else f"{left:.0f} s"
    return f"cache expires in {wait}: next call then {cold}, now {warm}"


def next_call(size: int, name: str, life: int) -> list[str]:
    """What its context costs without the cache, and with it."""
    from shellwrap.history.models import model_named  # noqa: PLC0415 - tomllib, typing
    from shellwrap.reports.own import own_settings  # noqa: PLC0415 - tomllib

    try:
        model = model_named(name, own_settings())
    except ShellwrapError:
        model = model_named(name)
    write = model.cache_write_1h if life == HOUR else model.cache_write
    costs = size * write, size * model.cache_read
    return [words.priced(cost, model.in_dollars(cost)) for cost in costs]


def saving() -> str:
    """An upper bound, as `stats` counts it."""
    now = time.time()
    midnight = time.mktime((*time.localtime(now)[:3], 0, 0, 0, 0, 0, -1))
    names = sorted({ledger.name_of(at) for at in (midnight, now)})
    saved, period, reruns = 0, "today", regret.Reruns()
    for path in [os.path.join(top, name) for top in folder.readable("ledger") for name in names]:
        lines, whole = last_lines(path, LEDGER_TAIL)
        entries = [entry for entry in map(ledger.parse, lines) if entry]
        for entry in (entry for entry in entries if entry.at >= midnight):
            is_command = entry.kind in regret.COMMANDS
            if entry.kind == "recall" or (is_command and reruns.undone_by(entry)):
                saved -= entry.shown + regret.CALL_TOKENS
            elif is_command:
                saved += entry.raw - entry.shown
        if not whole and entries and entries[0].at >= midnight:
            period = "lately"
    return f"saved {words.short(saved)} {period}"


def last_program(command: str) -> tuple[str, bool]:
    """That of the last pipeline, and whether it prints files. Arguments may hold a secret."""
    from shellwrap.shell.parse import parse  # noqa: PLC0415 - the shell parser
    from shellwrap.shell.programs import having  # noqa: PLC0415 - the same

    names = [pipeline.calls[0].program for pipeline in parse(command) if pipeline.calls] or [""]
    return names[-1], names[-1] in having("reads")


def leak(tail: Tail) -> str:
    """The largest result that is still in the context, if it is too large."""
    sizes = {name: estimate(text.encode()) for name, text in tail.longest_results()}
    name = max(sizes, key=sizes.__getitem__, default="")
    if sizes.get(name, 0) <= regret.ALLOWANCE:
        return ""
    tool, subject = tail.call(name)
    is_read = tool == "Read"
    if tool == "Bash":
        subject, is_read = last_program(subject)
    elif not is_read:
        subject = tool
    kind, label = "big read" if is_read else "noisy command", words.label(subject)[-MAX_NAME:]
    return f"top leak: {kind}{', ' * bool(label)}{label} ({words.short(sizes[name])})"
