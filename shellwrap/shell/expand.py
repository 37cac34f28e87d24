"""Work out a word's text as far as the command line itself tells."""

from __future__ import annotations

import codecs
import re

from tree_sitter import Node

from shellwrap.shell.words import MAX_EXPANSIONS, expand_braces

MAX_WORD = 4096  # characters; a variable with more is left unresolved
VARIABLE = re.compile(r"\$(\w+|[@*])|\$\{(\w+|[@*])(?::?[-=]([^$`]*))?\}")
C_ESCAPE = re.compile(r"\\(?:[abfnrtv\\'\"]|x[0-9a-fA-F]{2}|[0-3]?[0-7]{1,2})")
QUOTED = ("string", "raw_string", "ansi_c_string")

Variables = dict[str, list[str]]  # a loop's variable has several values


def source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def values(node: Node, variables: Variables) -> list[str]:
    """The words that this one becomes, without quotes."""
    text = source(node)
    match node.type:
        case "word":
            return [re.sub(r"\\(.)", r"\1", text)]
        case "raw_string":
            return [text[1:-1]]
        case "ansi_c_string":
            return [C_ESCAPE.sub(lambda m: codecs.decode(m[0], "unicode_escape"), text[2:-1])]
        case "simple_expansion" | "expansion":
            return [word for value in lookup(text, variables) for word in value.split()]
        case "string":
            return in_quotes(node, variables)
        case "array":
            return [word for child in node.named_children for word in values(child, variables)]
        case "concatenation" | "command_name":
            found = product([values(child, variables) for child in node.children])
            if any(child.text == b"{" for child in node.children):
                return [word for joined in found for word in expand_braces(joined)]
            return found
    return [text]


def lookup(text: str, variables: Variables) -> list[str]:
    found = VARIABLE.fullmatch(text.replace("[@]", ""))
    if not found:
        return [text]
    known = variables.get(found[1] or found[2]) or [found[3] or text]
    return known if sum(map(len, known)) <= MAX_WORD else [text]


def in_quotes(node: Node, variables: Variables) -> list[str]:
    data, start = node.text or b"", 1
    parts = []
    for child in node.named_children:
        if child.type in ("simple_expansion", "expansion"):
            name = (child.text or b"").lstrip()  # the grammar counts a space before it in
            end = child.end_byte - node.start_byte
            parts += [[unescape(data[start : end - len(name)])]]
            parts += [lookup(name.decode(errors="replace"), variables)]
            start = end
    return product([*parts, [unescape(data[start:-1])]])


def unescape(data: bytes) -> str:
    return re.sub(r'\\(?:\n|([$`"\\]))', r"\1", data.decode(errors="replace"))


def product(parts: list[list[str]]) -> list[str]:
    found: list[list[str]] = [[]]
    for choices in parts:
        if len(choices) > 1 and len(found) * len(choices) <= MAX_EXPANSIONS:
            found = [[*start, choice] for start in found for choice in choices]
        else:
            for start in found:
                start += choices[:1]
    return ["".join(pieces) for pieces in found]
