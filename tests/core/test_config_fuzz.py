"""Whatever a settings file holds, a command either runs or is told what to fix."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from outputs import joined

import shellwrap
from shellwrap.clients.setup.plan import script
from shellwrap.config.schema import SECTIONS
from shellwrap.config.settings import load
from shellwrap.engine.piped import wants_terminal
from shellwrap.policy.rules import Rules
from shellwrap.request import Request

OUTPUT = joined([*(f"src/a.py:{n}: row {n}" for n in range(150)), "error: the cause"])
KEYS = [f"{section}.{key}" for section, keys in SECTIONS.items() for key in keys]
KEYS += [f"profiles.job.{key}" for key in ("command", "programs", "detect", "error", "terminal")]
PIECES = [*"()[]{}*?+|\\^$.,!/~- \0\né", "row", "job", "(?", "(?R)", "{2}", "**", "\\p{", "9KB"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
VALUES = st.lists(TEXTS, max_size=3) | TEXTS | st.booleans() | st.integers(-1, 10**30)


def survives(data):
    Path(".shellwrap.toml").write_bytes(data)
    try:
        config = load()
        wants_terminal(Request("job", config), hosted=True)
        Rules(config, ".").verdict("src/row.py")
        shaped = shellwrap.shape(OUTPUT, command="job", exit_code=1, config=config, store=False)
    except shellwrap.ShellwrapError as error:
        return ".shellwrap.toml: " in str(error)
    return "error: the cause" in shaped.text


@settings(max_examples=300)
@given(st.dictionaries(st.sampled_from(KEYS), VALUES, min_size=1, max_size=2))
def test_any_key_may_hold_any_value(keys):
    assert survives("".join(f"{key} = {json.dumps(it)}\n" for key, it in keys.items()).encode())


@given(st.integers(0, 600), st.integers(0, 20), st.binary(max_size=8))
def test_any_damage_to_a_file(at, length, junk):
    data = script("starter.toml").replace("\n# ", "\n").encode()
    assert survives(data[:at] + junk + data[at + length :])


@pytest.mark.parametrize(
    "text, named",
    [
        ("a." * 400_000 + "a = 1", "dotted parts"),
        ("[" + "'a' . " * 100_000 + "a]", "dotted parts"),
        ("a = {" + '"\\"".' * 100_000 + "a = 1}", "dotted parts"),
        ("a = " + "[" * 900_000, "nested too deeply"),
        ("[output]\nkeep = [" + "'(ab){90000}'," * 1000 + "]", "counted repeats"),
        (f"[output]\nhead = '{'a' * 900_000}'", "whole number"),
    ],
    ids=["key", "table", "inline", "brackets", "repeats", "value"],
)
def test_past_a_limit_the_file_is_refused_in_few_words(text, named):
    Path(".shellwrap.toml").write_text(text)
    with pytest.raises(shellwrap.ShellwrapError, match=named) as refusal:
        load()
    assert len(str(refusal.value)) < 1000
