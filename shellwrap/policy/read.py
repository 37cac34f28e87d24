"""Read a file, or a range of its lines, under the policy."""

from __future__ import annotations

import os

from shellwrap import tokens
from shellwrap.api import Shaped
from shellwrap.config.settings import working_directory
from shellwrap.errors import REFUSED, ShellwrapError
from shellwrap.policy import files, ranges
from shellwrap.policy.guard import Guard
from shellwrap.policy.rules import Rules
from shellwrap.policy.wording import printable, refusal
from shellwrap.request import DEFAULT_CAP, Request
from shellwrap.store import ledger

MAX_LOG = 32 * 1024**2  # bytes of a log that are shaped; of a longer one, the end
NOTE_ROOM = 300  # characters kept free for a closing note, besides the file's name


def read(target: str, request: Request) -> Shaped:
    """`target` is FILE, FILE:A-B, FILE:A- or FILE:A."""
    rules = Rules(request.config, request.cwd or working_directory())
    name, span = ranges.split_target(target, rules.cwd)
    path = os.path.join(rules.cwd, os.path.expanduser(name))
    require_file(name, path)
    verdict = rules.verdict(path)
    request = about(path, request, rules.cwd)
    guard = Guard(request)
    if verdict.forbidden:
        return record(request, guard, refusal(verdict, name), REFUSED)
    if verdict.oversized and not span and not request.full:
        if outline := outline_of(name, path, request.reader.cap):
            raw = tokens.estimate(files.start(path, request.reader.cap))
            return record(request, guard, os.fsdecode(outline), 0, raw)
        return shaped_log(name, path, request)
    if not span and b"\0" in files.start(path, 8000):
        return record(request, guard, os.fsdecode(outline_of(name, path) or b""))
    room = max(request.reader.cap - NOTE_ROOM - 2 * len(name), 200)
    text = ranges.excerpt(name, path, span, room, guard)
    return record(request, guard, os.fsdecode(text))


def require_file(name: str, path: str) -> None:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        problem = "permission denied" if os.path.isfile(path) else "not a regular file"
        raise ShellwrapError(
            f"{printable(name)}: {problem if os.path.exists(path) else 'no such file'}"
        )


def about(path: str, request: Request, cwd: str) -> Request:
    """The request, with a command that names the file, so that secrets beside it are known."""
    shown = os.path.relpath(path, cwd).replace("'", "'\\''")
    return Request(
        f"shellwrap read '{shown}'",
        request.config,
        request.reader,
        cwd=cwd,
        budget=request.budget,
        profile=request.profile,
        full=request.full,
        secrets=request.secrets,
        store=request.store,
    )


def record(request: Request, guard: Guard, text: str, exit_code: int = 0, raw: int = 0) -> Shaped:
    data = os.fsencode(guard.mask(text))
    shown = tokens.estimate(data)
    if request.reader.memory:
        request.reader.memory.advance(shown)
    if request.store:
        entry = ledger.Entry(
            "refusal" if exit_code else "run",
            guard.mask(request.command),
            project=request.config.project,
            reader=request.reader.name,
            profile="read",
            exit_code=exit_code,
            raw=raw or shown,
            shown=shown,
        )
        ledger.record(entry)
    return Shaped(data, exit_code)


def outline_of(name: str, path: str, cap: int = DEFAULT_CAP) -> bytes | None:
    """The outline of a file of any size, not yet masked; None if it has no structure."""
    from shellwrap.policy.outline import MAX_DATA, outline

    return outline(name, files.start(path, MAX_DATA), size=files.size(path), cap=cap)


def instead_of_whole(name: str, path: str, request: Request) -> Shaped | None:
    """The answer to `cat` of an oversized file; None to run it and shape what it prints."""
    if outline := outline_of(name, path, request.reader.cap):
        return Shaped(os.fsencode(Guard(request).mask(os.fsdecode(outline))), 0)
    if files.size(path) <= MAX_LOG or not os.access(path, os.R_OK):
        return None
    as_read = about(path, request, request.cwd or working_directory())
    return shaped_log(name, path, as_read, recorded=False)


def shaped_log(name: str, path: str, request: Request, *, recorded: bool = True) -> Shaped:
    from shellwrap.output import Output

    shown: list[bytes] = []
    output = Output(request, shown.append)
    size, chunk = files.size(path), b""
    with open(path, "rb") as file:
        if size > MAX_LOG:
            file.seek(size - MAX_LOG)
            file.readline(ranges.CHUNK)
            note = (
                f"[{printable(name)} has {files.readable_size(size)}; this is from its last "
                f"{files.readable_size(MAX_LOG)}, and line numbers count from there]\n"
            )
            output.say(os.fsencode(note))
        while file.tell() < size and (chunk := file.read(ranges.CHUNK)):
            output.feed(chunk)
    if recorded:
        output.finish(0)
    else:
        output.feed(b"" if chunk.endswith(b"\n") else b"\n")  # so that nothing is held back
        output.flush()
    return Shaped(b"".join(shown), 0)
