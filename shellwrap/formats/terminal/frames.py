"""Tell a frame of a live display from text that was only in its way. In doubt, it is text."""

from __future__ import annotations

import re

LONGEST = 300  # characters that are looked at
ALARM = re.compile(
    r"(?:^\W*(?:error|warn(?:ing)?|fatal|panic|traceback)\b"
    r"|(?:error|exception|warning|fatal)(?=[:\[])|(?-i:\b(?:ERROR|FATAL|WARN(?:ING)?)\b)"
    r"|(?<!\d )(?<![\w/.-])(?:failed|refused|denied|timed out|not found)(?![\w/-]|\.\w)"
    r"|cannot |can't |could not |unable to |no such )"
    r"(?![:=]? *[\d.]+(?:[ ,]|$))",  # a count or a measure is no message
    re.IGNORECASE,
)
SHARE = r"\d ?%|(?<![\w/])\d[\d.,]*\w{0,3} ?(?:/|of) ?\d[\d.,]*(?![\d/])"  # as data has too
MOTION = re.compile(
    r"\w/s\b|\bETA\b|\.\. *$|…|\b(?:waiting|running|pending|queued|loading)\W*$"
    r"|[\u2588-\u259f\u2800-\u28ff━◐◓◑◒]|[=#-]{2}>|\[[=#.> -]{3,}\]"  # bars and spinners
    r"|^ *[|/\\-] *$|^[|/\\-] | [|/\\-]$",
    re.IGNORECASE,
)
PROGRESS = re.compile(f"{SHARE}|{MOTION.pattern}", re.IGNORECASE)
COUNTER = re.compile(
    r"[a-z][:=] *\d|\d ?(?:s|sec|[kmg]i?b)\b|ing\b|\b(?:step|epoch|iter\w*|batch|frame"
    r"|progress|count|tick|done|left|elapsed|processed|received|attempt)\b",
    re.IGNORECASE,
)
ACTIVITY = re.compile(r"\W*[A-Za-z]+ing\b")
OUTCOME = re.compile(r"(?i)\W*(?:done|ok|ready|finished|complete|success)")
RECORD = re.compile(r'\t|[^\d\s][,;|]\S|\d[,;|](?!\d{3}\b)\S|","')
LABELLED = re.compile(r"[,:] |[A-Za-z] \d|=|%\||\w/s\b")  # as a status line is, and no record
DATED = re.compile(r"\W?\d{4}-\d\d-\d\d")
CONTINUES = tuple("'\"’:,;)]")  # a sentence, after a value that ended in a carriage return
NUMBER = re.compile(r"\d[\d.,:]*")
WORD = re.compile(r"[^\W\d]{2,}")

Form = tuple[str, ...]


def form_of(text: str) -> Form:
    return tuple(NUMBER.sub("0", text[:LONGEST]).split())


def is_alike(one: Form, other: Form) -> bool:
    """Two forms with the same label, or that share half their words."""
    if not (one and other):
        return False
    has_label = one[0] == other[0] and one[0].endswith(":")
    return has_label or 2 * len({*one} & {*other}) >= max(len({*one}), len({*other}))


def is_next_frame(old: str, new: str) -> bool:
    """With only a bare carriage return between them, as two lines of a file may have."""
    if MOTION.search(old):
        return True
    form, next_form = form_of(old), form_of(new)
    is_padded = len(new) >= len(old) and new.endswith("  ")
    is_sequel = form[:1] == next_form[:1] or bool(OUTCOME.match(new))
    if PROGRESS.search(old):
        return is_sequel or bool(COUNTER.search(old))
    if form == next_form or is_padded:
        return bool(COUNTER.search(old)) and not DATED.match(old)
    return is_sequel and bool(ACTIVITY.match(old))


class Judge:
    def __init__(self) -> None:
        self.known: set[Form] = set()  # the rows of the frame before
        self.last_alarm: list[str] = []
        self.meter: Form = ()  # the frame that was last replaced, if it showed progress

    def is_alarm(self, text: str) -> bool:
        """One that a progress line repeats counts once."""
        if not ALARM.search(text):
            return False
        last, self.last_alarm = self.last_alarm, WORD.findall(text)
        return not (last == self.last_alarm and PROGRESS.search(text))

    def is_replaced(self, old: str, new: str, is_display: bool) -> bool:
        """Whether an unfinished line was a frame, now that `new` is printed over it. Outside a
        display, a carriage return may be a stray one, or a file's line ending."""
        old = old[:LONGEST]
        if self.is_alarm(old):
            return False
        if not old.strip():
            return True
        if self.interrupts_meter(old):
            return False
        if not new.strip():
            return True
        if RECORD.search(old) and not LABELLED.search(old):
            return False
        if is_display:
            return True
        if new.startswith(CONTINUES) and new[0] != old[0]:
            return False
        return is_next_frame(old, new)

    def interrupts_meter(self, text: str) -> bool:
        """Whether it follows a frame of progress, and is nothing like one."""
        before, form = self.meter, form_of(text)
        self.meter = form if PROGRESS.search(text) else ()
        return bool(before) and not (self.meter or ACTIVITY.match(text) or is_alike(before, form))

    def is_edit(self, old: str, new: str) -> bool:
        """Whether `new` rewrites only the first field of `old`, such as a counter."""
        start, rest = old[: len(new)], old[len(new) :]
        if not rest.startswith(" ") or ALARM.search(old[:LONGEST]):
            return False
        is_box = start[:1] + start[-1:] == new[:1] + new[-1:] == "[]"
        is_spinner = len(new) == 1 and not new.isalnum() and not start.isalnum()
        return is_box or is_spinner or (form_of(start) == form_of(new) and not WORD.search(new))

    def strays(self, above: str, erased: list[str], drawn: list[str]) -> list[str]:
        """The erased rows that are like none of the frames before and after. Where a line has
        pushed the display down, leaving its old first row `above`, only equal forms count."""
        new = [form for form in map(form_of, drawn) if form]
        has_slipped = len(new) == len(erased) and form_of(above) == new[0] != form_of(erased[0])
        has_slipped &= form_of(erased[0]) in new or form_of(above) in self.known
        forms, self.known = self.known.union(new), set()
        found = []
        for row in erased:
            form = form_of(row)
            if self.is_alarm(row[:LONGEST]):
                is_frame = row.strip() in map(str.strip, drawn)
            elif form in forms or has_slipped:
                is_frame = form in forms
            else:
                is_frame = bool(PROGRESS.search(row[:LONGEST]))
                is_frame = is_frame or any(is_alike(form, other) for other in forms)
            if is_frame:
                self.known.add(form)
            else:
                found.append(row)
        return found
