"""Fold the lines that a reader already has. Only checksums of them are remembered."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from itertools import groupby

from shellwrap.shaping.blocks import title_name
from shellwrap.shaping.lines import Line, encode, shown_size
from shellwrap.shaping.volatile import steady

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.store.notes import Notes as Showing

LINE_NUMBER = re.compile(r" *(\d{1,9})(?:[\t:-]|$)")
REPEAT = "shown before"
RUN_IN_READ, RUN_ELSEWHERE = 15, 8  # lines
SEED = 4  # lines that must agree before a run is followed
CONTEXT = 2  # lines that stay beside new ones
WORTH = 60  # tokens
MAX_NAMES = 200


def checksum(text: str) -> int:
    return zlib.crc32(encode(text))


def keys_of(lines: list[Line]) -> list[int]:
    """A checksum for each line, without the number that `cat -n` or `grep -n` puts before it."""
    found = [LINE_NUMBER.match(line.text) for line in lines]
    numbers = [-9, *(int(match[1]) if match else -9 for match in found), -9]
    keys = []
    for at, (line, match) in enumerate(zip(lines, found, strict=True)):
        before, own, after = numbers[at : at + 3]
        is_numbered = match and match[0][-1] in "\t:-" and (own == before + 1 or after == own + 1)
        text = line.text[match.end() :] if match and is_numbered else line.text
        keys.append(checksum(line.shown or "" if line.partial else text))
    return keys


def visible(lines: list[Line]) -> list[Line]:
    return [line for line in lines if line.shown is not None]


def report_keys(lines: list[Line]) -> dict[int, int]:
    """By line number. A line is the same only under the same failure."""
    keys, title = {}, ""
    for line in lines:
        if line.reported:
            title = title_name(line.text) if line.title else title
            keys[line.number] = checksum(title + steady(line.text[:2000]))
    return keys


def failure_names(lines: list[Line]) -> list[str]:
    names = (title_name(line.text) for line in lines if line.title)
    return list(dict.fromkeys(filter(None, names)))


def showing_of(lines: list[Line], command: str, label: str) -> Showing:
    shown, keys = visible(lines), report_keys(lines)
    return {
        "command": checksum(command),
        "label": label,
        "folded": any(line.reason == REPEAT for line in lines),
        "lines": keys_of(shown),
        "report": [keys[line.number] for line in shown if line.reported],
        "standing": [keys[line.number] for line in lines if line.reported and was_chosen(line)],
        "failures": failure_names(lines)[:MAX_NAMES],
    }


def was_chosen(line: Line) -> bool:
    return line.shown is not None or line.reason == REPEAT


def fold(lines: list[Line], showings: list[Showing], command: str, place: tuple[str, int]) -> None:
    """`place` is the file that the lines were read from and the first one's number, if known."""
    same = [showing for showing in showings if showing["command"] == checksum(command)]
    if command and same:
        fold_rerun(lines, same)
    shown, told = visible(lines), set()
    for start, end, source in repeated_runs(keys_of(shown), showings):
        least = RUN_IN_READ if any(line.exact for line in shown[start:end]) else RUN_ELSEWHERE
        if end - start < least:
            continue
        start += CONTEXT if start else 1
        end -= CONTEXT if end < len(shown) else 1
        for is_fixed, part in groupby(shown[start:end], is_landmark):
            run = list(part)
            if not is_fixed and shown_size(run) >= WORTH:
                label = "this command" if source in same else f"`{source['label']}`"
                note = "as shown before" if label in told else f"as shown before by {label}"
                told.add(label)
                leave_out(run, span_in_file(run, place) + note)


def is_landmark(line: Line) -> bool:
    return line.pinned or bool(line.heading or line.note)


def span_in_file(run: list[Line], place: tuple[str, int]) -> str:
    name, first = place
    return f"{name}:{first + run[0].number - 1}-{first + run[-1].number - 1}, " if name else ""


def leave_out(run: list[Line], note: str) -> None:
    for line in run:
        line.cut(REPEAT)
        line.note = ""
    run[0].note = note


def repeated_runs(keys: list[int], showings: list[Showing]) -> Iterator[tuple[int, int, Showing]]:
    seeds: dict[tuple[int, ...], list[tuple[Showing, int]]] = {}
    present = set(keys)
    for showing in reversed(showings):
        old = showing["lines"]
        for at in range(len(old) - SEED + 1):
            if old[at] in present:
                seeds.setdefault(tuple(old[at : at + SEED]), []).append((showing, at))
    start = 0
    while start < len(keys):
        candidates = seeds.get(tuple(keys[start : start + SEED]), [])[:8]
        lengths = [agreement(keys, start, showing["lines"], at) for showing, at in candidates]
        longest = max(lengths, default=0)
        if longest >= RUN_ELSEWHERE:
            yield start, start + longest, candidates[lengths.index(longest)][0]
        start += longest if longest >= RUN_ELSEWHERE else 1


def agreement(new: list[int], start: int, old: list[int], at: int) -> int:
    length, most = SEED, min(len(new) - start, len(old) - at)
    while length < most and new[start + length] == old[at + length]:
        length += 1
    return length


def fold_rerun(lines: list[Line], earlier: list[Showing]) -> None:
    """Of a second run, show what is new, what is gone, the names of what fails, and the verdict."""
    had = {key for showing in earlier for key in showing["report"]} & {*earlier[-1]["standing"]}
    keys = report_keys(lines)
    shown = visible(lines)
    is_new = [keys.get(line.number) not in had and not line.pinned for line in shown]
    stays = [
        line.pinned or not line.reported or any(is_new[max(0, at - 3) : at + 4])
        for at, line in enumerate(shown)
    ]
    for is_kept, part in groupby(zip(shown, stays, strict=True), lambda pair: pair[1]):
        run = [line for line, _ in part]
        if not is_kept and shown_size(run) >= WORTH // 2:
            counts = [line.note for line in run if line.note]
            leave_out(run, "; ".join(["as in the last run", *counts]))
    standing = set(failure_names(lines))
    gone = [name for name in earlier[-1]["failures"] if name not in standing]
    if gone and keys and shown:
        more = f" and {len(gone) - 8} more" if len(gone) > 8 else ""
        note = f"failures gone since the last run: {', '.join(gone[:8])}{more}"
        shown[-1].note = "; ".join(filter(None, [shown[-1].note, note]))
