"""The last lines of output, and a cursor that can overwrite them."""

from __future__ import annotations

ROWS = 100  # how far up a redraw can reach
WIDEST = 8192  # a longer line is data rather than a frame: it is released and never redrawn
FARTHEST = 200  # the last column that the cursor can jump to past the end of a line


class Screen:
    def __init__(self) -> None:
        self.released: list[bytes] = []
        self.above: list[bytes] = []  # rows, each with its line ending
        self.below: list[bytes] = []  # nearest last
        self.line = ""  # the cursor's row
        self.ending = b""
        self.column = 0
        self.saved_column: int | None = None
        self.line_released = False  # so text is passed straight on, until the line ends
        self.moved_since_release = False

    def take(self) -> bytes:
        data, self.released = b"".join(self.released), []
        return data

    def put(self, text: bytes) -> None:
        """Print text that holds no codes."""
        start = 0
        while end := text.find(b"\n", start) + 1:
            ending = b"\r\n" if text.endswith(b"\r\n", start, end) else b"\n"
            self.write(text[start : end - len(ending)])
            self.end_line(ending)
            start = end
            if not (self.below or self.line or self.ending):
                start = text.rfind(b"\n") + 1
                self.scroll(text[end:start])
                break
        self.write(text[start:])

    def scroll(self, lines: bytes) -> None:
        """Add whole lines at the bottom, touching only those that stay within reach."""
        if lines:
            rows = lines.rsplit(b"\n", ROWS + 1)[:-1]
            if len(rows) > ROWS:
                self.release_rows()
                self.released += (rows.pop(0), b"\n")
            for row in rows:
                self.add_row(row + b"\n")

    def add_row(self, row: bytes) -> None:
        self.above.append(row)
        if len(row) > WIDEST:
            self.release_rows()
        elif len(self.above) > ROWS:
            self.released.append(self.above.pop(0))

    def write(self, data: bytes) -> None:
        if not data:
            return
        if self.moved_since_release:
            self.end_line(b"\n")
        if self.line_released:
            self.released.append(data)
            return
        text = data.decode(errors="surrogateescape")
        end = self.column + len(text)
        self.line = self.line[: self.column].ljust(self.column) + text + self.line[end:]
        self.column = end
        if end > WIDEST:
            self.release_line()

    def row(self) -> bytes:
        return self.line.encode(errors="surrogateescape") + self.ending

    def enter(self, row: bytes) -> None:
        text = row.removesuffix(b"\n").removesuffix(b"\r")
        self.line, self.ending = text.decode(errors="surrogateescape"), row[len(text) :]
        self.saved_column = None

    def end_line(self, ending: bytes) -> None:
        self.ending = ending
        if self.line_released:
            self.released.append(ending)
        else:
            self.add_row(self.row())
        self.enter(self.below.pop() if self.below else b"")
        self.column = 0
        self.line_released = self.moved_since_release = False

    def release_rows(self) -> None:
        self.released += self.above
        self.above = []

    def release_line(self) -> None:
        self.release_rows()
        if self.line:
            self.ending = b""
            self.released.append(self.row())
            self.line_released, self.moved_since_release = True, self.column != len(self.line)
            self.line = ""

    def release_all(self) -> None:
        while self.below and not self.below[0].strip(b"\r\n"):  # left blank by a shorter frame
            del self.below[0]
        while self.below or (self.line and self.ending):
            self.end_line(self.ending or b"\n")
        self.release_line()

    def move(self, code: bytes) -> None:
        """Obey a carriage return, a backspace, or a code that moves the cursor or erases."""
        action, argument = code[-1:], int(code[2:-1].partition(b";")[0] or 0)
        steps = argument or 1
        if self.line_released:
            self.moved_since_release |= action not in b"KJs7"
        elif action in b"\rG":
            self.go_to(steps - 1)
        elif action == b"K":
            self.erase(argument)
        elif action in b"\bD":
            self.go_to(self.column - steps)
        elif action == b"C":
            self.go_to(self.column + steps)
        elif action in b"AFMBE":
            self.change_row(-steps if action in b"AFM" else steps)
            self.go_to(0 if action in b"FE" else self.column)
        elif action == b"J" and argument == 0:
            self.erase(0)
            self.below, self.ending = [], b""
        elif action in b"s7":
            self.saved_column = self.column
        elif action in b"u8" and self.saved_column is not None:
            self.column = self.saved_column
        else:
            # Clearing the screen or jumping about it says nothing of which lines were frames.
            self.release_all()
            self.moved_since_release, self.column = self.line_released, 0

    def go_to(self, column: int) -> None:
        self.column = max(0, min(column, max(len(self.line), FARTHEST)))

    def erase(self, part: int) -> None:
        if part == 0:
            self.line = self.line[: self.column]
        elif part == 1 and (rest := self.line[self.column + 1 :]):
            self.line = rest.rjust(len(self.line))
        else:
            self.line = ""

    def change_row(self, steps: int) -> None:
        ahead, behind = (self.below, self.above) if steps > 0 else (self.above, self.below)
        for _ in range(min(abs(steps), len(ahead))):
            behind.append(self.row())
            self.enter(ahead.pop())
