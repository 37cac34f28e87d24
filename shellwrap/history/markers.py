"""What a request says of its cache, and the one marker that we may add to it."""

from __future__ import annotations

from bisect import bisect_left
from typing import Any

from shellwrap.history.formats import Context, Path, Piece, listed, objects
from shellwrap.history.models import HOUR, Model

MAX_MARKERS = 4
LOOK_BACK = 20  # blocks, from a marker of Anthropic's, among which it finds a cached prefix
ANTHROPIC, OPENAI = "cache_control", "prompt_cache_breakpoint"


def ttl_of(context: Context, model: Model) -> int:
    if context.request.get("prompt_cache_retention") == "24h":
        return 24 * HOUR
    asks_an_hour = any(marker.get("ttl") == "1h" for marker in context.markers)
    return max(model.ttl, HOUR * asks_an_hour)


def has_room(context: Context, model: Model) -> bool:
    """Ours copies the client's lifetime, since a longer one must not follow a shorter."""
    request = context.request
    if model.marker == OPENAI:
        return "input" in request and not context.markers and "prompt_cache_options" not in request
    parts = [*objects(request.get("system")), *objects(request.get("tools"))]
    used = len(context.markers) + sum(ANTHROPIC in part for _, part in parts)
    has_one_ttl = len({str(marker.get("ttl")) for marker in context.markers}) == 1
    is_messages = model.marker == ANTHROPIC and context.has_result_blocks
    return is_messages and has_one_ttl and used < MAX_MARKERS


def can_mark(piece: Piece) -> bool:
    """A string that stands for a whole message or prompt has no place for one."""
    is_part = piece.path[-1] in ("text", "output") or piece.path[4:] == ("content",)
    return bool(piece.text) and piece.path[0] in ("messages", "input") and is_part


def bridge(context: Context, model: Model) -> Piece | None:
    """Where a marker finds what the last request cached, if the client's own is too far on: at the
    first new piece if that is near enough, or else at the last one before."""
    pieces = context.pieces
    new = bisect_left(pieces, context.turns, key=lambda piece: piece.turn)
    if not new or model.marker != ANTHROPIC or pieces[new - 1].path[0] != "messages":
        return None
    messages, start = context.request["messages"], int(pieces[new - 1].path[1]) + 1

    def blocks_before(end: int) -> int:
        return sum(len(listed(it.get("content"))) or 1 for _, it in objects(messages[start:end]))

    if blocks_before(len(messages)) < LOOK_BACK:
        return None
    near = [
        piece
        for piece in filter(can_mark, pieces[new : new + 1])
        if blocks_before(int(piece.path[1])) + int(piece.path[3]) < LOOK_BACK
    ]
    return next(filter(can_mark, reversed(pieces[:new] + near)), None)


def marking(piece: Piece, text: str, context: Context, model: Model) -> tuple[Path, Any]:
    """The value that ends a cached prefix with this piece."""
    if model.marker == ANTHROPIC:
        return (*piece.path[:4], ANTHROPIC), context.markers[-1]
    if piece.path[-1] == "output":
        return piece.path, [{"type": "input_text", "text": text, OPENAI: {"mode": "explicit"}}]
    return (*piece.path[:-1], OPENAI), {"mode": "explicit"}
