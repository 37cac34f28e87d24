"""One conversation, request by request.

The broad catches are deliberate: whatever fails, the model still gets its history as last sent,
and the new results masked.
"""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from shellwrap.config.settings import Config, is_shaping_off, load, working_directory
from shellwrap.errors import ShellwrapError
from shellwrap.history import calls
from shellwrap.history.arrival import Place
from shellwrap.history.calls import Call, Pending
from shellwrap.history.formats import Json, Scanner
from shellwrap.history.models import model_named
from shellwrap.history.record import Record
from shellwrap.history.records import Records
from shellwrap.history.rewriting import Rewriting
from shellwrap.history.usage import usage_of
from shellwrap.history.view import View

BOUND = (
    "thinking is now bound to what shellwrap sent: resume through shellwrap, "
    "or the model loses its earlier thinking"
)
UNRECORDED = (
    "the store takes no writes, so a restart can't send this conversation's history as it was"
)


class History:
    """Rewrites the requests of one conversation, one at a time."""

    def __init__(
        self,
        name: str = "",
        *,
        folder: str | os.PathLike[str] | None = None,
        config: Config | None = None,
        secrets: Sequence[str] | None = None,
        store: bool = True,
        warn: bool = True,
        frozen: bool = False,
    ) -> None:
        """`name` is the reader's, for `recall --grep`. `secrets` replaces those found near
        `folder`. With `store=False` nothing is written, so nothing can be recalled or resumed.
        `warn=False` is for a client in which something refuses to write a mask back.
        `frozen=True` is faster, for a caller that changes no request in place, nor what it gets."""
        path = os.path.abspath(folder or working_directory())
        if folder is not None and not os.path.isdir(path):
            raise ShellwrapError(f"folder is not a folder: {folder}")
        if isinstance(secrets, str | bytes) or not all(isinstance(it, str) for it in secrets or ()):
            raise ShellwrapError("secrets must be a list of strings")
        self.place = Place(name, path, config or load(path, save=store), secrets, store, warn)
        self.reloads = config is None
        self.records = Records(name, store)
        self.scanner = Scanner(frozen)
        self.view: View | None = None  # of the latest request
        self.headers: dict[str, str] = {}  # to add to the latest request
        self.pending: Pending | None = None
        self.notices: list[str] = []  # for the user

    def rewrite(self, request: Json, at: float | None = None) -> Json:
        """The request to send, which is the same object if nothing changes. `at` is in seconds."""
        rewriting = self.begin(request, time.time() if at is None else at)
        if not rewriting:
            return request
        try:
            rewriting.take_in(may_shape=not is_shaping_off())
            if not is_shaping_off():
                rewriting.trim()
                rewriting.keep_cache_in_reach()
        except Exception as error:
            rewriting.failure = error
            rewriting.take_back()
        return self.finish(rewriting)

    def fallback(self, request: Json, pending: Pending | None = None) -> Json:
        """For a request that the provider has rejected: the earlier history as last sent, and the
        new results only masked. Later requests go on from that."""
        pending = pending or self.pending
        rewriting = self.begin(request, pending.at if pending else time.time())
        if not rewriting:
            return request
        rewriting.pending.is_warm = bool(pending and pending.is_warm)
        if rewriting.take_back():
            self.stop(rewriting.record, "the provider rejected a batch")
        return self.finish(rewriting)

    def replay(self, request: Json) -> Json:
        """For a side request: what is known as last sent, the rest masked, and nothing kept."""
        kept = self.records, self.view, self.pending
        self.records, self.view = self.records.copy(), None
        try:
            rewriting = self.begin(request, time.time())
            if not rewriting:
                return request
            rewriting.take_in(may_shape=False)
            sent, self.headers = rewriting.request()
            return sent
        finally:
            self.records, self.view, self.pending = kept

    def observe(self, usage: Any, pending: Pending | None = None) -> Call | None:
        """Take the provider's `usage` object for the latest request, or for `pending`."""
        billed = usage_of(usage.model_dump() if hasattr(usage, "model_dump") else usage)
        if not (pending := pending or self.pending) or not billed.context:
            return None
        self.pending = None if pending is self.pending else self.pending
        call, problem = calls.settle(pending, billed)
        if problem:
            self.stop(pending.record, problem)
            pending.record.forget_clearing()
            self.view = None
        self.save(pending.record)
        return call

    def begin(self, request: Json, at: float) -> Rewriting | None:
        self.headers, self.pending = {}, None
        try:
            context = self.scanner.read(request)
        except (AttributeError, TypeError, RecursionError):
            return None
        if not context.pieces or not isinstance(name := request.get("model", ""), str):
            return None
        try:
            if self.reloads:
                self.place = replace(
                    self.place, config=load(self.place.folder, save=self.place.store)
                )
        except ShellwrapError as error:
            self.tell(f"the earlier settings stay in force: {error}")
        if self.view and self.view.goes_on_with(context):
            self.view.context, is_continued = context, True
        else:
            record, is_continued = self.records.of(context)
            self.view = View(record, context)
        model = model_named(name, self.place.config)
        return Rewriting(self.place, self.view, model, at, is_continued)

    def finish(self, rewriting: Rewriting) -> Json:
        sent, self.headers = rewriting.request()
        self.pending = rewriting.pending
        if rewriting.failure:  # its message might quote a secret
            self.tell(f"some results were not shortened: {type(rewriting.failure).__name__}")
        if rewriting.record.state.is_bound and rewriting.view.is_edited:
            self.tell(BOUND)
        self.save(rewriting.record)
        return sent

    def save(self, kept: Record) -> None:
        is_needed = kept.state.turns > 0 or any(it.sent is not None for it in kept.entries.values())
        try:
            if self.place.store and is_needed:
                kept.save()
        except OSError:
            self.tell(UNRECORDED)

    def stop(self, kept: Record, reason: str) -> None:
        if not kept.state.is_stopped:
            self.tell(f"trimming has stopped for this conversation: {reason}")
        kept.state.is_stopped = True

    def tell(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)
