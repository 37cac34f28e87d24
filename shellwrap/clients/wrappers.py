"""Recover the agent's command from the script that each client puts around it."""


def quoted_word(text: str) -> str | None:
    """The value of `text` if it is a single shell word. Importing shlex would take 8 ms."""
    parts = []
    at = 0
    while at < len(text):
        char = text[at]
        if char == "'":
            end = text.find("'", at + 1)
            if end < 0:
                return None
            parts.append(text[at + 1 : end])
            at = end + 1
        elif text.startswith('"\'"', at):
            parts.append("'")
            at += 3
        elif char == "\\" and at + 1 < len(text):
            parts.append(text[at + 1])
            at += 2
        elif char in '" \t\n':
            return None
        else:
            parts.append(char)
            at += 1
    return "".join(parts)


def last_word(text: str, lead: str) -> tuple[int, str | None]:
    """Where `lead` is followed by one word that ends the text, and that word, which may itself
    hold `lead`."""
    at = -1
    while (at := text.find(lead, at + 1)) >= 0:
        if (word := quoted_word(text[at + len(lead) :])) is not None:
            return at, word
    return 0, None


def claudes_eval(script: str) -> tuple[int, str | None]:
    """`SETUP && eval 'COMMAND' < /dev/null && pwd -P >| FILE`"""
    body = script.rpartition(" && pwd -P >| ")[0]
    return last_word(body.removesuffix(" < /dev/null"), " && eval ")


def claude(script: str) -> str | None:
    return claudes_eval(script)[1]


def before_claudes_command(script: str, step: str) -> str:
    at, _ = claudes_eval(script)
    return f"{script[:at]} && {step}{script[at:]}"


def codex(script: str) -> str | None:
    """A snapshot of the user's shell, then `exec 'SHELL' -c 'COMMAND'`."""
    if not script.startswith("__CODEX_SNAPSHOT_"):
        return None
    return last_word(script.partition("\nexec '")[2].rstrip("\n"), "' -c ")[1]


def gemini(script: str) -> str | None:
    """The command in a subshell, after a trap that lists its background jobs."""
    head, _, rest = script.partition(" EXIT\n")
    command, found, tail = rest.rpartition("\n)\n__code=$?")
    return command if found and "_bgpids_file=" in head and tail.strip() == "exit $__code" else None


def unwrap(script: str) -> str:
    """The agent's own command within any client's wrapper text, or else the text itself."""
    for recover in (codex, gemini, claude):
        if (command := recover(script)) is not None:
            return command
    return script
