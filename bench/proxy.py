"""Time the installed `shellwrap proxy`, interleaved with Headroom's. Linux only.

    python -m venv /tmp/headroom && /tmp/headroom/bin/pip install 'headroom-ai[proxy]'
    python bench/proxy.py [--headroom /tmp/headroom] [--rounds N]

Prints Markdown tables of median wall times. Everything runs in a scratch home, against a mock,
in a network namespace of its own.
"""

import argparse
import http.client
import json
import multiprocessing
import os
import re
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import inputs
from inputs import MB
from speed import race, run

import shellwrap

INSIDE = "SHELLWRAP_BENCH_INSIDE"
MOCK = 8790
PATIENCE = 60  # seconds for one reply
PING_SECONDS = 0.005
MODELS = {"messages": "claude-opus-5-6", "responses": "gpt-5.5"}
HEADROOM_ENV = {"HEADROOM_OFFLINE": "1", "HEADROOM_BEACON": "off", "HEADROOM_UPDATE_CHECK": "off"}
HEADROOM_ENV |= {"HEADROOM_SKIP_UPSTREAM_CHECK": "1", "HF_HUB_OFFLINE": "1"}
HEADROOM_ENV |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
HEADROOM_FLAGS = "--mode cache --no-telemetry --no-rate-limit --no-cache --no-subscription-tracking"

Start = Callable[[int], subprocess.Popen]


class Mock(BaseHTTPRequestHandler):
    """It parses nothing, and reports that most of each request came from the cache."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        tokens = len(self.rfile.read(int(self.headers["Content-Length"]))) // 4
        if self.path.endswith("/pings"):
            return self.ping()
        usage = {"input_tokens": tokens, "input_tokens_details": {"cached_tokens": tokens - 9}}
        if "messages" in self.path:
            usage = {"input_tokens": 9, "cache_read_input_tokens": tokens - 9}
        reply = {"id": "reply", "type": "message", "role": "assistant", "content": [], "output": []}
        data = json.dumps(reply | {"usage": usage | {"output_tokens": 1}}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
        return None

    def ping(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        try:
            while True:
                self.wfile.write(b"data: %f\n" % time.monotonic())
                time.sleep(PING_SECONDS)
        except OSError:
            self.close_connection = True

    def log_message(self, *_: object) -> None:
        pass


class Talk:
    """A conversation of reads, test runs and edits, which grows by one result with each turn."""

    def __init__(self, api: str, name: str, size: int, grows: bool = True) -> None:
        self.grows = grows
        self.api, self.name, self.entries, self.turns = api, name, [], 0
        self.entries.append(json.dumps({"role": "user", "content": f"Fix {name}."}))
        while sum(map(len, self.entries)) < size:
            self.grow()

    def grow(self, output: str = "") -> None:
        self.turns += 1
        tag, call_id = f"part{self.turns}", f"call_{self.name}_{self.turns}"
        passes = "".join(f"tests/test_{tag}.py::test_{n} PASSED [{n:3}%]\n" for n in range(90))
        command, usual = [
            (f"cat src/{tag}.py", inputs.source(25).replace("def ", f"def {tag}_")),
            (f"pytest -v tests/test_{tag}.py", f"{passes}==== 90 passed in 1.02s ====\n"),
            (f"git add src/{tag}.py && git status --short", f"M  src/{tag}.py\n"),
        ][1 if output else self.turns % 3]
        if self.api == "messages":
            call = {
                "type": "tool_use",
                "id": call_id,
                "name": "Bash",
                "input": {"command": command},
            }
            result = {"type": "tool_result", "tool_use_id": call_id, "content": output or usual}
            news = [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
        else:
            call = {"name": "exec_command", "arguments": json.dumps({"cmd": command})}
            news = [{"type": "function_call", "call_id": call_id, **call}]
            news += [
                {"type": "function_call_output", "call_id": call_id, "output": output or usual}
            ]
        self.entries += map(json.dumps, news)

    def next_request(self) -> bytes:
        if self.grows:
            self.grow()
        tool = {"name": "Bash", "input_schema": {"type": "object"}}
        if self.api == "responses":
            tool = {"type": "function", "name": "exec_command", "parameters": {"type": "object"}}
        head = json.dumps({"model": MODELS[self.api], "max_tokens": 99, "tools": [tool]})[:-1]
        key = "messages" if self.api == "messages" else "input"
        return f'{head},"{key}":[{",".join(self.entries)}]}}'.encode()

    def send(self, connection: http.client.HTTPConnection) -> None:
        headers = {"content-type": "application/json", "authorization": "Bearer made-up"}
        if self.api == "messages":
            headers |= {"anthropic-version": "2023-06-01", "x-claude-code-session-id": self.name}
        headers["session-id"] = self.name
        connection.request("POST", f"/v1/{self.api}", self.next_request(), headers)
        reply = connection.getresponse()
        if (data := reply.read()) and reply.status != 200:
            sys.exit(f"port {connection.port} answered {reply.status}: {data[:300]!r}")


def connect(port: int) -> http.client.HTTPConnection:
    return http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)


def start_ours(port: int) -> subprocess.Popen:
    argv = ["shellwrap", "proxy", "--upstream", f"http://127.0.0.1:{MOCK}", "--port", str(port)]
    return subprocess.Popen(argv, stderr=subprocess.DEVNULL)


def start_headroom(venv: Path, port: int) -> subprocess.Popen:
    """Without the tokenizers that come with LiteLLM it would compress nothing offline."""
    [tokenizers] = venv.glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers")
    argv = [venv / "bin/headroom", "proxy", "--port", str(port), *HEADROOM_FLAGS.split()]
    for provider in ("anthropic", "openai", "gemini", "cloudcode", "vertex"):
        argv += [f"--{provider}-api-url", f"http://127.0.0.1:{MOCK}"]
    env = os.environ | HEADROOM_ENV | {"TIKTOKEN_CACHE_DIR": str(tokenizers)}
    return subprocess.Popen(argv, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


@contextmanager
def running(start: Start) -> Iterator[tuple[int, int]]:
    """Its port and process id, once it has relayed a first small request."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with start(port) as process:
        try:
            while process.poll() is None:
                try:
                    Talk("messages", "first", 0).send(connect(port))
                    break
                except ConnectionError:
                    time.sleep(0.005)
            else:
                sys.exit(f"{process.args} exited with {process.returncode}")
            yield port, process.pid
        finally:
            process.kill()


def start_up(start: Start) -> None:
    with running(start):
        pass


def peak(pid: int) -> str:
    kilobytes = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
    return f"{int(kilobytes) / 1024:.0f}"


def added(ports: dict[str, int], api: str, size: int, rounds: int, grows: bool) -> list[str]:
    """A proxy that takes too long once is not called again, and leaves `ports`."""
    names, talks = [*ports], {}

    def send(name: str, connection: http.client.HTTPConnection) -> None:
        try:
            if name == "direct" or name in ports:
                talks[name].send(connection)
        except TimeoutError:
            del ports[name]

    tasks = {}
    for name, port in {"direct": MOCK, **ports}.items():
        talks[name] = Talk(api, f"{api}{size}{grows}", size, grows)
        tasks[name] = partial(send, name, connect(port))
    times = race(tasks, rounds)
    return [
        f"{times[name] - times['direct']:.1f}" if name in ports else f"over {PATIENCE} s"
        for name in names
    ]


def longest_stall(port: int) -> str:
    """Of one stream, while another conversation brings a test log of 4 MB."""
    talk = Talk("messages", "heavy", 0, grows=False)
    talk.send(connect(port))
    talk.grow("".join(f"tests/test_{n % 97}.py::test_{n} PASSED\n" for n in range(110_000)))
    sender = multiprocessing.Process(target=talk.send, args=[connect(port)])
    stream = connect(port)
    stream.request("POST", "/v1/pings", b"{}")
    reply, delays = stream.getresponse(), [0.0]
    sender.start()
    while sender.is_alive() and (line := reply.readline()):
        delays.append(time.monotonic() - float(line.split()[1]))
    reply.close()
    return f"{max(delays) * 1000:.0f}"


def library(size: int, rounds: int) -> float:
    talk, history, times = Talk("responses", f"library{size}", size), shellwrap.History(), []
    for _ in range(rounds + 1):
        request = json.loads(talk.next_request())
        started = time.perf_counter()
        history.rewrite(request)
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:]) * 1000


def rows(starts: dict[str, Start], rounds: int) -> Iterator[list[str]]:
    yield ["", *starts]
    yield ["---"] * (len(starts) + 1)
    times = race({name: partial(start_up, start) for name, start in starts.items()}, 5)
    yield ["Start, to the first reply (s)", *(f"{ms / 1000:.2f}" for ms in times.values())]
    with ExitStack() as stack:
        up = {name: stack.enter_context(running(start)) for name, start in starts.items()}
        ports = {name: port for name, (port, _) in up.items()}
        for size, times_over in ((MB, rounds), (10 * MB, max(rounds // 5, 3))):
            for api, grows in (("messages", False), ("messages", True), ("responses", True)):
                news = "one new result" if grows else "sent again"
                label = f"Added to {size // MB} MB, {api.title()}, {news} (ms)"
                yield [label, *added(ports, api, size, times_over, grows)]
                for name in up.keys() - ports.keys():  # it would work on, and slow the others
                    os.kill(up[name][1], signal.SIGSTOP)
            yield ["Peak memory by then (MB)", *(peak(pid) for _, pid in up.values())]
        stall = longest_stall(ports["shellwrap"])
    yield ["Longest stall of a stream beside a 4 MB result (ms)", stall]
    for size in (MB, 10 * MB):
        yield [f"`History.rewrite` of {size // MB} MB (ms)", f"{library(size, 9):.1f}"]
    wrap = partial(
        run, "shellwrap", "wrap", "--upstream", f"http://127.0.0.1:{MOCK}", "date", "+%s%N"
    )
    delays = [(-time.time_ns() + int(wrap().split()[0])) / 1e6 for _ in range(9)]
    yield ["`wrap`, until the client starts (ms)", f"{statistics.median(delays):.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--headroom", type=Path, metavar="VENV", help="where it is installed")
    parser.add_argument("--rounds", type=int, default=30)
    given = parser.parse_args()
    if INSIDE not in os.environ:
        env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", INSIDE: "1"}
        unshare = ["unshare", "--map-root-user", "--net"]
        os.execvpe("unshare", [*unshare, sys.executable, *sys.argv], env)
    run("ip", "link", "set", "lo", "up")
    starts: dict[str, Start] = {"shellwrap": start_ours}
    if given.headroom:
        starts["Headroom"] = partial(start_headroom, given.headroom.absolute())
    mock = ThreadingHTTPServer(("127.0.0.1", MOCK), Mock)
    threading.Thread(target=mock.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["HOME"] = home
        os.chdir(inputs.project(Path(home, "project")))
        for row in rows(starts, given.rounds):
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
