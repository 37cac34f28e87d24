"""What changes from one run to the next without meaning anything."""

from shellwrap import lazy

# With or without a date. A pattern that starts with a plain class is searched for much faster.
TIME = r"\d\d(?:\d\d[-/]\d\d[-/]\d\d[T ]\d\d)?:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
VOLATILE = lazy.pattern(
    r"(?=[\da-f=])(?:"  # most characters start none of these, and are passed over at once
    rf"{TIME}|0x[0-9a-fA-F]{{6,}}|\b(?=\d*[a-f])[0-9a-f]{{8}}[0-9a-f-]*\b"
    r"|\b\d+(?:\.\d+)? ?(?:[mµn]?s|sec\w*)\b|==\d+==)"
    r"|(?<=') \(\d{3,}\)|(?<=duration_ms):? [\d.]+|(?<=/tmp/)[^\s/]+(?:/pytest-\d+)?"
)
# In a comparison, a time or a digest is the value at stake.
COMPARISON = lazy.pattern(
    r"[aA]ssert|[eE]xpect|\b(?:want|got|[aA]ctual|Received|left|right)\b|^E  |^\s*[-+] "
)
INCIDENTAL = lazy.pattern(
    rf"^\W?{TIME}|(?<= at )0x\w+| [(\[][\d.]+ ?m?s[)\]]$|(?<= in )[\d.]+ ?m?s\b"
    r"|(?<=/tmp/)[^\s/]+(?:/pytest-\d+)?"
)
# Where a process and its objects happened to live, which no reader can act on.
ADDRESS = lazy.pattern(r"(?<=\w at )0x[0-9a-fA-F]{6,}(?=>)|(?<=/pytest-)\d+(?=/)|(?m:^==\d+==)")


def without_addresses(text: str) -> str:
    return ADDRESS.sub("", text)


def steady(text: str) -> str:
    """The text without times, durations, addresses and ids: enough to know a failure again, but
    not to say that its text is unchanged."""
    return "\n".join(map(steady_line, text.split("\n")))


def steady_line(line: str) -> str:
    return (INCIDENTAL if COMPARISON.search(line) else VOLATILE).sub("", line)
