"""The one pure call, and what the policy and shaping must agree on."""

import os
import random
from pathlib import Path

import pytest
from outputs import joined, recalled, source, suite

import shellwrap
from shellwrap.config.settings import Config
from shellwrap.engine.shorten import shorten
from shellwrap.policy.guard import masker_for
from shellwrap.request import Request
from shellwrap.store import runs


@pytest.mark.parametrize("count", [400, 40_000])
def test_shorten_gives_the_librarys_text_and_writes_nothing(count, monkeypatch):
    data = joined(suite(random.Random(2), count))
    expected = shellwrap.shape(data, command="pytest -v", exit_code=1, store=False).data
    monkeypatch.setenv("SHELLWRAP", "off")
    shortened = shorten(data, Request("pytest -v", Config()), 1)
    assert shortened.text == expected and shortened.id.encode() in expected
    assert not runs.find(shortened.id)
    assert runs.save(data, shortened.gaps) == shortened.id
    assert recalled(shortened.id, everything=True) == data


def test_masking_takes_a_folder():
    Path("api").mkdir()
    Path("api/.env").write_text("API_KEY=plum7431zebra\n")
    masked = masker_for(Config(), os.path.abspath("api")).mask(b"key plum7431zebra.")
    assert masked.startswith(b"key [masked") and b"plum" not in masked


@pytest.mark.parametrize("program", ["gsed -n 1,280p", "ghead -n 280", "gcat", "xzcat", "expand"])
def test_a_read_comes_whole_under_each_name_of_its_program(program):
    data = joined(f"check({n}, 'row')  # PASSED" for n in range(280))
    assert shellwrap.shape(data, command=f"{program} cases.py", store=False).data == data


def diff_of(name):
    added = [f"+{line}" for line in source(random.Random(1), 200)]
    header = [f"diff --git a/{name} b/{name}", f"--- a/{name}", f"+++ b/{name}"]
    return [*header, "@@ -0,0 +1,200 @@", *added]


def test_a_diff_ends_where_its_hunks_say():
    status = [" M src/cart.py", " M yarn.lock", "?? notes.txt"]
    data = joined([*diff_of("yarn.lock"), *status])
    shown = shellwrap.shape(data, command="git diff; git status --short", store=False).text
    assert "generated file" in shown and "\n".join(status) in shown


@pytest.mark.parametrize(
    ("name", "settings", "is_folded"),
    [
        ("api/schema.gen.ts", "", False),
        ("api/schema.gen.ts", 'skip = ["*.gen.ts"]', True),
        ("uv.lock", "", True),
        ("uv.lock", 'skip = ["!uv.lock"]', False),
        ("src/build/steps.py", "", False),
    ],
)
def test_the_skip_patterns_say_which_files_of_a_diff_are_generated(name, settings, is_folded):
    Path(".shellwrap.toml").write_text(f"[read]\n{settings}\n")
    shown = shellwrap.shape(joined(diff_of(name)), command="git diff", store=False).text
    assert ("generated file" in shown) == is_folded
