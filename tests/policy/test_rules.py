# ruff: noqa: SIM905
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from shellwrap import ShellwrapError
from shellwrap.config.settings import load
from shellwrap.engine.reading.cap import is_oversized_file
from shellwrap.policy.patterns import Pattern
from shellwrap.policy.rules import Rules
from shellwrap.policy.skips import SkipRules


def rules():
    return Rules(load(), os.getcwd())


def kind(path):
    return rules().verdict(os.path.expanduser(path)).kind


@pytest.mark.parametrize(
    "path",
    ".env .ENV a/b/.env.production prod.env .env-local ../.env id_rsa tls/server.key a.pem "
    "~/.aws/credentials ~/.netrc ~/.kube/config ~/.cargo/credentials.toml".split(),
)
def test_denied_by_default(path):
    assert kind(path) == "deny"


@pytest.mark.parametrize(
    "path",
    ".env.example .env.local.sample example.env app.env.js environment.py env.ts id_rsa.pub "
    ".env/lib/site.py src/credentials.py keyboard.key.ts ~/.ssh/config ~/.aws/config".split(),
)
def test_readable_by_default(path):
    assert kind(path) == ""


def test_a_key_is_known_by_its_text(work):
    work.write("cert.pem", "-----BEGIN CERTIFICATE-----\nMIIB\n")
    work.write("both.pem", "-----BEGIN CERTIFICATE-----\nMIIB\n-----BEGIN PRIVATE KEY-----\n")
    work.write("deploy", "-----BEGIN RSA PRIVATE KEY-----\nMIIB\n")
    assert [kind(name) for name in ("cert.pem", "both.pem", "deploy")] == ["", "deny", "deny"]
    assert work.run("cat deploy")[0] == 126


def test_the_verdict_carries_its_rule(work, project):
    work.rules('deny = ["./db/*.{sql,dump}"]\nmax_file_size = "1KB"')
    work.write("big", "x" * 1300)
    work.write("CLAUDE.md", "x" * 1300)
    denied = rules().verdict("db/a.dump")
    assert (denied.rule, denied.source) == ("./db/*.dump", str(project / ".shellwrap.toml"))
    assert is_oversized_file("big", load()) and not rules().verdict("big").forbidden
    assert not is_oversized_file("CLAUDE.md", load())


def test_a_repository_cannot_loosen(work):
    work.rules('deny = ["private/"]\nallow = ["src/**", "private/**", ".env"]', user=True)
    work.rules('allow = ["**"]\ndeny = ["!.env", "!private/", "!*"]')
    assert [kind(p) for p in (".env", "private/a", "doc", "src/a")] == ["deny", "deny", "allow", ""]


def test_a_repository_makes_exceptions_to_its_own_list(work):
    work.rules('deny = ["data/**", "!data/README.md", "!data/.env"]')
    assert [kind(f"data/{name}") for name in ("a", "README.md", ".env")] == ["deny", "", "deny"]


def test_the_user_lifts_any_rule(work):
    work.write(".env.test", "API_KEY=plum7431zebra\n")
    work.rules('deny = ["data/**"]')
    work.rules('deny = ["!.env.test", "!data/open", "~/diary/", "/srv/keys/**"]', user=True)
    assert work.run("cat .env.test") == (0, "API_KEY=plum7431zebra\n")
    assert [kind(p) for p in ("data/open", "~/diary/a", "/srv/keys/a")] == ["", "deny", "deny"]


def test_patterns_start_at_their_files_folder(work, monkeypatch):
    work.write("app/.shellwrap.toml", '[read]\ndeny = ["/data"]')
    os.mkdir(".git")
    monkeypatch.chdir("app")
    assert [kind(path) for path in ("data/a", "../data/a", "src/data/a")] == ["deny", "", ""]


@pytest.fixture
def allowing(work):
    work.rules('allow = ["src/**", "*.md"]')
    for name in ("src/a.py", "README.md", "infra/main.tf", "~/notes.md"):
        work.write(name, f"word in {name}\n")
    os.symlink("../infra/main.tf", "src/link")
    work.bash("git init -q; git add -A")
    return work


@pytest.mark.parametrize(
    "command",
    [
        "cat infra/main.tf",
        "cat src/link",
        "cat src/../infra/*",
        "git show :infra/main.tf",
    ],
)
def test_an_allow_list_refuses_the_rest_and_says_what_is_allowed(allowing, command):
    status, text = allowing.run(command)
    assert status == 126
    assert "src/**, *.md" in text


@pytest.mark.parametrize("command", ["grep -r word .", "git diff --cached", "cd infra; grep -r o"])
def test_an_allow_list_filters_searches_and_diffs(allowing, command):
    _, text = allowing.run(command)
    assert "word in infra" not in text
    assert "main.tf hidden" in text
    assert "word in src" in text or "cd" in command


@pytest.mark.parametrize(
    "command",
    [
        "cat src/a.py README.md",
        "grep -rh word src/",
        "grep -n word src/a.py",
        "grep -rl word infra",
        "echo infra/main.tf:3: error",
        'echo hi >"$TMPDIR/log"; cat "$TMPDIR/log" /dev/null',
        "echo a | cat /dev/stdin",
        "ls infra | head",
    ],
)
def test_an_allow_list_leaves_these_alone(allowing, command):
    raw = allowing.bash(command).stdout.decode()
    assert allowing.run(command) == (0, raw)


@pytest.mark.parametrize(
    ("path", "command", "under"),
    [
        ("./node_modules/a/dist/x.js", "grep -r x .", "./node_modules"),
        ("web/dist/x.js", "grep -r x web", "web/dist"),
        (".git/config", "find", ".git"),
        ("a/b.min.js", "find . -name *.js", "a/b.min.js"),
        ("package-lock.json", "rg x", "package-lock.json"),
        ("fixtures/a/b.txt", "rg x", "fixtures"),
        ("node_modules/", "ls -R", "node_modules"),
        ("src/build.py", "rg x", None),
        ("scripts/build", "find", None),
        ("vendor/ours.go", "rg x", None),
        ("node_modules/a/dist/x.js", "grep -r x node_modules/a", None),
        ("fixtures/a/b.txt", "rg x fixtures/a", None),
        ("yarn.lock", "grep x yarn.lock a", None),
        ("a/Cargo.lock", "find . -name *.lock", None),
        ("/build/app/src/a.c", "grep -r x /build/app", None),
        ("/build/app/node_modules/a", "grep -r x /build/app", "/build/app/node_modules"),
    ],
)
def test_what_a_sweep_skips(work, path, command, under):
    work.rules('skip = ["fixtures/**", "!vendor/"]')
    assert SkipRules(rules(), command.split()).over(path) == under


def test_nothing_is_skipped_from_within(work, monkeypatch):
    work.write("node_modules/a/x.js", "")
    os.mkdir(".git")
    monkeypatch.chdir("node_modules/a")
    assert SkipRules(rules(), ["find"]).over("./dist/x.js") is None


def test_a_bad_pattern_is_named(work):
    work.rules('deny = ["a[z-a]"]')
    with pytest.raises(ShellwrapError, match=r"\.shellwrap\.toml.*not a gitignore pattern"):
        kind("ab")


def test_many_wildcards_do_not_hang(work, monkeypatch):
    work.rules(f'deny = ["{"*a" * 30}*[bc]"]')
    assert [kind("a" * 200), kind("a" * 200 + "b")] == ["", "deny"]
    monkeypatch.setattr("shellwrap.policy.patterns.TIME_LIMIT", 1e-9)
    with pytest.raises(ShellwrapError, match="takes too long"):
        kind("a" * 4000)


PIECES = ["a", "b", "ab", ".", "/", "*", "**", "**/", "?", "[ab]", "[!a]", "\\*", " "]


@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=5), min_size=20))
def test_the_prefilter_never_changes_a_match(patterns):
    paths = ["a", "b", "ab", "a/b", "b/a/ab", "a.b", "ab/a.b/b", "a b", "*", "a/*b"]
    for text in map("".join, patterns):
        if text != text.strip() or text.startswith("./") or "//" in text:
            continue
        spec, ours = GitIgnoreSpec.from_lines([text]), Pattern(text, "", "/p", "/h")
        assert [ours.matches(f"/p/{path}") for path in paths] == list(map(spec.match_file, paths))
