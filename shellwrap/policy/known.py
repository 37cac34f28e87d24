"""Secrets that need no source: known token formats, private keys, and passwords in URLs."""

from __future__ import annotations

import binascii

from shellwrap.policy import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.policy.finder import Format, Span

ALPHANUMERIC = bytes(n for n in range(128) if chr(n).isalnum())
BASE64 = bytes(n if n in ALPHANUMERIC + b"+/=" else 32 for n in range(256))
MAX_TOKEN, MAX_KEY = 8_000, 16_000  # bytes
MIN_KEY_LINE = 40  # characters; only a key's last line is shorter


def token(data: bytes, start: int, prefix: bytes, form: Format) -> list[Span]:
    name, least, marks = form
    before = data[max(start - 2, 0) : start]
    if not data.startswith(prefix, start) or (before[-1:].isalnum() and before[:-1] != b"\\"):
        return []
    rest = data[start + len(prefix) : start + MAX_TOKEN]
    body = rest[: len(rest) - len(rest.lstrip(ALPHANUMERIC + marks))].rstrip(b".")
    if len(body) < least or values.is_made_up(body.decode()) or len(set(body)) < 8:
        return []
    is_exact = prefix.isalnum() and not marks  # such a prefix may start any run of base64
    if (is_exact and len(body) != least) or (name == "jwt" and body.count(b".") < 2):
        return []
    if values.is_wordy(body) and not (is_exact and any(map(str.isdigit, body.decode()))):
        return []
    is_heading = prefix.endswith((b"=", b"/"))  # it says what follows, and is no part of it
    return [(start + len(prefix) * is_heading, start + len(prefix) + len(body), name)]


def private_key(data: bytes, at: int) -> list[Span]:
    """The lines after a key's header, be they quoted, numbered or part of a diff."""
    if b"-----BEGIN " not in data[max(at - 30, 0) : at]:
        return []
    block, ended, _ = data[at : at + MAX_KEY].partition(b"-----END")
    lines = block.replace(b"\\n", b" \n").split(b"\n")
    found: list[Span] = []
    for number, line in enumerate(lines):
        text = max(line.translate(BASE64).split(), key=len, default=b"")
        text = text[1:] if line.startswith(b"+") and len(text) % 2 else text  # a diff's mark
        is_last = bool(ended and found) and number == len(lines) - 2
        if (len(text) >= MIN_KEY_LINE and not values.is_wordy(text)) or (is_last and text):
            start = at + line.rindex(text)
            found.append((start, start + len(text), "private-key"))
        elif found or number > 4:  # a header such as Proc-Type may come first
            break
        at += len(line) + 1
    return found


def decoded(data: bytes, start: int) -> tuple[int, bytes]:
    """The end of the base64 that starts here, and what it says."""
    text = data[start : start + MAX_TOKEN].translate(BASE64).partition(b" ")[0]
    try:
        return start + len(text), binascii.a2b_base64(text[: len(text) // 4 * 4])
    except binascii.Error:
        return start, b""


def url_password(data: bytes, start: int, end: int) -> list[Span]:
    """For the login between `://` and `@`."""
    user, _, password = data[start:end].partition(b":")
    if len((user + password).translate(None, b" \n\t/\"'<>{}$\\")) < len(user + password):
        return []
    text = password.decode(errors="replace")
    is_real = not (
        values.is_wordy(password.replace(b"%40", b"-").replace(b"%20", b"-"))
        or values.is_made_up(text)
    )
    if is_real and values.kind_of("password", text) == values.STRONG:
        return [(end - len(password), end, "password")]
    return []
