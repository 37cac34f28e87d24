"""Pass a request on, and its reply back."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from urllib.parse import urlsplit

import aiohttp
from aiohttp import web
from multidict import CIMultiDict

from shellwrap.clients import calls
from shellwrap.clients.proxied.route import Route, public
from shellwrap.proxy import bodies, dashboard, sockets, upstream
from shellwrap.proxy.conversations import VOIDED, Conversation, Conversations, Outgoing
from shellwrap.proxy.usage import Meter

LOCAL_NAMES = ("127.0.0.1", "localhost", "::1")
MODEL_CALLS = ("/messages", "/responses", "/responses/compact", "/chat/completions")
REJECTIONS = (400, 413, 422)  # statuses that our changes may have caused
UNBOUND = b"bound to a different conversation"
BODY_HEADERS = ("content-length", "content-encoding", "content-md5", "content-digest", "digest")
UNREACHABLE = (aiohttp.ClientError, OSError)


class Relay:
    """Serves one port."""

    def __init__(
        self, route: Route, session: aiohttp.ClientSession, conversations: Conversations
    ) -> None:
        self.route = route
        self.session = session
        self.conversations = conversations

    async def handle(self, request: web.Request) -> web.StreamResponse:
        if not is_local(request):
            return error(403, "only programs on this machine may call it, at 127.0.0.1")
        if request.path.rstrip("/") == "/dashboard":
            page = await asyncio.to_thread(dashboard.render, self.conversations)
            return web.Response(text=page, content_type="text/html")
        target = self.route.target(request.raw_path, request.headers)
        if target is None:
            return error(403, "this request names no upstream")
        is_model_call = request.path.rstrip("/").endswith(MODEL_CALLS)
        try:
            if request.headers.get("upgrade", "").lower() == "websocket":
                if is_model_call:  # it would carry only the news; on a 426, Codex sends it all
                    return error(426, "call the model over HTTP")
                return await sockets.relay(request, self.session, target)
            exchange = Exchange(request, target, self.session)
            if is_model_call and request.method == "POST" and self.may_edit(request):
                return await exchange.converse(self.conversations)
            return await exchange.pass_through()
        except (web.HTTPRequestEntityTooLarge, bodies.TooLarge):
            return error(413, f"a request may hold at most {bodies.MAX_BODY // 1024**2} MB")
        except UNREACHABLE as fault:
            cause = getattr(fault, "strerror", None) or type(fault).__name__
            return error(502, f"no reply from {public(target)}: {cause}")

    def may_edit(self, request: web.Request) -> bool:
        headers, mark = request.headers, self.route.mark
        is_signed = headers.get("authorization", "").startswith("AWS4-")  # body and all
        return not is_signed and (not mark or mark in headers or bool(calls.reader(headers)))


class Exchange:
    """One request and its reply."""

    def __init__(self, request: web.Request, target: str, session: aiohttp.ClientSession) -> None:
        self.request = request
        self.target = target
        self.session = session

    async def pass_through(self) -> web.StreamResponse:
        data = self.request.content.iter_any() if self.request.body_exists else None
        return await self.answer(await self.send(data, Outgoing()))

    async def converse(self, conversations: Conversations) -> web.StreamResponse:
        data, headers = await self.request.read(), self.request.headers
        body = bodies.parse(data, headers.get("content-encoding", ""))
        if body is None:
            return await self.answer(await self.send(data, Outgoing()))
        conversation = conversations.of(calls.reader(headers), body, len(data))
        conversation.users += 1
        try:
            sent = await conversation.in_turn(conversation.rewrite, body, calls.is_aside(headers))
            reply = await self.send(data, sent)
            if reply.status in REJECTIONS and sent.ticket and (sent.data or sent.headers):
                try:
                    plain = await conversation.in_turn(conversation.fall_back, body, sent.ticket)
                except BaseException:
                    reply.close()
                    raise
                if (plain.data, plain.headers) != (sent.data, sent.headers):
                    reply.close()
                    sent, reply = plain, await self.send(data, plain)
            return await self.answer_metered(reply, conversation, sent)
        finally:
            conversation.users -= 1

    async def send(self, original: object, outgoing: Outgoing) -> aiohttp.ClientResponse:
        headers = upstream.passed_on(self.request.headers)
        for name in BODY_HEADERS if outgoing.data else ():
            headers.popall(name, None)
        for name, value in outgoing.headers.items():
            add_to_list(headers, name, value)
        return await self.session.request(
            self.request.method,
            data=outgoing.data or original,
            allow_redirects=False,
            **upstream.options(self.target, headers),
        )

    async def answer_metered(
        self, reply: aiohttp.ClientResponse, conversation: Conversation, sent: Outgoing
    ) -> web.StreamResponse:
        """The usage is noted before the client can read it, and so before its next request."""
        meter = Meter(reply.headers.get("content-encoding", ""))

        def note_usage() -> None:
            if not reply.ok and UNBOUND in meter.pending:
                conversation.owner.tell(VOIDED)
            meter.close()
            if reply.ok and meter.usage and sent.ticket:
                conversation.in_turn(conversation.observe, meter.usage, sent.ticket)
                sent.ticket = None

        def watch(chunk: bytes) -> None:
            meter.feed(chunk)
            if meter.is_final or reply.content.at_eof():
                note_usage()

        try:
            return await self.answer(reply, watch)
        finally:
            note_usage()  # a reply that was cut short is billed too

    async def answer(
        self, reply: aiohttp.ClientResponse, watch: Callable[[bytes], object] = len
    ) -> web.StreamResponse:
        headers = upstream.passed_on(reply.headers)
        response = web.StreamResponse(status=reply.status, reason=reply.reason, headers=headers)
        async with reply:
            try:
                await response.prepare(self.request)
                async for chunk in reply.content.iter_any():
                    watch(chunk)
                    await response.write(chunk)
            except UNREACHABLE:  # a reply that was cut short must not look complete
                if self.request.transport:
                    self.request.transport.close()
        return response


def add_to_list(headers: CIMultiDict[str], name: str, value: str) -> None:
    given = ",".join(headers.getall(name, []))
    if missing := [
        item for item in value.split(",") if item not in given.replace(",", " ").split()
    ]:
        headers[name] = ",".join(filter(None, (given, *missing)))


def is_local(request: web.Request) -> bool:
    """A web page can reach loopback too, under its own name or from its own origin."""
    origin = request.headers.get("origin", "")
    urls = [f"//{request.headers.get('host', '')}"]
    urls += [origin] if origin.startswith(("http:", "https:", "null")) else []
    try:
        return all(urlsplit(url).hostname in LOCAL_NAMES for url in urls)
    except ValueError:
        return False


def error(status: int, message: str) -> web.Response:
    """In a form that the clients of all three APIs can show."""
    details = {"type": "api_error", "message": f"shellwrap proxy: {message}"}
    return web.json_response({"type": "error", "error": details}, status=status)
