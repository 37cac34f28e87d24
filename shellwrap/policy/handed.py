"""Of a denied file that a program is handed, not only the secrets must stay unseen."""

from __future__ import annotations

import os

from shellwrap.policy import files
from shellwrap.policy.secrets import MAX_SOURCE
from shellwrap.policy.values import NAMED, Secret
from shellwrap.shell.words import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellwrap.policy.survey import Survey

MIN_LINE = 12  # characters; a shorter line is too common to mask
MAX_SCRIPTS, MAX_SCRIPT = 10, 64 * 1024  # files of a command, and bytes of each


def lines_of(path: str) -> list[Secret]:
    data = files.start(path, MAX_SOURCE)
    if files.is_dotenv(os.path.realpath(path)) or b"\0" in data:
        return []
    lines = {line.strip() for line in os.fsdecode(data).removeprefix("\ufeff").splitlines()}
    lines = {line for line in lines if len(line) >= MIN_LINE and line[:5] != "-----"}
    return [Secret(line, os.path.basename(path), NAMED) for line in sorted(lines)]


def spelt_in_scripts(found: Survey) -> Iterator[str]:
    """The denied files whose paths stand in the files that the command names."""
    rules = found.rules
    for script in list(found.files)[:MAX_SCRIPTS]:
        text = os.fsdecode(files.start(script, MAX_SCRIPT))
        for word in set(words(text.replace(",", " ").replace("=", " "))):
            for folder in {found.folders[0], os.path.dirname(script)} if "." in word else ():
                path = os.path.normpath(os.path.join(folder, word))
                if rules.mentioned(word) and files.regular(path) and rules.denial(path):
                    yield path
