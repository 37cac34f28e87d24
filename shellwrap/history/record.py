"""What was sent of one context, kept so that a restart, a resume or a fork sends the same."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from shellwrap.store import bounds, folder

PART = "histories"
STUB_TOKENS = 38  # without its names
MAX_SCALE = 1.7  # of any model's tokens to ours
LEAST_WORTH = 15  # tokens that trimming must free of a result


@dataclass
class Entry:
    """One piece of text. The client keeps the original, so that is never written here."""

    born: int = 0  # the call that first carried it
    sent: str | None = None  # in its place; None for the original
    clean: str | None = None  # the original, masked and rendered; its secrets may be gone from disk
    is_foreign: bool = False  # sent without us, and so never masked
    tokens: int = 0  # as sent
    spared: int = 0  # tokens fewer than the original's
    bookkeeping: int = 0  # tokens of the client's timings and counts above it
    names: int = 0  # tokens of those that a stub would keep, at most
    life: int = 0  # in multiples of keep_calls; 0 for what never becomes a stub
    subject: int = 0  # a checksum of the command, equal for a repeat
    labels: list[int] = field(default_factory=list)  # checksums of the names that folds give it
    is_skill: bool = False  # lasts until the user's next request, whatever its life
    session: str = ""  # under which its command runs on
    showing: dict[str, Any] | None = None
    sources: list[str] = field(default_factory=list)  # the keys of what its folds point at
    quotes: list[str] = field(default_factory=list)  # the same, where that is in their calls
    runs: list[str] = field(default_factory=list)  # the ids that we told the reader to recall
    trimmed: int = 0  # the call from which it is a stub, or cleared by the provider
    stub: str | None = None
    freed: int = 0  # tokens, by that

    @property
    def worth(self) -> int:
        """The tokens that trimming is sure to free."""
        return max(self.tokens - STUB_TOKENS - self.names, self.bookkeeping)

    @property
    def is_trimmable(self) -> bool:
        """A fold goes however short it is, or its source could never go."""
        return bool(self.life or self.is_skill) and bool(self.worth >= LEAST_WORTH or self.sources)


@dataclass
class State:
    calls: int = 0  # retries and side requests are not counted
    turns: int = -1  # replies in the latest request
    at: float | None = None  # of that request
    ttl: int = 0  # of the cache that it left
    is_bound: bool = False  # thinking has been bound to this history
    is_stopped: bool = False  # the usage has contradicted a plan
    pin: str = ""  # the piece that our cache marker is on, in the call before a batch and in that
    pinned: int = 0  # the first of those calls
    cannot_pin: bool = False
    cannot_recall: bool = False
    billed: float = 0
    saved: float = 0
    context: int = 0  # tokens of the latest call that was observed, and the next four of it
    output: int = 0
    spared: int = 0
    estimated: int = 0
    base: int = 0  # tokens of the system text and tools, which an edit leaves cached
    unread: int = 0
    has_hit: bool = False  # the provider has reported a cache read
    misses: int = 0  # in a row
    batch: int = 0  # the call of the latest one
    counted: int = 0  # the provider's tokens for some new results, and our estimate of them
    guessed: int = 0

    @property
    def scale(self) -> float:
        """The model's tokens for one that we estimate."""
        return min(MAX_SCALE, max(1, self.counted / self.guessed)) if self.guessed else 1


class Record:
    """A file of JSON lines, each with the state and the entries that have changed."""

    def __init__(self, anchor: str, writer: str) -> None:
        self.anchor, self.writer = anchor, writer
        self.state = State()
        self.entries: dict[str, Entry] = {}
        self.changed: set[str] = set()
        self.path = ""  # once this process has written it
        self.is_resumed = False  # just read from the store, which may have pruned its runs

    def put(self, key: str, entry: Entry) -> None:
        self.entries[key] = entry
        self.changed.add(key)

    def change(self, key: str, **values: Any) -> None:
        self.put(key, replace(self.entries[key], **values))

    def known(self, keys: Iterable[str]) -> int:
        return sum(key in self.entries for key in keys)

    def take_over(self, other: Record) -> None:
        self.state, self.entries, self.path = replace(other.state), dict(other.entries), ""

    def copy(self) -> Record:
        copy = Record("", "")
        copy.take_over(self)
        return copy

    def forget_clearing(self) -> None:
        for key in [key for key, it in self.entries.items() if it.trimmed and not it.stub]:
            self.change(key, trimmed=0, freed=0)

    def line(self, keys: Iterable[str]) -> bytes:
        """Its leading newline ends a line that a full disk or a kill left unfinished."""
        entries = {
            key: {k: v for k, v in vars(self.entries[key]).items() if v or v == ""} for key in keys
        }
        return b"\n" + json.dumps([vars(self.state), entries], separators=(",", ":")).encode()

    def save(self) -> None:
        """Raises OSError if there is nowhere to write."""
        if self.path and os.path.exists(self.path):
            with open(self.path, "ab") as file:
                file.write(self.line(self.changed))
        elif records := folder.writable(PART):
            folder.replace(
                path := os.path.join(records, f"{self.anchor}.{self.writer}"),
                self.line(self.entries),
            )
            self.path = path
            bounds.prune_sometimes(os.path.dirname(records))
        else:
            raise OSError("no writable store")
        self.changed.clear()


def defined(kind: type, values: dict[str, Any]) -> dict[str, Any]:
    """A record outlives releases, whose fields may differ."""
    return {it.name: values[it.name] for it in fields(kind) if it.name in values}


def load(path: str) -> Record:
    record = Record(*os.path.basename(path).split(".", 1))
    try:
        with open(path, "rb") as file:
            lines = file.readlines()
    except OSError:
        return record
    for line in lines:
        try:
            state, entries = json.loads(line)
            record.entries |= {key: Entry(**defined(Entry, it)) for key, it in entries.items()}
            record.state = State(**defined(State, state))
        except (ValueError, TypeError, AttributeError):
            continue
    return record
