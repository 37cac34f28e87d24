"""Tell whether a pipeline shows only a count of a file's lines, or only a dotenv file's keys.

Each plain filter is tried on its input, and on that input with every value changed. One that
prints the same both times has let no value through."""

from __future__ import annotations

import codecs
import os
import re

from shellwrap.policy import files, probes
from shellwrap.policy.keyfiles import settings, text_of
from shellwrap.policy.reads import ECHOES, Read, Reads
from shellwrap.shell.calls import Call
from shellwrap.shell.filtering import is_plain_filter
from shellwrap.shell.operands import SCRIPTED, Arguments
from shellwrap.shell.programs import WHOLE_READERS

MAX_TRIED = 16 * 1024**2  # bytes
TIME_LIMIT = 3  # seconds for one filter
CHANGED = bytes(n if n in b" \t\r\n=" else 121 if n == 120 else 120 for n in range(256))  # to x
LAST_KEY = re.compile(rb"(?<![\w.-])[\w.-]+(?=\s*$)")
COMMENT = re.compile(rb"\s*(?:\d+[:\t])?\s*#(?![#\s]*(?:export )?[\w.-]+ ?=)")  # and no old setting
VARIABLE = re.compile(r"\$[A-Za-z_{(]|`")
SPLITS_AT_EQUALS = re.compile(r"""IFS=['"]?=['"]?""")
# Not `${#x}`, `${x:+set}` or `${x%%=*}`.
SHOWN_VARIABLE = re.compile(r"\$\{?+(?!#|\w+(?::?\+|%%=\*\}))(\w*)")


def shows_no_value(read: Read, reads: Reads) -> bool:
    if all(it.program in WHOLE_READERS for it in read.filters) or files.size(read.path) > MAX_TRIED:
        return False
    text = files.start(read.path, MAX_TRIED).removeprefix(codecs.BOM_UTF8)
    is_dotenv = files.is_dotenv(read.path)
    keys = {os.fsencode(key) for key, _ in settings(text_of(text))} if is_dotenv else None
    if read.filters[0].program in ECHOES and is_dotenv and echoes_keys(read, reads, text):
        return True
    # Where the input can't be known, a filter must print something from all of the settings.
    lines = [line for line in text.splitlines(True) if line.strip() and not COMMENT.match(line)]
    sample = b"".join(lines) or b"KEY=value\n"
    data = text if is_settled(read, reads) else None
    for call in read.filters:
        given = sample if data is None else data
        shown = tried(call, read, reads, given)
        is_miss = shown == b"" and data is not None and is_dotenv and call.program in SCRIPTED
        if (shown or is_miss) and shown == tried(call, read, reads, changed(given, keys)):
            return True
        data = None if data is None else shown
    return False


def is_settled(read: Read, reads: Reads) -> bool:
    """Whether the call runs once, on the file as it is now."""
    is_edited = any(Arguments(call).edits_in_place() for call in reads.calls())
    is_written = is_edited or reads.rules.absolute(read.path) in reads.written()
    return not (is_written or any(pipeline.repeated for pipeline in reads.pipelines))


def tried(call: Call, read: Read, reads: Reads, data: bytes) -> bytes | None:
    """What a call prints with this in the file's place. None if it can't be tried."""
    arguments = Arguments(call)
    script = arguments.scripts() if call.program == "awk" else []  # whose `$NF` is no variable
    is_open = any(VARIABLE.search(word) for word in call.words if word not in [*script, read.name])
    follows = call.program == "tail" and arguments.has("-f", "-F", "--follow")
    if is_open or follows or not is_plain_filter(call):
        return None
    names = [it.name for it in reads.expand(call, call.words)]
    words = ["/dev/stdin" if name in (read.name, "{}") else name for name in names]
    try:
        return probes.output_of(words, reads.folder(call), data, TIME_LIMIT)
    except probes.TooSlow:
        return None


def changed(data: bytes, keys: set[bytes] | None) -> bytes:
    """With the `keys` of a dotenv file, those and its comments stay."""
    if keys is None:
        return data.translate(CHANGED)
    lines = []
    for line in data.splitlines(True):
        head, equals, _ = line.partition(b"=")
        key = LAST_KEY.search(head) if equals else None
        kept = len(head) if key and (key[0] in keys or key[0].isupper()) else 0
        lines.append(line if COMMENT.match(line) else line[:kept] + line[kept:].translate(CHANGED))
    return b"".join(lines)


def echoes_keys(read: Read, reads: Reads, text: bytes) -> bool:
    """As in `while IFS== read key value; do echo "$key ${#value}"; done < .env`."""
    echo, readers = read.filters[0], [call for call in reads.calls() if call.program == "read"]
    if len(readers) != 1 or echo.batch:
        return False
    names = Arguments(readers[0]).operands
    splits = len(names) > 1 and any(map(SPLITS_AT_EQUALS.fullmatch, readers[0].settings))
    shown = set(SHOWN_VARIABLE.findall(" ".join(echo.words)))
    pairs = settings(text_of(text))  # a value that spans lines would pass for keys
    is_flat = not any("\n" in value or not (key or value[:1] == "#") for key, value in pairs)
    return is_flat and shown <= set(names[:1] if splits else ())
