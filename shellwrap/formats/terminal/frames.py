"""Tell a frame of a live display from text that was only in its way."""

from __future__ import annotations

import re

LONGEST = 300  # characters that are looked at
ALARM = re.compile(
    r"(?:^\W*(?:error|warn(?:ing)?|fatal|panic|traceback)\b"
    r"|(?:error|exception|warning|fatal)(?=[:\[])|(?-i:\b(?:ERROR|FATAL|WARN(?:ING)?)\b))"
    r"(?![:=]? *[\d.]+(?:[ ,]|$))",  # a count or a measure is no message
    re.IGNORECASE,
)
PROGRESS = re.compile(
    r"\d ?%|(?<![\w/])\d[\d.,]*\w{0,3} ?(?:/|of) ?\d[\d.,]*(?![\d/])|\w/s\b|\bETA\b"  # counts
    r"|\.\. *$|…|\b(?:waiting|running|pending|queued|loading)\W*$"
    r"|[\u2588-\u259f\u2800-\u28ff━◐◓◑◒]|[=#-]{2}>|\[[=#.> -]{3,}\]"  # bars and spinners
    r"|^ *[|/\\-] *$|^[|/\\] | [|/\\-]$",
    re.IGNORECASE,
)
RECORD = re.compile(r'\t|[^\d\s][,;|]\S|\d[,;|](?!\d{3}\b)\S|","')
LABELLED = re.compile(r"[,:] |[A-Za-z] \d|=|%\||\w/s\b")  # as a status line is, and no record
ACTIVITY = re.compile(r"\W*[A-Za-z]+ing\b")
NUMBER = re.compile(r"\d[\d.,:]*")


def form_of(text: str) -> tuple[str, ...]:
    return tuple(NUMBER.sub("0", text[:LONGEST]).split())


def is_alarm(text: str) -> bool:
    return bool(ALARM.search(text[:LONGEST]))


def is_alike(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Two forms with the same label, or that share half their words."""
    if not (one and other):
        return False
    has_label = one[0] == other[0] and one[0].endswith(":")
    return has_label or 2 * len({*one} & {*other}) >= max(len({*one}), len({*other}))


class Judge:
    def __init__(self) -> None:
        self.known: set[tuple[str, ...]] = set()  # the rows of the frame before

    def is_replaced(self, old: str, new: str, is_display: bool) -> bool:
        """Whether an unfinished line was a frame, now that `new` is printed over it. Outside a
        display, a carriage return may be a stray one, or a file's line ending."""
        if old == new or old.isspace():
            return True
        if is_alarm(old):
            return False
        if not new.strip():
            return True
        if RECORD.search(old[:LONGEST]) and not LABELLED.search(old[:LONGEST]):
            return False
        is_padded = len(new) >= len(old) and new.endswith("  ")
        if (
            is_display
            or is_padded
            or form_of(old) == form_of(new)
            or PROGRESS.search(old[:LONGEST])
        ):
            return True
        return bool(ACTIVITY.match(old)) and (bool(ACTIVITY.match(new)) or len(old.split()) < 3)

    def is_edit(self, old: str, new: str) -> bool:
        """Whether `new` rewrites only the first field of `old`, such as a counter."""
        start, rest = old[: len(new)], old[len(new) :]
        is_box = start[:1] + start[-1:] == new[:1] + new[-1:] == "[]"
        is_spinner = len(new) == 1 and not new.isalnum() and not start.isalnum()
        return rest.startswith(" ") and (is_box or is_spinner or form_of(start) == form_of(new))

    def strays(self, erased: list[str], drawn: list[str]) -> list[str]:
        """The erased rows that are like none of the frames before and after."""
        forms, self.known = self.known | set(map(form_of, drawn)), set()
        found = []
        for row in erased:
            form = form_of(row)
            if is_alarm(row):
                is_frame = row.strip() in map(str.strip, drawn)
            else:
                is_frame = form in forms or bool(PROGRESS.search(row[:LONGEST]))
                is_frame = is_frame or any(is_alike(form, other) for other in forms)
            if is_frame:
                self.known.add(form)
            else:
                found.append(row)
        return found
