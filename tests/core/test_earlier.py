"""`recall --grep` with no id searches one reader's results, and a growing log can be followed."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from support import call, shell

import shellwrap
from shellwrap.engine import earlier
from shellwrap.engine.recall import page
from shellwrap.request import Reader
from shellwrap.store import bounds, folder, journal, ledger, runs
from shellwrap.store.journal import Result

pytestmark = pytest.mark.usefixtures("store")
SECRET = "Zx81kQp0Lm3Vt7Yw9Rb2"
PASSES = "seq -f 'ok %g - fine' 3000"


def said(command, **variables):
    return shell(command, env=os.environ | variables).stdout.decode()


def found(pattern, **variables):
    return said(f"shellwrap recall --grep {shlex.quote(pattern)}", **variables)


def claude_transcript(path, *calls):
    """Each call is a tool, its input and its result."""
    rows = []
    for number, (name, given, text) in enumerate(calls):
        use = {"type": "tool_use", "id": str(number), "name": name, "input": given}
        result = {"type": "tool_result", "tool_use_id": str(number), "content": text}
        for kind, block in (("assistant", use), ("user", result)):
            rows.append({"type": kind, "cwd": os.getcwd(), "message": {"content": [block]}})
    path = Path.home() / ".claude/projects/app" / path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def in_claude(session):
    return {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session}


def test_short_and_spared_lines_are_found_once_and_only_by_their_reader(monkeypatch):
    said("echo harbour of another", SHELLWRAP_SESSION="other")
    monkeypatch.setenv("SHELLWRAP_SESSION", "me")
    assert "ok 1500 " not in said(PASSES)
    said("printf '%s\\n' above har''bour below")
    first = found("harbour|ok (1500|3000) ")
    hits = [line for line in first.splitlines() if not line.startswith("[")]
    assert hits == ["1500:ok 1500 - fine", "3000:ok 3000 - fine", "2:harbour"]
    assert found("harbour|ok (1500|3000) ") == first  # a search doesn't find earlier searches
    around = re.findall(r"shellwrap recall \d+", first)[-1]
    assert said(around) == "above\nharbour\nbelow\n"
    assert found("fine", SHELLWRAP_SESSION="other") == "[no earlier result has such a line]\n"
    bounds.purge()
    assert "harbour" not in found("harbour")


def test_readers_whose_journals_share_a_file_are_kept_apart():
    assert journal.file_name("plumless") == journal.file_name("buckeroo")
    journal.add("plumless", Result("shell", "a", "tab\t, \\n, é and \udcff\n"))
    folder.append_line(f"{folder.writable('journals')}/{journal.file_name('plumless')}", b"\\x\t")
    assert [it.text for it in journal.results("plumless")] == ["tab\t, \\n, é and \udcff\n"]
    assert not list(journal.results("buckeroo"))


def test_a_launch_searches_the_conversation_that_it_is_now_in():
    for name in ("first", "second"):
        journal.add(name, Result("fetch", "page", f"harbour {name}"))
        journal.link("launch", name)
    assert found("harbour", SHELLWRAP_LAUNCH="launch") == "[fetch page]\n1:harbour second\n"


@pytest.mark.parametrize(
    ("arguments", "cause"), [([], "needs the ID"), (["--grep", "x"], "SHELLWRAP_SESSION")]
)
def test_a_search_needs_a_pattern_and_a_reader(arguments, cause):
    done = call("shellwrap", "recall", *arguments)
    assert done.returncode == 125 and cause in done.stdout.decode()


def test_a_transcript_that_never_passed_through_us_is_masked_and_under_the_policy():
    Path("private").mkdir()
    Path("private/plan.txt").write_text("harbour rival\n")
    Path(".env").write_text(f"API_KEY={SECRET}\n")
    Path(".shellwrap.toml").write_text('[read]\ndeny = ["private/**"]\n')
    hits = "a.txt:1:harbour public\nprivate/plan.txt:1:harbour rival\n"
    claude_transcript(
        "s.jsonl",
        ("Read", {"file_path": os.path.abspath("private/plan.txt")}, "1\tharbour rival"),
        ("Bash", {"command": "cat private/plan.txt"}, "harbour rival"),
        ("Bash", {"command": "grep -rn harbour ."}, hits),
        ("Bash", {"command": "show"}, f"harbour \x1b[1m{SECRET[:10]}\x1b[0m{SECRET[10:]}"),
        ("Grep", {"pattern": "harb"}, hits.replace("public", "open")),
        ("WebFetch", {"url": f"https://example.test/{SECRET}"}, f"harbour key {SECRET}"),
    )
    claude_transcript("other.jsonl", ("WebFetch", {"url": "x"}, "harbour rival"))
    shown = found("harbour", **in_claude("s"))
    assert all(part in shown for part in ("harbour public", "harbour open", "harbour key [masked"))
    assert SECRET[:10] not in shown and "rival" not in shown
    assert "rival" not in said(re.findall(r"shellwrap recall \d+", shown)[0])
    for guess in (SECRET[:6], "rival"):  # nor does a hit tell what is hidden
        assert found(guess, **in_claude("s")) == "[no earlier result has such a line]\n"


def test_what_claude_put_in_a_file_is_searched_and_a_subagents_results_are_its_own():
    preview = "<persisted-output>\nToo large. Full output saved to: /x/s/tool-results/a.txt\n\nx"
    path = claude_transcript("s.jsonl", ("mcp__db__query", {"query": "q"}, preview))
    claude_transcript("s/subagents/agent-a1.jsonl", ("WebFetch", {"url": "x"}, "harbour below"))
    (saved := path.parent / "s/tool-results").mkdir()
    (saved / "a.txt").write_text("x\nharbour saved\n")
    (notes := Path.home() / ".local/share/shellwrap/sessions/s").mkdir(parents=True)
    assert re.findall(r"harbour \w+", found("harbour", **in_claude("s"))) == ["harbour saved"]
    (notes / "call.a1.p.1").touch()
    assert re.findall(r"harbour \w+", found("harbour", **in_claude("s"))) == ["harbour below"]


@pytest.mark.parametrize("reader", [Reader(cap=1200), Reader(line_cap=20)])
def test_pages_fit_the_reader_and_add_up(reader):
    texts = ["".join(f"hit {n}.{row}\n" for row in range(n * 9)) for n in range(9)]
    results = [Result("fetch", f"page {n}", text) for n, text in enumerate(texts)]
    lines, hits = "1-", []
    while lines:
        text = earlier.page(earlier.Search("hit", results, results), lines, reader).decode()
        assert len(text) <= reader.cap and text.count("\n") <= (reader.line_cap or 2000)
        assert text.startswith("[fetch page")
        hits += re.findall(r"(?m)^\d+:(.*\n)", text)
        lines = "".join(re.findall(r"more: shellwrap recall --lines (\S+) --grep hit ", text))
    assert "".join(hits) == "".join(texts)


def test_a_growing_log_names_the_command_that_gives_only_what_is_new():
    run_id, command, seen = runs.reserve(), "", []

    def chunks():
        nonlocal command
        for chunk in (b"", b"one\ntw", b"", b"o\nthree\n"):
            yield chunk
            *lines, last = said(command or f"shellwrap recall {run_id}").splitlines()
            seen.append(lines)
            command = re.search(r"shellwrap recall [^]]*", last)[0]
        assert b"--lines 4- --grep thr " in page(run_id, grep="thr")
        yield b"end\n"

    runs.append(run_id, chunks())
    assert seen == [[], ["one", "tw"], [], ["o", "three"]]
    assert said(command) == "end\n"


@pytest.mark.parametrize("as_module", [False, True])
def test_the_recall_that_we_print_works_when_we_are_not_on_the_path(as_module, tmp_path):
    (place := tmp_path / "my tools").mkdir()
    program = [shutil.copy(shutil.which("shellwrap"), place)]
    program = [sys.executable, "-m", "shellwrap"] if as_module else program
    command, env = "seq -f 'ok %g - fine' 9000", os.environ | {"PATH": os.defpath}
    for _ in range(2):  # the footer, then the line that names the next page
        last = call(*program, "-c", command, env=env).stdout.decode().splitlines()[-1]
        command = re.fullmatch(r"\[(?:more: )?(.* recall \d+(?: --lines \S+)?).*\]", last)[1]
    assert b" - fine\n" in call("sh", "-c", command, env=env).stdout
    assert "[shellwrap recall " in shellwrap.run(PASSES).text


def test_a_run_stored_in_claudes_sandbox_is_counted_recalled_and_purged(monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_TMPDIR", os.environ["TMPDIR"])  # two paths to one store
    inner = Path(os.environ["TMPDIR"], f"claude-{os.getuid()}")
    inner.mkdir()
    shown = said(PASSES, TMPDIR=str(inner), SHELLWRAP_HOME="/dev/null/read-only")
    recall = ["shellwrap", "recall", re.findall(r"recall (\d+)", shown)[-1], "--lines", "7"]
    assert call(*recall).stdout == b"ok 7 - fine\n"
    assert len([*ledger.entries()]) == 2  # the run and its recall, as stats reads them
    assert not any(str(inner) in it for it in folder.readable("cache", in_sandboxes=False))
    assert bounds.purge() == 1
    assert call(*recall).returncode == 125
