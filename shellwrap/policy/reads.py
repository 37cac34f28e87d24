"""Find the files whose text a parsed command line plainly shows to the agent."""

from __future__ import annotations

import glob
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from shellwrap.policy import files
from shellwrap.policy.rules import Rules
from shellwrap.shell.calls import Call, Pipeline
from shellwrap.shell.operands import Arguments
from shellwrap.shell.programs import GREPS, PRINTERS, SWITCHES, WHOLE_READERS, having
from shellwrap.shell.words import has_wildcard

MAX_MATCHES = 100_000  # names that the globs of one command are followed to
ODD_DIFFS = ("-y", "--side-by-side", "-e", "-n", "-D", "-c", "-C", "--context")
ECHOES = having("echoes")

Step = tuple[Call, list[Call], list[Call], bool]  # with those before and after it, and if direct


class Read:
    def __init__(self, name: str, path: str, call: Call, filters: Sequence[Call] = ()) -> None:
        self.name = name  # as the command spells it
        self.path = path
        self.call = call
        self.whole = False  # all of the file goes straight to the agent
        self.filters = filters  # the calls that its text goes through, where that is known


class Reads:
    def __init__(self, pipelines: list[Pipeline], rules: Rules) -> None:
        self.pipelines = pipelines
        self.rules = rules
        self.left = MAX_MATCHES
        self.globs: dict[tuple[str, str], list[str]] = {}
        programs = {pipeline.calls[0].program for pipeline in pipelines}
        self.makes_folders = not programs <= {"cd", *PRINTERS, *ECHOES}  # else a `cd` may just fail
        self.switches = any(it.program == "git" and SWITCHES & {*it.words} for it in self.calls())
        self.feeders: dict[Call | None, list[Pipeline]] = {}
        for pipeline in pipelines:
            self.feeders.setdefault(pipeline.feeds, []).append(pipeline)

    def __iter__(self) -> Iterator[Read]:
        for call, _, after, is_direct in self.printing(it for it in self.pipelines if it.shown):
            if call.program == "git":
                yield from self.from_git(call, after)
                continue
            for read in self.from_call(call, after):
                read.whole = is_direct and call.program in WHOLE_READERS
                read.filters = [call, *after]
                yield read

    def calls(self) -> list[Call]:
        return list(dict.fromkeys(call for pipeline in self.pipelines for call in pipeline.calls))

    def printing(self, pipelines: Iterable[Pipeline]) -> Iterator[Step]:
        """From each last call back, for as long as each passes on what it reads."""
        for pipeline in pipelines:
            calls = pipeline.calls
            for index in reversed(range(len(calls))):
                call, after = calls[index], calls[index + 1 :]
                echoes = call.program in ECHOES
                if not (echoes or call.program == "git" or Arguments(call).prints()):
                    break
                if echoes or any(word.startswith("<(") for word in call.words + call.inputs):
                    for inner, before, later, _ in self.printing(self.feeders.get(call, [])):
                        yield inner, before, [*later, call, *after], False
                yield call, calls[:index], after, not after and not pipeline.substituted
                if call.batch != echoes or call.program == "git":  # it does not pass on its input
                    break

    def from_call(self, call: Call, after: list[Call]) -> list[Read]:
        if call.program in ECHOES:  # as in `while read line; do echo "$line"; done < file`
            is_line = call.batch or (len(call.words) <= 3 and call.words[-1].startswith("$"))
            return list(self.existing(call, call.inputs if is_line else []))
        arguments = Arguments(call)
        reads = list(self.existing(call, arguments.files()))
        if call.program in GREPS:
            is_named = len(reads) > 1 or arguments.has("-H", "--with-filename")
            if is_named and is_traced(call, after):
                reads = []  # the guard hides those hits, and the others stay
        if not (arguments.files() or call.batch):
            reads += self.existing(call, call.inputs)
        return reads

    def outputs(self, call: Call) -> list[str]:
        names = Arguments(call).outputs()
        paths = [self.rules.absolute(read.path) for read in self.expand(call, names)]
        return [path for path in paths if "$" not in path and not os.path.isdir(path)]

    def written(self) -> list[str]:
        return [path for call in self.calls() for path in self.outputs(call)]

    def read_back(self) -> list[str]:
        """The files that one step writes and another shows."""
        written = self.written()
        named = {
            self.rules.absolute(read.path)
            for call, *_ in self.printing(it for it in self.pipelines if written and it.shown)
            for read in self.expand(call, Arguments(call).files() + call.inputs)
        }
        return [path for path in written if path in named]

    def git_folder(self, call: Call) -> str:
        moves = [word for before, word in itertools.pairwise(call.words[:3]) if before == "-C"]
        return os.path.join(self.folder(call), *(resolve(move, "") for move in moves))

    def folder(self, call: Call) -> str:
        folder = os.path.join(self.rules.cwd, resolve(call.folder, self.rules.cwd))
        has_failed = self.rules.on_disk and "$" not in folder and not os.path.isdir(folder)
        return self.rules.cwd if has_failed and not self.makes_folders else folder

    def expand(self, call: Call, words: list[str]) -> Iterator[Read]:
        folder = self.folder(call)
        for word in filter(files.is_name, words):
            name = resolve(word, folder) if word not in call.quoted or "$" in word else word
            is_glob = has_wildcard(name) and word not in call.quoted
            for at in self.folders(call):
                matches = is_glob and files.is_name(at + name) and self.matches(name, at)
                yield from (Read(it, os.path.join(at, it), call) for it in matches or [name])

    def folders(self, call: Call) -> list[str]:
        """In a loop, a `cd` may lead to each of a glob's folders."""
        found = self.matches(call.folder, self.rules.cwd) if has_wildcard(call.folder) else []
        return [os.path.join(self.rules.cwd, it) for it in found] or [self.folder(call)]

    def matches(self, pattern: str, folder: str) -> list[str]:
        """As in zsh, `**` spans folders."""
        if (pattern, folder) not in self.globs and pattern.count("/") < 50:
            found = glob.iglob(pattern, root_dir=folder, recursive=pattern.count("**") == 1)
            self.globs[pattern, folder] = sorted(itertools.islice(found, max(self.left, 0)))
            self.left -= len(self.globs[pattern, folder])
        return self.globs.get((pattern, folder), [])

    def existing(self, call: Call, words: list[str]) -> Iterator[Read]:
        """A missing file is left to the program to report, so that absent never reads as hidden.
        In a folder or a checkout that only the running shell will know, the name has to decide."""
        is_lost = "$" in self.folder(call) or not self.rules.on_disk
        for read in self.expand(call, words):
            if is_lost or "$" in read.name or "`" in read.name:
                for path in (read.path, self.from_root(read.name)):
                    if self.rules.denial(self.rules.absolute(path)):
                        yield Read(read.name, path, call)
            elif os.path.isfile(read.path):
                yield from [read] * (not read.path.startswith("/dev/fd/"))
            elif self.switches and self.rules.denial(self.rules.absolute(read.path)):
                yield read
            elif self.edits and (it := self.rules.denial(self.rules.absolute(read.path))):
                yield from [read] * it.is_users  # such as the backup that `sed -i.bak` makes
            elif os.path.isfile(twin := self.twin(self.rules.absolute(read.path))):
                yield Read(read.name, twin, call)

    @cached_property
    def edits(self) -> bool:
        return any(Arguments(it).edits_in_place() for it in self.calls())

    @cached_property
    def new_worktrees(self) -> list[tuple[str, str]]:
        """The folders that the command may add as worktrees, each with its repository."""
        found = []
        for call in (it for it in self.calls() if it.program == "git" and "worktree" in it.words):
            folder = self.folder(call)
            for word in call.words[call.words.index("worktree") + 2 :]:
                root = self.rules.absolute(os.path.join(folder, resolve(word, "")))
                if not os.path.exists(root):
                    found.append((root, self.rules.repository(folder)))
        return found

    def twin(self, path: str) -> str:
        """For a file of such a worktree, the same file of its repository."""
        for root, repository in self.new_worktrees:
            if path.startswith(f"{root}/"):
                return repository + path.removeprefix(root)
        return ""

    def from_root(self, name: str) -> str:
        """With the project for an unknown start, as in `$(git rev-parse --show-toplevel)/a/b`."""
        return os.path.join(self.rules.project, re.split(r"(?:[)`}]|\$\w+)/", name)[-1])

    def from_git(self, call: Call, after: list[Call]) -> Iterator[Read]:
        arguments, folder = Arguments(call), self.git_folder(call)
        piped = any(later.program not in ("head", "cat") for later in after)
        for name, from_root in arguments.git_files(piped):
            start = self.rules.repository(folder) if from_root else folder
            path = os.path.join(start, name)
            is_object = ":" in " ".join(arguments.operands) and not os.path.isdir(path)
            if is_object or os.path.isfile(path) or self.rules.denial(self.rules.absolute(path)):
                yield Read(name, path, call, [call, *after] if is_object and after else [])


def is_traced(call: Call, after: list[Call]) -> bool:
    """Whether the guard will see whose each line of this call's output is."""
    arguments = Arguments(call)
    if call.program in GREPS or arguments.git_action() == "grep":
        return arguments.names_hits() and all(Arguments(it).keeps_names() for it in after)
    keeps_headers = all(it.words[:1] in (["head"], ["less"]) or it.words == ["cat"] for it in after)
    if call.program == "diff":
        return keeps_headers and not arguments.has(*ODD_DIFFS)
    return keeps_headers and arguments.git_names_files()


def resolve(word: str, folder: str) -> str:
    """With `~` and the environment's variables filled in."""
    for spelling in ("$PWD", "${PWD}", "$(pwd)"):
        word = word.replace(spelling, folder)
    try:
        return os.path.expanduser(os.path.expandvars(word))
    except ValueError:  # not a possible name
        return word
