import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from support import call, run_id, shell
from transcripts import report

from shellwrap.history.usage import Usage
from shellwrap.reports import billed
from shellwrap.reports.commands import family
from shellwrap.reports.regret import CALL_TOKENS
from shellwrap.store import folder
from shellwrap.store.ledger import Entry, record
from shellwrap.tokens import estimate

MARKUP = "x '[/b] :dog: \x1b[2J \"><img src=x><script>document.title=1</script>'"


def ran(command="make", raw=1000, shown=100, **fields):
    record(Entry("run", command, raw=raw, shown=shown, **fields))


def test_a_saving_counts_only_what_the_client_would_have_sent():
    shell("seq 300000 | tail -3")
    assert report("stats")["saved_tokens"] == 0
    shown = shell("seq 300000").stdout
    saved = report("stats")["saved_tokens"]
    assert 5000 < saved <= estimate(call("seq", "300000").stdout[:30_000])
    recalled = call("shellwrap", "recall", run_id(shown), "--lines", "1000-2000").stdout
    found = report("stats")
    assert found["saved_tokens"] == saved - estimate(recalled) - CALL_TOKENS
    assert (found["cuts"], found["regrets"]) == (1, 1)


def test_each_table_adds_up_to_the_total():
    ran("cd app && git diff HEAD", project="/a", run_id="r1", at=time.time() - 3 * 86400)
    ran("git diff", project="/b")
    ran("pytest -q", project="/b", raw=50, shown=50)
    record(Entry("recall", "", run_id="r1", shown=2000))
    record(Entry("recall", "", run_id="expired", shown=30))
    record(Entry("refusal", "cat .env", shown=20))
    found = report("stats")
    assert found["saved_tokens"] == 1800 - 2050 - 2 * CALL_TOKENS
    for table in ("by_day", "by_project", "by_command"):
        assert sum(row["saved_tokens"] for row in found[table]) == found["saved_tokens"]
    assert (found["by_command"][-1]["command"], found["by_command"][-1]["runs"]) == ("git diff", 2)
    assert report("stats", "--since", "1d")["runs"] == 3


@pytest.mark.parametrize(
    ("change", "regrets"),
    [({}, 1), ({"checksum": 8}, 0), ({"reader": "other"}, 0), ({"at": 1e9 + 900}, 0)],
)
def test_only_a_prompt_and_unchanged_rerun_is_a_regret(change, regrets):
    first = {"profile": "make", "checksum": 7, "at": 1e9}
    ran(run_id="r1", **first)
    ran(**first | change)
    [row] = report("stats")["by_profile"]
    assert (row["profile"], row["cuts"], row["regret_rate"]) == ("make", 1, regrets)


def test_a_rerun_saves_nothing_and_is_charged_with_its_call():
    ran(run_id="r1", raw=5000, shown=100)
    ran(raw=5000, shown=5000)
    found = report("stats")
    assert (found["runs"], found["raw_tokens"], found["extra_calls"]) == (2, 5000, 1)
    assert found["saved_tokens"] == -100 - CALL_TOKENS
    assert call("shellwrap", "stats").stdout.startswith(b"Cost at least 2.1k tokens more")


def test_the_proxys_calls_are_priced_by_their_model():
    usage = Usage(input=100_000, cache_read=1_000_000, output=20_000)
    billed.record(billed.Call("a", "claude-opus-5-5", usage, saved=50_000))
    found = report("stats")["proxy"]
    assert (found["cost"], found["dollars"], found["saved_dollars"]) == (250_000, 1, 0.2)
    assert b"saved about $0.20 (16.7%)" in b" ".join(call("shellwrap", "stats").stdout.split())
    billed.record(billed.Call("b", "a-new-model", usage, saved=-80_000))
    found = report("stats")["proxy"]
    assert found["dollars"] is None and [row["dollars"] for row in found["by_model"]] == [1, None]
    said = billed.wording(billed.Totals(billed.calls()).report())
    assert "cost about 30.0k input tokens' worth" in said
    assert report("stats", "--since", "2999-01-01")["proxy"]["calls"] == 0


def test_a_ledger_of_the_first_release_opens():
    line = b"\nrun\tmake \\xe9\t/app\tme\tmake\t12\t0\t900\t100\t7\t1750000000000\t."
    Path(folder.writable("ledger"), "2025-06-15.tsv").write_bytes(line)
    found = report("stats")
    assert (found["saved_tokens"], found["cuts"], found["proxy"]["calls"]) == (800, 1, 0)


def test_a_cut_is_regretted_once():
    ran(run_id="r1")
    for _ in range(3):
        record(Entry("recall", "", run_id="r1", shown=10))
    assert report("stats")["regret_rate"] == 1 == report("stats")["regrets"]


def test_the_largest_unmatched_output_of_each_command_is_listed():
    ran("pytest", raw=9000, profile="pytest")
    ran("./deploy a", raw=2000)
    ran("./deploy --token typed-in-here1", raw=3000)
    ran("./small", raw=400)
    ran("./short", raw=100)
    commands = [row["command"] for row in report("stats")["unmatched"]]
    assert commands == ["./deploy --token [masked: token]", "./small"]


def test_a_secret_in_a_command_reaches_no_report():
    Path(".env").write_text("API_KEY=from-the-dotenv\n")
    shell("seq 3000; true from-the-dotenv")
    assert report("stats")["unmatched"][0]["command"] == "seq 3000; true [masked: API_KEY]"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("cd web && CI=1 npm run build -- --prod 2>&1 | tail", "npm run build"),
        ("/usr/bin/python3 -m pytest tests/", "python3 -m pytest"),
        ("git -C app --no-pager log -3", "git log"),
        ("git fetch && rg todo", "git fetch; …"),
        ("make -j4", "make"),
        ("cat README.md", "cat"),
        ("echo hi", "echo"),
        ("", "(shell)"),
    ],
)
def test_commands_are_named_by_what_they_do(command, name):
    assert family(command) == name


@pytest.mark.parametrize("settings", [{}, {"COLUMNS": "60"}, {"PYTHONIOENCODING": "ascii"}])
def test_tables_keep_their_figures_and_show_commands_as_text(settings):
    ran(MARKUP + " é" * 99, raw=123_456, project="/[bold]p")
    shown = call("shellwrap", "stats", env=os.environ | settings).stdout
    for text in (b"123.4k", b"99.9%", b"estimates", b"upper", b"/[bold]p", b"x '[/b] :dog: ?[2J"):
        assert text in shown
    assert b"\x1b" not in shown


def test_an_empty_ledger_gives_zero_and_a_page():
    assert report("stats", "--html", "empty.html")["saved_tokens"] == 0
    assert "No commands recorded" in Path("empty.html").read_text()


def test_a_page_that_cannot_be_written_is_an_error():
    done = call("shellwrap", "stats", "--html", "missing/page.html")
    assert done.returncode == 125 and b"missing/page.html" in done.stdout


def test_a_browser_shows_the_page_with_commands_as_text(tmp_path):
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("needs chromium")
    ran(MARKUP, project="/<b>p", profile="", run_id="r1", at=time.time() - 3 * 86400)
    ran(profile="<u>", run_id="r2")
    call("shellwrap", "stats", "--html", "page.html")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    flags += [f"--user-data-dir={tmp_path}/browser"] + ["--no-sandbox"] * (os.geteuid() == 0)
    argv = [browser, *flags, "--dump-dom", Path("page.html").absolute().as_uri()]
    short_socket_paths = os.environ | {"TMPDIR": "/tmp"}
    page = subprocess.run(argv, capture_output=True, text=True, timeout=120, env=short_socket_paths)
    assert (
        "<h1>Saved at most 1.8k tokens" in page.stdout and "<title>shellwrap stats<" in page.stdout
    )
    assert page.stdout.count("900 saved, 100 sent") == 2
    assert "&lt;script&gt;document.title=1&lt;/script&gt;'</td>" in page.stdout
    assert not any(text in page.stdout for text in ("<b>p<", "<u><", "<link", "url(", "://"))
