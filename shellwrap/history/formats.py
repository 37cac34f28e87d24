"""Find the texts that may change in a request of any of the three APIs, and put new ones in."""

from __future__ import annotations

import copy
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]
Path = tuple[str | int, ...]

PROMPTS = ("system", "instructions")
UNSETTLED = 6  # entries at the end, among which clients move their cache markers
TEXT_PARTS = ("text", "input_text", "output_text")
ADDERS = ("user", "system", "developer")  # the roles under which a client adds text
THINKING = ("thinking", "redacted_thinking", "reasoning")
# The Responses API's calls that the client answers, each with a `TYPE_output`.
CALLS = ("function_call", "custom_tool_call", "local_shell_call", "shell_call", "apply_patch_call")
OUTPUTS = tuple(f"{kind}_output" for kind in CALLS)


class ToolCall(NamedTuple):
    id: str
    name: str
    input: Any  # an object, its JSON or free text


class Piece(NamedTuple):
    """A text of a tool's result, or one that the client added."""

    key: str  # the same in every request, wherever the text stands and the cache markers are
    path: Path
    text: str
    turn: int  # the model's replies before it
    result: int  # which of the request's results it is in, from 1; 0 for added text
    call: ToolCall | None
    failed: bool


class Context:
    """What one request puts before the model. Anything of an unknown type is passed over.
    A Scanner makes one."""

    def __init__(self, request: Json) -> None:
        self.request, self.field = request, field_of(request)
        self.reading = object()  # shared by the requests that go on from each other
        self.frozen = 0  # messages that are as in those requests, and that nobody changes in place
        self.is_checked = False  # by the provider, which must then see all of the history
        self.pieces: list[Piece] = []
        self.turns = self.results = 0
        self.calls: dict[str, ToolCall] = {}
        self.said = 0  # characters of the replies' text and calls
        self.unread = 0  # characters of thinking, images and other parts that are no text
        self.first_reply: list[Any] = []  # its text and calls
        self.thinking: list[int] = []  # the replies that hold some, each as the turn after it
        self.has_result_blocks = False  # as only the Messages API has
        self.has_signature = False  # of Anthropic's thinking
        self.summarised = 0  # pieces before the provider's own summary, which it ignores
        self.markers: list[Json] = []  # the cache markers after the system text
        self.added_tools: list[Any] = []  # that a message declares
        self.is_replying = False
        self.repeats: dict[str, int] = {}
        for field in PROMPTS:
            self.add(request.get(field), (field,))

    def read(self, entries: list[Any], start: int) -> None:
        for at, entry in objects(entries):
            read = self.read_message if "role" in entry else self.read_item
            read(entry, (self.field, start + at))

    def copy(self, request: Json) -> Context:
        other = copy.copy(self)
        vars(other).update((key, copy.copy(value)) for key, value in vars(self).items())
        other.request, other.reading = request, self.reading
        return other

    def read_message(self, message: Json, path: Path) -> None:
        role, content, path = message["role"], message.get("content"), (*path, "content")
        self.added_tools += listed(message.get("tools"))
        for _, part in objects(content) if role != "tool" else ():
            self.note_marker(part)
        if role == "assistant":
            self.read_reply(message)
        elif role in ("tool", "function"):
            self.add_result(message.get("tool_call_id") or message.get("name"), content, path)
        elif role in ADDERS:
            self.is_replying = False
            self.add(content, path)

    def read_reply(self, message: Json) -> None:
        content = message.get("content")
        self.reply(content if isinstance(content, str) else None)
        for _, part in (*objects(message.get("thinking_blocks")), *objects(content)):
            kind = part.get("type")
            if kind == "tool_use":
                self.add_call(part.get("id"), part.get("name"), part.get("input"))
            elif kind in THINKING:
                self.thinking.append(self.turns)
                self.has_signature = True
                self.unread += len(str(part))
            elif kind == "compaction":
                self.summarised = len(self.pieces)
            elif kind in TEXT_PARTS:
                self.reply(part.get("text"))
        if message.get("reasoning_details"):
            self.thinking.append(self.turns)
        for _, call in objects(message.get("tool_calls")):
            if isinstance(inner := call.get("function") or call.get("custom"), dict):
                given = inner.get("arguments", inner.get("input"))
                self.add_call(call.get("id"), inner.get("name"), given)

    def read_item(self, item: Json, path: Path) -> None:
        kind = item.get("type")
        if kind in OUTPUTS:
            call_id = item.get("call_id") or item.get("id")
            self.add_result(call_id, item.get("output"), (*path, "output"))
        elif kind in CALLS:
            given = item.get("arguments", item.get("input", item.get("action")))
            self.add_call(item.get("call_id"), item.get("name", kind), given)
        elif kind in THINKING:
            self.reply()
            self.unread += len(str(item))
            self.thinking.append(self.turns)
        elif kind == "compaction":
            self.summarised = len(self.pieces)

    def reply(self, said: Any = None) -> None:
        self.turns += not self.is_replying
        self.is_replying = True
        self.said += len(said) if isinstance(said, str) else 0
        if said and self.turns == 1:
            self.first_reply.append(said)

    def add_call(self, call_id: Any, name: Any, given: Any) -> None:
        self.reply((call_id, name))
        values = given.values() if isinstance(given, dict) else [given]
        self.said += sum(len(value) for value in values if isinstance(value, str))
        if isinstance(call_id, str) and isinstance(name, str):
            self.calls[call_id] = ToolCall(call_id, name, given)

    def add_result(self, call_id: Any, content: Any, path: Path, failed: bool = False) -> None:
        self.is_replying = False
        self.results += 1
        for _, part in objects(content):
            self.note_marker(part)
            self.unread += len(str(part)) if "text" not in part else 0
        call_id = call_id if isinstance(call_id, str) else ""
        for at, text in texts(content, path):
            key, call = self.key(call_id, text), self.calls.get(call_id)
            self.pieces.append(Piece(key, at, text, self.turns, self.results, call, failed))

    def add(self, content: Any, path: Path) -> None:
        for at, part in objects(content):
            if part.get("type") == "tool_result":
                self.has_result_blocks = True
                place, failed = (*path, at, "content"), bool(part.get("is_error"))
                self.add_result(part.get("tool_use_id"), part.get("content"), place, failed)
            elif "text" not in part:
                self.unread += len(str(part))
        for place, text in texts(content, path):
            self.pieces.append(Piece(self.key("", text), place, text, self.turns, 0, None, False))

    def key(self, call_id: str, text: str) -> str:
        """Some models give every call one id, so equal texts are counted off."""
        key = f"{call_id} {len(text):x} {zlib.crc32(encode(text)):x}"
        self.repeats[key] = self.repeats.get(key, 0) + 1
        return f"{key} {self.repeats[key]}"

    def note_marker(self, holder: Json) -> None:
        marker = holder.get("cache_control") or holder.get("prompt_cache_breakpoint")
        if isinstance(marker, dict):
            self.markers.append(marker)
        if holder.get("type") in ("search_result", "document"):
            source = holder.get("source")
            for _, part in objects((source if isinstance(source, dict) else holder).get("content")):
                self.note_marker(part)

    def tool_names(self) -> set[str]:
        """Of the tools on offer, or failing those, of the tools that were called."""
        offered = {*names_of(self.request.get("tools")), *names_of(self.added_tools)}
        return offered or {call.name for call in self.calls.values()}


class Scanner:
    """Reads of each request only what the one before did not have."""

    def __init__(self, is_frozen: bool = False) -> None:
        """`is_frozen`: the caller changes no request in place, neither its own nor ours."""
        self.is_frozen = is_frozen
        self.settled = Context({})
        self.prompts: list[Any] = []
        self.entries: list[Any] = []

    def read(self, request: Json) -> Context:
        field = field_of(request)
        entries, prompts = listed(request.get(field)), [field, *map(request.get, PROMPTS)]
        known = len(self.entries)
        is_continued = prompts == self.prompts and entries[:known] == self.entries
        known *= is_continued
        if end := max(known, len(entries) - UNSETTLED):
            context, new = self.settled if is_continued else Context(request), entries[known:end]
            self.prompts = []  # so that nothing goes on from a reading that fails halfway
            context.read(new, known)
            self.entries[known:] = new if self.is_frozen else duplicate(new)
            self.settled, self.prompts, context.request = context, duplicate(prompts), {}
            context = context.copy(request)
            context.frozen = end * self.is_frozen
        else:  # a short side request leaves the conversation's own in place
            context = Context(request)
        context.read(entries[end:], end)
        if isinstance(request.get(field), str):
            context.add(request[field], (field,))
        context.note_marker(request)
        context.is_checked = bool(request.get("safeguards"))
        return context


def field_of(request: Json) -> str:
    return "messages" if "messages" in request else "input"


def start_of(request: Json) -> Context:
    """As far as the end of the first reply."""
    context = Context(request)
    for at, entry in enumerate(listed(request.get(context.field))):
        if context.turns and not context.is_replying:
            break
        context.read([entry], at)
    return context if context.turns else Scanner().read(request)


def duplicate(value: Any) -> Any:
    """Of JSON, with its strings shared."""
    if isinstance(value, dict):
        return {key: duplicate(item) for key, item in value.items()}
    return [*map(duplicate, value)] if isinstance(value, list) else value


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: Any) -> list[tuple[int, Json]]:
    return [(at, item) for at, item in enumerate(listed(value)) if isinstance(item, dict)]


def names_of(tools: Any) -> Iterator[str]:
    for _, tool in objects(tools):
        inner = tool.get("function") or tool.get("custom")
        yield str((inner if isinstance(inner, dict) else tool).get("name") or tool.get("type"))
        yield from names_of(tool.get("tools"))


def texts(content: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(content, str):
        yield path, content
    for at, part in objects(content):
        holder, place = part, (*path, at)
        fields = ["text"] if part.get("type") in TEXT_PARTS else []
        if part.get("type") == "document" and isinstance(source := part.get("source"), dict):
            holder, place = source, (*place, "source")
            fields = ["data"] if source.get("type") == "text" else []
        elif "outcome" in part:
            fields = ["stdout", "stderr"]
        for field in fields:
            if isinstance(text := holder.get(field), str):
                yield (*place, field), text


def encode(text: str) -> bytes:
    """JSON may hold half of a surrogate pair, where a client has cut a string."""
    return text.encode(errors="surrogatepass")


def with_values(request: Json, values: list[tuple[Path, Any]]) -> Json:
    """A copy that shares all that is unchanged; with no values, the request itself."""
    changed = request.copy() if values else request
    for path, value in values:
        holder: Any = changed
        original: Any = request
        for step in path[:-1]:
            original, inner = original[step], holder[step]
            if inner is original:
                holder[step] = inner = inner.copy()
            holder = inner
        holder[path[-1]] = value
    return changed
