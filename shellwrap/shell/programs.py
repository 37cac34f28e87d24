"""The one table of programs that show files, for the read policy and for shaping alike."""

# prints    what it reads comes out again, in whole or in part
# reads     its output is a file's text, which the agent may edit from
# whole     with no range: all of the file
# ordered   it neither reorders nor changes lines
# passes    as a filter, it leaves the kind of output as it was
# filters   it is a plain filter too, though it changes the kind of output
# scripted  its first operand is a pattern or a script, unless an option gives that
# copies    it puts files' text under other names
# looks     it changes nothing, and prints no file's text
# named     as a filter, it keeps the `path:` before a search's hits
TRAITS = {
    "cat": "prints reads whole ordered passes named",
    "less more nl": "prints reads whole ordered passes",
    "bat": "prints reads whole ordered filters",
    "head tail": "prints reads ordered passes named",
    "sed": "prints reads ordered passes scripted",
    "cut tac": "prints reads passes",
    "zcat bzcat xzcat xxd od hexdump hd pygmentize view": "prints reads",
    "expand unexpand fold pr": "prints reads filters",
    "tee": "prints ordered passes named",
    "sort uniq": "prints passes named",
    "tr column": "prints passes",
    "strings rev shuf paste fmt json.tool": "prints filters",
    "base32 base64 basenc iconv dd join comm envsubst cmp sdiff": "prints",
    "xmllint csvlook csvcut glow": "prints",
    "awk": "prints scripted filters",
    "jq yq xq": "prints scripted queries",
    "grep rg ag ack ugrep": "prints scripted searches named",
    "find fd ls tree du eza": "lists",
    "diff": "prints diffs",
    "gh glab hg jj svn": "diffs",
    "git": "diffs sometimes",  # it prints a file only with certain arguments
    "cp ruby sqlite3 pdftotext": "sometimes",
    "perl": "sometimes filters",
    "echo printf": "echoes",
    "cp mv ln install rsync tar unzip": "copies",
    "cd pushd popd pwd wc stat file test [ true basename dirname realpath xargs": "looks",
}
ALIASES = {
    **{f"g{name}": name for name in ("awk", "cat", "cut", "find", "grep", "head", "sed", "tail")},
    **dict.fromkeys(("egrep", "fgrep", "zgrep"), "grep"),
    **{"batcat": "bat", "colordiff": "diff", "fdfind": "fd", "mawk": "awk", "nawk": "awk"},
}

SCRIPT_OPTIONS = {"-e", "-f", "--regexp", "--file", "--expression", "--from-file"}
GREP_OPTIONS = {"-A", "-B", "-C", "-m", "--include", "--exclude", "--exclude-dir", "--exclude-from"}
GREP_OPTIONS |= {"--context", "--after-context", "--before-context", "--max-count"}
RG_OPTIONS = {"-j", "-d", "-E", "--max-depth", "--type-not", "--sort", "--color", "--replace"}
RG_OPTIONS |= {"--max-columns", "--max-filesize", "--threads", "--encoding", "--type-add"}
RG_OPTIONS |= {"--colors", "--sortr", "--pre", "--engine", "--context-separator"}
RG_OPTIONS |= {"-g", "-t", "-T", "-r", "-M", "--glob", "--iglob", "--type", "--ignore-file"}
# Options whose value is the next word.
VALUED = {
    **dict.fromkeys(("grep", "ag", "ack", "ugrep"), GREP_OPTIONS | SCRIPT_OPTIONS),
    "rg": GREP_OPTIONS | SCRIPT_OPTIONS | RG_OPTIONS,
    "awk": {"-F", "-v", "-f"},
    "cut": {"-d", "-f", "-c", "-b", "--delimiter", "--fields"},
    "uniq": {"-f", "-s", "-w"},
    "sort": {"-o", "-k", "-t", "--output"},
    "sed": SCRIPT_OPTIONS,
    **dict.fromkeys(("jq", "yq", "json.tool"), frozenset(["--indent"])),
    **dict.fromkeys(("perl", "ruby"), frozenset(["-e"])),
    **dict.fromkeys(("head", "tail"), frozenset(["-n", "-c"])),
    "diff": {"-x", "-X", "--exclude", "--label"},
    "git": {"-C", "-c", "-L", "-S", "-G", "-n", "--git-dir", "--work-tree", "--grep"},
}
NAMING_OPTIONS = ("--arg", "--argjson")  # of jq: each takes a name and a value
# How the options start with which git prints a patch.
PATCH_OPTIONS = (
    *("-p", "-u", "-U", "--patch", "--unified", "--stdout", "--word-diff", "--color-words"),
    *("--cc", "--dd", "--remerge-diff"),
)
GREP_SILENT = {"-q", "-c", "-l", "--quiet", "--silent", "--count", "--files"}
GREP_SILENT |= {"--files-with-matches", "--files-without-match"}
# Options with which none of a file's text is printed.
SILENT = {
    **dict.fromkeys(("grep", "ag", "ack", "ugrep"), GREP_SILENT | {"-L"}),
    "rg": GREP_SILENT,
    **dict.fromkeys(("sed", "yq", "perl", "ruby"), frozenset(["-i", "--in-place"])),
    **dict.fromkeys(("sort", "shuf", "iconv", "base64"), frozenset(["-o", "--output"])),
    "diff": {"-q", "--brief"},
    "xmllint": {"--noout", "--output"},
}


def having(trait: str) -> frozenset[str]:
    """Under all of their names."""
    names = " ".join([names for names, traits in TRAITS.items() if trait in traits]).split()
    return frozenset(names + [alias for alias, name in ALIASES.items() if name in names])


PRINTERS, WHOLE_READERS, SOMETIMES = having("prints"), having("whole"), having("sometimes")
GREPS, DIFFS, COPIERS = having("searches"), having("diffs"), having("copies")
LOOKERS = PRINTERS | having("lists") | having("echoes") | having("looks") | {"git"}
SWITCHES = frozenset(["checkout", "switch"])  # with which git puts other files in place
RESTORES = frozenset(["stash", "reset", "restore"])  # the same, also those that HEAD holds
BRINGERS = SWITCHES | RESTORES | {"merge", "rebase", "cherry-pick"}
LINE_READERS = ("read", "mapfile", "readarray")
INTERPRETERS = frozenset(["python", "python3", "node", "perl", "ruby"])
