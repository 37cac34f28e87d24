"""Replace known secrets in a stream, wherever its chunks happen to end."""

from __future__ import annotations

from shellwrap.policy.values import MASK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

LONG_WORD = b"w" * 48
WORD_BYTES = bytes(119 if bytes([n]).isalnum() or n in b"+/" else 32 for n in range(256))
TELLING = 6  # bytes of a secret's start that a flush masks rather than releases


def overlap(data: bytes, text: bytes) -> int:
    """The length of the longest end of `data` with which the longer `text` starts."""
    at = data.find(text[:1], max(len(data) - len(text) + 1, 0))
    while at >= 0 and not text.startswith(data[at:]):
        at = data.find(text[:1], at + 1)
    return len(data) - at if at >= 0 else 0


class Masker:
    def __init__(self) -> None:
        self.secrets: list[bytes] = []
        self.short: list[bytes] = []  # those without a long word
        self.held = b""  # the stream's end, which may be the start of a secret
        self.released = 0  # how much of that has gone out already
        self.masked = False  # whether the last thing out was a mask

    def add(self, secrets: Iterable[str]) -> None:
        encoded = {secret.encode(errors="surrogateescape") for secret in secrets if secret}
        self.secrets = sorted(encoded.union(self.secrets))
        self.short = [s for s in self.secrets if LONG_WORD not in s.translate(WORD_BYTES)]

    def spans(self, data: bytes) -> list[tuple[int, int]]:
        found = []
        secrets = self.secrets
        if len(secrets) - len(self.short) > 4 and LONG_WORD not in data.translate(WORD_BYTES):
            secrets = self.short  # one pass instead of one for each line of a private key
        for secret in secrets:
            # A URL's short password is known by the `:` and `@` around it, which stay.
            edge = secret.startswith(b":") and secret.endswith(b"@")
            at = data.find(secret)
            while at >= 0:
                found.append((at + edge, at + len(secret) - edge))
                at = data.find(secret, at + len(secret))
        return sorted(found)

    def feed(self, data: bytes) -> bytes:
        if not self.secrets or not data:
            return data
        data = self.held + data
        hold = max(overlap(data, secret) for secret in self.secrets)
        keep = len(data) - hold
        parts, at = [], self.released
        for start, end in self.spans(data):
            if end <= at:
                continue
            if start >= at or not self.masked:  # secrets that overlap share one mask
                parts += [data[at:start], MASK.encode()]
            at, self.masked = end, True
        if keep > at:
            parts.append(data[at:keep])
            at, self.masked = keep, False
        self.held, self.released = data[keep:], at - keep
        return b"".join(parts)

    def flush(self) -> bytes:
        """Release what is held. If the rest of the secret follows, that is masked still."""
        rest = self.held[self.released :]
        is_telling = len(self.held) >= TELLING and not (self.masked and self.released)
        if rest:
            self.released, self.masked = len(self.held), is_telling
        return MASK.encode() if rest and is_telling else rest

    def mask(self, data: bytes) -> bytes:
        """For a text that is complete."""
        parts, at = [], 0
        for start, end in self.spans(data):
            if start >= at:
                parts += [data[at:start], MASK.encode()]
            at = max(at, end)
        return b"".join([*parts, data[at:]])

    def mask_text(self, text: str) -> str:
        return self.mask(text.encode(errors="surrogateescape")).decode(errors="surrogateescape")
