"""Name a command line by what it does, so that like commands add up."""

from __future__ import annotations

import re
from functools import lru_cache

from shellwrap.shell import intent
from shellwrap.shell.parse import parse

SET_UP = intent.SILENT | {"pushd", "pwd", "echo", "printf"}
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
    first, *others = families(command[:MAX_PARSED]) or ["(shell)"]
    return f"{first}; …" if others else first


def kind(command: str) -> str:
    """`read` or `search` if the command line does nothing but look things up, else `shell`."""
    kinds = {step.kind for step in intent.steps(command[:MAX_PARSED])} - {intent.Kind.ECHO}
    if not kinds or kinds - {intent.Kind.READ, intent.Kind.SEARCH, intent.Kind.LIST}:
        return "shell"
    return "read" if kinds == {intent.Kind.READ} else "search"


@lru_cache(maxsize=4096)
def families(command: str) -> tuple[str, ...]:
    """The distinct names of the pipelines, less those that only prepare for the others."""
    calls = [pipeline.calls[0] for pipeline in parse(command) if pipeline.calls]
    names = [name([call.program, *call.words[1:9]]) for call in calls if call.words]
    return tuple(dict.fromkeys([name for name in names if name not in SET_UP] or names))


def name(words: list[str]) -> str:
    if words[0] == "git":
        words = ["git", intent.git_verb(words[1:])]
    size = 1
    while size < len(words) and words[size - 1] in OPENERS and NAME_PART.fullmatch(words[size]):
        size += 1
    return " ".join(words[:size])
