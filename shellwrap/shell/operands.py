"""Which of a call's words are files whose text it prints."""

from __future__ import annotations

import os

from shellwrap.shell.programs import (
    GREP_SILENT,
    GREPS,
    NAMING_OPTIONS,
    PATCH_OPTIONS,
    PRINTERS,
    SCRIPT_OPTIONS,
    SILENT,
    VALUED,
    having,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.shell.calls import Call

STANDARD_OUTPUT = ("/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/tty")
SCRIPTED, KEEP_NAMES, RECURSING = having("scripted"), having("named"), GREPS | {"diff"}
GIT_PLUMBING = ("diff-tree", "diff-index", "diff-files")
GIT_DIFFS = ("diff", "log", "show", "stash", "whatchanged", "format-patch", "reflog", *GIT_PLUMBING)
LINE_CHANGERS = {"grep": "-o --only-matching -n -b -r", "cat": "-n -b", "uniq": "-c", "tail": "-c"}
ODD_DIFF_PARTS = (
    "--src-prefix",
    "--dst-prefix",
    "--line-prefix",
    "--ext-diff",
    "--output-indicator",
    "--relative",
)
GIT_SUMMARIES = {"--stat", "--numstat", "--name-only", "--name-status", "--quiet", "--shortstat"}
GIT_SUMMARIES |= {"-s", "--no-patch", "--check", "--raw", "--summary"}


class Arguments:
    def __init__(self, call: Call) -> None:
        self.program = call.program
        self.options: set[str] = set()  # `-rn` as `-r` and `-n`
        self.operands: list[str] = []
        self.values: dict[str, str] = {}  # of the options that take one
        self.call = call
        valued = VALUED.get(call.program, ())
        words = iter(call.words[1:])
        for word in words:
            if word == "--":
                self.operands += words
            elif word in NAMING_OPTIONS:
                self.values[next(words, "")] = next(words, "")
            elif word.startswith("--"):
                name, _, value = word.partition("=")
                self.options.add(name)
                self.values[name] = next(words, "") if word in valued else value
            elif word.startswith("-") and word != "-":
                for index, letter in enumerate(word[1:], 2):
                    self.options.add(f"-{letter}")
                    if f"-{letter}" in valued or not letter.isalnum():
                        is_apart = index == len(word) and letter.isalnum()
                        self.values[f"-{letter}"] = next(words, "") if is_apart else word[index:]
                        break
            else:
                self.operands.append(word)

    def has(self, *options: str) -> bool:
        return not self.options.isdisjoint(options)

    def prints(self) -> bool:
        """Whether what it reads comes out again, in whole or in part."""
        if self.has(*SILENT.get(self.program, ())):
            return False
        match self.program:
            case "perl" | "ruby":
                return self.has("-n", "-p")
            case "cp":
                return bool(self.operands) and self.operands[-1] in STANDARD_OUTPUT
            case "pdftotext":
                return self.operands[-1:] == ["-"]
            case "sqlite3":
                statements = " ".join(self.operands[1:]).lower()
                return "select" in statements or ".dump" in statements
            case "cmp":
                return self.has("-l", "-b")
            case "dd":
                targets = [word[3:] for word in self.operands if word.startswith("of=")]
                return all(target in STANDARD_OUTPUT for target in targets)
        return self.program in PRINTERS

    def files(self) -> list[str]:
        if self.program in ("tr", "tee", "envsubst"):
            return []
        if self.program == "sqlite3":
            return self.operands[:1]
        if self.program == "dd":
            return [word[3:] for word in self.operands if word.startswith("if=")]
        if (
            self.program in ("uniq", "xxd", "json.tool")
            and len(self.operands) == 2
            and not self.options
        ):
            return []  # the second is where it writes
        given = self.has(*SCRIPT_OPTIONS) and self.program not in ("jq", "yq")
        return self.operands[1:] if self.program in SCRIPTED and not given else self.operands

    def scripts(self) -> list[str]:
        """Of sed, awk or perl."""
        pairs = zip(self.call.words, self.call.words[1:], strict=False)
        given = [word for before, word in pairs if before[:1] == "-" and before[-1:] == "e"]
        given += filter(None, [self.value("-e"), self.value("--expression")])
        return given or self.operands[:1]

    def value(self, *options: str) -> str:
        return next((self.values[it] for it in options if it in self.values), "")

    def edits_in_place(self) -> bool:
        return self.program in ("sed", "yq", "perl", "ruby", "awk") and self.has("-i", "--in-place")

    def outputs(self) -> list[str]:
        """The files that it, or the shell for it, writes afresh or appends to."""
        own = self.operands if self.program == "tee" else []
        own = self.operands[1:][-1:] if self.program in ("cp", "mv", "ln") else own
        own = self.operands[1:2] if self.program in ("uniq", "json.tool") else own
        own = own + [self.value("-o", "--output")] * (self.program == "sort")
        own += [word[3:] for word in self.operands if self.program == "dd" and word[:3] == "of="]
        return [name for name in own + self.call.outputs if name and not name.startswith("/dev/")]

    def is_recursive(self) -> bool:
        flags = ("-r", "-R", "--recursive", "--dereference-recursive")
        is_asked = self.has(*flags) or "recurse" in " ".join(self.call.words)
        return self.program in ("rg", "ag", "ack") or (is_asked and self.program in RECURSING)

    def names_hits(self) -> bool:
        """Whether a search of several files puts a plain `path:` before each hit."""
        is_odd = self.has("--json", "--heading", "--pretty", "-z", "--null-data")
        is_odd |= self.program == "rg" and (self.has("-p") or "RIPGREP_CONFIG_PATH" in os.environ)
        is_odd |= any("separator" in option for option in self.options)
        return self.program in ("grep", "rg", "git") and not (is_odd or self.omits_names())

    def keeps_names(self) -> bool:
        """Whether, as a filter, it leaves the start of each line as it is."""
        changes = LINE_CHANGERS.get("grep" if self.program in GREPS else self.program, "")
        return self.program in KEEP_NAMES and not self.has(*changes.split())

    def git_action(self) -> str:
        return self.operands[0] if self.program == "git" and self.operands else ""

    def git_prints_text(self) -> bool:
        """Whether git prints a patch, or the lines that a search has found."""
        action = self.git_action()
        if action == "grep":
            return not self.has(*GREP_SILENT, "-L", "--name-only")
        is_asked = any(option.startswith(PATCH_OPTIONS) for option in self.options)
        is_object = action == "show" and all(":" in word for word in self.operands[1:] or [""])
        is_usual = action in ("diff", "difftool", "show")
        is_usual &= not (is_object or self.has(*GIT_SUMMARIES))
        return is_usual or (is_asked and action in GIT_DIFFS)

    def git_names_files(self) -> bool:
        """Whether the usual header or prefix says whose each line is."""
        if self.git_action() == "grep":
            return self.names_hits()
        is_odd = any(part in option for option in self.options for part in ODD_DIFF_PARTS)
        return not (
            is_odd or self.git_action() == "difftool" or "diff." in " ".join(self.call.words)
        )

    def omits_names(self) -> bool:
        return self.has("--no-filename", "-I" if self.program == "rg" else "-h")

    def git_files(self, piped: bool) -> list[tuple[str, bool]]:
        """The files that git would print with no header for the guard to go by, and whether
        each path starts at the repository's root."""
        action, *rest = self.operands or [""]
        if action in ("show", "cat-file") and not self.has("-e", "-s", "-t"):
            paths = [word.rpartition(":")[2] for word in rest if ":" in word]
            if paths:
                return [(path, not path.startswith(("./", "../"))) for path in paths if path]
        loses_header = piped and action != "grep" and self.git_prints_text()
        if action == "grep" and self.has("-h"):
            return [(word, False) for word in rest[1:]]
        if action in ("blame", "annotate") or loses_header:
            return [(word, False) for word in rest if not word.startswith(":")]
        return []
