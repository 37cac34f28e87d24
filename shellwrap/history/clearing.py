"""Ask the provider to clear old results itself, which leaves thinking valid."""

from __future__ import annotations

from shellwrap.history.formats import Json, listed, objects
from shellwrap.history.view import View

CLEARING = "clear_tool_uses_20250919"
BETA = {"anthropic-beta": "context-management-2025-06-27"}
PLACEHOLDER = 5  # tokens that the provider leaves of a cleared result


def provider_forgets(request: Json) -> bool:
    """The client has the provider drop old text, and we can't know which."""
    management = request.get("context_management")
    edits = objects(management.get("edits")) if isinstance(management, dict) else []
    clears = any(str(edit.get("type")).startswith("clear_tool_uses") for _, edit in edits)
    return clears or request.get("truncation") == "auto"


def management(view: View) -> Json:
    """The request's `context_management`. `keep` rises, so that the same results stay cleared."""
    edit = {
        "type": CLEARING,
        "trigger": {"type": "tool_uses", "value": 1},
        "keep": {"type": "tool_uses", "value": view.context.results - view.last_cleared},
    }
    if view.voices:
        edit["exclude_tools"] = sorted(view.voices)
    own = view.context.request.get("context_management") or {}
    edits = listed(own.get("edits"))
    thinking = [it for it in edits if "clear_thinking" in str(it)]  # must come first
    return {**own, "edits": [*thinking, edit, *(it for it in edits if it not in thinking)]}
