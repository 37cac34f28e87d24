"""Build a conversation's requests in the form that Claude Code or Codex sends."""

from __future__ import annotations

import json

from shellwrap.history.formats import Json
from shellwrap.history.models import CHARACTERS, HOUR
from shellwrap.reports.replay.recalls import Sources
from shellwrap.reports.replay.turns import item_text

SUMMARY, REATTACHED = 6_000, 15_000  # tokens that a compaction writes, and of files that it adds
MAX_BASE = 80_000  # tokens; more is history from before the record, which a summary replaces
FILLER = "c2lnbmF0dXJl"  # stands for what the record lacks


def filler(tokens: float, serial: int = 0) -> str:
    times = round(tokens * CHARACTERS / len(FILLER))
    return f"{serial:0{len(FILLER)}}" + FILLER * (times - 1)


class Client:
    def __init__(self, model: str, is_claude: bool, ttl: int, base: float) -> None:
        self.model, self.is_claude = model, is_claude
        self.shell, self.command_key = ("Bash", "command") if is_claude else ("exec_command", "cmd")
        self.marker = {"type": "ephemeral"} | ({"ttl": "1h"} if ttl == HOUR else {})
        self.base_tokens, self.base = base, filler(base)
        self.entries: list[Json] = []
        self.sources = Sources()
        self.free_form: set[str] = set()  # calls whose input is no JSON
        self.last_answer = 0

    def add(self, role: str, items: list[Json], thinking: float = 0) -> list[Json]:
        """A result's `shown`, if it has one, is what reached the client in place of its text."""
        self.last_answer = len(self.entries) if role == "assistant" else self.last_answer
        for item in items:
            self.sources.add(item_text(item))
        parts = [(self.anthropic if self.is_claude else self.openai)(item, role) for item in items]
        if thinking * CHARACTERS >= len(FILLER):
            text = filler(thinking, len(self.sources.texts))
            signed: Json = {"type": "thinking", "thinking": "", "signature": text}
            sealed: Json = {"type": "reasoning", "summary": [], "encrypted_content": text}
            parts.insert(0, signed if self.is_claude else sealed)
        self.entries += [{"role": role, "content": parts}] if self.is_claude and parts else parts
        return parts

    def anthropic(self, item: Json, role: str) -> Json:
        if "call" in item:
            call = {"id": item["call"], "name": item["tool"], "input": item["input"]}
            return {"type": "tool_use", **call}
        if "result" in item:
            result = {"content": item.get("shown", item["text"]), "is_error": item["error"]}
            return {"type": "tool_result", "tool_use_id": item["result"], **result}
        return {"type": "text", "text": item["text"]}

    def openai(self, item: Json, role: str) -> Json:
        if "call" in item:
            call = {"call_id": item["call"], "name": item["tool"]}
            if not isinstance(item["input"], str):
                return {"type": "function_call", **call, "arguments": json.dumps(item["input"])}
            self.free_form.add(item["call"])
            return {"type": "custom_tool_call", **call, "input": item["input"]}
        if "result" in item:
            kind = "custom_tool_call" if item["result"] in self.free_form else "function_call"
            shown = item.get("shown", item["text"])
            return {"type": f"{kind}_output", "call_id": item["result"], "output": shown}
        kind = "input_text" if role == "user" else "output_text"
        return {"type": "message", "role": role, "content": [{"type": kind, "text": item["text"]}]}

    def request(self) -> Json:
        if not self.entries:
            self.add("user", [{"text": "Go on."}])
        if not self.is_claude:
            return {
                "model": self.model,
                "instructions": self.base,
                "tools": [{"type": "function", "name": self.shell, "parameters": {}}],
                "input": [*self.entries],
            }
        messages, last = self.entries.copy(), self.entries[-1]
        content = [*last["content"][:-1], last["content"][-1] | {"cache_control": self.marker}]
        messages[-1] = last | {"content": content}
        return {
            "model": self.model,
            "max_tokens": 32_000,
            "system": [{"type": "text", "text": self.base, "cache_control": self.marker}],
            "tools": [{"name": self.shell, "input_schema": {"type": "object"}}],
            "messages": messages,
        }

    def compact(self) -> None:
        latest, self.entries = self.entries[self.last_answer :], []
        tokens = min(self.base_tokens, MAX_BASE) + SUMMARY + REATTACHED
        self.base = filler(tokens, len(self.sources.texts))
        self.add("user", [{"text": "Go on from the summary."}])
        self.entries += latest

    def recall(self, originals: list[str]) -> list[Json]:
        """The agent asks for these again, and gets them."""
        named = {
            f"recall_{len(self.sources.texts)}_{n}_{len(text)}": text
            for n, text in enumerate(originals)
        }
        command = {self.command_key: "shellwrap recall 0"}
        calls = [{"call": name, "tool": self.shell, "input": command} for name in named]
        results = [{"result": name, "text": text, "error": False} for name, text in named.items()]
        parts = self.add("assistant", calls)
        self.add("user", results)
        return parts
