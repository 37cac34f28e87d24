import json
import os
import sys
import time
from pathlib import Path

import pytest
from support import call
from transcripts import Claude, noise, report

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
    usage = {"input_tokens": 1000, "cache_read_input_tokens": 39_000}
    window = {"context_window_size": 200_000, "current_usage": usage}
    shown = line(transcript_path=str(SESSION.save()), context_window=window)
    assert shown.startswith(
        "context 40.0k (20%) | saved 1.5k today | top leak: big read, src/big.py"
    )
    assert shown.count("\n") == 1


def cache_warning(left, ttl="5m", size=200_000, model="claude-opus-5-5"):
    return line(
        model={"id": model},
        context_window={"current_usage": {"cache_read_input_tokens": size}},
        prompt_cache={"ttl": ttl, "expires_at": time.time() + left, "recache_tokens_if_cold": size},
    )


def test_a_large_cache_that_is_about_to_expire_is_priced():
    assert "next call then $1.00, now $0.04" in cache_warning(100)
    assert "next call then $1.60, now $0.04" in cache_warning(500, "1h")
    assert "cache expired: next call $1.00 |" in cache_warning(-1)
    assert "next call 250.0k input tokens' worth" in cache_warning(-1, model="unheard-of")
    assert "cache" not in cache_warning(290) + cache_warning(100, size=20_000)


def test_the_transcript_tells_of_the_cache_where_the_client_does_not():
    session = Claude(at=time.time() - 1000).reply(read=199_890)
    assert "cache expired: next call $1.25" in line(transcript_path=str(session.save()))
    session.rows[0]["message"]["usage"]["cache_creation"] = {"ephemeral_1h_input_tokens": 100}
    session.reply(write=0, read=199_990).reply(isSidechain=True)
    assert line(transcript_path=str(session.save())) == "context 200.0k | saved 0 today\n"


def test_its_saving_is_that_of_stats():
    for raw, run_id in [(9000, "r1"), (9000, "")]:
        record(Entry("run", "make", raw=raw, shown=500, run_id=run_id))
    assert report("stats")["saved_tokens"] == 6000 and line() == "saved 6.0k today\n"


def test_a_noisy_command_is_named_without_its_arguments():
    session = Claude().shell("cd app && npm test -- --token typed-in", noise("x", 1000))
    assert "top leak: noisy command, npm (" in line(transcript_path=str(session.save()))


def test_a_compaction_clears_the_leak():
    session = Claude().read("big.py", noise("x", 1000)).compact().reply(read=8890)
    assert line(transcript_path=str(session.save())) == "context 9.0k | saved 0 today\n"


@pytest.mark.parametrize(
    "status",
    [
        b"",
        b"{",
        b"[]",
        b'{"prompt_cache": {"expires_at": NaN}}',
        b'{"transcript_path": "pipe"}',
        b'{"transcript_path": "\\u0000"}',
    ],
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


def test_it_loads_no_slow_library():
    status = json.dumps({"transcript_path": str(SESSION.save())}).encode()
    done = call(sys.executable, "-X", "importtime", "-m", "shellwrap", "statusline", input=status)
    modules = {line.split()[-1] for line in done.stdout.decode().splitlines()}
    assert "shellwrap.reports.statusline" in modules and not modules & {
        "typer",
        "rich",
        "typing",
        "tomllib",
    }
