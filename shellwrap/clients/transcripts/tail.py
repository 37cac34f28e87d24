"""Look up a few facts at the end of a Claude Code transcript, parsing only the lines with them."""

from __future__ import annotations

import os

from shellwrap.clients.transcripts import fields
from shellwrap.clients.transcripts.fields import Row, count, table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

SIZE = 1024**2  # bytes
LONGEST = 3  # lines; a line may be long for an image, or for a copy of its result


def last_lines(path: str, size: int) -> tuple[list[bytes], bool]:
    """The file's last lines, and whether they are all of it."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                start = file.seek(max(os.path.getsize(path) - size, 0))
                return file.read(size).split(b"\n")[bool(start) :], not start
    except OSError:
        pass
    return [], True


def rows(lines: Iterable[bytes], mark: bytes) -> Iterator[Row]:
    """The main agent's lines that hold `mark`."""
    found = (fields.parse(line) for line in lines if mark in line)
    return (row for row in found if not fields.subagent(row))


class Tail:
    """What came since the last compaction, latest first."""

    def __init__(self, path: str) -> None:
        self.lines: list[bytes] = []
        for line in reversed(last_lines(path, SIZE)[0]):
            if any(map(fields.is_compaction, rows([line], b'"compact_boundary"'))):
                break
            self.lines.append(line)

    def replies(self) -> Iterator[tuple[Row, Row]]:
        """Each line of a billed reply, with its message."""
        for row in rows(self.lines, b'"usage"'):
            message = table(row.get("message"))
            if any(map(count, table(message.get("usage")).values())):
                yield row, message

    def last_reply(self) -> Row:
        return next((message for _, message in self.replies()), {})

    def last_reply_time(self) -> float:
        return next((fields.moment(row) for row, _ in self.replies()), 0)

    def caches_for_an_hour(self) -> bool:
        """By the latest reply that wrote to the cache."""
        usages = (table(message.get("usage")) for _, message in self.replies())
        usage = next((one for one in usages if one.get("cache_creation_input_tokens")), {})
        return bool(table(usage.get("cache_creation")).get("ephemeral_1h_input_tokens"))

    def longest_results(self) -> Iterator[tuple[str, str]]:
        """Each with its call's id."""
        found = rows(sorted(self.lines, key=len, reverse=True), b'"tool_result"')
        for _, row in zip(range(LONGEST), found, strict=False):
            for block in fields.of_type("tool_result", table(row.get("message"))):
                yield text(block.get("tool_use_id")), "\n".join(fields.texts(block.get("content")))

    def call(self, name: str) -> tuple[str, str]:
        """Its tool and subject, with paths from the working folder."""
        for row in rows(self.lines, f'"{name}"'.encode()):
            for block in fields.of_type("tool_use", table(row.get("message"))):
                if block.get("id") == name:
                    subject = fields.subject(table(block.get("input")))
                    return text(block.get("name")), subject.removeprefix(f"{text(row.get('cwd'))}/")
        return "", ""
