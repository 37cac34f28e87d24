"""Ways of writing a line that many tools share. A single tool's own belong in its profile."""

import re

from shellwrap.shaping.volatile import TIME


def either(*forms: str) -> re.Pattern[str]:
    return re.compile("|".join(forms))


TREE = r"[\s│├└─|+'-]*"
PERCENT = r"(?: +\[ *\d+%\])?"
COUNTED = (
    r"(?:tests?|specs?|examples?|suites?|files?|checks?|problems?|issues?|errors?|warnings?|runs?"
    r"|failures?|offenses?|vulnerabilit\w+|pass(?:ed|ing)?|fail(?:ed|ing)?|skipped|deselected)"
)

# What CI systems, containers and task runners put before each line of another tool.
PREFIX = re.compile(
    rf"(?:(?:[^\t]+\t[^\t]+\t)?\ufeff?\[?{TIME}\]? ?|#\d+ (?:\d+\.\d+ ?)?"
    r"|[a-zA-Z][\w.-]*[-_]\d+ +\| ?|remote: ?|[│╷╵] ?(?![ │]*[├└]))+"
)
PLACE = re.compile(
    r"(?<![\w./@~+-])([\w./@~+-]*[\w-]\.[a-zA-Z]\w{0,9}|[\w./-]*[A-Z][a-z]+file)"
    r"(?::\[?|\(|\"?,? line )(\d+)(?:[:,]\d+)?"
)
LIBRARY = either(
    r"node_modules/|\bnode:[a-z_]+[/:]|\(internal/|\((?:<anonymous>|native|index \d+)\)",
    r"-packages/|/lib/python\d|<frozen |/gems/|vendor/",
    r"/rustc/|\.cargo/registry|\b(?:std|core)::(?:panic|rt|sys)",
    r"\b(?:java|jdk)\.\w+/|/pkg/mod/|/src/(?:runtime|testing|reflect)/",
    r"/usr/(?:local/)?(?:include|lib|go|share)\b|\blib(?:c|asan|pthread)[.-]|/(?:sysdeps|csu)/",
    r"(?:at|^) *(?:javax?|jdk|sun|scala|kotlin|System|org\.(?:junit|apache|gradle|spring\w+))\.",
)
FRAME = either(
    r"\s*at \S.*(?:\d|\))(?: \{| ~?\[.*\])?$",  # at run (a.js:3:7)
    r"\s*File \".*\", line \d",
    r"\s*(?:from \S+:\d|In file included from|\[C\]: in |\S+:\d+:? ?in \S)",
    r"\s*(?:#\d+ +0x|(?:at|by) 0x|\d+: +0x\w+ - )",  # native backtraces
    r"\s*#\d+ +[^\s\d\[].*(?:\.\w+:\d|\(\d+\): )",
    r"\s*(?:-->|[❯›]|# |[┌╭]─) ?(?:\S+ )?\S+:\d+",
    r"\s*(?:async |new )?[\w.$<>/]+ ?\(\S+:\d+(?::\d+)?\)$",  # run(A.java:3)
    r"\s*(?=\S+[./])\S+:\d+(?::\d+)?:?(?: \+0x\w+)? ?$",  # a place and nothing else
    r"\s+[\w./-]+\.\w+ \d+:\d+  ",
    r"\s*\.\.\. \d+ (?:more|common frames)",
)
SOURCE = re.compile(r"\s*(?:\d+ *[|│╵]|[|│╵](?: |$)(?![ │|]*(?:[├└]|[+\']--)))")
NESTED = re.compile(r'\s*\| +(?=File "|[\w.]*(?:Error|Exception)\w*: )')  # exceptions in a group
POINTED = re.compile(r"\s*> *\d+ *[|│]|>   |\s*Failure/Error: ")
NOTE = re.compile(r"(?:\S+:\d+:(?:\d+:)? *|\s*(?:= )?)(?:note|help|hint): ")
PASS = either(
    TREE + r"(?:[✓✔√] (?!built)|\((?:pass|skip)\) |(?:PASS|PASSED|SKIP):? |ok \d+ |\[ +OK +\])",
    r"\s*(?:=== (?:RUN|PAUSE|CONT|NAME) |\[ RUN +\]|# Subtest: |Start +\d+: )",  # a test starts
    r"\[gw\d+\].* PASSED |\? .*no test files",
    rf".* (?:(?:PASSED|SKIPPED|XFAIL)(?: \(.*\))?{PERCENT}|✔|\[OK\]|OK +[\d.]+s|s = \.)$",
    r".*\.\.(?: ?(?:ok|OK|ignored|skipped.*)| +Passed .*)$",  # name ... ok
    rf"(?:\S+ )?[.s]{{3,}}{PERCENT}$|\S+ [.s]+ +\[ *\d+%\]$",  # a row of dots
)
PROGRESS = either(
    r"\s*(?:\[INFO\] |\[[ \d%/]+\] )?(?:Download(?:ing|ed)|Collecting|Compiling|Fetching|Unpacking"
    r"|Using cached|Requirement already|Preparing|Selecting previously|Get:\d|Hit:\d|Processing "
    r"|Building (?:C|CXX) |(?:Receiving|Resolving|Counting|Compressing|Enumerating|Writing) \w+:"
    r"|Installing \S+ \(?v?\d|Reading \w+ \w+\.\.\.|\(Reading database|DONE [\d.]+s)",
    r".*\d%\||[^━█#=]*[━█#=]{8}.*\d(?:%| ?[kMG]i?B)",  # a bar
)
VERDICT = either(
    r"(?:.*(?:[,:|;(=\[]|\b(?:Found|Ran|Tests?|Files|with|generated|added|to)) *|[\s✖✘×#]*)"
    rf"\d+%? {COUNTED}\b(?![./-]\w)",  # 3 failed, 12 passed
    r".{0,3}\b(?:tests|pass|fail) +\d+$|\W*Tests(?: run)?: \d|Files=\d|Result: ",
    r"\W*(?:\w+\] )?BUILD [A-Z]+\b|(?:OK|FAILED|FAIL|PASS)(?: \(.*\))?$|(?:ok  |FAIL)\t\S+",
    r"\s*(?:Successfully (?:installed|built|tagged)|Finished |Success: |All \w+ passed|Plan: \d)",
    r".*\b(?:[bB]uilt in \d|compiled successfully|\d+ newly installed|added \d+ packages)",
)
TITLE = either(
    r"_+ [\W_]*[^\W_].* _+$|-{4} \S.* -{4}$",  # a name between rulers
    r"\s*\d+\)(?: \S|$)|\s*not ok\b|(?:Failure|Error):$",
    TREE + r"(?:[●✕✗✘✖×❌]+ (?!\[(?:ERROR|WARN))|\(fail\) |\[ +FAILED +\]|FAIL(?:ED)?:? +\S)",
    r"ERROR:? \S+(?: \(\S+\)|::\S|\.test\w+$)|\[gw\d+\].* (?:FAILED|ERROR) |rspec \./",
    rf".*(?: (?:FAILED|ERROR){PERCENT}|\.\. FAIL|<<< (?:FAILURE|ERROR)!|\*\*\* FAILED \*\*\*)$",
    r".*(?: ✘ | \[X\] |\*\*\*(?:Failed|Exception))",
)
EXIT = re.compile(r"\bexit(?:ed)? (?:with )?(?:code|status)?:? ?[1-9]")
ERROR = either(
    r"^(?:E {2}|E: |Traceback \(|\s*Caused by|npm error)",
    r"\b(?i:error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?(?::(?!:)|\])",  # error[E0382]:
    r"\b(?:ERROR|FATAL|CRITICAL|PANIC|SEVERE|FAILURE|CONFLICT|ERR!|FAILED:)(?![\w/])",
    r"(?:Error|Exception|Failure|Fault)(?: \[\w+\])?(?::(?!:)|$| in | at )",  # KeyError: 'a'
    r"\d +(?:error|✖) |\d: [EF]: |(?:level|severity)\W{1,4}(?:error|fatal|crit)",
    r"panicked at|\*\*\* |\*\* \(|Segmentation fault|core dumped|[aA]ssertion.{0,200} failed",
    r"undefined reference|command not found|No such file or|Permission denied",
    EXIT.pattern,
)
FINDING = either(
    r"\s*(?=\S+[./])\S+(?::\d+|\(\d+,\d+\))[^\s\d]?\d*:? +\S",  # a.py:3:7: message
    r"\s+\d+:\d+ +\S|[A-Z]{1,4}\d{3,4} \S|\s*\^[-^~]* \w",
)

# These are matched in lower case. A word inside a name or a path, as in test_error.py, is none.
TROUBLE = re.compile(
    r"(?<![\w/.=-])(?<!\b0 )(?<!\bno )(?:errors?|fail(?:s|ed|ure|ures|ing)?|fatal|exception|cannot"
    r"|can't|could ?n[o']t|unable to|not (?:found|meet|reached|available|installed|defined)|denied"
    r"|refused|rejected|timed out|invalid|unexpected|undefined|unresolved|unhandled|abort(?:ed|ing)"
    r"|killed|crash\w*|missing|conflict\w*|unhealthy|expected|mismatch|no such|does not exist"
    r"|(?<=, )want"
    r"|fehler|erreur|errore|erro|ошибка|错误|エラー|오류)"
    r"(?![\w/-]|\.\w|\"?[:=] ?(?:0\b|null|none|false))"
)
WARNING = re.compile(r"(?<![\w/.-])(?:\w*warn(?:ing|ung)?|deprecat\w+)(?![\w/-]|\.\w)|⚠|^w: ")
