"""Open the proxy's ports. Requests wait there until the server has loaded."""

from __future__ import annotations

import os
import socket

from shellwrap.clients.proxied.route import LOOPBACK, Route
from shellwrap.errors import ShellwrapError

BACKLOG = 512


class Ports:
    """One for each upstream, so that a key for one provider can't reach another."""

    def __init__(self) -> None:
        self.sockets: dict[Route, socket.socket] = {}

    def listen(self, route: Route, port: int = 0) -> str:
        try:
            if route not in self.sockets:
                self.sockets[route] = socket.create_server((LOOPBACK, port), backlog=BACKLOG)
        except OverflowError:
            raise ShellwrapError(f"--port must be at most 65535, not {port}") from None
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise ShellwrapError(f"cannot listen on {LOOPBACK}:{port}: {cause}") from None
        return f"http://{LOOPBACK}:{self.sockets[route].getsockname()[1]}"
