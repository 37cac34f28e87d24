"""`wrap` and `proxy`. The HTTP library loads only once a port is open."""

from __future__ import annotations

import os
import signal

from shellwrap.clients.proxied.route import Launch, Route, Unroutable, check, public
from shellwrap.config import settings
from shellwrap.engine.execute import replace_with
from shellwrap.errors import ShellwrapError
from shellwrap.proxy import processes
from shellwrap.proxy.ports import Ports
from shellwrap.runner.shells import which
from shellwrap.runner.signals import ENDING
from shellwrap.runner.terminal import write_stderr

DEFAULT_PORT = 8787


def say(text: str) -> None:
    write_stderr(f"shellwrap: {text}\n".encode(errors="backslashreplace"))


def wrap(command: list[str], upstream: str | None) -> int:
    from shellwrap.clients.proxied.plan import plan

    if upstream is not None:
        check(upstream)
    if not which(command[0]):
        return replace_with(command)  # which says why, as a shell would
    ports = Ports()
    try:
        launch = plan(command, upstream or "", ports.listen)
    except Unroutable as reason:
        if upstream:
            raise ShellwrapError(f"--upstream can't be applied: {reason}") from None
        say(f"starting {command[0]} without the proxy: {reason}.")
        return replace_with(command)
    settings.load(launch.folder)  # a broken file is best reported now
    if os.isatty(2):
        say(f"dashboard at {ports.listen(next(iter(ports.sockets)))}/dashboard")
    return processes.wrap(launch, ports)


def proxy(upstream: str, port: int | None) -> int:
    settings.load()
    ports = Ports()
    url = ports.listen(Route(upstream), DEFAULT_PORT if port is None else port)
    stop = processes.catch(*(it for it in ENDING if signal.getsignal(it) != signal.SIG_IGN))
    say(f"{url} leads to {public(upstream)}. Dashboard: {url}/dashboard")
    say(processes.serve(ports, stop, say, Launch([])))
    return 0
