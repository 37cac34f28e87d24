"""Landmarks that a file's lines show without a grammar: headings, tables and indentation."""

from __future__ import annotations

import csv
import io
import itertools
import re

from shellwrap.formats.outline.entry import Entry, one_line

HEADING = re.compile(r" {0,3}(#{1,6})\s")
UNDERLINE = re.compile(r"([=\-~^])\1{2,}\s*")
FENCE = re.compile(r"\s*(`{3,}|~{3,})")
DEFINITION = re.compile(
    r"(?:[\w@]+\s+){0,5}?(?:class|def|defp|defmodule|enum|fn|fun|func|function|interface|module"
    r"|object|protocol|struct|sub|trait|CREATE|create)\s+\w"
)
NO_LANDMARK = re.compile(
    r"[^\w@<.$\"'-]|</|--|(?:if|else|elif|elsif|for|foreach|while|do|switch|case|try|catch|finally"
    r"|return|throw|using|when|guard|await)\b(?!:)"
)
DECLARED = re.compile(r"(?:[\w<>\[\],.?@]+ +){1,8}[\w.<>]+ ?\(")  # as opposed to a call
CALLED = re.compile(r"(?<=\w)\(.*")  # a name's parameters
MAX_TEXT = 800  # characters of a line that are looked at
SAMPLE_ROWS = 5
MAX_PARAMETERS = 20  # lines


def headings(lines: list[str]) -> list[Entry]:
    found: list[Entry] = []
    fence = ""
    front_matter = lines.index("---", 1) if lines[:1] == ["---"] and "---" in lines[1:] else -1
    for index, (line, below) in enumerate(itertools.pairwise([*lines, ""])):
        if index <= front_matter:
            continue
        mark = FENCE.match(line)
        if fence:
            fence = "" if line.strip().startswith(fence) else fence
        elif mark and not (found and found[-1].line == index and mark[1][0] == "~"):
            fence = mark[1]
        elif heading := HEADING.match(line):
            found.append(Entry(index + 1, len(heading[1]) - 1, line.strip()))
        elif line[:1].isalnum() and UNDERLINE.fullmatch(below) and len(below) >= len(line) / 2:
            found.append(Entry(index + 1, "=-~^".index(below[0]), line.strip()))
    return with_ends(found, len(lines))


def with_ends(entries: list[Entry], last_line: int) -> list[Entry]:
    """Each entry lasts until the next that is no deeper."""
    unended: list[Entry] = []
    for entry in entries:
        while unended and unended[-1].depth >= entry.depth:
            unended.pop().end = entry.line - 1
        entry.end = last_line
        unended.append(entry)
    return entries


def tables(lines: list[str]) -> list[Entry]:
    """The `[name]` lines of TOML and INI."""
    found = [Entry(n, 0, line.strip()) for n, line in enumerate(lines, 1) if line.startswith("[")]
    return with_ends(found, len(lines))


def indented(lines: list[str], *, every_top_line: bool = False) -> list[Entry]:
    """The lines that open an indented block or start with a defining keyword."""
    rows = [
        (number, len(line) - len(line.lstrip()), text[:MAX_TEXT])
        for number, line in enumerate(lines, 1)
        if (text := line.strip()) not in ("", "{")
    ]
    found = []
    unended: list[tuple[int, Entry]] = []
    for (number, indent, text), (_, below, following) in itertools.pairwise([*rows, (0, 0, "")]):
        is_item = text.startswith("- ")  # YAML lets a list stand level with its key
        indent += is_item
        while unended and unended[-1][0] >= indent:
            unended.pop()
        opens = below + following.startswith("- ") > indent + is_item
        is_landmark = opens or DEFINITION.match(text) or (every_top_line and not indent)
        if is_landmark and not NO_LANDMARK.match(text) and len(unended) < 20:
            words = with_parameters(text, lines[number : number + MAX_PARAMETERS]).rstrip("{ ")
            found.append(Entry(number, len(unended), words, CALLED.sub("", words)))
            unended.append((indent, found[-1]))
    return found


def with_parameters(text: str, following: list[str]) -> str:
    """A definition's line, with those that complete its parameters."""
    depth = text.count("(") - text.count(")")
    if depth <= 0 or not DECLARED.match(text):
        return text
    lines = [text]
    for line in following:
        lines.append(line[:MAX_TEXT])
        if (depth := depth + line.count("(") - line.count(")")) <= 0:
            return one_line(" ".join(lines))
    return text


def rows(content: str) -> tuple[str, list[Entry]]:
    """What a CSV file's header says, and its first and last rows."""
    first = content.split("\n", SAMPLE_ROWS + 1)[: SAMPLE_ROWS + 1]
    delimiter = max(",;\t|", key="".join(first[:SAMPLE_ROWS]).count)
    try:
        widths = [len(row) for row in csv.reader(io.StringIO(content), delimiter=delimiter) if row]
        summary = f"{len(widths):,} rows with the first, up to {max(widths, default=0)} columns"
    except csv.Error:
        summary = ""
    shown = dict(enumerate(first, 1)) | {content.count("\n") + 1: content.rpartition("\n")[2]}
    return summary, [Entry(number, 0, line) for number, line in shown.items()]
