"""WebSockets that carry no conversation, such as speech, are passed through."""

from __future__ import annotations

import asyncio

import aiohttp
from aiohttp import WSCloseCode, WSMsgType, web

from shellwrap.proxy import upstream
from shellwrap.proxy.bodies import MAX_BODY

Socket = web.WebSocketResponse | aiohttp.ClientWebSocketResponse


async def relay(
    request: web.Request, session: aiohttp.ClientSession, target: str
) -> web.StreamResponse:
    headers = upstream.passed_on(request.headers)
    offered = ",".join(headers.getall("sec-websocket-protocol", [])).replace(",", " ").split()
    for name in {name for name in headers if name.lower().startswith("sec-websocket-")}:
        headers.popall(name, None)
    options = upstream.options(target, headers)
    try:
        far = await session.ws_connect(**options, protocols=offered, max_msg_size=MAX_BODY)
    except aiohttp.WSServerHandshakeError as refusal:
        return web.Response(status=refusal.status)
    async with far:
        chosen = [far.protocol] if far.protocol else []
        near = web.WebSocketResponse(protocols=chosen, max_msg_size=MAX_BODY)
        await near.prepare(request)
        await asyncio.gather(pump(near, far), pump(far, near), return_exceptions=True)
    return near


async def pump(source: Socket, sink: Socket) -> None:
    async for message in source:
        if message.type == WSMsgType.TEXT:
            await sink.send_str(message.data)
        elif message.type == WSMsgType.BINARY:
            await sink.send_bytes(message.data)
    was_cut = source.close_code == WSCloseCode.ABNORMAL_CLOSURE  # a code that may not be sent
    await sink.close(
        code=WSCloseCode.BAD_GATEWAY if was_cut else source.close_code or WSCloseCode.OK
    )
