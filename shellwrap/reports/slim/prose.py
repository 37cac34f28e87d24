"""Drop needless words from English sentences. In doubt, a sentence stays as it is."""

from __future__ import annotations

import re
from collections.abc import Iterator

HIDDEN, HIDDEN_BLOCK = "\0", "\1"  # stand for each character of a span that stays exact
BLOCK_STARTS = ("```", "<")
# What may follow a dropped word: nothing that would open a block at the start of a line.
BEFORE_WORD = r"(?=[a-zA-Z]|\0+(?![\0:]))"
EXACT = re.compile(
    r"""(?sx) \\.
    | (?P<ticks>`+) (?!`) (?: .*? (?<!`) (?P=ticks) (?!`) | .* )
    | <!-- .*? (?:-->|\Z) | <(?P<tag>code|kbd|pre|samp|q|tt)\b .*? (?:</(?P=tag)>|\Z)
    | <[A-Za-z/?!] [^>]* >?
    | \[ (?: [^][] | \[[^][]*\] )* \]? (?: \( (?: "[^"]*" | \([^()]*\) | [^)] )* \)? )?
    | \{ [^}]* \}? | \$\$ .*? (?:\$\$|\Z) | \$[^$\n]*\$
    | " [^"]* "? | “ [^”]* ”? | « [^»]* »? | „ [^“”]* [“”]?
    | (?<![^\W_]) ['‘] (?: [^'’] | ['’](?=[^\W_]) )* ['’]?
    """
)
# Only before a capital, and never after what may be an abbreviation.
SENTENCE_END = re.compile(r"(?<=[a-z\0)]{4}[.!?])(?<!approx\.)(?<!incl\.)(?<!excl\.)\s+(?=[A-Z])")
GUARDED = re.compile(
    r"""(?ix) n['’]t\b | [❌🚫⛔✗✘] | (?<![a-z]) (?: no | not | non | never | none | nor | neither
    | nothing | nobody | nowhere | cannot | cant | dont | doesnt | wont | without | avoid\w*
    | forbid\w* | prohibit\w* | disallow\w* | refrain | hardly | rarely | seldom | instead | rather
    | if | unless | when(?:ever)? | where(?:ver)? | whether | while | until | once | before | after
    | only | except\w* | otherwise | else | provid(?:ed|ing) | assuming | suppos(?:e|ing) | given
    | depending | case | event | long\s+as | soon\s+as | should\s+(?:you|it|the|an?|any|there)
    ) (?![a-z])"""
)
ENGLISH = re.compile(
    r"(?i)\b(?:the|and|with|this|that|these|your?|should|must|from|which|each|every|please|into|sure|order)\b"
)
FOREIGN = re.compile(
    r"[^\W\da-zA-Z_]|(?<![\w./-])(?:de|del|la|las|los|el|en|que|por|para|una?|uma?|com|con|os|il|di"
    r"|che|les?|des|et|est|une|und|der|die|das|ist|mit|nicht|het|een|och|og|yang|dan|nie)(?![\w./-])"
)
OPENERS = re.compile(
    r"""(?ix) (?: (?: please,? | kindly | basically,? | (?:essentially|obviously|of\ course),
    | (?:note|keep\ in\ mind|bear\ in\ mind|be\ aware|remember)\ that
    | it(?:\ is|['’]s)\ (?:important\ to\ (?:note|remember)|worth\ (?:noting|mentioning))\ that
    | it\ should\ be\ noted\ that | needless\ to\ say, | as\ a\ matter\ of\ fact,
    | (?:make|be)\ sure\ to | remember\ to
    ) \ + )+ """
    + BEFORE_WORD
)
# After some words, "in order" is about sequence.
FILLERS = re.compile(
    r"""(?x) (?<![^ ]) (?: (?<!you\ )(?<!to\ ) (?:please|basically|go\ ahead\ and) \ + (?=[a-z])
    | (?<!are\ )(?<!them\ )(?<!these\ )(?<!steps\ )(?<!run\ ) in\ order\ + (?=to\ (?!the)[a-z])
    )"""
)
ARTICLES = re.compile(
    r"""(?x) (?<!twice\ )(?<!times\ )(?<!\d\ )(?<![^\s(])
    (?: the | ^The | really | actually | simply
    | (?:an?|^An?) (?!\ +(?:few|little|lot|number|couple|bit|time|hundred|thousand|million|dozen
        |half|third|quarter|b|and|or|is|to|in|as|of|for|with|has|was|here)\b)
    ) \ + """
    + BEFORE_WORD
)
PADDING = re.compile(r"(?<=[\w.,;:\0] ) +(?=[\w\0])")
# Any other word may be a name, such as `npm`, which a capital would change.
COMMON = re.compile(
    r"(?i)(?:the|an?|this|these|all|any|each|every|we|you|your|it|our|there|some|also|always|run|use"
    r"|keep|add|read|write|check|follow|update|include|ask|refer|see|ensure|review|create)(?= )"
)
PLAIN_WORD = re.compile(r"[a-z]+,? ")


def masked(text: str) -> str:
    """The text at its own length, less code, links, markup and quotations."""
    return EXACT.sub(
        lambda span: (HIDDEN_BLOCK if span[0].startswith(BLOCK_STARTS) else HIDDEN) * len(span[0]),
        text,
    )


def is_plain(text: str) -> bool:
    """Whether it holds no negation or condition, and shows no sign of another language."""
    return not GUARDED.search(text) and not FOREIGN.search(masked(text))


def is_english(text: str) -> bool:
    return bool(ENGLISH.search(masked(text)))


def shorten(paragraph: str, terse: bool) -> str:
    """`paragraph` is Markdown source, with any list marker that it starts with."""
    visible = masked(paragraph)
    if FOREIGN.search(visible) or not ENGLISH.search(visible):
        return paragraph
    return "".join(
        text if GUARDED.search(text) else sentence(text, terse)
        for text in sentences(paragraph, visible)
    )


def sentences(paragraph: str, visible: str) -> Iterator[str]:
    """These add up to the paragraph. A list marker comes by itself."""
    start = 0
    first = len(paragraph) - len(paragraph.lstrip(" \t-+*.)0123456789"))
    marker = max(paragraph.rfind(space, 0, first) for space in " \t") + 1
    for end in (marker, *(gap.end() for gap in SENTENCE_END.finditer(visible)), len(paragraph)):
        yield paragraph[start:end]
        start = end


def sentence(text: str, terse: bool) -> str:
    if not any(map(str.isalpha, text)):
        return text
    was_capital = text[:1].isupper()
    if opener := OPENERS.match(masked(text)):
        text = text[opener.end() :]
    takes_capital = COMMON.match(text)
    for pattern in (FILLERS, PADDING, ARTICLES) if terse else (FILLERS, PADDING):
        text = without(pattern, text)
    is_word = takes_capital and PLAIN_WORD.match(text)
    return text[0].upper() + text[1:] if was_capital and is_word else text


def without(pattern: re.Pattern[str], text: str) -> str:
    kept, start = [], 0
    for found in pattern.finditer(masked(text)):
        kept.append(text[start : found.start()])
        start = found.end()
    return "".join(kept) + text[start:]
