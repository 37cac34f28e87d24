"""Installed as users install it, outside the checkout, and run on real tools.

These tests fetch the dependencies, and jest, from the package registries.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from support import call, run_id
from waiting import need

CHECKOUT = Path(__file__).parent.parent
GIT = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=0")
PYTEST = """\
import pytest


@pytest.mark.parametrize("number", range(400))
def test_total(number):
    assert number != 217, "the total is off by one"
"""
JEST = """\
for (let n = 0; n < 400; n++) {
  test(`total ${n}`, () => {
    expect(n === 217 ? 9 : 10).toBe(10);
  });
}
"""


def succeed(*argv, **options):
    result = call(*argv, timeout=900, **options)
    assert result.returncode == 0, result.stdout.decode()


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    """The command, in a new environment. The source that it came from is gone."""
    folder = tmp_path_factory.mktemp(request.param)
    source = folder / "source"
    for name in ("shellwrap", "profiles"):
        shutil.copytree(CHECKOUT / name, source / name, ignore=lambda *_: ["__pycache__"])
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, source)
    if request.param == "wheel":
        succeed(sys.executable, "-m", "build", "--outdir", folder, source)
        (target,) = folder.glob("*.whl")
    else:
        need("git")
        for step in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            succeed(*GIT, *step, cwd=source)
        target = f"git+{source.as_uri()}"
    venv = folder / ("venv" if request.param == "wheel" else "my venv")
    succeed(sys.executable, "-m", "venv", venv)
    succeed(venv / "bin/python", "-m", "pip", "install", target, cwd=folder)
    shutil.rmtree(source)
    return venv / "bin/shellwrap"


@pytest.fixture(scope="module")
def jest(tmp_path_factory):
    need("npm")
    folder = tmp_path_factory.mktemp("jest")
    succeed("npm", "install", "--prefix", folder, "--no-audit", "--no-fund", "jest@29.7.0")
    return folder / "node_modules/.bin"


def shaped(installed, *argv):
    """The text and its share of the size without shellwrap. The status must be the same."""
    raw, result = call(*argv), call(installed, *argv)
    assert result.returncode == raw.returncode != 0
    return result.stdout.decode(), len(result.stdout) / len(raw.stdout)


def test_the_projects_pythonpath_reaches_the_command_alone(installed):
    Path("lib").mkdir()
    for name in ("select", "regex", "tomllib"):
        Path(f"lib/{name}.py").write_text("raise SystemExit('not ours')")
    Path(".shellwrap.toml").write_text("[output]\nkeep = 'total'\n")
    for _ in range(2):  # the first run may still go through the installer's script
        result = call(installed, "printenv", "PYTHONPATH", env=os.environ | {"PYTHONPATH": "lib"})
        assert result.stdout == b"lib\n"


def test_our_own_launcher_takes_the_installers_place_where_the_path_allows(installed):
    succeed(installed, "true")
    first = installed.read_text().partition("\n")[0]
    assert first.endswith(" -IS") == (" " not in str(installed))
    assert [path.name for path in installed.parent.glob("shellwrap*")] == ["shellwrap"]
    assert call(installed, "--version").stdout.startswith(b"shellwrap ")


@pytest.mark.parametrize("step", ["init codex", "_client hook codex start"])
def test_bytecode_is_written_before_a_sandbox_needs_it(installed, step):
    (packages,) = installed.parent.parent.glob("lib/*/site-packages")
    caches = [packages / name / "__pycache__" for name in ("shellwrap/shaping", "pathspec")]
    for cache in caches:
        shutil.rmtree(cache)
    succeed(installed, *step.split())
    for cache in caches:
        assert len(list(cache.iterdir())) == len(list(cache.parent.glob("*.py")))


def test_pytest(installed):
    Path("test_cart.py").write_text(PYTEST)
    text, share = shaped(installed, "pytest", "-v")
    facts = ["test_total[217]", "the total is off by one", "test_cart.py:6", "1 failed, 399 passed"]
    assert all(fact in text for fact in facts) and share < 1 / 20, text
    assert b"test_total[5] PASSED" in call(installed, "recall", run_id(text)).stdout


def test_jest(installed, jest, monkeypatch):
    monkeypatch.setenv("PATH", f"{jest}{os.pathsep}{os.environ['PATH']}")
    Path("package.json").write_text(json.dumps({"scripts": {"test": "jest --verbose"}}))
    Path("cart.test.js").write_text(JEST)
    text, share = shaped(installed, "npm", "test")
    facts = ["total 217", "Expected: 10", "Received: 9", "cart.test.js:3", "1 failed, 399 passed"]
    assert all(fact in text for fact in facts) and share < 1 / 5, text


def test_npm(installed):
    need("npm")
    Path("build.js").write_text(
        "for (let n = 0; n < 900; n++) console.log(`bundled module ${n}`);\nrequire('./gone');\n"
    )
    Path("package.json").write_text(json.dumps({"scripts": {"build": "node build.js"}}))
    text, share = shaped(installed, "npm", "run", "build")
    assert "Cannot find module './gone'" in text and "build.js:2" in text and share < 1 / 5, text


def test_git(installed):
    need("git")

    def commit(first, last, disputed):
        for number in range(200):
            Path(f"file{number}.txt").write_text("\n".join([first, *"abcdefgh", last, ""]))
        Path("file117.txt").write_text(disputed)
        succeed(*GIT, "add", ".")
        succeed(*GIT, "commit", "-m", "Change")

    succeed(*GIT, "init", "-b", "main")
    commit("a", "z", "old")
    succeed(*GIT, "checkout", "-b", "other")
    commit("A", "z", "theirs")
    succeed(*GIT, "checkout", "main")
    commit("a", "Z", "ours")
    result = call(installed, *GIT, "merge", "other")
    text = result.stdout.decode()
    assert "Merge conflict in file117.txt" in text and "Automatic merge failed" in text
    assert result.returncode == 1 and text.count("Auto-merging") < 50, text


@pytest.mark.parametrize("line", ["profile test", "profile show general", "stats", "rules", "init"])
def test_the_shipped_files_and_declared_libraries_suffice(installed, line):
    succeed(installed, *line.split())
