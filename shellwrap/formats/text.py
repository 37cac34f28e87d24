"""Names and sizes as a reader is shown them."""


def printable(text: str) -> str:
    return text if text.isprintable() else repr(text)[1:-1]


def readable_size(count: int) -> str:
    for unit, scale in (("GB", 1024**3), ("MB", 1024**2), ("KB", 1024)):
        if count >= scale:
            return f"{count / scale:.1f}".removesuffix(".0") + f" {unit}"
    return f"{count} bytes"
