"""The policy through the installed command, from the agent's call to the store."""

import stat
from pathlib import Path

import pytest
from support import call, run_id, shell

import shellwrap

SECRET = b"plum7431zebra"


@pytest.fixture(autouse=True)
def dotenv(work):
    work.write(".env", b"DEBUG=true\nKEY=%b\n" % SECRET)


@pytest.mark.parametrize(
    "argv",
    [
        ["-c", "cat .env"],
        ["cat", ".env"],
        ["run", "--full", "--", "cat", ".env"],
        ["read", ".env"],
        ["read", "--full", ".env:1-2"],
        ["-c", "SHELLWRAP=off cat .env"],
        ["-c", "shellwrap cat .env"],
        ["-c", "shellwrap read .env"],
        ["-c", "ln -s .env notes; shellwrap cat notes"],
    ],
)
def test_every_route_refuses(work, argv):
    work.rules('allow = ["**"]\ndeny = ["!.env"]')
    done = call("shellwrap", *argv)
    assert done.returncode == 126
    assert b'deny rule ".env"' in done.stdout or b"notes" in done.stdout
    assert b"KEY=[masked: KEY]" in done.stdout
    assert SECRET not in done.stdout


def test_a_refusal_masks_a_secret_in_the_file_s_name(work):
    work.write(f"{SECRET.decode()}.env", "")
    assert b"refused to show [masked: KEY].env" in shell("cat plum*").stdout


def test_the_library_refuses():
    assert shellwrap.run("cat .env").exit_code == 126


@pytest.mark.parametrize("command", ["grep -r KEY .", "cd . && grep -rn KEY . | sort"])
def test_a_search_keeps_its_other_hits(work, command):
    work.write("doc", "KEY is needed\n")
    shown = shell(command).stdout
    assert SECRET not in shown
    assert b'deny rule ".env"' in shown
    assert b"KEY is needed" in shown


def test_source_that_mentions_a_key_is_unchanged(work):
    line = b"ok = password == process.env.KEY || true\n"
    work.write("app.env.js", line)
    done = shell("cat app.env.js")
    assert (done.returncode, done.stdout) == (0, line)


def test_a_secret_in_two_writes_is_masked():
    assert shell("printf 'is plum74'; sleep 0.3; echo 31zebra").stdout == b"is [masked: KEY]\n"


def test_no_secret_reaches_the_store(work):
    work.write("job", '. ./.env; seq 2000; echo "using $KEY"; seq 2000')
    shown = shell("sh job").stdout
    shell(f"echo {SECRET.decode()}")
    shell("TOKEN=kiwi5520otter true")
    recalled = call("shellwrap", "recall", run_id(shown), "--grep", "using").stdout
    assert b"using [masked: KEY]" in recalled
    assert SECRET not in shown
    stored = [path for path in Path.home().rglob("*") if path.is_file()]
    assert stored
    for path in stored:
        assert SECRET not in path.read_bytes()
        assert b"kiwi5520otter" not in path.read_bytes()
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_huge_line_is_cut_and_the_next_keeps_its_number():
    shown = shell("{ seq 2000; printf '%02000000d\\n' 1; echo end; } >big; cat -n big").stdout
    assert len(shown) <= 30_000
    assert b"2002\tend" in shown
    assert b"[" in next(line for line in shown.splitlines() if b"2001\t" in line)


@pytest.mark.parametrize(
    "command", ["cat big.py", "cat big.py; echo done", "shellwrap read big.py"]
)
def test_a_large_file_comes_as_its_whole_outline(work, command):
    work.write("big.py", "".join(f"def f{n}():\n" + "    pass\n" * 20 for n in range(200)))
    shown = shell(command).stdout
    assert all(b"def f%d()" % n in shown for n in range(200))
    assert b"pass" not in shown


def test_read_shapes_a_large_log(work):
    work.write("a.log", "GET /a 200\n" * 9000 + "ERROR disk full\n" + "GET /a 200\n" * 9000)
    shown = call("shellwrap", "read", "a.log").stdout
    assert b"ERROR disk full" in shown
    assert len(shown) < 5000


def test_a_sweep_into_a_pipe_loses_the_denied_lines(work):
    work.write(".env", b"KEY=%b\n" % SECRET)
    work.write("doc", "KEY is needed\n")
    shown = call("bash", "-c", "shellwrap grep -r KEY . | LC_ALL=C sort").stdout
    assert b"./.env:KEY=[masked: KEY]\n./doc:KEY is needed\n" in shown
    assert SECRET not in shown


@pytest.mark.parametrize("user", [False, True])
@pytest.mark.parametrize("pattern", ["{}/secrets/**", "{}/secrets", "{}", "../project/secrets/"])
def test_a_pattern_may_reach_the_project_from_outside(work, project, pattern, user):
    work.write("secrets/plan", "the merger\n")
    work.rules(f'deny = ["{pattern.format(project)}"]', user=user)
    assert shell("cat secrets/plan").returncode == 126


@pytest.mark.parametrize(
    "command", ["cd web && cat private/x.sql", "cat web/private/x.sql", "grep -r . .", "git grep ."]
)
def test_a_package_s_own_rules_hold_from_outside_it(work, command):
    work.write("web/.shellwrap.toml", '[read]\ndeny = ["*.sql"]\n')
    work.write("web/private/x.sql", "merger\n")
    work.write("api/x.sql", "schema\n")
    work.bash("git init -q; git add -A")
    assert b"merger" not in shell(command).stdout
    assert b"schema" in shell("grep -r . web api").stdout


@pytest.mark.parametrize("name", ["é", "dump-10:30:00.txt", "plain"])
@pytest.mark.parametrize("command", ["git grep -n zz", "grep -rn zz .", "grep -r zz . | uniq -c"])
def test_hits_are_hidden_whatever_the_file_s_name(work, name, command):
    work.rules('deny = ["secrets/**"]')
    work.write(f"secrets/{name}", "zz the merger is on\n")
    work.bash("git init -q; git add -A")
    assert b"merger" not in shell(command).stdout


def test_a_read_is_refused_where_an_unknown_client_captures_it_in_files(work, project):
    work.write(".env", b"KEY=%b\n" % SECRET)
    assert call("bash", "-c", "(shellwrap cat .env) >out 2>err").returncode == 126
    assert SECRET not in (project / "out").read_bytes() + (project / "err").read_bytes()
    assert call("bash", "-c", "shellwrap cat .env >copy").returncode == 0
    assert SECRET in (project / "copy").read_bytes()


def test_under_the_prefix_a_bare_xargs_is_a_plain_filter(work):
    work.write("job", "cat .env")
    shown = call("bash", "-c", "shellwrap sh job | xargs").stdout
    assert shown == b"DEBUG=true KEY=[masked: KEY]\n"
