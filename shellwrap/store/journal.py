"""The masked results that each reader was given, for `recall --grep`. A line for each result."""

from __future__ import annotations

import os
import zlib

from shellwrap.store import folder
from shellwrap.store.ledger import fields_of, row_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

LAUNCH = "SHELLWRAP_LAUNCH"  # names one run of `wrap`, for clients whose commands have no session
FIELDS = 5


class Result:
    def __init__(self, kind: str, subject: str, text: str, cwd: str = "") -> None:
        self.kind = kind  # shell, read, search, or the name of any other tool
        self.subject = subject  # the command, path or pattern
        self.text = text  # the runs that it tells the reader to recall are searched with it
        self.cwd = cwd


def file_name(name: str) -> str:
    """Two names may share a file, so each line says whose it is."""
    return f"{zlib.crc32(os.fsencode(name)):08x}"


def add(reader: str, result: Result) -> None:
    """`reader` is a Reader's name. A journal that can't be written fails nothing."""
    if reader and result.text and (journals := folder.writable("journals")):
        fields = [reader, result.kind, result.subject, result.text, result.cwd]
        folder.append_line(os.path.join(journals, file_name(reader)), row_of(fields))


def rows(name: str, suffix: str = "") -> Iterator[list[str]]:
    for journals in folder.readable("journals"):
        try:
            with open(os.path.join(journals, file_name(name) + suffix), "rb") as file:
                yield from (row[1:] for row in map(fields_of, file) if row[:1] == [name])
        except OSError:
            continue


def results(reader: str) -> Iterator[Result]:
    return (Result(*row) for row in rows(reader) if len(row) == FIELDS - 1)


def link(launch: str, reader: str) -> None:
    """Say whose commands this launch is running now."""
    if linked(launch) != reader and (journals := folder.writable("journals")):
        path = os.path.join(journals, file_name(launch) + ".link")
        folder.append_line(path, row_of([launch, reader]))


def linked(launch: str) -> str:
    return "".join([[], *rows(launch, ".link")][-1])
