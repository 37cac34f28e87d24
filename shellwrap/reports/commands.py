"""Name a command line by what it does, so that like commands add up."""

from __future__ import annotations

import re
from functools import lru_cache

from shellwrap.shell.parse import parse

SET_UP = {"cd", "pushd", "export", "set", "source", ".", "echo", "printf", "sleep", "mkdir", "pwd"}
READERS = {"cat", "sed", "nl", "head", "tail", "bat"}
SEARCHERS = {"rg", "grep", "egrep", "ag", "find", "fd", "ls", "tree", "git grep", "git ls-files"}
# Words after which the next word still belongs to the name: `git diff`, `npm run build`.
OPENERS = {
    *("git", "gh", "go", "cargo", "docker", "compose", "kubectl", "helm", "terraform", "dotnet"),
    *("npm", "npx", "pnpm", "yarn", "bun", "bunx", "deno", "node", "bundle", "mvn", "gradle"),
    *("python", "python3", "pip", "uv", "uvx", "poetry", "apt", "apt-get", "brew", "sh", "bash"),
    *("make", "just", "mise", "run", "exec", "-m", "shellwrap"),
}
NAME_PART = re.compile(r"-m|[\w./][\w./:@-]{0,39}")
MAX_PARSED = 4000  # characters; a long line is mostly a here-document


def family(command: str) -> str:
    return (families(command[:MAX_PARSED]) or ("(shell)",))[0]


def kind(command: str) -> str:
    """`read` or `search` if the command line does nothing but look things up, else `shell`."""
    names = set(families(command[:MAX_PARSED]))
    if not names or names - READERS - SEARCHERS:
        return "shell"
    return "search" if names & SEARCHERS else "read"


@lru_cache(maxsize=4096)
def families(command: str) -> tuple[str, ...]:
    """The name of each pipeline, less those that only prepare for the others."""
    calls = [pipeline.calls[0] for pipeline in parse(command) if pipeline.calls]
    names = [name([call.program, *call.words[1:9]]) for call in calls if call.words]
    return tuple([name for name in names if name not in SET_UP] or names)


def name(words: list[str]) -> str:
    while words[0] == "git" and words[1:] and words[1].startswith("-"):
        del words[1 : 3 if words[1] in ("-C", "-c") else 2]
    size = 1
    while size < len(words) and words[size - 1] in OPENERS and NAME_PART.fullmatch(words[size]):
        size += 1
    return " ".join(words[:size])
