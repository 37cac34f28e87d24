"""Give each conversation its own History, and work on it off the event loop."""

from __future__ import annotations

import asyncio
import os
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from shellwrap.clients.proxied.route import Launch
from shellwrap.config import settings
from shellwrap.errors import ShellwrapError
from shellwrap.history.calls import Call, Pending
from shellwrap.history.conversation import UNRECORDED, History
from shellwrap.history.formats import Json, start_of
from shellwrap.history.records import anchors_of
from shellwrap.proxy import bodies
from shellwrap.reports import billed
from shellwrap.store import journal

T = TypeVar("T")

MOST_KNOWN = 1_000  # conversations; an older one starts anew, from the store
ALWAYS_LOADED = 4
LEAST_HELD, MOST_HELD = 100_000, 8_000_000  # bytes of requests: for one History, and for all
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
        self.key = ""  # by which its next request is known
        self.size = 0  # of its last one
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
        launch = self.owner.launch
        if not self.history:
            warn = not launch.is_guarded
            start = partial(History, self.name, folder=launch.folder, warn=warn, frozen=True)
            try:
                self.history = start()
            except ShellwrapError as error:
                self.owner.tell(f"the earlier settings stay in force: {error}")
                self.history = start(config=self.owner.config)
        return self.history

    @property
    def is_stored(self) -> bool:
        return not self.history or UNRECORDED not in self.history.notices


class Conversations:
    def __init__(self, show: Callable[[str], None], launch: Launch) -> None:
        self.launch = launch
        self.config = settings.load(self.launch.folder)
        self.totals = billed.Totals(config=self.config)
        self.lock = threading.Lock()
        self.latest = ""
        self.recent: deque[Conversation] = deque(maxlen=MOST_KNOWN)  # the latest first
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

    def of(self, name: str, body: Json, size: int) -> Conversation:
        """With no name, a conversation is known by how it began. Any number may begin alike,
        so they part at the first reply."""
        opening, key = ("", f"name {name}") if name else beginning(body)
        found = (key and self.keyed(key)) or (key and opening and self.keyed(opening))
        if found:
            self.recent.remove(found)
        else:
            found = Conversation(name or f"unnamed {os.urandom(4).hex()}", self)
        found.key, found.size = key or opening, size
        self.recent.appendleft(found)
        self.unload()
        return found

    def keyed(self, key: str) -> Conversation | None:
        return next((one for one in self.recent if one.key == key), None)

    def unload(self) -> None:
        """A History holds on to its last request. The store can give it back."""
        held = 0
        for age, one in enumerate(one for one in self.recent if one.history):
            held += max(one.size, LEAST_HELD)
            is_busy = one.users or one.turn.locked()
            if age >= ALWAYS_LOADED and held > MOST_HELD and not is_busy and one.is_stored:
                one.history = None


def beginning(body: Json) -> tuple[str, str]:
    """Digests of the opening, and of that with the model's first reply, once there is one."""
    try:
        anchors = anchors_of(start_of(body))
    except (AttributeError, TypeError, RecursionError):  # no request that History would touch
        return "", ""
    return anchors[-1], " ".join(anchors) if anchors[1:] else ""
