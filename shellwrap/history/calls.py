"""What a call cost, what it would have cost without us, and whether that was the plan."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from shellwrap.history.models import CHARACTERS, Model
from shellwrap.history.record import Record, State
from shellwrap.history.usage import Usage

TELLING = 1_500  # tokens, new or freed, from which the provider's count of them can be told
LEAST_DROP = 0.25  # of what a batch was to free
MAX_MISSES = 3  # in a row; a provider's cache also misses by chance


class Call(NamedTuple):
    at: float
    model: str
    usage: Usage
    cost: float  # in input tokens
    spared: int  # tokens that the request lacked thanks to us
    saved: float  # net, in input tokens; below 0 at a batch or a recall
    shaped: int  # these three count the texts that were newly so
    masked: int
    trimmed: int
    recalls: int


@dataclass
class Pending:
    """A request whose usage has not come yet. Tokens are our estimates."""

    record: Record
    model: Model
    at: float
    is_warm: bool  # the cache should hold the request before it
    is_cached: bool  # it asks for caching
    unread: int  # characters whose tokens we can't estimate
    estimated: int = 0
    spared: int = 0
    freed: int = 0  # by its batch
    kept: int = 0  # of the provider's, that our marker should keep cached through it
    opening: int = 0  # of its messages, if it is a context's first
    shaped: int = 0
    masked: int = 0
    trimmed: int = 0
    recalls: int = 0


def settle(pending: Pending, usage: Usage) -> tuple[Call, str]:
    """Enters the call in its record's state. The text says how the usage contradicts a batch."""
    state, model = pending.record.state, pending.model
    has_missed = usage.cache_read < (state.base + state.context) / 2 and pending.is_warm
    state.has_hit |= usage.cache_read > 0
    is_watched = state.batch and not pending.trimmed and (pending.is_cached or state.has_hit)
    state.misses = state.misses + 1 if is_watched and has_missed else 0
    state.cannot_pin |= usage.cache_read < (state.base + pending.kept) / 2 and pending.kept > 0
    problem = contradiction(pending, usage, state)
    arrived = pending.estimated - state.estimated
    if state.context and arrived >= TELLING and not pending.trimmed:
        state.counted += usage.context - state.context - state.output
        state.guessed += arrived
    if pending.opening:
        state.base = max(0, round(usage.context - state.scale * pending.opening))
    spared, cost = round(state.scale * pending.spared), model.cost(usage)
    would_hit = usage.cache_read
    if pending.is_warm and (pending.trimmed or state.misses or not has_missed):
        would_hit = max(state.context, usage.cache_read) * state.has_hit + state.spared
    would_hit = min(would_hit * state.has_hit, usage.context + spared)
    saved = -cost if pending.recalls else unaided_cost(pending, usage, spared, would_hit) - cost
    state.context, state.output, state.spared = usage.context, usage.output, spared
    state.estimated, state.billed = pending.estimated, state.billed + cost
    state.saved, state.unread = state.saved + saved, pending.unread
    counts = (pending.shaped, pending.masked, pending.trimmed, pending.recalls)
    return Call(pending.at, model.name, usage, cost, spared, saved, *counts), problem


def unaided_cost(pending: Pending, usage: Usage, spared: int, would_hit: int) -> float:
    model, new = pending.model, usage.context - usage.cache_read
    if not (spared or pending.trimmed):
        return model.cost(usage)
    paid = model.cost(usage._replace(cache_read=0, output=0))
    price = paid / new if new else model.write_price(pending.record.state.ttl)
    rest = model.cost(Usage(cache_read=would_hit, output=usage.output))
    return rest + price * (usage.context + spared - would_hit)


def contradiction(pending: Pending, usage: Usage, state: State) -> str:
    if state.misses >= MAX_MISSES:
        return "the cache has kept missing since a batch"
    arrived = pending.estimated + pending.freed - state.estimated
    drop = state.context + state.output + state.scale * arrived - usage.context
    drop += max(0, pending.unread - state.unread) / CHARACTERS
    if pending.freed >= TELLING and state.context and drop < LEAST_DROP * pending.freed:
        return "a batch did not make the context smaller"
    return ""
