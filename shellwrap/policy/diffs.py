"""Hide the diff of a forbidden file."""

from __future__ import annotations

import os

from shellwrap.formats import diff
from shellwrap.policy import files, keyfiles
from shellwrap.policy.wording import hidden_note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.policy.rules import Verdict


class HiddenDiff:
    """Its headers stay, and a dotenv file's keys."""

    def __init__(self, header: bytes, name: bytes, verdict: Verdict, by_word: bool) -> None:
        self.diff = diff.FileDiff(header, by_word)
        self.has_keys = verdict.kind == "deny" and files.is_dotenv(verdict.path) and not by_word
        self.note = os.fsencode(hidden_note(verdict, os.fsdecode(name), self.has_keys))

    def judge(self, line: bytes) -> bytes | None:
        """What to show for a line, or None if it is no longer this file's."""
        margin = self.diff.margin
        match self.diff.role_of(line):
            case diff.OUTSIDE:
                return None
            case diff.HEADER:
                return line
            case diff.HUNK:
                return self.noted(line[: line.find(b"@@", margin + 3) + 2].rstrip() + b"\n")
            case diff.REMARK:
                return b""
        text = line[margin + 1 : margin + 4096].lstrip(b"+-")
        setting = keyfiles.masked_line(text) if self.has_keys else b""
        return self.noted(b"") + (line[: margin + 1] + setting if setting else b"")

    def noted(self, shown: bytes) -> bytes:
        note, self.note = self.note, b""
        return shown + note
