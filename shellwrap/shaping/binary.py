"""Tell binary output from text, and name its type."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.shaping.lines import Line

SNIFF = 1_000  # bytes needed to tell binary from text
SIGNATURES = {
    b"\x89PNG": "PNG image",
    b"\xff\xd8\xff": "JPEG image",
    b"GIF8": "GIF image",
    b"%PDF": "PDF document",
    b"PK\x03\x04": "zip archive",
    b"\x1f\x8b": "gzip data",
    b"\xfd7zXZ": "xz data",
    b"\x28\xb5\x2f\xfd": "zstd data",
    b"\x7fELF": "ELF program",
    b"\xcf\xfa\xed\xfe": "Mach-O program",
    b"\0asm": "WebAssembly module",
    b"SQLite format 3\0": "SQLite database",
}
CONTROLS = bytes([*range(1, 7), *range(14, 27), *range(28, 32)])
JUNK = "[\0-\6\x0e-\x1a\x1c-\x1f\udc80-\udcff]"


def kind_of(start: bytes) -> str:
    """Empty for text, which includes names separated by NUL and legacy encodings."""
    sample = start[:8000]
    controls = len(sample) - len(sample.translate(None, CONTROLS))
    is_dense = controls > len(sample) / 25 or sample.count(b"\0\0\0") > len(sample) / 30
    known = next((kind for magic, kind in SIGNATURES.items() if sample.startswith(magic)), "")
    if known and (controls or b"\0" in sample):
        return known
    is_separated = len({*CONTROLS}.intersection(sample)) <= 2 and b"\0" not in sample
    if not is_dense or (is_separated and controls < len(sample) / 2):
        return ""
    return "tar archive" if sample[257:262] == b"ustar" else "unknown type"


def leave_out(lines: list[Line], data: bytes, size: int) -> list[Line]:
    """Cut a long stretch of binary amid text, and return the text. `data` starts the `size`
    bytes that the lines stand for."""
    from shellwrap.shaping.lines import Why, encode  # noqa: PLC0415 - tree-sitter

    if len(data) == size and len(data) - len(data.translate(None, CONTROLS + b"\0")) < 30:
        return lines
    import re  # noqa: PLC0415 - slow to load

    junk = re.compile(JUNK)
    found = [at for at, line in enumerate(lines) if junk.search(line.text)]
    first, end = (found[0], found[-1] + 1) if found else (0, 0)
    stretch, others = lines[first:end], lines[:first] + lines[end:]
    size -= sum(len(encode(line.text)) + 1 for line in others)
    sample = b"\n".join(encode(line.text[:8000]) for line in stretch[:200])
    if size < 1000 or len(found) < len(stretch) / 2 or not (kind := kind_of(sample)):
        return lines
    for line in stretch:
        line.cut(Why.BINARY)
    last = stretch[-1]
    words = junk.split(last.text[-300:])[-1]
    if len(words) > 20:  # the next program began to print where the data ended
        last.keep(Why.ANSWER, f"[cut {len(last.text) - len(words)} chars]{words}")
        last.partial, size = True, size - len(encode(words)) - 1
    least = "at least " * bool(first)  # after text, it was rendered as if it were text
    stretch[0].note = f"binary output: {kind}, {least}{size} bytes"
    return others
