"""The definitions in source code, by tree-sitter."""

from __future__ import annotations

import importlib

from tree_sitter import Language, Node, Parser

from shellwrap.formats.outline.entry import Entry

# The grammar's package and function, and the extensions that it serves.
GRAMMARS = {
    ("bash", "language"): "sh bash",
    ("c", "language"): "c",
    ("cpp", "language"): "cc cpp cxx h hh hpp hxx cu",
    ("go", "language"): "go",
    ("java", "language"): "java",
    ("python", "language"): "py pyi",
    ("ruby", "language"): "rb rake",
    ("rust", "language"): "rs",
    ("typescript", "language_tsx"): "js jsx mjs cjs tsx",
    ("typescript", "language_typescript"): "ts mts cts",
}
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


def definitions(extension: str, data: bytes) -> list[Entry] | None:
    """None if there is no grammar for the extension."""
    for (package, function), extensions in GRAMMARS.items():
        if extension in extensions.split():
            grammar = getattr(importlib.import_module(f"tree_sitter_{package}"), function)
            return walk(Parser(Language(grammar())).parse(data).root_node, data)
    return None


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
    row, column = name.start_point
    start = name.start_byte - min(column, MAX_TEXT)
    line = data[start : name.start_byte + MAX_TEXT].partition(b"\n")[0].decode(errors="replace")
    brief = data[name.start_byte : min(name.end_byte, name.start_byte + MAX_TEXT)]
    end_row, end_column = node.end_point
    text = line.strip().rstrip("{:").rstrip()
    short = brief.decode(errors="replace").partition("\n")[0]
    return Entry(row + 1, depth, text, short, end_row + bool(end_column))
