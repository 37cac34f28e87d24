"""The definitions in source code, by tree-sitter."""

from __future__ import annotations

import importlib

from tree_sitter import Language, Node, Parser

from shellwrap.formats.outline.entry import WIDTH, Entry, clip, one_line

FUNCTIONS = {
    *("function_definition", "function_declaration", "generator_function_declaration"),
    *("function_item", "function_signature_item", "function_signature", "macro_definition"),
    *("method", "singleton_method", "method_definition", "method_declaration"),
    *("abstract_method_signature", "constructor_declaration", "preproc_function_def"),
}
CONTAINERS = {
    *("class", "class_definition", "class_declaration", "abstract_class_declaration"),
    *("interface_declaration", "enum_declaration", "record_declaration", "internal_module"),
    *("annotation_type_declaration", "type_alias_declaration", "type_spec", "type_alias"),
    *("struct_item", "enum_item", "union_item", "trait_item", "impl_item", "mod_item"),
    *("type_item", "type_definition", "namespace_definition", "module"),
}
BODILESS = {
    *("function_signature_item", "function_signature", "abstract_method_signature"),
    "method_declaration",
}
NEED_BODY = {"struct_specifier", "class_specifier", "enum_specifier", "union_specifier"}
# Listed at the top level, and wherever they hold a function.
BINDINGS = {
    *("assignment", "assignment_expression", "variable_declarator", "variable_assignment"),
    *("const_item", "static_item", "const_spec", "var_spec", "preproc_def", "declaration"),
}
MEMBERS = {"pair", "public_field_definition"}  # listed only where they hold a function
LAMBDAS = {"arrow_function", "function_expression", "func_literal", "lambda", "do_block"}
TESTS = {b"describe", b"it", b"test", b"context", b"suite"}
MAX_TEXT = 400  # bytes of a line that are looked at
MAX_SIGNATURE = 2_000  # bytes


def definitions(package: str, function: str, data: bytes) -> list[Entry]:
    grammar = getattr(importlib.import_module(f"tree_sitter_{package}"), function)
    return walk(Parser(Language(grammar())).parse(data).root_node, data)


def walk(root: Node, data: bytes) -> list[Entry]:
    found: list[Entry] = []
    pending = [(child, 0, False) for child in reversed(root.named_children)]
    while pending:
        node, depth, is_local = pending.pop()
        if name := name_of(node, at_top=not depth and not is_local):
            if not found or found[-1].line != name.start_point[0] + 1:
                found.append(entry(node, name, depth, data))
            depth += 1
        is_local |= node.type in LAMBDAS
        pending += [(child, depth, is_local) for child in reversed(node.named_children)]
    return found


def field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def name_of(node: Node, at_top: bool) -> Node | None:
    """The node that names a definition; None for any other code."""
    kind = node.type
    if kind in ("call_expression", "call"):
        return title_of(node)
    if kind in BINDINGS or kind in MEMBERS:
        value = field(node, "value", "right")
        if not (value and value.type in LAMBDAS) and (kind in MEMBERS or not at_top):
            return None
    elif not (
        kind in FUNCTIONS or kind in CONTAINERS or (kind in NEED_BODY and field(node, "body"))
    ):
        return None
    name = field(node, "name", "declarator", "left", "key", "type")
    while name and (inner := field(name, "declarator")):
        name = inner
    return name


def title_of(call: Node) -> Node | None:
    """The title of a test or a route, as in `it("adds", () => {})`."""
    function, arguments = field(call, "function", "method"), field(call, "arguments")
    if not function or not arguments or not (title := arguments.named_children[:1]):
        return None
    last = field(call, "block") or arguments.named_children[-1]
    is_short = function.end_byte - function.start_byte < MAX_TEXT
    is_test = is_short and (function.text or b"").partition(b".")[0] in TESTS
    return title[0] if last.type in LAMBDAS and (is_test or "string" in title[0].type) else None


def entry(node: Node, name: Node, depth: int, data: bytes) -> Entry:
    brief = data[name.start_byte : min(name.end_byte, name.start_byte + MAX_TEXT)]
    short = brief.decode(errors="replace").partition("\n")[0]
    end_row, end_column = node.end_point
    text = signature(node, name, data)
    return Entry(name.start_point[0] + 1, depth, text, short, end_row + bool(end_column))


def signature(node: Node, name: Node, data: bytes) -> str:
    """All that stands before a definition's body, as one line. Of a value, its first line."""
    column = name.start_point[1]
    start = name.start_byte - (column if column < MAX_TEXT else 0)
    if node.type == "function_definition":  # C may put the type on a line of its own
        start = min(start, node.start_byte)
    if end := signature_end(node):
        pieces, limit = [], start + MAX_SIGNATURE
        for comment in comments(node, start, min(end, limit)):
            pieces.append(data[start : comment.start_byte])
            start = comment.end_byte
        pieces.append(data[start : min(end, limit)])
        text = one_line(b"".join(pieces).decode(errors="replace"))
        return (clip(text, len(text) - 1) if end > limit else text).rstrip("{: ")
    line = data[start : name.start_byte + MAX_TEXT].partition(b"\n")[0].decode(errors="replace")
    return clip(line.strip().rstrip("{: "), WIDTH)


def signature_end(node: Node) -> int | None:
    """None for what is no function and no class."""
    value = field(node, "value", "right")
    owner = value if value and value.type in LAMBDAS else node
    if body := field(owner, "body"):
        return body.start_byte
    if node.type in BODILESS:
        return node.end_byte
    declarator: Node | None = node
    while declarator and not field(declarator, "parameters"):
        declarator = field(declarator, "declarator")
    parameters = declarator and field(declarator, "parameters")
    return parameters.end_byte if parameters else None


def comments(node: Node, start: int, end: int) -> list[Node]:
    found, pending = [], [node]
    while pending:
        inner = pending.pop()
        if inner.type.endswith("comment"):
            found.append(inner)
        else:
            children = reversed(inner.named_children)
            pending += [it for it in children if it.end_byte > start and it.start_byte < end]
    return found
