"""Hide the lines that a search or a diff attributes to a forbidden file."""

from __future__ import annotations

import os

from shellwrap.formats.diff import header_paths
from shellwrap.policy import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.policy.diffs import HiddenDiff
    from shellwrap.policy.rules import Verdict
    from shellwrap.policy.survey import Survey

HEAD = 4096  # bytes of a line that decide whose it is
MAX_REMEMBERED = 20_000  # verdicts
MAX_TEXT = 1024**2  # bytes of a file
MOVES = (b"rename from ", b"rename to ", b"copy from ", b"copy to ")


def paths_in_header(line: bytes) -> list[bytes]:
    """Also where git is set to print other prefixes than `a/` and `b/`, or none."""
    if line.startswith(MOVES):
        return header_paths(b"diff --cc " + line.split(b" ", 2)[2])
    names = header_paths(line)
    rests = {name.partition(b"/")[2] for name in names}
    return [*names, *rests] if len(set(names)) == 2 and len(rests) == 1 else names


class Attribution:
    """A line's start passes at once, and its rest is stopped as soon as it is seen to be hidden."""

    def __init__(self, survey: Survey, is_asked: bool, started: int) -> None:
        """Unless a search or diff `is_asked` for, only a file that exists can have a diff.
        The command has `started` at that time, in nanoseconds."""
        self.is_asked, self.started = is_asked, started
        self.survey = survey
        self.rules = survey.rules
        self.searches = survey.searches or (self.rules.is_set and self.rules.on_disk)
        self.has_only_hits = survey.searches and survey.only_reads and "echo" not in survey.programs
        self.texts: dict[str, bytes] = {}
        self.checked: Verdict | None = None  # the file that the line above has spoken of
        self.at_revision = any("grep" in step for step in survey.git_steps())
        self.every_line = survey.may_print_any_path()
        self.verdicts: dict[tuple[bytes, bool], Verdict | None] = {}
        self.section: HiddenDiff | None = None  # the diff of a forbidden file that we are in
        self.noted = b""
        self.line = b""  # the start of the unfinished line
        self.sent = 0  # how much of it has gone out
        self.rest = ""  # the fate of its remainder, once judged: pass or drop

    def feed(self, data: bytes) -> bytes:
        shown = []
        start = data.find(b"\n") + 1 if self.line or self.rest else 0
        end = data.rfind(b"\n") + 1
        if start:
            shown.append(self.piece(data[:start]))
        block = data[start:end]
        if self.section or self.checked or self.may_hide_lines(block):
            block = b"".join([self.judge(line + b"\n") for line in block.split(b"\n")[:-1]])
        return b"".join([*shown, block, self.piece(data[end:])])

    def flush(self) -> bytes:
        return self.settle() if self.sent < len(self.line) else b""

    def may_hide_lines(self, block: bytes) -> bool:
        if self.at_revision or b"diff -" in block or b"--- " in block or b"+++ " in block:
            return self.may_hide(block)
        if not self.searches:
            return False
        return self.may_hide(b"\n".join({line.partition(b":")[0] for line in block.split(b"\n")}))

    def may_hide(self, data: bytes) -> bool:
        return self.every_line or self.rules.mentioned(data.decode(errors="replace"))

    def piece(self, data: bytes) -> bytes:
        """Part of one line."""
        shown = data if self.rest == "pass" else b""
        if data and not self.rest:
            self.line += data
            if data.endswith(b"\n") or len(self.line) >= HEAD:
                shown = self.settle()
            elif not (self.section or self.hit(self.line)):
                shown, self.sent = self.line[self.sent :], len(self.line)
        if data.endswith(b"\n"):
            self.rest = ""
        return shown

    def settle(self) -> bytes:
        line, sent = self.line, self.sent
        self.line, self.sent = b"", 0
        shown = self.judge(line)
        self.rest = "pass" if shown.startswith(line) else "drop"
        return shown[sent:] if shown.startswith(line[:sent]) else b"\n" + shown

    def judge(self, line: bytes) -> bytes:
        """What to show for a line."""
        if self.section:
            if (shown := self.section.judge(line)) is not None:
                return shown
            self.section = None
        above, self.checked = self.checked, None
        if above and line[:1] == b"+" and self.holds(above, line[1:]):  # `git diff --check`
            return self.hide(
                line, os.fsencode(os.path.relpath(above.path, self.rules.cwd)), 1, above
            )
        bare = line[4:HEAD].rstrip() if line.startswith(b"--- ") else b""  # as formatters print it
        for path in paths_in_header(line[:HEAD]) or [bare] * bool(bare and self.locate(bare)):
            if (verdict := self.in_diff(path)) and (self.is_asked or os.path.isfile(verdict.path)):
                from shellwrap.policy.diffs import HiddenDiff  # noqa: PLC0415 - seldom needed

                by_word = any("-words" in word or "word-diff" in word for word in self.survey.words)
                self.section = HiddenDiff(line, path, verdict, by_word)
                return line
        if not (found := self.hit(line)):
            return line
        _, start, verdict = found
        if self.has_only_hits or self.at_revision or self.holds(verdict, line[start:]):
            return self.hide(line, *found)
        self.checked = verdict
        return line

    def holds(self, verdict: Verdict, text: bytes) -> bool:
        """A compiler also starts a line with `path:12:`, but goes on with words of its own."""
        if (path := verdict.path) not in self.texts:
            self.texts = {path: files.start(path, MAX_TEXT)}
        known, text = self.texts[path], text.strip()
        is_unsure = len(known) in (0, MAX_TEXT) or b"\0" in known  # or packed, or in UTF-16
        if self.survey.searches and (is_unsure or files.has_changed(path, self.started)):
            return True
        return bool(text) and text in known

    def hit(self, line: bytes) -> tuple[bytes, int, Verdict] | None:
        """For `path:12:text` and its like: the forbidden file, and where its text starts."""
        head = line[:HEAD]
        if not self.searches:
            return None
        first = head.replace(b"\0", b":").partition(b":")[0]
        for start in (0, len(first) + 1) if self.at_revision else (0,):
            field, colon, _ = head[start:].replace(b"\0", b":").partition(b":")
            if not self.may_hide(field):
                continue
            if colon and field[:1] == b'"' and (names := header_paths(b"diff --cc " + field)):
                verdict = self.forbidden(names[-1], on_disk=not start)  # git quotes unusual names
                if verdict and (text := self.text_start(head, start + len(field))):
                    return names[-1], text, verdict
            ends = [len(field)] if colon else []
            ends += [at for at, byte in enumerate(field[:256]) if byte in b"-=" and at]
            for end in ends:
                name = field[:end]
                is_old = start and b" " not in first and end == len(field)
                is_old = is_old and not self.locate(first)
                if verdict := self.forbidden(name, on_disk=not is_old):
                    if any(self.locate(field[:longer]) for longer in ends if longer > end):
                        continue  # `.env-sample:1:x` is no line of `.env`
                    text = self.text_start(head, start + end)
                    return (name, text, verdict) if text else None
        return self.hit_with_colon(head) if self.may_hide(first) else None

    def hit_with_colon(self, head: bytes) -> tuple[bytes, int, Verdict] | None:
        """A name may hold the separator itself, as in `dump-10:30.txt`."""
        for end in [at for at, byte in enumerate(head[:256]) if byte == ord(":")][1:4]:
            if self.locate(head[:end]) and (verdict := self.forbidden(head[:end], on_disk=True)):
                text = self.text_start(head, end)
                return (head[:end], text, verdict) if text else None
        return None

    def text_start(self, head: bytes, end: int) -> int:
        """Past the separator and line numbers; 0 if the line is a count, a name or an error."""
        separator, rest = head[end : end + 1], head[end + 1 :]
        is_count = rest.strip().isdigit() and (
            self.survey.has_flag("c") or "--count" in self.survey.words
        )
        name = head.rstrip(b"\r\n")
        is_error = rest.startswith(b" line ") and rest[6:7].isdigit()  # the shell's, in `source`
        if is_count or is_error or self.locate(name):
            return 0
        while (number := rest.partition(separator)[0]).isdigit() and len(number) < len(rest):
            rest = rest[len(number) + 1 :]
        return len(head) - len(rest)

    def hide(self, line: bytes, name: bytes, start: int, verdict: Verdict) -> bytes:
        shown = b""
        if has_keys := verdict.kind == "deny" and files.is_dotenv(verdict.path):
            from shellwrap.policy.keyfiles import masked_line  # noqa: PLC0415 - seldom needed

            setting = masked_line(line[start : start + HEAD])
            shown = line[:start] + setting if setting else b""
        if name != self.noted:
            from shellwrap.policy.wording import hidden_note  # noqa: PLC0415 - seldom needed

            self.noted = name
            shown += os.fsencode(hidden_note(verdict, os.fsdecode(name), has_keys))
        return shown

    def locate(self, name: bytes) -> str | None:
        paths = (os.path.join(folder, os.fsdecode(name)) for folder in self.survey.folders)
        return next(filter(os.path.isfile, paths), None) if self.rules.on_disk else None

    def forbidden(self, name: bytes, *, on_disk: bool) -> Verdict | None:
        """With `on_disk`, only a file that exists counts: `process.env: x` names none."""
        if not name or not self.may_hide(name):
            return None
        if (name, on_disk) not in self.verdicts:
            if len(self.verdicts) > MAX_REMEMBERED:
                self.verdicts.clear()
            path = self.locate(name)
            if not (path or (on_disk and (self.rules.on_disk or b" " in name))):
                is_path = b"/" in name or b"." in name
                path = os.path.join(self.survey.folders[0], os.fsdecode(name)) if is_path else None
            verdict = self.rules.verdict(path) if path else None
            self.verdicts[name, on_disk] = verdict if verdict and verdict.forbidden else None
        return self.verdicts[name, on_disk]

    def in_diff(self, name: bytes) -> Verdict | None:
        """A diff's paths start at the repository's root, and its files may be gone."""
        if not self.may_hide(name):
            return None
        from_root = os.path.join(self.rules.repository(self.survey.folders[0]), os.fsdecode(name))
        is_at_root = self.rules.on_disk and os.path.exists(from_root)
        verdict = self.rules.verdict(from_root if is_at_root else self.locate(name) or from_root)
        return verdict if verdict.forbidden else None
