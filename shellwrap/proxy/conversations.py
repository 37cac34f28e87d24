"""Give each conversation its own History, and work on it off the event loop."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from shellwrap.clients.proxied.route import Launch
from shellwrap.config import settings
from shellwrap.history.calls import Call, Pending
from shellwrap.history.conversation import History
from shellwrap.history.formats import Json, start_of
from shellwrap.history.record import anchors_of
from shellwrap.proxy import bodies
from shellwrap.reports import billed
from shellwrap.store import journal

T = TypeVar("T")

MAX_LOADED = 64  # histories in memory; the others are read back from the store when needed
VOIDED = (
    "the provider refused a conversation's earlier thinking, since its history is not as first "
    "sent, and the client may go on without it"
)


@dataclass
class Outgoing:
    """A request as it goes to the provider."""

    data: bytes | None = None  # None: the client's own bytes
    headers: dict[str, str] = field(default_factory=dict)  # to add
    ticket: Pending | None = None  # None if it is no turn of the conversation


class Conversation:
    def __init__(self, name: str, owner: Conversations) -> None:
        self.name = name  # of its reader
        self.owner = owner
        self.totals = billed.Totals(config=owner.config)
        self.calls: list[Call] = []
        self.history: History | None = None
        self.users = 0  # requests in flight
        self.turn = asyncio.Lock()

    def in_turn(self, work: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        """Work is done in the order given, and finishes even if the client hangs up."""

        async def run() -> T:
            async with self.turn:
                return await asyncio.to_thread(work, *arguments)

        return asyncio.shield(run())

    def rewrite(self, body: Json, is_aside: bool) -> Outgoing:
        history = self.loaded()
        if is_aside:
            return self.outgoing(body, history.replay(body), None)
        self.owner.note_latest(self.name)
        sent = history.rewrite(body)
        return self.outgoing(body, sent, history.pending)

    def fall_back(self, body: Json, ticket: Pending | None) -> Outgoing:
        history = self.loaded()
        sent = history.fallback(body, ticket)
        return self.outgoing(body, sent, history.pending)

    def outgoing(self, body: Json, sent: Json, ticket: Pending | None) -> Outgoing:
        self.pass_on_notices()
        data = None if sent is body else bodies.serialise(sent)
        return Outgoing(data, dict(self.loaded().headers), ticket)

    def observe(self, usage: Json, ticket: Pending | None) -> None:
        if call := self.loaded().observe(usage, ticket):
            entry = billed.Call(self.name, call.model, call.usage, call.saved)
            with self.owner.lock:
                self.calls.append(call)
                self.totals.add(entry)
                self.owner.totals.add(entry)
            billed.record(entry)
        self.pass_on_notices()

    def pass_on_notices(self) -> None:
        for notice in self.loaded().notices:
            self.owner.tell(notice)

    def loaded(self) -> History:
        self.history = self.history or History(self.name, folder=self.owner.launch.folder)
        return self.history


class Conversations:
    def __init__(self, show: Callable[[str], None], launch: Launch | None = None) -> None:
        self.launch = launch or Launch([])
        self.config = settings.load(self.launch.folder)
        self.totals = billed.Totals(config=self.config)
        self.lock = threading.Lock()
        self.latest = ""
        self.by_key: dict[str, Conversation] = {}  # the latest last
        self.unanswered: dict[str, list[Conversation]] = {}  # unnamed ones, by their opening
        self.loaded: dict[Conversation, None] = {}  # the latest last
        self.all: list[Conversation] = []
        self.notices: list[str] = []
        self.show = show

    def tell(self, notice: str) -> None:
        notice = " ".join(f"{notice[0].upper()}{notice[1:]}.".split())
        with self.lock:
            if notice not in self.notices:
                self.notices.append(notice)
                self.show(notice)

    def note_latest(self, name: str) -> None:
        """For `recall --grep` in a command whose environment names no session."""
        if name != self.latest and journal.LAUNCH in self.launch.variables:
            self.latest = name
            journal.link(self.launch.variables[journal.LAUNCH], name)

    def of(self, name: str, body: Json) -> Conversation:
        """With no name, a conversation is known by how it began. Any number may begin alike,
        so they part at the first reply."""
        opening, answered = ("", f"name {name}") if name else beginning(body)
        if not answered:
            found = self.new("")
            self.unanswered.setdefault(opening, []).append(found)
        elif answered in self.by_key:
            found = self.by_key[answered]
        else:
            waiting = self.unanswered.get(opening)
            found = self.by_key[answered] = waiting.pop(0) if waiting else self.new(name)
        self.keep_loaded(found)
        return found

    def new(self, name: str) -> Conversation:
        self.all.append(Conversation(name or f"unnamed {os.urandom(4).hex()}", self))
        return self.all[-1]

    def keep_loaded(self, latest: Conversation) -> None:
        self.loaded.pop(latest, None)
        for old in list(self.loaded)[:-MAX_LOADED]:
            if not old.users and not old.turn.locked():
                old.history = None
                del self.loaded[old]
        self.loaded[latest] = None


def beginning(body: Json) -> tuple[str, str]:
    """Digests of the opening, and of that with the model's first reply, once there is one."""
    try:
        anchors = anchors_of(start_of(body))
    except (AttributeError, TypeError, RecursionError):  # no request that History would touch
        return "", ""
    return anchors[-1], " ".join(anchors) if anchors[1:] else ""
