"""Find the files whose text a parsed command line plainly shows to the agent."""

from __future__ import annotations

import fnmatch
import glob
import itertools
import os
import re
from collections.abc import Iterator

from shellwrap.policy import files
from shellwrap.policy.rules import Rules
from shellwrap.shell.calls import Call, Pipeline
from shellwrap.shell.operands import Arguments
from shellwrap.shell.programs import GREPS, PRINTERS, WHOLE_READERS, having
from shellwrap.shell.words import has_wildcard

MAX_MATCHES = 20_000  # names that the globs and finds of one command are followed to
ECHOES, KEEP_NAMES = having("echoes"), having("named")
SIMPLE_FIND = {"-name", "-iname", "-type", "-maxdepth", "-o", "-print", "-print0"}


class Read:
    def __init__(self, name: str, path: str, call: Call, whole: bool = False) -> None:
        self.name = name  # as the command spells it
        self.path = path
        self.call = call
        self.whole = whole  # all of the file goes straight to the agent


class Reads:
    def __init__(self, pipelines: list[Pipeline], rules: Rules) -> None:
        self.pipelines = pipelines
        self.rules = rules
        self.left = MAX_MATCHES
        programs = {pipeline.calls[0].program for pipeline in pipelines}
        self.makes_folders = not programs <= {"cd", *PRINTERS, *ECHOES}  # else a `cd` may just fail
        self.feeders: dict[Call | None, list[Pipeline]] = {}
        for pipeline in pipelines:
            self.feeders.setdefault(pipeline.feeds, []).append(pipeline)

    def __iter__(self) -> Iterator[Read]:
        for pipeline in self.pipelines:
            if pipeline.shown:
                yield from self.shown_by(pipeline)

    def shown_by(self, pipeline: Pipeline) -> Iterator[Read]:
        """From the last call back, for as long as each passes on what it reads."""
        calls = pipeline.calls
        for index in reversed(range(len(calls))):
            call, arguments = calls[index], Arguments(calls[index])
            after = calls[index + 1 :]
            if call.program == "git":
                yield from self.from_git(call, arguments, after)
            echoes = call.program in ECHOES
            if not (echoes or arguments.prints()):
                return
            feeders = self.feeders.get(call, [])
            if echoes or any(word.startswith("<(") for word in call.words + call.inputs):
                yield from (read for inner in feeders for read in self.shown_by(inner))
                feeders = []
            is_direct = not after and not pipeline.substituted
            listers = [inner.calls for inner in feeders] + ([calls[:index]] if call.batch else [])
            yield from self.from_call(call, arguments, after, listers, is_direct)
            if call.batch != echoes:  # it does not pass on its input
                return

    def from_call(
        self,
        call: Call,
        arguments: Arguments,
        after: list[Call],
        listers: list[list[Call]],
        is_direct: bool,
    ) -> Iterator[Read]:
        if call.program in ECHOES:  # as in `while read line; do echo "$line"; done < file`
            is_line = call.batch or (len(call.words) <= 3 and call.words[-1].startswith("$"))
            yield from self.existing(call, call.inputs if is_line else [])
            return
        found = list(self.existing(call, arguments.files()))
        found += [read for calls in listers for read in self.listed_by(calls)]
        if call.program in GREPS:
            named = len(found) > 1 or listers or arguments.has("-H", "--with-filename")
            if arguments.omits_names() or any(later.program not in KEEP_NAMES for later in after):
                yield from self.swept(call, arguments)
            elif named:
                found = []  # the guard hides those hits, and the others stay
        if not (arguments.files() or call.batch):
            found += self.existing(call, call.inputs)
        for read in found:
            read.whole = is_direct and call.program in WHOLE_READERS
            yield read

    def folder(self, call: Call) -> str:
        folder = os.path.join(self.rules.cwd, resolve(call.folder, self.rules.cwd))
        has_failed = self.rules.on_disk and "$" not in folder and not os.path.isdir(folder)
        return self.rules.cwd if has_failed and not self.makes_folders else folder

    def expand(self, call: Call, words: list[str]) -> Iterator[Read]:
        folder = self.folder(call)
        for word in filter(files.is_name, words):
            name = resolve(word, folder)
            matches = []
            if has_wildcard(name) and word not in call.quoted and files.is_name(folder + name):
                found = glob.iglob(name, root_dir=folder) if name.count("/") < 50 else iter(())
                matches = sorted(itertools.islice(found, max(self.left, 0)))
                self.left -= len(matches)
            for match in matches or [name]:
                yield Read(match, os.path.join(folder, match), call)

    def existing(self, call: Call, words: list[str]) -> Iterator[Read]:
        """A missing file is left to the program to report, so that absent never reads as hidden.
        In a folder that only the running shell will know, the name has to decide."""
        is_lost = "$" in self.folder(call) or not self.rules.on_disk
        for read in self.expand(call, words):
            if is_lost or "$" in read.name or "`" in read.name:
                # What follows an unknown start, as in "$(git rev-parse --show-toplevel)/a/b".
                rest = re.split(r"(?:[)`}]|\$\w+)/", read.name)[-1]
                for path in (read.path, os.path.join(self.rules.project, rest)):
                    if self.rules.denial(self.rules.absolute(path)):
                        yield Read(read.name, path, call)
            elif os.path.isfile(read.path) and not read.path.startswith("/dev/fd/"):
                yield read

    def swept(self, call: Call, arguments: Arguments) -> Iterator[Read]:
        """A search that names no files can't be filtered, so all of its roots must be readable."""
        if arguments.is_recursive():
            is_first = any(pipeline.calls[0] is call for pipeline in self.pipelines)
            for read in self.expand(call, arguments.files() or (["."] if is_first else [])):
                if os.path.isdir(read.path):
                    yield Read(f"all of {read.name} without file names", f"{read.path}/*", call)

    def from_git(self, call: Call, arguments: Arguments, after: list[Call]) -> Iterator[Read]:
        words = call.words
        moves = [word for before, word in itertools.pairwise(words[:3]) if before == "-C"]
        folder = os.path.join(self.folder(call), *(resolve(move, "") for move in moves))
        piped = any(later.program not in ("head", "cat") for later in after)
        for name, from_root in arguments.git_files(piped):
            start = self.rules.repository(folder) if from_root else folder
            path = os.path.join(start, name)
            is_object = ":" in " ".join(arguments.operands) and not os.path.isdir(path)
            if is_object or os.path.isfile(path) or self.rules.denial(self.rules.absolute(path)):
                yield Read(name, path, call)

    def listed_by(self, calls: list[Call]) -> Iterator[Read]:
        """The files whose names these calls print, where that is plain."""
        if not calls or any(later.program not in ("sort", "uniq") for later in calls[1:]):
            return
        call = calls[0]
        if call.program in ("ls", "realpath", *ECHOES):
            yield from self.existing(call, call.words[1:])
        elif call.program == "find" and self.rules.on_disk:
            yield from self.found_by(call)

    def found_by(self, call: Call) -> Iterator[Read]:
        words = list(itertools.takewhile(lambda word: word[:5] != "-exec", call.words[1:]))
        roots = list(itertools.takewhile(lambda word: word[:1] not in "-(!", words))
        if "!" in words or not SIMPLE_FIND.issuperset(w for w in words if w.startswith("-")):
            return
        pairs = list(itertools.pairwise(words))
        names = [value for option, value in pairs if option in ("-name", "-iname")] or ["*"]
        depths = [
            int(n)
            for option, n in pairs
            if option == "-maxdepth" and n[:4].isdecimal() and len(n) < 5
        ]
        for root in self.expand(call, roots or ["."]):
            for path in self.walk(root.path, min(depths, default=files.MAX_DEPTH)):
                if any(fnmatch.fnmatch(os.path.basename(path), name) for name in names):
                    yield Read(root.name + path[len(root.path) :], path, call)

    def walk(self, root: str, depth: int) -> Iterator[str]:
        if os.path.isfile(root):
            yield root
        for folder, folders, names in os.walk(root) if files.is_name(root) else ():
            self.left -= len(names) + 10
            if self.left < 0 or folder[len(root) :].count("/") + 1 >= depth:
                folders.clear()
            folders.sort()
            yield from (os.path.join(folder, name) for name in sorted(names))


def resolve(word: str, folder: str) -> str:
    """With `~` and the environment's variables filled in."""
    for spelling in ("$PWD", "${PWD}", "$(pwd)"):
        word = word.replace(spelling, folder)
    try:
        return os.path.expanduser(os.path.expandvars(word))
    except ValueError:  # not a possible name
        return word
