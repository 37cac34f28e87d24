"""A secret is masked wherever its file stands, and however lately that was written."""

from base64 import b64encode

import pytest
from support import shell

from shellwrap.config.settings import load
from shellwrap.engine.check import guard_for
from shellwrap.policy.guard import masker_for

VALUE = "plum7431zebra"  # shows no sign of being a secret
MASKED = "using [masked: API_KEY]\n"


@pytest.mark.parametrize(
    "path",
    [
        *("node_modules/a/b/.env", "dist/a/b/c/.env.production", "vendor/acme/login.json"),
        *("~/.codex/auth.json", "~/.aws/sso/cache/1f.json", "~/.cargo/credentials"),
    ],
)
def test_a_far_file_is_a_source_on_every_route(work, project, path):
    work.rules('deny = ["login.json"]')
    work.write(path, f'{{"API_KEY": "{VALUE}"}}' if ".json" in path else f"API_KEY={VALUE}\n")
    work.write("run.log", text := f"using {VALUE}\n")
    work.write("job", f"echo using {VALUE}")
    assert work.run("sh job")[1] == work.run("cat run.log")[1] == MASKED
    assert masker_for(load(), str(project)).mask_text(text) == MASKED


def test_credentials_are_found_among_many_other_files(work):
    for n in range(50):
        work.write(f"~/.cargo/a{n}", "")
    work.write("~/.cargo/credentials.toml", f'API_KEY = "{VALUE}"\n')
    assert work.run(f"echo using {VALUE}")[1] == MASKED


def test_a_packages_settings_and_code_are_no_source(work):
    work.write("node_modules/a/env.js", f"API_KEY={VALUE}\n")
    work.write("node_modules/a/.env.example", f"API_KEY={VALUE}\n")
    assert work.run(f"echo {VALUE}")[1] == f"{VALUE}\n"


@pytest.mark.parametrize(
    "path",
    [
        *(".env", ".env.local", "apps/api/.env", "old/.env", "apps/new/deep/.env", "dist/web/.env"),
        "~/.aws/sso/cache/a.json",
    ],
)
def test_a_secret_that_a_script_writes_and_prints_at_once_is_masked(work, path):
    work.write("apps/api/main.py", "pass\n")
    work.write("old/.env", "API_KEY=pear8812llama\n")
    work.write("job", f"mkdir -p $(dirname {path})\necho API_KEY=$1 > {path}\necho using $1")
    work.run("true")
    assert work.run(f"sh job {VALUE}")[1] == MASKED


@pytest.mark.parametrize("in_worktree", [False, True])
def test_so_is_one_that_a_pull_brings_to_a_new_folder(work, project, monkeypatch, in_worktree):
    work.write("~/.gitconfig", "[user]\nname = t\nemail = t@example.com\n")
    work.write("src/main.py", "pass\n")
    work.write("job", "git pull -q . next; . src/deploy/prod/.env; echo using $API_KEY")
    work.bash("git init -q; git add -A; git commit -qm one; git checkout -qb next")
    work.write("src/deploy/prod/.env", f"API_KEY={VALUE}\n")
    work.bash("git add -A; git commit -qm two; git checkout -q -; git worktree add -q ../tree")
    monkeypatch.chdir(project.parent / "tree" if in_worktree else project)
    assert work.run("sh < job")[1] == MASKED


def test_a_file_is_looked_for_before_each_piece_of_output(work):
    guard = guard_for(work.request("./job"))
    assert guard.feed(b"starting\n") == b"starting\n"
    work.write(".env", f"API_KEY={VALUE}\n")
    assert (guard.feed(f"using {VALUE}\n".encode()) + guard.flush()).decode() == MASKED


def test_a_file_that_the_last_command_wrote_is_known_though_the_index_is_not_due(work):
    work.write("backend/app/main.py", "pass\n")
    work.write("run.log", f"using {VALUE}\n")
    work.run("true")
    work.write("backend/app/.env", f"API_KEY={VALUE}\n")
    assert work.run("cat run.log")[1] == MASKED


def test_a_new_worktrees_old_secrets_are_masked(work):
    work.write("~/.gitconfig", "[user]\nname = t\nemail = t@example.com\n")
    work.write(".env.production", f"API_KEY={VALUE}\n")
    work.bash("git init -q; git add -A; git commit -qm 1; git rm -q .env.*; git commit -qm 2")
    shown = work.run("git worktree add -q ../tree HEAD~1 && cd ../tree && grep -rh API_KEY .")[1]
    assert shown == "API_KEY=[masked: API_KEY]\n"


@pytest.mark.parametrize("command", ["cat ~/.bashrc", "grep -rh KEY ~ --include=.*rc"])
def test_a_shells_own_file_is_readable_without_its_secrets(work, command):
    work.write("~/.bashrc", f"export API_KEY={VALUE}\nexport KEYTIMEOUT=20\n")
    assert work.run(command)[1] == "export API_KEY=[masked: API_KEY]\nexport KEYTIMEOUT=20\n"


@pytest.mark.parametrize(("password", "is_masked"), [(VALUE, 1), ("sunflower", 1), ("other", 0)])
def test_a_login_that_an_http_client_encodes_is_masked(work, password, is_masked):
    work.write(".env", f"API_KEY={VALUE}\nDB_PASS=sunflower\n")
    line = f"> Authorization: Basic {b64encode(f'admin:{password}'.encode()).decode()}"
    work.write("job", f"echo '{line}'")
    assert work.run("sh job")[1].startswith("> Authorization: Basic [masked" if is_masked else line)


def test_also_where_a_program_prints_the_header_as_data(work):
    work.write(".env", f"API_KEY={VALUE}\n")
    work.write("job", f'echo \'{{"auth": "Basic {b64encode(f"a:{VALUE}".encode()).decode()}"}}\'')
    assert work.run("sh job")[1] == '{"auth": "Basic [masked: API_KEY]"}\n'


def test_a_file_that_is_gone_at_the_end_was_seen_while_it_was_printed(work):
    work.write(
        "job", f"echo API_KEY={VALUE} > .env.test; echo using {VALUE}; sleep 1; rm .env.test"
    )
    assert shell("sh job").stdout.decode() == MASKED


def test_so_are_the_values_of_a_file_that_a_tool_is_given_and_encodes(work):
    work.write(".env", f"API_KEY={VALUE}\n")
    work.write("job", f"echo using {b64encode(VALUE.encode()).decode()}")
    assert work.run("sh job --from-env-file=.env")[1] == MASKED


@pytest.mark.parametrize("line", ["+ mysql -u shop -psunflower", "+ curl -u admin:sunflower x"])
def test_a_weak_password_is_masked_as_a_login_option(work, line):
    work.write(".env", "DB_PASS=sunflower\n")
    work.write("job", f"echo '{line}'")
    assert work.run("sh < job")[1] == line.replace("sunflower", "[masked: DB_PASS]") + "\n"


RANDOM = "q1cvmlyfbdcJx3TDF8265e3MOz7hT9fq"


@pytest.mark.parametrize(
    ("name", "value", "is_masked"),
    [
        ("VENDOR", RANDOM, True),
        ("RPC_URL", f"https://eth.example.com/v2/{RANDOM}", True),
        ("OTLP_HEADERS", f"x-team={RANDOM}", True),
        ("OP_SESSION_acme", RANDOM, True),
        ("MAIL_PASSWORD", "hkwo qzmr tpla vune", True),
        ("CI_JOB_URL", f"https://ci.example.com/jobs/{RANDOM}", False),
        ("DOCS_URL", "https://example.com/how-to-set-up-the-version-2-client", False),
        ("SSH_KEY", "id_ed25519", False),
        ("MODEL_KEY", "gpt-4o-mini-2024-07-18", False),
        ("MODEL_KEY", RANDOM, True),
        ("MODEL_API_KEY", VALUE, True),
        ("JOB_TOKEN", VALUE, True),
        ("STORAGE_KEY", VALUE, True),
        ("QUEUE_PASS", "hunter22", True),
        ("BUILD_CACHE_TOKEN", "9fceb02d0ae598e95dc970b74767f19372d61af8", True),
        ("CACHE_KEY", "9fceb02d0ae598e95dc970b74767f19372d61af8", True),
        ("JIRA_ISSUE_KEY", "SHOP-1234", False),
        ("CACHE_KEY", "build-9fceb02d0ae598e95dc970b74767f19372d61af8", False),
        ("TRACEPARENT", "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01", False),
    ],
)
def test_variables_are_judged_by_their_values_too(work, monkeypatch, name, value, is_masked):
    monkeypatch.setenv(name, value)
    work.write("job", f"echo got ${name}")
    assert (value[-19:] not in work.run("sh job")[1]) == is_masked
