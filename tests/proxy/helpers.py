"""A running proxy, and conversations to send through it."""

import http.client
import json
import re
import subprocess
from dataclasses import dataclass

from waiting import PATIENCE

SECRET = "plum7431zebra9"
KEY = "sk-made-up-5f1c9e"
SESSION = "x-claude-code-session-id"
CLAUDE, GPT = "claude-opus-5-6", "gpt-5.5"


@dataclass
class Reply:
    status: int
    headers: object
    data: bytes


class Proxy:
    def __init__(self, upstream, port=0, prefix=(), **options):
        self.process = subprocess.Popen(
            [*prefix, "shellwrap", "proxy", "--upstream", upstream, "--port", str(port)],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )
        first = self.process.stderr.readline()
        assert "leads to" in first, first + self.process.stderr.read()
        self.url, port = re.search(r"(http://127.0.0.1:(\d+))", first).groups()
        self.port = int(port)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def open(self, path, body=None, headers=None, method=None):
        """The connection, with the request sent and the reply unread."""
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method or ("GET" if data is None else "POST"), path, data, headers or {})
        return connection

    def call(self, *request, **options):
        connection = self.open(*request, **options)
        try:
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())
        finally:
            connection.close()

    def dashboard(self):
        return self.call("/dashboard").data.decode()

    def stop(self):
        """What it said after its first line."""
        if not self.process.stderr.closed:
            self.process.terminate()
            self.said = self.process.communicate(timeout=PATIENCE)[1]
        return self.said


def build_log(name="build", lines=400):
    """A test run with one failure, of which shaping leaves little."""
    passed = [f"tests/test_{name}.py::test_case_{n} PASSED [{n // 5:3}%]" for n in range(lines)]
    failed = f"FAILED tests/test_{name}.py::test_total - assert 41 == 42"
    return "\n".join([*passed, failed, f"===== 1 failed, {lines} passed in 1.00s =====", ""])


class Chat:
    """An agent's side of a conversation in the Messages API, with the provider's signatures."""

    path = "/v1/messages"

    def __init__(self, session="one", task="Fix the build.", **headers):
        self.headers = {"x-api-key": KEY, **({SESSION: session} if session else {}), **headers}
        self.messages = [{"role": "user", "content": task}]
        self.prefix = re.sub(r"\W", "", f"{session}{task}{headers}")
        self.thinking = []

    @property
    def body(self):
        tools = [{"name": "Bash", "input_schema": {"type": "object"}}]
        return {"model": CLAUDE, "max_tokens": 9, "tools": tools, "messages": [*self.messages]}

    def ran(self, output, command="pytest -v", call_id=None):
        call_id = call_id or f"toolu_{self.prefix}_{len(self.messages)}"
        call = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output}
        self.messages += [{"role": "assistant", "content": [*self.thinking, call]}]
        self.messages += [{"role": "user", "content": [result]}]
        self.thinking = []
        return self

    def send(self, proxy, **more):
        reply = proxy.call(self.path, self.body | more, self.headers)
        if reply.status == 200 and reply.data.startswith(b"{"):
            self.thinking = json.loads(reply.data).get("content", [])[:1]
        return reply


def results_in(body):
    return [
        block["content"]
        for message in body["messages"]
        for block in message["content"]
        if isinstance(block, dict) and block["type"] == "tool_result"
    ]
