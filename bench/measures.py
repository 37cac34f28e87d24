"""What the scorers count in the same way. Needs `bpe-openai`."""

import re
from functools import lru_cache

import bpe_openai

ENCODING = bpe_openai.get_encoding("o200k_base")
STRIDE = 50_000  # characters; the tokenizer refuses very long text
READ_CAP = 24_000  # bytes
PLAIN_READ = re.compile(
    r"(?:\s*(?:cd|cat|sed -n|head|tail|nl|echo)\b[^;&|<>`$\n]*(?:&&|[;|\n]|$))+\s*"
)


@lru_cache(50_000)
def tokens(text):
    starts = range(0, len(text), STRIDE)
    return sum(len(ENCODING.encode_ordinary(text[at : at + STRIDE])) for at in starts)
