"""A scripted model on loopback that speaks the Anthropic, OpenAI and Gemini protocols."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USUAL_TOKENS = 100


class Script:
    """Each request that offers tools gets the next step, whichever agent sent it.

    A step has an `id`, a `tool` (empty to answer in words) and its `input`. It gains a `result`.
    `tokens` is the usage to report with it. RUN_ID in an input is the last id to recall.
    `seen` gets those of its `marks` that the request held."""

    def __init__(self, steps):
        self.steps = steps
        self.issued = 0
        self.lock = threading.Lock()

    def advance(self, path, body):
        with self.lock:
            for call_id, content in results(body):
                for step in self.steps[: self.issued]:
                    if step["id"] in call_id:
                        step.setdefault("result", text_of(content))
            tools = offered(body)
            if "count" in path or not tools or is_summary(body) or self.issued == len(self.steps):
                return {"id": f"end{self.issued}", "tool": "", "input": "<summary>done</summary>"}
            step = self.steps[self.issued]
            self.issued += 1
            step["has_rules"] = "shortened by shellwrap" in json.dumps(body)
            step["seen"] = [mark for mark in step.get("marks", []) if mark in json.dumps(body)]
            shown = "".join(earlier.get("result", "") for earlier in self.steps)
            for run_id in re.findall(r"shellwrap recall (\w+)", shown)[-1:]:
                step["input"] = json.loads(json.dumps(step["input"]).replace("RUN_ID", run_id))
            if step["tool"] == "exec_command" and step["tool"] not in tools:  # Codex's code mode
                step["input"] = f"text((await tools.exec_command({json.dumps(step['input'])})))"
                step["tool"] = "exec"
            return step


def is_summary(body):
    """Claude Code offers its tools even when it asks for a summary, and so does Codex."""
    if "CONTEXT CHECKPOINT" in json.dumps(body.get("input", [])[-1:]):
        return True
    return "<summary>" in json.dumps(body.get("messages", [])[-2:]) and bool(
        re.search(r"(?i)text only|do not (call|use) any tools", json.dumps(body["messages"][-2:]))
    )


def objects(node):
    if isinstance(node, dict):
        yield node
        node = list(node.values())
    for child in node if isinstance(node, list) else []:
        yield from objects(child)


def offered(body):
    tools = [item["tools"] for item in objects(body) if "tools" in item]
    return {item["name"] for item in objects(tools) if isinstance(item.get("name"), str)}


def results(body):
    for item in objects(body):
        if item.get("type") == "tool_result":
            yield item["tool_use_id"], item.get("content", "")
        elif item.get("type") in ("function_call_output", "custom_tool_call_output"):
            yield item["call_id"], item["output"]
        elif reply := item.get("functionResponse"):
            yield (
                reply.get("id", ""),
                reply["response"].get("error", reply["response"].get("output")),
            )


def text_of(content):
    if isinstance(content, list):
        return "\n".join(part.get("text", f"[{part.get('type')}]") for part in content)
    return content if isinstance(content, str) else json.dumps(content)


def anthropic_events(step, tokens, model):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["input"]}
    if step["tool"]:
        block = {"type": "tool_use", "id": step["id"], "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    usage = {"input_tokens": tokens, "output_tokens": 1}
    message = {"id": f"msg_{step['id']}", "type": "message", "role": "assistant", "model": model}
    stop = {"stop_reason": "tool_use" if step["tool"] else "end_turn", "stop_sequence": None}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_events(step, tokens):
    namespace, _, name = step["tool"].rpartition(".")
    item = {"call_id": step["id"], "name": name, "namespace": namespace or None}
    if not step["tool"]:
        content = [{"type": "output_text", "text": step["input"]}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(step["input"], str):
        item |= {"type": "custom_tool_call", "input": step["input"]}
    else:
        item |= {"type": "function_call", "arguments": json.dumps(step["input"])}
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    return [
        {"type": "response.created", "response": {"id": f"resp_{step['id']}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{step['id']}", "usage": usage}},
    ]


def gemini_event(step, tokens):
    call = {"id": step["id"], "name": step["tool"], "args": step["input"]}
    part = {"functionCall": call} if step["tool"] else {"text": step["input"]}
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 1, "totalTokenCount": tokens + 1}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return {"candidates": [candidate], "usageMetadata": usage}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        step = self.server.script.advance(path, body)
        tokens = step.get("tokens", USUAL_TOKENS)
        if path.endswith(("/count_tokens", ":countTokens")):
            self.send("application/json", json.dumps({"input_tokens": 1, "totalTokens": 1}))
        elif path.endswith("/messages"):
            self.send_events(anthropic_events(step, tokens, body["model"]))
        elif path.endswith("/responses"):
            self.send_events(openai_events(step, tokens))
        elif path.endswith(":streamGenerateContent"):
            self.send_events([gemini_event(step, tokens)])
        elif path.endswith(":generateContent"):
            self.send("application/json", json.dumps(gemini_event(step, tokens)))
        else:
            self.send_error(404)

    def send_events(self, events):
        text = ""
        for event in events:
            text += f"event: {event['type']}\n" if "type" in event else ""
            text += f"data: {json.dumps(event)}\n\n"
        self.send("text/event-stream", text)

    def send(self, content_type, text):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def serve(steps):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.script = Script(steps)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
