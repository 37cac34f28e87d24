"""Tell whether a Codex script does nothing with its commands' output but print it."""

from __future__ import annotations

MAX_ROW = 20_000  # bytes; a longer script is taken to parse
# All that a script needs to run commands, alone or in a batch, and print their results.
MEMBERS = {"exec_command", "write_stdin", "all", "allSettled", "forEach", "map"}
MEMBERS |= {"entries", "value", "reason", "status", "exit_code", "session_id", "length"}
FUNCTIONS = {"text", "for", "async", "await", "of"}
PRINTERS = (["text"], ["stringify"])  # the latter is harmless only within the former
SIGNS = {ord(sign): f" {sign} " for sign in "()[]{}.,;:=<>!?&|+-*/%~^\\"}


def only_prints(row: bytes) -> bool:
    """`row` is the transcript's JSON for the call. In doubt the answer is no."""
    script = row.partition(b'"input":"')[2].decode(errors="replace")
    script = script.replace("\\\\", "\0").replace('\\"', "\1").partition('"')[0]
    script = script.replace("\\n", "\n").replace("\\t", " ").replace("\1", '"').replace("\0", "\\")
    if len(row) > MAX_ROW or (code := without_text(script)) is None:
        return False
    words = ["", *code.translate(SIGNS).split(), ""]
    callers: list[str] = []  # the word before each open bracket
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        if not is_harmless(before, word, after, is_printed=callers[-1:] in PRINTERS):
            return False
        if word in ("(", "["):
            callers.append(before)
        elif word in (")", "]") and callers:
            callers.pop()
    return "text" in words


def is_harmless(before: str, word: str, after: str, is_printed: bool) -> bool:
    if word in ("output", "stringify"):
        return before == "." and is_printed and after not in (".", "[", "=", "<", ">", "!")
    if before == ".":
        return word in MEMBERS
    if word == "[" and after == "]":  # a key in quotes, or a list that is filled later
        return False
    return after != "(" or word in FUNCTIONS or not word.isidentifier()


def without_text(script: str) -> str | None:
    """The code, less comments and the text of strings. None if a string is left open."""
    code = []
    closers: list[str] = []  # what ends each string, comment or `${` that we are in
    characters = enumerate(script)
    for at, char in characters:
        inside = closers[-1] if closers else ""
        if char == inside:
            code.append(" ")
            closers.pop()
        elif inside in ("", "}"):
            if char in "\"'`" or script.startswith("//", at):
                closers.append("\n" if char == "/" else char)
            else:
                closers += ["}"] if inside and char == "{" else []
                code.append(char)
        elif char == "\\":
            next(characters, None)
        elif inside == "`" and script.startswith("${", at):
            next(characters)
            closers.append("}")
    return "".join(code) if closers in ([], ["\n"]) else None
