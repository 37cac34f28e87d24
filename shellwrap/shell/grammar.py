"""Walk the syntax tree of a command line, following variables and `cd` on the way."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from shellwrap.shell.calls import SHELLS, Call, Pipeline
from shellwrap.shell.expand import MAX_WORD, QUOTED, Variables, source, values
from shellwrap.shell.parse import MAX_DEPTH, MAX_PARTS, MAX_STEPS, TooComplex

BASH = Language(tree_sitter_bash.language())
SUBSTITUTIONS = ("command_substitution", "process_substitution")
CHAINS = ("list", "pipeline", "redirected_statement")
HEREDOC = re.compile(rb"""(?<!<)<<-?[ \t]*['"\\]?([A-Za-z_][\w.-]*)['"]?""")
TEXT = "/dev/heredoc/"  # stands before a heredoc's text, which is passed off as a file name
LOOPS = ("for_statement", "c_style_for_statement", "while_statement")
STILL_SHOWN = ("1", "2", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2")


class Walker:
    def __init__(self) -> None:
        self.variables: Variables = {}
        self.functions: dict[str, str] = {}  # the text of each one's body
        self.folder = ""
        self.previous_folder = ""
        self.depth = 0
        self.steps = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS or self.depth > MAX_DEPTH or len(self.folder) > MAX_WORD:
            raise TooComplex

    def script(self, text: str) -> list[Pipeline]:
        data = text.replace("\\\n", "").encode(errors="replace")
        if len(HEREDOC.findall(data)) > MAX_PARTS:
            raise TooComplex
        while True:
            self.spend(len(data) // 50)
            root = Parser(BASH).parse(data).root_node
            if not (simpler := inline_heredoc(data, root)):
                return self.visit(root)
            data = simpler

    def visit(self, node: Node, redirects: Sequence[Node] = ()) -> list[Pipeline]:
        self.depth += 1
        self.spend(1)
        outside = self.folder, self.previous_folder, self.variables
        isolated = node.type == "subshell" or node.type in SUBSTITUTIONS
        if isolated:
            self.variables = dict(self.variables)
        found = self.dispatch(node, redirects)
        if isolated:
            self.folder, self.previous_folder, self.variables = outside
        self.depth -= 1
        return found

    def dispatch(self, node: Node, redirects: Sequence[Node]) -> list[Pipeline]:
        if node.type in CHAINS:
            return self.chain(node)
        if node.type == "command":
            return self.command(node, [*node.children_by_field_name("redirect"), *redirects])
        return self.compound(node, redirects)

    def chain(self, node: Node) -> list[Pipeline]:
        found: list[Pipeline] = []
        current: list[Pipeline] = []
        for member, redirects, piped in members(node):
            stage = self.visit(member, redirects)
            if piped:
                current = self.join(current, stage)
            else:
                found += current
                current = stage
        return found + current

    def compound(self, node: Node, redirects: Sequence[Node]) -> list[Pipeline]:
        name = node.child_by_field_name("variable") or node.child_by_field_name("name")
        if name and node.type in ("for_statement", "variable_assignment"):
            words = self.words(node.children_by_field_name("value"))
            known = not any("$(" in word or "`" in word for word in words)
            self.variables[source(name)] = words if known else []
        found = [pipeline for child in node.named_children for pipeline in self.visit(child)]
        if name and node.type == "function_definition":
            self.functions[source(name)] = source(node.child_by_field_name("body") or name)
        if node.type in SUBSTITUTIONS:
            if redirect := node.child_by_field_name("redirect"):  # $(<file)
                found += self.redirect([Pipeline([Call(["cat"], self.folder)])], [redirect])
            for pipeline in found:
                if pipeline.shown:
                    pipeline.shown, pipeline.substituted = False, True
        for pipeline in found:
            pipeline.repeated |= node.type in LOOPS
        return self.redirect(found, redirects)

    def words(self, nodes: Sequence[Node]) -> list[str]:
        found = []
        for node in nodes:
            expanded = values(node, self.variables)
            self.spend(len(expanded) + sum(map(len, expanded)) // 50)
            found += expanded
        return found

    def command(self, node: Node, redirects: Sequence[Node]) -> list[Pipeline]:
        nodes = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        for redirect in redirects:  # the grammar reads `a >f b` as two destinations
            nodes += redirect.children_by_field_name("destination")[1:]
        assignments = [child for child in node.children if child.type == "variable_assignment"]
        found = [pipeline for child in assignments for pipeline in self.visit(child)]
        inner = [pipeline for child in nodes for pipeline in self.visit(child)]
        call = Call(self.words(nodes) or [""], self.folder)
        call.settings += map(source, assignments)
        call.quoted = set(self.words([child for child in nodes if child.type in QUOTED]))
        for pipeline in inner:
            if pipeline.substituted and not pipeline.feeds:
                pipeline.feeds = call
        return found + inner + self.redirect(self.run(call, redirects), redirects)

    def run(self, call: Call, redirects: Sequence[Node] = ()) -> list[Pipeline]:
        if call.program in ("cd", "pushd", "popd"):
            self.change_folder(call)
        if call.program == "find":
            return self.find(call)
        body = self.functions.pop(call.words[0], "")  # so that it can't call itself
        script = (body, call.words) if body else call.script()
        script = script or self.script_on_input(call, redirects)
        if not script:
            return [Pipeline([call])]
        text, arguments = script
        outside = self.folder, self.previous_folder, self.variables
        numbered = {str(index): [word] for index, word in enumerate(arguments)}
        self.variables = self.variables | numbered | {"@": arguments[1:]}
        found = self.script(text)
        if body:
            self.functions[call.words[0]] = body
        self.folder, self.previous_folder, self.variables = outside
        for pipeline in found:
            pipeline.repeated |= call.batch
            pipeline.calls[0].batch |= call.batch
        return found

    def script_on_input(
        self, call: Call, redirects: Sequence[Node]
    ) -> tuple[str, list[str]] | None:
        if call.program in SHELLS and all(word.startswith("-") for word in call.words[1:]):
            for redirect in redirects:
                text = " ".join(self.words(redirect.named_children))
                if redirect.type == "herestring_redirect" or text.startswith(TEXT):
                    return text.removeprefix(TEXT), []
        return None

    def change_folder(self, call: Call) -> None:
        targets = [word for word in call.words[1:] if word == "-" or not word.startswith("-")]
        target = targets[0] if targets else "~"
        if call.program == "popd" or target == "-":
            target = self.previous_folder
        elif not target.startswith(("~", "$")):
            target = os.path.join(self.folder, target)
        self.previous_folder, self.folder = self.folder, target

    def find(self, call: Call) -> list[Pipeline]:
        """Each `find -exec CMD` as `find | xargs CMD`."""
        found, words = [], iter(call.words)
        for _ in (word for word in words if word in ("-exec", "-execdir")):
            action = Call(
                ["xargs", *takewhile(lambda it: it not in (";", "+"), words)], self.folder
            )
            if action.program != "find":
                found += self.join([Pipeline([call])], self.run(action))
        return found or [Pipeline([call])]

    def join(self, left: list[Pipeline], right: list[Pipeline]) -> list[Pipeline]:
        """`left | right`: whatever the left side would show goes into the right's first call."""
        self.spend(len(left))
        writers = [pipeline for pipeline in left if pipeline.shown]
        readers = [pipeline for pipeline in right if not pipeline.substituted]
        if not writers or not readers:
            return left + right
        reader = next((found for found in readers if found.calls[0].batch), readers[0])
        for writer in writers:
            writer.calls += reader.calls
            if len(writer.calls) > MAX_PARTS:
                raise TooComplex
            writer.shown = reader.shown
            writer.repeated |= reader.repeated
        return left + [pipeline for pipeline in right if pipeline is not reader]

    def redirect(self, found: list[Pipeline], redirects: Sequence[Node]) -> list[Pipeline]:
        for node in redirects:
            targets = self.words(node.children_by_field_name("destination")[:1])
            operator = next((child.type for child in node.children if not child.is_named), "")
            number = node.child_by_field_name("descriptor")
            self.spend(len(found))
            if ">" in operator and targets and not targets[0].isdigit():
                for pipeline in [it for it in found if it.shown] or found[-1:]:
                    pipeline.calls[-1].outputs += targets
                    pipeline.calls[-1].appends |= ">>" in operator
            if node.type != "file_redirect" or (number and source(number) not in ("0", "1")):
                continue
            for pipeline in found:
                if operator == "<":
                    pipeline.calls[0].inputs += [to for to in targets if not to.startswith(TEXT)]
                elif ">" in operator and not (targets and targets[0] in STILL_SHOWN):
                    pipeline.shown = False
        return found


def members(chain: Node) -> Iterator[tuple[Node, list[Node], bool]]:
    """Each command of a list or pipeline, its redirects, and whether a pipe leads into it.

    The grammar hangs a redirect on all that precedes it, and so groups `a && b 2>&1 | c` wrongly.
    Only the order of its leaves is used."""
    pending: list[tuple[Node, list[Node], bool]] = [(chain, [], False)]
    while pending:
        node, redirects, piped = pending.pop()
        if node.type not in CHAINS:
            yield node, redirects, piped
            continue
        children = [child for child in node.named_children if child.type != "comment"]
        parts = [child for child in children if not child.type.endswith("_redirect")]
        own = [child for child in children if child.type.endswith("_redirect")]
        for index in reversed(range(len(parts))):
            inherited = own + redirects if index == len(parts) - 1 else []
            pending.append((parts[index], inherited, node.type == "pipeline" if index else piped))


def inline_heredoc(data: bytes, root: Node) -> bytes | None:
    """The script with its first heredoc as a plain redirect, or None if it has none.

    The grammar misreads whatever follows a heredoc's start on its line."""
    for start in HEREDOC.finditer(data):
        operator = root.descendant_for_byte_range(start.start(), start.start() + 2)
        if not operator or operator.type not in ("<<", "<<-"):
            continue
        line, _, rest = data[start.end() :].partition(b"\n")
        body, *after = re.split(rb"(?m)^\t*%b\r?$" % re.escape(start[1]), rest, maxsplit=1)
        quoted = b"'" + body.replace(b"'", b"'\\''") + b"'"
        return b"".join([data[: start.start()], b"<", TEXT.encode(), quoted, line, *after])
    return None
