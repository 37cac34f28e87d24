"""Estimate tokens without a tokenizer's vocabulary."""


def estimate(data: bytes) -> int:
    return (len(data) * 2 + 6) // 7
