"""Which files a command may touch, guessed generously from its words alone.

Most commands touch nothing that the policy cares about, and are spared the shell grammar."""

from __future__ import annotations

import os

from shellwrap.config.settings import REPOSITORY_FILE
from shellwrap.policy import files
from shellwrap.policy.index import Index
from shellwrap.policy.rules import Rules
from shellwrap.shell.programs import BRINGERS, GREPS, INTERPRETERS, LOOKERS, PRINTERS, SOMETIMES
from shellwrap.shell.words import (
    has_wildcard,
    simple_commands,
    without_heredocs,
    without_loop_variables,
    words,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.policy.kernel import Confinement
    from shellwrap.policy.values import Secret

MAX_FOLDERS = 8  # besides the working directory
MAX_WORDS = 2_000  # looked up on disk
READERS = PRINTERS | SOMETIMES | {"find", "for", "ls"}  # words after which operands may be read
RUNNERS = ("bash", "sh", "zsh", "dash", "ksh", "eval")  # that take quoted text as a command
ADDERS = BRINGERS | {"pull", "clone", "worktree", "submodule", "apply", "am", "mv"}  # of git
CUTTERS = frozenset(["cut", "awk", "sed"])
NAME_LOSERS = CUTTERS | {"uniq", "nl", "cat", "--no-filename", "--json", "--heading", "--pretty"}
PATH_MARKS = str.maketrans("=:,@", "    ")
NAME_MARKS = str.maketrans("${}[]=:,.#%/^!+-", " " * 16)
SHORT_OUTPUT = 4_000  # bytes in which a look for denied names costs less than loading a module


class Survey:
    def __init__(
        self, command: str, rules: Rules, *, is_search: bool = False, path: str = ""
    ) -> None:
        """Whatever made it, the output is a search's with `is_search`, and a file's with `path`."""
        self.command = command
        self.rules = rules
        self.words = words(command)
        self.programs = {word.rpartition("/")[2] for word in self.words}
        self.searches = is_search or bool(self.programs & GREPS)
        self.pieces = " ".join(self.words).translate(PATH_MARKS).split()  # of `--file=a`, `HEAD:a`
        self.steps = simple_commands(command) if self.programs.isdisjoint(RUNNERS) else None
        self.unsure = self.hides_names()  # `files` may lack some
        self.folders = self.entered()  # where the command may run, latest first
        self.files: dict[str, int] = {}  # the size of each that it may name
        self.named_folders: list[str] = []
        if self.rules.on_disk:
            self.look_up(command, path)
        self.suspects = [path for path in self.files if self.is_suspect(path)]
        self.indexed: Index | None = None
        self.old_secrets: list[Secret] = []  # from git's history, once the check has looked
        self.confinement: Confinement | None = None  # likewise
        self.feeds_program = False  # which must get no mask, though it loses forbidden lines
        unheard = command.replace("> /dev/null", "").replace(">/dev/null", "")
        self.writes = ">" in unheard.replace(">&", "") or "tee" in self.programs
        self.only_reads = self.shows_only_files() if command else bool(is_search or path)

    def shows_only_files(self) -> bool:
        """Whether it can print nothing but the names and the text of the files that it reads."""
        if not self.steps or any("$" in word for step in self.steps for word in step):
            return False
        shows_variables = "environ" in self.command.lower() or "env" in self.words
        looks = all(step[0].rpartition("/")[2] in LOOKERS for step in self.steps)
        return looks and not (shows_variables or (self.writes and self.suspects))

    def hides_names(self) -> bool:
        """Whether variables, braces or escapes may make file names that the words don't show."""
        is_text = self.programs.isdisjoint(RUNNERS)
        command = without_heredocs(self.command) if is_text else self.command
        feeds = "xargs" in self.programs or "<" in command.replace("<<", "")
        steps = self.steps
        if steps is not None and "for" in self.words:
            steps = simple_commands(without_loop_variables(self.command))
        for step in [words(command)] if steps is None else steps:
            starts = (n for n, word in enumerate(step) if word.rpartition("/")[2] in READERS)
            operands = step if feeds else step[next(starts, len(step)) :]
            for before, word in zip(["", *operands], operands, strict=False):
                is_open = "$" in word or "\\_" in word or ("{" in word and "," in word)
                if is_open and not (before in (">", ">>") or word.startswith(">")):
                    return True
        return self.steps is None and ("\\ " in command or "`" in command)

    def git_steps(self) -> list[list[str]]:
        if "git" not in self.programs:
            return []
        steps = [self.words] if self.steps is None else self.steps
        return [step for step in steps if any(it.rpartition("/")[2] == "git" for it in step)]

    def index(self) -> Index:
        self.indexed = self.indexed or Index(self.rules, self.rules.config.is_cached)
        return self.indexed

    def may_add_files(self) -> bool:
        return not self.only_reads or any(ADDERS.intersection(it) for it in self.git_steps())

    def has_users_rules(self) -> bool:
        """Whether allow or deny is set here, or may be in a folder below."""
        for path in self.index().paths:
            if path.endswith(REPOSITORY_FILE):
                self.rules.visit(path)
        return self.rules.is_set

    def names(self) -> set[str]:
        """The words that may be keys, as in `${KEY:0:8}` or `os.environ["KEY"]`."""
        return set(" ".join(self.words).translate(NAME_MARKS).split())

    def sourced(self) -> list[str]:
        """The files, denied ones aside, that it may read into the shell."""
        pairs = zip(self.words, self.words[1:], strict=False)
        names = [with_home(word) for before, word in pairs if before in ("source", ".")]
        paths = [os.path.join(folder, name) for name in names for folder in self.folders]
        paths = [path for path in paths if path in self.files and path not in self.suspects]
        return [path for path in paths if not path.endswith("/activate")]

    def scripts(self) -> list[str]:
        """The files that it may run as such."""
        starters = (*RUNNERS, *INTERPRETERS, "source", ".")
        steps = [self.words] if self.steps is None else self.steps
        names = [step[step[0].rpartition("/")[2] in starters :][:1] for step in steps if step]
        paths = [
            os.path.join(at, it[0].removeprefix("./")) for it in names if it for at in self.folders
        ]
        return [path for path in paths if path in self.files]

    def sweeps_namelessly(self) -> bool:
        """Whether the command may print many files without saying whose each line is."""
        programs = self.programs
        no_names = self.has_flag("I" if "rg" in programs else "h")
        no_names |= bool(programs & NAME_LOSERS) or ("rg" in programs and self.has_flag("p"))
        searches = "rg" in programs or (bool(programs & GREPS) and self.has_flag("rR"))
        collects = not programs.isdisjoint(("xargs", "-exec", "-execdir"))
        searches |= {"git", "grep"} <= programs
        filters_diff = "git" in programs and bool(programs & {"show", "diff", "-p"})
        collects |= filters_diff and "|" in self.command
        lists = bool(programs & {"find", "fd", "ls-files", "ls-tree", "--files", "archive"})
        prints = bool(programs & {"cat", "nl", "tar", "read"})
        return collects or (lists and prints) or (searches and no_names)

    def cuts_at_equals(self) -> bool:
        """Whether it may print the value of `KEY=value` alone, as `cut -d= -f2` does."""
        after = (self.words[n + 1 : n + 4] for n, it in enumerate(self.words) if it in CUTTERS)
        return any("=" in word for options in after for word in options)

    def may_print_any_path(self) -> bool:
        """Whether a forbidden file may go by a name that no rule mentions."""
        inside = any(self.rules.may_deny(os.path.join(folder, "_")) for folder in self.folders)
        follows_links = self.searches and (self.has_flag("RS") or "--follow" in self.words)
        return bool(self.rules.allowances or inside or self.suspects or follows_links)

    def may_show_forbidden(self, output: bytes) -> bool:
        if len(output) > SHORT_OUTPUT or self.rules.mentioned(output.decode(errors="replace")):
            return True
        return bool(output) and self.may_print_any_path()

    def has_flag(self, letters: str) -> bool:
        """Whether a word such as `-rn` holds one of the letters."""
        flags = [word for word in self.words if word.startswith("-") and word[1:2] != "-"]
        return any(letter in flag for flag in flags for letter in letters)

    def spells_denied(self) -> bool:
        """Whether a word may be a denied path, be there such a file or not."""
        return self.rules.mentioned(" ".join(self.pieces)) and any(
            self.rules.may_deny(self.rules.absolute(os.path.join(folder, with_home(piece))))
            for piece in {piece.replace("*", "") for piece in self.pieces}
            if self.rules.mentioned(piece)
            for folder in [*self.folders, self.rules.project]
        )

    def entered(self) -> list[str]:
        folders = [self.rules.cwd]
        for before, word in zip(self.words, self.words[1:], strict=False):
            if before in ("cd", "pushd", "-C"):
                paths = [os.path.join(start, with_home(word)) for start in folders]
                found = [path for path in paths if not self.rules.on_disk or os.path.isdir(path)]
                self.unsure |= before != "-C" and (not found or len(folders) == MAX_FOLDERS)
                if found and len(folders) < MAX_FOLDERS:
                    folders.insert(0, self.rules.spellings(found[0])[-1])
        return list(dict.fromkeys(folders))

    def look_up(self, command: str, given: str) -> None:
        quoted = command.split('"')[1::2] + command.split("'")[1::2]
        names = list(dict.fromkeys(filter(None, [given, *self.words, *self.pieces, *quoted])))
        self.unsure |= len(names) > MAX_WORDS
        globs = self.steps is None or any(has_wildcard(it) for step in self.steps for it in step)
        for folder in self.folders:
            for name in names[:MAX_WORDS]:
                path = os.path.join(folder, with_home(name).removeprefix("./"))
                for match in (
                    [path, *self.matches(path)] if globs and has_wildcard(name) else [path]
                ):
                    if not (status := files.status(match)):
                        continue
                    if os.path.isdir(match):
                        self.named_folders.append(match)
                    else:
                        self.files[match] = status.st_size

    def matches(self, pattern: str) -> list[str]:
        """The files that start and end as a glob does."""
        folder, name = os.path.split(pattern)
        parts = name.replace("?", "*").replace("[", "*").replace("]", "*").split("*")
        found = [
            os.path.join(folder, entry)
            for entry in files.names_in(folder)
            if entry.startswith(parts[0]) and entry.endswith(parts[-1])
            if name.startswith(".") or not entry.startswith(".") or "dotglob" in self.words
        ]
        in_pattern = has_wildcard(folder) and os.path.isdir(os.path.dirname(folder.split("*")[0]))
        self.unsure |= in_pattern or len(self.files) + len(found) > MAX_WORDS
        return found[: max(MAX_WORDS - len(self.files), 0)]

    def is_suspect(self, path: str) -> bool:
        """Whether a deny rule may apply."""
        return any(map(self.rules.may_deny, self.rules.spellings(path))) or (
            files.is_private_key(path)
        )


def with_home(word: str) -> str:
    for prefix in ("~", "$HOME", "${HOME}"):
        if word == prefix or word.startswith(prefix + "/"):
            return os.path.expanduser("~") + word[len(prefix) :]
    return word
