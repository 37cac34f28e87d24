import gzip
import json
import os
import time
from pathlib import Path

import pexpect
import pytest
from support import call
from transcripts import Claude, Codex, noise, report

from shellwrap.reports.leaks import ALLOWANCE
from shellwrap.tokens import estimate

BIG = noise("reading", 1000)
both_clients = pytest.mark.parametrize("client", [Claude, Codex])


def leaks(session):
    found = report("audit", session.save())["leaks"]
    return {leak["kind"]: leak["count"] for leak in found if leak["count"]}


def test_claude_usage_counts_each_reply_once_at_its_final_size():
    found = report("audit", Claude().shell("true", "").shell("date", "").save())
    assert (found["model_calls"], found["tool_calls"], found["skipped_lines"]) == (2, 2, 0)
    assert list(found["usage"].values()) == [20, 200, 40_000, 100]
    assert found["cost"]["total"] == 20 + 200 * 1.25 + 4000 + 100 * 5
    assert found["cost"]["output_share"] == pytest.approx(500 / 4770, abs=1e-4)


def test_an_hour_in_the_cache_costs_more():
    session = Claude().reply()
    session.rows[0]["message"]["usage"]["cache_creation"] = {"ephemeral_1h_input_tokens": 60}
    assert report("audit", session.save())["cost"]["cache_write"] == 40 * 1.25 + 60 * 2


@pytest.mark.parametrize("records", [False, True])
def test_codex_usage_counts_each_call_once(records):
    found = report("audit", Codex(records).shell("true", "").shell("true", "").save())
    assert (found["model_calls"], found["tool_calls"]) == (2, 2)
    assert list(found["usage"].values()) == [2000, 0, 38_000, 100]


@both_clients
def test_a_resumed_copy_counts_only_what_is_new(client):
    session = client().shell("true", "")
    session.save("all/a.jsonl")
    session.shell("date", "").save("all/b.jsonl")
    client().shell("true", "").save("all/other.jsonl")
    found = report("audit", "all", "all/a.jsonl")
    assert (found["model_calls"], found["tool_calls"]) == (3, 3)


def test_a_codex_subagent_does_not_count_its_inherited_history():
    meta = {"parent_thread_id": "parent", "subagent_history_start_ordinal": 7}
    session = Codex(True, meta).shell("inherited", "").shell("own", "")
    for ordinal, row in enumerate(session.rows):
        row["ordinal"] = ordinal
    found = report("audit", session.save())
    assert (found["sessions"], found["subagents"], found["tool_calls"]) == (0, 1, 1)


@both_clients
def test_the_tax_is_a_write_and_a_read_for_each_later_call_before_compaction(client):
    session = client().shell("cat big.txt", BIG).reply().reply().reply().reply().compact().reply()
    [leak] = report("audit", session.save())["top_leaks"]
    write = (10 + 125) / 110 if client is Claude else 1
    assert (leak["kind"], leak["later_calls"]) == ("big read", 3)
    assert leak["avoidable_tokens"] >= estimate(BIG.encode()) - ALLOWANCE
    assert leak["tax"] == round(leak["avoidable_tokens"] * (write + 0.3))


def test_an_early_leak_outranks_a_larger_late_one():
    session = Claude().read("early.txt", BIG)
    for _ in range(30):
        session.reply()
    found = report("audit", session.read("late.txt", noise("other", 1500)).reply().save())
    assert [leak["call"] for leak in found["top_leaks"]] == ["Read early.txt", "Read late.txt"]


@both_clients
def test_a_repeat_is_one_only_within_a_context(client):
    def cat(session):
        return session.shell("cat a", noise("a", 30))

    assert leaks(cat(cat(client()))) == {"repeat": 1}
    assert leaks(cat(cat(client()).compact())) == {}


def test_a_subagent_has_a_context_of_its_own():
    text = noise("a", 200)
    session = Claude().shell("cat a", text).shell("cat a", text, isSidechain=True)
    found = report("audit", session.save())
    assert (found["subagents"], found["top_leaks"], found["replay"]["saved_tokens"]) == (1, [], 0)


@both_clients
def test_only_the_same_failure_is_a_retry_loop(client):
    stuck, moving = client(), client()
    for attempt, cause in enumerate(["import", "syntax", "type", "name"]):
        stuck.shell("make", f"no rule, after {attempt} s", 2)
        moving.shell("make", f"{cause} error", 2)
    assert leaks(stuck) == {"retry loop": 2}
    assert leaks(moving) == {}


def test_serial_calls_are_look_ups_that_could_have_shared_a_turn():
    uses = [("Read", {"file_path": name}, "text") for name in ("alpha.py", "beta.py")]
    assert leaks(Claude().tools(uses[0]).tools(uses[1])) == {"serial calls": 1}
    assert leaks(Claude().tools(*uses)) == {}
    assert leaks(Claude().tools(uses[0]).prompt().tools(uses[1])) == {}
    assert leaks(Claude().read("alpha.py", "import beta").tools(uses[1])) == {}


@both_clients
def test_the_replay_saves_what_shape_does_and_writes_nothing(client, tmp_path):
    Path(".env").write_text("API_KEY=plum7431zebra\n")
    output = noise("building", 600)
    path = client(cwd=Path.cwd()).reply().reply().shell("./build.sh", output).reply().save()
    before = set(tmp_path.rglob("*")), path.read_bytes()
    found = report("audit", path)
    assert (set(tmp_path.rglob("*")), path.read_bytes()) == before
    shaped = call("shellwrap", "shape", "--command", "./build.sh", input=output.encode()).stdout
    saved = estimate(output.encode()) - estimate(shaped)
    assert found["replay"]["saved_tokens"] == saved > 3000
    write = (10 + 125) / 110 if client is Claude else 1
    share = saved * write / found["cost"]["total"]
    assert found["replay"]["share_of_cost"] == pytest.approx(share, abs=1e-4)
    assert found["top_leaks"][0]["kind"] == "noisy command"


def test_the_replay_remembers_within_a_context():
    text = "".join(f"def handler_{n}(request): return render({n})\n" for n in range(100))
    again = Claude().shell("cat app.py", text).shell("git status", "").shell("cat app.py", text)
    assert report("audit", again.save())["replay"]["saved_tokens"] > 500
    fresh = Claude().shell("cat app.py", text).compact().shell("cat app.py", text)
    assert report("audit", fresh.save())["replay"]["saved_tokens"] == 0


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("./build.sh", BIG + "[9 lines left out: shellwrap recall 12ab]"),
        ("shellwrap recall 12ab", BIG),
        ("./build.sh", "<persisted-output>\nOutput too large\n" + BIG[:2000]),
    ],
    ids=["shaped", "recalled", "preview"],
)
def test_what_was_cut_already_is_not_replayed(command, output):
    assert report("audit", Claude().shell(command, output).save())["replay"]["saved_tokens"] == 0


def test_a_script_saves_only_on_output_that_it_printed():
    printing = Codex(True).script("./build.sh", BIG, json.dumps({"output": BIG}))
    [row] = report("audit", printing.save())["replay"]["by_command"]
    assert row["command"] == "build.sh" and row["saved_tokens"] > 3000
    parsing = Codex(True).script("./build.sh", BIG, noise("derived", 50))
    assert report("audit", parsing.save())["replay"]["saved_tokens"] == 0


def test_codex_polls_and_older_shell_calls_keep_their_command():
    running = "Chunk ID: 1\nProcess running with session ID 77\nOutput:\n"
    session = Codex().tool("exec_command", {"cmd": "./serve"}, running)
    session.tool("write_stdin", {"session_id": 77}, running + BIG)
    wrapped = json.dumps({"output": noise("old", 600), "metadata": {"exit_code": 0}})
    session.tool("shell", {"command": ["bash", "-lc", "./old"]}, wrapped)
    rows = report("audit", session.save())["replay"]["by_command"]
    assert {row["command"] for row in rows} == {"serve", "old"}


RULES = f"# Rules\nBe very brief.\n## Release\n```\n# code\n```\n### Steps\n{BIG}## Tests\nAll\n"


def test_always_loaded_text_is_weighed_by_section():
    Path("CLAUDE.md").write_text(RULES)
    attachment = {"type": "instructions", "files": [{"path": "/p/CLAUDE.md", "content": RULES}]}
    block = {"text": f"# AGENTS.md instructions for /p\n{RULES}"}
    for name, session in {
        "/p/CLAUDE.md": Claude().add("attachment", attachment=attachment),
        "/p/AGENTS.md": Codex().item("message", role="user", content=[block]),
        "CLAUDE.md (as it is now)": Claude(cwd=Path.cwd()),
    }.items():
        always = report("audit", session.reply().reply().save())["always_loaded"]
        assert always["tokens"] == pytest.approx(20_000, rel=0.01)
        assert always["parts"][0]["name"].endswith(name)
        assert [row["section"] for row in always["sections"]] == ["Release", "Rules", "Tests"]


def test_since_and_compare_go_by_the_time_of_each_call():
    session = Claude()
    for days, calls in [(20, 4), (10, 2), (1, 1)]:
        session.at = time.time() - days * 86400
        for _ in range(calls):
            session.shell("true", "")
    found = report("audit", session.save(), "--since", "7d", "--compare")
    sides = found["compare"]
    assert [part["tool_calls"] for part in (found, sides["before"], sides["after"])] == [1, 2, 1]
    halves = report("audit", "session.jsonl", "--compare")["compare"]
    assert [halves[side]["tool_calls"] for side in ("before", "after")] == [4, 3]
    assert b"Before and after" in call("shellwrap", "audit", "session.jsonl", "--compare").stdout


def test_with_no_path_it_looks_in_the_clients_folders(monkeypatch):
    assert b"No sessions found" in call("shellwrap", "audit").stdout
    Claude().shell("true", "").save(Path.home() / ".claude/projects/p/a.jsonl")
    Codex().shell("true", "").save("moved/sessions/2026/03/01/rollout.jsonl")
    monkeypatch.setenv("CODEX_HOME", os.path.abspath("moved"))
    assert report("audit")["tool_calls"] == 2


def test_files_as_people_save_them_give_the_same_result():
    path = Claude().shell("cat a", BIG).reply().save()
    Path("dos.jsonl").write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    Path("packed.JSONL.GZ").write_bytes(gzip.compress(path.read_bytes()))
    assert (
        report("audit", path) == report("audit", "dos.jsonl") == report("audit", "packed.JSONL.GZ")
    )


def test_cut_off_and_unknown_lines_are_counted_and_skipped():
    lines = Claude().shell("true", "").lines()
    Path("a.jsonl").write_bytes(b'{"type": "novel"}\n[1]\n' + b"".join(lines) + lines[0][:40])
    found = report("audit", "a.jsonl")
    assert (found["tool_calls"], found["skipped_lines"], found["damaged_lines"]) == (1, 3, 2)
    assert b"Skipped 3 lines" in call("shellwrap", "audit", "a.jsonl").stdout


@pytest.mark.parametrize(
    ("argv", "cause"),
    [(["missing"], b"missing: no such"), (["pipe"], b"not a regular"), (["--since", "x"], b"7d")],
)
def test_bad_input_names_its_cause(argv, cause):
    os.mkfifo("pipe")
    done = call("shellwrap", "audit", *argv)
    assert done.returncode == 125 and cause in done.stdout


@pytest.mark.parametrize(
    "command",
    [
        "./login from-the-dotenv",
        "API_TOKEN=typed-in-here1 ./login",
        "./login -H 'Authorization: Bearer typed-in-here1'",
        "./login -H 'X-Api-Key: typed-in-here1'",
        "./login --password typed-in-here1",
        "./login typed-inX9k2Lq7Zm4Tb8Wc1",
        "./login -u me:typed-in-here1",
        """./login -d '{"secret": "typed-in-here1"}'""",
        "./login https://me:typed-in-here1@example.com/",
    ],
)
def test_commands_are_masked(command):
    Path("app").mkdir()
    Path("app/.env").write_text("API_KEY=from-the-dotenv\n")
    path = Claude(cwd=Path.cwd() / "app").shell(command, BIG).save()
    shown = json.dumps(report("audit", path))
    assert "[masked" in shown and "typed-in" not in shown and "the-dotenv" not in shown


def test_a_command_stays_text_in_the_terminal():
    path = Claude().shell("x '[/b] [red] :dog: \x1b[2J'", BIG).save()
    shown = call("shellwrap", "audit", str(path)).stdout
    assert b"x '[/b] [red] :dog: ?[2J'" in shown and b"\x1b" not in shown


def test_a_terminal_gets_a_progress_bar(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    shown = pexpect.run(f"shellwrap audit {Claude().shell('true', '').save()}", timeout=120)
    assert b"Reading" in shown and b"1 tool call" in shown
