"""Search all of a reader's earlier results, under today's read policy.

A client's transcript may hold text that never passed through us, so every result is guarded
before it is shown or matched for good. Only those with a likely hit pay for that.
"""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from shellwrap.config import settings
from shellwrap.engine import recall
from shellwrap.engine.intake import Intake
from shellwrap.policy.check import check
from shellwrap.policy.guard import Guard
from shellwrap.policy.rules import Rules
from shellwrap.policy.survey import Survey
from shellwrap.request import PROGRAM, Reader, Request
from shellwrap.shell.parse import parse
from shellwrap.store import ledger, runs
from shellwrap.store.journal import Result
from shellwrap.tokens import estimate

RUN_ID = re.compile(rf"{PROGRAM} recall (\d{{{runs.ID_DIGITS}}})\b")
LABEL = 80  # characters of a command or path
ALL = [(1, recall.ENDLESS)]


class Source:
    """A result or a stored run, as a heading names it."""

    def __init__(self, label: str, run_id: str = "", text: bytes = b"") -> None:
        self.label, self.run_id, self.text = label, run_id, text

    def heading(self, program: str) -> bytes:
        """A result of several lines is stored now, so that the lines around a hit can be had."""
        if b"\n" in self.text.strip():
            try:
                self.run_id = runs.save(self.text, [])
            except OSError:
                pass
        place = f" [{program} recall {self.run_id}]" if self.run_id else ""
        return f"[{self.label}]{place}\n".encode(errors="replace")


Hit = tuple[Source, bytes]


class Search:
    def __init__(self, pattern: str, ours: Iterable[Result], theirs: Iterable[Result]) -> None:
        """`ours` come from the journal. `theirs`, from a transcript, repeat many of those."""
        self.pattern, self.find = pattern, recall.searcher(pattern)
        self.ours, self.theirs = ours, theirs
        self.rules_in = cache(lambda cwd: Rules(settings.load(cwd), cwd))
        self.searched: set[str] = set()  # runs
        self.given: set[tuple[str, bytes]] = set()  # lines, each with its subject or its kind

    def hits(self, lines: str | None) -> Iterator[tuple[int, Hit]]:
        """`lines` counts the hits."""
        first, last = recall.parse_range(lines)
        found = (
            hit
            for results, is_copy in ((self.ours, False), (self.theirs, True))
            for result in results
            for hit in self.in_result(result, is_copy)
        )
        return islice(enumerate(found, 1), first - 1, last)

    def in_result(self, result: Result, is_copy: bool) -> Iterator[Hit]:
        """A line that a run and its shortened text share, or that a re-run repeats, comes once."""
        text = result.text.encode(errors="replace")
        names = [result.subject, *([result.kind] if is_copy else [])]

        def is_new(line: bytes) -> bool:
            return not any((name, line.strip()) in self.given for name in names)

        ids = [it for it in dict.fromkeys(RUN_ID.findall(result.text)) if it not in self.searched]
        likely = [line for line in io.BytesIO(text) if self.find(line) >= 0 and is_new(line)]
        if not (ids or likely) or is_recall(result):
            return
        self.searched.update(ids)
        stored = {it: path for it in ids if (path := runs.find(it)) and self.has_hit(path)}
        if not (stored or likely) or not (guard := self.guard_for(result)):
            return
        if result.kind == "shell":  # terminal codes could disguise a secret
            intake = Intake(Request(result.subject, guard.survey.rules.config), guard)
            text = intake.feed(text) + intake.close()
        else:
            text = guarded(guard, text)
        label = label_of(result, guard)
        parts = [(Source(label, it), self.in_run(path, guard)) for it, path in stored.items()]
        parts.append((Source(label, text=text), recall.numbered(io.BytesIO(text), ALL, 0)))
        for source, pieces in parts:
            shown = []
            for number, at, piece in pieces:
                if self.find(piece) >= 0 and is_new(piece):
                    shown.append(piece)
                    yield source, next(recall.matching([(number, at, piece)], self.find))[2]
            self.note(shown, result, is_copy)
        self.note(likely, result, is_copy)

    def note(self, lines: list[bytes], result: Result, is_copy: bool) -> None:
        names = [result.subject, *([] if is_copy else [result.kind])]
        self.given.update((name, line.strip()) for name in names for line in lines)

    def has_hit(self, path: str) -> bool:
        return any(recall.matching(recall.pieces(path, ALL, 0), self.find))

    def in_run(self, path: str, guard: Guard) -> Iterator[recall.Piece]:
        """It was guarded as a whole when it was stored."""
        for number, at, piece in recall.pieces(path, ALL, 0):
            if self.find(piece) >= 0:
                yield number, at, guarded(guard, piece)

    def guard_for(self, result: Result) -> Guard | None:
        """None if the call would be refused now."""
        cwd = result.cwd if os.path.isdir(result.cwd) else settings.working_directory()
        rules = self.rules_in(cwd)
        rules.new_files = None  # one command's redirects must not allow another's read
        if result.kind == "shell":
            survey = Survey(result.subject, rules)
            return None if check(survey) else Guard(survey)
        path = os.path.join(cwd, result.subject)
        is_file = result.kind == "read" or os.path.isfile(path)
        if is_file and rules.verdict(path).forbidden:
            return None
        return Guard(Survey("", rules, is_search=result.kind == "search", path=path * is_file))


def guarded(guard: Guard, text: bytes) -> bytes:
    return guard.feed(text) + guard.flush()


def label_of(result: Result, guard: Guard) -> str:
    is_shell = result.kind == "shell"
    subject = result.subject.removeprefix(settings.working_directory() + "/")
    label = guard.masked_command() if is_shell else guard.mask(f"{result.kind} {subject}")
    label = " ".join(label.split()) or result.kind
    return label if len(label) <= LABEL else f"{label[: LABEL // 2]}…{label[-LABEL // 2 :]}"


def is_recall(result: Result) -> bool:
    """What a recall gave is found where it came from."""
    if result.kind != "shell" or f"{PROGRAM} recall" not in result.subject:
        return False
    calls = [call for pipeline in parse(result.subject) for call in pipeline.calls[:1]]
    return all(call.program == "cd" or "recall" in call.words[1:4] for call in calls)


def page(search: Search, lines: str | None, reader: Reader) -> bytes:
    def pieces() -> Iterator[recall.Piece]:
        latest = None
        for count, (source, line) in search.hits(lines):
            yield count, 0, line if source is latest else source.heading(reader.program) + line
            latest = source

    _, end = recall.parse_range(lines)
    sheet = recall.Sheet(
        f"{reader.program} recall", end, search.pattern, reader.cap, reader.line_cap
    )
    text = sheet.fill(pieces(), []) or b"[no earlier result has such a line]\n"
    ledger.record(ledger.Entry("recall", "", reader=reader.name, shown=estimate(text)))
    return text


def stream(search: Search, lines: str | None) -> Iterator[bytes]:
    ledger.record(ledger.Entry("recall", ""))
    return (line for _, (_, line) in search.hits(lines))
