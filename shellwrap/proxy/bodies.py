"""Requests as they travel: compressed JSON."""

from __future__ import annotations

import json
import math
import sys
import zlib
from collections.abc import Callable
from functools import partial

import brotli  # type: ignore[import-untyped]
import msgspec

from shellwrap.history.formats import Json

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_BODY = 64 * 1024**2  # bytes, also once decompressed; twice what Anthropic takes
GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
UNREADABLE = (ValueError, RecursionError, EOFError, zlib.error, zstd.ZstdError, brotli.error)


class TooLarge(Exception):
    pass


def decompressor(encoding: str) -> Callable[[bytes], bytes]:
    """Takes a body piece by piece, and gives little more than MAX_BODY for any piece."""
    match encoding.strip().lower():
        case "" | "identity":
            return bytes
        case "gzip" | "x-gzip" | "deflate":
            return partial(zlib.decompressobj(GZIP_OR_ZLIB).decompress, max_length=MAX_BODY + 1)
        case "zstd":
            return partial(zstd.ZstdDecompressor().decompress, max_length=MAX_BODY + 1)
        case "br":
            return partial(brotli.Decompressor().process, output_buffer_limit=MAX_BODY + 1)
    raise ValueError(f"unknown encoding: {encoding}")


def parse(data: bytes, encoding: str = "") -> Json | None:
    """None for anything but a JSON object: the provider has the last word on it."""
    try:
        plain = decompressor(encoding)(data)
        if len(plain) > MAX_BODY:
            raise TooLarge
        try:
            value = msgspec.json.decode(plain)
        except ValueError:  # clients cut text within a surrogate pair, which only `json` takes
            value = json.loads(plain, parse_float=finite, parse_constant=finite)
    except UNREADABLE:
        return None
    return value if isinstance(value, dict) else None


def finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} could not be written back")
    return number


def serialise(body: Json) -> bytes:
    """As the clients write it. Half a surrogate pair becomes the escape that it was."""
    try:
        return msgspec.json.encode(body)
    except UnicodeEncodeError:
        text = json.dumps(body, separators=(",", ":"), ensure_ascii=False)
        return text.encode(errors="backslashreplace")
