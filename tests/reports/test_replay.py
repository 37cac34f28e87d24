import pytest

from shellwrap.history.models import model_named
from shellwrap.reports.replay.client import REATTACHED, SUMMARY
from shellwrap.reports.replay.play import RECALL_OUTPUT, Replay, directly
from shellwrap.reports.replay.provider import Provider
from shellwrap.reports.replay.turns import Turn

CLAUDE, GPT = "claude-opus-5-5", "gpt-5.5"
BASE, RESULT = 3000, 1000


def words(text):
    return len(text.split())


def conversation(calls, gap=1, typed="ls", size=RESULT):
    """Each call adds a command of one token and its result."""
    turns = [Turn(0, True, [{"text": "go"}], [], BASE + 1, 0)]
    for n in range(1, calls):
        turns[-1].said.append({"call": f"c{n}", "tool": "Bash", "input": {"command": typed}})
        result = {"result": f"c{n}", "text": f"name_{n}" + " x" * (size - 1), "error": False}
        turns.append(Turn(n * gap, False, [result], [], BASE + 1 + n * (size + 1), 0))
    return turns


def played(turns, name=CLAUDE, ttl=300, **options):
    replay = Replay(Provider(model_named(name), ttl, words), name == CLAUDE, **options)
    replay.play(turns)
    return replay


@pytest.mark.parametrize(
    ("name", "ttl", "write", "read"),
    [(CLAUDE, 300, 1.25, 0.05), (CLAUDE, 3600, 2, 0.05), (GPT, 3600, 1, 0.1)],
)
def test_a_token_is_written_once_and_then_read_until_the_cache_expires(name, ttl, write, read):
    sizes = [turn.context for turn in conversation(3)]
    warm = played(conversation(3, gap=ttl), name, ttl).provider.cost
    assert warm == pytest.approx(sizes[2] * write + (sizes[0] + sizes[1]) * read, abs=20)
    cold = played(conversation(3, gap=ttl + 1), name, ttl).provider.cost
    assert cold == pytest.approx(sum(sizes) * write, abs=40)


def test_an_edit_beyond_the_lookback_rewrites_all_but_the_base():
    usages = []

    def edit_last_time(request, at, provide):
        if at == 29:
            first, *rest = request["messages"]
            request = request | {"messages": [first | {"content": "changed"}, *rest]}
        usages.append(provide(request)["usage"])

    played(conversation(30), send=edit_last_time)
    assert usages[-1]["cache_read_input_tokens"] == pytest.approx(BASE, abs=10)


def test_the_providers_clearing_keeps_the_latest_results():
    edit = {"type": "clear_tool_uses_20250919", "keep": {"value": 2}, "trigger": {"value": 1}}

    def clearing(request, at, provide):
        directly(request | {"context_management": {"edits": [edit]}}, at, provide)

    seen = played(conversation(6), send=clearing).provider.seen
    assert [words(block.text) for block in seen if block.kind == "result"] == [1, 1, 1, 1000, 1000]


@pytest.mark.parametrize("name", [CLAUDE, GPT])
def test_a_name_that_was_cut_costs_one_call_when_it_is_typed(name):
    def shaped(typed):
        turns = conversation(4)
        turns[1].given[0]["shown"] = "[cut]"
        turns[2].said[0]["input"] = {"command": typed}
        return played(turns, name)

    known, lost = shaped("name_2"), shaped("name_1")
    assert (known.recalls, lost.recalls, lost.provider.calls) == (0, 1, 5)
    assert lost.provider.cost - known.provider.cost > RESULT + 5 * RECALL_OUTPUT


def test_a_window_replaces_the_history_with_a_summary():
    replay = played(conversation(12, size=10_000), window=100_000)
    assert (replay.summaries, replay.provider.calls) == (1, 13)
    assert replay.provider.context == pytest.approx(BASE + SUMMARY + REATTACHED + 10_000, abs=20)
