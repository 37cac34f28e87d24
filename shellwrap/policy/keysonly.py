"""Know the usual ways to print only a count of a file's lines, or only a dotenv file's keys."""

from __future__ import annotations

import re

from shellwrap.policy import files
from shellwrap.policy.keyfiles import settings, text_of
from shellwrap.policy.secrets import MAX_SOURCE
from shellwrap.shell.calls import Call
from shellwrap.shell.operands import Arguments

# Scripts and patterns, without their spaces.
COUNTING = re.compile(r"([^{}]*\{\w+(\+\+|\+=1);?\})?END\{print\(?\w+(\+0)?\)?;?\}")
ANY_KEY = r"(?:\\w|\[\^#?=#?\]|\[[\w-]+\]|[*+]|\\\+)+"
DROPS_VALUE = re.compile(
    rf"(?:/[^/]*/d;)*s(\W)\^?(?:\\?\()?(?:{ANY_KEY})?(?:\\?\))?=(?:\\?\))?"
    r"\.(?:\*|\\?\+)\$?\1[^&;]*?\1[gp]?"
)
MATCHES_KEY = re.compile(rf"[\w|]+=?|\^(?:\(export\)\?)?\w*(?:{ANY_KEY})?(?:=|\(\?==\))?")
SPLITS_AT_EQUALS = re.compile(r"""IFS=['"]?=['"]?""")
# Not `${#x}`, `${x:+set}` or `${x%%=*}`.
SHOWN_VARIABLE = re.compile(r"\$\{?+(?!#|\w+(?::?\+|%%=\*\}))(\w*)")
PRINTS_CONSTANT = re.compile(r'/[^/]*/\{print"[^"]*";?\}')
MAX_SCRIPT = 200  # characters


def shows_no_value(calls: list[Call], path: str) -> bool:
    """Whether one of the calls leaves only a count of a file, or only a dotenv file's keys."""
    for call in calls:
        arguments = Arguments(call)
        script = arguments.value("-e", "--regexp") or "".join(arguments.operands[:1])
        script = script.replace(" ", "").removesuffix(";")
        if len(script) > MAX_SCRIPT:
            continue
        if (call.program, script) == ("sed", "$=") and arguments.has("-n"):
            return True
        if call.program == "awk" and COUNTING.fullmatch(script):
            return True
        if files.is_dotenv(path) and keeps_keys(arguments, script):
            return has_only_settings(path)
    return False


def keeps_keys(arguments: Arguments, script: str) -> bool:
    match arguments.program:
        case "cut":
            is_first = arguments.value("-f", "--fields") == "1" and not arguments.has(
                "--complement"
            )
            return is_first and arguments.value("-d", "--delimiter") == "="
        case "awk":
            fields = set(re.findall(r"\$\w+|\$\(", re.sub(r"length\(\$\d\)", "", script)))
            is_first = fields == {"$1"} and not re.search(r"print[;}]|^[^{]*$", script)
            splits = arguments.value("-F") == "=" or script.startswith('BEGIN{FS="="')
            return (is_first and splits) or bool(PRINTS_CONSTANT.fullmatch(script))
        case "sed" | "perl":
            return bool(DROPS_VALUE.fullmatch(script))
        case "grep" | "rg":
            return arguments.has("-o", "--only-matching") and bool(MATCHES_KEY.fullmatch(script))
    return False


def echoes_keys(echo: Call, calls: list[Call], path: str) -> bool:
    """As in `while IFS== read key value; do echo "$key ${#value}"; done < .env`."""
    readers = [call for call in calls if call.program == "read"]
    if len(readers) != 1:
        return False
    names = Arguments(readers[0]).operands
    splits = len(names) > 1 and any(map(SPLITS_AT_EQUALS.fullmatch, readers[0].settings))
    shown = set(SHOWN_VARIABLE.findall(" ".join(echo.words)))
    is_key = not echo.batch and shown <= set(names[:1] if splits else ())
    return is_key and files.is_dotenv(path) and has_only_settings(path)


def has_only_settings(path: str) -> bool:
    """A value that spans lines would pass for keys."""
    pairs = settings(text_of(files.start(path, MAX_SOURCE)))
    return not any("\n" in value or not (key or value[:1] == "#") for key, value in pairs)
