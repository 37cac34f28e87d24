"""Fold what a client's own read tool shows a reader again.

The client numbers the lines itself, so only the two ends can go: each marker takes the place, and
the number, of the folded line next to the text that stays.
"""

from __future__ import annotations

from shellwrap.engine.record import record
from shellwrap.request import SHORT, Request
from shellwrap.shaping import repeats
from shellwrap.shaping.lines import Why, decode, encode, keep_all, split
from shellwrap.store import runs
from shellwrap.store.memory import Memory
from shellwrap.tokens import estimate

LONGEST = 2_000  # characters of a line that a client is sure to pass on


def fold_reread(text: str, first: int, request: Request, memory: Memory) -> tuple[str, int]:
    """`text` is masked, and starts at line `first` of its file. Returns the same two things."""
    data = encode(text)
    if len(data) < SHORT:
        memory.advance(estimate(data))
        return text, first
    lines = split(data)
    keep_all(lines, Why.READ)
    ends = repeats.repeated_ends(lines, memory.recollect(request.checksum))
    gaps = [(start + 1, end) for start, end, _ in ends]
    try:
        run_id = runs.save(data, gaps) if gaps else ""
    except OSError:
        ends, run_id = [], ""
    shown, skipped = decode(data).split("\n"), 0
    for start, end, label in reversed(ends):
        note = f"as shown before by `{label}`; shellwrap recall {run_id}"
        shown[start:end] = [f"[cut {first + start}-{first + end - 1}: {note}]"]
        skipped = skipped if start else end - 1
        repeats.leave_out(lines[start:end], "")
    folded = "\n".join(shown)
    tokens, is_passed_on = estimate(encode(folded)), all(len(it) <= LONGEST for it in shown)
    memory.advance(tokens, repeats.showing_of(lines, request, request.command), is_passed_on)
    if ends:
        record(request, request.command, 0, tokens, estimate(data), profile="read", run_id=run_id)
    return folded, first + skipped
