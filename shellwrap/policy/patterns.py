"""One gitignore pattern. pathspec is slow to load, so a literal part of it is tried first."""

from __future__ import annotations

import os

from shellwrap.config.settings import ancestors
from shellwrap.errors import ShellwrapError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

BUILT_IN = "built in"
CLASSES = {
    **{"alnum": "a-zA-Z0-9", "alpha": "a-zA-Z", "digit": "0-9", "xdigit": "0-9a-fA-F"},
    **{"lower": "a-z", "upper": "A-Z", "blank": " \t", "space": " \t", "print": " -~"},
    **{"graph": '"-~!', "punct": '"-.:-@_`{-~!', "cntrl": "\x01-\x1f"},
}
TIME_LIMIT = 0.5  # seconds for one match of a pattern with many wildcards


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def checkout_of(folder: str) -> str:
    """The root of the repository or worktree that holds a folder; empty if none does."""
    return next((at for at in ancestors(folder) if os.path.exists(os.path.join(at, ".git"))), "")


def literal_parts(pattern: str) -> list[str]:
    """The texts between wildcards, which every matching path holds. Some may be empty."""
    before, bracket, after = pattern.partition("[")
    known = before + "*" + after.rpartition("]")[2] if bracket else before
    return known.replace("?", "*").replace("\\", "*").split("*")


def from_base(body: str, base: str) -> str:
    """`../x` as an absolute path, and an absolute path into `base` as one anchored there."""
    if body.startswith("../") and base:
        body = os.path.normpath(os.path.join(base, body)) + "/" * body.endswith("/")
    if body.startswith("/") and len(base) > 1 and "\0" not in body:
        for end in (at for at, sign in enumerate(body[:500] + "/") if sign == "/" and at):
            if os.path.realpath(body[:end]) == base:
                return body[end:] if body[end:].strip("/") else "/**"
    return body


class Pattern:
    def __init__(self, text: str, source: str, base: str, home: str, *, strict: bool = False):
        """Relative to `base`, or with no base a bare name. Outside its base it matches only as an
        absolute path. A `strict` pattern heeds letter case."""
        self.text = text
        self.source = source
        self.strict = strict
        self.is_local = False  # of another folder's file: its faults stop only reads there
        self.roams = False  # the user's own, which holds in every repository
        self.problem = ""  # the fault for which a local pattern matches
        self.lifts = text.startswith("!")
        body = from_base(text.removeprefix("!").strip(), base)
        for name, members in CLASSES.items() if "[:" in body else ():
            body = body.replace(f"[:{name}:]", members)
        self.in_home = body.startswith("~/")
        self.base = home if self.in_home else base
        body = body[1:] if body.startswith(("~/", "./")) else body
        self.body = body if strict else body.lower()
        parts = literal_parts(self.body)
        self.fragment = max("/".join(parts).split("/"), key=len)
        is_anchored = "/" in self.body.rstrip("/") or not self.base
        self.prefix = parts[0].strip("/") if is_anchored else ""
        self.suffix = "" if self.base else parts[-1]
        self.search: Callable[[str], object] | None = None

    def subject(self, path: str) -> str:
        """The part of an absolute path that the pattern applies to; empty if none."""
        if not self.base:
            part = path[path.rfind("/", 0, -1) + 1 :]
        elif within(path, self.base):
            part = path[len(self.base) :]
        elif self.in_home or self.is_local:
            return ""
        elif self.body.startswith("/"):
            part = path
        elif self.roams and self.fragment in path.lower():
            folder = os.path.dirname(path)
            part = path[len(checkout_of(folder) or folder) :]
        else:
            return ""
        return part.lstrip("/") if self.strict else part.lstrip("/").lower()

    def may_match(self, path: str) -> bool:
        subject = self.subject(path)
        fits = subject.startswith(self.prefix) and subject.endswith(self.suffix)
        return bool(subject) and fits and self.fragment in subject

    def matches(self, path: str) -> bool:
        """A folder's path ends with a slash."""
        if not self.may_match(path):
            return False
        try:
            self.search = self.search or self.compile()
            return bool(self.search(self.subject(path)))
        except TimeoutError:
            fault = self.fault("takes too long to match; use fewer wildcards")
        except ShellwrapError as error:
            fault = error
        if not self.is_local:
            raise fault
        self.problem, self.lifts = str(fault), False
        return True

    def compile(self) -> Callable[[str], object]:
        import re  # noqa: PLC0415 - slow to load

        from pathspec import GitIgnoreSpec  # noqa: PLC0415 - slow to load

        try:
            found = GitIgnoreSpec.from_lines([self.body], backend="simple")
        except (ValueError, re.error):
            raise self.fault("is not a gitignore pattern") from None
        if self.body.replace("**", "*").count("*") <= 3:
            return found.match_file
        import regex  # noqa: PLC0415 - its matching can be stopped

        sources = [getattr(pattern, "regex", None) for pattern in found.patterns]
        return lambda subject: any(
            regex.search(source.pattern, subject, timeout=TIME_LIMIT)
            for source in sources
            if source
        )

    def fault(self, problem: str) -> ShellwrapError:
        return ShellwrapError(f"{self.source}: the [read] pattern {self.text!r} {problem}")


def decisive(patterns: list[Pattern], path: str) -> Pattern | None:
    """The last pattern that matches, as in a .gitignore."""
    return next((pattern for pattern in reversed(patterns) if pattern.matches(path)), None)
