"""See which files a command has created, for `allow` to leave them readable."""

from __future__ import annotations

import os

from shellwrap.formats.diff import header_paths
from shellwrap.policy import created, files
from shellwrap.shell.programs import COPIERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.policy.survey import Survey

MAX_WATCHED = 40  # folders
MAX_COMPARED, MAX_PATCH = 64 * 1024, 4 * 1024**2  # bytes


class Births:
    """A stage that changes no output. It sees what is new, at the end, in the folders at hand."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        rules = survey.rules
        named = [os.path.join(at, it) for at in survey.folders for it in survey.pieces if "/" in it]
        folders = [rules.project, *survey.folders, *survey.named_folders]
        folders += filter(os.path.isdir, map(os.path.dirname, named))
        folders = list(dict.fromkeys(map(rules.real, folders)))[:MAX_WATCHED]
        self.names = {it: set(files.names_in(it)) for it in folders}
        self.forbidden = [path for path in survey.files if rules.verdict(path).forbidden]
        self.copies = bool(self.forbidden and survey.programs & COPIERS) and self.may_copy([])

    def may_copy(self, new: list[str]) -> bool:
        from shellwrap.policy.copies import may_copy  # noqa: PLC0415 - tree-sitter

        return may_copy(self.survey, new)

    def is_clean_patch(self, path: str) -> bool:
        """Whether git has written it, and of files that may all be read."""
        is_patch = path.endswith((".diff", ".patch")) and "git" in self.survey.programs
        if not (is_patch and 0 <= files.size(path) < MAX_PATCH):
            return False
        text, rules = files.start(path, MAX_PATCH), self.survey.rules
        headers = [line for line in text.split(b"\n") if line.startswith(b"diff --git ")]
        names = [os.fsdecode(name) for line in headers for name in header_paths(line)]
        root = rules.repository(self.survey.folders[0])
        is_allowed = not any(rules.verdict(os.path.join(root, it)).forbidden for it in names)
        return is_allowed and bool(names or not text)

    def feed(self, data: bytes) -> bytes:
        return data

    def flush(self) -> bytes:
        before, self.names = self.names, {}
        new = [
            os.path.join(at, name)
            for at, names in before.items()
            for name in files.names_in(at)
            if name not in names
        ]
        rules = self.survey.rules
        if new and (self.copies or self.may_copy(new)):
            known = rules.created()
            new = [it for it in new if known.get(it) == created.UNBORN or self.is_clean_patch(it)]
        if new:
            originals = {files.start(path, MAX_COMPARED) for path in self.forbidden} - {b""}
            new = [path for path in new if files.start(path, MAX_COMPARED) not in originals]
            created.note(rules.project, new)
        return b""
