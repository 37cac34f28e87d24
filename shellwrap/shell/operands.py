"""Which of a call's words are files whose text it prints."""

from __future__ import annotations

from shellwrap.shell.programs import PRINTERS, SCRIPT_OPTIONS, SILENT, VALUED, having

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.shell.calls import Call

STANDARD_OUTPUT = ("/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/tty")
SCRIPTED = having("scripted")
GIT_DIFFS = ("diff", "log", "show", "stash")
GIT_SUMMARIES = {"--stat", "--numstat", "--name-only", "--name-status", "--quiet", "--shortstat"}


class Arguments:
    def __init__(self, call: Call) -> None:
        self.program = call.program
        self.options: set[str] = set()  # `-rn` as `-r` and `-n`
        self.operands: list[str] = []
        valued = VALUED.get(call.program, ())
        words = iter(call.words[1:])
        for word in words:
            if word == "--":
                self.operands += words
            elif word.startswith("--"):
                self.options.add(word.partition("=")[0])
                if word in valued:
                    next(words, None)
            elif word.startswith("-") and word != "-":
                for index, letter in enumerate(word[1:], 2):
                    self.options.add(f"-{letter}")
                    if f"-{letter}" in valued or not letter.isalnum():
                        if index == len(word) and letter.isalnum():
                            next(words, None)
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
            case "cmp":
                return self.has("-l", "-b")
            case "dd":
                targets = [word[3:] for word in self.operands if word.startswith("of=")]
                return all(target in STANDARD_OUTPUT for target in targets)
        return self.program in PRINTERS

    def files(self) -> list[str]:
        if self.program in ("tr", "tee", "envsubst"):
            return []
        if self.program == "dd":
            return [word[3:] for word in self.operands if word.startswith("if=")]
        if self.program in ("uniq", "xxd") and len(self.operands) == 2 and not self.options:
            return []  # the second is where it writes
        given = self.has(*SCRIPT_OPTIONS) and self.program not in ("jq", "yq")
        return self.operands[1:] if self.program in SCRIPTED and not given else self.operands

    def is_recursive(self) -> bool:
        return self.program in ("rg", "ag", "ack") or self.has("-r", "-R", "--recursive")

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
        is_patch = action in ("diff", "show") or self.has("-p", "--patch")
        loses_header = piped and action in GIT_DIFFS and is_patch and not self.has(*GIT_SUMMARIES)
        if action == "grep" and self.has("-h"):
            return [(word, False) for word in rest[1:]]
        if action in ("blame", "annotate") or loses_header:
            return [(word, False) for word in rest if not word.startswith(":")]
        return []
