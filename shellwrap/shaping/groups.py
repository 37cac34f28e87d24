"""What searches and listings share: runs of lines under one path, and a fair share for each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby

from shellwrap.shaping.lines import Line, Why, tokens


def leave_out_skipped(
    entries: Sequence[tuple[Line, str]], skipped: Callable[[str], str | None]
) -> set[int]:
    """Cut the lines whose path a sweep skips, with a count per folder. Returns their numbers."""
    covers = {path: skipped(path) for path in {path for _, path in entries}}
    if all(covers.values()):
        return set()  # nothing else was found, so these are the answer
    gone = set()
    for is_skipped, run in groupby(entries, key=lambda entry: bool(covers[entry[1]])):
        members = list(run)
        if is_skipped:
            counts: Counter[str | None] = Counter()
            for line, path in members:
                line.cut(Why.SKIPPED)
                counts[covers[path]] += line.alike
                gone.add(line.number)
            notes = [f"{count} in {cover}" for cover, count in counts.most_common(12)]
            members[0][0].note = "skipped " + ", ".join(notes) + "…" * (len(counts) > 12)
    return gone


def share(groups: Sequence[Sequence[Line]], budget: int) -> set[int]:
    """The numbers of the lines that fit when the groups take turns, each in its own order."""
    chosen = set()
    turns = sorted((turn, at) for at, group in enumerate(groups) for turn in range(len(group)))
    for turn, at in turns:
        line = groups[at][turn]
        budget -= tokens(line.shown or line.text)
        if budget < 0:
            break
        chosen.add(line.number)
    return chosen
