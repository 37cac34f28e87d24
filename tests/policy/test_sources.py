"""A secret is masked wherever its file stands, and however lately that was written."""

import pytest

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


def test_a_packages_settings_and_code_are_no_source(work):
    work.write("node_modules/a/env.js", f"API_KEY={VALUE}\n")
    work.write("node_modules/a/.env.example", f"API_KEY={VALUE}\n")
    assert work.run(f"echo {VALUE}")[1] == f"{VALUE}\n"


@pytest.mark.parametrize(
    "path", [".env", ".env.local", "apps/api/.env", "old/.env", "~/.aws/sso/cache/a.json"]
)
def test_a_secret_that_a_script_writes_and_prints_at_once_is_masked(work, path):
    work.write("apps/api/.env.example", "API_KEY=\n")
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
