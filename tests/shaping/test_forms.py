"""Every form and rule of a shipped profile decides something in a recorded example."""

import re
from pathlib import Path

import pytest

from shellwrap.config import profiles
from shellwrap.config.settings import Config
from shellwrap.formats.terminal.render import Renderer
from shellwrap.shaping import blocks, routine, stanzas, titles
from shellwrap.shaping.active import ActiveProfiles
from shellwrap.shaping.lines import split
from shellwrap.shaping.rows import read_rows

PARTS = profiles.parts(Config(), examples=True, save=False)
RECORDED = [profiles.read_shipped(path) for path in Path(__file__).parent.glob("recorded/*.toml")]
EXAMPLES = [
    it for keys in [*(p.keys for p in PARTS), *RECORDED] for it in keys.get("examples") or ()
]
RULES = ("drop", "keep", "error")


def screen(example):
    renderer = Renderer()
    return renderer.feed(example["output"].encode()) + renderer.flush()


def reading(example, parts):
    """All that the forms say of an example."""
    active = ActiveProfiles(example["command"], parts)
    rows = read_rows(split(screen(example)), active)
    forms = active.forms()
    titles.settle(rows, forms)
    routine.mark_passing_groups(rows, forms)
    found = blocks.find_blocks(rows, forms, stanzas.mark_leads(rows, forms))
    flags = [(bool(forms["keep"](it.body)), bool(forms["logged"](it.line.text))) for it in rows]
    return (
        [(row.body, row.mark, row.name) for row in rows],
        [
            (
                len(it.rows),
                it.rules,
                it.said,
                it.compared.texts,
                len(it.frames),
                it.name,
                bool(it.heading),
                it.may_be_outer,
                bool(it.report),
            )
            for it in found
        ],
        flags,
    )


def without(name, is_form, key, pattern):
    def less(keys):
        return keys | {key: [it for it in keys[key] if it != pattern]}

    def keys_of(part):
        if part.name != name:
            return part.keys
        return part.keys | {"forms": less(part.keys["forms"])} if is_form else less(part.keys)

    return [profiles.Part(part.name, part.path, keys_of(part)) for part in PARTS]


@pytest.fixture(scope="module")
def readings():
    return [(example, reading(example, PARTS)) for example in EXAMPLES]


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.name)
def test_some_example_needs_each_form(part, readings):
    patterns = [(False, key, it) for key in RULES for it in part.keys.get(key, ())]
    patterns += [(True, key, it) for key, own in part.keys.get("forms", {}).items() for it in own]
    own_first = sorted(readings, key=lambda it: it[0] not in (part.keys.get("examples") or ()))
    unneeded = []
    for is_form, key, pattern in patterns:
        others = without(part.name, is_form, key, pattern)
        holding = (it for it in own_first if holds(it[0], it[1], pattern))
        if all(reading(example, others) == known for example, known in holding):
            unneeded.append((key, pattern))
    assert not unneeded, f"no example needs {unneeded}"


def holds(example, known, pattern):
    search = re.compile(pattern).search
    lines = [body for body, _, _ in known[0]] + screen(example).decode().split("\n")
    return any(map(search, lines))
