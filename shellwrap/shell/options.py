"""Read the arguments of the calls that agents make often, without loading typer."""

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


def split(
    arguments: list[str], valued: tuple[str, ...], flag: str = "", *, mixed: bool = True
) -> tuple[dict[str, str], list[str]] | None:
    """Options by name, and the other words. Unless `mixed`, the first of those ends the options.
    None for anything unusual, which typer then serves or explains."""
    given: dict[str, str] = {}
    others: list[str] = []
    rest = arguments[::-1]
    while rest and (mixed or not others) and (word := rest.pop()) != "--":
        name, equals, value = word.partition("=")
        if word == "-" or not word.startswith("-"):
            others.append(word)
        elif word == flag:
            given[flag] = ""
        elif name in valued and (equals or rest):
            given[name] = value if equals else rest.pop()
        else:
            return None
    return given, others + rest[::-1]


def parse_run(arguments: list[str]) -> RunOptions | None:
    found = split(arguments, ("--budget", "--profile", "--timeout"), "--full", mixed=False)
    if not found or not found[1]:
        return None
    given, argv = found
    try:
        budget = int(given["--budget"]) if "--budget" in given else None
        timeout = float(given["--timeout"]) if "--timeout" in given else None
    except ValueError:
        return None
    if not all(number is None or number > 0 for number in (budget, timeout)):
        return None
    profile = given.get("--profile", "").lower() or None
    return RunOptions(argv, budget, profile, timeout, "--full" in given)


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
    import shlex  # noqa: PLC0415 - slow to load

    return shlex.join(argv)
