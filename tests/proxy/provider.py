"""A provider on loopback that keeps what it was sent, and checks thinking as Anthropic documents.

It speaks Messages, Responses and Chat Completions, streamed or not."""

import gzip
import hashlib
import json
import sys
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from clients.mock_model import Script, anthropic_events, openai_events

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

UNBOUND = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
SUBAGENTS = ("x-claude-code-agent-id", "x-parent-session-id", "x-openai-subagent")
COMPACTIONS = ("compaction_trigger", "CONTEXT CHECKPOINT")
DECOMPRESS = {"gzip": gzip.decompress, "zstd": zstd.decompress}


@dataclass
class Seen:
    method: str
    path: str
    headers: object
    data: bytes
    version: str = ""
    is_unbound: bool = False

    @property
    def body(self):
        return json.loads(DECOMPRESS.get(self.headers["Content-Encoding"], bytes)(self.data))


class Provider(ThreadingHTTPServer):
    """Follows `steps`, as the clients' mock does. `reply(handler, seen)` may answer instead."""

    request_queue_size = 128

    def __init__(self, steps=(), tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}"
        self.script = Script(list(steps))
        self.helpers_script = Script([])  # for subagents
        self.seen = []
        self.reply = Handler.as_a_model
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        if not isinstance(sys.exception(), OSError):  # a peer that hangs up is no fault of ours
            super().handle_error(*_)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"] or 0))
        while self.headers["Transfer-Encoding"] and (size := int(self.rfile.readline(), 16)):
            data += self.rfile.read(size + 2)[:-2]
        if self.headers["Transfer-Encoding"]:
            self.rfile.readline()
        seen = Seen(self.command, self.path, self.headers, data, self.request_version)
        self.server.seen.append(seen)
        self.server.reply(self, seen)

    do_GET = do_HEAD = do_DELETE = do_POST

    def as_a_model(self, seen):
        path = seen.path.partition("?")[0]
        if path.endswith("/count_tokens"):
            return self.send({"input_tokens": 1})
        if seen.method != "POST" or not path.endswith(("/messages", "/responses", "/completions")):
            return self.send({"error": {"message": "no such path"}}, 404)
        body = seen.body
        if path.endswith("/messages") and is_unbound(body):
            seen.is_unbound = True
            return self.send({"type": "error", "error": {"message": UNBOUND}}, 400)
        is_compaction = any(mark in str(body.get("input", [])[-1:]) for mark in COMPACTIONS)
        is_helper = any(name in seen.headers for name in SUBAGENTS)
        script = self.server.helpers_script if is_helper else self.server.script
        step = script.advance(path, {"input": body["input"][-2:]} if is_compaction else body)
        speak = {"messages": messages, "responses": responses, "completions": completions}
        whole, events = speak[path.rpartition("/")[2]](body, step, len(seen.data) // 4)
        if not body.get("stream"):
            return self.send(whole)
        self.begin()
        for event in events:
            self.piece(as_event(event))
        return self.piece(b"")

    def send(self, content, status=200, **headers):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.head(
            status, {"Content-Type": "application/json", "Content-Length": len(data)} | headers
        )
        self.wfile.write(b"" if self.command == "HEAD" else data)

    def begin(self, **headers):
        stream = {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"}
        self.head(200, stream | headers)

    def piece(self, data):
        """An empty one ends the reply."""
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def head(self, status, headers):
        self.send_response(status)
        for name, values in headers.items():
            for value in values if isinstance(values, list) else [values]:
                self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def log_message(self, *_):
        pass


def as_event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


def signature(body, count):
    """Covers the system prompt, the tools and the first messages, less markers and thinking."""

    def covered(content):
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        return [
            {key: value for key, value in block.items() if key != "cache_control"}
            for block in blocks
            if block.get("type") != "thinking" and not block.get("defer_loading")
            if not block.get("text", "").startswith("x-anthropic-billing-header")
        ]

    parts = [body.get("system", []), body.get("tools", [])]
    parts += [message["content"] for message in body["messages"][:count]]
    return hashlib.sha256(json.dumps([*map(covered, parts)], sort_keys=True).encode()).hexdigest()


def is_unbound(body):
    """Clients carry thinking over a compaction, with or without us, so that is let pass."""
    return any(
        block["signature"] != signature(body, at)
        for at, message in enumerate(body["messages"])
        for block in message["content"]
        if isinstance(block, dict) and block["type"] == "thinking"
        if block["thinking"] == opening(body)
    )


def opening(body):
    """What the model thinks: it tells which context a thought was made in."""
    return signature({"messages": body["messages"]}, 1)


def messages(body, step, size):
    start, *blocks, delta, stop = anthropic_events(step, step.get("tokens", size), body["model"])
    thought = {"type": "thinking", "thinking": "", "signature": ""}
    signed = {"signature": signature(body, len(body["messages"]))}
    thinking = [
        {"type": "content_block_start", "content_block": thought},
        {
            "type": "content_block_delta",
            "delta": {"type": "thinking_delta", "thinking": opening(body)},
        },
        {"type": "content_block_delta", "delta": {"type": "signature_delta", **signed}},
        {"type": "content_block_stop"},
    ]
    said = blocks[0]["content_block"] | {"input" if step["tool"] else "text": step["input"]}
    content = [thought | signed | {"thinking": opening(body)}, said]
    events = [it | {"index": at} for at, group in enumerate((thinking, blocks)) for it in group]
    return start["message"] | delta["delta"] | {"content": content}, [start, *events, delta, stop]


def responses(body, step, size):
    created, done, completed = openai_events(step, step.get("tokens", size))
    if "compaction_trigger" in str(body["input"][-1]):
        done["item"] = {"type": "compaction", "encrypted_content": "c3Vt"}
    whole = completed["response"] | {"status": "completed", "output": [done["item"]]}
    done["output_index"], done["item"]["id"] = 0, f"item_{step['id']}"
    done["item"]["status"] = "completed"
    added = done | {"type": "response.output_item.added"}
    return whole, [created, added, done, completed | {"response": whole}]


def completions(body, step, size):
    said = {"role": "assistant", "content": None if step["tool"] else step["input"]}
    if step["tool"]:
        function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
        said["tool_calls"] = [
            {"index": 0, "id": step["id"], "type": "function", "function": function}
        ]
    choice = {"index": 0, "finish_reason": "tool_calls" if step["tool"] else "stop"}
    reply = {"id": step["id"], "model": body["model"], "created": 0}
    usage = {"usage": {"prompt_tokens": step.get("tokens", size), "completion_tokens": 1}}
    chunk = reply | {"object": "chat.completion.chunk"}
    events = [chunk | {"choices": [choice | {"delta": said}], "usage": None}]
    events += [chunk | usage | {"choices": []}, "[DONE]"]
    return reply | usage | {"choices": [choice | {"message": said}]}, events
