import json
import os
import sys
import time
from pathlib import Path

import pytest
from support import call
from transcripts import Claude, noise

from shellwrap.reports import statusline
from shellwrap.store import folder
from shellwrap.store.ledger import Entry, record

SESSION = Claude().read("/project/src/big.py", noise("x", 1000)).reply(read=41_000)


def line(**status):
    done = call("shellwrap", "statusline", input=json.dumps(status).encode())
    assert done.returncode == 0
    return done.stdout.decode()


def test_it_shows_context_saving_and_top_leak():
    record(Entry("run", "make", raw=9000, at=time.time() - 2 * 86400))
    record(Entry("run", "make", raw=5000, shown=500))
    record(Entry("recall", "", shown=1000))
    usage = {"input_tokens": 1000, "cache_read_input_tokens": 49_000}
    window = {"context_window_size": 200_000, "current_usage": usage}
    shown = line(transcript_path=str(SESSION.save()), context_window=window)
    assert shown.startswith(
        "context 50.0k (25%) | saved 3.5k today | top leak: big read, src/big.py"
    )
    assert shown.count("\n") == 1


def test_a_compaction_clears_the_leak():
    session = Claude().read("big.py", noise("x", 1000)).compact().reply(read=8890)
    assert line(transcript_path=str(session.save())) == "context 9.0k | saved 0 today\n"


@pytest.mark.parametrize(
    "status",
    [b"", b"{", b"[]", b'{"transcript_path": "pipe"}', b'{"transcript_path": "\\u0000"}'],
)
def test_it_always_prints_a_line(status):
    os.mkfifo("pipe")
    Path(".shellwrap.toml").write_text("broken")
    assert call("shellwrap", "statusline", input=status).stdout == b"saved 0 today\n"


def test_it_reads_only_the_ends_of_huge_files():
    record(Entry("run", "make", raw=5000))
    [day] = Path(folder.writable("ledger")).iterdir()
    transcript = SESSION.save()
    for path in (day, transcript):
        data = path.read_bytes()
        with open(path, "wb") as file:
            file.seek(200 * 1024**3)  # a hole, which takes no room but minutes to read
            file.write(b"\n" + data)
    shown = line(transcript_path=str(transcript))
    day.unlink(), transcript.unlink()
    assert shown.startswith("context 41.1k | saved 5.0k lately | top leak")


def test_a_day_too_long_to_read_is_not_called_today():
    for _ in range(statusline.LEDGER_TAIL // 400):
        record(Entry("run", "x" * 450, raw=1))
    assert line().endswith(" lately\n")


def test_it_loads_neither_typer_nor_rich():
    status = json.dumps({"transcript_path": str(SESSION.save())}).encode()
    done = call(sys.executable, "-X", "importtime", "-m", "shellwrap", "statusline", input=status)
    modules = {line.split()[-1] for line in done.stdout.decode().splitlines()}
    assert "shellwrap.reports.statusline" in modules and not modules & {"typer", "rich"}
