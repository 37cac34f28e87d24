"""What holds for every output."""

import random
import re
import shlex
import subprocess
import sys
from pathlib import Path

import bpe_openai
import outputs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from outputs import REPORTS, accounted, joined, pages, recalled, runs, shown_for
from support import call, run_id, shell

import shellwrap
from shellwrap.config.settings import load
from shellwrap.engine.stream import Stream
from shellwrap.request import Reader, Request
from shellwrap.store.memory import Memory

ENCODING = bpe_openai.get_encoding("o200k_base")
HUGE = (9_000, 40_000)  # lines, which are sieved
FOOTER = re.compile(rb"\[shellwrap recall \d+ shows the rest\]\n\Z")
seeds = st.integers(0, 10**6).map(random.Random)
readers = st.builds(
    Reader,
    client=st.sampled_from(["", "codex"]),
    cap=st.sampled_from([1_100, 4_000, 30_000]),
    failure_cap=st.sampled_from([None, 1_100]),
    line_cap=st.sampled_from([None, 20, 200]),
    hides_exit_code=st.booleans(),
)


def tokens(data):
    text = data.decode(errors="replace")
    pieces = (text[at : at + 50_000] for at in range(0, len(text), 50_000))
    return sum(len(ENCODING.encode_ordinary(piece)) for piece in pieces)


def check_accounts(command, data, status, reader=None):
    shown = shown_for(command, data, status, reader)
    hidden = accounted(shown, data)
    assert bool(hidden) == bool(FOOTER.search(shown))
    if hidden:
        lines = data.splitlines(keepends=True)
        given_back = iter(recalled(run_id(shown)).splitlines(keepends=True))
        assert all(lines[number - 1] in given_back for number in hidden)
        assert recalled(run_id(shown), everything=True) == data


@given(runs(REPORTS), readers)
def test_shown_and_marked_lines_add_up_and_every_gap_recalls(run, reader):
    check_accounts(*run, reader)


@settings(max_examples=8)
@given(runs(REPORTS, HUGE))
def test_shown_lines_and_gaps_of_huge_output_add_up(run):
    check_accounts(*run)


@given(runs(), readers)
def test_shown_text_is_the_commands_own(run, reader):
    command, data, status = run
    text = data.decode()
    for line in shown_for(command, data, status, reader).decode().split("\n"):
        if not (line.startswith("[") and line.endswith("]")):
            own = re.sub(r" \[\d+ \w+\]$", "", line)  # a count beside a file or folder
            assert all(piece.strip() in text for piece in outputs.INLINE.split(own)), line


@given(runs(), readers)
def test_a_line_of_any_kind_is_shown_or_recalled(run, reader):
    command, data, status = run
    shown = shown_for(command, data, status, reader)
    rest = set(recalled(run_id(shown)).splitlines()) if FOOTER.search(shown) else set()
    for line in set(data.splitlines()) - rest:
        assert re.sub(rb"^\S*/(?:\S+?\.py:)?", b"", line).strip() in shown


@settings(max_examples=25)
@given(runs(sizes=(400, 1500)), st.sampled_from([1_100, 30_000]), st.sampled_from([None, 30]))
def test_recall_pages_fit_the_reader_and_add_up(run, cap, line_cap):
    if FOOTER.search(shown := shown_for(*run)):
        for text in pages(run_id(shown), cap, line_cap):
            assert len(text) <= cap and text.count(b"\n") <= (line_cap or 2000)
        assert recalled(run_id(shown), cap=cap, line_cap=line_cap, everything=True) == run[1]


@pytest.mark.parametrize("unit", ["x", "é", "ab 文"])
@pytest.mark.parametrize("size", [40_000, 400_000, 2_500_000])
@pytest.mark.parametrize("command", ["./job", "sed -n 1,5p f"])
def test_a_clipped_line_gives_its_true_count_and_recalls(command, size, unit):
    line = unit * (size // len(unit.encode()))
    data = joined(["start", line, "end"])
    shown = shown_for(command, data, step=70_001)
    start, clipped, end, *_ = shown.decode().split("\n")
    is_prose = " " in unit  # which, like a read, comes whole up to the cap
    if (command == "./job" and not is_prose) or len(line) > 30_000:
        cut = sum(map(int, re.findall(r"\[cut (\d+) chars\]", clipped)))
        assert (start, len(outputs.INLINE.sub("", clipped)) + cut, end) == (
            "start",
            len(line),
            "end",
        )
        assert recalled(run_id(shown), lines="2", cap=300_000) == joined([line])
    else:
        assert shown == data


@settings(max_examples=200)
@given(runs(sizes=(12, 20, 30, 45, 60, 90, 150, 280, 400)), st.sampled_from([None, 0, 100, 500]))
def test_never_longer_in_real_tokens(run, budget):
    shown = shown_for(*run, budget=budget)
    assert tokens(shown) <= tokens(run[1]) and len(shown) <= len(run[1])


@given(
    st.binary(max_size=999).map(lambda data: data.translate(None, b"\r\b\x1b")), st.integers(0, 2)
)
def test_short_output_is_untouched(data, status):
    assert shellwrap.shape(data, command="pytest", exit_code=status, budget=1).data == data


odd_lines = st.lists(
    st.sampled_from([b"\r", b"\t", b" ", b"\x1b[31m", b"\b", b"\xe9", b"\n", b"\r\n", b"PASSED"]),
    max_size=30,
).map(b"".join)


@given(
    seeds,
    odd_lines,
    st.sampled_from([None, 7, 4096]),
    st.sampled_from(
        [
            *("cat f", "head -n 500 f", "tail -500 f", "sed -n 1,500p f", "cat f | head -500"),
            *("cd src && cat f", "cat f g", "echo one; cat f", "ls; cat f", "git show HEAD:f"),
            *("for f in *.py; do cat $f; done", "grep -c x g; sed -n 1,500p f"),
        ]
    ),
)
def test_a_read_comes_byte_for_byte(rng, odd, step, command):
    data = joined(outputs.source(rng, 150)) + odd + joined(outputs.log(random.Random(3), 9)) + odd
    assert shown_for(command, data, step=step) == data


@given(seeds, st.sampled_from(["cat f; pytest -v", "pytest -v; sed -n 1,200p f", "cat f; ./job"]))
def test_also_beside_a_test_run(rng, command):
    file = joined(outputs.source(rng, 200)).replace(b"\n", rng.choice([b"\n", b"\r\n"]))
    tests = joined(outputs.suite(rng, 200))
    shown = shown_for(command, file + tests if command[:3] == "cat" else tests + file, 1)
    assert file in shown and b"3 failed, 200 passed" in shown


@pytest.mark.parametrize("data", [b"\n" * 20_000, b"1\n" * 11_000, b"a" * 24_000])
def test_a_file_under_the_size_cap_is_whole_whatever_its_lines(data):
    assert shown_for("cat f", data) == data


def test_a_range_that_just_fits_is_whole():
    data = joined(outputs.source(random.Random(1), 900))[:29_999] + b"\n"
    assert shown_for("sed -n 1,900p f", data) == data


@pytest.mark.parametrize("make, count", [(outputs.source, 2_000), (outputs.numbers, 25_000)])
@pytest.mark.parametrize(
    "command", ["sed -n '5,{}p' 'src/a b'", "cd src && head -{} 'a b' | tail -n +5"]
)
def test_a_range_past_the_cap_names_the_next_and_that_gives_the_rest(command, make, count):
    lines = make(random.Random(1), count)
    Path("src").mkdir()
    Path("src/a b").write_bytes(joined(lines))
    shown, read = shell(command.format(count)).stdout, []
    while True:
        assert len(shown.decode()) <= 30_000
        read += [line for line in shown.decode().split("\n")[:-1] if not line.startswith("[")]
        if not (more := re.search(r"shellwrap read ('.*?'[:\d-]*)", shown.decode())):
            break
        shown = call("shellwrap", "read", *shlex.split(more[1])).stdout
    assert read == lines[4:]


@pytest.mark.parametrize(
    "command", ["zcat f.gz | head -9000", "head -9000 f | sort", "head -9000 $f"]
)
def test_no_range_is_named_that_would_give_other_text(command):
    shown = shown_for(command, joined(outputs.source(random.Random(1), 2000)))
    assert b"shellwrap read" not in shown and FOOTER.search(shown)


def test_source_hunks_between_huge_lockfiles_all_show():
    def file(name, lines):
        return [f"diff --git a/{name} b/{name}", "@@ -1 +1 @@", *(f"+{line}" for line in lines)]

    hunk, locked = [f"x = {n}" for n in range(200)], [f'"{n}": "1.0"' for n in range(9000)]
    data = joined(file("a.lock", locked) + file("b.py", hunk) + file("c.lock", locked))
    assert joined(file("b.py", hunk)) in shown_for("git diff", data)


@given(runs(), st.sampled_from([1, 333, 4096]))
def test_the_text_is_the_same_however_the_output_arrives(run, step):
    step = max(step, len(run[1]) // 2000)
    assert shown_for(*run, step=step) == shown_for(*run) == shown_for(*run, store=False)


@settings(max_examples=6)
@given(runs(sizes=HUGE))
def test_huge_output_gives_the_same_text_however_it_arrives(run):
    assert shown_for(*run, step=4093) == shown_for(*run)


@pytest.mark.parametrize("command, make", outputs.KINDS[:9])
def test_the_text_is_the_same_in_another_process_with_another_store(
    command, make, monkeypatch, tmp_path
):
    data, results = joined(make(random.Random(5), 700)), set()
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        monkeypatch.setenv("SHELLWRAP_HOME", str(tmp_path / seed))
        results.add(call("shellwrap", "shape", "--command", command, input=data).stdout)
    assert results == {shellwrap.shape(data, command=command).data}


@settings(max_examples=150)
@given(runs(), readers, st.sampled_from(["", "[timed out after 5 s]"]))
def test_never_over_the_readers_caps(run, reader, note):
    command, data, status = run
    shown = shown_for(command, data, status, reader, note=note)
    if len(data) >= 1000:
        size = len(shown) if reader.client == "codex" else len(shown.decode())
        assert size <= (reader.failure_cap if status else reader.cap)
        assert shown.count(b"\n") <= (reader.line_cap or size)
        assert note.encode() in shown and (b"[cut" not in shown or FOOTER.search(shown))


@given(seeds, readers)
def test_under_any_cap_a_failed_run_keeps_its_verdict_and_a_cause(rng, reader):
    data = joined(outputs.suite(rng, 300))
    shown = shown_for("pytest -v", data, 1, reader)
    assert b"3 failed, 300 passed" in shown and (b"ValueError" in shown) == (b"ValueError" in data)


FAULTS = [
    *("engine.shorten.Selection.__init__", "engine.shorten.Selection.with_footer"),
    *("shaping.sections.select", "shaping.layout.fit", "engine.shorten.prepare"),
    *("shaping.sieve.Sieve.sift", "shaping.sieve.Sieve.lines", "shaping.binary.leave_out"),
    *("engine.pace.Pace.__init__", "engine.pace.Pace.is_late", "shaping.repeats.showing_of"),
    *("store.runs.Run.add", "store.runs.Run.commit", "store.notes.Notebook.update"),
    *("store.memory.Memory.recollect", "store.memory.Memory.advance"),
    *("engine.limits.loop_warning", "store.ledger.record", "store.bounds.prune_sometimes"),
    *("formats.terminal.render.Renderer.feed", "formats.terminal.render.Renderer.flush"),
    "formats.terminal.screen.Screen.take",
]
AFTER_PRINTING = ("showing_of", "advance", "loop_warning", "record", "sift", "lines", "prepare")


def fail(*arguments, **options):
    raise RuntimeError("injected")


@pytest.mark.parametrize("count", [600, 50_000])
@pytest.mark.parametrize("target", FAULTS)
def test_a_fault_of_ours_costs_the_reader_nothing(target, count, monkeypatch):
    data = joined([f"row {n} plum7431zebra" for n in range(count)])
    masked, parts = data.replace(b"plum7431zebra", b"[masked: secret]"), []
    request = Request("./job", load(), Reader(memory=Memory()), secrets=["plum7431zebra"])
    output = Stream(request, parts.append)
    output.feed(data[:3000])
    monkeypatch.setattr(f"shellwrap.{target}", fail)
    list(output.warm_up())
    output.tick()
    output.feed(data[3000:])
    output.finish(1)
    shown = b"".join(parts)
    assert b"plum" not in shown
    if shown != masked:  # the fault lay outside the selection, which went ahead
        assert target.endswith(AFTER_PRINTING) or target.startswith("formats")
        accounted(shown, masked)


def test_after_a_fault_of_ours_the_command_has_run_once_and_keeps_its_status(monkeypatch):
    Path(".env").write_text("KEY=plum7431zebra\n")
    monkeypatch.setattr("shellwrap.shaping.sections.select", fail)
    result = shellwrap.run("echo ran >>count; . ./.env; seq 900; echo $KEY; exit 3")
    assert result.data == joined([*range(1, 901), "[masked: KEY]"]) and result.exit_code == 3
    assert Path("count").read_text() == "ran\n"


WATCHED = """
import os, sys
def refuse(event, arguments):
    if event.startswith("socket."):
        os.write(1, b"used the network: " + event.encode())
        os._exit(99)
sys.addaudithook(refuse)
from shellwrap.cli.entry import main
main()
"""


@pytest.mark.parametrize("line", ["-c 'seq 3000'", "shape", "stats", "profile list", "rules"])
def test_nothing_uses_the_network(line):
    result = call(sys.executable, "-c", WATCHED, *shlex.split(line), input=b"1\n" * 2000)
    assert result.returncode == 0, result.stdout


def test_no_process_outlives_a_command():
    """Every process that it starts inherits the pipe, which ends only when they all have."""
    process = subprocess.Popen(["sh", "-c", "shellwrap -c 'seq 3000' 9>&1"], stdout=subprocess.PIPE)
    assert b"3000" in process.communicate(timeout=120)[0]
