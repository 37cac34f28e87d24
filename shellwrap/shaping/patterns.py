"""Run the patterns of profiles under a time limit."""

from __future__ import annotations

import time
from collections.abc import Iterable

from shellwrap.config.profiles import Part

TIME_LIMIT = 0.5  # seconds for one pattern over one output
TOTAL_LIMIT = 3.0  # for all patterns of repository files together
SIGNS = frozenset(".^$*+?{}[]\\|()")


class Matcher:
    """Stops a pattern that runs too long, and remembers what to tell the reader."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        self.stopped: set[str] = set()
        self.spent = 0.0

    def matching(
        self, part: Part, pattern: str, texts: Iterable[str], by_line: bool = False
    ) -> set[str]:
        """A stopped pattern matches nothing, so the result doesn't depend on how far it got."""
        if SIGNS.isdisjoint(pattern):  # plain words need no library, and can't be slow
            return {text for text in texts if pattern in text}
        import regex  # noqa: PLC0415 - slow to load

        if pattern in self.stopped:
            return set()
        if not part.trusted and self.spent > TOTAL_LIMIT:
            self.problems.append(f"[{part.path}: its patterns took too long; skipped the rest]")
            return set()
        started, found = time.thread_time(), set()
        deadline = time.monotonic() + TIME_LIMIT  # this clock is much cheaper to read
        search = regex.compile(pattern, regex.MULTILINE if by_line else 0).search
        try:
            for text in texts:
                if search(text, timeout=TIME_LIMIT):
                    found.add(text)
                if time.monotonic() > deadline and time.thread_time() - started > TIME_LIMIT:
                    raise TimeoutError
        except TimeoutError:
            shown = " ".join(pattern[:80].splitlines())
            self.problems.append(f"[{part.path[-100:]}: stopped the slow pattern '{shown}']")
            self.stopped.add(pattern)
            found.clear()
        self.spent += 0 if part.trusted else time.thread_time() - started
        return found


def search(part: Part, pattern: str, text: str) -> bool:
    return bool(Matcher().matching(part, pattern, [text]))
