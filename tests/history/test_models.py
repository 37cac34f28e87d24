from pathlib import Path

import pytest

from shellwrap import ShellwrapError
from shellwrap.config.settings import load, user_file
from shellwrap.history.models import model_named, table
from shellwrap.history.usage import Usage, usage_of


def own_settings(text):
    Path(user_file()).parent.mkdir(parents=True)
    Path(user_file()).write_text(text)
    return load()


@pytest.mark.parametrize(
    ("name", "read", "write", "binds", "dollars"),
    [
        ("claude-opus-5-6", 0.05, 1.25, True, None),
        ("claude-opus-5-5[1m]", 0.05, 1.25, True, 4),
        ("anthropic/Claude-Sonnet-5.5", 0.05, 1.25, True, 2),
        ("claude-fable-5-2", 0.025, 1.25, True, 8),
        ("claude-haiku-5-5", 0.1, 1.25, True, 0.1),
        ("claude-opus-5", 0.1, 1.25, False, 5),
        ("claude-opus-4-6@20260205", 0.1, 1.25, False, 5),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", 0.1, 1.25, False, 3),
        ("gpt-6.3-astra", 0.05, 1.25, False, 8),
        ("gpt-6-astra", 0.1, 1.25, False, 10),
        ("gpt-5.5-2026-04-23", 0.1, 1, False, 5),
    ],
)
def test_a_model_is_known_however_a_gateway_spells_it(name, read, write, binds, dollars):
    model = model_named(name)
    assert (model.cache_read, model.cache_write) == (read, write)
    assert (model.binds_thinking, model.dollars, model.is_known) == (binds, dollars, True)


@pytest.mark.parametrize("name", ["claude-opus-5-7", "claude-opus-6-5", "gpt-7", "mine", ""])
def test_a_later_version_does_not_inherit_an_earlier_ones_freedom(name):
    model = model_named(name)
    assert (model.is_known, model.binds_thinking, model.clears) == (False, True, False)


def test_every_dollar_price_belongs_to_a_family():
    assert all(model_named(name).dollars == price for name, price in table()["dollars"].items())


def test_prices_come_from_the_users_file_and_not_a_repositorys(project):
    (project / ".shellwrap.toml").write_text('[prices."gpt-5.5"]\ncache_read = 1\noutput = 1\n')
    model = model_named("gpt-5.5", own_settings('[prices."GPT-5.5"]\nCache_Read = 0.2\n'))
    assert (model.cache_read, model.output) == (0.2, 6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[prices.gpt-5.5]\noutput = 1", "needs quotes"),
        ("[prices.a]\noutput = -1", "prices.a.output must be a number"),
        ("[prices.a]\noutput = nan", "prices.a.output must be a number"),
        ("[context]\nkeep_call = 1", "did you mean keep_calls"),
    ],
)
def test_a_wrong_setting_is_named(text, message):
    with pytest.raises(ShellwrapError, match=message):
        own_settings(text)


def test_each_apis_usage_counts_no_token_twice():
    messages = {"input_tokens": 5, "cache_read_input_tokens": 80, "output_tokens": 7}
    messages |= {"cache_creation_input_tokens": 15}
    details = {"cached_tokens": 80, "cache_write_tokens": 15}
    responses = {"input_tokens": 100, "input_tokens_details": details, "output_tokens": 7}
    chat = {"prompt_tokens": 100, "prompt_tokens_details": details, "completion_tokens": 7}
    assert {*map(usage_of, (messages, responses, chat))} == {Usage(5, 15, 0, 80, 7)}
    hour = usage_of(messages | {"cache_creation": {"ephemeral_1h_input_tokens": 15}})
    assert model_named("claude-opus-5").cost(hour) == 5 + 30 + 8 + 35
    assert usage_of(None) == usage_of({"input_tokens": "many"}) == Usage()
