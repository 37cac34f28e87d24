import copy
import json
import os
import shutil
import time
from pathlib import Path

import pytest
from history.talk import APIS, BINDING, HOUR, Talk, code, noisy, run_id
from hypothesis import given
from hypothesis import strategies as st
from outputs import recalled

from shellwrap import History, ShellwrapError
from shellwrap.engine import shorten
from shellwrap.history import arrival, frames, trimming
from shellwrap.store import bounds, folder


def busy(secret, api="messages", **options):
    """With a mask, a cut, a fold and a batch."""
    talk = Talk(api, **options)
    talk.say(f"API_KEY={secret}")
    talk.send()
    talk.read(12)
    talk.run("pytest -v", f"{noisy()}{secret}\n")
    talk.run("cat copy.py", code(11))
    talk.idle(1, after=2 * HOUR)
    assert talk.stubs() or talk.cleared()
    return talk


def fail(*arguments, **options):
    raise RuntimeError


@pytest.mark.parametrize(("api", "model"), [*((api, None) for api in APIS), ("messages", BINDING)])
def test_a_restart_sends_the_same_bytes_though_the_settings_have_changed(
    api, model, secret, project
):
    talk = busy(secret, api, model=model)
    before, headers = json.dumps(talk.sent), talk.history.headers
    (project / ".env").unlink()
    (project / ".shellwrap.toml").write_text("[output]\nbudget = 50\n")
    talk.restart(name="resumed under another name")
    assert (json.dumps(talk.send()), talk.history.headers) == (before, headers)


def test_a_restart_after_the_first_reply_keeps_the_openings_mask(secret):
    talk = Talk(model=BINDING)
    talk.say(f"API_KEY={secret}")
    talk.send()
    talk.restart()
    talk.idle(1)
    assert secret not in json.dumps(talk.sent)


def test_a_fork_starts_from_its_parents_bytes_and_then_they_do_not_mix(secret):
    parent = busy(secret, name="parent")
    fork = copy.deepcopy(parent)
    fork.restart(name="fork")
    fork.prefix, shared = "fork", parent.results()
    fork.idle(1)
    assert fork.results()[:-1] == shared
    fork.read(10, after=2 * HOUR)
    parent.restart(name="parent")
    parent.idle(1)
    assert parent.results()[:-1] == shared != fork.results()[: len(shared)]


def test_the_record_outlives_the_runs_which_a_resume_stores_again(secret):
    talk = busy(secret)
    before, long_ago = talk.results(), time.time() - 400 * bounds.DAY
    root = Path(folder.candidates()[0])
    for path in root.rglob("*"):
        os.utime(path, (long_ago, long_ago))
    bounds.prune_sometimes(str(root), now=True)
    assert not [*(root / "runs").iterdir()]
    talk.restart()
    assert talk.results(talk.send()) == before
    assert recalled(run_id(before[0])).decode() == code(0)
    assert b"test_7 PASSED" in recalled(run_id(before[12]))


def test_a_torn_line_in_the_record_costs_nothing_else(secret):
    talk = busy(secret, model=BINDING)
    for path in Path(folder.candidates()[0], "histories").iterdir():
        path.write_bytes(path.read_bytes() + b'\n[{"calls": 3}, {"a')
    talk.restart()
    talk.idle(2)
    assert secret not in json.dumps(talk.sent) and talk.cleared()


@pytest.mark.parametrize(("api", "model"), [*((api, None) for api in APIS), ("messages", BINDING)])
def test_history_that_was_sent_without_us_is_left_as_it_is(api, model, secret):
    talk = Talk(api, model)
    for n in range(30):
        talk.add("Bash", {"command": "pytest -v"}, noisy(n) + secret)
    assert "[cut " in talk.run("pytest -v", noisy(99))
    talk.idle(1)
    assert talk.results()[:30] == talk.results(talk.request())[:30]


def test_after_a_spell_without_us_the_thinking_that_is_left_keeps_the_clients_bytes():
    talk = Talk(model=BINDING)
    talk.run("pytest -v", noisy())
    talk.add("Bash", {"command": "true"}, "ok")
    for entry in talk.entries[1::2]:  # as the client does when the provider refuses its thinking
        del entry["content"][0]
    talk.add("Bash", {"command": "true"}, "ok")
    talk.restart()
    assert talk.send() == talk.request()


def test_the_user_is_told_once_thinking_depends_on_our_bytes():
    talk = Talk(model=BINDING)
    talk.read()
    assert not talk.history.notices
    talk.run("pytest -v", noisy())
    talk.run("pytest -v", noisy(2))
    assert len(talk.history.notices) == 1 and "resume through" in talk.history.notices[0]


@pytest.mark.parametrize("restarts", [False, True])
def test_what_a_compaction_keeps_and_attaches_stays_masked_and_unfolded(secret, restarts):
    talk = busy(secret, name="reader")
    before = talk.results()
    talk.say("Sum it up.")
    assert talk.results(talk.send()) == before
    kept, talk.entries = talk.entries[-7:-1], []
    talk.say(f"The summary. Contents of .env: API_KEY={secret}")
    talk.entries += kept
    if restarts:
        talk.restart(name="reader")
    talk.idle(1)
    assert secret not in json.dumps(talk.sent) and talk.results()[:2] == [before[12], code(11)]


def test_side_requests_neither_age_results_nor_push_the_conversation_out():
    talk = Talk(store=False)
    shaped = talk.run("pytest -v", noisy())
    talk.read(3)
    for n in range(20):
        title = {"model": talk.model, "messages": [{"role": "user", "content": f"Title {n}"}]}
        assert talk.history.rewrite(title) is title
        assert talk.results(talk.history.replay(talk.request()))[0] == shaped
        talk.send(after=2 * HOUR)
    assert talk.results()[0] == shaped and not talk.stubs()


def test_a_model_that_gives_every_call_one_id_gets_each_its_own_result():
    talk = Talk("chat")
    for seed in range(3):
        talk.count = 0
        talk.run(f"cat {seed}.py", code(seed))
    assert talk.results() == [code(0), code(1), code(2)]


def test_a_caller_may_change_its_own_messages_in_place(secret):
    talk = Talk("chat")
    talk.idle(10)
    request = talk.request()
    talk.history.rewrite(request)
    request["messages"][2]["content"] = secret
    assert secret not in json.dumps(talk.history.rewrite(request))


@pytest.mark.parametrize("model", [BINDING, None])
def test_the_fallback_is_the_history_as_last_sent_and_the_new_result_only_masked(model, secret):
    talk = busy(secret, model=model)
    talk.read(10)
    before, gone = talk.results(), talk.cleared()
    talk.add("Bash", {"command": "pytest -v"}, f"{secret}\n{noisy(5)}")
    talk.at += 2 * HOUR
    talk.history.rewrite(talk.request(), at=talk.at)
    assert talk.history.pending.trimmed
    *earlier, new = talk.results(talk.send(0, talk.history.fallback))
    assert (earlier, talk.cleared()) == (before, gone)
    assert new.startswith("[masked") and new.endswith(noisy(5))
    talk.restart()
    talk.idle(1, after=2 * HOUR)
    assert (talk.results()[:-1], talk.cleared()) == ([*before, new], gone)


def test_a_marker_that_the_provider_rejects_is_not_sent_again_and_trimming_goes_on():
    talk = Talk("responses")
    talk.say(code(999, 900))
    rejected = 0

    def step(request):
        nonlocal rejected
        if "breakpoint" not in json.dumps(sent := talk.history.rewrite(request, at=talk.at)):
            return sent
        rejected += 1
        return talk.history.fallback(request)

    for n in range(80):
        talk.add("Bash", {"command": f"cat {n}.py"}, code(n) if n < 25 else "ok")
        assert "breakpoint" not in json.dumps(talk.send(step=step))
    assert rejected == 1 and talk.stubs()


@pytest.mark.parametrize(("module", "name"), [(shorten, "shorten"), (trimming, "Plan")])
def test_our_own_fault_costs_only_the_shaping(module, name, secret, monkeypatch):
    talk = busy(secret)
    before = talk.results()
    monkeypatch.setattr(module, name, fail)
    talk.add("Bash", {"command": "pytest -v"}, f"{secret}\n{noisy(5)}")
    *earlier, new = talk.results(talk.history.rewrite(talk.request(), at=talk.at))
    assert earlier == before and new.startswith("[masked") and new.endswith(noisy(5))
    assert "RuntimeError" in talk.history.notices[-1]


def test_text_that_cannot_be_masked_is_withheld(secret, monkeypatch):
    talk = Talk()
    talk.send()
    monkeypatch.setattr(arrival, "Guard", fail)
    talk.add("Bash", {"command": "./job"}, secret)
    assert "withheld" in talk.results(talk.history.rewrite(talk.request()))[0]


def test_blocks_of_unknown_types_and_half_surrogates_pass_untouched():
    talk = Talk()
    found = {"type": "web_search_tool_result", "tool_use_id": "s", "content": noisy()}
    image = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}
    talk.add("Bash", {"command": "pytest -v"}, [{"type": "text", "text": noisy()}, image])
    talk.entries[1]["content"] += [{"type": "server_tool_use", "id": "s", "input": {}}, found]
    talk.say("cut here: \ud83d")
    sent = talk.history.rewrite(talk.request())["messages"]
    text, kept = sent[2]["content"][0]["content"]
    assert "[cut " in text["text"] and kept == image
    assert [sent[1], sent[3]] == talk.request()["messages"][1::2]


KEYS = ["model", "messages", "input", "role", "content", "type", "text", "output", "call_id"]
KEYS += ["tool_use_id", "id", "name", "arguments", "tools", "tool_calls", "function", "system"]
KEYS += ["context_management", "edits", "cache_control", "ttl", "command", "path"]
WORDS = ["user", "assistant", "tool", "tool_result", "tool_use", "function_call", "text", "Bash"]
LEAVES = st.sampled_from([None, 1, True, "", "function_call_output", BINDING, *WORDS])
JSON = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=12,
)


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value:
        yield value, key
        if isinstance(value[key], list | dict):
            yield from places(value[key])


@given(JSON)
def test_what_is_no_request_passes_as_it_is(body):
    history = History(store=False)
    assert history.rewrite(body) is history.fallback(body) is history.replay(body) is body
    assert history.observe(body) is None and not history.headers


@pytest.mark.parametrize("api", APIS)
@given(st.data())
def test_a_request_with_any_value_in_any_place_passes_as_it_is(api, data):
    talk = Talk(api, store=False, secrets=())
    for _ in range(2):
        talk.add("Bash", {"command": "true"}, "ok")
    request = talk.request()
    holder, key = data.draw(st.sampled_from([*places(request)]))
    holder[key] = data.draw(JSON)
    assert talk.history.rewrite(request) is request and not talk.history.notices


@pytest.mark.parametrize("options", [{"secrets": "one string"}, {"folder": "missing"}])
def test_a_wrong_argument_is_named(options):
    with pytest.raises(ShellwrapError, match=next(iter(options))):
        History(**options)


def test_a_stub_that_names_the_whole_of_a_scripts_object_is_stored_again(monkeypatch):
    printed = json.dumps({"chunk_id": "1a", "output": code(99)}, indent=2)
    talk = Talk("responses", tools=["exec"])
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(frames, "command_result", lambda text: None)
        talk.call("exec", "text(JSON.stringify(await run(), null, 2))", printed)
        talk.read(9, after=2 * HOUR)
    shutil.rmtree(Path(folder.candidates()[0], "runs"))
    talk.restart()
    talk.idle(1)
    assert recalled(run_id(talk.results()[0])).decode().strip() == printed
