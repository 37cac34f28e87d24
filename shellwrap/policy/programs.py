"""The programs that print the files given to them."""

WHOLE_READERS = frozenset(["bat", "batcat", "cat", "less", "more", "nl"])
GREPS = frozenset(["ack", "ag", "egrep", "fgrep", "ggrep", "grep", "rg", "ugrep", "zgrep"])
# Their first operand is a pattern or a script, unless an option gives that.
SCRIPTED = GREPS | {"awk", "gawk", "gsed", "jq", "mawk", "sed", "yq"}
PRINTERS = (
    WHOLE_READERS
    | SCRIPTED
    | {"base32", "base64", "basenc", "hd", "hexdump", "od", "strings", "xxd", "iconv", "dd"}
    | {"head", "tail", "tac", "rev", "cut", "sort", "uniq", "shuf", "paste", "join", "comm"}
    | {"column", "expand", "unexpand", "fmt", "fold", "pr", "tr", "tee", "cmp", "diff", "sdiff"}
    | {"bzcat", "xzcat", "zcat", "envsubst", "pygmentize", "view"}
)
DIFFS = frozenset(["colordiff", "diff", "gh", "git", "glab", "hg", "jj", "svn"])
ECHOES = frozenset(["echo", "printf"])
# These print a file only with certain arguments.
SOMETIMES = frozenset(["cp", "git", "perl", "ruby"])
