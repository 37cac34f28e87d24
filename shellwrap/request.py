"""One command, and everything that decides how its output is treated."""

from __future__ import annotations

import zlib

from shellwrap.config import settings

TYPE_CHECKING = False  # importing typing would slow every command
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from shellwrap.store.memory import Memory

PROGRAM = "shellwrap"
SHORT = 1_000  # bytes; shorter output is never cut
DEFAULT_CAP = 30_000
COUNT_BYTES = ("codex", "opencode")  # other clients count characters, as JavaScript does
SHOW_IMAGES = ("claude",)
PREVIEW = {"claude": 2048}  # all that the model gets of a successful output past the cap


class Reader:
    """Who reads the output, as far as their client's route can tell."""

    def __init__(
        self,
        *,
        client: str = "",
        cap: int = DEFAULT_CAP,
        failure_cap: int | None = None,
        line_cap: int | None = None,
        memory: Memory | None = None,
        name: str = "",
        hides_exit_code: bool = False,
        may_parse: bool = False,
    ) -> None:
        self.client = client
        self.cap = cap  # characters that the client passes on uncut
        self.failure_cap = failure_cap or cap  # the same, after a status other than 0
        self.line_cap = line_cap
        self.memory = memory  # what this reader has been shown; None unless that is certain
        self.name = name  # whose steps and retries are counted; empty if unknown
        self.hides_exit_code = hides_exit_code
        self.may_parse = may_parse  # a script may parse it: shorten only tests, builds, installs
        self.takes_events = False  # each line of standard output is one, and can't wait
        self.is_agent = False  # known to be one, so a terminal does not mean a person
        self.program = PROGRAM  # as the reader must type it: a path if we are not on their PATH
        self.collects_in: Callable[[str], bool] | None = None  # the client's own output files

    def cap_after(self, exit_code: int | None) -> int:
        return self.failure_cap if exit_code else self.cap

    def is_image(self, start: bytes) -> bool:
        """Whether the client shows a line that starts so as an image, if it is all the output."""
        kind, found, _ = start[:100].lstrip().lower().partition(b";base64,")
        return self.client in SHOW_IMAGES and bool(found) and kind.startswith(b"data:image/")

    def size_of(self, data: bytes) -> int:
        """In the unit of the cap."""
        if data.isascii():
            return len(data)
        text = data.decode(errors="replace")
        if self.client in COUNT_BYTES:
            return len(text.encode())
        return len(text.encode("utf-16-le")) // 2

    def view_of(self, start: bytes, size: int, exit_code: int) -> bytes:
        """What the client would pass on of `size` unshaped bytes that begin with `start`."""
        is_previewed = size > self.cap and not exit_code and self.client in PREVIEW
        seen = start[: PREVIEW[self.client] if is_previewed else self.cap_after(exit_code)]
        return b"\n".join(seen.split(b"\n")[: self.line_cap]) if self.line_cap else seen


class Request:
    def __init__(
        self,
        command: str,
        config: settings.Config,
        reader: Reader | None = None,
        *,
        cwd: str | None = None,
        budget: int | None = None,
        profile: str | None = None,
        full: bool = False,
        secrets: Sequence[str] = (),
        store: bool = True,
    ) -> None:
        self.command = command  # the agent's own command line, without a client's wrapper
        self.config = config
        self.reader = reader or Reader()
        self.cwd = cwd  # None for saved output: none of the command's files is then opened
        self.budget = budget
        self.profile = profile and profile.lower()
        self.full = full
        self.is_rendered = False  # the output is already ours, and its CRs and codes are text
        self.secrets = secrets  # masked on top of those that the policy finds
        self.store = store  # False for a replay: the text is the same, and nothing is written

    @property
    def checksum(self) -> int:
        """Equal for a re-run. In another folder, the same words are another command."""
        text = f"{self.cwd or self.config.project}\0{self.command}"
        return zlib.crc32(text.encode(errors="surrogateescape"))


def request_for(command: str, reader: Reader) -> Request:
    cwd = settings.working_directory()
    return Request(command, settings.load(cwd), reader, cwd=cwd, full=settings.is_shaping_off())


class Shaped:
    """What the agent is shown, markers and footer included."""

    def __init__(self, data: bytes, exit_code: int) -> None:
        self.data = data
        self.exit_code = exit_code

    @property
    def text(self) -> str:
        return self.data.decode(errors="replace")

    def __repr__(self) -> str:
        return f"Shaped(data={self.data!r}, exit_code={self.exit_code})"
