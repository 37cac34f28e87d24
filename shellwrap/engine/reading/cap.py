"""The size cap: which whole reads are too large to show."""

from __future__ import annotations

import os

from shellwrap.policy import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.config.settings import Config
    from shellwrap.policy.survey import Survey
    from shellwrap.request import Request

INSTRUCTION_FILES = ("agents.md", "claude.md", "claude.local.md", "gemini.md", "skill.md")
# An outline is followed by more calls, which cost more than a little extra text. With the default
# cap, a file within this margin still fits a client's 30,000 characters.
MARGIN = 1.2
FIRST_NUMBER = b"     1\t"  # as `cat -n` and `nl` print it


def is_oversized(name: str, size: int, config: Config) -> bool:
    is_instruction = os.path.basename(name).lower() in INSTRUCTION_FILES
    return size > config.max_file_size * MARGIN and not is_instruction


def numbering(output: bytes | bytearray) -> int:
    """The bytes of a read's output that are line numbers, and so not the file's."""
    return len(FIRST_NUMBER) * output.count(b"\n") if FIRST_NUMBER in output[:1000] else 0


def is_oversized_file(path: str, config: Config) -> bool:
    return is_oversized(path, files.size(path), config)


def may_apply(request: Request, survey: Survey) -> bool:
    """False only if the command's words rule out a whole read of an oversized file."""
    if request.full or request.reader.may_parse or request.cwd is None:
        return False
    sizes = survey.files.items()
    return survey.unsure or any(is_oversized(path, size, request.config) for path, size in sizes)
