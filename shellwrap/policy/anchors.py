"""Search a long text for many short ones at once."""

from __future__ import annotations

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

MAX_TABLE = 8_000  # anchors; the fastest form of automaton takes 3 KB for each
GROUP, MAX_GROUPED = 48, 192  # anchors; the library has vector instructions for up to 64 at a time


class Anchors:
    """Most text holds none, which a few vectorised searches show sooner than one full search."""

    def __init__(self, anchors: dict[bytes, bytes]) -> None:
        """Each text to look for, and the anchor that it stands for."""
        self.texts, self.anchors = list(anchors), list(anchors.values())
        self.automaton: BytesAhoCorasick | None = None
        few = sorted(anchors) if len(anchors) <= MAX_GROUPED else []
        self.groups = [
            BytesAhoCorasick(
                few[at : at + GROUP], MatchKind.LeftmostFirst, Implementation.ContiguousNFA
            )
            for at in range(0, len(few), GROUP)
        ]

    def search(self, text: bytes) -> list[tuple[int, bytes]]:
        if self.groups and not any(it.find_matches_as_indexes(text) for it in self.groups):
            return []
        if not self.automaton:
            is_small = len(self.texts) < MAX_TABLE
            form = Implementation.DFA if is_small else Implementation.ContiguousNFA
            self.automaton = BytesAhoCorasick(self.texts, implementation=form)
        hits = self.automaton.find_matches_as_indexes(text, overlapping=True)
        return [(start, self.anchors[index]) for index, start, _ in hits]
