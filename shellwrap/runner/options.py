"""Read the arguments of `shellwrap run` and of the shell forms, without loading typer."""

from __future__ import annotations

SHELL_OPTIONS = (
    *("--login", "--noediting", "--noprofile", "--norc", "--no-rcs", "--posix", "--restricted"),
    "--verbose",
)
SHELL_OPTIONS_WITH_VALUE = ("--init-file", "--rcfile")
UNQUOTED = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"


class RunOptions:
    def __init__(
        self,
        argv: list[str],
        budget: int | None = None,
        profile: str | None = None,
        timeout: float | None = None,
        full: bool = False,
    ) -> None:
        self.argv = argv
        self.budget = budget
        self.profile = profile
        self.timeout = timeout
        self.full = full


def parse_run(arguments: list[str]) -> RunOptions | None:
    """None for anything but a well-formed call, which typer then explains."""
    options = RunOptions(list(arguments))
    rest = options.argv
    try:
        while rest[0].startswith("-") and (word := rest.pop(0)) != "--":
            name, equals, value = word.partition("=")
            if word == "--full":
                options.full = True
                continue
            value = value if equals else rest.pop(0)
            if name == "--budget" and int(value) > 0:
                options.budget = int(value)
            elif name == "--timeout" and float(value) > 0:
                options.timeout = float(value)
            elif name == "--profile":
                options.profile = value.lower()
            else:
                return None
    except (IndexError, ValueError):
        return None
    return options if rest else None


def is_shell_option(word: str) -> bool:
    if word.startswith("--"):
        return word in SHELL_OPTIONS or word in SHELL_OPTIONS_WITH_VALUE
    return word.startswith(("-", "+")) and word != "-h"


def command_string(arguments: list[str]) -> str | None:
    """What a shell given these arguments would run for `-c`: the first word after the options."""
    rest, wanted = arguments[::-1], False
    while rest and rest[-1].startswith(("-", "+")) and (word := rest.pop()) not in ("-", "--"):
        if word.startswith("--"):
            values = int(word in SHELL_OPTIONS_WITH_VALUE)
        else:
            wanted |= "c" in word
            values = word.lower().count("o")
        del rest[max(len(rest) - values, 0) :]
    return rest[-1] if wanted and rest else None


def command_line(argv: list[str]) -> str:
    """The words as a shell would need them typed. shlex, which would load `re`, is seldom due."""
    if all(word and word.strip(UNQUOTED) == "" for word in argv):
        return " ".join(argv)
    import shlex

    return shlex.join(argv)
