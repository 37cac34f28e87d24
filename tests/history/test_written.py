"""Folds against what no batch trims: the model's own calls, and recalls."""

import json

import pytest
from history.talk import APIS, BINDING, Talk, code, numbered, run_id
from outputs import recalled

EXPIRED = 4000
TEXT = code(7, 120)
LINES = TEXT.splitlines()


def marked(mark, lines):
    return "".join(f"{mark}{line}\n" for line in lines)


def patch(verb, body):
    return f"*** Begin Patch\n*** {verb} File: src/a.py\n{body}*** End Patch"


ADDED = patch("Add", marked("+", LINES))
WRITES = [
    ("Write", {"file_path": "src/a.py", "content": TEXT}, "to `src/a.py`"),
    ("edit", {"filePath": "src/a.py", "oldString": "pass", "newString": TEXT}, "to `src/a.py`"),
    ("MultiEdit", {"file_path": "src/a.py", "edits": [{"new_string": TEXT}]}, "to `src/a.py`"),
    ("apply_patch", ADDED, "to `src/a.py`"),
    ("exec", f"await tools.apply_patch({json.dumps(ADDED, ensure_ascii=False)})", "to `src/a.py`"),
    ("Bash", {"command": f"cat > src/a.py <<'EOF'\n{TEXT}EOF"}, "in `cat > src/a.py"),
]


@pytest.mark.parametrize(("tool", "given", "where"), WRITES)
def test_a_read_of_what_the_model_wrote_is_folded_and_recallable(tool, given, where):
    talk = Talk("responses")
    talk.call(tool, given, "ok")
    shown = talk.run("cat src/a.py", TEXT)
    assert f"as you wrote them {where}" in shown and len(shown) < len(TEXT) / 5
    assert LINES[60] in recalled(run_id(shown)).decode()
    assert talk.run("cat src/a.py", TEXT) == TEXT


@pytest.mark.parametrize("api", APIS)
def test_a_line_that_a_formatter_has_changed_shows(api):
    talk = Talk(api)
    talk.call("Write", {"file_path": "a.py", "content": TEXT}, "ok")
    formatted = marked("", [*LINES[:60], LINES[60] + " ", *LINES[61:]])
    shown = talk.call("Read", {"file_path": "a.py"}, numbered(formatted))
    assert f"\n61\t{LINES[60]} \n" in shown and shown.count("as you wrote them") == 2


def test_a_diff_folds_the_lines_of_the_models_patch_and_keeps_its_headers():
    talk, hunk = Talk("responses"), "-old line\n" + marked("+", LINES)
    talk.call("apply_patch", patch("Update", f"@@\n{hunk}"), "ok")
    header = "diff --git a/src/a.py b/src/a.py\n--- a/src/a.py\n+++ b/src/a.py\n@@ -1 +1,121 @@\n"
    shown = talk.run("git diff", f"{header}{hunk}+by someone else\n")
    assert shown.startswith(f"{header}-old line\n") and "\n+by someone else\n" in shown
    assert "as you wrote them to `src/a.py`" in shown


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Edit", {"file_path": "/p/src/a.py", "old_string": "MIDDLE = 1", "new_string": "x"}),
        ("apply_patch", patch("Update", "@@\n-MIDDLE = 1\n+x\n")),
        ("apply_patch", patch("Delete", "")),
        ("Write", {"file_path": "src/a.py", "content": code(8)}),
        ("Write", {"file_path": "src/a.py", "content": "x"}),
    ],
)
def test_a_line_that_the_model_has_replaced_is_news_when_it_comes_back(tool, given):
    talk, text = Talk("responses"), marked("", [*LINES[:60], "MIDDLE = 1", *LINES[60:]])
    talk.call("Write", {"file_path": "src/a.py", "content": text}, "ok")
    talk.call(tool, given, "ok")
    assert "\nMIDDLE = 1\n" in talk.run("git checkout src; cat src/a.py", text)


def test_an_edits_old_text_is_not_what_the_model_wrote():
    talk = Talk()
    talk.call("Edit", {"file_path": "a.py", "old_string": TEXT, "new_string": code(8)}, "ok")
    assert talk.run("cat a.py", TEXT) == TEXT


@pytest.mark.parametrize("model", [BINDING, None])
def test_such_a_fold_outlasts_batches_and_holds_no_result_back(model):
    talk = Talk(model=model)
    talk.run(f"cat > a.py <<'EOF'\n{TEXT}EOF\ncat b.py", code(91))
    talk.read(10)
    assert "as you wrote them" in (shown := talk.run("cat a.py", TEXT))
    talk.idle(1, after=EXPIRED)
    talk.restart()
    talk.idle(1)
    assert 0 in talk.stubs() + talk.cleared() and talk.results()[11] == shown


def test_the_lines_come_back_when_the_client_drops_the_call():
    talk = Talk()
    talk.idle(1)
    talk.call("Write", {"file_path": "a.py", "content": TEXT}, "ok")
    assert talk.run("cat a.py", TEXT) != TEXT
    del talk.entries[3:5]
    talk.idle(1)
    assert talk.results()[1] == TEXT


@pytest.mark.parametrize("text", [TEXT, numbered(TEXT)])
def test_a_read_is_folded_against_a_recall(text):
    talk = Talk()
    assert talk.run("shellwrap recall 408112957730", text) == text
    talk.read(10, after=EXPIRED)
    assert "as shown before by `shellwrap recall 408112957730`" in talk.run("cat a.py", TEXT)


def test_a_secret_in_a_call_does_not_reach_the_marker(secret):
    talk = Talk()
    talk.run(f"K={secret} tee a.py <<'EOF'\n{TEXT}EOF", "ok")
    shown = talk.run("cat a.py", TEXT)
    assert "as you wrote them" in shown and secret[:12] not in shown


def test_an_editors_echo_of_its_own_call_is_folded_and_the_same_after_a_restart():
    talk, said = Talk(), "Updated. Here's the result of running `cat -n` on a snippet:\n"
    given = {"file_path": "src/a.py", "old_string": "pass", "new_string": TEXT}
    shown = talk.call("Edit", given, said + numbered(f"above = 1\n{TEXT}below = 2\n", 40))
    assert "as you wrote them to `src/a.py`" in shown and len(shown) < len(TEXT) / 4
    assert shown.startswith(f"{said}40\tabove = 1\n") and "below = 2" in shown
    talk.restart()
    talk.idle(1)
    assert talk.results()[0] == shown


def test_an_agent_with_no_shell_is_not_told_to_repeat_an_edit():
    talk = Talk("chat", tools=["str_replace_editor"])
    echo = "Edited. Here's the result of running `cat -n`:\n" + numbered(TEXT)
    given = {"command": "insert", "path": "a.py", "new_str": TEXT}
    assert talk.call("str_replace_editor", given, echo) == echo
