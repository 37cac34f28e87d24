"""Of a denied file that a program is handed, not only the secrets must stay unseen."""

from __future__ import annotations

import os

from shellwrap.policy import files
from shellwrap.policy.secrets import MAX_SOURCE
from shellwrap.policy.values import NAMED, Secret
from shellwrap.shell.words import script_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellwrap.policy.survey import Survey

MIN_LINE = 12  # characters; a shorter line is too common to mask
MAX_SHARING = 40  # files
MAX_SCRIPTS, MAX_SCRIPT = 10, 64 * 1024  # files of a command, and bytes of each


def secrets_of(paths: list[str], allowed: set[str]) -> list[Secret]:
    """Their lines, less those that an allowed file at hand has too."""
    shared = {line for path in sorted(allowed)[:MAX_SHARING] for line in lines_of(path)}
    paths = [path for path in paths if not files.is_dotenv(os.path.realpath(path))]
    lines = ((line, path) for path in paths for line in sorted(lines_of(path) - shared))
    return [Secret(line, os.path.basename(path), NAMED) for line, path in lines]


def lines_of(path: str) -> set[str]:
    data = files.start(path, MAX_SOURCE)
    lines = {line.strip() for line in os.fsdecode(data).removeprefix("\ufeff").splitlines()}
    lines = {line for line in lines if len(line) >= MIN_LINE and line[:5] != "-----"}
    return set() if b"\0" in data else lines


def spelt_in_scripts(found: Survey) -> Iterator[str]:
    """The files whose paths stand in the files that the command names."""
    for script in list(found.files)[:MAX_SCRIPTS]:
        text = os.fsdecode(files.start(script, MAX_SCRIPT))
        spelt = {it for it in script_words(text) if "." in it}
        if any(map(found.rules.mentioned, spelt)):
            for folder in {found.folders[0], os.path.dirname(script)}:
                paths = (os.path.normpath(os.path.join(folder, word)) for word in spelt)
                yield from filter(files.regular, paths)
