"""What a command line asks to see, step by step."""

from __future__ import annotations

import os
import re
from enum import Enum

from shellwrap import lazy
from shellwrap.shell.parse import Call, Pipeline, parse
from shellwrap.shell.programs import GREPS, having
from shellwrap.shell.words import has_wildcard


class Kind(Enum):
    READ = "read"  # a file's text
    SEARCH = "search"
    LIST = "listing"
    DIFF = "diff"
    CHOSEN = "requested text"  # help, comments, named fields
    FILTERED = "filtered output"  # or the answer to a question, such as a history
    WRITE = "reply to a write"
    WORK = "tests, build or install"
    ECHO = "echo"
    OTHER = "other"


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


SILENT = names(
    "cd export set unset source . true false : [ [[ test mkdir rm cp mv touch chmod ln sleep exit"
    " wait kill local trap shift read return break continue"
)
ONE_LINE = names("pwd date whoami hostname nproc uname")
READERS, PASS_THROUGH = having("reads"), having("passes")
LISTERS, QUERIES = having("lists"), having("queries")
GIT = {
    "grep": Kind.SEARCH,
    "blame": Kind.READ,
    "cat-file": Kind.READ,
    **dict.fromkeys(("ls-files", "ls-tree", "status"), Kind.LIST),
    **dict.fromkeys(("diff", "show", "format-patch", "range-diff"), Kind.DIFF),
}
GIT_TEXT = names("log reflog shortlog branch tag config remote worktree")
INTERPRETERS = names("python node bun deno ruby perl php")
CHOOSING = names("--help --jq --format --pretty --template --query --comments --oneline")
# Shaping takes no name for evidence. This only helps to tell whether a script may parse the output.
WORK = lazy.pattern(r"(?:tests?|(?:py|vi|unit|c)test|build|install|lint|typecheck|make|ci)(?:$|:)")
WRITES = names("POST PUT PATCH -XPOST -XPUT -XPATCH -d --data --data-raw -f -F --field --raw-field")
IN_PLACE = lazy.pattern(r"-[Erpn0]*i|--in-place")
AWK_READS = lazy.pattern(r"\bF?NR\b|^\{ *print(?: \$0)? *;? *\}$|^1$")
RANGE = lazy.pattern(r"(\d+)(?:,(\+?)(\d+))?p")
COUNT = lazy.pattern(r" (?:-n ?|--lines[= ]|-)([+-]?\d{1,9})\b")
CONTEXT = lazy.pattern(r"-[a-zA-Z]*[ABC]\d*$|-\d+$|--(?:after-|before-|function-)?context")
OWN_LIMIT = lazy.pattern(
    r" --(?:tail|limit|max-count|lines)[= ]\d"
    r"|(?i:\slimit \d+(?:\s+offset \d+)?\s*;?\s*$)"
)


class Step:
    """One pipeline whose output the agent sees."""

    def __init__(self, kind: Kind, text: str = "") -> None:
        self.kind = kind
        self.text = text  # the file that a read names, or the line that an echo prints
        self.files: list[str] = []  # all that a read names, from the working directory
        self.limited = False  # the agent bounded it, as with `| head`
        self.most: int | None = None  # lines, where the bound is known
        self.first: int | None = None  # where in its file a read starts, if known
        self.has_context = False  # a search with the lines around its hits, which is a read
        self.is_verbatim = False  # one whole file with no numbers added


def steps(command: str) -> list[Step]:
    found = [step for pipeline in parse(command) if pipeline.shown and (step := step_of(pipeline))]
    return found or [Step(Kind.OTHER)]


def step_of(pipeline: Pipeline) -> Step | None:
    source, *filters = pipeline.calls
    if is_silent(source) and not filters:
        return None
    step = Step(kind_of(source))
    if step.kind is Kind.ECHO:
        step.text = " ".join(source.words[1:]).removeprefix("-e ").replace("\\n", "\n").strip()
    elif step.kind is Kind.READ:
        step.text = source.inputs[0] if source.inputs else source.words[-1]
        operands = [word for word in source.words[1:] if not re.match(r"[-+]|[\d,;p$ ]+$", word)]
        is_single = len(operands) <= 1 and not has_wildcard(step.text)
        step.files = [os.path.join(source.folder, it) for it in source.inputs or operands]
        step.first = 1 if is_single else None
        step.is_verbatim = is_single and not filters and source.words[:-1] in (["cat"], [])
        bound(step, source)
        step.most = step.most if is_single else None
    elif step.kind is Kind.SEARCH:
        step.has_context = any(map(CONTEXT.match, source.words))
        step.limited = bool(OWN_LIMIT.search(" ".join(source.words)))
    elif source.program in ONE_LINE:
        step.kind, step.limited, step.most = Kind.FILTERED, True, 1
    elif OWN_LIMIT.search(" ".join(source.words)) or is_short_history(source):
        step.limited = True
    for call in filters:
        add_filter(step, call)
    if pipeline.repeated:
        step.most = step.first = None
        step.is_verbatim = False
        step.text = "" if step.kind is Kind.ECHO else step.text
    return step


def is_silent(call: Call) -> bool:
    edits_in_place = call.program in ("sed", "perl") and any(map(IN_PLACE.match, call.words))
    return call.program in SILENT or edits_in_place


def kind_of(call: Call) -> Kind:
    program, words = call.program, call.words[1:]
    if program in ("echo", "printf"):
        return Kind.ECHO
    if program in ("perl", "ruby") and words[:1] in (["-ne"], ["-pe"]):
        return Kind.READ
    if program in GREPS and words[:2] in (["-n", ""], ["-n", "^"], ["-n", "."], ["-n", "$"]):
        return Kind.READ  # a way to number a file's lines
    if program in GREPS:
        return Kind.LIST if "--files" in words else Kind.SEARCH
    if program == "tail" and any(re.match(r"-\w*[fF]|--follow", word) for word in words):
        return Kind.OTHER
    if program in READERS or (program.endswith("awk") and any(map(AWK_READS.search, words))):
        return Kind.READ
    if program in LISTERS:
        return Kind.LIST
    if program in QUERIES:
        return Kind.OTHER if "." in words else Kind.CHOSEN
    if program == "git" and (kind := GIT.get(verb := git_verb(words))):
        is_blob = verb == "show" and any(re.match(r"[^-\s]*:[^\s:]", word) for word in words)
        return Kind.READ if is_blob else kind
    if program == "diff" or "diff" in words[:2] or "--diff" in words:
        return Kind.DIFF
    if asks_for_text(program, words):
        return Kind.CHOSEN
    if (program == "curl" or "api" in words[:1]) and "graphql" not in " ".join(words[:2]):
        return Kind.OTHER if WRITES.isdisjoint(words) else Kind.WRITE
    if is_inline_script(program, words) or (program == "git" and git_verb(words) in GIT_TEXT):
        return Kind.FILTERED
    named = [word for word in [program, *words] if not re.search(r"^-|[ /$]", word)][:3]
    return Kind.WORK if any(map(WORK.match, named)) else Kind.OTHER


def is_inline_script(program: str, words: list[str]) -> bool:
    """The agent wrote it just now, to print what it wants to know."""
    is_inline = not words or not {"-c", "-e", "-p", "-", "--eval"}.isdisjoint(words[:2])
    return is_inline and program.rstrip("0123456789.") in INTERPRETERS


def git_verb(words: list[str]) -> str:
    while words and words[0].startswith("-"):
        words = words[2 if words[0] in ("-C", "-c") else 1 :]
    return words[0] if words else ""


def asks_for_text(program: str, words: list[str]) -> bool:
    flags = {word.partition("=")[0] for word in words}
    if "--help" in flags or program in ("man", "pydoc", "info") or words[-1:] == ["-h"]:
        return True
    if program == "gh":
        return bool(flags & {*CHOOSING, "--json", "-q"}) or (
            "view" in words[:2] and "run" not in words[:1]
        )
    chooses = any(word.startswith(("jsonpath=", "custom-columns=")) for word in words)
    return "help" in words[:1] or chooses or ("{{" in " ".join(words) and bool(flags & CHOOSING))


def is_short_history(call: Call) -> bool:
    return call.program == "git" and bool(COUNT.search(" ".join(call.words)))


def add_filter(step: Step, call: Call) -> None:
    if call.program in PASS_THROUGH and not call.batch:
        bound(step, call)
        return
    kind = kind_of(call)
    if kind is Kind.SEARCH and not call.batch:
        kind = step.kind if step.kind in (Kind.SEARCH, Kind.LIST) else Kind.FILTERED
    elif call.program.endswith("awk") and kind is not Kind.READ:
        kind = Kind.FILTERED
    elif kind is Kind.READ and not call.batch:
        kind, step.limited = step.kind, True
    if kind not in (step.kind, Kind.FILTERED):
        step.limited, step.most = False, None
    step.kind, step.first = kind, None


def bound(step: Step, call: Call) -> None:
    """Apply what head, tail or `sed -n` says of the number of lines."""
    line = " ".join(call.words)
    most = start = None
    if call.program in ("head", "tail"):
        count = found[1] if (found := COUNT.search(line)) else "10"
        if count == "+1":
            return
        most = int(count) if count.isdigit() and " -c" not in line else None
        start = 1 if call.program == "head" else int(count) if count[0] == "+" else None
    elif call.program == "sed" and (" -n" in line or re.search(r"\dq\b|!d", line)):
        ranges = RANGE.findall(line[:2000])
        if ranges and not re.search(r"[/$],|,[/$]", line):
            most = sum(int(b) + 1 if plus else int(b or a) - int(a) + 1 for a, plus, b in ranges)
            start = int(ranges[0][0]) if len(ranges) == 1 else None
    elif not call.program.endswith(("awk", "perl", "ruby")):
        return
    step.limited = True
    step.first = step.first + start - 1 if step.first and start else None
    step.most = min(filter(None, (step.most, most)), default=None)
