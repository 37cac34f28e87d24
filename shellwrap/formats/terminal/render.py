"""Turn a terminal's byte stream into the text that would be left on its screen."""

from __future__ import annotations

import codecs

from shellwrap.formats.terminal.screen import Screen

ESC = b"\x1b"
LONGEST_CODE = 2100  # bytes; anything longer is text

MOTIONS = rb"[0-9;]{0,16}[A-HJKfsu]"
CONTROL_BODY = rb"[0-?]{0,64}[ -/]{0,4}"
STRING_BODY = rb"[\]P_^][^\a\x1b\n]{0,2048}"  # titles, links, images
RESET = rb"\[m\x0f"  # as tmux and the Linux console have it
STYLE = rb"\x1b(?:%b|\[(?!%b)%b[@-~]|%b(?:\a|\x1b\\)|[()][0-9A-B]|[=>])" % (
    RESET,
    MOTIONS,
    CONTROL_BODY,
    STRING_BODY,
)
MOTION = rb"(\r(?!\n)|\x08|\x1b\[%b|\x1b[78Mc])" % MOTIONS
UNFINISHED = rb"\x1b(?:\[m|\[%b|%b\x1b?|[()])?\Z" % (CONTROL_BODY, STRING_BODY)


class Renderer:
    """Removes terminal codes and overwritten frames, whatever the chunking. `feed` holds back
    the last lines, since the cursor may still return to them."""

    def __init__(self) -> None:
        self.screen = Screen()
        self.unstyled = b""  # the end of the input, which may begin a code
        self.undrawn = b""  # the end of the unstyled text, which may begin a CRLF or a character

    @property
    def has_display(self) -> bool:
        """Whether the last lines have been redrawn, and so are likely to be again."""
        return bool(self.screen.height)

    def held(self) -> bytes:
        """All the text that has gone in and may still come out."""
        return self.screen.held() + self.undrawn + self.unstyled

    def feed(self, data: bytes) -> bytes:
        data, self.unstyled = split_unfinished_code(self.unstyled + data)
        if ESC in data:
            import re  # noqa: PLC0415 - slow to load

            data = re.sub(STYLE, b"", data)
        data, self.undrawn = split_unfinished_code(self.undrawn + data)
        if not self.undrawn:
            data, self.undrawn = split_unfinished_text(data)
        self.draw(data)
        return self.screen.take()

    def settle(self, keep_display: bool = False) -> bytes:
        """Release the finished lines. The cursor's own line may still be redrawn."""
        self.screen.release_rows(keep=self.screen.display_rows() * keep_display)
        return self.screen.take()

    def flush(self) -> bytes:
        """Release everything. A later redraw of the last line starts a new one."""
        rest = self.undrawn + self.unstyled.removeprefix(b"\x1b[m")
        self.unstyled = b""
        self.undrawn = b"\r" if rest.endswith(b"\r") else b""
        self.draw(rest.removesuffix(b"\r"))
        self.screen.release_all()
        return self.screen.take()

    def draw(self, data: bytes) -> None:
        lone_return = b"\r" in data and data.count(b"\r") != data.count(b"\r\n")
        if not (lone_return or ESC in data or b"\b" in data):
            self.screen.put(data)
            return
        import re  # noqa: PLC0415 - slow to load

        for index, piece in enumerate(re.split(MOTION, data)):
            if index % 2:
                self.screen.move(piece)
            elif piece:
                self.screen.put(piece)


def split_unfinished_code(data: bytes) -> tuple[bytes, bytes]:
    start = data.find(ESC, -LONGEST_CODE)
    if start >= 0:
        import re  # noqa: PLC0415 - slow to load

        if found := re.compile(UNFINISHED).search(data, start):
            return data[: found.start()], found[0]
    return data, b""


def split_unfinished_text(data: bytes) -> tuple[bytes, bytes]:
    if data.endswith(b"\r"):
        return data[:-1], b"\r"
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    decoder.decode(data[-3:])
    rest = decoder.getstate()[0]
    return data[: len(data) - len(rest)], rest
