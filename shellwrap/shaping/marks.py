"""Tell what a line is from conventions that many tools share."""

from __future__ import annotations

import re
from enum import Enum

from shellwrap.shaping.volatile import TIME


class Mark(Enum):
    BLANK = "blank line or ruler"
    PASS = "passing test"
    PROGRESS = "progress"
    LIBRARY = "library frame"
    FRAME = "place in the project"
    SOURCE = "source excerpt"
    POINTED = "source line at fault"
    NOTE = "note on a diagnostic"
    VERDICT = "verdict"
    TITLE = "failed test"
    ERROR = "error"
    TROUBLE = "mentions a failure"
    FINDING = "diagnostic"
    WARNING = "warning"
    PLAIN = "text"


LONGEST = 400  # characters of a line that patterns see, which bounds their time

# What CI systems, containers and task runners put before each line of another tool.
PREFIX = re.compile(
    rf"(?:(?:[^\t]+\t[^\t]+\t)?\ufeff?\[?{TIME}\]? ?|#\d+ (?:\d+\.\d+ ?)?"
    r"|[a-zA-Z][\w.-]*[-_]\d+ +\| ?|remote: ?|[│╷╵] ?(?![ │]*[├└]))+"
)
PLACE = re.compile(
    r"(?<![\w./@~+-])([\w./@~+-]*[\w-]\.[a-zA-Z]\w{0,9}|[\w./-]*[A-Z][a-z]+file)"
    r"(?::\[?|\(|\"?,? line )(\d+)(?:[:,]\d+)?"
)
LIBRARY = re.compile(
    r"node_modules/|-packages/|/lib/python\d|<frozen |\bnode:[a-z_]+[/:]|\(internal/|/rustc/"
    r"|\.cargo/registry|/usr/(?:local/)?(?:include|lib|go|share)\b|/pkg/mod/|/gems/|vendor/"
    r"|/src/(?:runtime|testing|reflect)/|\blib(?:c|asan|pthread)[.-]|\.\./(?:sysdeps|csu)/"
    r"|(?:at|^) *(?:java|javax|jdk|sun|scala|kotlin|System|org\.(?:junit|apache|gradle|spring\w+))\."
    r"|\((?:<anonymous>|native|index \d+)\)|java\.base/|\b(?:std|core)::(?:panic|rt|sys)"
)
FRAME = re.compile(
    r"\s*(?:at \S.*(?:\d|\))(?: \{| ~?\[.*\])?$|File \".*\", line \d|from \S+:\d|#\d+ +\S.*[:+]\w"
    r"|(?:at|by) 0x|(?:-->|❯|# |[┌╭]─) ?(?:\S+ )?\S+:\d+|\S+:\d+:? ?in \S|\[C\]: in |\d+: +0x\w+ - |In file included from"
    r"|(?:async |new )?[\w.$<>/ ]+ ?\(\S+:\d+(?::\d+)?\)$|\S+[./]\S*:\d+(?::\d+)?:?(?: \+0x\w+)? ?$"
    r"|\.\.\. \d+ (?:more|common frames))"
)
SOURCE = re.compile(r"\s*(?:\d+ *[|│╵]|[|│╵](?: |$)|[\s^~|]+$)")
POINTED = re.compile(r"\s*> *\d+ *[|│]|>   |\s*Failure/Error: ")
NOTE = re.compile(r"(?:\S+:\d+:(?:\d+:)? *|\s*=? ?)(?:note|help|hint): ")
PASS = re.compile(
    r"[\s│├└─|+'-]*(?:[✓✔√] |\(pass\) |\(skip\) |PASS(?:ED)?:? |SKIP:? |ok \d+ |\[ +OK +\]|\[ RUN +\]"
    r"|=== (?:RUN|PAUSE|CONT|NAME) |# Subtest: |\[gw\d+\].* PASSED |Start +\d+: |\? .*no test files)"
    r"|.*(?: (?:PASSED|SKIPPED|XFAIL)(?: \(.*\))?(?: +\[ *\d+%\])?|\.\. ?(?:ok|OK|ignored|skipped.*)"
    r"| ✔| \[OK\]|\.\. +Passed .*| OK +[\d.]+s| s = \.)\s*$|(?:\S+ )?[.s]{3,} *(?:\[ *\d+%\])?$"
    r"|\S+ [.s]+ +\[ *\d+%\]$"
)
PROGRESS = re.compile(
    r"\s*(?:\[INFO\] |\[[ \d%/]+\] )?(?:Download(?:ing|ed)|Collecting|Compiling|Fetching|Unpacking"
    r"|Using cached|Requirement already|Preparing|Selecting previously|Get:\d|Hit:\d|Processing "
    r"|Building (?:C|CXX) |(?:Receiving|Resolving|Counting|Compressing|Enumerating|Writing) \w+:"
    r"|Installing \S+ \(?v?\d|Reading \w+ \w+\.\.\.|\(Reading database|DONE [\d.]+s)"
    r"|.*(?:[━█#=]{8}.*\d(?:%| ?[kMG]i?B)|\d%\|)"
)
COUNT = (
    r"(?:tests?|specs?|examples?|suites?|files?|checks?|problems?|issues?|errors?|warnings?|runs?"
    r"|failures?|offenses?|vulnerabilit\w+|pass(?:ed|ing)?|fail(?:ed|ing)?|skipped|deselected)"
)
VERDICT = re.compile(
    rf"(?:.*(?:[,:|;(=\[]|\b(?:Found|Ran|Tests?|Files|with|generated|added|to))|[\s✖✘×#]*) *"
    rf"\d+%? {COUNT}\b(?![./-]\w)|\W*(?:tests|pass|fail) \d+$|\W*Tests(?: run)?: \d|Files=\d"
    r"|\W*(?:\w+\] )?BUILD [A-Z]+\b|(?:OK|FAILED|FAIL|PASS)(?: \(.*\))?$|(?:ok  |FAIL)\t\S+|Result: "
    r"|\s*(?:Successfully (?:installed|built|tagged)|Finished |Success: |All \w+ passed|Plan: \d)"
    r"|.*\b(?:[bB]uilt in \d|compiled successfully|\d+ newly installed|added \d+ packages)"
)
TITLE = re.compile(
    r"_+ .*[^\W_].* _+$|-{4} \S.* -{4}$|\s*\d+\) \S|\s*\d+\)$|\s*not ok\b"
    r"|[\s│├└─|+'-]*(?:[●✕✗✘✖×❌]+ (?!\[(?:ERROR|WARN))|\(fail\) |\[ +FAILED +\]|FAIL(?:ED)?:? +\S)"
    r"|ERROR:? \S+(?: \(\S+\)|::\S)|(?:Failure|Error):$|\[gw\d+\].* (?:FAILED|ERROR) |rspec \./"
    r"|.*(?: (?:FAILED|ERROR)(?: +\[ *\d+%\])?|\.\. FAIL|<<< (?:FAILURE|ERROR)!|\*\*\* FAILED \*\*\*)$"
    r"|.* (?:✘|\[X\]) |.*\*\*\*(?:Failed|Exception)"
)
ERROR = re.compile(
    r"E {2,}|E: |Traceback \(|\s*Caused by|.*(?:\b(?i:error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?(?::(?!:)|\])"
    r"|\b(?:ERROR|FATAL|CRITICAL|PANIC|SEVERE|FAILURE|CONFLICT|ERR!)(?![\w/])|^npm error"
    r"|(?:Error|Exception|Failure|Fault)(?: \[\w+\])?(?::(?!:)|$| in | at )|\d +(?:error|✖) "
    r"|(?:level|severity)\W{1,4}(?:error|fatal|crit)|panicked at|\*\*\* |\*\* \(|Segmentation fault"
    r"|undefined reference|command not found|No such file or|Permission denied|core dumped"
    r"|[aA]ssertion.* failed|exit(?:ed)? (?:with )?(?:code|status)?:? ?[1-9])"
)
# Matched in lower case. A word inside a name or a path, such as test_error.py, says nothing.
TROUBLE = re.compile(
    r"(?<![\w/.=-])(?<!\b0 )(?<!\bno )(?:errors?|fail(?:s|ed|ure|ures|ing)?|fatal|exception|cannot"
    r"|can't|could ?n[o']t|unable to|not (?:found|meet|reached|available|installed|defined)|denied"
    r"|refused|rejected|timed out|invalid|unexpected|undefined|unresolved|unhandled|abort(?:ed|ing)"
    r"|killed|crash\w*|missing|conflict\w*|unhealthy|expected|mismatch|no such|does not exist"
    r"|fehler|erreur|errore|erro|ошибка|错误|エラー|오류)(?![\w/-]|\.\w|\"?[:=] ?(?:0\b|null|none|false))"
)
WARNING = re.compile(r"(?<![\w/.-])(?:\w*warn(?:ing|ung)?|deprecat\w+)(?![\w/-]|\.\w)|⚠|^w: ")
FINDING = re.compile(
    r"\s*\S+[./]\S*(?::\d+|\(\d+,\d+\))\S* +\S|\s+\d+:\d+ +\S|[A-Z]{1,4}\d{3,4} \S|\s*\^[-^~]* \w"
)
READY = re.compile(
    r"\b(?:ready|listening|serving|started|running (?:on|at)|watching|waiting for|press \w|compiled)\b"
    r"|localhost:\d|\d\.\d+:\d|\bport \d"
)
ALARM = re.compile(r"(?:error|exception|\bfatal|\bpanic|\btraceback|\bfail(?:ed|ure)?)\b(?![/_-])")
WORD = re.compile(r"\w")


def mark(body: str) -> Mark:
    """`body` is a line without its prefix, at most LONGEST characters."""
    if not WORD.search(body):
        return Mark.SOURCE if "^" in body else Mark.PASS if PASS.match(body) else Mark.BLANK
    if POINTED.match(body):
        return Mark.POINTED
    if SOURCE.match(body):
        return Mark.SOURCE
    if FRAME.match(body):
        return Mark.LIBRARY if LIBRARY.search(body) else Mark.FRAME
    if NOTE.match(body):
        return Mark.LIBRARY if LIBRARY.search(body.partition(" ")[0]) else Mark.NOTE
    located = FINDING.match(body)
    if PASS.match(body) and not body.lstrip().startswith("✓ built"):
        return Mark.PASS
    if not located and VERDICT.match(body) and not body.startswith("E "):
        return Mark.VERDICT
    if TITLE.match(body):
        return Mark.TITLE
    lower = body.lower()
    warning, error = WARNING.search(lower), ERROR.match(body)
    if error and not (warning and warning.end() < error.end() - 12):
        return Mark.ERROR
    if warning:
        return Mark.WARNING
    if located:
        return Mark.LIBRARY if LIBRARY.search(located[0]) else Mark.FINDING
    if TROUBLE.search(lower):
        return Mark.TROUBLE
    return Mark.PROGRESS if PROGRESS.match(body) else Mark.PLAIN


def shorten(text: str) -> str:
    """The two ends of a long line, where tools put its status."""
    return text if len(text) <= LONGEST else text[: LONGEST - 80] + text[-80:]


def focus(text: str) -> int:
    """Where a long line speaks of trouble, or 0."""
    found = TROUBLE.search(text[:200_000].lower())
    return found.start() if found else 0
