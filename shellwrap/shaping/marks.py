"""Tell what a line is from conventions that many tools share."""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache

from shellwrap.shaping import forms


class Mark(Enum):
    BLANK = "blank line or ruler"
    PASS = "passing test"
    PROGRESS = "progress"
    LIBRARY = "library frame"
    FRAME = "place in the project"
    FUNCTION = "function of the frame below"
    SOURCE = "source excerpt"
    POINTED = "source line at fault"
    NOTE = "note on a diagnostic"
    VERDICT = "verdict"
    TITLE = "failed test"
    ERROR = "error"
    TROUBLE = "mentions a failure"
    FINDING = "diagnostic"
    WARNING = "warning"
    PLAIN = "text"


LONGEST = 400  # characters of a line that patterns see, which bounds their time

READY = re.compile(
    r"\b(?:ready|listening|serving|started|running (?:on|at)|watching|waiting for|compiled)\b"
    r"|\bpress \w|localhost:\d|\d\.\d+:\d|\bport \d"
)
ALARM = re.compile(r"(?:error|exception|\bfatal|\bpanic|\btraceback|\bfail(?:ed|ure)?)\b(?![/_-])")
WORD = re.compile(r"\w")


@lru_cache(4096)  # a failed run is selected twice if the repository has settings
def mark(body: str) -> Mark:
    """`body` is a line without its prefix, at most LONGEST characters."""
    if not WORD.search(body):
        return Mark.SOURCE if "^" in body else Mark.PASS if forms.PASS.match(body) else Mark.BLANK
    if nested := forms.NESTED.match(body):
        body = body[nested.end() :]
    if forms.POINTED.match(body):
        return Mark.POINTED
    if forms.SOURCE.match(body):
        return Mark.SOURCE
    if forms.FRAME.match(body):
        return Mark.LIBRARY if forms.LIBRARY.search(body) else Mark.FRAME
    if forms.NOTE.match(body):
        return Mark.LIBRARY if forms.LIBRARY.search(body.partition(" ")[0]) else Mark.NOTE
    located = forms.FINDING.match(body)
    if forms.PASS.match(body):
        return Mark.PASS
    if not located and forms.VERDICT.match(body) and not body.startswith("E "):
        return Mark.VERDICT
    if forms.TITLE.match(body):
        return Mark.TITLE
    lower = body.lower()
    warning, error = forms.WARNING.search(lower), forms.ERROR.search(body)
    if error and not (warning and warning.end() < error.start()):
        return Mark.ERROR
    if warning:
        return Mark.WARNING
    if located:
        return Mark.LIBRARY if forms.LIBRARY.search(located[0]) else Mark.FINDING
    if forms.TROUBLE.search(lower):
        return Mark.TROUBLE
    return Mark.PROGRESS if forms.PROGRESS.match(body) else Mark.PLAIN


def shorten(text: str) -> str:
    """The two ends of a long line, where tools put its status."""
    return text if len(text) <= LONGEST else text[: LONGEST - 80] + text[-80:]


def focus(text: str) -> int:
    """Where a long line speaks of trouble, or 0."""
    found = forms.TROUBLE.search(text[:200_000].lower())
    return found.start() if found else 0
