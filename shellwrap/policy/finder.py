"""Find secrets in a text, in one pass whose cost does not grow with their number.

Short pieces of the secrets serve as anchors. Only where one occurs is the text looked at closely.
"""

from __future__ import annotations

import os
import sys

from shellwrap.policy import values
from shellwrap.policy.values import KEY_LINE, NAMED, WEAK, Secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from shellwrap.policy.anchors import Anchors

    Span = tuple[int, int, str]  # from, to, and the key that its mask names
    Format = tuple[str, int, bytes]  # a row of tokens.txt

MIN_PART = 12  # bytes of a strong secret that are masked without the rest
ANCHOR, STRIDE = 8, 4  # every part of MIN_PART bytes holds a whole anchor
MIN_PIECE = 4  # bytes of a wrapped secret on one line, below which a match may be chance
MIN_VARIETY = 5  # distinct bytes in a part; padding and zeros have fewer
PLAIN_WORK = 16_000  # bytes searched without the library, which cost as much as loading it
MAX_GAP = 200  # bytes of padding around a line break
MAX_LOGIN = 200
PADDING = b" \t\r\n|\xe2\x94\x82"  # with a table's borders
PRIVATE_KEY = b"PRIVATE KEY"
UNESCAPED = bytes(n for n in range(128) if chr(n).isalnum() or chr(n) in "-_.~")
NO_URL_MARKS = bytes(n for n in range(256) if n not in b":/@ \n")
BEFORE_VALUE = b" \t\"'`\\=:,>]"
AROUND_VALUE = b" \t\r\"'"
NO_LETTERS = bytes([*range(97), *range(123, 256)])
FILLERS = (b"", b"is", b"value", b"string")  # between a key and its value
LOGIN_OPTIONS = ([b"-u"], [b"--user"])
BASIC = b"Basic "  # as an Authorization header's value starts
PASSWORD_KEYS = (b"password", b"passwd", b"pwd", b"secret")

formats: dict[bytes, Format] = {}


def known_formats() -> dict[bytes, Format]:
    if not formats:
        with open(os.path.join(os.path.dirname(__file__), "tokens.txt"), "rb") as file:
            rows = [line.split() for line in file if not line.startswith(b"#")]
        formats.update(
            (prefix, (name.decode().lstrip("+"), int(least), marks.replace(b"none", b"")))
            for name, least, marks, *prefixes in rows
            for prefix in prefixes
        )
    return formats


class Finder:
    def __init__(self) -> None:
        self.joined = b"\0"  # the long strong secrets, each followed by a NUL
        self.long: dict[bytes, Secret] = {}
        self.short: dict[bytes, list[Secret]] = {}  # the others, which are their own anchors
        self.places: dict[bytes, list[tuple[bytes, int]]] = {}  # of an anchor in the long ones
        self.plain_parts: dict[tuple[bytes, int, int], bool] = {}
        self.work = 0
        self.anchors: Anchors | None = None
        self.named: set[str] = set()  # the words of the command
        self.cuts_keys = False  # whether the command may print a value without its key
        # Whether a weak secret, in this line, is ordinary text after all.
        self.is_ordinary: Callable[[Secret, bytes], bool] = lambda secret, line: False

    def add(self, secrets: Iterable[Secret]) -> None:
        before = len(self.long), len(self.short)
        for secret in secrets:
            value = secret.encode(errors="surrogateescape")
            for text in spellings(value) if value.translate(None, UNESCAPED) else (value,):
                if secret.kind >= WEAK or len(text) < MIN_PART or 0 in text:
                    self.short.setdefault(text, []).append(secret)
                else:
                    self.long.setdefault(text, secret)
        if before != (len(self.long), len(self.short)):
            self.joined = b"\0".join([b"", *self.long, b""])
            self.places, self.anchors = {}, None

    def spans(self, data: bytes) -> list[Span]:
        found: list[Span] = []
        flat = data.replace(b"\r", b"\n")  # anchors are sought with no line breaks in the way
        at = passed = -1  # the last anchor's place, with line breaks and without
        covered = 0  # without them, by a secret whose other anchors need no look
        for offset, anchor in sorted(self.search(flat.replace(b"\n", b""))):
            if offset + len(anchor) <= covered and anchor not in formats:
                continue
            step, passed = offset - passed, offset
            while step:  # each line break on the way is one step more
                at, step = at + step, flat.count(b"\n", at + 1, at + 1 + step)
            for text, place in self.places_of(anchor) if len(anchor) == ANCHOR else ():
                for span in self.long_one(data, at, text, place):
                    found.append(span)
                    if span[0] <= at < span[1]:
                        covered = offset + span[1] - at
            for secret in self.short.get(anchor, ()):
                found += self.short_one(data, at, anchor, secret)
            if anchor in formats or anchor == PRIVATE_KEY:
                found += without_source(data, at, anchor)
            if anchor == BASIC:
                found += self.in_login(data, at + len(BASIC))
        found += passwords_in_urls(data)
        # Of two masks in one place, the one that names the user's own key comes first.
        sourceless = {name for name, _, _ in formats.values()} | {"password", "private-key"}
        return sorted(found, key=lambda span: (span[0], span[2] in sourceless))

    def in_login(self, data: bytes, at: int) -> list[Span]:
        """An HTTP client encodes its login unasked, and prints that when it is verbose."""
        from shellwrap.policy import known  # noqa: PLC0415 - seldom needed

        end, login = known.decoded(data, at)
        return [(at, end, key) for _, _, key in self.spans(login + b"@")[:1]]

    def search(self, text: bytes) -> list[tuple[int, bytes]]:
        self.work += len(text) + len(self.joined) // STRIDE
        if self.work > PLAIN_WORK + 4 * len(self.joined):
            self.anchors = self.anchors or self.compile()
            return self.anchors.search(text)
        pieces = {piece for start in range(ANCHOR) for piece in as_numbers(text, start)}
        shared = {
            number.to_bytes(ANCHOR, sys.byteorder)
            for start in range(0, ANCHOR, STRIDE)
            for number in pieces.intersection(as_numbers(self.joined, start))
        }
        shared.update(filter(text.__contains__, self.whole_anchors()))
        return [(at, anchor) for anchor in shared for at in occurrences(text, anchor)]

    def whole_anchors(self) -> list[bytes]:
        """Those that are no piece of a long secret."""
        return [*self.short, *known_formats(), PRIVATE_KEY, BASIC]

    def compile(self) -> Anchors:
        from shellwrap.policy.anchors import Anchors  # noqa: PLC0415 - ahocorasick_rs

        anchors = {it: it for it in self.whole_anchors()}
        step = MIN_PART - ANCHOR + 1
        for text, secret in self.long.items():
            # No part that is plain words counts, and logs may be full of those.
            plain = 0 if secret.key in self.named else plain_start(text)
            if plain == len(text):
                anchors[text] = text[:ANCHOR]
            starts = range(max(plain - ANCHOR + 1, step - 1), len(text) - ANCHOR + 1, step)
            pieces = (text[at : at + ANCHOR] for at in starts)
            anchors.update((piece, piece) for piece in pieces if len(set(piece)) > 1)
        return Anchors(anchors)

    def places_of(self, anchor: bytes) -> list[tuple[bytes, int]]:
        if anchor not in self.places:
            self.places[anchor] = []
            for at in occurrences(self.joined, anchor) if b"\0" not in anchor else ():
                start = self.joined.rindex(b"\0", 0, at) + 1
                text = self.joined[start : self.joined.index(b"\0", at)]
                self.places[anchor] += [(text, at - start)] if text in self.long else []
        return self.places[anchor]

    def long_one(self, data: bytes, at: int, text: bytes, place: int) -> list[Span]:
        """What stands around `at` of a secret, from this place in it, if that tells anything."""
        secret = self.long[text]
        if at >= place and data.startswith(text, at - place):
            return [(at - place, at - place + len(text), secret.key)]
        pieces, first, last = follow(data, at, text, place)
        if last - first < MIN_PART or len(set(text[first:last])) < MIN_VARIETY:
            return []
        if last - first < len(text) and secret.key not in self.named:
            if (part := (text, first, last)) not in self.plain_parts:
                self.plain_parts[part] = is_plain_part(*part)
            if self.plain_parts[part]:
                return []
            differs = first > 0 and data[pieces[0][0] - 1 : pieces[0][0]].isalnum()
            differs |= last < len(text) and data[pieces[-1][1] : pieces[-1][1] + 1].isalnum()
            if differs and secret.kind == KEY_LINE:
                return []
        return [(*whole_letters(data, start, end), secret.key) for start, end in pieces]

    def short_one(self, data: bytes, at: int, text: bytes, secret: Secret) -> list[Span]:
        if secret.kind < WEAK:
            if data.startswith(text, at):
                return [(at, at + len(text), secret.key)]
            pieces, _, last = follow(data, at, text, 0)
            return [(start, end, secret.key) for start, end in pieces if last == len(text)]
        end = at + len(text)
        if not data.startswith(text, at) or is_in_word(data[end : end + 1]):
            return []
        near = data[max(at - MAX_GAP, 0) : at]
        is_login = b"/" in text and data.startswith(b"@", end)  # Oracle's `user/password@db`
        is_value = is_login or is_value_of(secret.key, near, data[end : end + 1])
        if not (is_value or secret.kind == NAMED or self.cuts_keys):
            return []
        before = near.rpartition(b"\n")[2]
        after = data[end : end + MAX_GAP].partition(b"\n")[0]
        is_path = before.endswith(b"/") or after.startswith(b"/")
        is_path |= after.startswith(b".") and after[1:2].isalpha()
        is_word = secret.kind == NAMED and not (is_path or is_in_word(before[-1:]))
        is_alone = self.cuts_keys and not (before + after).strip(AROUND_VALUE)
        if not (is_word or is_alone or is_value):
            return []
        is_ordinary = self.is_ordinary(secret, before + text + after)
        return [] if is_ordinary else [(at, end, secret.key)]

    def open_end(self, data: bytes) -> int:
        """Where an end of the data starts that may yet grow into a secret, or else its length."""
        tail = data[-MAX_GAP:].rstrip(PADDING)
        short = b"\0".join(self.short) if len(self.short) < MAX_GAP else b""
        found = 0
        for size in range(MIN_PIECE, len(tail) + 1):
            piece = tail[-size:].replace(b"\n", b"")
            if piece not in self.joined and piece not in short:
                break
            found = size if len(piece) >= MIN_PIECE else 0
        return max(len(data) - MAX_GAP, 0) + len(tail) - found if found else len(data)


def plain_start(text: bytes) -> int:
    """The length of the plain words that a secret starts with, as `acme_live_` is."""
    if values.is_wordy(text):
        return len(text)
    ends = [at + 1 for at in occurrences(text[:-1].translate(values.CLASSES)[:MAX_GAP], b" ")]
    return max((end for end in ends if values.is_wordy(text[:end])), default=0)


def is_plain_part(text: bytes, first: int, last: int) -> bool:
    classes = text.translate(values.CLASSES)
    start, end = classes.rfind(b" ", 0, first + 1) + 1, (classes + b" ").find(b" ", last - 1)
    return values.is_wordy(text[start:end]) or values.is_made_up(os.fsdecode(text[first:last]))


def as_numbers(data: bytes, start: int) -> memoryview:
    """The pieces of an anchor's size from `start` on, which sets compare fastest as numbers."""
    return memoryview(data)[start:][: max(len(data) - start, 0) // ANCHOR * ANCHOR].cast("Q")


def occurrences(data: bytes, text: bytes) -> Iterator[int]:
    at = data.find(text)
    while at >= 0:
        yield at
        at = data.find(text, at + 1)


def follow(
    data: bytes, at: int, text: bytes, offset: int
) -> tuple[list[tuple[int, int]], int, int]:
    """Match `text` both ways from `offset`, which stands at `at`, and over line breaks.

    Returns the pieces of `data`, and where the match starts and ends in `text`."""
    reach = len(text) * 3 + MAX_GAP
    ahead, last = run(data[at : at + reach], text[offset:])
    behind, count = run(data[max(at - reach, 0) : at][::-1], text[:offset][::-1])
    if len(ahead) == len(behind) == 1:
        return [(at - count, at + last)], offset - count, offset + last
    pieces = [(at - end, at - start) for start, end in reversed(behind)]
    pieces[-1] = (pieces[-1][0], at + ahead[0][1])
    pieces += [(at + start, at + end) for start, end in ahead[1:]]
    if len(pieces) > 1 and pieces[0][1] - pieces[0][0] < MIN_PIECE:
        del pieces[0]
    if len(pieces) > 1 and pieces[-1][1] - pieces[-1][0] < MIN_PIECE and offset + last < len(text):
        del pieces[-1]
    return pieces, offset - count, offset + last


def run(data: bytes, text: bytes) -> tuple[list[tuple[int, int]], int]:
    """The pieces at the start of `data` that spell the start of `text`, and their total size."""
    pieces: list[tuple[int, int]] = []
    at = done = 0
    while True:
        size = min(len(data) - at, len(text) - done)
        unequal = int.from_bytes(data[at : at + size]) ^ int.from_bytes(text[done : done + size])
        size -= (unequal.bit_length() + 7) // 8  # back to the first byte that differs
        if pieces and not size:
            return pieces, done
        pieces.append((at, at + size))
        at, done = at + size, done + size
        rest = data[at : at + MAX_GAP]
        gap = rest[: len(rest) - len(rest.lstrip(PADDING))]
        if b"\n" not in gap:
            return pieces, done
        at += len(gap)


def whole_letters(data: bytes, start: int, end: int) -> tuple[int, int]:
    """Two letters may share some of their bytes in UTF-8."""
    while start < end and data[start] & 0xC0 == 0x80:
        start += 1
    while start < end < len(data) and data[end] & 0xC0 == 0x80:
        end -= 1
    return start, end


def is_in_word(neighbour: bytes) -> bool:
    return neighbour.isalnum() or neighbour in (b"_", b"-")


def is_value_of(key: str, before: bytes, after: bytes) -> bool:
    """After `KEY=`, `"key": "`, `KEY | `, `name: KEY, value:` or `password=`, or in a login."""
    if before.endswith(b":") and (after == b"@" or before.split(b" ")[-2:-1] in LOGIN_OPTIONS):
        return True
    if before.endswith(b" -p"):  # mysql's
        return True
    if not before or before[-1:].isalnum() or before[-1] in b"/._-\n":
        return False
    loose = before.lower().translate(None, NO_LETTERS)
    own = key.encode(errors="replace").lower().translate(None, NO_LETTERS)
    if own and own in loose and loose.rpartition(own)[2] in FILLERS:
        return True
    gap = before[len(before.rstrip(BEFORE_VALUE)) :] if loose.endswith(PASSWORD_KEYS) else b""
    return b"=" in gap or b":" in gap


def without_source(data: bytes, at: int, anchor: bytes) -> list[Span]:
    if anchor in formats and (at > 1 and data[at - 2 : at].isalnum()):  # `task-` holds `sk-`
        return []
    from shellwrap.policy import known  # noqa: PLC0415 - seldom needed

    if anchor == PRIVATE_KEY:
        return known.private_key(data, at)
    return known.token(data, at, anchor, formats[anchor])


def passwords_in_urls(data: bytes) -> Iterator[Span]:
    marks = data.translate(None, NO_URL_MARKS) if b"@" in data else b""
    for end in occurrences(data, b"@") if b"://:@" in marks or b"://::" in marks else ():
        start = data.rfind(b"//", max(end - MAX_LOGIN, 0), end) + 2
        if start > 2 and data[start - 3] == ord(":") and b":" in data[start:end]:
            from shellwrap.policy import known  # noqa: PLC0415 - seldom needed

            yield from known.url_password(data, start, end)


def spellings(value: bytes) -> list[bytes]:
    """As it is, and as shells, Python, JSON and URLs quote it."""
    plain = value.replace(b'\\"', b'"').replace(b"\\$", b"$").replace(b"\\\\", b"\\")
    found = []
    for text in dict.fromkeys([value, plain]):
        doubled = text.replace(b"\\", b"\\\\")
        quoted = doubled.replace(b'"', b'\\"')
        found += [text, doubled, quoted, quoted.replace(b"$", b"\\$").replace(b"`", b"\\`")]
        found += [text.replace(b"'", b"'\\''"), doubled.replace(b"'", b"\\'")]
        found.append(b"".join(b"%c" % n if n in UNESCAPED else b"%%%02X" % n for n in text))
    if not value.isascii():
        found.append(os.fsdecode(value).encode("unicode_escape").replace(b"\\x", b"\\u00"))
    return list(dict.fromkeys(found))
