"""Which requests belong together, and what is sent when something goes wrong."""

import asyncio
import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from clients.helpers import write
from proxy.helpers import SECRET, SESSION, Chat, Proxy, build_log, results_in
from proxy.provider import Handler
from support import call, run_id
from waiting import PATIENCE

from shellwrap.clients.proxied.route import Launch
from shellwrap.history.conversation import History
from shellwrap.proxy import conversations

PAGE = "".join(f"Paragraph {n}: {'lorem ipsum ' * (n % 5 + 2)}{n * n}.\n" for n in range(60))
NAMINGS = {
    "by session": lambda n: Chat(f"s{n}"),
    "by subagent": lambda n: Chat("s", **{"x-claude-code-agent-id": f"a{n}"}),
    "by thread": lambda n: Chat("", **{"session-id": "s", "thread-id": f"t{n}"}),
    "not at all": lambda n: Chat("", f"Task {n}."),
    "not at all, from one opening": lambda n: Chat(""),
}


@pytest.mark.parametrize("naming", NAMINGS)
def test_32_conversations_at_once_never_mix(provider, proxy, naming):
    """All use the same call ids where anything else tells them apart, and all read one page."""

    def talk(n):
        chat, call_id = NAMINGS[naming](n), f"toolu_{n if 'opening' in naming else ''}_"
        statuses = [chat.send(proxy).status]
        for turn, (output, command) in enumerate(
            [(build_log(f"c{n}_", 100), "pytest -v"), (PAGE, "cat a"), (PAGE, "cat a # again")]
        ):
            chat.ran(output, command, f"{call_id}{turn}")
            statuses.append(chat.send(proxy, metadata={"user_id": n}).status)
        return statuses

    with ThreadPoolExecutor(32) as pool:
        assert list(pool.map(talk, range(32))) == [[200] * 4] * 32
    assert len(provider.seen) == 32 * 4
    for n in range(32):
        bodies = [it.body for it in provider.seen if it.body.get("metadata") == {"user_id": n}]
        first, second, third = map(results_in, bodies)
        assert (first, second) == (third[:1], third[:2])
        assert f"FAILED tests/test_c{n}_.py" in third[0]
        assert "shellwrap recall" in third[0]
        assert third[1] == PAGE
        assert len(third[2]) < len(PAGE) // 2
    assert proxy.dashboard().count('class="chart"') == 32
    assert "128 calls billed" in proxy.stop()


def test_a_restart_sends_the_same_bytes_and_recall_has_the_original(provider):
    chat = Chat().ran(build_log())
    with Proxy(provider.url) as proxy:
        chat.send(proxy)
        proxy.process.kill()
    with Proxy(provider.url) as proxy:
        chat.send(proxy)
        chat.headers[SESSION] = "a fork"
        assert chat.ran("ok").send(proxy).status == 200
    before, after, forked = provider.seen
    assert before.data == after.data
    [shown] = results_in(after.body)
    assert results_in(forked.body) == [shown, "ok"]
    assert call("shellwrap", "recall", run_id(shown), "--all").stdout.count(b"PASSED") == 400


def test_after_a_rejection_the_past_is_as_last_sent_and_the_news_is_only_masked(provider):
    write(".env", f"API_TOKEN={SECRET}\n")
    news = build_log("two") + SECRET

    def reject_once(handler, _):
        provider.reply = Handler.as_a_model
        handler.send({"error": {"message": "no"}}, 400)

    with Proxy(provider.url) as proxy:
        chat = Chat().ran(build_log("one"))
        chat.send(proxy)
        provider.reply = reject_once
        assert chat.ran(news).send(proxy).status == 200
        assert chat.ran("ok").send(proxy).status == 200
    first, rejected, plain, later = (results_in(seen.body) for seen in provider.seen)
    assert "shellwrap recall" in rejected[1]
    assert plain[0] == first[0]
    assert plain[1].startswith(build_log("two") + "[masked")
    assert later[:2] == plain


def test_a_rejection_that_is_not_our_doing_reaches_the_client(provider, proxy):
    provider.reply = lambda handler, _: handler.send(b"prompt is too long", 400)
    chat = Chat().ran(build_log())
    for _ in range(2):
        reply = chat.send(proxy)
        assert (reply.status, reply.data) == (400, b"prompt is too long")


def test_the_user_is_told_when_the_provider_refuses_earlier_thinking(proxy):
    chat = Chat()
    chat.send(proxy)
    chat.thinking[0]["signature"] = "of another history"
    reply = chat.ran("ok").send(proxy)
    assert (reply.status, b"different conversation" in reply.data) == (400, True)
    assert "provider refused" in proxy.dashboard()
    assert "provider refused" in proxy.stop()


@pytest.mark.parametrize(
    "aside",
    [
        {"x-claude-code-request-class": "auxiliary"},
        {"x-codex-turn-metadata": '{"request_kind": "memory"}'},
    ],
)
def test_a_side_request_gets_the_history_as_sent_and_nothing_new_is_shaped(provider, proxy, aside):
    chat = Chat().ran(build_log("one"))
    chat.send(proxy)
    chat.headers |= aside
    assert chat.ran(build_log("two")).send(proxy).status == 200
    turn, side = (results_in(seen.body) for seen in provider.seen)
    assert side == [*turn, build_log("two")]


def test_only_results_change_and_the_safeguards_check_and_its_verdict_pass(provider, proxy):
    verdict = b'{"safeguard_results": [{"verdict": "allow"}], "usage": {"input_tokens": 9}}'
    provider.reply = lambda handler, _: handler.send(verdict)
    chat = Chat().ran(build_log())
    hosted = {"type": "web_search_tool_result", "tool_use_id": "srv", "content": build_log()}
    chat.messages[1]["content"].insert(0, hosted)
    chat.messages[2]["content"][0]["cache_control"] = {"type": "ephemeral", "ttl": "1h"}
    more = {"safeguards": [{"type": "dangerous_tool_use"}], "é": ["\ud83d", 2**70, 0.1]}
    assert chat.send(proxy, **more).data == verdict
    sent = provider.seen[0].body
    assert results_in(sent) != [build_log()]
    sent["messages"][2]["content"][0]["content"] = build_log()
    assert json.dumps(sent) == json.dumps(chat.body | more)


def test_a_slow_rewrite_holds_up_only_its_own_conversation(monkeypatch):
    go_on, rewrite = threading.Event(), History.rewrite

    def stall(history, body):
        assert "slow" not in history.place.reader or go_on.wait(PATIENCE)
        return rewrite(history, body)

    monkeypatch.setattr(History, "rewrite", stall)

    async def both():
        talks, body = conversations.Conversations(print, Launch([])), Chat().ran(build_log()).body
        slow, quick = (talks.of(name, body, 0) for name in ("slow", "quick"))
        waiting = slow.in_turn(slow.rewrite, body, False)
        assert (await quick.in_turn(quick.rewrite, body, False)).data
        assert not waiting.done()
        go_on.set()
        assert (await waiting).data

    asyncio.run(both())


def test_a_history_that_left_memory_comes_back_from_the_store():
    talks, chat = conversations.Conversations(print, Launch([])), Chat().ran(build_log())
    first = talks.of("first", chat.body, 0)
    [shown] = results_in(json.loads(first.rewrite(chat.body, False).data))
    for number in range(9):
        talks.of(f"large {number}", chat.body, conversations.MOST_HELD).loaded()
    assert first.history is None
    again = talks.of("first", chat.body, 0).rewrite(chat.ran("ok").body, False)
    assert results_in(json.loads(again.data)) == [shown, "ok"]


def test_a_settings_file_that_breaks_meanwhile_stops_no_conversation(provider, proxy):
    Chat("earlier").send(proxy)
    write(".shellwrap.toml", "[read\n")
    assert Chat().ran(build_log()).send(proxy).status == 200
    assert "shellwrap recall" in results_in(provider.seen[1].body)[0]
    assert ".shellwrap.toml" in proxy.stop()


def test_a_batch_adds_its_beta_flag_to_the_clients_and_a_rejected_one_is_taken_back(provider):
    write(".shellwrap.toml", "[context]\nmax_tokens = 2000\n")

    def reject_clearing(handler, seen):
        if "context_management" in seen.body:
            return handler.send({"error": {"message": "unknown edit"}}, 400)
        return handler.as_a_model(seen)

    provider.reply = reject_clearing
    chat = Chat(**{"anthropic-beta": "own-flag"})
    with Proxy(provider.url) as proxy:
        for n in range(16):
            assert chat.ran(PAGE.replace("lorem", f"w{n}"), f"cat {n}").send(proxy).status == 200
        assert "rimming has stopped" in proxy.stop()
    flags = [seen.headers["anthropic-beta"] for seen in provider.seen]
    assert Counter(flags) == {"own-flag": 16, "own-flag,context-management-2025-06-27": 1}
