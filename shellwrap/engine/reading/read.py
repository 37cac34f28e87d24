"""Read a file, or a range of its lines, under the policy."""

from __future__ import annotations

import os

from shellwrap.config.settings import working_directory
from shellwrap.engine.reading import cap, ranges
from shellwrap.engine.record import record
from shellwrap.errors import REFUSED, ShellwrapError
from shellwrap.formats.text import printable, readable_size
from shellwrap.policy import files
from shellwrap.policy.guard import masker_for
from shellwrap.policy.rules import Rules
from shellwrap.policy.wording import refusal
from shellwrap.request import Reader, Request, Shaped
from shellwrap.tokens import estimate

MAX_LOG = 32 * 1024**2  # bytes of a log that are shaped; of a longer one, the end
NOTE_ROOM = 300  # characters kept free for a closing note, besides the file's name


def read(target: str, request: Request, is_stored: bool = False) -> Shaped:
    """`target` is FILE, FILE:A-B, FILE:A- or FILE:A. Lines that are stored in a file get no mask,
    since that file may come to replace this one."""
    config, reader = request.config, request.reader
    rules = Rules(config, request.cwd or working_directory())
    name, span = ranges.split_target(target, rules.cwd)
    path = os.path.join(rules.cwd, os.path.expanduser(name))
    require_file(name, path)
    verdict = rules.verdict(path)
    request = about(path, request, rules.cwd)
    masker = masker_for(config, rules.cwd, path=path, secrets=request.secrets, save=request.store)
    status = raw = 0
    if verdict.forbidden:
        text, status = os.fsencode(refusal(verdict, name)), REFUSED
    elif not (span or request.full) and cap.is_oversized_file(path, config):
        if not (text := outline_of(name, path, reader)):
            return shaped_log(name, path, request)
        raw = estimate(files.start(path, reader.cap))
    elif not span and b"\0" in files.start(path, 8000):
        text = outline_of(name, path, reader)
    else:
        room = max(reader.cap - NOTE_ROOM - 2 * len(name) - len(reader.program), 200)
        text = ranges.excerpt(name, path, span, room, reader, None if is_stored else masker)
    shown = estimate(text := text if is_stored and not status else masker.mask(text))
    if reader.memory:
        reader.memory.advance(shown)
    command = masker.mask_text(request.command)
    record(request, command, status, shown, raw or shown, is_refusal=bool(status), profile="read")
    return Shaped(text, status)


def require_file(name: str, path: str) -> None:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        problem = "permission denied" if os.path.isfile(path) else "not a regular file"
        raise ShellwrapError(
            f"{printable(name)}: {problem if os.path.exists(path) else 'no such file'}"
        )


def about(path: str, request: Request, cwd: str) -> Request:
    """The request, as the command that reads this file."""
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


def outline_of(name: str, path: str, reader: Reader) -> bytes:
    """The outline of a file of any size, not yet masked; empty if it has no structure."""
    from shellwrap.formats.outline.outline import MAX_DATA, outline

    data, size = files.start(path, MAX_DATA), files.size(path)
    return outline(name, data, reader.cap, size=size, program=reader.program) or b""


def instead_of_whole(name: str, path: str, request: Request, cwd: str) -> Shaped | None:
    """The answer to `cat` of an oversized file; None to run it and shape what it prints."""
    if outline := outline_of(name, path, request.reader):
        masker = masker_for(request.config, cwd, path=path, secrets=request.secrets)
        return Shaped(masker.mask(outline), 0)
    if files.size(path) <= MAX_LOG or not os.access(path, os.R_OK):
        return None
    return shaped_log(name, path, about(path, request, cwd), recorded=False)


def shaped_log(name: str, path: str, request: Request, *, recorded: bool = True) -> Shaped:
    from shellwrap.engine.stream import Stream

    shown: list[bytes] = []
    output = Stream(request, shown.append)
    size, chunk = files.size(path), b""
    with open(path, "rb") as file:
        if size > MAX_LOG:
            file.seek(size - MAX_LOG)
            file.readline(ranges.CHUNK)
            note = (
                f"[{printable(name)} has {readable_size(size)}; this is from its last "
                f"{readable_size(MAX_LOG)}, and line numbers count from there]\n"
            )
            output.printer.say(os.fsencode(note))
        while file.tell() < size and (chunk := file.read(ranges.CHUNK)):
            output.feed(chunk)
    if recorded:
        output.finish(0)
    else:
        output.feed(b"" if chunk.endswith(b"\n") else b"\n")  # so that nothing is held back
        output.flush()
    return Shaped(b"".join(shown), 0)
