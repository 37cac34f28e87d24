"""Commands that run on. Most of these tests move the clock by hand."""

import re
import time

import pytest
from outputs import joined, recalled
from support import call
from waiting import read_until, start

from shellwrap.config.settings import load
from shellwrap.engine.stream import Stream
from shellwrap.request import Reader, Request
from shellwrap.tokens import estimate

NEWS = [
    "Listening on port 8123",
    "  Local: http://localhost:5173/",
    "Der Dienst ist jetzt erreichbar",
    "服务已启动",
    "TypeError: total is not a function",
    "Fehler: Verbindung abgelehnt",
    "Błąd połączenia z bazą danych",
]


class Running:
    def __init__(self, monkeypatch, command="./serve", reader=None, **options):
        self.now, self.count, self.parts = 0.0, 0, []
        monkeypatch.setattr(time, "monotonic", lambda: self.now)
        self.output = Stream(Request(command, load(), reader, **options), self.parts.append)

    def wait(self, seconds, lines=0, form="GET /item/{} 200"):
        """Pass the time, with this many routine lines every tenth of a second."""
        for _ in range(int(seconds * 10)):
            if lines:
                self.print(*map(form.format, range(self.count, self.count + lines)))
            self.now, self.count = self.now + 0.1, self.count + lines
            self.output.tick()

    def print(self, *lines):
        self.output.feed(joined(lines))

    @property
    def shown(self):
        return b"".join(self.parts)


@pytest.mark.parametrize("rate", [0, 20, 3000])
@pytest.mark.parametrize("news", NEWS)
def test_news_passes_within_three_seconds_also_amid_a_flood(news, rate, monkeypatch):
    running = Running(monkeypatch)
    running.wait(5, rate)
    running.print(news)
    running.wait(3, rate)
    assert news.encode() in running.shown and len(running.shown) < 4000


def test_a_flush_splits_no_line_but_silence_brings_a_prompt(monkeypatch):
    running = Running(monkeypatch)
    running.print("connecting")
    running.wait(1.5)
    running.output.feed(b"error: no route\nRetry? ")
    running.wait(1.5)
    assert running.shown == b"connecting\nerror: no route\n"
    running.wait(1)
    assert running.shown.endswith(b"route\nRetry? ")


def test_a_known_error_is_no_news(monkeypatch):
    running = Running(monkeypatch)
    running.wait(30, 20, "error: request {} timed out")
    assert len(running.parts) == 4


def test_a_command_that_prints_for_two_seconds_is_shaped_in_one_piece(monkeypatch):
    running = Running(monkeypatch, "./check")
    running.wait(30)
    running.wait(2, 20, "tests/test_error.py::test_{} PASSED")
    assert not running.parts


@pytest.mark.parametrize("tenths", [1, 3, 7, 19, 25])
@pytest.mark.parametrize(
    "form",
    ["<{}>\n", "<{}>", "\n<{}>", "\x1b[2A\x1b[J<{}>\nbuilding 1%\nlinking 2%\n"],
    ids=["lines", "one line", "unfinished lines", "above a display"],
)
def test_the_first_output_waits_under_3_seconds_and_none_waits_10(form, tenths, monkeypatch):
    running, printed = Running(monkeypatch), {}
    for step in range(400):
        if step % tenths == 0:
            running.output.feed(form.format(step).encode())
            printed[b"<%d>" % step] = running.now
        running.wait(0.1)
        for text, moment in printed.items():
            assert text in running.shown or running.now - moment < (9.5 if moment else 2.6)


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("pause", [0.2, 0.7, 3])
def test_a_live_display_is_not_shown_at_each_flush(pause, full, monkeypatch):
    running = Running(monkeypatch, full=full)
    for part in range(int(20 / pause)):
        running.print(f"Parts {part} done", f"at work on part {part}")
        running.wait(pause)
        running.output.feed(b"\x1b[2A\x1b[J")
        running.print(f"built {part}")
    running.output.finish(0)
    assert running.shown.count(b"built") == part + 1
    assert running.shown.count(b"Parts") <= ((7 if full else 4) if pause > 2 else 3 if full else 1)


def test_a_progress_bar_shows_a_frame_now_and_then(monkeypatch):
    running = Running(monkeypatch)
    for percent in range(100):
        running.output.feed(b"\rfetching %d%%" % percent)
        running.wait(0.2)
    assert running.shown.count(b"fetching") in (2, 3)


def test_events_pass_at_once_and_unshaped(monkeypatch):
    reader = Reader()
    reader.takes_events = True
    running = Running(monkeypatch, reader=reader, secrets=["plum7431zebra"])
    running.wait(0.3, 500)
    running.print("using plum7431zebra")
    running.wait(0.1)
    assert running.shown.count(b"GET") == 1500 and b"using [masked" in running.shown


@pytest.mark.parametrize("budget", [None, 1000])
def test_segments_share_one_budget_and_each_recalls_its_own(budget, monkeypatch):
    running = Running(monkeypatch, budget=budget)
    for _ in range(20):
        running.wait(1, 50)
        running.wait(11)
    running.output.finish(0)
    ids = re.findall(r"shellwrap recall (\d+)", running.shown.decode())
    assert len(set(ids)) == 20 and estimate(running.shown) < 3000
    everything = b"".join(recalled(it, everything=True) for it in ids)
    assert everything == joined(f"GET /item/{n} 200" for n in range(running.count))


def test_a_short_last_segment_and_a_note_stay_in_order(monkeypatch):
    running = Running(monkeypatch)
    running.wait(1, 50)
    running.wait(3)
    running.print("one", "two")
    running.output.finish(124, "[timed out after 4 s]")
    assert running.shown.endswith(b"shows the rest]\none\ntwo\n[timed out after 4 s]\n")


@pytest.mark.parametrize("news", ["Der Dienst ist jetzt erreichbar", "error: the pool is empty"])
def test_a_real_flood_lets_news_through_and_its_id_recalls(news):
    flood = "while :; do seq -f 'GET /item/%g 200' 300; sleep 0.05; done"
    process = start("shellwrap", "-c", f"seq -f 'GET /item/%g 200' 900; echo '{news}'; {flood}")
    try:
        shown = read_until(process.stdout.fileno(), b"shows the rest]\n")
    finally:
        process.terminate()
        process.communicate()
    stored = re.search(r"recall (\d+)", shown.decode())[1]
    assert news.encode() in shown
    assert call("shellwrap", "recall", stored, "--lines", "500").stdout == b"GET /item/500 200\n"


def run_tests(running, seconds):
    for second in range(seconds):
        running.print(f"not ok {second} - case {second}", "  error: the depot is closed")
        running.wait(1, 20, "ok {} - adds the rates up")


def test_a_slow_test_run_is_shaped_in_one_piece_after_notes_of_its_progress(monkeypatch):
    running = Running(monkeypatch)
    run_tests(running, 30)
    notes = running.shown.splitlines()
    assert 3 <= len(notes) <= 6 and all(note.startswith(b"[still running, ") for note in notes)
    assert b"not ok 0 - case 0" in notes[0]
    running.output.finish(1)
    assert running.shown.count(b"recall") == 1 and b"29 more failures like this" in running.shown


def test_a_test_run_that_stalls_or_goes_on_for_long_is_shown(monkeypatch):
    running = Running(monkeypatch)
    run_tests(running, 5)
    running.wait(10)
    assert running.shown.count(b"recall") == 1 and b"the depot is closed" in running.shown
    run_tests(running, 75)
    assert running.shown.count(b"recall") == 2


def test_a_ready_line_after_a_build_is_not_deferred(monkeypatch):
    running = Running(monkeypatch)
    running.wait(5, 20, "Compiling part{} v1.0.0")
    running.print("Der Dienst ist jetzt erreichbar")
    running.wait(3)
    assert b"\nDer Dienst ist jetzt erreichbar\n" in running.shown
