"""Tell binary output from text, and name its type."""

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


def kind_of(start: bytes) -> str:
    """Empty for text, which includes names separated by NUL and legacy encodings."""
    sample = start[:8000]
    controls = len(sample) - len(sample.translate(None, CONTROLS))
    is_dense = controls > len(sample) / 25 or sample.count(b"\0\0\0") > len(sample) / 30
    known = next((kind for magic, kind in SIGNATURES.items() if sample.startswith(magic)), "")
    if known and (controls or b"\0" in sample):
        return known
    if not is_dense:
        return ""
    return "tar archive" if sample[257:262] == b"ustar" else "unknown type"
