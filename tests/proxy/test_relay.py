"""The proxy is never the thing that breaks: what it doesn't change passes as it came."""

import asyncio
import gzip
import http.client
import json
import socket
import ssl
import subprocess
import threading
import zlib
from pathlib import Path

import aiohttp
import brotli
import pytest
from aiohttp import web
from proxy.helpers import KEY, Chat, Proxy, build_log, results_in
from proxy.provider import Provider, as_event, zstd
from support import call
from waiting import PATIENCE, need

from shellwrap.proxy.bodies import MAX_BODY
from shellwrap.proxy.usage import Meter

COMPRESS = {"gzip": gzip.compress, "deflate": zlib.compress, "zstd": zstd.compress}
COMPRESS |= {"br": brotli.compress}
PING = as_event({"type": "ping"})


def test_an_unchanged_request_goes_as_its_own_bytes_with_its_own_headers(provider, proxy):
    body = Chat().ran("ok").body | {"temperature": 1.0, "from_the_future": ["é\ud83d"]}
    data = json.dumps(body, indent=3).encode()
    headers = {"Authorization": f"Bearer {KEY}" + "x" * 20_000, "X-New": "a, b"}
    headers |= {"anthropic-beta": "one, two", "Accept-Encoding": "br"}
    assert proxy.call("/v1/messages?beta=true&x=%2F%7e+", data, headers).status == 200
    [seen] = provider.seen
    assert (seen.data, seen.path) == (data, "/v1/messages?beta=true&x=%2F%7e+")
    own = {"Host": provider.url.removeprefix("http://"), "Content-Length": str(len(data))}
    assert dict(seen.headers) == headers | own
    assert seen.version == "HTTP/1.1"


@pytest.mark.parametrize("status", [200, 307, 400, 401, 429, 500, 529])
def test_unknown_paths_and_error_replies_pass_untouched(provider, proxy, status):
    given = {"retry-after": "7", "set-cookie": ["a=1", "b=2"], "location": "/moved"}
    provider.reply = lambda handler, _: handler.send(b"\xff not JSON", status, **given)
    big = json.dumps(Chat().ran(build_log()).body).encode()
    for method, path, data in [
        ("GET", "/v1/models/a%0Ab/../c", None),
        ("DELETE", "//v1/files/1", None),
        ("POST", "/v1/messages/count_tokens", big),
        ("POST", "/v1/files", iter([b"in ", b"pieces"])),
        ("POST", "/v1/messages", b'{"messages": [broken'),
        ("POST", "/v1/messages", json.dumps(Chat().body).encode()),
    ]:
        provider.seen.clear()
        reply = proxy.call(path, data, method=method)
        assert (reply.status, reply.data) == (status, b"\xff not JSON")
        assert reply.headers.get_all("set-cookie") == ["a=1", "b=2"]
        assert (reply.headers["retry-after"], reply.headers["location"]) == ("7", "/moved")
        [seen] = provider.seen
        assert (seen.method, seen.path.lstrip("/")) == (method, path.lstrip("/"))
        assert seen.data == (data if isinstance(data, bytes) else b"in pieces" if data else b"")
        assert "cookie" not in seen.headers


def test_headers_and_pings_arrive_before_the_provider_goes_on(provider, proxy):
    arrived = threading.Semaphore(0)

    def wait_for_each(handler, _):
        handler.begin()
        for piece in (PING, PING[:9], PING[9:], b""):
            assert arrived.acquire(timeout=PATIENCE)
            handler.piece(piece)

    provider.reply = wait_for_each
    reply = proxy.open("/v1/messages", Chat().ran(build_log()).body).getresponse()
    for piece in (PING, PING[:9], PING[9:]):
        arrived.release()
        assert reply.read(len(piece)) == piece
    arrived.release()
    assert reply.read() == b""


def test_a_provider_that_is_down_gives_a_502_without_the_urls_password():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with Proxy(f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}") as proxy:
            for reply in (Chat().send(proxy, stream=True), proxy.call("/v1/models")):
                assert reply.status == 502
                message = json.loads(reply.data)["error"]["message"]
                assert "no reply from http://127.0.0.1" in message
                assert "hunter2" not in message


def test_a_dropped_stream_looks_dropped_and_spares_the_other_conversations(provider, proxy):
    dropped = threading.Event()

    def drop_one(handler, seen):
        handler.begin()
        handler.piece(PING)
        if b"doomed" in seen.data:
            handler.close_connection = True
        elif dropped.wait(PATIENCE):
            handler.piece(b"")

    provider.reply = drop_one
    other = proxy.open("/v1/messages", Chat().body).getresponse()
    with pytest.raises(http.client.IncompleteRead) as cut:
        Chat("two", "doomed").send(proxy)
    dropped.set()
    assert cut.value.partial == other.read() == PING


def test_a_client_that_hangs_up_ends_the_call_upstream(provider, proxy):
    ended = threading.Event()

    def stall(handler, _):
        handler.begin()
        handler.piece(PING)
        if handler.rfile.read(1) == b"":
            ended.set()

    provider.reply = stall
    connection = proxy.open("/v1/messages", Chat().body)
    reply = connection.getresponse()
    assert reply.read(len(PING)) == PING
    reply.close()
    connection.close()
    assert ended.wait(PATIENCE)
    assert "Traceback" not in proxy.stop()


@pytest.mark.parametrize("encoding", ["gzip", "zstd"])
def test_a_compressed_request_is_shaped_and_its_headers_stay_true(provider, proxy, encoding):
    chat = Chat()
    for output in ("ok", build_log()):
        data = COMPRESS[encoding](json.dumps(chat.ran(output).body).encode())
        assert proxy.call(chat.path, data, {"Content-Encoding": encoding}).status == 200
    unchanged, shaped = provider.seen
    assert unchanged.headers["Content-Encoding"] == encoding
    assert "Content-Encoding" not in shaped.headers
    assert "shellwrap recall" in results_in(shaped.body)[1]


@pytest.mark.parametrize("encoding", COMPRESS)
def test_a_compressed_reply_passes_as_it_is_and_its_usage_is_read(provider, proxy, encoding):
    data = COMPRESS[encoding](b'{\n "usage": {"input_tokens": 777000, "output_tokens": 1}\n}')
    provider.reply = lambda handler, _: handler.send(data, content_encoding=encoding)
    reply = Chat().send(proxy)
    assert (reply.data, reply.headers["content-encoding"]) == (data, encoding)
    assert "777.0k" in proxy.stop()


@pytest.mark.parametrize("encoding", ["", *COMPRESS])
@pytest.mark.parametrize("size", [1, 7, 4096])
def test_usage_is_read_however_a_stream_is_cut(encoding, size):
    first = {"input_tokens": 5, "cache_read_input_tokens": 90, "output_tokens": 1}
    events = [
        {"type": "message_start", "message": {"usage": first}},
        {"type": "content_block_delta", "delta": {"text": 'data: {"usage": {"input_tokens": 0}}'}},
        {"type": "message_delta", "usage": {"input_tokens": None, "output_tokens": 12}},
    ]
    data = COMPRESS.get(encoding, bytes)(b"".join(map(as_event, events)).replace(b"\n", b"\r\n"))
    meter = Meter(encoding)
    for start in range(0, len(data), size):
        meter.feed(data[start : start + size])
    assert meter.is_final
    assert meter.usage == first | {"output_tokens": 12}


def test_a_compaction_at_full_size_passes_and_one_past_the_limit_is_refused(provider, proxy):
    chat = Chat(task="word " * 6_000_000).ran(build_log(), call_id="toolu_1")
    chat.headers = {"x-claude-code-compaction": "auto"}
    assert chat.send(proxy).status == 200
    assert provider.seen[0].body["messages"][0] == chat.messages[0]
    huge = b" " * (MAX_BODY + 1)
    for data, encoding in ((huge, "identity"), (zstd.compress(huge), "zstd")):
        reply = proxy.call(chat.path, data, {"Content-Encoding": encoding})
        assert (reply.status, b"at most 64 MB" in reply.data) == (413, True)
    assert len(provider.seen) == 1


def test_a_signed_request_is_never_edited(provider, proxy):
    chat = Chat(Authorization="AWS4-HMAC-SHA256 Credential=made-up").ran(build_log())
    chat.send(proxy)
    assert provider.seen[0].body == chat.body


def test_a_websocket_for_model_calls_gets_a_426_at_once(provider, proxy):
    headers = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    assert proxy.call("/v1/responses", headers=headers).status == 426
    assert not provider.seen


def test_any_other_websocket_passes():
    async def echo(request):
        far = web.WebSocketResponse(protocols=["realtime"])
        await far.prepare(request)
        await far.send_str(request.headers["authorization"])
        await far.send_bytes(await far.receive_bytes())
        await far.close(code=4001)
        return far

    async def talk():
        runner = web.ServerRunner(web.Server(echo))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        with Proxy(f"http://127.0.0.1:{runner.addresses[0][1]}") as proxy:
            options = {"protocols": ["realtime"], "headers": {"authorization": KEY}}
            async with aiohttp.ClientSession() as session:
                near = await session.ws_connect(f"{proxy.url}/v1/realtime", **options)
                await near.send_bytes(b"\0sound")
                heard = [message.data async for message in near]
        await runner.cleanup()
        return near.protocol, heard, near.close_code

    assert asyncio.run(talk()) == ("realtime", [KEY, b"\0sound"], 4001)


def test_only_this_machines_names_and_pages_are_served(provider, proxy):
    for path in ("/dashboard", "/v1/models"):
        for foreign in (
            {"Host": "rebound.example"},
            {"Host": "localhost.example:80"},
            {"Host": "["},
            {"Origin": "https://page.example"},
            {"Origin": "null"},
        ):
            assert proxy.call(path, headers=foreign).status == 403
    assert not provider.seen
    local = {"Host": f"localhost:{proxy.port}", "Origin": "vscode-webview://editor"}
    assert proxy.call("/dashboard", headers=local).status == 200


def test_a_request_cannot_choose_another_upstream(provider, proxy):
    with Provider() as other:
        proxy.call("/v1/models", headers={"x-shellwrap-origin": other.url, "x-shellwrap-key": ""})
        proxy.call(f"{other.url}/v1/models")
        other.shutdown()
    assert not other.seen


def test_no_credential_reaches_the_disk_and_none_is_added_from_it(provider):
    Path("~/.netrc").expanduser().write_text("machine 127.0.0.1 login me password other\n")
    with Proxy(provider.url) as proxy:
        Chat(Cookie=KEY).ran(build_log(), call_id="toolu_1").send(proxy)
        assert KEY not in proxy.dashboard() + proxy.stop()
    files = [path for path in Path.home().parent.rglob("*") if path.is_file()]
    assert any(b"test_case_200" in path.read_bytes() for path in files)
    assert not any(KEY.encode() in path.read_bytes() for path in files)
    assert "authorization" not in provider.seen[0].headers


def test_tls_is_checked_against_the_authorities_that_the_client_was_given(monkeypatch):
    need("openssl")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
    names = "-subj /CN=gateway -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), *names.split()], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert", "key")
    with Provider(tls=tls) as gateway:
        with Proxy(gateway.url) as proxy:
            reply = Chat().send(proxy)
            assert (reply.status, b"certificate" in reply.data.lower()) == (502, True)
        monkeypatch.setenv("NODE_EXTRA_CA_CERTS", "cert")
        with Proxy(gateway.url) as proxy:
            assert Chat().send(proxy).status == 200
        gateway.shutdown()


def test_the_users_web_proxy_is_used_for_the_upstream(provider, monkeypatch):
    with Provider() as web_proxy:
        monkeypatch.setenv("HTTP_PROXY", web_proxy.url)
        with Proxy(provider.url) as proxy:
            Chat().send(proxy)
        web_proxy.shutdown()
    assert [seen.path for seen in web_proxy.seen] == [f"{provider.url}/v1/messages"]


def test_bad_options_name_their_cause(proxy, provider):
    for options, cause in [
        (["--upstream", "api.example"], "must be a URL"),
        (["--upstream", "http://host:port"], "must be a URL"),
        (["--upstream", provider.url, "--port", "70000"], "--port"),
        (["--upstream", provider.url, "--port", str(proxy.port)], "already in use"),
        ([], "--upstream"),
    ]:
        done = call("shellwrap", "proxy", *options)
        assert (done.returncode, cause in done.stdout.decode()) == (125, True), done.stdout


def test_odd_bytes_in_headers_and_deep_bodies_still_get_the_providers_reply(provider, proxy):
    provider.reply = lambda handler, _: handler.send({}, x_echo="caf\xe9")
    for depth in (300, 900, 5000):
        data = json.dumps(Chat(f"s{depth}").ran(build_log()).body | {"x": "@"}).encode()
        data = data.replace(b'"@"', b"[" * depth + b"]" * depth)
        headers = {"x-session-id": b"\xff\xfe <b>", "x-name": "café".encode()}
        assert proxy.call("/v1/messages", data, headers | {"Upgrade": "h2c"}).status == 200
        assert provider.seen[-1].headers["x-name"].encode("latin-1") == "café".encode()
        assert provider.seen[-1].data.endswith(b"]" * depth + b"}")
    assert proxy.call("/dashboard").status == 200
