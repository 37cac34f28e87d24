"""Two skills that look for code that need not exist. All four clients read the same format."""

from __future__ import annotations

from pathlib import Path

from shellwrap.clients.setup.edits import Edit, file_edit
from shellwrap.clients.setup.plan import script

NAMES = ("review-excess", "audit-excess")
FILE = "SKILL.md"
MARK = "<!-- Written by `shellwrap init --skills`. -->"


def edits(folder: Path, wanted: bool) -> list[Edit]:
    ending = f"{script('excess-checks.md')}\n{MARK}"
    texts = {name: script(f"{name}.md").replace("@CHECKS@", ending) for name in NAMES}
    return [file_edit(folder / name / FILE, "skill", texts[name], MARK, wanted) for name in NAMES]
