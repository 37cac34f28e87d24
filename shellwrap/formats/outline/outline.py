"""Describe a file that is too large to show, so that the agent can go straight to a range."""

from __future__ import annotations

import bisect
import itertools
import mimetypes
import os
import shlex

from shellwrap.formats.outline import structure, text
from shellwrap.formats.outline.entry import Entry
from shellwrap.formats.text import printable, readable_size

MAX_DATA = 4 * 1024**2  # bytes of a file that are looked at
MAX_CODE = 1024**2  # the same for source code
COMFORTABLE = 6_500  # characters, about 2,000 tokens
WIDTH = 110  # characters of an entry
LONG_LINE = 2_000  # characters
FULL, NAME_AND_RANGE, NAME = range(3)  # how much of an entry is given

JSON = "json jsonc json5 jsonl ndjson geojson ipynb har map"
HEADINGS = "md markdown mdx rst"
TABLES = "toml ini cfg"
NESTED_DATA = "yaml yml xml html htm svg plist css scss less"
OTHER_CODE = (
    "cs kt kts swift php scala dart lua pl pm r ex exs erl hs ml fs clj groovy gradle zig nim jl "
    "m mm vue svelte astro sql tf hcl proto graphql zsh fish ps1 cmake mk vb sol"
)


def outline(name: str, data: bytes, cap: int, *, size: int = 0) -> bytes | None:
    """None for a log or other text with no structure. `size` is the file's, if `data` is only
    its start."""
    size = max(size, len(data))
    if b"\0" in data[:8000]:
        kind = mimetypes.MimeTypes().guess_type(name)[0] or "unknown type"
        return os.fsencode(f"[{printable(name)}: binary, {kind}, {readable_size(size)}]\n")
    extension = extension_of(name, data)
    is_data = extension in f"{JSON} csv tsv".split()
    part = data[: MAX_DATA if is_data else MAX_CODE]
    if len(part) < size:
        part = part[: part.rfind(b"\n") + 1] or part
    lines = part.decode("utf-8-sig", "replace").replace("\r\n", "\n").removesuffix("\n").split("\n")
    summary, entries = landmarks(extension, part, lines)
    if not entries:
        return None
    extent = f"{len(lines):,} lines"
    if len(part) < size:
        count = data.count(b"\n") + (not data.endswith(b"\n"))
        total = f"{count:,} lines; " if len(data) == size else ""
        extent = f"{total}only the first {readable_size(len(part))} ({extent}) is outlined"
    facts = ", ".join(filter(None, [readable_size(size), extent, summary]))
    head = f"[{printable(name)} is too large to show whole: {facts}. Outline, by line:]\n"
    foot = advice(name, lines, extension)
    room = min(cap - 200, max(len(part) // 2, 1000)) - len(head) - len(foot)
    width = min(room, COMFORTABLE) // len(entries) - 20 if extension in ("csv", "tsv") else WIDTH
    body = listing(entries, room, width, every=extension not in f"{JSON} {NESTED_DATA}".split())
    return (head + body + foot).encode(errors="replace")


def extension_of(name: str, data: bytes) -> str:
    extension = os.path.splitext(name)[1][1:].lower()
    if extension or b"#!" not in data[:5]:
        return extension
    first = data[:100].partition(b"\n")[0]
    interpreters = {b"python": "py", b"node": "js", b"ruby": "rb", b"perl": "pl"}
    return next((found for word, found in interpreters.items() if word in first), "sh")


def landmarks(extension: str, data: bytes, lines: list[str]) -> tuple[str, list[Entry]]:
    if extension in ("csv", "tsv"):
        return text.rows(lines)
    if extension in JSON.split():
        return "", structure.structure("\n".join(lines))
    if extension in HEADINGS.split():
        return "", text.headings(lines)
    if extension in TABLES.split():
        return "", text.tables(lines)
    if extension in NESTED_DATA.split():
        return "", text.indented(lines, every_top_line=extension in ("yaml", "yml"))
    if extension in OTHER_CODE.split():
        return "", text.indented(lines)
    from shellwrap.formats.outline.code import definitions  # noqa: PLC0415 - tree-sitter

    found = definitions(extension, data)
    return "", [] if found is None else found or text.indented(lines)


def advice(name: str, lines: list[str], extension: str) -> str:
    quoted = printable(shlex.quote(f"./{name}" if name.startswith("-") else name))
    longest = max(range(len(lines)), key=lambda index: len(lines[index]))
    hint = f"[read lines A to B: sed -n A,Bp {quoted}, or shellwrap read {quoted}:A-B"
    if len(lines[longest]) > LONG_LINE:
        tool = "jq" if extension in JSON.split() else "grep -o or cut -c"
        hint += f"; line {longest + 1} has {len(lines[longest]):,} characters, so use {tool}"
    return hint + "]\n"


def listing(entries: list[Entry], room: int, width: int, *, every: bool) -> str:
    """The fullest form that fits. With `every`, wording goes before any entry does."""
    depths = sorted({entry.depth for entry in entries}, reverse=True)
    comfortable = min(room, COMFORTABLE)
    if every:
        forms = [(depths[0], FULL, comfortable), (depths[0], NAME_AND_RANGE, comfortable)]
        forms += [(depth, NAME, room) for depth in depths]
    else:
        forms = [*((depth, FULL, comfortable) for depth in depths), (depths[-1], NAME, room)]
    for deepest, form, limit in forms:
        rows = [row(entry, form, width) for entry in entries if entry.depth <= deepest]
        left_out = len(entries) - len(rows)
        note = f"[{left_out:,} deeper entries left out]\n" if left_out else ""
        if sum(map(len, rows)) + len(note) <= limit:
            return "".join(rows) + note
    rows = [row(entry, NAME, width) for entry in entries]
    fitting = bisect.bisect(list(itertools.accumulate(map(len, rows))), room - 70)
    more = (
        f"[{len(rows) - fitting:,} more entries from line {entries[fitting].line}; use grep -n]\n"
    )
    return "".join(rows[:fitting]) + more


def row(entry: Entry, form: int, width: int) -> str:
    words = entry.text if form == FULL else entry.brief
    if len(words) > width:  # never within a word: half a secret would escape masking
        words = words[: max(*(words.rfind(mark, 0, width) for mark in " ,;\t("), 0)] + "…"
    span = f"-{entry.end}" if entry.end > entry.line and form != NAME else ""
    return f"{' ' * entry.depth}{entry.line}{span} {words}\n"
