"""Codex: a new base URL for whichever provider it uses, which keeps its name and its login."""

from __future__ import annotations

import json
import shlex
import tomllib
from pathlib import Path
from typing import Any

from shellwrap.clients.proxied.route import (
    CHATGPT,
    OPENAI,
    OURSELVES,
    Launch,
    Listen,
    Route,
    Unroutable,
    openai_base,
    option_values,
    options_of,
    with_version,
)
from shellwrap.clients.setup import codex as setup
from shellwrap.clients.setup import edits

SYSTEM = Path("/etc/codex/config.toml")
ELSEWHERE = {"--oss", "--remote", "--cloud"}
BUILT_IN = "openai"


def plan(argv: list[str], upstream: str, listen: Listen) -> Launch:
    if flags := ELSEWHERE & {word.partition("=")[0] for word in options_of(argv)}:
        raise Unroutable(f"{min(flags)} chooses where the model is called")
    overrides = option_values(argv, "-c", "--config")
    # A project's own file can't choose a provider or its URL.
    layers = [edits.parsed(path, tomllib.loads) for path in files(argv)]
    layers += [table_of(text) for _, text in overrides]
    provider = setting(layers, "model_provider") or BUILT_IN
    if "." in str(provider):
        raise Unroutable(f"-c can't name a provider with a dot, such as {provider}")
    keys = ["model_providers", provider, "base_url"]
    is_openai = provider == BUILT_IN or setting(layers, *keys[:2], "requires_openai_auth")
    keys = ["openai_base_url"] if provider == BUILT_IN else keys
    if base := (upstream and with_version(upstream)) or setting(layers, *keys):
        route = Route(str(base))
    elif is_openai and not setting(layers, "chatgpt_base_url"):
        route = Route(OPENAI, subscription=CHATGPT)
    else:
        raise Unroutable(f"its provider, {provider}, has no {keys[-1]}")
    ours = f"{'.'.join(keys)}={json.dumps(openai_base(listen, route))}"
    # Beside the user's last: those after a subcommand would replace those before it.
    at = overrides[-1][0] + 1 if overrides else 1
    folders = [".", *(folder for _, folder in option_values(argv, "-C", "--cd"))]
    return Launch([*argv[:at], "-c", ours, *argv[at:]], past_login(), folder=folders[-1])


def past_login() -> dict[str, str]:
    """Its commands run in a login shell, where Debian's bash forgets the PATH that led to us."""
    return {"BASH_FUNC_shellwrap%%": f'() {{ {shlex.join(OURSELVES)} "$@"; }}'}


def files(argv: list[str]) -> list[Path]:
    """Weakest first."""
    if "--ignore-user-config" in options_of(argv):
        return [SYSTEM]
    profiles = [f"{name}.config.toml" for _, name in option_values(argv, "-p", "--profile")]
    return [SYSTEM, *(setup.folder(None) / name for name in ["config.toml", *profiles[-1:]])]


def table_of(override: str) -> Any:
    """`a.b=1` as nested tables. A value that isn't TOML is a string."""
    path, _, text = override.partition("=")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text.strip().strip("\"'")
    for key in reversed(path.strip().split(".")):
        value = {key: value}
    return value


def setting(layers: list[Any], *keys: str) -> Any:
    for key in keys:
        layers = [layer[key] for layer in layers if isinstance(layer, dict) and key in layer]
    return layers[-1] if layers else None
