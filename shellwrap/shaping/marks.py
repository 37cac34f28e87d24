"""Tell what a line is from its form."""

from __future__ import annotations

from enum import Enum

from shellwrap import lazy
from shellwrap.shaping.forms import TROUBLE, WARNING, Forms


class Mark(Enum):
    BLANK = "blank line or ruler"
    PASS = "passing test"
    START = "start of a test"
    PROGRESS = "progress, legend or banner"
    LIBRARY = "library frame"
    FRAME = "place in the project"
    FUNCTION = "function of the frame below"
    SOURCE = "source excerpt"
    POINTED = "source line at fault"
    NOTE = "note on a diagnostic"
    SECTION = "start of a report's next part"
    VERDICT = "verdict"
    TITLE = "failed test"
    MESSAGE = "message of a failed test"
    ERROR = "error"
    TROUBLE = "mentions a failure"
    FINDING = "diagnostic"
    WARNING = "warning"
    REMARK = "paragraph on a place in the project"
    PLAIN = "text"

    __hash__ = object.__hash__  # an enum's own is written in Python, and every line needs it


ATTACHED = (Mark.FUNCTION, Mark.FRAME, Mark.LIBRARY, Mark.SOURCE, Mark.POINTED, Mark.NOTE)
LONGEST = 400  # characters of a line that patterns see, which bounds their time

READY = lazy.pattern(
    r"\b(?:ready|listening|serving|started|running (?:on|at)|watching|waiting for|compiled)\b"
    r"|\bpress \w|localhost:\d|\d\.\d+:\d|\bport \d"
)
WORD = lazy.pattern(r"\w")
# The first of these forms that a line has decides.
CERTAIN = (
    *(("drop", Mark.PROGRESS), ("message", Mark.MESSAGE), ("pointed", Mark.POINTED)),
    *(("passed", Mark.PASS), ("started", Mark.START), ("source", Mark.SOURCE)),
)


def mark(body: str, forms: Forms) -> Mark:
    """`body` is a line without its prefix, at most LONGEST characters."""
    for key, certain in CERTAIN:
        if forms[key](body):
            return certain
    if not WORD.search(body):
        return Mark.SOURCE if "^" in body or " ~" in body else Mark.BLANK
    if forms["frame"](body):
        return Mark.LIBRARY if forms["library"](body) else Mark.FRAME
    if forms["note"](body):
        return Mark.LIBRARY if forms["library"](body.partition(" ")[0]) else Mark.NOTE
    located = forms["finding"](body)
    if not located and forms["verdict"](body):
        return Mark.VERDICT
    if forms["title"](body):
        return Mark.TITLE
    if forms["section"](body):
        return Mark.SECTION
    lower = body.lower()
    warning = ("warn" in lower or "deprec" in lower or "⚠" in lower) and WARNING.search(lower)
    if (error := forms["error"](body)) and not (warning and warning.end() < error.start()):
        return Mark.ERROR
    if warning:
        return Mark.WARNING
    if located:
        return Mark.FINDING
    if TROUBLE.search(lower):
        return Mark.TROUBLE
    return Mark.PROGRESS if forms["progress"](body) else Mark.PLAIN


def both_ends(text: str) -> str:
    """Of a long line, where tools put its status."""
    return text if len(text) <= LONGEST else text[: LONGEST - 80] + text[-80:]


def focus(text: str) -> int:
    """Where a long line speaks of trouble, or 0."""
    found = TROUBLE.search(text[:200_000].lower())
    return found.start() if found else 0
