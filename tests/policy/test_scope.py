"""Where a rule holds, and what it leaves alone."""

import os

import pytest
from support import call, shell

from shellwrap.config.settings import load
from shellwrap.policy import kernel, review

COMMIT = "git init -q; git add -A; git -c user.name=t -c user.email=t@t commit -qm one"


@pytest.fixture
def allowing(work):
    work.rules('allow = ["src/**"]')
    work.write("src/a.py", "shown\n")
    work.write("docs/plan.md", "hidden\n")
    work.bash(COMMIT)
    return work


@pytest.mark.parametrize(
    "name", ["~/notes.md", "~/.claude/plans/p.md", ".claude/skills/a/b.md", ".git/hooks/a"]
)
def test_allow_is_about_the_projects_files(allowing, name):
    allowing.write(name, "shown\n")
    assert allowing.run(f"cat {name}") == (0, "shown\n")
    assert allowing.run("cat /etc/passwd .shellwrap.toml .git/HEAD")[0] == 0


@pytest.mark.parametrize(
    "commands",
    [
        ["echo shown > b.log; tail b.log"] * 2,
        ["cat src/a.py | tee docs/b.log", "cat docs/b.log"],
        ["python3 -c \"open('b' + '.log', 'w').write('shown')\"", "cat b.log"],
        ["mkdir out; sh -c 'echo shown > out/a'", "grep -r shown out"],
        ["echo shown > docs/plan.md; cat docs/plan.md"],
        ["git stash list > f; cat f", "git show HEAD:src/a.py > g; cat g", "cat f g"],
        ["git checkout -q src; expr shown > f; cat f", "cat f"],
    ],
)
def test_allow_leaves_alone_what_the_agent_has_created(allowing, commands):
    text = [allowing.run(command) for command in commands][-1][1]
    assert "shown" in text and "[" not in text


def test_so_it_does_under_the_prefix(allowing):
    done = call("bash", "-c", "shellwrap echo shown > b.log; shellwrap cat b.log")
    assert done.stdout == b"shown\n"


@pytest.mark.parametrize(
    "commands",
    [
        ["cp docs/plan.md copy", "cat copy"],
        ["cp docs/plan.md copy; cat copy"],
        ["mv docs moved", "cat moved/plan.md"],
        ["sort docs/plan.md > copy; cat copy"],
        ["{ cat docs/plan.md; expr 1; } > copy; cat copy"],
        ["cp docs/plan.md ../aside; cat ../aside > copy; cat copy"],
        ["x=$(cat docs/plan.md); echo $x > copy", "cat copy"],
        ["git show HEAD:docs/plan.md > copy", "cat copy"],
        ["python3 -c \"import shutil; shutil.copy('docs/plan.md', 'copy')\"", "cat copy"],
        ["echo a > log", "cat docs/plan.md >> log", "cat log"],
        ["echo more >> docs/plan.md; cat docs/plan.md"],
        ["sed -i.bak s/x/y/ docs/plan.md", "cat docs/plan.md docs/plan.md.bak"],
    ],
)
def test_a_copy_or_an_edit_creates_nothing(allowing, commands):
    status, text = [allowing.run(command) for command in commands][-1]
    assert status == 126 and "hidden" not in text


@pytest.mark.parametrize("rules", ['allow = ["src/**"]', 'deny = ["/docs/"]'])
@pytest.mark.parametrize("tree", [".trees/one", "../one"])
@pytest.mark.parametrize("is_tracked", [True, False])
def test_rules_hold_in_a_worktree(allowing, rules, tree, is_tracked, project, monkeypatch):
    allowing.rules(rules)
    allowing.bash(f"{COMMIT}; git worktree add -q {tree}")
    if not is_tracked:
        os.remove(f"{tree}/.shellwrap.toml")
    for folder in (project, project / tree):
        monkeypatch.chdir(folder)
        for root in (project, project / tree):
            assert allowing.run(f"cat {root}/src/a.py") == (0, "shown\n")
            assert allowing.run(f"cat {root}/docs/plan.md")[0] == 126


@pytest.mark.parametrize("user", [False, True])
def test_a_folders_name_is_not_matched_outside_a_repository(work, user):
    work.rules('deny = ["private/"]', user=user)
    work.write("../private/tmp/log", "shown\n")
    assert work.run("cat ../private/tmp/log") == (0, "shown\n")


def test_the_users_own_rule_holds_in_every_repository(work):
    work.rules('deny = ["private/"]', user=True)
    work.write("../other/private/a", "")
    os.mkdir("../other/.git")
    assert work.run("cat ../other/private/a")[0] == 126


def test_a_pattern_may_hold_a_posix_class(work):
    work.rules('deny = ["dump[[:digit:]][![:upper:]].sql"]')
    for name in ("dump12.sql", "dumpa2.sql", "dump1x.sql"):
        work.write(name, "")
    assert [work.run(f"cat dump{n}.sql")[0] for n in ("12", "a2", "1x")] == [126, 0, 0]


@pytest.mark.parametrize("text", ['[read]\ndeny = ["a[z-a]"]', "[read\n"])
def test_a_fault_in_a_folders_settings_stops_only_what_touches_it(work, text):
    work.write("pkg/.shellwrap.toml", text)
    work.write("pkg/ab", "a hidden line\n")
    work.write("doc", "a shown line\n")
    assert shell("cat doc").stdout == b"a shown line\n"
    assert shell("cat pkg/.shellwrap.toml").returncode == 0
    assert b"a hidden" not in shell("grep -r line .").stdout
    refused = shell("cat pkg/ab")
    assert refused.returncode == 126 and b"pkg/.shellwrap.toml" in refused.stdout


def test_following_a_refusals_advice_lifts_the_rule(work):
    work.write(".env.test", "A=1\n")
    setting, _, path = work.run("cat .env.test")[1].partition("[read] ")[2].partition(" in ")
    work.write(path.partition(". Its keys")[0], f"[read]\n{setting}\n")
    assert work.run("cat .env.test") == (0, "A=1\n")


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        ('deny = ["!.env"]', "'!.env' has no effect"),
        ('deny = ["secret/**"]', "'secret/**' matches no file"),
        ("allow = ['src\\*.py']", "write folders with /"),
        ('deny = ["a[z-a]"]', "not a usable"),
        ('enforce = "all"', 'acts as "reads"'),
    ],
)
def test_a_rule_with_no_effect_is_named(work, project, monkeypatch, rules, named):
    monkeypatch.setattr(kernel, "version", lambda: 0)
    work.write(".env", "")
    work.rules(rules)
    assert named in "\n".join(review.problems(load(), str(project)))


def test_doctor_names_only_the_rule_with_no_effect(allowing):
    allowing.rules('deny = ["docs/", "!docs/plan.md", "dcos/"]')
    shown = call("shellwrap", "doctor").stdout
    assert b"'dcos/'" in shown and b"docs/" not in shown


def test_what_a_script_creates_stays_readable_when_the_same_command_reads_it(work):
    work.rules('allow = ["src/**"]')
    work.write("src/job", "mkdir out; echo one > out/a; echo two > report")
    assert work.run("sh src/job; cat report out/a") == (0, "two\none\n")
    assert work.run("cat report out/a") == (0, "two\none\n")


@pytest.mark.parametrize(
    "other", ["git diff --stat", "git show", "git add src", "grep -r one . | head"]
)
def test_a_new_log_is_readable_whatever_else_the_command_shows(work, other):
    work.rules('allow = ["src/**"]')
    work.write("src/a", "")
    work.write("plan", "hidden\n")
    work.bash("git init -q")
    assert work.run(f"echo one > log; {other}; tail log")[0] == 0
    assert work.run("cat log") == (0, "one\n")
