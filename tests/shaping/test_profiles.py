"""The shipped profiles, and recordings of the tools that need none."""

import re
from pathlib import Path

import pytest
import regex
from support import call

import shellwrap
from shellwrap.config import profiles

ROOT = Path(__file__).parents[2]


def read_folder(folder):
    return {path.stem: profiles.read_shipped(str(path)) for path in sorted(folder.glob("*.toml"))}


def examples_of(files):
    return [
        pytest.param(name, example, id=f"{name}-{number}")
        for name, keys in files.items()
        for number, example in enumerate(keys["examples"], 1)
    ]


SHIPPED = read_folder(ROOT / "profiles")
del SHIPPED["piped"]  # says how to run a tool, and nothing of its output
TOOLS = {name: keys for name, keys in SHIPPED.items() if name != profiles.GENERAL}
RECORDED = read_folder(Path(__file__).parent / "recorded")


def shape(example, **changes):
    given = {"command": example["command"], "exit_code": example["exit"]} | changes
    return shellwrap.shape(example["output"].encode(), store=False, **given).text


def lost(example, shown):
    return [fact for fact in example["shows"] if fact not in shown]


def test_the_profile_test_command_passes_every_shipped_example():
    done = call("shellwrap", "profile", "test")
    count = len(examples_of(SHIPPED))
    assert (done.stdout.decode(), done.returncode) == (f"{count} passed, 0 failed\n", 0)


@pytest.mark.parametrize(("name", "example"), examples_of(RECORDED))
def test_a_tool_without_a_profile_keeps_its_facts(name, example):
    shown = shape(example)
    assert lost(example, shown) == []
    assert [text for text in example.get("hides", ()) if text in shown] == []


@pytest.mark.parametrize(
    ("name", "example"), [it for it in examples_of(SHIPPED) if it.values[1]["exit"]]
)
def test_a_failure_keeps_its_facts_behind_a_script(name, example):
    assert lost(example, shape(example, command="./ci.sh")) == []


@pytest.mark.parametrize(("name", "example"), examples_of(SHIPPED | RECORDED))
def test_an_example_names_its_source_and_claims_only_what_it_holds(name, example):
    assert re.search(r"\w \d+\.\d", example["source"])
    assert example["shows"]
    output = re.sub(r"\x1b\[[\d;]*m", "", example["output"])
    assert [
        text for text in example["shows"] + example.get("hides", []) if text not in output
    ] == []


@pytest.mark.parametrize("name", TOOLS)
def test_no_profile_drops_a_fact_of_any_tool(name):
    """One command may run several tools, and every rule then sees all of their lines."""
    patterns = [regex.compile(pattern) for pattern in TOOLS[name].get("drop", ())]
    for keys in (SHIPPED | RECORDED).values():
        for example in keys["examples"]:
            lines = example["output"].split("\n")
            left = "\n".join(it for it in lines if not any(p.search(it) for p in patterns))
            assert lost(example, left) == lost(example, example["output"])


@pytest.mark.parametrize("name", TOOLS)
def test_a_shipped_profile_is_chosen_without_a_pattern(name):
    """A `command` pattern would make every command import the regex library."""
    assert TOOLS[name].keys() & {"programs", "detect"} and "command" not in TOOLS[name]


def test_the_docs_name_every_profile():
    page = (ROOT / "docs" / "profiles.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| \[([\w-]+)\]\(\.\./profiles/", page, re.MULTILINE)) == set(TOOLS)
