"""One command, and everything that decides how its output is treated."""

from __future__ import annotations

import os

TYPE_CHECKING = False  # importing typing would slow every command
if TYPE_CHECKING:
    from collections.abc import Sequence

    from shellwrap.config.settings import Config
    from shellwrap.store.memory import Memory

DEFAULT_CAP = 30_000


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


class Request:
    def __init__(
        self,
        command: str,
        config: Config,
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
        self.profile = profile
        self.full = full or os.environ.get("SHELLWRAP", "").lower() == "off"
        self.secrets = secrets  # masked on top of those that the policy finds
        self.store = store  # False for a replay: the text is the same, and nothing is written
