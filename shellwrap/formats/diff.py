"""Tell which file a part of a diff belongs to, and where that part ends."""

from __future__ import annotations

GRAPH = b"|*/\\_ "  # what `git log --graph` puts before each line
SIDES = (b"a/", b"b/", b"c/", b"i/", b"o/", b"w/")
HEADERS = (
    *(b"index ", b"new ", b"old mode", b"deleted ", b"similarity ", b"dissimilarity "),
    *(b"rename ", b"copy ", b"Binary files", b"--- ", b"+++ "),
)
# What a line is to a file's diff. An enum would slow the start of every git command.
OUTSIDE, HEADER, HUNK, CHANGE, REMARK = range(5)


def path_of(text: bytes) -> bytes:
    if text.startswith(b'"'):
        text = text.strip(b'"').decode("unicode_escape", "replace").encode("latin-1", "replace")
    return text[2:] if text.startswith(SIDES) else text


def header_paths(line: bytes) -> list[bytes]:
    """The files that a line names as the start of their diff."""
    text = line.lstrip(GRAPH).rstrip(b"\r\n")
    if line.startswith((b"--- ", b"+++ ")):
        name, tab, _ = text[4:].partition(b"\t")
        is_header = tab or name.lstrip(b'"').startswith(SIDES)  # unlike `--- my heading ---`
        names = [name] if is_header else []
    elif text.startswith((b"diff --cc ", b"diff --combined ")):
        names = text.split(b" ", 2)[2:]
    elif text.startswith(b"diff --git "):
        pair = text[11:]
        middle = max(pair.find(b" b/"), pair.find(b' "b/'))
        middle = len(pair) // 2 if middle < 0 else middle
        names = [pair[:middle], pair[middle + 1 :]] if pair[middle : middle + 1] == b" " else []
    elif line.startswith(b"diff -"):
        names = text.split()[-2:]
    else:
        return []
    return [path_of(name) for name in names if name != b"/dev/null"]


def hunk_length(header: bytes) -> int | None:
    """The old and the new lines that `@@ -1,3 +1,4 @@` announces, added up."""
    counts = [side.partition(b",")[2] or b"1" for side in header.split()[1:3]]
    is_plain = header.startswith(b"@@ ") and all(n.isdigit() and len(n) < 12 for n in counts)
    return sum(map(int, counts)) if is_plain else None


class FileDiff:
    """Follows one file's diff from its first line, counting the lines of each hunk."""

    def __init__(self, header: bytes, by_word: bool = False) -> None:
        self.margin = len(header) - len(header.lstrip(GRAPH)) if header[:1] != b"-" else 0
        self.by_word = by_word  # lines have no mark, so only the next header ends them
        self.in_header = True
        self.left: int | None = None  # of the hunk, if its header told

    def lose_count(self) -> None:
        """Some lines were passed over, so only their marks tell where the hunk ends."""
        self.left = None

    def role_of(self, line: bytes) -> int:
        """Give each line in turn, until one is OUTSIDE."""
        text = line[self.margin :]
        if text.startswith((b"diff -", b"commit ")):
            return OUTSIDE
        if self.in_header and text.startswith(HEADERS):
            return HEADER
        if text.startswith(b"@@"):
            self.in_header, self.left = False, None if self.by_word else hunk_length(text)
            return HUNK
        if text.startswith(b"\\"):
            return REMARK
        self.by_word |= text.startswith(b"GIT binary patch")
        if self.left is None and header_paths(line):
            return OUTSIDE
        is_range = text[:1].isdigit() and not text.strip(b"0123456789,acd\r\n")  # `3c3`
        is_marked = text.startswith((b" ", b"+", b"-", b"<", b">", b"!", b"***")) or is_range
        if not (self.by_word or is_marked or (self.left and not text.strip())) or self.left == 0:
            return OUTSIDE
        if self.left:
            self.left = max(self.left - (1 if text.startswith((b"+", b"-")) else 2), 0)
        self.in_header = False
        return CHANGE
