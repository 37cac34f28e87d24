"""OpenCode: a plugin that sends its model calls our way, whatever the provider and the login."""

from __future__ import annotations

import json
import os
from pathlib import Path

from shellwrap.clients.hooks import WRITE_TOOLS
from shellwrap.clients.proxied.route import (
    Launch,
    Listen,
    Route,
    Unroutable,
    guard_command,
    option_values,
    options_of,
)
from shellwrap.clients.setup.opencode import SETTINGS, add_plugin

PROXY = "SHELLWRAP_PROXY"  # what the plugin needs to know


def plan(argv: list[str], upstream: str, listen: Listen) -> Launch:
    if "--pure" in options_of(argv):
        raise Unroutable("--pure turns off the plugin that leads to the proxy")
    route = Route(upstream, key=os.urandom(16).hex())
    told = {"url": listen(route), "key": route.key, "guard": guard_command("opencode")}
    variables = {PROXY: json.dumps(told | {"tools": [*WRITE_TOOLS["opencode"], "bash"]})}
    variables[SETTINGS] = os.environ.get(SETTINGS, "")
    add_plugin(variables, Path(__file__).with_name("opencode.js"))
    folders = [".", *argv[1:2], *(folder for _, folder in option_values(argv, "--dir"))]
    return Launch(argv, variables, folder=[*filter(os.path.isdir, folders)][-1], is_guarded=True)
