"""Change one value of a JSON file and leave every other byte as it is."""

from __future__ import annotations

import json
from typing import Any

import tree_sitter_json
from tree_sitter import Language, Node, Parser

PARSER = Parser(Language(tree_sitter_json.language()))


def items(container: Node) -> list[Node]:
    return [child for child in container.named_children if child.type != "comment"]


class JsonText:
    """Paths are keys and list indexes. Raises ValueError for text that the client would reject."""

    def __init__(self, text: str, comments: bool = False) -> None:
        self.source = (text if text.strip() else "{}\n").encode()
        self.comments = comments
        if not isinstance(self.get(), dict):
            raise ValueError("it must hold a JSON object")

    def __str__(self) -> str:
        return self.source.decode()

    def get(self, *path: str, kind: type | None = None) -> Any:
        """The value at `path`, or None. With `kind`, a missing value is an empty one."""
        try:
            value = json.loads(self.without_comments())
        except json.JSONDecodeError as error:
            raise ValueError(f"not valid JSON: {error}") from None
        for depth, key in enumerate(path):
            if not isinstance(value, dict):
                raise ValueError(f"{'.'.join(path[:depth])} must be an object")
            if key not in value:
                return kind() if kind else None
            value = value[key]
        if kind and not isinstance(value, kind):
            raise ValueError(f"{'.'.join(path)} must be a {kind.__name__}, not {json.dumps(value)}")
        return value

    def without_comments(self) -> bytes:
        blanked = bytearray(self.source)
        nodes = [PARSER.parse(self.source).root_node] if self.comments else []
        for node in nodes:
            nodes += node.children
            if node.type == "comment":
                span = slice(node.start_byte, node.end_byte)
                blanked[span] = bytes(byte if byte == 10 else 32 for byte in blanked[span])
        return bytes(blanked)

    def set(self, *path: str, value: Any) -> None:
        if self.get(*path) == value:
            return
        if node := self.node(*path):
            self.splice(node.start_byte, node.end_byte, json.dumps(value, ensure_ascii=False))
        elif parent := self.node(*path[:-1]):
            self.insert(parent, f"{json.dumps(path[-1])}: ", value)
        else:
            self.set(*path[:-1], value={path[-1]: value})

    def append(self, *path: str, value: Any) -> None:
        if value in self.get(*path, kind=list):
            return
        if node := self.node(*path):
            self.insert(node, "", value)
        else:
            self.set(*path, value=[value])

    def remove(self, *path: str | int) -> None:
        """Remove the value, and the containers that it leaves empty."""
        value = self.node(*path)
        item = value.parent if value and isinstance(path[-1], str) else value
        if not item or not (container := item.parent):
            return
        if len(path) > 1 and container.named_child_count == 1:
            self.remove(*path[:-1])
            return
        at = container.children.index(item)
        commas = [child for child in container.children[:at] if child.type == ","][-1:]
        commas = commas or [child for child in container.children[at:] if child.type == ","][:1]
        spans = [(container.children[at - 1].end_byte, item.end_byte)]
        for start, end in sorted(spans + [comma.byte_range for comma in commas], reverse=True):
            self.splice(start, end, "")

    def node(self, *path: str | int) -> Node | None:
        node = items(PARSER.parse(self.source).root_node)[0]
        for key in path:
            if isinstance(key, int):
                node = items(node)[key]
                continue
            pairs = {json.loads(items(pair)[0].text or ""): pair for pair in items(node)}
            if key not in pairs:
                return None
            node = items(pairs[key])[1]
        return node

    def insert(self, container: Node, label: str, value: Any) -> None:
        """Add an item after the last one and its comment, laid out like its neighbours."""
        others = items(container)
        if others and container.start_point.row == container.end_point.row:
            text = f" {label}{json.dumps(value, ensure_ascii=False)}"
        else:
            top = self.node()
            step = next((self.indent(item) for item in items(top)), "") if top else ""
            outer, step = self.indent(container), step or "  "
            text = f"\n{label}{json.dumps(value, indent=step, ensure_ascii=False)}"
            text = text.replace("\n", "\n" + (self.indent(others[-1]) if others else outer + step))
            if container.start_point.row == container.end_point.row:
                text += "\n" + outer
        last = container.children[-2]
        end = len(self.source[: last.end_byte].rstrip(b"\r"))  # a line comment includes the CR
        self.splice(end, end, text.replace("\n", "\r\n") if b"\r\n" in self.source else text)
        if others:
            self.splice(others[-1].end_byte, others[-1].end_byte, ",")

    def indent(self, node: Node) -> str:
        line = self.source[: node.start_byte].rpartition(b"\n")[2]
        return line[: len(line) - len(line.lstrip(b" \t"))].decode()

    def splice(self, start: int, end: int, text: str) -> None:
        self.source = self.source[:start] + text.encode() + self.source[end:]
