"""What git says of a project."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path


def git(project: Path, *arguments: str) -> str:
    """What git answers; nothing outside a repository."""
    if not shutil.which("git"):
        return ""
    done = subprocess.run(["git", "-C", project, *arguments], capture_output=True)
    return os.fsdecode(done.stdout).removesuffix("\n")


def checkouts(project: Path) -> list[Path]:
    """The project, after its main checkout if it is a linked worktree."""
    is_linked = (project / ".git").is_file()
    shared = Path(git(project, "rev-parse", "--git-common-dir") if is_linked else "")
    return [(project / shared).resolve().parent, project] if shared.name == ".git" else [project]
