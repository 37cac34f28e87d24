"""Where a port of the proxy leads, and what a launch is made of."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from shellwrap.errors import ShellwrapError

ANTHROPIC = "https://api.anthropic.com"
OPENAI = "https://api.openai.com/v1"
CHATGPT = "https://chatgpt.com/backend-api/codex"
LOOPBACK = "127.0.0.1"
VERSION = "/v1"
API_ROOTS = (VERSION, "/backend-api/codex")  # endings that stand for a request's own /v1
OURSELVES = (sys.executable, "-P", "-m", "shellwrap")
KEY_HEADER, ORIGIN_HEADER = "x-shellwrap-key", "x-shellwrap-origin"


@dataclass(frozen=True)
class Route:
    upstream: str = ""
    subscription: str = ""  # the upstream of requests that carry a ChatGPT login
    key: str = ""  # with no upstream: each request names its own, and must show this
    mark: str = ""  # a header that tells the client's requests from those of programs it runs

    def __post_init__(self) -> None:
        if not self.key:
            check(self.upstream)

    def target(self, path: str, headers: Mapping[str, str]) -> str | None:
        """The URL that the client would have called. `path` includes the query."""
        upstream = self.upstream
        if self.subscription and "chatgpt-account-id" in headers:
            upstream = self.subscription
        elif not upstream and headers.get(KEY_HEADER) == self.key:
            upstream = headers.get(ORIGIN_HEADER, "")
        if not upstream or not path.startswith("/"):
            return None
        base, _, query = upstream.partition("?")
        if is_api_root(base) and path.startswith(f"{VERSION}/"):
            path = path.removeprefix(VERSION)
        return base.rstrip("/") + path + (query and ("&" if "?" in path else "?") + query)


Listen = Callable[[Route], str]  # opens a port, and gives its URL


@dataclass
class Launch:
    argv: list[str]
    variables: dict[str, str] = field(default_factory=dict)  # added for the client
    network: dict[str, str] = field(default_factory=dict)  # its settings' variables, for the proxy
    descriptors: list[int] = field(default_factory=list)  # that it inherits
    folder: str = "."  # its project
    is_guarded: bool = False  # a hook keeps it from writing a mask over the real value


class Unroutable(Exception):
    """The client works, but not behind a proxy. The message says why."""


def guard_command(client: str) -> list[str]:
    return [*OURSELVES, "_client", "hook", client, "before"]


def check(upstream: str) -> None:
    try:
        parts = urlsplit(upstream)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not upstream.isprintable() or " " in upstream:
        raise ShellwrapError(
            f"the upstream must be a URL such as {ANTHROPIC}, not {public(upstream)!r}"
        )


def public(url: str) -> str:
    """Without the parts that may hold a credential."""
    scheme, slashes, rest = url.partition("?")[0].rpartition("://")
    return scheme + slashes + rest.rpartition("@")[2]


def is_api_root(url: str) -> bool:
    return urlsplit(url).path.rstrip("/").endswith(API_ROOTS)


def openai_base(listen: Listen, route: Route) -> str:
    """OpenAI's clients expect the version in their base URL."""
    return listen(route) + (VERSION if is_api_root(route.upstream) else "")


def with_version(upstream: str) -> str:
    """A bare host, given as --upstream, serves OpenAI's API under /v1."""
    parts = urlsplit(upstream)
    return upstream if parts.path.strip("/") else parts._replace(path=VERSION).geturl()


def option_values(argv: Sequence[str], *names: str) -> list[tuple[int, str]]:
    """Each value of an option, with the index of the word that holds it."""
    found = []
    for at, word in enumerate(options_of(argv)):
        for name in names:
            is_short = not name.startswith("--")
            if word == name and at + 1 < len(argv):
                found.append((at + 1, argv[at + 1]))
            elif word.startswith(f"{name}=") or (is_short and word.startswith(name)):
                found.append((at, word.removeprefix(name).removeprefix("=")))
    return found


def options_of(argv: Sequence[str]) -> Sequence[str]:
    return argv[: argv.index("--")] if "--" in argv else argv
