"""What an outline lists."""


class Entry:
    """A landmark: its first line, its depth, and that line's text in a long and a short form."""

    def __init__(self, line: int, depth: int, text: str, brief: str = "", end: int = 0) -> None:
        self.line = line
        self.depth = depth
        self.text = text
        self.brief = brief or text
        self.end = end  # its last line, if known
