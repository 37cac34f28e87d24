"""What changes from one run to the next without meaning anything."""

import re
from functools import lru_cache

TIME = r"(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
VOLATILE = re.compile(
    r"(?=[\da-f=])(?:"  # most characters start none of these, and are passed over at once
    rf"{TIME}|0x[0-9a-fA-F]{{6,}}|\b(?=\d*[a-f])[0-9a-f]{{8}}[0-9a-f-]*\b"
    r"|\b\d+(?:\.\d+)? ?(?:[mµn]?s|sec\w*)\b|==\d+==)"
    r"|(?<=') \(\d{3,}\)|(?<=duration_ms):? [\d.]+|(?<=/tmp/)[^\s/]+(?:/pytest-\d+)?"
)
# In a comparison, a time or a digest is the value at stake.
COMPARISON = re.compile(
    r"[aA]ssert|[eE]xpect|\b(?:want|got|[aA]ctual|Received|left|right)\b|^E  |^\s*[-+] "
)
INCIDENTAL = re.compile(
    rf"^\W?{TIME}|(?<= at )0x\w+| [(\[][\d.]+ ?m?s[)\]]$|(?<= in )[\d.]+ ?m?s\b"
    r"|(?<=/tmp/)[^\s/]+(?:/pytest-\d+)?"
)


def steady(text: str) -> str:
    """The text without times, durations, addresses and ids."""
    return "\n".join(map(steady_line, text.split("\n")))


@lru_cache(4096)  # the loop warning, the fold and the memory each ask about every line
def steady_line(line: str) -> str:
    return (INCIDENTAL if COMPARISON.search(line) else VOLATILE).sub("", line)
