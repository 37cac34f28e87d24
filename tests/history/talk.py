"""A client and a provider around a History, in any of the three APIs."""

import copy
import json
import random
import re

from outputs import joined, source, suite

from shellwrap import History
from shellwrap.history.models import model_named
from shellwrap.reports.replay.provider import Provider
from shellwrap.tokens import estimate

BINDING, EDITABLE, OPENAI = "claude-opus-5-6", "claude-opus-4-6", "gpt-6.3-astra"
MODELS = {"messages": EDITABLE, "responses": OPENAI, "chat": "gpt-5.5"}
APIS = [*MODELS]
SECRET = "q8Zr41xKp0Vb77TmWc2e"
HOUR = 3600


def code(seed, count=200):
    return joined(source(random.Random(seed), count)).decode()


def numbered(text, first=1):
    return "\n".join(f"{n}\t{line}" for n, line in enumerate(text.split("\n")[:-1], first))


def noisy(seed=1):
    return joined(suite(random.Random(seed), 400)).decode()


def run_id(shown):
    return re.findall(r"shellwrap recall (\d+)", shown)[-1]


def size_of(text):
    return estimate(text.encode(errors="replace"))


def replies(request):
    entries = request.get("messages") or request["input"]
    return [it for it in entries if it.get("role") not in ("user", "tool") and "output" not in it]


class Talk:
    """Checks of every request that the client's own is not changed, that the model's calls
    and thinking pass untouched, and that nothing which thinking is bound to ever changes."""

    def __init__(self, api="messages", model=None, tools=("Bash", "Read"), ttl="5m", **options):
        self.api, self.model, self.tools, self.ttl = api, model or MODELS[api], tools, ttl
        self.history = History(**options)
        self.entries, self.extra, self.calls, self.sent = [], {}, [], {"input": []}
        self.at, self.count, self.prefix = 0, 0, "call"
        self.distort = lambda usage: usage
        self.signed = {}
        seconds = HOUR if ttl == "1h" else model_named(self.model).ttl
        self.provider = Provider(model_named(self.model), seconds, size_of)
        self.say("Fix the build.")

    def say(self, text):
        kind = "input_text" if self.api == "responses" else "text"
        self.entries.append({"role": "user", "content": [{"type": kind, "text": text}]})

    def add(self, tool, given, output):
        self.count += 1
        name = f"{self.prefix}_{self.count}"
        if self.api == "messages":
            thinking = {"type": "thinking", "thinking": "", "signature": name}
            use = {"type": "tool_use", "id": name, "name": tool, "input": given}
            result = {"type": "tool_result", "tool_use_id": name, "content": output}
            self.entries += [
                {"role": "assistant", "content": [thinking, use]},
                {"role": "user", "content": [result]},
            ]
        elif self.api == "responses":
            kind = "custom_tool_call" if isinstance(given, str) else "function_call"
            body = {"input": given} if isinstance(given, str) else {"arguments": json.dumps(given)}
            self.entries += [
                {"type": "reasoning", "summary": [], "encrypted_content": name},
                {"type": kind, "call_id": name, "name": tool, **body},
                {"type": f"{kind}_output", "call_id": name, "output": output},
            ]
        else:
            function = {"name": tool, "arguments": json.dumps(given)}
            use = {"id": name, "type": "function", "function": function}
            self.entries += [
                {"role": "assistant", "content": None, "tool_calls": [use]},
                {"role": "tool", "tool_call_id": name, "content": output},
            ]

    def request(self):
        entries, tools = copy.deepcopy(self.entries), [{"name": name} for name in self.tools]
        if self.api == "responses":
            body = {"instructions": "Be brief.", "input": entries, "tools": tools}
        elif self.api == "chat":
            body = {"messages": entries, "tools": [{"function": tool} for tool in tools]}
        else:
            marker = {"cache_control": {"type": "ephemeral", "ttl": self.ttl}}
            entries[-1]["content"][-1] |= marker
            system = [{"type": "text", "text": "Be brief.", **marker}]
            body = {"system": system, "messages": entries, "tools": tools}
        return {"model": self.model, **body, **copy.deepcopy(self.extra)}

    def send(self, after=10, step=None):
        self.at += after
        request = self.request()
        self.sent = step(request) if step else self.history.rewrite(request, at=self.at)
        assert request == self.request() and replies(self.sent) == replies(request)
        assert not [notice for notice in self.history.notices if "Error" in notice]
        if self.api != "chat":
            usage = self.provider.serve(self.sent, self.at) | {"output_tokens": 20}
            self.calls.append(self.history.observe(self.distort(usage)))
            self.check_thinking()
        return self.sent

    def check_thinking(self):
        blocks = self.provider.reader.blocks
        for at, block in enumerate(blocks):
            if block.kind == "opaque" and self.provider.model.binds_thinking:
                assert self.signed.setdefault(block.text, blocks[:at]) == blocks[:at]

    def call(self, tool, given, output, after=10):
        """What the model is shown of this result."""
        self.add(tool, given, output)
        self.send(after)
        return self.results()[-1]

    def run(self, command, output, after=10):
        return self.call("Bash", {"command": command}, output, after)

    def read(self, count=1, after=10):
        """Reads of files that have nothing in common."""
        for _ in range(count):
            self.run(f"cat file{self.count}.py", code(self.count), after)

    def idle(self, count, after=10):
        for _ in range(count):
            self.run("true", "ok", after)

    def results(self, request=None):
        found = []
        for entry in (request or self.sent).get("messages") or (request or self.sent)["input"]:
            if entry.get("role") == "tool":
                found.append(entry["content"])
            elif "output" in entry:
                found.append(entry["output"])
            elif entry.get("role") == "user":
                found += [part["content"] for part in entry["content"] if "tool_use_id" in part]
        return [it if isinstance(it, str) else "".join(p["text"] for p in it) for it in found]

    def stubs(self):
        return [at for at, text in enumerate(self.results()) if "[trimmed " in text]

    def cleared(self):
        results = [block for block in self.provider.seen if block.kind == "result"]
        return [at for at, block in enumerate(results) if block.text == "[cleared]"]

    def batches(self):
        return [at for at, call in enumerate(self.calls) if call.trimmed]

    def restart(self, **options):
        self.history = History(**options)
