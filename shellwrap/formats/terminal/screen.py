"""The last lines of output, and a cursor that can overwrite them.

Text that is overwritten though it was no frame stays, in front of the row that took its place.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.formats.terminal.frames import Judge

ROWS = 100  # how far up a redraw can reach
COLUMNS = 80  # a program counts a longer line as several rows
WIDEST = 8192  # a longer line is data rather than a frame: it is released and never redrawn
FARTHEST = 200  # the last column that the cursor can jump to past the end of a line


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def parts_of(row: bytes) -> tuple[bytes, str, bytes]:
    """What was kept in front of a row, its text, and its line ending."""
    body = row.removesuffix(b"\n").removesuffix(b"\r") if row.endswith(b"\n") else row
    start = max(body.rfind(b"\n"), body.rfind(b"\r")) + 1
    return body[:start], decode(body[start:]), row[len(body) :]


def is_stray_backspace(before: str, after: str) -> bool:
    """As `echo` makes of `C:\\bin`. Spinners, counters and bold type put no letter over another."""
    return after.isalpha() and before != after and (before.isalnum() or before in (":", "."))


class Screen:
    def __init__(self) -> None:
        self.released: list[bytes] = []
        self.above: list[bytes] = []  # rows, each with its line ending
        self.below: list[bytes] = []  # nearest last
        self.kept = b""  # in front of the cursor's row
        self.line = ""  # the cursor's row
        self.ending = b""
        self.column = 0
        self.saved_column: int | None = None
        self.wraps = 0  # steps up that stay within this row
        self.line_released = False  # so text is passed straight on, until the line ends
        self.moved_since_release = False
        self.covered = ""  # what the row held before the text that is now being printed over it
        self.is_display = False  # more than a carriage return after text has moved the cursor
        self.has_backed = False  # by one backspace, from the end of the row
        self.returns = 1  # carriage returns in a row, each of which may end a line of a file
        self.pieces = 0  # of this row, that have been kept
        self.erased: list[tuple[int, str]] = []  # by the redraw under way: row number and text
        self.top = 0  # the highest row that this redraw has reached
        self.has_drawn = False  # since the cursor last went up
        self.climbed = 0  # rows, since text was last drawn
        self.height = 0  # of the live display at the bottom, in rows; 0 if there is none
        self.known_judge: Judge | None = None

    @property
    def judge(self) -> Judge:
        if not self.known_judge:
            from shellwrap.formats.terminal.frames import Judge  # noqa: PLC0415 - re

            self.known_judge = Judge()
        return self.known_judge

    def held(self) -> bytes:
        unjudged = [text for _, text in self.erased] + [self.covered] * bool(self.covered)
        rows = [*self.above, self.row(), *self.below[::-1]]
        return b"".join([*(encode(text) + b"\n" for text in unjudged), *rows])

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
            if not (self.below or self.line or self.ending or self.kept or self.height):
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
                if max(map(len, rows)) < WIDEST:  # as is usual, all of them stay
                    self.above, rows = [row + b"\n" for row in rows], []
            for row in rows:
                self.add_row(row + b"\n")

    def add_row(self, row: bytes) -> None:
        self.above.append(row)
        if self.height and (self.top <= 0 < len(self.above) - ROWS or self.is_far_below_top()):
            self.end_redraw()
            self.height = 0
        if len(row) > WIDEST:
            self.release_rows()
        elif len(self.above) > ROWS:
            self.released.append(self.above.pop(0))
            self.top -= 1

    def is_far_below_top(self) -> bool:
        """A display may print a few lines of log above its next frame."""
        return len(self.above) - self.top > self.height + ROWS // 2

    def write(self, data: bytes) -> None:
        if not data:
            return
        if self.moved_since_release:
            self.end_line(b"\n")
        if self.line_released:
            self.released.append(data)
            return
        text = decode(data)
        if self.has_backed and is_stray_backspace(self.line[-1:], text[0]):
            text, self.column = "\b" + text, len(self.line)
        self.has_backed = False
        if self.line and not self.column:
            self.covered, self.line = self.line, ""
        end = self.column + len(text)
        self.line = self.line[: self.column].ljust(self.column) + text + self.line[end:]
        self.column, self.has_drawn = end, True
        if end > WIDEST:
            self.release_line()

    def uncover(self) -> None:
        """Decide what becomes of the covered text, now that the new text is complete."""
        old, new, self.covered = self.covered, self.line[:WIDEST], ""
        if old and not self.is_data() and self.judge.is_edit(old, new):
            self.line += old[len(new) :]
        elif old:
            self.discard(old, new)

    def discard(self, old: str, new: str) -> None:
        if self.ending and self.height:
            self.note_erased(len(self.above), old)
        elif old and (self.is_data() or not self.judge.is_replaced(old, new, self.is_display)):
            self.kept += encode(old) + (b"\n" if self.is_display else b"\r" * self.returns)
            self.pieces += 1
            if len(self.kept) > WIDEST:
                self.release_rows()
                self.released.append(self.kept)
                self.kept = b""

    def is_data(self) -> bool:
        """Whether carriage returns have turned out to be this text's line endings."""
        return self.pieces >= 2 and not self.is_display

    def note_erased(self, number: int, text: str) -> None:
        if text.strip():
            self.erased.append((number - self.top, text))
        if len(self.erased) > 2 * ROWS:
            self.end_redraw()

    def end_redraw(self) -> None:
        """Put back, above the new frame, the erased rows that were no part of the old one."""
        if not self.erased:
            return
        top = max(self.top, 0)
        erased = [text for _, text in sorted(self.erased, key=lambda row: row[0])]
        drawn = [parts_of(row)[1] for row in self.above[top:] + self.below]
        above = parts_of(self.above[top - 1])[1] if 0 < top <= len(self.above) else ""
        strays = self.judge.strays(above, erased, [*drawn, self.line[:WIDEST]])
        text, self.erased = b"".join(encode(stray) + b"\n" for stray in strays), []
        if top < len(self.above):
            self.above[top] = text + self.above[top]
        else:
            self.kept = text + self.kept

    def row(self) -> bytes:
        return self.kept + encode(self.line) + self.ending

    def enter(self, row: bytes) -> None:
        self.kept, self.line, self.ending = parts_of(row)
        self.saved_column, self.is_display = None, False
        self.wraps = self.pieces = 0

    def end_line(self, ending: bytes) -> None:
        self.uncover()
        self.ending = ending
        row = self.row()
        self.enter(b"")
        if self.line_released:
            self.released.append(ending)
        else:
            self.add_row(row)
        if self.below:
            self.enter(self.kept + self.below.pop())
        self.column = 0
        self.line_released = self.moved_since_release = False

    def release_rows(self, keep: int = 0) -> None:
        self.end_redraw()
        count = max(len(self.above) - keep, 0)
        self.released += self.above[:count]
        del self.above[:count]
        self.top = max(self.top - count, 0)

    def display_rows(self) -> int:
        """How many rows above the cursor the next redraw is likely to reach."""
        return max(self.height - len(self.below), 0)

    def release_line(self) -> None:
        self.uncover()
        self.release_rows()
        self.released.append(self.kept)
        self.kept = b""
        if self.line:
            self.released.append(encode(self.line))
            self.line_released, self.moved_since_release = True, self.column != len(self.line)
            self.line, self.ending = "", b""

    def release_all(self) -> None:
        self.uncover()
        self.end_redraw()
        while self.below and not self.below[0].strip(b"\r\n"):  # left blank by a shorter frame
            del self.below[0]
        while self.below or (self.line and self.ending):
            self.end_line(self.ending or b"\n")
        self.release_line()
        self.height = 0

    def move(self, code: bytes) -> None:
        """Obey a carriage return, a backspace, or a code that moves the cursor or erases."""
        action, argument = code[-1:], int(code[2:-1].partition(b";")[0] or 0)
        steps = argument or 1
        self.is_display |= action != b"\r" or not (self.line or self.kept)
        if action in b"CD\b" and len(self.covered) > len(self.line):  # it leaves the rest alone
            self.line, self.covered = self.line + self.covered[len(self.line) :], ""
        self.uncover()
        self.has_backed = action == b"\b" and self.column == len(self.line)
        self.returns = 1 if self.column else min(self.returns + 1, ROWS)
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
            (self.go_up if action in b"AFM" else self.go_down)(steps)
            self.go_to(0 if action in b"FE" else self.column)
        elif action == b"J" and argument == 0:
            self.erase_below()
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
        if part == 0 and self.column:
            self.line = self.line[: self.column]
        elif part == 1 and (rest := self.line[self.column + 1 :]):
            self.line = rest.rjust(len(self.line))
        else:
            old, self.line = self.line, ""
            self.discard(old, "")

    def erase_below(self) -> None:
        self.erase(0)
        while self.below:
            kept, text, _ = parts_of(self.below.pop())
            self.kept += kept
            self.note_erased(len(self.above) + 1, text)
        self.ending = b""

    def go_up(self, steps: int) -> None:
        if self.has_drawn or not self.height:
            self.end_redraw()
            self.top, self.has_drawn, self.climbed = len(self.above), False, 0
        self.climbed = min(self.climbed + steps, ROWS)  # also past rows that have been released
        while steps > self.wraps and self.above:
            steps -= self.wraps + 1
            self.below.append(self.row())
            self.enter(self.above.pop())
            self.wraps = max(len(self.line.rstrip()) - 1, 0) // COLUMNS
        self.wraps = max(self.wraps - steps, 0)
        shift = max(self.top - len(self.above), 0)
        self.erased = [(number + shift, text) for number, text in self.erased]
        self.top -= shift
        self.height = max(self.climbed, len(self.below))

    def go_down(self, steps: int) -> None:
        for _ in range(min(steps, len(self.below))):
            self.above.append(self.row() if self.ending else self.row() + b"\n")
            self.enter(self.below.pop())
