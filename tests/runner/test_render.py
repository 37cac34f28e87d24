import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shellwrap.formats.terminal import screen
from shellwrap.formats.terminal.render import Renderer


def render(*chunks):
    renderer = Renderer()
    return b"".join(map(renderer.feed, chunks)) + renderer.flush()


CASES = [
    (b"\x1b[1;31mred\x1b[0m\n", b"red\n"),
    (b"\x1b[38:2::1:2:3m\x1b[?25lx\x1b[?25h\x1b(B\x1b[2 q", b"x"),
    (b"\x1b]8;;http://a\x1b\\link\x1b]8;;\x1b\\\x1b]0;title\a\n", b"link\n"),
    (b"\x1b]0;never ended\nnext\n", b"\x1b]0;never ended\nnext\n"),
    (b"\x1b[31mred\x1b[m\x0f \x1b[1mbold\x1b[m", b"red bold"),
    (b"1%\r50%\r100%\n", b"100%\n"),
    (b"a long frame\r\x1b[Kdone\n", b"done\n"),
    (b"a long frame\x1b[2K\x1b[1Gdone\n", b"done\n"),
    (b"[  ] task\r[ok]\n", b"[ok] task\n"),
    (b"last frame\r", b"last frame"),
    (b"kept\r\r\n", b"kept\r\n"),
    ("wait é\b→\b✓\n".encode(), "wait ✓\n".encode()),
    (b"N\bNA\bA _\bx\n", b"NA x\n"),
    (b"top\na 1\nb 1\n\x1b[2Aa 2\nb 2\nend\n", b"top\na 2\nb 2\nend\n"),
    (b"top\na 1%\nb 2%\nc 3%\n" + b"\x1b[2K\x1b[1A" * 3 + b"\x1b[2K\x1b[Gz\n", b"top\nz\n"),
    (b"top\na 1\nb 1\n\x1b[2F\x1b[Ja 2\nb 2\n\x1b[2F\x1b[Jz\n", b"top\nz\n"),
    (b"a ..\nb ..\n\x1b[2A\x1b[2Cok\r\x1b[2Bend\n", b"a ok\nb ..\nend\n"),
    (b"got \x1b710%\x1b899%\n", b"got 99%\n"),
    (b"error: x\n\x1b[2J\x1b[Hagain\n", b"error: x\nagain\n"),
    (b"one\x1b[5;1Htwo", b"one\ntwo"),
    (b"x" * 9000 + b"\rdone\n", b"x" * 9000 + b"\ndone\n"),
    (b"a\tb \r\n\0caf\xe9\x0c\a\n\xe2\x82", b"a\tb \r\n\0caf\xe9\x0c\a\n\xe2\x82"),
    (b"reading a_long_name.txt\rreading b.txt\n", b"reading b.txt\n"),
    (b"100 files left\r99 files left\n", b"99 files left\n"),
    (b"Epoch 1\tloss 0.3\rEpoch 2\tloss 0.2\n", b"Epoch 2\tloss 0.2\n"),
    (b"Loading...\rDone\n", b"Done\n"),
    (b"\rapples\rpears\n", b"pears\n"),
    (b"step one\r        \rnext\n", b"next\n"),
    (b"loss 0.31, errors: 1\rloss 0.2, errors: 12\n", b"loss 0.2, errors: 12\n"),
    (b"log 1\n" + b"9% " * 40 + b"\n\x1b[2A\x1b[Jlog 2\n", b"log 1\nlog 2\n"),
    # What was erased, but was no frame
    (b"\r10%\rerror: disk full\r\x1b[K20%\n", b"error: disk full\n20%\n"),
    (b"a 1\nb 1\nno such table\n\x1b[2Aa 2\nb 2\n", b"a 1\nno such table\na 2\nb 2\n"),
    (b"job: 1\njob: ERROR x\n\x1b[2A\x1b[Jjob: 2\n", b"job: ERROR x\njob: 2\n"),
    (b"1%\nrow 7 skipped\n" + b"\x1b[1A\x1b[2K" * 2 + b"2%\n", b"row 7 skipped\n2%\n"),
    (b"a 1\nb 1\ndisk 95% full\n\x1b[2Aa 2\nb 2\n", b"a 1\ndisk 95% full\na 2\nb 2\n"),
    (b"\r1%could not open a\r2%\r3%\n", b"1%could not open a\n3%\n"),
    (b"\r1% refused\r2% refused\r3% refused\r4%\n", b"1% refused\n4%\n"),
    (b"\rstep 1/3\rrow 7 has no id\rstep 2/3\n", b"row 7 has no id\nstep 2/3\n"),
    (b"\r1%\r\x1b[Krow 7 has no id\r\x1b[K2%\n", b"row 7 has no id\n2%\n"),
    (b"the total is 12\n\x1b[A\x1b[2K", b"the total is 12\n"),
]
OWN_RETURNS = [
    b"sh: cd: build\r: No such file or directory\n",
    b"env: 'python3\r': not found\n",
    b"got 'abc\r', want 'abc'\n",
    b"id,name\r1,alice\r2,bob\r3,carol\n",
    b"1,10\r2,20\r3,30%\r4,40\n",
    b"1\t0.5\r2\t0.7\r3\t0.9\n",
    b"Dear Ann,\r\rThe parcel left today.\rYours, Bo\n",
    b"stat 'a..\r'\n",
    b"10\r20\r30\r45\n",
    b"1.5\r2.25\r-3\n",
    b"10.0.0.1\r10.0.0.2\n",
    b"Meeting notes\rBudget\n",
    b"testing\rstaging\rlive\n",
    b"path C:\bin\bar\n",
    b"alice 10%\rbob 20%\rcarol 30%\n",
    b"alice  \rbob    \rcarol  \n",
    b"room 1\rroom 2\rroom 3\n",
    b"2031-01-05 batch 1\r2031-01-06 batch 2\n",
    b"INFO started\rINFO stopped\n",
    b"warning: row 1 is short\rwarning: row 2 is short\n",
    b"".join(b"%d;item\r" % n for n in range(5000)) + b"end\n",
]
CASES += [(raw, raw) for raw in OWN_RETURNS]


@pytest.mark.parametrize(("raw", "text"), CASES, ids=range(len(CASES)))
def test_leaves_what_a_screen_would(raw, text):
    assert render(raw) == text
    assert render(*(raw[at : at + 1] for at in range(len(raw)))) == text


CODES = [b"\x1b[" + code for code in b"A 2A 200A B 3B C 9D E F G 5G H J 2J K 1K 2K s u m".split()]
PIECES = [
    *CODES,
    *(b"\r", b"\n", b"\r\n", b"\b", b"\x1b", b"\x1b[", b"\x1b]0;", b"\a", b"\x1b\\", b"\x1b7"),
    *(
        b"\x1b8",
        b"\x1bM",
        b"word",
        b"error: x",
        b"5%",
        b"\x0f",
        b" ",
        b"A",
        "é€😀".encode(),
        b"\xe2",
        b"\x82",
        b"\xff",
    ),
    *(b"row\n" * 60, b"x" * (screen.WIDEST // 2), "é".encode() * (screen.WIDEST // 2)),
]
STREAMS = st.lists(st.sampled_from(PIECES) | st.binary(max_size=3), max_size=30).map(b"".join)


@settings(max_examples=400)
@given(STREAMS, st.lists(st.integers(1, 9) | st.integers(1, 5000), min_size=1, max_size=40))
def test_chunking_changes_nothing(raw, sizes):
    chunks, rest = [], raw
    for size in sizes:
        chunks.append(rest[:size])
        rest = rest[size:]
    assert render(*chunks, rest) == render(raw)


@given(st.lists(st.binary(max_size=40) | st.just(b"\n" * 70), max_size=20))
def test_text_without_codes_is_untouched_however_often_it_is_flushed(chunks):
    chunks = [chunk.translate(None, b"\x1b\b\r").replace(b"\x01", b"\r\n") for chunk in chunks]
    renderer = Renderer()
    assert b"".join(renderer.feed(chunk) + renderer.flush() for chunk in chunks) == b"".join(chunks)
    assert render(*chunks) == b"".join(chunks)


@given(st.lists(STREAMS, max_size=4))
def test_any_stream_survives_flushes_and_text_after_it_shows(chunks):
    renderer = Renderer()
    shown = b"".join(
        renderer.feed(chunk) + renderer.settle() + renderer.flush() for chunk in chunks
    )
    assert b"the end" in shown + renderer.feed(b"\n\nthe end\n") + renderer.flush()


REDRAWS = [b"\r\x1b[" + code for code in b"A 2A 9A 200A B 3B F J K 2K".split()]
MESSAGES = [b"\rerror: <>\n", b"\rerror: <>", b"\r<>\n"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*REDRAWS, *MESSAGES, b"\r5%\n", b"\r9%", b"\n" * 40, None])))
def test_no_redraw_loses_an_error_or_a_line_that_is_like_no_other(steps):
    renderer, shown, printed = Renderer(), b"", []
    for number, step in enumerate(steps):
        word = bytes(ord("a") + int(digit) for digit in f"{number:04}")
        shown += renderer.feed(step.replace(b"<>", word)) if step else renderer.settle(True)
        printed += [word] * (step in MESSAGES)
    shown += renderer.flush()
    assert [word for word in printed if shown.count(word) != 1] == []


def test_a_frame_after_a_flush_starts_a_new_line():
    renderer = Renderer()
    assert renderer.feed(b"done\n10%\r") + renderer.settle() == b"done\n"
    assert renderer.flush() == b"10%"
    assert renderer.feed(b"20%\r30%\n") + renderer.flush() == b"\n30%\n"


@pytest.mark.parametrize(
    "unit", [b"x", b"line\n", b"frame\r", b"\x1b]", b"\x1b[9", b"\x1b[999Cx", b"a\n\x1b[A", b"x\b"]
)
def test_holds_little_and_works_in_proportion(unit):
    """Work is linear if the state that each chunk meets stays small."""
    renderer, chunk = Renderer(), unit * (4096 // len(unit))
    renderer.feed(chunk)
    tracemalloc.start()
    for _ in range(40):
        renderer.feed(chunk)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 60_000


def test_plain_text_loads_no_pattern_engine():
    code = (
        "import sys; from shellwrap.formats.terminal.render import Renderer;"
        "r = Renderer(); r.feed(b'a\\r\\nb'); r.flush(); print('re' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]) == b"False\n"
