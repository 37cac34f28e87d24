"""Read the billed usage off a reply while it passes."""

from __future__ import annotations

from shellwrap.history.formats import Json
from shellwrap.proxy import bodies

DATA = b"data:"
LAST_EVENTS = ("message_delta", "response.completed", "response.incomplete", "response.failed")


class Meter:
    """Takes a JSON reply or a stream of events. It goes by the bytes, since some providers
    name no content type, and gives up in silence on what it can't read."""

    def __init__(self, encoding: str) -> None:
        self.usage: Json = {}
        self.is_final = False
        self.pending = bytearray()  # an unfinished line, or all of a JSON reply
        self.is_stream: bool | None = None
        self.is_readable = True
        try:
            self.decompress = bodies.decompressor(encoding)
        except ValueError:
            self.is_readable = False

    def feed(self, chunk: bytes) -> None:
        if not self.is_readable:
            return
        try:
            plain = self.decompress(chunk)
        except bodies.UNREADABLE:
            self.is_readable = False
            return
        self.pending += plain
        self.is_readable = len(self.pending) <= bodies.MAX_BODY
        if self.is_stream is None and plain.strip():
            self.is_stream = not plain.lstrip().startswith(b"{")
        if self.is_stream and b"\n" in plain:
            *lines, self.pending = self.pending.split(b"\n")
            for line in lines:
                self.read(line)

    def close(self) -> None:
        self.read(self.pending)
        self.pending = bytearray()

    def read(self, line: bytearray) -> None:
        self.is_final |= line.removeprefix(DATA).strip() == b"[DONE]"
        event = bodies.parse(bytes(line.removeprefix(DATA))) if b'"usage"' in line else None
        if event is None:
            return
        for holder in (event, event.get("message"), event.get("response")):
            if isinstance(holder, dict) and isinstance(usage := holder.get("usage"), dict):
                self.usage |= {key: value for key, value in usage.items() if value is not None}
                self.is_final |= event.get("type") in LAST_EVENTS
