"""What init has set up, and what undo needs to restore each file exactly."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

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
    # By option and path: the value that we set, and the user's.
    replaced: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def load(cls) -> Record:
        try:
            return cls(**json.loads(read(location()) or "{}"))
        except (ValueError, TypeError):  # undo then takes out our entries one by one
            return cls()

    def __str__(self) -> str:
        in_use = {name: values for name, values in self.replaced.items() if values}
        return json.dumps(asdict(self) | {"replaced": in_use}, indent=1)

    def original(self, edit: Edit, text: str | None) -> str | None:
        """The file without our edit."""
        written, before = self.originals.get(str(edit.path), [None, None])
        if written == digest(text):
            return before
        if text is None:
            return None
        rest = edit.apply(edit.remove, text)
        return None if text and not rest else rest

    def edited(self, edit: Edit, old: str | None) -> str:
        """Settings may hold secrets, so keep a copy only if removing our edit would differ."""
        before = self.original(edit, old)
        if (new := edit.apply(edit.add, old)) != old:
            self.originals.pop(str(edit.path), None)
            if self.original(edit, new) != before:
                self.originals[str(edit.path)] = [digest(new), before]
        return new

    def forget(self, edit: Edit) -> None:
        self.originals.pop(str(edit.path), None)
        for name, values in self.replaced.items():
            if name.partition(" ")[2] == str(edit.path):
                values.clear()
