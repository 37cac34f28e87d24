"""Choose how to start a program behind the proxy."""

from __future__ import annotations

import os
import shutil
import sys
from importlib import import_module

from shellwrap.clients.launch import allow_recall
from shellwrap.clients.proxied.route import (
    ANTHROPIC,
    LOOPBACK,
    OPENAI,
    Launch,
    Listen,
    Route,
    Unroutable,
    openai_base,
    with_version,
)
from shellwrap.errors import ShellwrapError
from shellwrap.store import journal

KNOWN = ("claude", "codex", "opencode")
OPENAI_BASES = ("OPENAI_BASE_URL", "OPENAI_API_BASE")
ANTHROPIC_BASES = ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE")


def plan(argv: list[str], upstream: str, listen: Listen) -> Launch:
    """`upstream` is empty unless the user has named one."""
    name = os.path.basename(argv[0])
    if name == "gemini":
        raise Unroutable("the proxy doesn't speak its API; use `shellwrap init gemini`")
    client = import_module(f"{__package__}.{name}").plan if name in KNOWN else any_program
    try:
        launch: Launch = client(argv, upstream, listen)
    except ShellwrapError as error:  # the client may make more of its own settings than we can
        raise Unroutable(str(error).removesuffix(".")) from None
    launch.variables |= past_web_proxies({**os.environ, **launch.network})
    launch.argv[1:1] = allow_recall(name, launch.variables)
    launch.variables[journal.LAUNCH] = os.urandom(8).hex()
    if not shutil.which("shellwrap"):  # the agent is told to run `shellwrap recall`
        ours = os.path.dirname(os.path.abspath(sys.argv[0]))
        launch.variables["PATH"] = os.pathsep.join([*os.get_exec_path(), ours])
    return launch


def any_program(argv: list[str], upstream: str, listen: Listen) -> Launch:
    anthropic = Route(upstream or first_set(ANTHROPIC_BASES) or ANTHROPIC)
    openai = Route((upstream and with_version(upstream)) or first_set(OPENAI_BASES) or OPENAI)
    variables = dict.fromkeys(ANTHROPIC_BASES, listen(anthropic))
    return Launch(argv, variables | dict.fromkeys(OPENAI_BASES, openai_base(listen, openai)))


def first_set(names: tuple[str, ...]) -> str:
    return next(filter(None, map(os.environ.get, names)), "")


def past_web_proxies(variables: dict[str, str]) -> dict[str, str]:
    """A company's web proxy can't reach our loopback port. We call it in the client's place."""
    proxies = ("http_proxy", "https_proxy", "all_proxy")
    spared = variables.get("no_proxy") or variables.get("NO_PROXY")
    if spared == "*" or not any(variables.get(it) or variables.get(it.upper()) for it in proxies):
        return {}
    return dict.fromkeys(("no_proxy", "NO_PROXY"), f"{spared},{LOOPBACK}" if spared else LOOPBACK)
