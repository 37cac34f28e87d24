"""Carry a running command's output to its sink, and our signals to the command."""

from __future__ import annotations

import time

from shellwrap.runner import terminal
from shellwrap.runner.signals import ENDING, signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Protocol

    from shellwrap.runner.child import Child
    from shellwrap.runner.pagers import PageTurner
    from shellwrap.runner.signals import Signals

    class Sink(Protocol):
        def feed(self, data: bytes) -> None: ...
        def warm_up(self) -> Iterator[object]: ...
        def tick(self) -> None: ...
        def flush(self) -> None: ...
        def finish(self, exit_code: int, note: str = ...) -> None: ...


TICK = 0.1  # seconds
BRIEF = 0.015  # a command that ends sooner never waits for a step of the warm-up
LINGER = 0.25  # how long background processes may go on printing after the command's end
BUFFERED = 4 * 1024**2  # more than a pipe or terminal can hold when the command ends
FLOOD = 2 * 1024**2  # bytes, from which a relay pays
KEEPER_DEATH = 0.05  # how long a signal to the whole group may take to kill the keeper


class Unread:
    """The sink of a command whose output goes past us."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self.write = write

    def feed(self, data: bytes) -> None: ...
    def tick(self) -> None: ...
    def flush(self) -> None: ...

    def warm_up(self) -> Iterator[object]:
        return iter(())

    def finish(self, exit_code: int, note: str = "") -> None:
        if note:
            self.write(note.encode() + b"\n")


class Watch:
    """`signals` is None within a host program, whose signals and standard output aren't ours."""

    def __init__(self, child: Child, sink: Sink, signals: Signals | None, short: int) -> None:
        """The sink's warm-up starts at once when the output reaches `short` bytes."""
        self.short = short
        self.child = child
        self.sink = sink
        self.signals = signals
        self.handlers = child.inputs
        if child.output is not None:
            self.handlers[child.output] = self.read
        if signals:
            self.handlers[signals.descriptor] = lambda: self.pending.update(signals.take())
        self.pending: set[int] = set()
        self.timed_out = False
        self.size = 0
        self.tail = b""
        self.pages: PageTurner | None = None
        self.started = self.ticked_at = time.monotonic()
        self.warm_up: Iterator[object] | None = sink.warm_up()  # until its last step

    @property
    def output_is_open(self) -> bool:
        return self.child.output in self.handlers

    def run(self, timeout: float | None) -> int:
        """The command's status, negative for a signal."""
        deadline = time.monotonic() + (timeout or float("inf"))
        while (status := self.child.poll()) is None:
            if time.monotonic() >= deadline:
                self.timed_out = True
                self.end()
            elif self.pending:
                self.pass_on(self.pending.pop())
            elif self.warm_up and (
                self.size >= self.short or time.monotonic() >= self.started + BRIEF
            ):
                if next(self.warm_up, StopIteration) is StopIteration:
                    self.warm_up = None
                self.wait(0)
            elif time.monotonic() - self.ticked_at >= TICK:
                self.tick()
            else:
                next_step = self.ticked_at + (BRIEF if self.warm_up else TICK)
                self.wait(min(next_step, deadline) - time.monotonic())
        if self.output_is_open:
            self.read()
        self.child.close_theirs()
        self.drain()
        return status

    def wait(self, seconds: float) -> None:
        for descriptor in terminal.ready(list(self.handlers), max(seconds, 0)):
            self.handlers[descriptor]()

    def pause(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.wait(left)
        self.child.poll()

    def read(self) -> None:
        assert self.child.output is not None
        data = terminal.read(self.child.output)
        if data is None:
            del self.handlers[self.child.output]
        elif data:
            self.size += len(data)
            self.tail = data[-32:]
            self.sink.feed(data)
            if self.size - len(data) < FLOOD <= self.size:
                self.child.start_relay()

    def drain(self, linger: float = LINGER) -> None:
        """Read all that is already written, however slow we are, and wait a little for more."""
        deadline, enough = time.monotonic() + linger, self.size + BUFFERED
        while self.output_is_open:
            left = deadline - time.monotonic()
            size, finishing = self.size, self.child.is_relay_finishing()
            self.wait(TICK if finishing else left)
            if left <= 0 and not finishing and (self.size == size or self.size > enough):
                break

    def tick(self) -> None:
        self.sink.tick()
        self.ticked_at = time.monotonic()
        if self.output_is_open and self.child.master is not None:
            from shellwrap.runner.pagers import PageTurner  # noqa: PLC0415 - seldom needed

            self.pages = self.pages or PageTurner(self.child)
            self.pages.tick(self.size, self.tail)
        if self.signals and self.output_is_open and terminal.is_abandoned(1):
            self.end(signal.SIGPIPE)

    def end(self, *first: int) -> None:
        self.child.tree().end(self.pause, *first)
        self.pause(0 if self.child.poll() is not None else TICK)

    def pass_on(self, number: int) -> None:
        if number not in ENDING:
            self.child.notify(number)
            return
        self.drain(0)
        self.sink.flush()  # SIGKILL may follow at any moment
        if not self.reached_group():
            self.child.interrupt(number)
        self.pending.discard(number)

    def reached_group(self) -> bool:
        """Whether the command has had the signal already: to many tools, a second one means
        "skip the clean-up"."""
        assert self.child.keeper
        deadline = time.monotonic() + KEEPER_DEATH
        while not self.child.keeper.revive():
            if time.monotonic() > deadline:
                return False
            self.pause(0.005)
        return True
