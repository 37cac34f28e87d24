"""A mask is never written over the value that it stands for."""

import json
import os

import pytest
from support import call

SECRET, MASK = "plum7431zebra", "[masked: KEY]"


@pytest.fixture(autouse=True)
def files(work):
    work.write(".env", f"KEY={SECRET}\nPORT=1\n")
    work.write("app/conf.py", f"KEY = '{SECRET}'\nDEBUG = True\n")
    work.write("draft.py", f"KEY = '{MASK}'\n")
    work.write("notes.md", "Notes\n")


@pytest.mark.parametrize(
    "command",
    [
        f"cat > app/conf.py <<'END'\nKEY = '{MASK}'\nEND",
        f"cd app && cat <<END | tee conf.py\nKEY = '{MASK}'\nEND",
        "printf 'PORT=[masked: PORT]' > .env",
        f"echo 'KEY={MASK}' >> .env",
        f"sed -i.bak 's/^KEY.*/KEY = \"{MASK}\"/' app/*.py",
        f"python3 - <<'END'\nopen('app/conf.py', 'w').write(\"KEY = '{MASK}'\")\nEND",
        f"echo '{MASK}' > new && mv new app/conf.py",
        "cp draft.py app/conf.py",
        "echo 'KEY=[masked: KEY; never write this mask to a file]' > .env",
    ],
)
def test_a_command_that_would_is_refused(work, project, command):
    status, text = work.run(command)
    assert status == 126 and "real value would be lost" in text
    assert SECRET in (project / "app/conf.py").read_text()


@pytest.mark.parametrize(
    "command",
    [
        f"cat >> notes.md <<'END'\nThe key of .env and app/conf.py shows as {MASK}.\nEND",
        f"grep -cF '{MASK}' app/conf.py draft.py",
        "sed -i.bak s/True/False/ app/conf.py",
        "cp draft.py other.py",
        "cp app/conf.py draft.py",
    ],
)
def test_other_commands_run(work, command):
    assert work.run(command)[0] == 0


@pytest.mark.parametrize("command", ["sh fix", "cd . && ./fix", ". ./fix"])
def test_nor_does_a_script_that_was_written_earlier(work, project, command):
    work.write("fix", f"cat > .env <<END\nKEY={MASK}\nEND\n")
    assert work.run(command)[0] == 126 and SECRET in (project / ".env").read_text()


@pytest.mark.parametrize(
    "text",
    [f"echo '{MASK}' > notes.md", "grep -c '[masked: OTHER]' .env", f"true # .env shows as {MASK}"],
)
def test_a_script_whose_mask_stands_for_nothing_in_its_files_runs(work, text):
    work.write("fix", text)
    assert work.run("sh fix")[0] == 0


def hook(client, event, tool, given, response=None):
    message = {"cwd": os.getcwd(), "tool_name": tool, "tool_input": given}
    data = json.dumps(message | {"tool_response": response}).encode()
    return call("shellwrap", "_client", "hook", client, event, input=data).stdout.decode()


@pytest.mark.parametrize(
    ("client", "tool", "given"),
    [
        ("claude", "Write", {"file_path": "%s", "content": MASK}),
        ("claude", "MultiEdit", {"file_path": "%s", "edits": [{"new_string": MASK}]}),
        ("claude", "Bash", {"command": f"echo '{MASK}' > %s"}),
        ("gemini", "replace", {"file_path": "%s", "old_string": "x", "new_string": MASK}),
        ("opencode", "write", {"filePath": "%s", "content": MASK}),
        ("codex", "apply_patch", {"command": f"*** Begin Patch\n*** Add File: %s\n+{MASK}\n"}),
    ],
)
def test_a_clients_own_tool_is_refused_only_where_a_value_would_be_lost(client, tool, given):
    def answer(name):
        return hook(client, "before", tool, json.loads(json.dumps(given) % name))

    assert "real value would be lost" in answer("app/conf.py")
    assert answer("notes.md") == answer("new.py") == ""


def test_a_notebooks_output_is_masked():
    cells = [{"source": "k", "outputs": [{"text": f"key is {SECRET}"}]}]
    response = {"type": "notebook", "file": {"cells": cells}}
    assert f"key is {MASK}" in hook("claude", "after", "Read", {"file_path": "n.ipynb"}, response)


@pytest.mark.parametrize(("name", "hidden"), [("app/conf.py", SECRET), (".env", "PORT")])
def test_the_echo_of_an_edit_is_guarded(name, hidden):
    response = {"llmContent": f"Modified.\nKEY={SECRET}\nPORT=1"}
    answer = hook("gemini", "after", "replace", {"file_path": name}, response)
    assert "Modified." in answer and hidden not in answer


@pytest.mark.parametrize(
    "command",
    [
        "ls *.cfg | xargs sed -i '1c K=[masked: API_KEY]'",
        "find . -name '*.cfg' -exec sed -i '1c K=[masked: API_KEY]' {} +",
        "echo 'K=[masked: API_KEY]' > $(git rev-parse --show-toplevel)/app.cfg",
    ],
)
def test_a_mask_is_not_written_to_a_file_that_another_step_names(repo, command):
    repo.write("app.cfg", "K=plum7431zebra\n")
    status, text = repo.run(command)
    assert status == 126 and "app.cfg" in text


@pytest.mark.parametrize(
    "command",
    [
        "shellwrap read app/conf.py > t; mv t app/conf.py",
        "shellwrap read app/conf.py | sed s/True/False/ > t && cp t app/conf.py",
        "shellwrap read .env > t; cat t > .env",
        "shellwrap shape app/conf.py | tee t; mv t app/conf.py",
    ],
)
def test_our_own_output_does_not_replace_a_file_with_a_secret(work, command):
    status, text = work.run(command)
    assert status == 126 and "real value would be lost" in text


@pytest.mark.parametrize(
    "rest", ["sed s/PORT=1/PORT=2/ > t", "sed s/PORT=1/PORT=2/ | tee t > /dev/null", "sh job > t"]
)
def test_an_edit_through_a_pipeline_under_the_prefix_keeps_the_file(work, project, rest):
    work.write("job", "sed s/PORT=1/PORT=2/")
    assert not work.bash(f"shellwrap cat .env | {rest} && mv t .env").stdout
    assert (project / ".env").read_text() == f"KEY={SECRET}\nPORT=2\n"


def test_a_read_into_a_file_has_the_real_bytes(work, project):
    before = (project / "app/conf.py").read_text()
    work.bash("shellwrap read app/conf.py > t; mv t app/conf.py; shellwrap read .env > u")
    assert (project / "app/conf.py").read_text() == before
    assert SECRET not in (project / "u").read_text()
    assert work.run("shellwrap read app/conf.py > t; cat t") == (0, before.replace(SECRET, MASK))


def test_a_read_that_is_stored_through_filters_keeps_its_secret(work, project):
    text = f"KEY = '{SECRET}'\n"
    work.write("small.py", text)
    work.bash("shellwrap read small.py | sed s/z/y/ | cat > t")
    assert (project / "t").read_text() == text.replace("z", "y", 1)


def test_a_stored_read_of_a_large_file_is_still_its_outline(work, project):
    work.write("big.py", "".join(f"def f{n}():\n" + "    pass\n" * 90 for n in range(100)))
    work.bash("shellwrap read big.py > t")
    assert "f99" in (stored := (project / "t").read_text()) and "pass" not in stored


def test_a_piped_read_that_may_be_seen_is_masked(work, project):
    assert MASK.encode() in work.bash("shellwrap read app/conf.py | grep KEY").stdout
    work.bash("(shellwrap read app/conf.py | grep KEY) > captured 2>&1")
    assert MASK in (project / "captured").read_text()
