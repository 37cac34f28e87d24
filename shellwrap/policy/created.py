"""Keep note of the files that the agent's commands create, which `allow` leaves readable."""

from __future__ import annotations

import os
import time
import zlib

from shellwrap.config.settings import ancestors
from shellwrap.policy import files
from shellwrap.shell.programs import COPIERS, LOOKERS, PRINTERS
from shellwrap.store import folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from shellwrap.policy.survey import Survey
    from shellwrap.shell.calls import Pipeline

LIFE = 24 * 3600  # seconds
MAX_NOTED = 2_000
MAX_WATCHED = 40  # folders
MAX_COMPARED = 64 * 1024  # bytes
# These put no file's text on disk, and print none but as a patch or a search's hits.
QUIET_GIT = (
    *("status", "branch", "log", "ls-files", "rev-parse", "remote", "tag", "describe", "add"),
    *("commit", "diff", "grep", "push", "fetch", "shortlog", "check-ignore"),
)


def name_of(project: str) -> str:
    return f"created-{zlib.crc32(os.fsencode(project)):08x}"


def noted(project: str) -> dict[str, float]:
    """Each file or folder, with the time of its creation."""
    for cache in folder.readable("cache"):
        record = folder.unseal(files.start(os.path.join(cache, name_of(project)), 1024**2))
        if record:
            return {path: at for path, at in record.items() if at > time.time() - LIFE}
    return {}


def note(project: str, new: Iterable[str], spoilt: Iterable[str] = ()) -> None:
    record = noted(project) | dict.fromkeys(new, time.time())
    kept = [(path, at) for path, at in record.items() if path not in spoilt]
    if cache := folder.writable("cache"):
        try:
            path = os.path.join(cache, name_of(project))
            folder.replace(path, folder.seal(dict(kept[-MAX_NOTED:])))
        except OSError:
            pass


def note_output(found: Survey, path: str) -> None:
    """Under the prefix, the shell has opened this file for the command."""
    is_copy = may_copy(found)
    note(found.rules.project, [path] * (files.size(path) == 0), [path] * is_copy)


def may_copy(found: Survey, new: Iterable[str] = ()) -> bool:
    """Whether the text of a forbidden file, other than a `new` one, may flow into what the
    command writes."""
    from shellwrap.policy.reads import Reads  # noqa: PLC0415 - re
    from shellwrap.policy.secrets import TooManyFiles  # noqa: PLC0415
    from shellwrap.policy.sweeps import forbidden_under  # noqa: PLC0415
    from shellwrap.shell.operands import Arguments  # noqa: PLC0415
    from shellwrap.shell.parse import parse_exactly  # noqa: PLC0415 - tree-sitter

    if (pipelines := parse_exactly(found.command)) is None:
        return True
    reads, roots = Reads(pipelines, found.rules), []
    written = reads.written()
    for call in (call for it in pipelines if not only_shows(it) for call in it.calls):
        arguments = Arguments(call)
        if call.program == "git" and (
            arguments.git_action() not in QUIET_GIT or arguments.git_prints_text()
        ):
            return True
        if call.program in COPIERS or (call.program in PRINTERS and arguments.prints()):
            names = arguments.operands if call.program in COPIERS else arguments.files()
            is_open = call.batch or any("$" in name for name in names)
            names = ["."] if is_open or (arguments.is_recursive() and not names) else names
            roots += [read.path for read in reads.expand(call, names + call.inputs)]
    own = set(map(found.rules.real, written))
    own.update(new if found.programs.isdisjoint(COPIERS) else ())  # `mv` leaves no source to see
    roots = [root for root in roots if own.isdisjoint(ancestors(found.rules.real(root)))]
    try:
        return bool(forbidden_under(roots, found.rules))
    except TooManyFiles:
        return True


def only_shows(pipeline: Pipeline) -> bool:
    """Whether all that it reads goes to the agent, and so into no file."""
    from shellwrap.shell.operands import Arguments  # noqa: PLC0415 - seldom needed

    return pipeline.shown and not any(
        it.program not in LOOKERS
        or it.outputs()
        or it.has("--output")
        or (it.program == "git" and it.git_action() not in (*QUIET_GIT, "show"))
        for it in map(Arguments, pipeline.calls)
    )


class Births:
    """A stage that changes no output. It sees what is new, at the end, in the folders at hand."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        rules = survey.rules
        named = [os.path.join(at, it) for at in survey.folders for it in survey.pieces if "/" in it]
        folders = [rules.project, *survey.folders, *survey.named_folders]
        folders += filter(os.path.isdir, map(os.path.dirname, named))
        folders = list(dict.fromkeys(map(rules.real, folders)))[:MAX_WATCHED]
        self.names = {it: set(files.names_in(it)) for it in folders}
        self.forbidden = [path for path in survey.files if rules.verdict(path).forbidden]
        self.copies = bool(self.forbidden and survey.programs & COPIERS) and may_copy(survey)

    def feed(self, data: bytes) -> bytes:
        return data

    def flush(self) -> bytes:
        before, self.names = self.names, {}
        new = [
            os.path.join(at, name)
            for at, names in before.items()
            for name in files.names_in(at)
            if name not in names
        ]
        if new and not self.copies and not may_copy(self.survey, new):
            originals = {files.start(path, MAX_COMPARED) for path in self.forbidden} - {b""}
            new = [path for path in new if files.start(path, MAX_COMPARED) not in originals]
            note(self.survey.rules.project, new)
        return b""
