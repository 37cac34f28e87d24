"""Describe a file that is too large to show, so that the agent can go straight to a range."""

from __future__ import annotations

import os
import re
import shlex

from shellwrap.formats.outline import structure, text
from shellwrap.formats.outline.entry import WIDTH, Entry, clip
from shellwrap.formats.text import printable, readable_size

MAX_DATA = 4 * 1024**2  # bytes of a file that are looked at
MAX_CODE = 1024**2  # the same for source code
MAX_PARSED = 256 * 1024  # bytes; a grammar takes long for more, of which only names would fit
COMFORTABLE = 6_500  # characters, about 2,000 tokens
SIGNATURES = 13_000  # characters; they spare reads, so they get more room
SIGNATURE_WIDTH = 600  # characters
LONG_LINE = re.compile(r"^.{2001,}", re.MULTILINE)
FULL, NAME_AND_RANGE, NAME = range(3)  # how much of an entry is given

# The grammar's package and function, and the extensions that it serves.
GRAMMARS = {
    ("bash", "language"): "sh bash",
    ("c", "language"): "c",
    ("cpp", "language"): "cc cpp cxx h hh hpp hxx cu",
    ("go", "language"): "go",
    ("java", "language"): "java",
    ("python", "language"): "py pyi",
    ("ruby", "language"): "rb rake",
    ("rust", "language"): "rs",
    ("typescript", "language_tsx"): "js jsx mjs cjs tsx",
    ("typescript", "language_typescript"): "ts mts cts",
}
GRAMMAR_OF = {name: grammar for grammar, names in GRAMMARS.items() for name in names.split()}
JSON = "json jsonc json5 jsonl ndjson geojson ipynb har map"
HEADINGS = "md markdown mdx rst"
TABLES = "toml ini cfg"
NESTED_DATA = "yaml yml xml html htm svg plist css scss less"
OTHER_CODE = (
    "cs kt kts swift php scala dart lua pl pm r ex exs erl hs ml fs clj groovy gradle zig nim jl "
    "m mm vue svelte astro sql tf hcl proto graphql zsh fish ps1 cmake mk vb sol"
)


def outline(
    name: str, data: bytes, cap: int, *, size: int = 0, program: str = "shellwrap"
) -> bytes | None:
    """None for a log or other text with no structure. `size` is the file's, if `data` is only
    its start. `program` is how the reader calls us."""
    size = max(size, len(data))
    if b"\0" in data[:8000]:
        import mimetypes  # noqa: PLC0415 - slow to load

        kind = mimetypes.MimeTypes().guess_type(name)[0] or "unknown type"
        return os.fsencode(f"[{printable(name)}: binary, {kind}, {readable_size(size)}]\n")
    extension = extension_of(name, data)
    is_data = extension in f"{JSON} csv tsv".split()
    part = data[: MAX_DATA if is_data else MAX_CODE]
    if len(part) < size:
        part = part[: part.rfind(b"\n") + 1] or part
    content = part.decode("utf-8-sig", "replace").replace("\r\n", "\n").removesuffix("\n")
    summary, entries = landmarks(extension, part, content)
    if not entries:
        return None
    extent = f"{line_count(part):,} lines"
    if len(part) < size:
        total = f"{line_count(data):,} lines; " if len(data) == size else ""
        extent = f"{total}only the first {readable_size(len(part))} ({extent}) is outlined"
    facts = ", ".join(filter(None, [readable_size(size), extent, summary]))
    head = f"[{printable(name)} is too large to show whole: {facts}. Outline, by line:]\n"
    foot = advice(name, content, extension, program)
    room = min(cap - 200, max(len(part) // 2, 1000)) - len(head) - len(foot)
    return (head + listing(entries, room, extension) + foot).encode(errors="replace")


def line_count(data: bytes) -> int:
    return data.count(b"\n") + (not data.endswith(b"\n"))


def extension_of(name: str, data: bytes) -> str:
    extension = os.path.splitext(name)[1][1:].lower()
    if extension or b"#!" not in data[:5]:
        return extension
    first = data[:100].partition(b"\n")[0]
    interpreters = {b"python": "py", b"node": "js", b"ruby": "rb", b"perl": "pl"}
    return next((found for word, found in interpreters.items() if word in first), "sh")


def landmarks(extension: str, data: bytes, content: str) -> tuple[str, list[Entry]]:
    if extension in ("csv", "tsv"):
        return text.rows(content)
    if extension in JSON.split():
        return "", structure.structure(content)
    if grammar := GRAMMAR_OF.get(extension):
        return "", definitions(grammar, data, content) or text.indented(content.split("\n"))
    if extension in HEADINGS.split():
        return "", text.headings(content.split("\n"))
    if extension in TABLES.split():
        return "", text.tables(content.split("\n"))
    if extension in f"{NESTED_DATA} {OTHER_CODE}".split():
        return "", text.indented(content.split("\n"), every_top_line=extension in ("yaml", "yml"))
    return "", []


def definitions(grammar: tuple[str, str], data: bytes, content: str) -> list[Entry]:
    if len(data) > MAX_PARSED:
        from shellwrap.formats.outline.names import names  # noqa: PLC0415 - seldom needed

        return names(content, has_braces=grammar[0] not in ("python", "ruby"))
    from shellwrap.formats.outline import code  # noqa: PLC0415 - tree-sitter

    return code.definitions(*grammar, data)


def advice(name: str, content: str, extension: str, program: str) -> str:
    quoted = printable(shlex.quote(f"./{name}" if name.startswith("-") else name))
    hint = f"[read lines A to B: sed -n A,Bp {quoted}, or {program} read {quoted}:A-B"
    if longest := max(LONG_LINE.finditer(content), key=lambda it: len(it[0]), default=None):
        tool = "jq" if extension in JSON.split() else "grep -o or cut -c"
        number = content.count("\n", 0, longest.start()) + 1
        hint += f"; line {number} has {len(longest[0]):,} characters, so use {tool}"
    return hint + "]\n"


def listing(entries: list[Entry], room: int, extension: str) -> str:
    """The fullest form that fits. Nested data loses depth first, and the rest loses wording."""
    depths = sorted({entry.depth for entry in entries}, reverse=True)
    comfortable, width = min(room, COMFORTABLE), WIDTH
    if extension in f"{JSON} {NESTED_DATA}".split():
        forms = [*((depth, FULL, comfortable) for depth in depths), (depths[-1], NAME, room)]
    else:
        forms = [(depths[0], FULL, comfortable), (depths[0], NAME_AND_RANGE, comfortable)]
        forms += [(depth, NAME, room) for depth in depths]
    if extension in ("csv", "tsv"):
        width = comfortable // len(entries) - 20
    elif extension in GRAMMAR_OF or extension in OTHER_CODE.split():
        forms[0], width = (depths[0], FULL, min(room, SIGNATURES)), SIGNATURE_WIDTH
    for deepest, form, limit in forms:
        chosen = [entry for entry in entries if entry.depth <= deepest]
        left_out = len(entries) - len(chosen)
        note = f"[{left_out:,} deeper entries left out]\n" if left_out else ""
        if len(rows := fitting(chosen, form, width, limit - len(note))) == len(chosen):
            return "".join(rows) + note
    rows = fitting(entries, NAME, width, room - 70)
    rest = entries[len(rows) :]
    return "".join(rows) + f"[{len(rest):,} more entries from line {rest[0].line}; use grep -n]\n"


def fitting(entries: list[Entry], form: int, width: int, room: int) -> list[str]:
    rows = []
    for entry in entries:
        words = clip(entry.text, width) if form == FULL else clip(entry.brief, min(width, WIDTH))
        span = f"-{entry.end}" if entry.end > entry.line and form != NAME else ""
        row = f"{' ' * entry.depth}{entry.line}{span} {words}\n"
        if (room := room - len(row)) < 0:
            break
        rows.append(row)
    return rows
