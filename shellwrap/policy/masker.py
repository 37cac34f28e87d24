"""Put masks in place of secrets, in a whole text or in a stream."""

from __future__ import annotations

from shellwrap.policy.finder import PRIVATE_KEY, Finder
from shellwrap.policy.values import CLASSES, as_secrets, is_wordy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MASK_START = "[masked"
WARNING = "; never write this mask to a file"
MAX_KEY = 60  # characters of a key in a mask
LOOK_BEHIND = 256  # bytes of a stream that are kept, by which a secret's rest is known
MAX_OPEN = 16_000  # the same, within a token or a private key
TELLING = 6  # bytes of a secret that are held back however long the stream pauses


def mask_for(key: str, warn: bool = False) -> str:
    name = "".join(c if c.isalnum() or c in "_-." else "_" for c in key[:MAX_KEY])
    return f"{MASK_START}: {name or 'secret'}{WARNING * warn}]"


class Masker:
    """With `warn`, each mask says that it must not be written back."""

    def __init__(self, secrets: Iterable[str] = (), *, warn: bool = False) -> None:
        self.finder = Finder()
        self.warn = warn
        self.masks: dict[str, bytes] = {}
        self.recent = b""  # the stream's end
        self.released = 0  # how much of that has gone out
        self.masked = False  # whether the last thing out was a mask
        self.add(secrets)

    def add(self, secrets: Iterable[str]) -> None:
        self.finder.add(as_secrets(secrets))

    def mask(self, data: bytes) -> bytes:
        """For a text that is complete."""
        parts, at = [], 0
        for start, end, key in self.finder.spans(data):
            if start >= at:  # secrets that overlap share one mask
                parts += [data[at:start], self.mask_for(key)]
            at = max(at, end)
        return b"".join([*parts, data[at:]])

    def mask_text(self, text: str) -> str:
        return self.mask(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")

    def mask_for(self, key: str) -> bytes:
        if key not in self.masks:
            self.masks[key] = mask_for(key, self.warn).encode()
        return self.masks[key]

    def feed(self, data: bytes) -> bytes:
        """Holds back an end that may grow into a secret."""
        if not data:
            return b""
        data = self.recent + data
        parts, at, last_start = [], self.released, len(data)
        for start, end, key in self.finder.spans(data):
            last_start = start
            if end > at:
                if start >= at or not self.masked:
                    parts += [data[at:start], self.mask_for(key)]
                at, self.masked = end, True
        keep_from = last_start if at >= len(data) - 1 else len(data)
        if (hold := self.finder.open_end(data[at:]) + at) > at:
            parts.append(data[at:hold])
            at, self.masked = hold, False
        header = data.rfind(PRIVATE_KEY, -MAX_OPEN)
        if header >= 0 and b"BEGIN" in data[max(header - 30, 0) : header]:
            keep_from = header
        keep_from = max(min(keep_from, at) - LOOK_BEHIND, at - MAX_OPEN, 0)
        self.recent, self.released = data[keep_from:], at - keep_from
        return b"".join(parts)

    def settle(self) -> bytes:
        """The stream has paused: release what is held, unless that would tell part of a secret."""
        held = self.recent[self.released :].strip()
        is_plain = is_wordy(held) and b"0" not in held.translate(CLASSES)
        return self.flush() if is_plain or len(held) < TELLING else b""

    def flush(self) -> bytes:
        """Release what is held. If the rest of a secret follows, that is masked still."""
        held, self.released = self.recent[self.released :], len(self.recent)
        self.masked &= not held
        return held
