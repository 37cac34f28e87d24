"""One line for each command: what it printed and what was shown. A file for each UTC day."""

from __future__ import annotations

import codecs
import os
import time

from shellwrap.store import bounds, folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

SUFFIX = ".tsv"
COMMAND_LIMIT = 500  # characters
ESCAPES = codecs.lookup("unicode_escape").name  # loaded now, while the command still runs


class Entry:
    """Counts are estimated tokens. `raw` is what the client would have sent, after its own cap."""

    def __init__(
        self,
        kind: str,
        command: str,
        *,
        project: str = "",
        reader: str = "",
        profile: str = "",
        run_id: str = "",
        exit_code: int = 0,
        raw: int = 0,
        shown: int = 0,
        checksum: int = 0,
        at: float | None = None,
    ) -> None:
        self.kind = kind  # run, recall or refusal
        self.command = command  # already masked
        self.project = project
        self.reader = reader
        self.profile = profile  # empty if no tool profile matched
        self.run_id = run_id  # empty if nothing was left out
        self.exit_code = exit_code
        self.raw = raw
        self.shown = shown
        self.checksum = checksum  # of the output without its digits: equal for an unchanged re-run
        self.at = time.time() if at is None else at


def record(entry: Entry) -> None:
    texts = [entry.kind, entry.command[:COMMAND_LIMIT], entry.project, entry.reader]
    texts += [entry.profile, entry.run_id]
    numbers = [entry.exit_code, entry.raw, entry.shown, entry.checksum, int(entry.at * 1000)]
    append(row_of([*texts, *(f"{number:d}" for number in numbers)]), entry.at)


def row_of(fields: list[str]) -> bytes:
    return b"\t".join(field.encode(ESCAPES) for field in fields) + b"\t."


def fields_of(row: bytes) -> list[str]:
    """A damaged row has too few."""
    try:
        return [field.decode(ESCAPES) for field in row.split(b"\t")[:-1]]
    except ValueError:
        return []


def name_of(at: float, suffix: str = SUFFIX) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(at)) + suffix


def append(line: bytes, at: float, suffix: str = SUFFIX) -> None:
    """A ledger that can't be written never fails a command."""
    ledger = folder.writable("ledger")
    if not ledger:
        return
    folder.append_line(os.path.join(ledger, name_of(at, suffix)), line)
    bounds.prune_sometimes(os.path.dirname(ledger))


def entries(since: float = 0) -> Iterator[Entry]:
    """Entries from `since` on, a day at a time. Damaged lines are skipped."""
    return (entry for line in lines(since) if (entry := parse(line)) and entry.at >= since)


def lines(since: float, suffix: str = SUFFIX) -> Iterator[bytes]:
    first = name_of(since, "")
    days = [
        (name, os.path.join(ledger, name))
        for ledger in folder.readable("ledger")
        for name in folder.names_in(ledger)
        if name.endswith(suffix) and name >= first
    ]
    for _, path in sorted(days):
        try:
            with open(path, "rb") as file:
                yield from file
        except OSError:
            continue  # pruned meanwhile, or damaged


def parse(line: bytes) -> Entry | None:
    try:
        kind, command, project, reader, profile, run_id, *numbers = fields_of(line)
        exit_code, raw, shown, checksum, milliseconds = map(int, numbers)
    except ValueError:
        return None
    return Entry(
        kind,
        command,
        project=project,
        reader=reader,
        profile=profile,
        run_id=run_id,
        exit_code=exit_code,
        raw=raw,
        shown=shown,
        checksum=checksum,
        at=milliseconds / 1000,
    )
