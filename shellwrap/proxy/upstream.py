"""The connection to the provider, made as the client would have made it."""

from __future__ import annotations

import os
import ssl
import urllib.request
from collections.abc import Mapping
from functools import cache
from typing import Any

import aiohttp
import certifi
from multidict import CIMultiDict
from yarl import URL

from shellwrap.clients.proxied.route import KEY_HEADER, ORIGIN_HEADER

CONNECT_SECONDS = 30
MAX_HEADER = 64 * 1024  # bytes; login tokens outgrow the library's default
HOP_HEADERS = {
    *("connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "expect"),
    *("host", "proxy-authorization", "proxy-connection", KEY_HEADER, ORIGIN_HEADER),
}
AUTHORITIES = (
    "NODE_EXTRA_CA_CERTS",
    "CODEX_CA_CERTIFICATE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
)


def session() -> aiohttp.ClientSession:
    """HTTP/1.1, so that one reset ends one request. It adds nothing, and waits as long as the
    client does."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
        auto_decompress=False,
        max_line_size=MAX_HEADER,
        max_field_size=MAX_HEADER,
    )


def passed_on(headers: Mapping[str, str]) -> CIMultiDict[str]:
    """All but those that concern one connection."""
    named = {name.strip().lower() for name in headers.get("connection", "").split(",")}
    dropped = HOP_HEADERS | named
    return CIMultiDict(pair for pair in headers.items() if pair[0].lower() not in dropped)


def options(target: str, headers: CIMultiDict[str]) -> dict[str, Any]:
    """For a request. The library's own `trust_env` would also add passwords from ~/.netrc."""
    url = URL(target, encoded=True)
    proxy = web_proxy(url.scheme, url.host or "")
    return {
        "url": url.with_user(None) if "authorization" in headers else url,
        "headers": headers,
        "proxy": proxy,
        "ssl": tls() if url.scheme == "https" or str(proxy).startswith("https:") else True,
    }


@cache
def web_proxy(scheme: str, host: str) -> str | None:
    proxies = urllib.request.getproxies_environment()  # macOS's own settings may crash a fork
    found = proxies.get(scheme) or proxies.get("all")
    if not found or urllib.request.proxy_bypass(host):
        return None
    return found if "://" in found else f"http://{found}"


@cache
def tls() -> ssl.SSLContext:
    """The system's authorities and those that clients are told of. Some Pythons come with none."""
    context = ssl.create_default_context()
    for path in filter(os.path.isfile, (os.environ.get(name, "") for name in AUTHORITIES)):
        context.load_verify_locations(path)
    if not os.environ.get("SSL_CERT_FILE"):
        context.load_verify_locations(certifi.where())
    if certificate := os.environ.get("CLAUDE_CODE_CLIENT_CERT"):
        key, passphrase = (
            os.environ.get(f"CLAUDE_CODE_CLIENT_{it}") for it in ("KEY", "KEY_PASSPHRASE")
        )
        context.load_cert_chain(certificate, key, passphrase or "")
    return context
