"""OpenCode. Our plugin knows each call's session, and renames its context when it is cut."""

from __future__ import annotations

import os

from shellwrap.clients.reader import Caller
from shellwrap.request import Reader

READER = "SHELLWRAP_READER"  # SESSION,CONTEXT,MAX_BYTES,MAX_LINES
CAP = 50 * 1024
LINE_CAP = 2_000
FRAMING = 100


def call() -> Caller:
    session, context, size, lines = [*os.environ.get(READER, "").split(","), "", "", ""][:4]
    reader = Reader(
        client="opencode",
        cap=(int(size) if size.isdecimal() else CAP) - FRAMING,
        line_cap=max((int(lines) if lines.isdecimal() else LINE_CAP) - 5, 1),
        name=session and f"opencode {session}",
        hides_exit_code=True,
    )
    return Caller(reader, context)
