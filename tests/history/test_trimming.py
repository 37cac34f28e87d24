import json
import math
import re
from pathlib import Path

import pytest
from history.talk import APIS, BINDING, EDITABLE, HOUR, OPENAI, Talk, code, noisy, numbered, run_id
from hypothesis import given, settings
from hypothesis import strategies as st
from outputs import recalled

import shellwrap
from shellwrap.config.settings import load
from shellwrap.engine.reading.reread import fold_reread
from shellwrap.request import Request
from shellwrap.store.memory import Memory

EXPIRED = 2 * HOUR
SAFEGUARDS = {"safeguards": [{"type": "dangerous_tool_use", "classifier_context": {"a": 1}}]}


def after_a_pause(api="messages", reads=12, **options):
    talk = Talk(api, **options)
    talk.read(reads)
    talk.idle(1, after=EXPIRED)
    return talk


def misses(usage):
    total = sum(n for key, n in usage.items() if key.endswith("input_tokens"))
    return {"input_tokens": total}


@pytest.mark.parametrize("api", APIS)
def test_once_the_cache_has_expired_all_but_the_last_eight_calls_results_go(api):
    talk = after_a_pause(api)
    assert talk.stubs() == [0, 1, 2, 3, 4]
    assert recalled(run_id(talk.results()[2])).decode() == code(2)


def test_a_stub_tells_what_it_was_and_keeps_the_names_found_nowhere_else():
    talk, body = Talk(), code(50, 150)
    output = f"Exit code 2\n\nchecking 3 modules\nparse_header shared_name\n{body}2 errors found\n"
    talk.run("./check | head -500", output + "\n<system-reminder>Mind the user.</system-reminder>")
    talk.read(8)
    talk.run("true", "shared_name", after=EXPIRED)
    status, first, note, last, *tail = talk.results()[0].split("\n")
    assert (status, first, last) == ("Exit code 2", "checking 3 modules", "2 errors found")
    assert re.match(r"\[trimmed 154 lines; shellwrap recall \d{12}; mentions: ", note)
    assert "parse_header" in note and "shared_name" not in note and "Mind the user" in tail[-1]


def test_a_stub_keeps_long_names_and_hashes_the_most_used_first_but_no_durations():
    talk, name = Talk(), "TestIndexMatchesUsesFixedStringsAndUnstagedContent"
    talk.run("./job", f"start\n{name} 1500ms 3ff08f26\nretry_limit retry_limit\n{code(50)}")
    talk.read(9, after=EXPIRED)
    assert f"mentions: retry_limit {name} 3ff08f26 " in talk.results()[0]


@pytest.mark.parametrize(
    ("form", "kept"), [("a{:08x}", 8), ("a{:039x}", 2), ("k1o3v1rq{:08x}z", 4)]
)
def test_a_stub_keeps_only_a_few_hashes_and_random_ids(form, kept):
    talk, hashes = Talk(), [form.format(n * 7919) for n in range(1, 30)]
    talk.run("./job | head -300", "start\n" + "\n".join([*hashes, "late_name", code(50)]))
    talk.read(9, after=EXPIRED)
    assert f"mentions: {' '.join(hashes[:kept])} late_name" in talk.results()[0]


def test_a_stub_of_json_has_its_size_and_the_names_without_their_escapes():
    talk, body = Talk(), "Fix the total.\n" * 60 + "rate_limit\tmaxCount <base_url>"
    output = json.dumps({"body": body}).replace("<", "\\u003c")
    talk.run("gh issue view 7 --json body", output)
    talk.read(9, after=EXPIRED)
    note = talk.results()[0].split("\n")[1]
    assert note.startswith(f"[trimmed {len(output)} chars; ")
    assert note.endswith("; mentions: rate_limit maxCount base_url]")


def test_a_stub_starts_with_the_output_and_not_with_the_clients_note_on_its_own_cut():
    talk = Talk("responses")
    note = "Warning: truncated output (original token count: 29210)\nTotal output lines: 681\n\n"
    talk.run("cat a.py", f"Wall time: 1 seconds\nOutput:\n{note}import rates\n{code(50)}")
    talk.read(9, after=EXPIRED)
    assert talk.results()[0].startswith("import rates\n[trimmed ")


def test_the_stub_of_an_outline_has_room_for_its_names():
    talk, body = Talk(), "    total = first * 3 + second  # some arithmetic to fill the line\n" * 6
    text = "".join(f"def step_{n}(first, second):\n{body}" for n in range(100))
    talk.call("Read", {"file_path": "a.py"}, numbered(text))
    talk.read(9, after=EXPIRED)
    assert 0 in talk.stubs() and "step_99" in talk.results()[0]


@pytest.mark.parametrize(
    ("status", "output", "left"),
    [
        (0, "M  a.py\n", "M  a.py\n"),
        (1, "no such file\n", "Process exited with code 1\nno such file\n"),
        (0, "", "Process exited with code 0\n"),
    ],
)
def test_a_short_stale_result_loses_only_the_clients_timings_and_counts(status, output, left):
    head = f"Chunk ID: 3f2a1b\nWall time: 0.1042 seconds\nProcess exited with code {status}\n"
    talk, result = Talk("responses"), f"{head}Original token count: 4\nOutput:\n{output}"
    assert talk.run("git status -s", result) == result
    talk.read(12, after=EXPIRED)
    assert talk.results()[0] == left


@pytest.mark.parametrize("indent", [None, 2])
def test_a_short_stale_object_of_a_script_loses_the_same(indent):
    talk = Talk("responses", tools=["exec"])
    fields = {"chunk_id": "7d1f37", "wall_time_seconds": 0.00425, "original_token_count": 4}
    fields |= {"exit_code": -9, "output": "no such file\n"}
    texts = [json.dumps(it, indent=indent) for it in (fields, fields | {"label": "build"})]
    for text in texts:
        talk.call("exec", 'text(await tools.exec_command({cmd: "make"}))', text)
    talk.read(12, after=EXPIRED)
    assert talk.results()[0] == "Exit code -9\nno such file\n"
    assert texts[1] in (left := talk.results()[1]) or b"build" in recalled(run_id(left))


@pytest.mark.parametrize(
    "output",
    [
        json.dumps({"output": "starting\n", "error": code(5, 30)}),
        json.dumps({"chunk_id": "doc7", "output": "Refunds take five days.", "page": 3}, indent=2),
        json.dumps({"output": "disk full", "exit_code": 3, "session_id": "abc"}),
        "Command: ./migrate --env prod --all --until 2031-01-01\nExit code: 0\nOutput:\n3 rows",
    ],
)
def test_data_that_looks_like_a_clients_frame_stays_or_is_recallable(output):
    talk = Talk()
    talk.run("cat job", output)
    talk.read(12, after=EXPIRED)
    left = talk.results()[0]
    assert left == output or recalled(run_id(left)).decode().strip() == output


def test_a_stub_keeps_all_of_a_ruled_verdict_and_a_paths_folders_as_they_are():
    talk, verdict = Talk(), "120 passed, 2 skipped, 14 warnings, 3 deselected, 1 error in 3.21s"
    path = r"C:\repo\tests\test_order.py"
    talk.run("./job | head -300", f"start\n{path}\n{code(50)}{'=' * 30} {verdict} {'=' * 30}\n")
    talk.read(9, after=EXPIRED)
    assert "mentions: test_order " in talk.results()[0]
    assert talk.results()[0].endswith(f"]\n=== {verdict} ===")


def test_the_stub_of_history_that_was_sent_without_us_holds_no_secret(secret):
    talk = Talk("responses")
    head = "Chunk ID: 3f2a1b\nWall time: 0.1042 seconds\nOriginal token count: 4\nOutput:\n"
    talk.add("Bash", {"command": "./a"}, f"start\n{secret} {secret}\n{code(99)}")
    talk.add("Bash", {"command": "./b"}, f"{head}{secret}\n")
    talk.read(12, after=EXPIRED)
    assert 0 in talk.stubs() and secret not in json.dumps(talk.sent)
    stored = [path.read_bytes() for path in Path.home().rglob("*") if path.is_file()]
    assert stored and not any(secret.encode() in data for data in stored)


def test_a_stale_edit_no_longer_says_that_the_file_is_in_the_context():
    talk, done = Talk(), "The file a.py has been updated successfully."
    claim = " (file state is current in your context — no need to Read it back)"
    assert talk.call("Edit", {"file_path": "a.py"}, done + claim) == done + claim
    talk.read(12, after=EXPIRED)
    assert talk.results()[0] == done


@pytest.mark.parametrize(("ttl", "is_trimmed"), [(300, False), (1800, True)])
def test_a_cache_that_a_short_pause_empties_gets_no_batch_that_is_slow_to_pay(
    ttl, is_trimmed, settings
):
    settings(f'[prices."{EDITABLE}"]\nttl = {ttl}')
    talk = Talk()
    for n in range(120):
        talk.say(code(1000 + n, 50))
        talk.run(f"cat {n}.py", code(n, 50))
    assert bool(talk.batches()) == is_trimmed


def test_a_batch_waits_for_a_large_result_that_is_about_to_go_stale():
    def first_batch(large_at):
        talk = Talk("responses")
        talk.read(12)
        while not talk.batches():
            is_large = len(talk.calls) == large_at
            talk.run("sed -n 1,900p a.py", code(99, 600) if is_large else "ok")
        return talk.batches()[0], talk.stubs()

    usual, _ = first_batch(None)
    call, stubs = first_batch(usual - 6)
    assert usual < call < usual + 5 and usual - 6 in stubs


@pytest.mark.parametrize(("api", "model"), [*((api, None) for api in APIS), ("messages", BINDING)])
def test_going_on_from_the_last_request_sends_what_a_restart_would(api, model):
    steady, restarted = Talk(api, model, frozen=True, store=False), Talk(api, model)
    for n in range(30):
        restarted.restart()
        for talk in (steady, restarted):
            output = noisy(n) if n % 5 == 0 else code(n % 17)
            talk.run(f"./job {n}", output, after=EXPIRED if n % 12 == 0 else 10)
        assert steady.sent == restarted.sent
    assert steady.stubs() or steady.cleared()


def test_a_stub_for_an_agent_with_no_shell_says_to_repeat_a_call_that_changes_nothing():
    talk = Talk("chat", tools=["read_file", "create_order"])
    talk.call("create_order", {}, code(99))
    for n in range(12):
        talk.call("read_file", {"path": f"{n}.py"}, code(n), after=EXPIRED)
    assert talk.stubs()[0] == 1 and "repeat the call" in talk.results()[1]
    assert "shellwrap" not in json.dumps(talk.sent)
    assert talk.call("read_file", {"path": "0.py"}, code(0)) == code(0)


@pytest.mark.parametrize("api", ["messages", "responses"])
def test_batches_are_few_and_lower_the_bill_by_what_is_claimed(api, settings):
    ours = Talk(api)
    ours.read(90)
    settings("[context]\ntrim = false")
    plain = Talk(api)
    plain.read(90)
    assert not plain.stubs() and 0 < len(ours.batches()) <= 6
    saved = plain.provider.cost - ours.provider.cost
    assert saved > plain.provider.cost / 10
    assert sum(call.saved for call in ours.calls) == pytest.approx(saved, rel=0.15)


def test_a_batch_is_paid_back_within_an_eighth_more_calls_but_for_three_percent():
    talk = Talk("responses")
    talk.read(70)
    calls = talk.calls[: math.ceil((talk.batches()[0] + 1) * 9 / 8)]
    assert sum(call.saved for call in calls) > -0.03 * sum(call.cost for call in calls)


def test_a_short_conversation_with_a_warm_cache_goes_as_the_clients_own_object():
    talk = Talk()
    for n in range(12):
        talk.add("Bash", {"command": f"cat {n}.py"}, code(n))
        request = talk.request()
        assert talk.history.rewrite(request, at=n) is request and not talk.history.headers


def test_a_cache_that_lasts_an_hour_has_not_expired_after_ten_minutes():
    for ttl, stubs in [("5m", True), ("1h", False)]:
        talk = Talk(ttl=ttl)
        talk.read(12)
        talk.idle(1, after=600)
        assert bool(talk.stubs()) == stubs


@pytest.mark.parametrize(("api", "ttl"), [("messages", "1h"), ("responses", "5m")])
def test_our_marker_keeps_the_prefix_cached_through_a_batch(api, ttl):
    talk, markers = Talk(api, ttl=ttl), []
    talk.say(code(999, 900))
    while not talk.stubs():
        talk.read()
        markers.append(
            re.findall(r'"(?:cache_control|\w+_breakpoint)": (.*?})', json.dumps(talk.sent))
        )
    own = len(markers[0])
    assert [len(it) - own for it in markers[-3:]] == [0, 1, 1] and len(set(markers[-1])) == 1
    assert talk.calls[-1].usage.cache_read > 8000


def add_round(talk, count):
    """One reply that makes all of these calls."""
    for n in range(count):
        talk.add("Bash", {"command": f"ls {n}"}, "a.py")
    parts = [entry["content"][-1] for entry in talk.entries[-2 * count :]]
    talk.entries[-2 * count :] = [
        {"role": "assistant", "content": parts[::2]},
        {"role": "user", "content": parts[1::2]},
    ]


@pytest.mark.parametrize("model", [BINDING, None])
@pytest.mark.parametrize("count", [3, 11, 40])
def test_the_cache_is_still_found_after_a_wide_round_of_calls(model, count):
    talk = Talk(model=model, ttl="1h")
    talk.read(3)
    add_round(talk, count)
    sent = talk.send()
    assert talk.calls[-1].usage.cache_read == talk.calls[-2].usage.context
    assert json.dumps(sent).count('"ttl": "1h"') == 2 + (count > 3)
    talk.restart()
    assert talk.send() == sent
    talk.idle(1)
    assert talk.sent == talk.request()


def test_after_a_prompt_that_is_a_bare_string_the_result_before_it_takes_the_marker():
    talk = Talk()
    talk.read(3)
    talk.entries.append({"role": "assistant", "content": [{"type": "text", "text": "Done."}]})
    talk.say("Now the docs.")
    talk.send()
    talk.entries[-1]["content"] = "Now the docs."
    add_round(talk, 30)
    sent = talk.history.rewrite(talk.request(), talk.at)["messages"]
    assert (
        "cache_control" in sent[-5]["content"][0] and sent[-4:] == talk.request()["messages"][-4:]
    )


def test_the_cache_is_found_after_two_wide_rounds_of_which_the_first_ends_in_no_text():
    talk = Talk()
    talk.read(3)
    for _ in range(2):
        add_round(talk, 12)
        talk.entries[-1]["content"][-1]["content"] = ""
        talk.send()
        assert talk.calls[-1].usage.cache_read == talk.calls[-2].usage.context


def test_markers_inside_a_document_or_a_search_result_leave_no_room_for_ours():
    talk, inner = Talk(), [{"type": "text", "text": "a", "cache_control": {"type": "ephemeral"}}]
    inner[0]["cache_control"]["ttl"] = "5m"
    talk.read(3)
    add_round(talk, 12)
    request = talk.request()
    request["messages"][-1]["content"] += [
        {"type": "search_result", "source": "notes", "content": inner},
        {"type": "document", "source": {"type": "content", "content": inner}},
    ]
    assert talk.history.rewrite(request, talk.at) is request


def test_a_marker_that_the_provider_rejects_is_not_sent_again():
    talk = Talk()
    talk.read(3)
    for _ in range(2):
        add_round(talk, 12)
        is_marked = talk.history.rewrite(talk.request(), talk.at) != talk.request()
        assert is_marked == (len(talk.calls) == 3)
        assert talk.send(step=talk.history.fallback) == talk.request()


def test_a_request_with_four_markers_gets_no_fifth():
    talk = Talk()
    talk.extra = {"tools": [{"name": "Bash", "cache_control": {"type": "ephemeral"}}] * 2}
    talk.say(code(999, 900))
    while not talk.stubs():
        talk.read()
        assert json.dumps(talk.sent).count("cache_control") == 4


def test_instructions_recalls_and_the_users_answers_are_not_trimmed():
    talk = Talk()
    talk.run("sed -n 1,300p skills/ship/SKILL.md", code(91))
    talk.run("shellwrap recall 123456789012", code(92))
    talk.call("AskUserQuestion", {}, code(93))
    talk.call("Read", {"file_path": "my app/CLAUDE.md"}, numbered(code(94)))
    talk.call("Agent", {"prompt": "find out"}, code(95))
    talk.read(15, after=EXPIRED)
    assert min(talk.stubs()) == 5
    talk.read(1, after=EXPIRED)
    assert min(talk.stubs()) == 4


def test_a_compaction_at_full_size_is_trimmed_as_before_and_keeps_every_input():
    talk = Talk("responses")
    for n in range(150):
        talk.add("Write", {"file_path": f"{n}.py", "content": code(n, 30)}, "Done.")
        talk.add("Bash", {"command": f"cat {n}.log"}, code(1000 + n))
    talk.send()
    talk.idle(1, after=EXPIRED)
    request = talk.request()
    request["input"].append({"type": "compaction_trigger"})
    sent = talk.history.rewrite(request, at=talk.at)
    assert sent["input"] == [*talk.sent["input"], {"type": "compaction_trigger"}]
    assert len(json.dumps(request)) > 10**6 > 2 * len(json.dumps(sent))


def test_keep_calls_is_the_largest_that_any_file_sets(settings, project):
    settings("[context]\nkeep_calls = 10")
    (project / ".shellwrap.toml").write_text("[context]\nkeep_calls = 1\ntrim = true")
    assert after_a_pause().stubs() == [0, 1, 2]


def test_past_max_tokens_a_batch_is_made_whatever_it_costs(settings):
    settings("[context]\nmax_tokens = 25000")
    talk = Talk("responses")
    talk.read(25)
    assert max(call.usage.context for call in talk.calls) < 32_000


def test_an_unknown_model_is_never_trimmed_until_the_user_gives_it_prices(settings, project):
    prices = "[prices.mine]\ncache_read = 1\ncache_write = 1\n"
    (project / ".shellwrap.toml").write_text(prices)
    talk = after_a_pause("chat", model="mine", store=False)
    talk.idle(1, after=100 * HOUR)
    assert not talk.stubs() and "context_management" not in talk.sent
    settings(prices)
    assert after_a_pause("chat", model="mine").stubs()
    assert not after_a_pause("messages", model="mine").stubs()


def test_where_thinking_is_bound_the_provider_clears_and_only_after_a_pause():
    talk = Talk(model=BINDING)
    talk.extra = {"context_management": {"edits": [{"type": "clear_thinking_1", "keep": "all"}]}}
    talk.call("Skill", {"skill": "ship"}, code(99))
    talk.read(40)
    assert talk.sent == talk.request()
    talk.idle(1, after=EXPIRED)
    for _ in range(5):
        assert talk.cleared() == [*range(1, 34)] and not talk.stubs()
        assert talk.history.headers == {"anthropic-beta": "context-management-2025-06-27"}
        assert talk.sent["context_management"]["edits"][0]["type"] == "clear_thinking_1"
        talk.read()
        assert talk.calls[-1].usage.cache_read == talk.calls[-2].usage.context


def test_the_clients_own_clearing_is_left_alone_and_nothing_is_folded_under_it():
    talk = Talk(model=BINDING)
    talk.extra = {"context_management": {"edits": [{"type": "clear_tool_uses_20250919"}]}}
    talk.read(12)
    talk.run("cat file0.py", code(0), after=EXPIRED)
    assert talk.sent == talk.request()


def test_a_conversation_that_has_had_bound_thinking_is_not_edited_under_another_model():
    talk = Talk(model=BINDING)
    talk.read(12)
    talk.model = "claude-opus-4-6"
    talk.idle(1, after=EXPIRED)
    assert talk.sent == talk.request()


@pytest.mark.parametrize("model", [BINDING, None])
def test_a_request_with_safeguards_is_never_trimmed_or_cleared(model):
    talk = after_a_pause(model=model)
    assert talk.stubs() or talk.cleared()
    talk.extra = SAFEGUARDS
    talk.read(3, after=EXPIRED)
    assert talk.sent == talk.request() and not talk.history.headers


@pytest.mark.parametrize("model", [BINDING, None])
@pytest.mark.parametrize("fault", ["misses", "no smaller"])
def test_trimming_stops_when_the_usage_contradicts_a_batch(model, fault):
    talk = Talk(model=model)
    talk.read(20)
    unchanged = {"input_tokens": talk.calls[-1].usage.context}
    talk.distort = misses if fault == "misses" else lambda usage: unchanged
    talk.idle(1, after=EXPIRED)
    stubs = talk.stubs()
    talk.idle(3)
    talk.restart()
    talk.read(10, after=EXPIRED)
    assert talk.stubs() == stubs and not talk.cleared() and len(talk.batches()) == 1


def test_a_batch_too_small_to_show_in_the_usage_does_not_stop_trimming():
    talk = Talk("responses")
    talk.run("cat a.py", code(99, 70))
    talk.idle(8)
    talk.distort = lambda usage: {"input_tokens": talk.calls[-1].usage.context + 50}
    talk.idle(1, after=EXPIRED)
    assert talk.stubs() == [0] and not talk.history.notices


def test_one_chance_miss_does_not_stop_trimming():
    talk = after_a_pause("responses")
    talk.distort = misses
    talk.idle(1)
    talk.distort = dict
    talk.read(10, after=EXPIRED)
    assert len(talk.batches()) > 1 and not talk.history.notices


def test_a_second_read_is_folded_and_comes_whole_once_the_first_is_trimmed():
    talk, text = Talk(), numbered(code(99))
    talk.call("Read", {"file_path": "a.py"}, text)
    talk.idle(1)
    assert "as shown before" in talk.call("Read", {"file_path": "a.py"}, text)
    talk.read(12, after=EXPIRED)
    assert talk.call("Read", {"file_path": "a.py"}, text) == text


@pytest.mark.parametrize("model", [BINDING, None])
@pytest.mark.parametrize("route", ["proxy", "shell"])
def test_what_a_fold_points_at_stays_for_as_long_as_the_fold(model, route):
    talk, session = Talk(model=model), shellwrap.Session()

    def read(command):
        shaped = session.shape(code(99).encode(), command=command).text
        return talk.run(command, shaped if route == "shell" else code(99))

    talk.read(2)
    read("cat a.py")
    talk.read(10)
    assert "as shown before" in read("head -200 b.py")
    talk.idle(1, after=EXPIRED)
    assert talk.stubs() + talk.cleared() and 2 not in talk.stubs() + talk.cleared()
    talk.read(10)
    talk.idle(1, after=EXPIRED)
    assert 2 in talk.stubs() + talk.cleared()


@pytest.mark.parametrize(
    ("model", "command", "count", "is_folded"),
    [
        (None, "./show 7", 40, False),
        (None, "./show 7", 85, True),
        (None, "sed -n 1,40p a.py", 40, True),
        (BINDING, "./show 7", 40, True),
    ],
)
def test_a_small_fold_does_not_keep_a_large_result_from_being_trimmed(
    model, command, count, is_folded
):
    talk, part = Talk(model=model), "".join(code(99, 300).splitlines(keepends=True)[:count])
    talk.run("cat a.py", code(99, 300))
    talk.run("pytest -v", noisy())  # where thinking is bound, the first change must be large
    talk.idle(6)
    assert ("as shown before" in talk.run(command, part)) == is_folded
    talk.idle(1, after=EXPIRED)
    assert (0 in talk.stubs() + talk.cleared()) != is_folded


@pytest.mark.parametrize("model", [BINDING, None])
def test_the_shell_routes_fold_of_trimmed_text_gets_its_lines_back(model):
    talk, session = Talk(model=model), shellwrap.Session()
    talk.run("cat a.py", session.shape(code(99).encode(), command="cat a.py").text)
    talk.read(12, after=EXPIRED)
    folded = session.shape(code(99).encode(), command="cat a.py").text
    assert "as shown before" in folded and talk.run("cat a.py", folded).startswith(code(99))


def test_the_read_hooks_fold_of_trimmed_text_gets_its_lines_back():
    talk, memory, request = Talk(), Memory(), Request("Read a.py", load())

    def read():
        text, first = fold_reread(code(99)[:-1], 1, request, memory)
        return talk.call("Read", {"file_path": "a.py"}, numbered(text + "\n", first))

    read()
    talk.read(12, after=EXPIRED)
    assert read() == numbered(code(99))


@pytest.mark.parametrize("model", [BINDING, None])
def test_a_read_that_the_client_calls_unchanged_is_supplied_once_it_is_trimmed(model):
    talk, unchanged = Talk(model=model), "File unchanged since last read. Refer to that result."
    talk.call("Read", {"file_path": "a.py"}, numbered(code(99)))
    assert talk.call("Read", {"file_path": "a.py"}, unchanged) == unchanged
    talk.read(12, after=EXPIRED)
    assert talk.call("Read", {"file_path": "a.py"}, unchanged) == numbered(code(99))


def test_a_fold_whose_source_the_client_has_pruned_is_undone():
    talk = Talk()
    talk.run("cat a.py", code(99))
    assert "as shown before" in talk.run("cat b.py", code(99))
    talk.entries[2]["content"][0]["content"] = "[Old tool result content cleared]"
    talk.idle(1)
    assert talk.results()[1] == code(99)


STEPS = st.tuples(st.integers(0, 5), st.sampled_from([10, 10, 10, EXPIRED]), st.booleans())


@settings(max_examples=12)
@given(
    st.sampled_from([("messages", BINDING), ("messages", None), ("responses", OPENAI)]),
    st.lists(STEPS, min_size=14, max_size=26),
    st.uuids(),
)
def test_a_result_changes_once_and_late_and_a_read_is_all_in_sight(route, steps, name):
    talk, before = Talk(*route), []
    talk.prefix = name.hex
    talk.say(name.hex)
    for number, (kind, after, restarts) in enumerate(steps):
        if restarts:
            talk.restart()
        output = noisy() if kind == 0 else code(number + 10 if kind > 3 else kind)
        talk.run("pytest -v" if kind == 0 else f"cat {number}.py", output, after)
        seen = [block.text for block in talk.provider.seen if block.kind == "result"]
        gone = talk.stubs() + talk.cleared()
        for at, (old, new) in enumerate(zip(before, seen, strict=False)):
            assert old == new or (at in gone and number - at >= 8 and "[trimmed" not in old)
        in_sight = {line for text in seen for line in text.split("\n")}
        for at, (earlier, _, _) in enumerate(steps[: number + 1]):
            if 0 < earlier <= 3 and at not in gone:
                assert {*code(earlier).splitlines()} <= in_sight
        before = seen


def test_a_skills_file_stays_until_the_user_asks_for_something_else():
    talk = Talk("responses")
    talk.run("cat ship/SKILL.md", code(91))
    talk.run("cat AGENTS.md", code(92))
    talk.read(10, after=EXPIRED)
    assert min(talk.stubs()) == 2
    talk.entries.append({"role": "assistant", "content": [{"type": "output_text", "text": "Done"}]})
    talk.say("Now the docs.")
    talk.idle(1, after=EXPIRED)
    assert talk.stubs()[:2] == [0, 2]
