"""Split a command line roughly, with no grammar and no import."""

SYNTAX = frozenset("\"'\\`$;&|()<>{}#!\n")
SEPARATE = {ord(mark): " " for mark in ";&|()<>`"} | dict.fromkeys(map(ord, "\"'\\"))
END_COMMAND = str.maketrans(";&|()", "\n" * 5)
LEADERS = ("", "!", "{", "}", "if", "then", "else", "elif", "fi", "do", "done", "shellwrap")
MAX_SCANNED = 2_000  # characters
MAX_EXPANSIONS = 256  # words that one word's braces or variables may become


def words(command: str) -> list[str]:
    """Every word that the command could hold, in order. Quoted text is split too."""
    return command.replace("\\\n", "").translate(SEPARATE).split()


def programs_run(command: str) -> list[str]:
    """The first word of each simple command, outside quotes and comments."""
    if len(command) > MAX_SCANNED:
        return ["sh"]
    bare: list[str] = []
    quote = ""
    for letter in command.replace("\\\n", "").replace("\\\\", "_").replace("\\;", "_"):
        is_escaped = bare[-1:] == ["\\"] and quote != "'"
        if letter == "#" and not quote and "".join(bare[-1:]) in ("", " ", "\n"):
            quote = "\n"
        elif letter in (quote or "'\"") and not is_escaped:
            quote = "" if quote else letter
        bare.append(letter if letter == "\\" or not (quote or is_escaped) else "_")
    parts = "".join(bare).replace(">&", ">").replace("&>", ">").translate(END_COMMAND).split("\n")
    starts = ([word for word in part.split() if word.strip("_") not in LEADERS] for part in parts)
    return [start[0].rpartition("/")[2] for start in starts if start]


def is_plain(command: str) -> bool:
    """Whether splitting at spaces is all that a shell would do, globs aside."""
    return SYNTAX.isdisjoint(command)


def has_wildcard(word: str) -> bool:
    return "*" in word or "?" in word or "[" in word


def expand_braces(word: str) -> list[str]:
    """`a.{x,y}` as `a.x` and `a.y`."""
    done: list[str] = []
    pending = [word]
    while pending and len(done) + len(pending) <= MAX_EXPANSIONS:
        text = pending.pop()
        end = text.find("}", max(text.find(","), 0))
        start = text.rfind("{", 0, max(end, 0))
        choices = text[start + 1 : end].split(",")
        if start < 0 or len(choices) < 2:
            done.append(text)
        else:
            pending += [text[:start] + choice + text[end + 1 :] for choice in reversed(choices)]
    return [word] if pending else done
