"""Under the prefix, tee's files get the real bytes, and the agent gets masks."""

import sys

import pytest
from support import call

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it takes /proc")

REAL, MASKED = "KEY=plum7431zebra\n", "KEY=[masked: KEY]\n"


@pytest.fixture(autouse=True)
def job(work):
    work.write(".env", REAL)
    work.write("job", "cat .env; echo oops >&2; exit 3")
    work.write("log", "old\n")


@pytest.mark.parametrize(
    ("line", "shown", "kept"),
    [
        ("shellwrap sh job 2>/dev/null | tee log", MASKED, REAL),
        ("shellwrap sh job 2>&1 | tee log", MASKED + "oops\n", REAL + "oops\n"),
        ("shellwrap sh job | tee log | tail -1", "oops\n" + MASKED, REAL),
        ("shellwrap sh job 2>&1 | tee -a two log | head -1", MASKED, f"old\n{REAL}oops\n"),
        ("(echo a; exec shellwrap sh job 2>&-) | tee log", "a\n" + MASKED, "a\n" + REAL),
        ("shellwrap sh -c '(sleep 0.6; sh job 2>&-) &' | tee log", MASKED, REAL),
        ("shellwrap sh job 2>&- | tee log; echo ${PIPESTATUS[@]}", MASKED + "3 0\n", REAL),
    ],
)
def test_the_file_and_the_agent_each_get_their_own(project, line, shown, kept):
    assert call("bash", "-c", line).stdout.decode() == shown
    assert (project / "log").read_text() == kept


def test_nothing_is_lost_where_another_step_writes_to_the_same_tee(project):
    call("bash", "-c", "{ shellwrap sh job; echo end; } | tee log")
    assert (project / "log").read_text() == REAL + "end\n"


def test_the_file_gets_every_byte(work, project):
    work.write("data", data := bytes(range(256)) * 4000)
    assert call("bash", "-c", "shellwrap cat data | tee log").stdout == data
    assert (project / "log").read_bytes() == data


def test_allow_leaves_the_new_file_readable(work):
    work.rules('allow = ["src/**"]')
    assert call("bash", "-c", "shellwrap echo a | tee new; shellwrap cat new").stdout == b"a\na\n"
