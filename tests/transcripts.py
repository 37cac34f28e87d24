"""Write transcripts in the clients' formats."""

import itertools
import json
from datetime import UTC, datetime
from pathlib import Path

from support import call

NUMBERS = itertools.count()


def report(*argv):
    done = call("shellwrap", *map(str, argv), "--json")
    assert done.returncode == 0, done.stdout
    return json.loads(done.stdout)


def noise(word, lines):
    return "".join(f"{word} item {n} of the batch is done\n" for n in range(lines))


class Transcript:
    def __init__(self, cwd="/project", at=1_750_000_000):
        self.rows, self.cwd, self.at = [], str(cwd), at

    def add(self, kind, **row):
        stamp = datetime.fromtimestamp(self.at, UTC).isoformat().replace("+00:00", "Z")
        self.rows.append({"type": kind, "timestamp": stamp, **row})
        return self

    def lines(self):
        return [json.dumps(row).encode() + b"\n" for row in self.rows]

    def save(self, path="session.jsonl"):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(b"".join(self.lines()))
        return Path(path)


class Claude(Transcript):
    model = "claude-opus-4-6"

    def reply(self, *blocks, fresh=10, write=100, read=20_000, output=50, **row):
        """A line for each block, with the output count complete only in the last."""
        name = f"msg_{next(NUMBERS)}"
        for block, count in [({"type": "text", "text": "ok"}, 1), *((b, output) for b in blocks)]:
            usage = {
                "input_tokens": fresh,
                "cache_creation_input_tokens": write,
                "cache_read_input_tokens": read,
                "output_tokens": count if blocks else output,
            }
            message = {"id": name, "model": self.model, "usage": usage, "content": [block]}
            self.add("assistant", cwd=self.cwd, message=message, **row)
        return self

    def tools(self, *uses, failed=False, **row):
        """One turn. Each use is a tool's name, its input and its result."""
        blocks = [
            {"type": "tool_use", "id": f"toolu_{next(NUMBERS)}", "name": name, "input": arguments}
            for name, arguments, _ in uses
        ]
        self.reply(*blocks, **row)
        for block, (*_, text) in zip(blocks, uses, strict=True):
            result = {"type": "tool_result", "tool_use_id": block["id"], "is_error": failed}
            self.add("user", cwd=self.cwd, message={"content": [result | {"content": text}]}, **row)
        return self

    def shell(self, command, output, status=0, **row):
        text = f"Exit code {status}\n{output}" if status else output
        return self.tools(("Bash", {"command": command}, text), failed=bool(status), **row)

    def read(self, path, text):
        return self.tools(("Read", {"file_path": path}, text))

    def prompt(self):
        return self.add("user", cwd=self.cwd, message={"content": "go on"})

    def compact(self):
        return self.add("system", subtype="compact_boundary")


class Codex(Transcript):
    def __init__(self, records=False, meta=None, **options):
        super().__init__(**options)
        self.records, self.calls = records, 0
        self.id = f"thread-{next(NUMBERS)}"
        self.add("session_meta", payload={"id": self.id, "cwd": self.cwd, **(meta or {})})
        self.add("turn_context", payload={"model": "gpt-5.2"})

    def item(self, kind, **payload):
        return self.add("response_item", payload={"type": kind, **payload})

    def reply(self):
        self.calls += 1
        last = {"input_tokens": 20_000, "cached_input_tokens": 19_000, "output_tokens": 50}
        if self.records:
            record = {"response_id": f"resp_{next(NUMBERS)}", "usage": last}
            self.add("token_usage_record", payload=record)
        total = {name: count * self.calls for name, count in last.items()}
        info = {"total_token_usage": total, "last_token_usage": last}
        for _ in range(2):
            self.add("event_msg", payload={"type": "token_count", "info": info})
        return self

    def tool(self, name, arguments, output):
        call_id = f"call_{next(NUMBERS)}"
        self.item("function_call", name=name, call_id=call_id, arguments=json.dumps(arguments))
        return self.item("function_call_output", call_id=call_id, output=output).reply()

    def shell(self, command, output, status=0):
        frame = f"Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code {status}\nOutput:\n"
        return self.tool("exec_command", {"cmd": command}, frame + output)

    def script(self, command, output, printed):
        call_id = f"call_{next(NUMBERS)}"
        self.item("custom_tool_call", name="exec", call_id=call_id, input="text(...)").reply()
        run = {"command": ["bash", "-lc", command], "aggregated_output": output, "exit_code": 0}
        item = {"type": "CommandExecution", **run}
        self.add("event_msg", payload={"type": "item_completed", "item": item})
        parts = [{"text": "Script completed\nWall time 0.1 seconds\nOutput:\n"}, {"text": printed}]
        return self.item("custom_tool_call_output", call_id=call_id, output=parts)

    def compact(self):
        return self.add("compacted", payload={"message": ""})
