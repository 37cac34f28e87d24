"""Serve the ports until told to stop."""

from __future__ import annotations

import asyncio
import gc
import sys
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web

from shellwrap.proxy import bodies, dashboard, upstream
from shellwrap.proxy.conversations import Conversations
from shellwrap.proxy.ports import BACKLOG, Ports
from shellwrap.proxy.relay import Relay

WORKERS = 8  # requests that are rewritten at once
SWITCH_SECONDS = 0.001  # how long a rewrite may keep the streams waiting for the interpreter


def serve(ports: Ports, until: int, conversations: Conversations) -> str:
    """Stops once the descriptor `until` can be read, and returns a line on what was saved."""
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()
    asyncio.run(run(ports, until, conversations))
    return dashboard.headline(conversations)


async def run(ports: Ports, until: int, conversations: Conversations) -> None:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(WORKERS))
    loop.add_reader(until, stop.set)
    async with upstream.session() as session:
        for route, listener in ports.sockets.items():
            app = web.Application(client_max_size=bodies.MAX_BODY)
            app.router.add_route(
                "*", r"/{path:[\s\S]*}", Relay(route, session, conversations).handle
            )
            runner = web.AppRunner(
                app,
                access_log=None,
                auto_decompress=False,
                handler_cancellation=True,  # the provider stops billing when the client hangs up
                max_line_size=upstream.MAX_HEADER,
                max_field_size=upstream.MAX_HEADER,
            )
            await runner.setup()
            await web.SockSite(runner, listener, backlog=BACKLOG).start()
        await stop.wait()
        loop.remove_reader(until)
        for conversation in [one for one in conversations.recent if one.history]:
            await conversation.in_turn(int)  # the last reply's usage may still be in line
