"""Run the patterns of profiles under a time limit."""

from __future__ import annotations

import time
from collections.abc import Iterable

from shellwrap.config.profiles import Part

TIME_LIMIT = 0.5  # seconds for one pattern over one output
TOTAL_LIMIT = 3.0  # for all patterns of repository files together


class Matcher:
    """Stops a pattern that runs too long, and remembers what to tell the reader."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        self.spent = 0.0

    def matching(self, part: Part, pattern: str, texts: Iterable[str]) -> set[str]:
        import regex

        if not part.trusted and self.spent > TOTAL_LIMIT:
            return set()
        search, started = regex.compile(pattern).search, time.process_time()
        found = set()
        try:
            for text in texts:
                if search(text, timeout=TIME_LIMIT):
                    found.add(text)
                if time.process_time() - started > TIME_LIMIT:
                    raise TimeoutError
        except TimeoutError:
            shown = pattern[:80].replace("\n", " ")
            self.problems.append(f"[{part.path}: stopped the slow pattern '{shown}']")
        self.spent += time.process_time() - started
        return found


def search(part: Part, pattern: str, text: str) -> bool:
    return bool(Matcher().matching(part, pattern, [text]))
