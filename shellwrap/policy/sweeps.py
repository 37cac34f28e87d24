"""Find the calls that print the text of many files, where no prefix or header says whose."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterator

from shellwrap.policy.reads import ECHOES, Reads, is_traced, resolve
from shellwrap.shell.calls import Call, Pipeline
from shellwrap.shell.operands import Arguments
from shellwrap.shell.programs import GREPS, INTERPRETERS, LINE_READERS, having

LISTERS = {"cat", "realpath", *having("lists"), *GREPS, *ECHOES}
OPEN_PART = re.compile(r"[$`]|\{\}")  # of a word, which only the running shell will know


class Sweep:
    def __init__(
        self,
        calls: list[Call],
        roots: list[str],
        listers: list[list[Call]],
        is_traced: bool = False,
    ) -> None:
        self.calls = calls  # the one that prints, and the filters after it
        self.call = calls[0]
        self.roots = roots
        self.listers = listers  # the pipelines that name its files, unless it finds them itself
        self.is_traced = is_traced  # only git's history is swept although headers tell whose it is


def sweeps_in(reads: Reads) -> Iterator[Sweep]:
    shown = [it for it in reads.pipelines if it.shown]
    for pipeline in dict.fromkeys([*shown, *shown_later(reads)]):
        for call, before, after, _ in reads.printing([pipeline]):
            arguments, calls = Arguments(call), [call, *after]
            traced = pipeline in shown and is_traced(call, after)
            if call.program == "git":
                is_history = arguments.git_action() in ("log", "grep")
                if arguments.git_prints_text() and (is_history or not traced):
                    yield Sweep(calls, [], [], traced)
                elif any(OPEN_PART.match(name) for name, _ in arguments.git_files(piped=False)):
                    yield Sweep(calls, [], [])  # as `git show HEAD:$name`
            elif call.program in ECHOES:
                continue
            elif (listers := listers_of(call, before, reads)) or call.batch:
                roots = batch_roots(call, listers, reads)
                if roots and not (traced and arguments.has("-H", "--with-filename")):
                    yield Sweep(calls, roots, listers)
            elif arguments.is_recursive() and not traced and (arguments.files() or not before):
                yield Sweep(calls, roots_of(call, reads), [])


def shown_later(reads: Reads) -> Iterator[Pipeline]:
    """Those that reach the agent by way of a variable, a one-line script or a file."""
    echoes = [it.calls[0] for it in reads.pipelines if it.shown and it.calls[0].program in ECHOES]
    prints_variable = any("$" in word for call in echoes for word in call.words)
    files_read = set(reads.read_back())
    for it in reads.pipelines:
        if prints_variable and it.calls[-1].program == "read":
            yield Pipeline(it.calls[:-1])
        is_in_variable = prints_variable and it.substituted and not it.feeds
        if is_in_variable or files_read.intersection(reads.outputs(it.calls[-1])):
            yield it
        for index, call in enumerate(it.calls if it.shown else ()):
            if call.program in INTERPRETERS and Arguments(call).has("-c", "-e") and not call.batch:
                yield Pipeline(it.calls[:index])


def listers_of(call: Call, before: list[Call], reads: Reads) -> list[list[Call]]:
    """The pipelines that may print the names of the files that this call reads."""
    if call.batch:
        return [before] if before else []
    if not any("$" in resolve(word, "") or "`" in word for word in Arguments(call).files()):
        return []
    found = [it.calls for it in reads.feeders.get(call, [])]
    for it in reads.pipelines if not found else ():
        first = it.calls[0]
        if it.calls[-1].program in LINE_READERS and (it.calls[1:] or first.inputs):
            found.append(it.calls[:-1] or [Call(["cat", *first.inputs], first.folder)])
        elif it.substituted and not it.feeds:
            found.append(it.calls)
    return [calls for calls in found if is_lister(calls[0])]


def is_lister(call: Call) -> bool:
    is_git = Arguments(call).git_action() in ("ls-files", "ls-tree", "grep", "diff")
    return is_git or call.program in LISTERS


def batch_roots(call: Call, listers: list[list[Call]], reads: Reads) -> list[str]:
    """The folders of the files that a call is given. `src/$name` and `src/{}` keep to one."""
    names = [name for name in Arguments(call).files() if OPEN_PART.search(name)]
    starts = [os.path.dirname(OPEN_PART.split(name)[0]) for name in names]
    if all(starts) and (not call.batch or "{}" in " ".join(call.words)):
        return [read.path for read in reads.expand(call, starts)]
    return [root for it in listers for root in roots_of(it[0], reads)] or [reads.rules.project]


def roots_of(call: Call, reads: Reads) -> list[str]:
    """The folders under which a call finds its files."""
    project = reads.rules.project
    if call.program == "find":
        words = [word for word in call.words[1:] if word not in ("-H", "-L", "-P")]
        names = list(itertools.takewhile(lambda word: word[:1] not in "-(!", words))
    elif Arguments(call).is_recursive():
        names = Arguments(call).files()
    else:
        return [project, reads.folder(call)]
    found = [read.path for read in reads.expand(call, names or ["."])]
    found = [project if "$" in path or "`" in path else path for path in found]
    # An option that we don't know may have taken a value, so that these are no files.
    return list(filter(os.path.exists, found)) or [reads.folder(call)]
