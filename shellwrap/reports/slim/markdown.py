"""Edit a Markdown file's own lines, guided by its parse, so that all else keeps its bytes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from shellwrap.reports.slim import prose

PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
HEAD = re.compile(
    r"(?s)\ufeff?(?:\s*(---|\+\+\+)[ \t]*[\r\n].*?(?<=[\r\n])(?:\1|\.\.\.)[^\n]*\n?)?"
)
COMMENT = re.compile(r"(?s)<!--((?:(?!-->).)*)-->")
# A tool finds or owns the text by these, or the law wants them.
DIRECTIVE = re.compile(
    r"(?i)^\s*(?:[^\s:/_-]*[:/_-]\S*|[A-Z]*TOC)\s*$|\b(?:begin|start|end|toc|disable|enable|ignore|vale"
    r"|generated|copyright|licen[cs]e|spdx)\b|_(?:begin|start|end)\b"
)
OPENS_MANAGED = re.compile(r"(?i)<!--[^>]{0,80}(?<![a-z])(?:begin|start)(?![a-z])")
CLOSES_MANAGED = re.compile(r"(?i)<!--[^>]{0,80}(?<![a-z])end(?![a-z])")
CELL_PADDING = re.compile(r"(?<=\| ) +|(?<=[^ ] ) +(?=\|)")
LONG_DASHES = re.compile(r"(?<=---)-+")
POINTS_NEARBY = re.compile(  # so the same words say something else in another place
    r"(?i)\b(?:here|above|below|following|th(?:is|ese) (?:package|module|folder|director|file"
    r"|section|service|component|step|command|script))"
)
LISTS = ("bullet_list_open", "ordered_list_open")
LEAVES = ("paragraph_open", "heading_open", "table_open", "fence", "code_block", "html_block")
SHORTEST_REPEAT = 6  # words; a shorter paragraph is a label


class Block(NamedTuple):
    kind: str
    start: int
    end: int
    level: int


def edits(text: str, terse: bool) -> list[tuple[str, str]]:
    """Each line, with what becomes of it."""
    head = found[0] if (found := HEAD.match(text)) else ""
    lines = LINE.findall(text, len(head))
    blocks = list(parse(text[len(head) :]))
    original, exact = list(lines), exact_lines(blocks, lines) | governed(blocks, lines)
    for block in list(needless(blocks, lines, exact)):
        # A blank line keeps its neighbours apart.
        replace(lines, block, ending(lines[block.end - 1]))
    for block in blocks:
        if exact.isdisjoint(range(block.start, block.end)):
            replace(lines, block, shortened(block, lines, terse))
    return [(head, head), *zip(original, spaced(lines, exact), strict=True)]


def parse(text: str) -> Iterator[Block]:
    tokens: list[Token] = PARSER.parse(text)
    for token in tokens:
        if token.map and token.type in (*LEAVES, *LISTS, "blockquote_open", "hr"):
            yield Block(token.type, token.map[0], token.map[1], token.level)


def source(block: Block, lines: list[str]) -> str:
    return "".join(lines[block.start : block.end])


def replace(lines: list[str], block: Block, text: str | None) -> None:
    """Later blocks keep their line numbers."""
    if text is not None:
        new, size = LINE.findall(text), block.end - block.start
        lines[block.start : block.end] = new + [""] * (size - len(new))


def ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def exact_lines(blocks: list[Block], lines: list[str]) -> set[int]:
    """Code, quotations, HTML but for plain comments, and what a tool keeps between two markers."""
    exact: set[int] = set()
    opened = None
    for block in blocks:
        html = source(block, lines) if block.kind == "html_block" else ""
        is_kept = bool(html) and not (block.level == 0 and is_remark(html))
        if is_kept or block.kind in ("fence", "code_block", "blockquote_open"):
            exact.update(range(block.start, block.end))
        if opened is None and OPENS_MANAGED.search(html):
            opened = block.start
        elif opened is not None and CLOSES_MANAGED.search(html):
            exact.update(range(opened, block.end))
            opened = None
    return exact


def governed(blocks: list[Block], lines: list[str]) -> set[int]:
    """What completes a sentence with a negation or a condition, such as a list after `Never:`."""
    found: set[int] = set()
    for block, following in pairwise(blocks):
        lead = source(block, lines).rstrip("*_ \t\r\n") if block.kind == "paragraph_open" else ""
        if lead.endswith(":") and prose.GUARDED.search(lead):
            found.update(range(following.start, following.end))
    return found


def is_remark(html: str) -> bool:
    found = COMMENT.fullmatch(html.strip())
    return found is not None and prose.is_plain(found[1]) and not DIRECTIVE.search(found[1])


def needless(blocks: list[Block], lines: list[str], exact: set[int]) -> Iterator[Block]:
    """Comments and repeated paragraphs, where their neighbours don't need them."""
    top = [block for block in blocks if block.level == 0]
    seen: set[str] = set()
    before = ""
    for block, following in zip(top, [*top[1:], None], strict=False):
        after = following.kind if following else "heading_open"
        is_spare = block.kind == "html_block"
        if block.kind == "paragraph_open":
            words = " ".join(lines[n].strip() for n in range(block.start, block.end))
            is_whole_section = before == after == "heading_open"
            leads_in = after in (*LISTS, "fence", "code_block", "table_open")
            is_spare = words in seen and is_statement(words) and not (is_whole_section or leads_in)
            seen.add(words)
        is_indented = following is not None and lines[following.start][0] in " \t"
        would_join = before in (*LISTS, "code_block") and (after in LISTS or is_indented)
        would_open = not before and after == "hr"  # it would read as front matter
        if is_spare and block.start not in exact and not (would_join or would_open):
            yield block
        else:
            before = block.kind


def is_statement(words: str) -> bool:
    is_sentence = words.endswith((".", "!")) and len(words.split()) >= SHORTEST_REPEAT
    is_portable = prose.is_plain(words) and not POINTS_NEARBY.search(words)
    return is_sentence and is_portable and prose.is_english(words)


def shortened(block: Block, lines: list[str], terse: bool) -> str | None:
    if block.kind == "table_open":
        head, rule, *rows = lines[block.start : block.end]
        return "".join(map(unpadded, [head, LONG_DASHES.sub("", rule), *rows]))
    if block.kind not in ("paragraph_open", "heading_open"):
        return None
    text = source(block, lines)
    body = text.rstrip(" \t\r\n")
    # Other files link to a heading by its words.
    body = prose.shorten(body, terse) if block.kind == "paragraph_open" else body
    return body + ending(text)


def unpadded(row: str) -> str:
    return prose.without(CELL_PADDING, row)


def spaced(lines: list[str], exact: set[int]) -> list[str]:
    """With one blank line at most between blocks, and none at either end."""
    kept = [""] * len(lines)
    filled = [n for n, line in enumerate(lines) if n in exact or line.strip(" \t\r\n")]
    for number in filled:
        kept[number] = lines[number]
    for above, below in pairwise(filled):
        if below > above + 1:
            kept[above + 1] = ending(lines[above + 1])
    return kept
