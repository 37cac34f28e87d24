"""Fold the lines that a reader already has. Only checksums of them are remembered.

A fold is a claim, so a line counts as the same only if nothing in it has changed that could matter.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import compress, count, groupby

from shellwrap import lazy
from shellwrap.request import Request
from shellwrap.shaping.lines import Line, Why, encode, shown_size
from shellwrap.shaping.volatile import without_addresses
from shellwrap.shell.numbering import numbered_steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.store.notes import Notes as Showing

LINE_NUMBER = lazy.pattern(r" *(\d{1,9})[\t:→-]")
PADDED_NUMBER = lazy.pattern(r"(?=[ \d]{6}\t) +(\d+)\t")  # as few files have it in their own text
# The claim of a fold, as a marker words it. Without a label it means the command's own last run,
# or the one label that the text has named.
CLAIM = lazy.pattern(
    r"as in the last run|as shown before(?: by this command| by `(.+?)`(?=[;\]]))?"
)
LABEL = 60  # characters of a command by which a later marker refers to it
RUN_IN_READ, RUN_ELSEWHERE = 15, 8  # lines
SEED = 4  # lines that must agree before a run is followed
CANDIDATES = 8  # places with the same seed that are followed, in the latest showings
CONTEXT = 2  # lines that stay beside new ones
WORTH = 60  # tokens


def checksum(text: str) -> int:
    return zlib.crc32(encode(text))


def label_of(command: str) -> str:
    label = " ".join(command.split())
    return label if len(label) <= LABEL else f"{label[:20]}…{label[20 - LABEL :]}"


def line_numbers(lines: list[Line], command: str) -> list[re.Match[str] | None]:
    """The numbers that the command itself put before consecutive lines."""
    steps = numbered_steps(command)
    if not any(steps):
        return [None] * len(lines)
    found = [(LINE_NUMBER if all(steps) else PADDED_NUMBER).match(line.text) for line in lines]
    numbers = [-9, *(int(match[1]) if match else -9 for match in found), -9]
    return [
        match if own == before + 1 or after == own + 1 else None
        for match, before, own, after in zip(found, numbers, numbers[1:], numbers[2:], strict=False)
    ]


def keys_of(lines: list[Line], numbers: list[re.Match[str] | None]) -> list[int]:
    """A clipped line is the same only if both its text and the part that is shown are."""
    return [
        checksum(line.text[number.end() if number else 0 :] + (line.shown or "") * line.partial)
        for line, number in zip(lines, numbers, strict=True)
    ]


def visible(lines: list[Line]) -> list[Line]:
    return [line for line in lines if line.shown is not None]


def report_keys(lines: list[Line]) -> dict[int, int]:
    """By line number. A line is the same only under the same failure and after the same line."""
    keys, title, above = {}, "", ""
    for line in lines:
        if line.reported and line.title:
            title, above = line.title, ""
        if line.reported and was_chosen(line):
            keys[line.number] = checksum(without_addresses(f"{title}\n{above}\n{line.text}"))
        above = line.text
    return keys


def showing_of(lines: list[Line], request: Request, label: str) -> Showing:
    chosen, report = list(filter(was_chosen, lines)), report_keys(lines)
    keys = list(zip(chosen, keys_of(chosen, line_numbers(chosen, request.command)), strict=True))
    return {
        "command": request.checksum,
        "label": label,
        "folded": any(line.shown is None for line in chosen),
        "lines": [key for line, key in keys if line.shown is not None],
        "spared": [key for line, key in keys if line.shown is None],
        "report": [report[line.number] for line in visible(lines) if line.reported],
        "standing": list(report.values()),
    }


def was_chosen(line: Line) -> bool:
    return line.shown is not None or line.reason is Why.REPEAT


def fold(
    lines: list[Line], showings: Sequence[Showing], request: Request, place: tuple[str, int]
) -> None:
    """`place` is the file that the lines were read from and the first one's number, if known.
    A showing that is no command's output has only its `lines`, and the `claim` to make of them."""
    same = [showing for showing in showings if showing.get("command") == request.checksum]
    if request.command and same:
        fold_rerun(lines, same)
    shown = visible(lines)
    told: set[str] = set()
    numbers = line_numbers(shown, request.command)
    landmarks = set(filter(is_landmark, shown)).union(after_jumps(shown, numbers))
    for start, end, source in repeated_runs(keys_of(shown, numbers), current(showings)):
        least = RUN_IN_READ if any(line.exact for line in shown[start:end]) else RUN_ELSEWHERE
        if end - start < least:
            continue
        start += CONTEXT if start else 1
        end -= CONTEXT if end < len(shown) else 1
        for is_fixed, part in groupby(shown[start:end], landmarks.__contains__):
            run = list(part)
            if not is_fixed and shown_size(run) >= WORTH:
                claim = source.get("claim") or shown_before(source, request, told)
                leave_out(run, span_in_file(run, place) + claim)


def shown_before(source: Showing, request: Request, told: set[str]) -> str:
    label = "this command" if source["command"] == request.checksum else f"`{source['label']}`"
    claim = "as shown before" if told == {label} else f"as shown before by {label}"
    told.add(label)
    return claim


def repeated_ends(lines: list[Line], showings: Sequence[Showing]) -> list[tuple[int, int, str]]:
    """The slices at the start and the end of a file's text that the reader has, with the label of
    the command that showed each."""
    keys, ends = keys_of(lines, [None] * len(lines)), []
    for start, end, source in repeated_runs(keys, current(showings)):
        if end - start >= RUN_IN_READ and (start == 0 or end == len(lines)):
            start += CONTEXT * (start > 0)
            end -= CONTEXT * (end < len(lines))
            ends += [(start, end, source["label"])] * (shown_size(lines[start:end]) >= WORTH)
    return ends


def current(showings: Sequence[Showing]) -> list[Showing]:
    """A reader takes a command's name to mean its last output, so lines that this lacked are out
    of date, even if the command prints them again."""
    found: list[Showing] = []
    latest: dict[str, Showing] = {}
    printed: dict[str, set[int]] = {}  # by the latest, for the labels that recur
    for showing in reversed(showings):
        if not (label := showing.get("label", "")) or label not in latest:
            latest[label] = showing
        else:
            if label not in printed:
                printed[label] = {*latest[label]["lines"], *latest[label]["spared"]}
            if not (standing := printed[label]).issuperset(lines := showing["lines"]):
                showing = showing | {"lines": [it if it in standing else -1 for it in lines]}
        found.append(showing)
    return found[::-1]


def is_landmark(line: Line) -> bool:
    return line.pinned or bool(line.heading or line.note)


def after_jumps(lines: list[Line], numbers: list[re.Match[str] | None]) -> Iterator[Line]:
    """The numbered lines whose number the reader could not work out from the line above."""
    for line, above, own in zip(lines[1:], numbers, numbers[1:], strict=False):
        if own and not (above and int(above[1]) + 1 == int(own[1])):
            yield line


def span_in_file(run: list[Line], place: tuple[str, int]) -> str:
    name, first = place
    return f"{name}:{first + run[0].number - 1}-{first + run[-1].number - 1}, " if name else ""


def leave_out(run: list[Line], note: str) -> None:
    for line in run:
        line.cut(Why.REPEAT)
        line.note = ""
    run[0].note = note


def seeds_of(keys: list[int]) -> Iterator[tuple[int, ...]]:
    return zip(*[keys[at:] for at in range(SEED)], strict=False)


def repeated_runs(keys: list[int], showings: list[Showing]) -> Iterator[tuple[int, int, Showing]]:
    seeds: dict[tuple[int, ...], list[tuple[Showing, int]]] = {}
    present, wanted = set(keys), set(seeds_of(keys))
    for showing in reversed(showings):
        old = showing["lines"]
        if len(old) < SEED or present.isdisjoint(old):
            continue
        for at in compress(count(), map(wanted.__contains__, seeds_of(old))):
            places = seeds.setdefault(seed := tuple(old[at : at + SEED]), [])
            places.append((showing, at))
            if len(places) == CANDIDATES:
                wanted.remove(seed)
    start = 0
    while start < len(keys):
        candidates = seeds.get(tuple(keys[start : start + SEED]), [])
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
    """Of a second run, show what is new, the names of what fails, and the verdict."""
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
