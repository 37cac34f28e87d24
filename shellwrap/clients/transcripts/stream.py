"""Hand each line of a transcript to the reader for its client."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from shellwrap.clients.transcripts import claude, codex, fields
from shellwrap.clients.transcripts.events import Event, Origin
from shellwrap.clients.transcripts.fields import parse, table, text


def events(
    lines: Iterable[bytes], name: str, at: float, skipped: Counter[str]
) -> Iterator[tuple[Origin, Event]]:
    """`at` stands for the time until a line gives one. Lines of no use count in `skipped`."""
    rollout, cwd = codex.Codex(name), ""
    for line in lines:
        row = parse(line)
        kind = text(row.get("type"))
        if kind in codex.TYPES:
            found, client, subagent = list(rollout.events(row)), "codex", rollout.subagent
        elif kind in claude.TYPES:
            found, client, subagent = list(claude.events(row)), "claude", fields.subagent(row)
        else:
            skipped["unknown" if row else "damaged"] += not line.isspace()
            continue
        cwd = text(row.get("cwd") or table(row.get("payload")).get("cwd")) or cwd
        at = fields.moment(row) or at
        for event in found:
            yield Origin(client, subagent, cwd, at), event
