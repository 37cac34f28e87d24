"""Let the agent of one launch run `shellwrap recall`, with no file of the user's changed."""

from __future__ import annotations

from shellwrap.clients.setup.install import CLIENTS


def allow_recall(client: str, env: dict[str, str]) -> list[str]:
    """The arguments that go before the user's own. `env`, the client's, is changed in place."""
    allow = getattr(CLIENTS.get(client), "allow_recall", None)
    return allow(env) if allow else []
