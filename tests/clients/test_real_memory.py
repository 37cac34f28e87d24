"""With each real client, a repeat is folded only for a reader who is certain to have it."""

import pytest
from clients.drive import drive
from clients.helpers import DIRECT, HOOKS, init, need, say, shell, tool, write

PAGE = "".join(f"Paragraph {n}: {'lorem ipsum ' * (n % 5 + 2)}{n * n}.\n" for n in range(60))
FULL = 990_000  # tokens of usage, which make each client compact


def page_state(text):
    assert text.count("lorem") in (PAGE.count("lorem"), *range(40)), text
    return "whole" if text.count("lorem") == PAGE.count("lorem") else "folded"


def pages(client, steps, *arguments, **options):
    """Steps whose value is None read the page, each by another command: asking twice shows all."""
    write("page.txt", PAGE)
    reads = [name for name, step in steps.items() if step is None]
    steps = steps | {name: shell(client, f"cat page.txt # {name}") for name in reads}
    got = drive(client, steps, *arguments, **options)
    return {name: page_state(got[name]["result"]) for name in reads}, got


def subagent(client):
    task = {"description": "look", "prompt": "Read the page."}
    if client == "claude":
        return tool(
            "Agent", task | {"subagent_type": "general-purpose", "run_in_background": False}
        )
    return tool("task", task | {"subagent_type": "general"})


@pytest.mark.parametrize("client", ["claude", "opencode"])
def test_a_repeat_is_folded_but_not_for_a_subagent_nor_after_a_compaction_or_resume(client):
    need(client)
    init(client)
    steps = {
        "first": None,
        "repeat": None,
        "start": subagent(client),
        "subagent": None,
        "end": say(),
        "parent": None,
        "fill": shell(client, "true") | {"tokens": FULL},
        "compacted": None,
        "repeat again": None,
    }
    states, got = pages(client, steps, SHELLWRAP_SESSION="inherited")
    assert [name for name in states if states[name] == "folded"] == [
        "repeat",
        "parent",
        "repeat again",
    ]
    assert got["compacted"]["has_rules"]
    states, _ = pages(client, {"resumed": None, "repeat": None}, "--continue")
    assert states == {"resumed": "whole", "repeat": "folded"}


def test_codex_folds_a_repeat_until_a_compaction_and_never_text_that_it_did_not_pass_on():
    need("codex")
    init("codex")
    steps = {
        "cut": shell("codex", "cat page.txt", max_output_tokens=50),
        "late": shell("codex", "sleep 1; cat page.txt; touch done", yield_time_ms=250),
        "wait": shell("codex", "until [ -e done ]; do sleep 0.1; done; sleep 1"),
        "first": None,
        "repeat": None,
        "fill": shell("codex", "true") | {"tokens": FULL},
        "compacted": None,
        "after": None,
    }
    states, got = pages("codex", steps, DIRECT, HOOKS)
    assert states == {"first": "whole", "repeat": "folded", "compacted": "whole", "after": "folded"}
    assert got["compacted"]["has_rules"]


@pytest.mark.parametrize(
    ("client", "arguments"),
    [
        ("codex", [HOOKS]),  # a script may never print what it gets
        ("codex", [DIRECT]),  # its hook is not approved
        ("claude", ['--settings={"disableAllHooks": true}']),
        ("gemini", []),
    ],
)
def test_nothing_is_folded_when_the_reader_is_uncertain(client, arguments):
    need(client)
    init(client)
    steps = {"first": None, "repeat": None}
    states, _ = pages(client, steps, *arguments, SHELLWRAP_SESSION="inherited")
    assert states == {"first": "whole", "repeat": "whole"}


@pytest.mark.parametrize("how", [{"run_in_background": True}, {"timeout": 1000}])
def test_what_claude_sent_to_the_background_was_never_seen(how):
    need("claude")
    init("claude")
    delay = "until [ -e go ]; do sleep 0.1; done; " if "timeout" in how else ""
    steps = {
        "unseen": shell("claude", f"{delay}cat page.txt; touch done", **how),
        "wait": shell("claude", "touch go; until [ -e done ]; do sleep 0.1; done; sleep 1"),
        "first": None,
        "repeat": None,
    }
    states, got = pages("claude", steps)
    assert "background" in got["unseen"]["result"]
    assert states == {"first": "whole", "repeat": "folded"}


def test_a_codex_subagent_gets_whole_what_its_parent_gets_folded():
    need("codex")
    init("codex")
    # Both agents run at once, so each waits for the other to take its copy of the step.
    meet = (
        "touch {0}.$CODEX_THREAD_ID; until [ $(ls {0}.* | wc -l) = 2 ]; do sleep 0.1; done".format
    )
    look = f"{meet('a')}; [ $CODEX_THREAD_ID = $CODEX_SESSION_ID ] && echo parent; cat page.txt"
    task = {"task_name": "look", "message": "Read the page.", "fork_turns": "none"}
    steps = {"first": None, "start": tool("collaboration.spawn_agent", task)}
    steps |= {name: shell("codex", look) for name in ("one", "other")}
    steps |= {name: shell("codex", meet("b")) | {"tokens": 1} for name in ("end", "other end")}
    _, got = pages("codex", steps, DIRECT, HOOKS, "--enable=multi_agent_v2", SHELLWRAP_SESSION="x")
    texts = [got[name]["result"] for name in ("one", "other")]
    states = {"parent" in text.split(): page_state(text) for text in texts}
    assert states == {True: "folded", False: "whole"}
