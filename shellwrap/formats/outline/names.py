"""The names that very long source code defines, known by the form of their lines."""

from __future__ import annotations

import re

from shellwrap.formats.outline.entry import Entry

KEYWORD = r"""
    (?:(?:export|default|async|pub(?:\(\w+\))?|public|private|protected|static|abstract|final
        |typedef|unsafe|const|declare|sealed)[ ])*+
    (?:(?:def|fn|function\*?|func(?:[ ]\([^)\n]{0,80}\))?)
        [ ](?P<function>[\w$.?!=]++)(?=[ (<\[]|$)
    |(?:class|enum|impl(?:<[^>\n]{0,80}>)?|interface|mod|module|namespace|struct|trait|type|union)
        [ ](?P<kind>[\w$:]*[\w$])
        (?=[ ]?[(<{:=;\#]|$|[ ](?:extends|implements|for|struct|interface)\b))
"""
BRACED = r"""
    |(?:(?:export|const|let|var)[ ])*+(?P<bound>[\w$.]++)[ ]?[=:][ ](?:async[ ])?
        (?:function\b|\([^()]{0,400}+\)[^=\n]{0,80}+=>)
    |(?:describe|it|test)\((?P<title>["'`][^\n"'`]{0,200}+.)
    |(?!(?:if|else|for|while|switch|catch|return|do|try|case|new|await|throw|match|defer|go)\b)
        (?P<typed>[\w~][\w$:<>,*&~\[\] \t]{0,200}+)\([^;{}()]{0,600}+
        (?:\([^;{}()]{0,200}+\)[^;{}()]{0,600}+){0,9}+\)[^;{}()=\n]{0,200}+\s{0,80}+\{
"""
CONSTANT = r"""
    |(?<=\n)(?:\#define[ ]|(?:export[ ])?(?:const|let|var|type)[ ]|(?=\w++[ ]=))
    (?P<value>\w++)
"""


def names(content: str, *, has_braces: bool) -> list[Entry]:
    forms = KEYWORD + BRACED * has_braces + CONSTANT
    pattern = re.compile(rf"\n([ \t]*+)(?:{forms})", re.VERBOSE | re.MULTILINE)
    text = "\n" + content  # a literal start is found much faster than `^`
    found: list[Entry] = []
    indents: list[int] = []
    line = at = 0
    for match in pattern.finditer(text):
        line, at = line + text.count("\n", at, match.end(1)), match.end(1)
        while indents and indents[-1] >= len(match[1]):
            indents.pop()
        name = match[match.lastgroup or 0]
        name = name.split()[-1].lstrip("*&") if match.lastgroup == "typed" else name
        found.append(Entry(line, len(indents), name))
        indents.append(len(match[1]))
    return found
