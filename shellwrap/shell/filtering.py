"""Know the plain filters: calls that print the lines that they read, and do nothing else."""

from __future__ import annotations

from shellwrap.shell.operands import Arguments
from shellwrap.shell.programs import having

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.shell.calls import Call

FILTERS = having("passes") | having("searches") | having("queries") | having("filters")
SCRIPTED = ("awk", "perl", "sed")
# With these a program may load or start another.
RUNNING_OPTIONS = ("--pre", "--hostname-bin", "--compress-program", "--pager", "--filter")
SCRIPT_ONLY_OPTIONS = {*(f"-{letter}" for letter in "EFelnpruvz"), "--expression", "--quiet"}

SED_TEXTS = r"s([/|#,])(?:(?:\\.|(?!\1)[^\\])*\1){2}|/(?:\\.|[^/\\])*/"
SED_ACTS = "[wWe]"
AWK_TEXT = r'"(?:\\.|[^"\\])*"'
AWK_ACTS = r"system|getline|@|print(?:[^;{}()]|\((?:[^()]|\([^()]*\))*\))*[>|]"
PERL_FILTERS = r"(?:s/[^/{@]*/[^/{@]*/[gi]*|print (?:if|unless) /[^/{@]*/i?);?"


def is_plain_filter(call: Call) -> bool:
    arguments = Arguments(call)
    if call.program not in FILTERS or not arguments.prints() or arguments.has(*RUNNING_OPTIONS):
        return False
    if arguments.outputs() or any(word.startswith("/dev/fd/") for word in arguments.operands):
        return False
    if call.program in SCRIPTED:
        return arguments.options <= SCRIPT_ONLY_OPTIONS and only_prints(arguments)
    return True


def only_prints(arguments: Arguments) -> bool:
    """Whether a script writes no file and starts no program."""
    import re  # noqa: PLC0415 - slow to load

    scripts = arguments.scripts()
    if arguments.program == "perl":
        return bool(scripts) and all(re.fullmatch(PERL_FILTERS, script) for script in scripts)
    if arguments.program == "sed":
        return not any(re.search(SED_ACTS, re.sub(SED_TEXTS, "", it)) for it in scripts)
    is_given = not arguments.has("-E", "-e", "-l")  # gawk takes a script or a library by these
    return is_given and not any(re.search(AWK_ACTS, re.sub(AWK_TEXT, "", it)) for it in scripts)
