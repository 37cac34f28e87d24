import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from history.talk import APIS, BINDING, Talk, code, noisy, numbered, run_id, size_of
from hypothesis import given, settings
from outputs import accounted, document, joined, listing, log, recalled, runs, search

import shellwrap
from shellwrap.store import folder, journal

CODEX = "Chunk ID: 1a\nWall time: 0.1 seconds\nProcess exited with code 1\nOutput:\n"
SCRIPT = "Script completed\nWall time 0.1 seconds\nOutput:\n"
REMINDER = "\n\n<system-reminder>\nThe user says: stop after this.\n</system-reminder>"


def made(make, count, seed=1):
    return joined(make(random.Random(seed), count)).decode()


def parts(*texts):
    return [{"type": "input_text", "text": text} for text in texts]


def test_importing_shellwrap_does_not_load_history():
    check = "import shellwrap, sys; assert not [m for m in sys.modules if '.history' in m]"
    subprocess.run([sys.executable, "-c", check + "; shellwrap.History"], check=True)


@pytest.mark.parametrize("api", APIS)
def test_a_command_is_shaped_as_the_shell_route_would(api):
    shown = Talk(api).run("pytest -v", noisy())
    assert shown == shellwrap.shape(noisy().encode(), command="pytest -v").text != noisy()


@settings(max_examples=30)
@given(runs(sizes=(12, 60, 150, 400)))
def test_whatever_is_left_out_is_marked_and_recalled_and_nothing_grows(run):
    command, data, status = run
    head = "Exit code 1\n" * status
    shown = Talk().run(command, head + data.decode())
    assert shown.startswith(head) and size_of(shown) <= size_of(head + data.decode())
    if len(data) < 1000 or command.startswith("sed"):
        assert shown == head + data.decode()
    if "[shellwrap recall" in shown:
        assert recalled(run_id(shown), everything=True) == data
    if command in ("pytest -v", "./job"):
        accounted(shown.removeprefix(head).encode(), data)


@pytest.mark.parametrize(
    ("tool", "given", "output"),
    [
        ("mcp__db__list_items", {"table": "items"}, made(document, 900)),
        ("get_logs", {"service": "api"}, made(log, 1500)),
        ("Grep", {"pattern": "a", "output_mode": "content"}, made(search, 1500)),
        ("Glob", {"pattern": "**/*"}, made(listing, 1500)),
        ("webfetch", {"url": "u"}, "<!doctype html><html><body>" + "<div>\n<p>a</p></div>\n" * 900),
        ("mcp__forge__list_comments", {}, made(document, 3000)),
    ],
    ids=["json", "log", "search", "listing", "page", "prose past the cap"],
)
def test_other_tools_long_answers_are_cut_and_recallable(tool, given, output):
    shown = Talk().call(tool, given, output)
    assert size_of(shown) < size_of(output) / 2
    assert recalled(run_id(shown), everything=True).decode() == output


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Read", {"file_path": "a.log", "offset": 1, "limit": 900}),
        ("mcp__fs__read_text_file", {"path": "a.log", "head": 900}),
        ("mcp__forge__list_comments", {"number": 3}),
        ("WebFetch", {"url": "https://example.test", "prompt": "quote the log"}),
        ("webfetch", {"url": "https://example.test/notes.txt"}),
        ("AskUserQuestion", {}),
        ("Skill", {"skill": "deploy"}),
        ("Agent", {"prompt": "find out"}),
        ("Bash", {"command": "shellwrap recall 123456789012"}),
        ("mcp__shellwrap__recall", {"id": "123456789012"}),
        ("Bash", {"command": "SHELLWRAP=off pytest -v"}),
        ("Bash", {"command": "shellwrap run --full -- pytest -v"}),
    ],
)
def test_what_was_asked_for_or_said_comes_whole(tool, given):
    assert Talk().call(tool, given, noisy()) == noisy()


def test_a_read_keeps_every_byte():
    text = numbered(code(1, 100).replace("\n", "\r\n") + "\x1b[31mred\n") + REMINDER
    assert Talk().call("Read", {"file_path": "a.py"}, text) == text


def functions(count):
    body = "    total = first + second * {0}\n    return total - {0}\n\n" * 6
    return "".join(f"def step_{n}(first, second):\n{body.format(n)}" for n in range(count))


def test_a_read_over_the_size_cap_is_outlined_and_comes_whole_if_asked_again():
    talk, text = Talk(), numbered(functions(100))
    shown = talk.call("Read", {"file_path": "a.py"}, text + REMINDER)
    assert "step_99" in shown and len(shown) < len(text) / 4 and shown.endswith(REMINDER)
    assert talk.call("Read", {"file_path": "a.py"}, text) == text


def test_an_outline_names_what_the_cut_lines_use():
    text = numbered(functions(100).replace("second * 50", "load_tariff(second)"))
    *_, names, footer = Talk().call("Read", {"file_path": "a.py"}, text).strip().split("\n")
    assert names == "[names in the cut lines: load_tariff]" and "shellwrap" in footer


def test_a_large_cut_of_an_answer_names_what_the_context_lacks():
    talk = Talk()
    talk.say("It is near known_name.")
    hits = [f"src/m{n // 9}.py:{n}:    rate = rate + {n} * {'step ' * 9}" for n in range(450)]
    hits[223] += " rate_for_zone(known_name)"
    *_, names, footer = talk.run("rg -n rate", "\n".join(hits)).strip().split("\n")
    assert names == "[names in the cut lines: rate_for_zone]" and "shellwrap recall" in footer


def test_those_names_have_a_limit():
    hits = [
        f"src/m{n // 9}.py:{n}:    rate = zone_{n}_a{n * 7919} * {'step ' * 5}" for n in range(500)
    ]
    *_, names, _ = Talk().run("rg -n rate", "\n".join(hits)).strip().split("\n")
    assert names.endswith("…]") and len(names) < 3100


def test_routine_lines_leave_no_names():
    shown = Talk().run("pytest -v", noisy())
    assert len(noisy()) - len(shown) > 8_000 and "names in the cut" not in shown


def test_the_ids_of_a_large_data_file_do_not_undo_its_cut():
    text = numbered("".join(f"row_{n}_a{n * 7919},{'word ' * 10}\n" for n in range(1200)))
    assert len(Talk().call("Read", {"file_path": "a.csv"}, text)) < len(text) / 5


def test_a_part_of_a_file_is_not_outlined_as_if_it_were_all():
    text = numbered(functions(200)[:60_000] + "\n")
    text = "\n".join(text.split("\n")[:2000])
    assert Talk().call("Read", {"file_path": "a.py"}, text) == text


def test_the_clients_words_around_a_result_stay():
    shown = Talk("responses").call("exec_command", {"cmd": "pytest -v"}, CODEX + noisy())
    assert shown.startswith(CODEX) and "[cut " in shown
    assert Talk().run("pytest -v", noisy() + REMINDER).endswith("shows the rest]\n" + REMINDER)


@pytest.mark.parametrize("indent", [None, 2])
def test_code_mode_is_shaped_as_text_and_inside_a_printed_object(indent):
    talk, call = Talk("responses", tools=["exec"]), 'await tools.exec_command({cmd: "pytest -v"})'
    assert "[cut " in talk.call("exec", f"text(({call}).output)", parts(SCRIPT, noisy()))
    printed = json.dumps({"chunk_id": "1a", "exit_code": 1, "output": noisy(2)}, indent=indent)
    shown = json.loads(talk.call("exec", f"text({call})", parts(SCRIPT, printed))[len(SCRIPT) :])
    assert shown["exit_code"] == 1 and "[cut " in shown["output"]


def test_a_script_whose_commands_are_computed_loses_nothing():
    script = "for (const cmd of list) text((await tools.exec_command({cmd})).output)"
    assert Talk("responses", tools=["exec"]).call("exec", script, noisy()) == noisy()


def test_a_poll_is_shaped_as_its_command_and_is_no_second_run():
    talk, running = (
        Talk("responses"),
        CODEX.replace("exited with code 1", "running with session ID 7"),
    )
    talk.call("exec_command", {"cmd": "pytest -v"}, running + noisy())
    shown = talk.call("write_stdin", {"session_id": 7, "chars": ""}, CODEX + noisy())
    assert "[cut " in shown and "last run" not in shown


def test_a_poll_loses_its_terminal_codes_unless_its_command_prints_a_file():
    running = CODEX.replace("exited with code 1", "running with session ID 7")
    frames = "".join(f"\r\x1b[Kworking {n}%" for n in range(99)) + "\r\x1b[Kdone\n"
    for command, shown in ("./job", "done\n"), ("cat capture.txt", frames):
        talk = Talk("responses")
        talk.call("exec_command", {"cmd": command}, running)
        assert talk.call("write_stdin", {"session_id": 7}, CODEX + frames) == CODEX + shown


@pytest.mark.parametrize("api", APIS)
def test_text_that_the_shell_route_has_shaped_passes_as_it_is(api):
    shaped = shellwrap.shape(made(log, 5000).encode(), command="./job", budget=6000).text
    talk = Talk(api)
    assert [talk.run("./job", shaped), talk.run("./job", shaped)] == [shaped, shaped]


def test_an_agent_with_no_shell_is_told_to_repeat_the_call_and_then_gets_all():
    talk, output = Talk("chat", tools=["get_logs", "send_report"]), made(log, 1500)
    shown = talk.call("get_logs", {}, output)
    assert "repeat the call" in shown and "shellwrap" not in shown
    assert talk.call("get_logs", {}, output) == output
    assert talk.call("send_report", {}, made(log, 1500, 2)) == made(log, 1500, 2)


def test_nothing_is_left_out_where_nothing_can_be_stored(monkeypatch):
    monkeypatch.setattr(folder, "writable", lambda part: None)
    talk = Talk()
    talk.add("Bash", {"command": "pytest -v"}, noisy())
    assert talk.results(talk.history.rewrite(talk.request())) == [noisy()]
    assert "a restart can't" in " ".join(talk.history.notices)


def test_every_result_can_be_searched_later(secret):
    Talk(name="reader").run("./job", f"rare_word {secret}\n")
    (result,) = journal.results("reader")
    assert result.subject == "./job" and result.text.startswith("rare_word [masked")


@pytest.mark.parametrize("api", APIS)
def test_a_secret_is_masked_in_results_and_in_what_the_client_adds(api, secret, tmp_path):
    talk = Talk(api)
    talk.say(f"Contents of .env:\nAPI_KEY={secret}")
    talk.run("./job", f"key is {secret}\n{noisy()}")
    talk.call("mcp__web__get", {}, json.dumps({"token": secret}))
    talk.say(f"<system-reminder>.env has changed: API_KEY={secret}</system-reminder>")
    talk.read(12, after=4000)
    fresh = Talk(api)
    fresh.say(f"API_KEY={secret}")
    assert secret not in json.dumps(fresh.send())
    assert secret not in json.dumps(talk.results()) + json.dumps(talk.sent).partition("call_1")[2]
    stored = [path.read_bytes() for path in Path.home().rglob("*") if path.is_file()]
    assert stored and not any(secret.encode() in data for data in stored)


def test_a_secret_in_the_system_text_stays_masked_when_the_client_rewords_it(secret):
    talk = Talk("responses")
    for day in range(3):
        talk.extra = {"instructions": f"Day {day}. API_KEY={secret}"}
        assert "API_KEY=[masked" in talk.send()["instructions"]
        talk.add("Bash", {"command": "true"}, "ok")


def test_a_secret_that_has_left_the_disk_stays_masked_in_later_results_and_stubs(secret, project):
    talk = Talk()
    talk.run("./job", f"{secret} first\n{code(99)}")
    (project / ".env").unlink()
    assert secret not in talk.run("./job --again", f"was {secret}")
    talk.restart()
    talk.read(10, after=4000)
    assert 0 in talk.stubs() and secret not in json.dumps(talk.sent)
    assert secret.encode() not in recalled(run_id(talk.results()[0]))


def test_a_weak_password_is_left_alone_in_a_read_of_an_allowed_file(secret, project):
    (project / "compose.yml").write_text("POSTGRES_PASSWORD: bookstore\n")
    text = "1\tPOSTGRES_PASSWORD: bookstore"
    assert Talk().call("Read", {"file_path": str(project / "compose.yml")}, text) == text


def test_a_search_loses_the_lines_of_denied_files(secret, project):
    hits = ".env:2:POSTGRES_PASSWORD=bookstore\napp.py:1:PASSWORD = read()\n"
    hits += f"{project}/.env-3-OWNER=bookstore\n"
    shown = Talk().call("Grep", {"pattern": "PASSWORD", "output_mode": "content"}, hits)
    assert "bookstore" not in shown and "app.py:1:PASSWORD = read()" in shown


def test_each_result_of_one_reply_is_masked_though_the_client_interleaves_them(secret):
    talk = Talk("responses")
    talk.send()
    talk.add("Bash", {"command": "./a"}, secret)
    talk.add("Bash", {"command": "./b"}, secret)
    del talk.entries[-3]  # one reply has one reasoning
    assert secret not in json.dumps(talk.send())


def test_a_secret_learnt_later_does_not_change_what_thinking_is_bound_to(project):
    talk = Talk(model=BINDING)
    talk.run("./job", "made v7Hq92LmZx04RtYb")
    (project / ".env").write_text("API_KEY=v7Hq92LmZx04RtYb\n")
    assert "[masked" in talk.run("./job", "made v7Hq92LmZx04RtYb")
    assert talk.results()[0] == "made v7Hq92LmZx04RtYb"


def test_a_call_that_only_the_provider_has_leaves_its_result_whole_but_masked(secret):
    output = {"type": "function_call_output", "call_id": "c", "output": secret + "\n" + noisy()}
    request = {"model": "gpt-5.5", "previous_response_id": "r", "input": [output]}
    shown = shellwrap.History().rewrite(request)["input"][0]["output"]
    assert shown.startswith("[masked") and shown.endswith(noisy())


@pytest.mark.parametrize("odd", ["\ud83d", "\0", "'", "$(" * 3000, "a/" * 5000], ids=range(5))
def test_odd_text_in_a_call_or_its_result_costs_nothing(odd, secret):
    talk = Talk("chat")
    talk.add("Bash", {"command": f"echo {odd}"}, "sent without us")
    talk.run(f"./job {odd}", f"{odd} {secret}")
    assert "[masked" in talk.results()[-1]
    assert talk.call("Read", {"file_path": odd}, odd + code(1)) == odd + code(1)


def test_a_file_that_quotes_our_markers_is_read_as_it_is():
    quoted = (
        "[cut 2-9: as shown before by `cat a`]\n[shellwrap recall 123456789012 shows the rest]\n"
    )
    assert Talk().run("cat notes.md", quoted + code(1)) == quoted + code(1)


def test_a_shell_without_shellwrap_is_told_to_repeat_from_then_on():
    talk = Talk()
    assert "shellwrap recall" in talk.run("pytest -v", noisy())
    talk.run("shellwrap recall 1", "Exit code 127\nbash: shellwrap: command not found")
    assert talk.run("pytest -v", noisy()) == noisy()
    assert "repeat the call" in talk.run("pytest -v b", noisy(2))


def test_where_thinking_is_bound_the_first_change_must_be_worth_it():
    slight = "\n".join(noisy().split("\n")[:40]) + "\n" + noisy().split("\n")[-2] + "\n"
    assert Talk(store=False).run("pytest -v", slight) != slight
    talk = Talk(model=BINDING)
    assert talk.run("pytest -v", slight) == slight and not talk.history.notices
    talk.run("pytest -v b", noisy(2))
    assert talk.run("pytest -v c", slight) != slight
