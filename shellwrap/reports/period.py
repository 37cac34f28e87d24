"""Read the value of --since."""

from __future__ import annotations

import re
import time
from datetime import datetime

from shellwrap.errors import ShellwrapError

SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def start(since: str | None) -> float:
    """The time that an age or a local date stands for; 0 for all time."""
    value = "all" if since is None else since.strip().lower()
    if value == "all":
        return 0
    if age := re.fullmatch(r"(\d{1,9})\s*([mhdw])", value):
        return max(time.time() - int(age[1]) * SECONDS[age[2]], 0)
    try:
        return max(datetime.fromisoformat(value.upper()).timestamp(), 0)
    except (ValueError, OverflowError):
        raise ShellwrapError(
            f"--since takes an age such as 12h, 7d or 4w, a date such as 2026-03-01, or all; "
            f"not {since!r}"
        ) from None
