"""Output that Claude Code takes as events or as an image."""

import base64
import random
import socket
import struct
import subprocess
import zlib
from pathlib import Path

import pytest
from clients.drive import drive
from clients.helpers import SECRET, init, need, shell, tool
from support import call
from waiting import read_until


def route(command):
    script = f"true && eval '{command}' < /dev/null && pwd -P >| /dev/null"
    return ["shellwrap", "_client", "shell", "claude", "bash", "-c", script]


def image(side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    pixels = b"".join(b"\0" + random.Random(row).randbytes(side) for row in range(side))
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    chunks = map(chunk, [header, b"IDAT" + zlib.compress(pixels), b"IEND"])
    return b"data:image/png;base64," + base64.b64encode(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))


def test_a_monitor_gets_every_line_while_the_command_runs_and_its_errors_apart():
    Path(".env").write_text(f"API_KEY={SECRET}\n")
    command = ". ./.env; echo using $API_KEY >&2; seq 3000; until [ -e go ]; do sleep 0.05; done"
    (events, out), (errors, err) = socket.socketpair(), socket.socketpair()
    with events, out, errors, err, subprocess.Popen(route(command), stdout=out, stderr=err):
        try:
            assert read_until(events.fileno(), b"\n3000\n") == call("seq", "3000").stdout
            assert read_until(errors.fileno(), b"\n").startswith(b"using [masked")
        finally:
            Path("go").touch()


@pytest.mark.parametrize("ending", [b"", b"\n", b"\r\n"])
@pytest.mark.parametrize("side", [80, 900])
def test_an_image_comes_whole(side, ending):
    Path("plot").write_bytes(data := image(side) + ending)
    assert call(*route("dd if=plot 2>/dev/null")).stdout == data


@pytest.mark.parametrize("rest", ["; echo; echo saved", "; exit 1"])
def test_a_data_url_that_the_client_would_show_as_text_is_cut(rest):
    Path("plot").write_bytes(image(300))
    shown = call(*route(f"dd if=plot 2>/dev/null{rest}")).stdout
    assert b"recall" in shown and len(shown) < 30_000


def test_the_real_client_shows_the_image_and_gives_a_monitor_sockets():
    need("claude")
    init("claude")
    Path("plot").write_bytes(image(300))
    watch = "[ /dev/stdout -ef /dev/stderr ] && kind=joined || kind=apart; echo $kind >kind"
    steps = {
        "monitor": tool("Monitor", {"command": watch, "description": "streams"}),
        "wait": shell("claude", "until [ -s kind ]; do sleep 0.1; done"),
        "image": shell("claude", "dd if=plot 2>/dev/null"),
    }
    assert "base64," not in drive("claude", steps)["image"]["result"]
    assert Path("kind").read_text() == "apart\n"
