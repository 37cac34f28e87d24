"""Split a command line roughly, with no grammar and no import."""

SYNTAX = frozenset("\"'\\`$;&|()<>{}#!\n")
SEPARATE = {ord(mark): " " for mark in ";&|()<>`"} | dict.fromkeys(map(ord, "\"'\\"))
END_COMMAND = str.maketrans(";&|()", "\n" * 5)
LEADERS = ("!", "{", "}", "if", "then", "else", "elif", "fi", "do", "done", "shellwrap")
MESSAGE = "$(cat <<'EOF'\n)"  # what is left of the usual way to pass a commit's text
MAX_SCANNED = 4_000  # characters
MAX_EXPANSIONS = 256  # words that one word's braces or variables may become


def words(command: str) -> list[str]:
    """Every word that the command could hold, in order. Quoted text is split too."""
    return command.replace("\\\n", "").translate(SEPARATE).split()


def script_words(text: str) -> set[str]:
    """Those of a script in any language, where a path may also follow `,` or `=`."""
    return set(words(text.replace(",", " ").replace("=", " ")))


def without_heredocs(command: str) -> str:
    """Without the text of the heredocs whose delimiter is quoted, in which nothing is expanded."""
    kept, delimiter = [], ""
    for line in command.split("\n"):
        if delimiter:
            delimiter = "" if line.lstrip("\t") == delimiter else delimiter
            continue
        kept.append(line)
        before, _, after = line.partition("<<")
        after = after.lstrip("- ")
        if after[:1] in ("'", '"') and not before.count("'") % 2:
            delimiter = after[1:].partition(after[0])[0]
    return command if delimiter else "\n".join(kept)


def simple_commands(command: str) -> list[list[str]] | None:
    """The words of each, with `_` for quoted text other than a variable's `$`.

    None if it is too long to scan quickly, or if a command hides within quotes."""
    command = without_heredocs(command).replace("\\\n", "").replace("\\\\", "_")
    command = command.replace(MESSAGE, "_")
    if len(command) > MAX_SCANNED:
        return None
    bare, quote, last = [], "", " "
    for letter in command:
        is_escaped, is_live = last == "\\" and quote != "'", quote in ("", '"')
        if is_live and not is_escaped and (letter == "`" or quote + last + letter == '"$('):
            return None
        if quote + last == '"$' and (letter.isalnum() or letter in "_{@"):
            bare.append("$")
        if letter == "#" and not quote and last.isspace():
            quote = "\n"
        elif letter in (quote or "'\"") and not is_escaped:
            quote = "" if quote else letter
        bare.append("_" if is_escaped or quote or letter in "'\"" else letter)
        last = "_" if is_escaped else letter
    parts = "".join(bare).replace(">&", ">").replace("&>", ">").translate(END_COMMAND).split("\n")
    found = ([word for word in part.split() if word not in LEADERS] for part in parts)
    return [step for step in found if "".join(step).strip("_")]


def without_loop_variables(command: str) -> str:
    """With `_` for each word that is just a `for` loop's variable, whose values the loop spells."""
    found = words(command)
    triples = zip(found, found[1:], found[2:], strict=False)
    for name in [name for before, name, after in triples if (before, after) == ("for", "in")]:
        is_assigned = any(name + sign in command for sign in ("=", "+=", "["))
        if found.count(name) == 1 and not is_assigned:
            for spelling in (f' "${name}"', f" ${name}"):
                for end in " ;|&\n":
                    command = command.replace(spelling + end, " _" + end)
    return command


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
