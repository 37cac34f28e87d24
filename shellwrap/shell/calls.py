"""The programs that a command line runs, seen through launchers such as env and xargs."""

from __future__ import annotations

from shellwrap.shell.programs import ALIASES

# Each launcher's options that take a value.
LAUNCHERS = {
    "builtin": "",
    "busybox": "",
    "command": "",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "ionice": "-c -n",
    "nice": "-n",
    "nohup": "",
    "setsid": "",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -p -C -D -h --user --group",
    "time": "-f -o",
    "timeout": "-k -s --kill-after --signal",
    "xargs": "-a -d -E -I -J -L -n -P -s --max-args --max-procs --delimiter",
}
SHELLS = ("bash", "sh", "zsh", "dash", "ksh")


class Call:
    """One program with its arguments, unquoted. An unresolved `$x` stays as typed."""

    def __init__(self, words: list[str], folder: str = "") -> None:
        start, self.batch = skip_launchers(words)  # batch: the call before it supplies arguments
        self.words = words[start:] or (["echo"] if self.batch else words)
        self.settings = [word for word in words[:start] if is_assignment(word)]
        name = self.words[0].rpartition("/")[2]
        self.program = ALIASES.get(name, name)
        self.folder = folder  # where earlier `cd`s lead, from the working directory
        self.inputs: list[str] = []  # files given with `<`
        self.outputs: list[str] = []  # files given with `>` or `>>`
        self.appends = False
        self.quoted: set[str] = set()  # words whose wildcards the shell leaves alone

    def __repr__(self) -> str:
        return f"Call({self.words})"

    def script(self) -> tuple[str, list[str]] | None:
        """The text that this call hands to a shell, and that script's `$0`, `$1` and so on."""
        if self.program == "eval":
            return " ".join(self.words[1:]), []
        if self.program in SHELLS:
            for index, word in enumerate(self.words):
                if word.startswith("-") and word[1:].isalpha() and "c" in word:
                    rest = self.words[index + 1 :]
                    while rest and rest[0].startswith("-"):
                        del rest[0]
                    return (rest[0], rest[1:]) if rest else None
        return None


class Pipeline:
    """Calls that each feed the next."""

    def __init__(self, calls: list[Call]) -> None:
        self.calls = calls
        self.shown = True  # the last call's output reaches the agent
        self.repeated = any(call.batch for call in calls)  # in a loop, xargs or find -exec
        self.substituted = False  # within `$(...)` or `<(...)`
        self.feeds: Call | None = None  # the call that gets the substitution's output

    def __repr__(self) -> str:
        return f"Pipeline({self.calls}, shown={self.shown}, repeated={self.repeated})"


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


def skip_launchers(words: list[str]) -> tuple[int, bool]:
    """Where the real program starts, and whether xargs runs it."""
    index, batch = 0, False
    while index < len(words):
        name = words[index].rpartition("/")[2]
        if is_assignment(words[index]):
            index += 1
            continue
        if words[index + 1 : index + 3] == ["-m", "json.tool"]:
            return index + 2, batch
        if name not in LAUNCHERS or words[index : index + 2] == ["command", "-v"]:
            break
        batch |= name == "xargs"
        index += 1
        while index < len(words) and words[index].startswith("-"):
            index += 2 if words[index] in LAUNCHERS[name].split() else 1
        index += name == "timeout"  # the duration
    return index, batch
