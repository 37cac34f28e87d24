"""Whatever is in a transcript, the audit ends with a report."""

import copy
import gzip
import io
import json
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console
from transcripts import Claude, Codex, noise

from shellwrap.clients.transcripts import files
from shellwrap.config.settings import Config
from shellwrap.reports import audit_text, terminal, what_if
from shellwrap.reports.audit import Audit

TEXT = noise("line", 15)
ATTACHED = {"type": "instructions", "files": [{"path": "CLAUDE.md", "content": "# A\nb"}]}
CLAUDE = Claude().add("attachment", attachment=ATTACHED).prompt().read("a", TEXT).read("b", TEXT)
CLAUDE.shell("make", TEXT, 2).compact().shell("cat a", TEXT, isSidechain=True)
CODEX = Codex(meta={"base_instructions": {"text": "base"}}).shell("cat a", TEXT).compact()
CODEX.rows += Codex(True).script("ls", TEXT, TEXT).tool("shell", {"command": ["ls"]}, TEXT).rows
ODD = ["\ud800", "\0", "\x1b[2J", "9" * 5000, "0001-01-01T00:00:00+23:59", "8999-12-31", 10**40, -1]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(ODD),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["type", "text", "id"]), inner),
    max_leaves=4,
)


def audit(data, name="fuzz.jsonl"):
    Path(name).write_bytes(data)
    found = Audit(Config())
    found.read(files.find([Path(name)], 0)[0], lambda size: None)
    report = found.report() | {"compare": found.comparison()}
    report["what_if"] = what_if.report(found.sample.latest(), Config(), what_if.LEVERS)
    json.dumps(report, allow_nan=False)
    screen = io.StringIO()
    terminal.show(audit_text.document(report), Console(file=screen, color_system=None))
    assert b"\x1b" not in screen.getvalue().encode()
    return report


def places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else []
    for key in keys:
        yield node, key
        yield from places(node[key])


@settings(max_examples=120)
@given(st.sampled_from([CLAUDE, CODEX]), st.randoms(), st.lists(VALUES, min_size=1, max_size=12))
def test_any_field_may_hold_any_value(session, random, values):
    rows = copy.deepcopy(session.rows)
    for value in values:
        node, key = random.choice(list(places(rows)))
        node[key] = value
    report = audit("\n".join(map(json.dumps, rows)).encode())
    assert min(report["usage"].values()) >= 0 and 0 <= report["replay"]["share_of_cost"] <= 1


@given(st.lists(st.sampled_from(CLAUDE.lines() + CODEX.lines())))
def test_lines_may_be_lost_repeated_or_reordered(lines):
    calls = {line for line in lines if b'"tool_use"' in line or b'_call", "name"' in line}
    assert audit(b"".join(lines))["tool_calls"] == len(calls)


@given(st.sampled_from([CLAUDE, CODEX]), st.integers(0, 9), st.binary())
def test_a_bad_line_changes_nothing_else(session, at, junk):
    lines = session.lines()
    expected = audit(b"".join(lines))
    lines.insert(at, b"{" + junk.replace(b"\n", b"") + b"!\n")
    assert audit(b"".join(lines)) == expected | {"skipped_lines": 1, "damaged_lines": 1}


@given(st.integers(1, 400), st.binary(max_size=9))
def test_a_damaged_archive_is_read_as_far_as_it_goes(size, junk):
    report = audit(gzip.compress(b"".join(CLAUDE.lines()))[:size] + junk, "fuzz.jsonl.gz")
    assert report["skipped_lines"] >= 1


def test_lines_past_the_limits_are_skipped():
    long = json.dumps({"type": "user", "text": "x" * files.MAX_LINE}).encode()
    deep = b'{"type": "user", "message": ' + b"[" * 200_000 + b"]" * 200_000 + b"}"
    report = audit(b"\n".join([long, deep, b""]) + b"".join(CLAUDE.lines()))
    assert (report["damaged_lines"], report["tool_calls"]) == (2, 4)
