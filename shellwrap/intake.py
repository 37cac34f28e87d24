"""Turn a command's raw bytes into the masked text that its reader may see."""

from __future__ import annotations

from shellwrap.policy.guard import Guard
from shellwrap.runner.render import Renderer
from shellwrap.shaping import binary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.request import Request

SNIFF = 1_000  # bytes needed to tell binary from text


class Intake:
    def __init__(self, request: Request) -> None:
        self.command = request.command
        self.guard = Guard(request)
        self.renderer = Renderer()
        self.start: bytes | None = b""  # held until it has been sniffed
        self.binary = ""  # the type of binary output
        self.reads: tuple[bool, bool] | None = None  # whether any step is a read, and whether all

    def feed(self, data: bytes) -> bytes:
        if self.start is not None:
            self.start += data
            return self.release() if len(self.start) >= SNIFF else b""
        if self.binary or self.is_file_text(data):
            return self.guard.feed(self.renderer.flush() + data)
        return self.guard.feed(self.renderer.feed(data))

    def release(self) -> bytes:
        if not self.start:
            return b""
        data, self.start = self.start, None
        self.binary = binary.kind_of(data) if len(data) > 16 else ""
        return self.feed(data)

    def is_file_text(self, data: bytes) -> bool:
        """A file's own CRs and escapes are not a terminal's. Other bytes render as they are."""
        has_codes = b"\x1b" in data or b"\b" in data
        if not has_codes and (b"\r" not in data or data.count(b"\r") == data.count(b"\r\n")):
            return False
        if self.reads is None:
            from shellwrap.shell.intent import prints_files

            self.reads = prints_files(self.command)
        some, only = self.reads
        return only or (some and not has_codes)

    def settle(self) -> bytes:
        """Release the finished lines."""
        return self.release() + self.guard.feed(self.renderer.settle())

    def flush(self) -> bytes:
        """Release the unfinished line too, but not what may be the start of a secret."""
        return self.release() + self.guard.feed(self.renderer.flush())

    def close(self) -> bytes:
        return self.flush() + self.guard.flush()
