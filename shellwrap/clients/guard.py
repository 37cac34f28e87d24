"""The read policy, applied to a client's own tools."""

from __future__ import annotations

import os

from shellwrap.config import settings
from shellwrap.engine.reading import cap
from shellwrap.engine.reading.read import about, read
from shellwrap.engine.record import record
from shellwrap.errors import REFUSED, ShellwrapError
from shellwrap.policy import files, wording
from shellwrap.policy.guard import filter_search, masker_for
from shellwrap.policy.masker import MASK_START, Masker
from shellwrap.policy.rules import Rules
from shellwrap.policy.survey import Survey
from shellwrap.request import Reader, Request

ANSWER_CAP = 9_000  # characters; clients cut a longer answer from a hook
# The clients show these to the model themselves, and no range of lines could.
MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".ipynb", ".mp3", ".wav", ".mp4")


class ToolGuard:
    """For one call of a tool on `name`, a file or a folder."""

    def __init__(self, client: str, cwd: str, name: str) -> None:
        self.cwd = cwd
        self.name = name
        self.path = os.path.join(cwd, os.path.expanduser(name))
        self.fault = ""
        self.masker: Masker | None = None
        try:
            config = settings.load(cwd)
        except ShellwrapError as error:
            self.fault, config = f"[shellwrap: {error}]", settings.Config(project=cwd)
        self.rules = Rules(config, cwd)
        reader = Reader(client=client, cap=ANSWER_CAP)
        self.request = Request("", config, reader, cwd=cwd, full=settings.is_shaping_off())

    def answer(self, whole: bool, ranges: str) -> str:
        """What to say instead of running the tool, if anything. `ranges` names its arguments."""
        if self.fault and not self.is_settings():
            return self.fault  # the rules that the broken file holds are unknown
        if not os.path.isfile(self.path):
            return ""
        verdict = self.rules.verdict(self.path)
        if verdict.forbidden:
            command = self.masked(about(self.path, self.request, self.cwd).command)
            record(self.request, command, REFUSED, 0, is_refusal=True)
            return self.masked(wording.refusal(verdict, self.name))
        is_oversized = cap.is_oversized_file(self.path, self.request.config)
        if whole and is_oversized and self.has_outline() and not self.request.full:
            outline = read(self.name, self.request).text
            return f"[Too large to read whole. To read a range, give {ranges}.]\n{outline}"
        return ""

    def answer_to_write(self, text: str, others: list[str]) -> str:
        """Why the tool must not write `text` to its file, or to the `others` that a patch names."""
        paths = [self.path, *(os.path.join(self.cwd, name) for name in others)]
        if self.rules.allowances:
            from shellwrap.policy import created  # noqa: PLC0415 - seldom needed

            if new := [self.rules.real(path) for path in paths if not os.path.lexists(path)]:
                created.note(self.rules.project, new)
        if MASK_START not in text:
            return ""
        from shellwrap.policy import writeback  # noqa: PLC0415 - seldom needed

        return writeback.refusal(text, paths, self.rules)

    def answer_to_command(self, command: str) -> str:
        """For a launch in which the client's shell is not ours."""
        if MASK_START not in command:
            return ""
        from shellwrap.policy import writeback  # noqa: PLC0415 - seldom needed

        return writeback.of_command(Survey(command, self.rules), ())

    def echo_of_write(self, text: str) -> str:
        """A client shows the lines around an edit."""
        verdict = self.rules.verdict(self.path)
        if not (verdict.forbidden and os.path.isfile(self.path) and "\n" in text.strip()):
            return self.masked(text)
        note = wording.hidden_note(verdict, self.name)
        return self.masked(text.strip().partition("\n")[0]) + f"\n{note}"

    def is_settings(self) -> bool:
        is_users = os.path.realpath(self.path) == os.path.realpath(settings.user_file())
        return is_users or os.path.basename(self.path) == settings.REPOSITORY_FILE

    def has_outline(self) -> bool:
        is_media = self.path.lower().endswith(MEDIA) or b"\0" in files.start(self.path, 8000)
        return not is_media and os.access(self.path, os.R_OK)

    def masked(self, text: str) -> str:
        self.masker = self.masker or masker_for(self.request.config, self.cwd, path=self.path)
        return self.masker.mask_text(text)

    def prefixed_hits(self, text: str) -> str:
        """Filter a search whose lines each start with their file."""
        shown = filter_search(text + "\n", self.request.config, self.cwd)
        return self.masked(shown.removesuffix("\n"))

    def grouped_hits(self, text: str, before: str, after: str, hit: str) -> str:
        """Filter a search that names each file once, between `before` and `after`.

        The lines of its hits start with `hit`."""
        folder = self.path if os.path.isdir(self.path) else os.path.dirname(self.path)
        shown, hiding = [], False
        for line in text.split("\n"):
            if line.startswith(before) and line.endswith(after) and not line.startswith(hit):
                name = line.removeprefix(before).removesuffix(after)
                verdict = self.rules.verdict(os.path.join(folder, name))
                if hiding := verdict.forbidden:
                    line = wording.hidden_note(verdict, name).rstrip("\n")
            elif hiding and line.startswith(hit):
                continue
            shown.append(line)
        return self.masked("\n".join(shown))
