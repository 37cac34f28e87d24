"""What a person at a terminal sees: what an agent would, until they type or the program takes
over the screen; from then on, everything."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from shellwrap.engine.check import guard_for
from shellwrap.engine.stream import Stream
from shellwrap.runner import terminal
from shellwrap.runner.person import Attended

ALTERNATE_SCREEN = (b"\x1b[?1049h", b"\x1b[?1047h", b"\x1b[?47h")
PROMPT_WAIT = 0.3  # seconds of silence after an unfinished line


class PersonView:
    def __init__(self, child: Attended, stream: Stream) -> None:
        self.child = child
        self.stream = stream
        self.guard = guard_for(stream.request)
        child.inputs[0] = self.forward_keys
        self.direct = False
        self.held = b""  # a carriage return whose newline may come next
        self.prompt_at: float | None = None

    def feed(self, data: bytes) -> None:
        if self.child.reads_single_keys() or any(code in data for code in ALTERNATE_SCREEN):
            self.go_direct()
        if self.direct:
            self.stream.printer.write(self.guard.feed(data) + self.guard.flush())
            return
        text = self.held + data
        self.held = b"\r" if text.endswith(b"\r") else b""
        self.stream.feed(text.removesuffix(b"\r").replace(b"\r\n", b"\n"))
        self.prompt_at = None if data.endswith((b"\n", b"\r", b".")) else time.monotonic()

    def warm_up(self) -> Iterator[object]:
        return self.stream.warm_up()

    def tick(self) -> None:
        if self.child.reads_single_keys():
            self.go_direct()
        elif self.prompt_at and time.monotonic() - self.prompt_at > PROMPT_WAIT:
            self.flush()
        elif not self.direct:
            self.stream.tick()

    def flush(self) -> None:
        self.prompt_at = None
        self.stream.flush()

    def finish(self, exit_code: int, note: str = "") -> None:
        self.child.restore_modes()
        self.stream.finish(exit_code, note)

    def go_direct(self) -> None:
        if not self.direct:
            self.flush()
            self.child.take_keys(translate_output=False)
            self.direct = True

    def forward_keys(self) -> None:
        assert self.child.output is not None
        try:
            keys = os.read(0, 1024)
            if keys:
                self.go_direct()
                terminal.write(self.child.output, keys)
                return
        except OSError:
            pass
        del self.child.inputs[0]
