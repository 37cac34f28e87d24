"""What init has set up, and what undo needs to restore each file exactly."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from shellwrap.clients.reader import FOLDER
from shellwrap.clients.setup.edits import Edit, read


def location() -> Path:
    return Path(FOLDER).expanduser() / "installs.json"


def digest(text: str | None) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()


@dataclass
class Record:
    installs: list[list[str]] = field(default_factory=list)  # client, and project or ""
    # By path: the digest of what we wrote, and the text before (None: there was no file).
    originals: dict[str, list[str | None]] = field(default_factory=dict)
    bash_env: str = ""  # the one that Codex's commands had before

    @classmethod
    def load(cls) -> Record:
        try:
            return cls(**json.loads(read(location()) or "{}"))
        except (ValueError, TypeError):  # undo then takes out our entries one by one
            return cls()

    def __str__(self) -> str:
        return json.dumps(asdict(self), indent=1)

    def original(self, edit: Edit, text: str | None) -> str | None:
        """The file without our edit."""
        written, before = self.originals.get(str(edit.path), [None, None])
        if written == digest(text):
            return before
        if text is None:
            return None
        rest = edit.apply(edit.remove, text)
        return None if text and not rest else rest

    def note(self, edit: Edit, old: str | None, new: str) -> None:
        """Settings may hold secrets, so keep a copy only if removing our edit would differ."""
        before = self.original(edit, old)
        self.originals.pop(str(edit.path), None)
        if self.original(edit, new) != before:
            self.originals[str(edit.path)] = [digest(new), before]
