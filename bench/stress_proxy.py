"""Put the installed `shellwrap proxy` under load and faults, against a mock on loopback.

    python bench/stress_proxy.py [--short] [--seed N]

In every trial no secret may reach the provider, a result must keep the text that it was first
sent with, its gaps must be recallable, and a reply must be its own request's or visibly broken.
Prints one line for each trial, and exits with 1 if any found a problem.
"""

import copy
import http.client
import json
import random
import re
import resource
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from stress import AT_ONCE, PATIENCE, Bench, leave_free, options, print_problems, small_disk

SECRET = "plum7431zebra9"
EVENTS = 6
TURNS = 4
BROKEN = (OSError, http.client.HTTPException)
ODD_VALUES = [None, True, -1, 2**70, 0.5, "", "\ud83d", "\0\x1b[2J", [], {}, [[]], [None], {"": {}}]

Problems = Iterator[str | None]


class Mock(BaseHTTPRequestHandler):
    """Streams the request's tag back, unless the request's `x-fault` says otherwise."""

    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        data = self.rfile.read(size := int(self.headers["Content-Length"]))
        fault, tag = self.headers["x-fault"], self.headers["x-tag"]
        self.close_connection = fault in ("silence", "drop") or len(data) < size
        if len(data) == size:
            self.server.received[tag] = data
        if fault == "silence":
            return
        self.send_response(529 if fault == "overload" else 200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for piece in [*events(tag), b""][: 2 if fault == "drop" else None]:
            time.sleep(0.2 if fault in ("slow", "hang up") else 0)
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))

    def log_message(self, *_: object) -> None:
        pass


def events(tag: str) -> list[bytes]:
    usage = {"input_tokens": 900, "output_tokens": 1}
    return [
        b"data: %s\n\n" % json.dumps({"tag": tag, "n": n, "usage": usage}).encode()
        for n in range(EVENTS)
    ]


class Rig:
    """The mock, and a proxy in front of it."""

    def __init__(self, bench: Bench, **given) -> None:
        self.bench, self.options, self.port = bench, given, 0
        self.mock = ThreadingHTTPServer(("127.0.0.1", 0), Mock)
        self.mock.socket.listen(4 * AT_ONCE)
        self.mock.received, self.mock.handle_error = {}, lambda *_: None
        threading.Thread(target=self.mock.serve_forever, daemon=True).start()
        self.start()

    def start(self) -> None:
        upstream = f"http://127.0.0.1:{self.mock.server_port}"
        argv = ["shellwrap", "proxy", "--upstream", upstream, "--port", str(self.port)]
        self.process = self.bench.start(*argv, **self.options)
        self.port = int(re.search(rb"127.0.0.1:(\d+)", self.process.stdout.readline())[1])
        self.said = ThreadPoolExecutor(1).submit(self.process.stdout.read)

    def post(self, data: bytes, tag: str, fault: str = "", **headers: str) -> tuple[int, bytes]:
        """Status 0 for a reply that visibly broke off."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(
                "POST", "/v1/messages", data, {"x-tag": tag, "x-fault": fault} | headers
            )
            with connection.getresponse() as reply:
                if fault == "hang up":
                    reply.readline()
                    return 0, b""
                return reply.status, reply.read()
        except TimeoutError:
            return -1, b""
        except BROKEN:
            return 0, b""
        finally:
            connection.close()


@contextmanager
def rigged(bench: Bench, **given) -> Iterator[Rig]:
    rig = Rig(bench, **given)
    try:
        yield rig
    finally:
        rig.process.kill()
        rig.process.wait()
        rig.mock.shutdown()


class Talk:
    """One conversation, on a model that allows no change to its history."""

    def __init__(self, rig: Rig) -> None:
        rig.bench.count += 1
        self.rig, self.name = rig, f"t{rig.bench.count}"
        self.random = random.Random(rig.bench.random.random())
        self.headers = {"x-claude-code-session-id": self.name} if self.random.random() < 0.5 else {}
        self.messages = [{"role": "user", "content": "Read the logs."}]
        self.outputs, self.sent, self.tries = [], [], 0

    def request(self) -> dict:
        tools = [{"name": "Bash", "input_schema": {"type": "object"}}]
        return {"model": "claude-opus-5-6", "tools": tools, "messages": self.messages}

    def grow(self) -> None:
        call_id = f"{self.name}_{len(self.outputs)}"
        lines = self.random.choice([1, 40, 2500])
        self.outputs.append("".join(f"{self.name} {call_id} row {n}\n" for n in range(lines)))
        call = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": "./job"}}
        text = f"{self.outputs[-1]}key {SECRET}\n"
        result = {"type": "tool_result", "tool_use_id": call_id, "content": text}
        self.messages += [{"role": "assistant", "content": [call]}]
        self.messages += [{"role": "user", "content": [result]}]

    def turn(self, faults: tuple[str, ...] = (), may_break: bool = False) -> list[str]:
        """Like a client, it tries again until it has a whole reply."""
        self.grow()
        problems, deadline = [], time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            self.tries += 1
            tag, fault = f"{self.name}.{self.tries}", self.random.choice(["", *faults])
            data = json.dumps(self.request()).encode()
            status, reply = self.rig.post(data, tag, fault, **self.headers)
            wanted = {"silence": 502, "drop": 0, "hang up": 0, "overload": 529}.get(fault, 200)
            if status != wanted and not (may_break and status == 0):
                problems.append(f"status {status} for {fault or 'no fault'}")
            if status in (200, 529) and reply != b"".join(events(tag)):
                problems.append("a wrong reply")
            if received := self.rig.mock.received.pop(tag, None):
                problems += self.check(received)
            if status == 200:
                return problems
            time.sleep(0.05)
        return [*problems, "never answered"]

    def check(self, received: bytes) -> Iterator[str]:
        messages = json.loads(received)["messages"]
        sent = [message["content"][0]["content"] for message in messages[2::2]]
        if SECRET.encode() in received:
            yield "a secret was sent"
        if sent[: len(self.sent)] != self.sent or messages[1::2] != self.messages[1::2]:
            yield "history changed"
        self.sent = sent

    def lost(self, **given) -> list[str | None]:
        return [
            self.rig.bench.unrecallable(raw.encode(), shown.encode(), **given)
            for raw, shown in zip(self.outputs, self.sent, strict=False)
            if not shown.startswith(raw)
        ]


def converse(rig: Rig, count: int, *faults: str, may_break: bool = False) -> Problems:
    def run(talk: Talk) -> list[str]:
        return [problem for _ in range(TURNS) for problem in talk.turn(faults, may_break)]

    talks = [Talk(rig) for _ in range(count)]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for problems in pool.map(run, talks):
            yield from problems
    checks = [check for talk in talks[:AT_ONCE:2] for check in talk.lost()]
    yield from checks or ["nothing was shaped"]


def load(bench: Bench, count: int) -> Problems:
    with rigged(bench) as rig:
        yield from converse(rig, max(count, AT_ONCE))


def bad_upstream(bench: Bench, count: int) -> Problems:
    with rigged(bench) as rig:
        yield from converse(rig, count, "slow", "drop", "silence", "overload")


def hang_ups(bench: Bench, count: int) -> Problems:
    with rigged(bench) as rig:
        yield from converse(rig, count, "hang up")
        rig.process.terminate()
        yield "a traceback" if b"Traceback" in rig.said.result(PATIENCE) else None


def kills(bench: Bench, count: int) -> Problems:
    """Each proxy dies at a random moment after it has relayed something."""
    with rigged(bench) as rig, ThreadPoolExecutor(1) as pool:
        talks, pick = [Talk(rig) for _ in range(count)], random.Random(bench.random.random())
        for talk in talks:
            running = pool.submit(lambda it=talk: [it.turn((), True) for _ in range(TURNS)])
            rig.post(b"{}", "ready")
            time.sleep(pick.uniform(0, 0.2))
            rig.process.kill()
            rig.process.wait()
            rig.start()
            yield from (problem for problems in running.result() for problem in problems)
            yield from talk.lost()


def full_disk(bench: Bench, count: int) -> Problems:
    with small_disk(bench) as env:
        if not env:
            return
        with rigged(bench, env=env) as rig:
            talks = [Talk(rig) for _ in range(4)]
            for _ in range(count):
                leave_free(env, bench.random.choice([0, 0, 4096, 20_000, 1_000_000]))
                yield from bench.random.choice(talks).turn()
            for talk in talks:
                yield from talk.lost(env=env)


def failing_writes(bench: Bench, count: int) -> Problems:
    """A limit on file size stops a write part-way, and needs no mount."""
    with rigged(
        bench, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))
    ) as rig:
        talk = Talk(rig)
        for _ in range(min(count, 20)):
            yield from talk.turn()
        yield from talk.lost()


def mutated(value: object, pick: random.Random) -> object:
    """With one part replaced, removed or repeated."""
    if not value or not isinstance(value, dict | list) or pick.random() < 0.1:
        return copy.deepcopy(pick.choice(ODD_VALUES))
    value = copy.copy(value)
    key = pick.choice([*value] if isinstance(value, dict) else range(len(value)))
    if (chance := pick.random()) < 0.1:
        del value[key]
    elif chance < 0.2 and isinstance(value, list):
        value.append(value[key])
    else:
        value[key] = mutated(value[key], pick)
    return value


def outline(value: object) -> object:
    """All but the texts, which are ours to mask."""
    if isinstance(value, dict):
        return {key: outline(item) for key, item in value.items()}
    return [*map(outline, value)] if isinstance(value, list) else isinstance(value, str) or value


def fuzzed_bodies(bench: Bench, count: int) -> Problems:
    pick = bench.random
    with rigged(bench) as rig:
        for number in range(count * 25):
            if number % 10 == 0:
                talk = Talk(rig)
                yield from talk.turn()
                talk.grow()
            body = talk.request() | {"system": [{"type": "text", "text": "Be brief."}]}
            for _ in range(pick.randint(1, 3)):
                body = mutated(body, pick)
            data = whole = json.dumps(body).encode()
            if pick.random() < 0.2:
                cut = pick.randrange(len(data))
                data = pick.choice([data[:cut], b"[" * 99_999 + data, b"\xff" + data[cut:]])
            headers = talk.headers | {"content-encoding": pick.choice(["identity"] * 9 + ["zstd"])}
            status, reply = rig.post(data, "fuzz", **headers)
            received = rig.mock.received.pop("fuzz", None)
            if (status, reply) != (200, b"".join(events("fuzz"))):
                yield f"status {status} for {data[:300]!r}"
            elif received != data and (
                data != whole or outline(json.loads(received)) != outline(body)
            ):
                yield f"altered: {data[:300]!r}"
        rig.process.terminate()
        yield "a traceback" if b"Traceback" in rig.said.result(PATIENCE) else None


def report(trial: Callable[[Bench, int], Problems], bench: Bench, count: int) -> bool:
    started = time.monotonic()
    problems = list(filter(None, trial(bench, count)))
    return print_problems(trial.__name__, count, problems, started)


def main() -> int:
    given = options(__doc__)
    trials = [load, kills, bad_upstream, hang_ups, full_disk, failing_writes, fuzzed_bodies]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        Path(root, ".env").write_text(f"API_TOKEN={SECRET}\n")
        bench = Bench(Path(root), given.seed)
        results = [report(trial, bench, 8 if given.short else 100) for trial in trials]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
