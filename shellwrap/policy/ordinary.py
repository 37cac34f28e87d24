"""Tell where a weak secret is ordinary text: a file's name, or in a line of an allowed file."""

from __future__ import annotations

import os

from shellwrap.policy import files
from shellwrap.policy.finder import AROUND_VALUE
from shellwrap.policy.secrets import MAX_SOURCE
from shellwrap.shell.programs import having

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from shellwrap.policy.survey import Survey
    from shellwrap.policy.values import Secret

MAX_NAMED = 200  # files of a command that are read for their lines


class Ordinary:
    def __init__(self, survey: Survey, sources: Container[str]) -> None:
        """`sources` are the files that the secrets came from."""
        self.survey = survey
        self.sources = sources
        self.lines: dict[bytes, list[bytes]] = {}  # of the named files, that hold each word
        self.is_sweep = survey.sweeps_namelessly()
        self.lists = bool(survey.programs & {*having("lists"), "status", "ls-files"})
        self.has_diffs = any({"diff", "show", "-p"} & {*step} for step in survey.git_steps())

    def holds(self, secret: Secret, line: bytes) -> bool:
        word = os.fsencode(secret)
        is_alone = line.strip(AROUND_VALUE) == word
        if self.survey.only_reads and self.is_sweep and not is_alone:
            # Only a denied file's own line is at stake.
            return b"=" not in line.replace(b" = ", b"") or line.lstrip().startswith(b"- ")
        is_in_diff = self.has_diffs and not self.is_sweep and line.startswith((b"+", b"-", b" "))
        is_in_file = any(map(line.__contains__, self.named_lines(word)))
        return is_in_diff or is_in_file or self.is_hit(line) or self.is_listed(secret, line)

    def named_lines(self, word: bytes) -> list[bytes]:
        if word not in self.lines:
            paths = [path for path in self.survey.files if path not in self.sources][:MAX_NAMED]
            texts = [files.start(path, MAX_SOURCE) for path in paths]
            lines = [it.strip() for text in texts if word in text for it in text.splitlines()]
            self.lines[word] = [it for it in lines if word in it and it != word]
        return self.lines[word]

    def is_hit(self, line: bytes) -> bool:
        """A search's line, after the name of an allowed file."""
        name, colon, _ = line.partition(b":")
        paths = self.paths(name) if colon and self.survey.searches else []
        return any(os.path.isfile(path) and path not in self.sources for path in paths)

    def is_listed(self, secret: Secret, line: bytes) -> bool:
        is_set = b"=" in line or os.fsencode(secret.key).lower() in line.lower()
        is_name = self.lists and not is_set and secret.key not in self.survey.command
        return is_name and any(map(files.status, self.paths(os.fsencode(secret))))

    def paths(self, name: bytes) -> list[str]:
        folders = self.survey.folders + self.survey.named_folders
        return [os.path.normpath(os.path.join(it, os.fsdecode(name))) for it in folders]
