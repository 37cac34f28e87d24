"""Make forbidden files unreadable to a command, with Linux's Landlock."""

from __future__ import annotations

import contextlib
import os
import re
import sys
import threading
from collections.abc import Callable, Iterable

from shellwrap.config.settings import ancestors
from shellwrap.errors import ShellwrapError
from shellwrap.policy import files, wording
from shellwrap.policy.rules import Verdict

DENIED = b"Permission denied"
NAME_START = re.compile(r"""[/ '"‘(]""")
NAME_END = re.compile(r"""['"’]?(?: for reading)?(?::? \(?Permission denied.*)?$""")


def version() -> int:
    """Of the kernel's Landlock; 0 if it has none, or a sandbox withholds it."""
    if sys.platform != "linux":
        return 0
    import landlockpy  # noqa: PLC0415 - Linux only

    try:
        return landlockpy.abi_version()
    except OSError:
        return 0


class Confinement:
    """For a sweep by `programs`; without those, for any command under `enforce = "all"`."""

    def __init__(self, forbidden: dict[str, Verdict], programs: list[str]) -> None:
        self.forbidden = forbidden
        self.by_name = {os.path.basename(path): verdict for path, verdict in forbidden.items()}
        self.split = {it for at in set(map(os.path.dirname, forbidden)) for it in ancestors(at)}
        self.is_sweep = bool(programs)
        # An error may follow a file's last line, if that has no end. Older ripgreps give no name.
        speakers = "|".join(map(re.escape, [*programs, "bash", "sh", "zsh"]))
        start = rf"(?:/[\w/]*/)?(?:{speakers}): |^(?=.*\(os error 13\))" if programs else "^"
        self.errors = re.compile(rf"(?m)(?:{start}).*Permission denied.*\n?".encode())
        self.outputs: list[str] = []  # files that the command will make, and then read
        self.made: list[str] = []
        self.unheard: list[Verdict] = []  # files whose errors the command throws away
        self.noted: set[str] = set()

    def run(self, start: Callable[[], object]) -> None:
        """The rules bind one thread and the processes that it starts, so we stay free."""
        failures: list[BaseException] = []

        def confined() -> None:
            try:
                self.restrict()
                start()
            except BaseException as error:
                failures.append(error)

        (thread := threading.Thread(target=confined)).start()
        thread.join()
        if failures:
            raise failures[0]

    def restrict(self) -> None:
        """There is no rule that denies, so all that stands beside a forbidden file is granted."""
        from landlockpy import AccessFS, AccessNet, LandlockError, Ruleset  # noqa: PLC0415 - Linux

        self.make_outputs()
        handled = AccessFS.READ_FILE | AccessFS.REFER
        try:
            with Ruleset(handled_fs=handled, handled_net=AccessNet.NONE) as rules:
                rules.allow_path("/", AccessFS.REFER)  # or no file could move to another folder
                for path in self.siblings():
                    try:
                        rules.allow_path(path, AccessFS.READ_FILE)
                    except LandlockError:
                        raise
                    except OSError:  # it has gone, or can't be reached anyway
                        continue
                rules.restrict()
        except LandlockError as error:
            raise ShellwrapError(f"cannot apply the read policy: {error.strerror}") from None

    def make_outputs(self) -> None:
        """Only a file that exists can be granted. Its time tells whether it was written."""
        for path in self.outputs:
            if os.path.realpath(os.path.dirname(path)) in self.split:
                with contextlib.suppress(OSError), open(path, "xb"):
                    os.utime(path, (0, 0))
                    self.made.append(path)

    def finish(self) -> bytes:
        """Remove the outputs that were never written. Returns the notes for errors that were
        thrown away, since absent must not read as not there."""
        for path in self.made:
            if (status := files.regular(path)) and status.st_mtime == status.st_size == 0:
                os.unlink(path)
        return b"".join(self.once(wording.unreadable_note(it)) for it in self.unheard)

    def siblings(self) -> Iterable[str]:
        """A grant holds for a file under all its names, so hard links get none."""
        linked = {it.st_ino for it in map(files.regular, self.forbidden) if it and it.st_nlink > 1}
        for folder in self.split:
            try:
                with os.scandir(folder) as entries:
                    paths = [
                        it.path for it in entries if not (it.is_symlink() or it.inode() in linked)
                    ]
            except OSError:
                continue
            yield from (it for it in paths if it not in self.forbidden and it not in self.split)

    def explain(self, lines: bytes) -> bytes:
        """A sweep's permission errors become one note for each rule. Others are followed by it."""
        return self.errors.sub(self.note_for, lines) if DENIED in lines else lines

    def note_for(self, error: re.Match[bytes]) -> bytes:
        text = NAME_END.sub("", os.fsdecode(error[0]).rstrip(), count=1)
        last = os.fsdecode(error[0]).rstrip().rstrip("'\"")
        names = [it[found.end() :] for it in (text, last) for found in NAME_START.finditer(it)]
        verdict = next((self.by_name[name] for name in names if name in self.by_name), None)
        if verdict and self.is_sweep:
            return self.once(wording.unreadable_note(verdict))
        if self.is_sweep:
            return error[0]
        note = wording.unreadable_note(verdict) if verdict else wording.NEW_FILE_NOTE
        return error[0] + self.once(note)

    def once(self, note: str) -> bytes:
        is_new = note not in self.noted
        self.noted.add(note)
        return os.fsencode(note) if is_new else b""
