"""Turn a command's raw bytes into the masked text that its reader may see."""

from __future__ import annotations

from shellwrap.formats.terminal.render import Renderer
from shellwrap.policy import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellwrap.policy.guard import Guard
    from shellwrap.request import Request

SNIFF = 1_000  # bytes that are looked at to tell binary from text
SNIFF_FILE = 256 * 1024  # bytes of a named file that are searched for terminal codes


class Intake:
    def __init__(self, request: Request, guard: Guard) -> None:
        self.request = request
        self.guard = guard
        self.renderer = Renderer()
        self.start: bytes | None = b""  # held until it has been sniffed
        self.is_verbatim = False  # nothing more is rendered
        self.prints_files: bool | None = None  # so that a lone CR may be a file's own
        self.is_plain_diff = False  # uncoloured, so any codes in it are a file's own

    def feed(self, data: bytes) -> bytes:
        if self.start is not None:
            self.start += data
            self.guard.refresh()  # a file that it tells of may be gone once this is released
            return self.release() if len(self.start) >= SNIFF else b""
        if self.is_verbatim:
            return self.guard.feed(data)
        return self.rendered(lambda: self.render(data), data)

    def release(self) -> bytes:
        if not self.start:
            return b""
        data, self.start = self.start, None
        self.is_verbatim = is_binary(data[:SNIFF]) or self.request.is_rendered
        self.is_plain_diff = b"\ndiff --git " in b"\n" + data[:SNIFF]
        return self.feed(data)

    def render(self, data: bytes) -> bytes:
        """A file's own CRs and escapes are not a terminal's. Where files and other programs
        share the output, the first terminal code shows that one of those has taken over,
        unless a file that the command names holds such codes."""
        code = min((at for at in map(data.find, (b"\x1b", b"\b")) if at >= 0), default=len(data))
        if code == len(data) and (b"\r" not in data or data.count(b"\r") == data.count(b"\r\n")):
            return self.renderer.feed(data)
        if self.prints_files is None:
            self.prints_files, self.is_verbatim = reads_in(self.request.command, self.is_plain_diff)
        if not self.prints_files:
            return self.renderer.feed(data)
        self.is_verbatim |= code < len(data) and self.names_file_with_codes()
        if self.is_verbatim or code == len(data):
            return self.renderer.flush() + data
        self.prints_files = False
        return self.renderer.flush() + data[:code] + self.renderer.feed(data[code:])

    def names_file_with_codes(self) -> bool:
        starts = (files.start(path, SNIFF_FILE) for path in list(self.guard.survey.files)[:20])
        return any(b"\x1b" in start and b"\0" not in start for start in starts)

    def rendered(self, step: Callable[[], bytes], data: bytes = b"") -> bytes:
        if self.is_verbatim:
            return b""
        held = self.renderer.held()
        try:
            text = step()
        except Exception:  # our fault must not cost the reader the lines that were held
            self.is_verbatim, text = True, held + data
        return self.guard.feed(text)

    def settle(self, keep_display: bool) -> bytes:
        """Release the finished lines."""
        text = self.release() + self.rendered(lambda: self.renderer.settle(keep_display))
        return text + self.guard.settle(whole_lines=True)

    def flush(self) -> bytes:
        """Release the unfinished line too, but not what may be the start of a secret."""
        text = self.release() + self.rendered(self.renderer.flush)
        return text + self.guard.settle()

    def close(self) -> bytes:
        return self.flush() + self.guard.flush()


def is_binary(start: bytes) -> bool:
    if len(start) <= 16 or min(start.translate(None, b"\t\n\r\x1b") + b" ") >= ord(" "):
        return False
    from shellwrap.shaping.binary import kind_of

    return bool(kind_of(start.replace(b"\x1b[m\x0f", b"")))  # how tmux ends a colour


def reads_in(command: str, is_plain_diff: bool) -> tuple[bool, bool]:
    """Whether some steps print lines of files, and whether no step could print terminal codes."""
    from shellwrap.shell.intent import Kind, steps

    kinds = {step.kind for step in steps(command)}
    of_files = {Kind.READ, Kind.DIFF, Kind.SEARCH}
    is_plain = kinds <= {*of_files, Kind.LIST, Kind.ECHO} and "color" not in command
    is_exact = Kind.READ in kinds or is_plain_diff
    return bool(kinds & of_files), is_exact and (is_plain or kinds == {Kind.READ})
