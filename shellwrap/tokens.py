"""Estimate tokens without a tokenizer's vocabulary.

Tokens mostly start where one kind of character follows another, so each adjacent pair of kinds
has a cost. The costs are a least-squares fit to o200k on command output, logs and source code.
"""

import zlib

KINDS = (
    b"\n\r",
    b" \t",
    b"aeiouy",
    b"bcdfghjklmnpqrstvwxz" + bytes(range(0xC0, 0xE0)),  # and alphabets of two-byte letters
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    b"0123456789",
    b"-=*#~_\xe2",  # rulers, box drawing among them
    b"./:,",
    b"!\"$%&'()+;<>?@[\\]^`{|}",
    bytes(range(256)),  # the rest: control codes, CJK, emoji
)
UNIT = 50  # costs are in fiftieths of a token
# fmt: off
COSTS = bytes((  # row: the kind before; column: the kind after
     3, 57, 57, 27, 46, 39, 52, 26, 57, 41,
    55,  1, 17, 13, 14, 69, 22, 31, 32, 48,
    52, 23, 10,  1, 12, 41, 64, 51, 11, 37,
    53, 31,  1,  5, 28, 44, 25, 29, 13, 42,
    63, 16, 11, 30, 11, 61, 40, 29, 27, 35,
    42, 30, 43, 49, 72, 17, 35, 59, 61, 35,
    64, 36, 29, 39, 25, 48,  1, 40, 19, 50,
    21, 26, 73, 23, 35, 44, 34,  1, 20, 27,
     9, 32, 29, 55, 45, 48, 42,  7,  7, 38,
    34, 37, 35, 35, 35, 35, 35, 37, 71, 28,
)).ljust(256)
# fmt: on
KIND_OF = bytes.maketrans(  # a later entry overrides an earlier one
    b"".join(KINDS[::-1]), b"".join(bytes([n]) * len(kind) for n, kind in enumerate(KINDS))[::-1]
)
CONTINUATIONS = bytes(range(0x80, 0xC0))  # a UTF-8 character counts by its first byte
WINDOWS, WINDOW = 256, 1024  # longer data is sampled, so time and memory are flat
SUMMED = 65_520 // max(COSTS)  # bytes whose sum stays below the modulus of Adler-32


def estimate(data: bytes) -> int:
    if len(data) <= WINDOWS * WINDOW:
        return (cost(data) + UNIT // 2) // UNIT or min(len(data), 1)
    starts = (len(data) * n // WINDOWS for n in range(WINDOWS))
    sample = b"".join(data[start : start + WINDOW] for start in starts)
    return cost(sample) * len(data) // (len(sample) * UNIT) or 1


def cost(data: bytes) -> int:
    kinds = data.translate(KIND_OF, CONTINUATIONS)
    # One multiplication adds ten times each byte to the next, which gives its index in COSTS.
    pairs = (int.from_bytes(kinds, "little") * (1 + 10 * 256)).to_bytes(len(kinds) + 1, "little")
    costs = pairs[:-1].translate(COSTS)
    # The low half of this checksum is the sum of the bytes, found many times as fast as by `sum`.
    return sum(
        zlib.adler32(costs[at : at + SUMMED], 0) & 0xFFFF for at in range(0, len(costs), SUMMED)
    )
