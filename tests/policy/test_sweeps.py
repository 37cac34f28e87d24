"""However a forbidden file's text travels, it stays unseen, with Landlock and without."""

import shutil

import pytest
from support import call, shell

import shellwrap
from shellwrap.policy import kernel, walks

RULES = ['deny = ["hr/"]', 'allow = ["src/**"]']
needs_landlock = pytest.mark.skipif(not kernel.version(), reason="this system has no Landlock")

SWEEPS = r"""
find . -name '*.csv' | xargs cat
find . -name '*.csv' -print0 | sort -z | xargs -0 head -n3
find . -name '*.csv' -exec grep pay {} \;
find . -name '*.csv' -exec sh -c 'cat "$1"' _ {} \;
find . -name '*.csv' | while read -r f; do cat "$f"; done
for f in $(find . -name '*.csv'); do tail -1 $f; done
cat $(git ls-files '*.csv')
git ls-files '*.csv' | xargs cut -d, -f2
find . -name '*.csv' -exec echo {} \; -exec cat {} \;
while read -r f; do cat "$f"; done < <(find . -name '*.csv')
find . -name '*.csv' > $TMPDIR/list; while read -r f; do cat "$f"; done < $TMPDIR/list
find . -name '*.csv' > $TMPDIR/list; cat $TMPDIR/list | xargs cat
grep -rl pay hr src | xargs sed -n 1p
grep -r pay hr src | cut -d, -f2
grep -r pay hr src | uniq -c
grep -r pay hr src | while IFS=: read -r name line; do echo "$line"; done
hits=$(grep -rh pay hr src); echo "$hits"
diff -rN src hr | grep pay
for d in $(ls); do cat $d/*.csv; done
git ls-files '*.csv' | xargs -I{} cat ./{}
find hr src -maxdepth 0 | xargs grep -rh pay
grep -r pay hr src | grep -o ',.*'
grep -rho ',.*' . --include='*.csv'
grep -r pay hr src > hits; cat hits
rg -j1 -I pay
rg -j1 --json pay
rg -j1 --path-separator '|' pay
rg -j1 --heading pay
rg -j1 --field-match-separator '|' pay
""".strip().splitlines()

IN_GIT = r"""
git log -p | grep pay
git log --cc | grep pay
git show | tail -30
git show --src-prefix=x/ --dst-prefix=y/
git show --line-prefix='> '
git show --relative=hr
git grep --heading pay
git diff-tree -p --root HEAD | grep pay
git grep -h pay
git ls-files | while read f; do git show HEAD:$f; done
git grep pay HEAD | cut -d, -f2
git grep -h pay $(git rev-list --all)
echo pay,hidden-2 >> hr/staff.csv; git add -A; git diff --cached | grep '^[ +]'
""".strip().splitlines()


@pytest.fixture(params=RULES, ids=["deny", "allow"])
def ruled(work, request):
    work.rules(request.param)
    work.write("hr/staff.csv", "pay,hidden-1\n")
    work.write("src/sample.csv", "pay,shown-1\n")
    work.bash("git init -q; git add -A; git -c user.name=t -c user.email=t@t commit -qm one")
    return work


@pytest.mark.parametrize("command", SWEEPS)
def test_a_sweep_is_confined_or_else_refused(ruled, has_landlock, command):
    if not shutil.which(command.split()[0]) and command.startswith("rg"):
        pytest.skip("ripgrep is not installed")
    status, text = ruled.run(command)
    assert "hidden-" not in text and "Permission denied" not in text
    assert text.count(".shellwrap.toml)") == 1
    assert "shown-1" in text if has_landlock else status == 126


@pytest.mark.parametrize("command", IN_GIT)
def test_a_sweep_of_gits_objects_is_refused(ruled, command):
    ruled.write("hr/staff.csv", "pay,hidden-3\n")
    status, text = ruled.run(command)
    assert status == 126 and "hidden-" not in text


@pytest.mark.parametrize(
    "command",
    [
        "find . -name '*.csv' %s | xargs cat",
        "grep -r pay . --include='*.csv' %s | cut -d, -f2",
        "git ls-files '*.csv' %s | xargs awk -F, '{print $2}'",
        "git log -p %s | grep pay",
        "git grep -h pay %s",
    ],
)
def test_the_exclusion_that_a_refusal_names_lets_the_sweep_run(ruled, command, monkeypatch):
    monkeypatch.setattr(kernel, "version", lambda: 0)
    advice = ruled.run(command % "")[1].rpartition("Add to ")[2]
    status, text = ruled.run(command % advice.partition(": ")[2].rstrip("]\n"))
    assert status == 0 and "shown-1" in text and "hidden-" not in text


@pytest.mark.parametrize(
    "command",
    [
        "find src -type f | xargs cat",
        "grep -rh pay src | sort",
        "git log -p -- src | grep pay",
        "grep -r pay . | wc -l",
        "expr 1; ls src | while read f; do head -1 src/$f; done; ls src | xargs -I{} cat src/{}",
        "expr 1; seq 2 | xargs -I{} sed -n {}p src/sample.csv",
        "expr 1; git diff --name-only | xargs -r cat",
        "find . -name 'sample.*' | xargs cat 2>/dev/null",
        "find . -name '*.csv' | xargs cat > $TMPDIR/all; wc -l < $TMPDIR/all",
        "python3 -c \"print(len(open('hr/staff.csv').read()))\"; grep -rh pay src",
    ],
)
def test_a_sweep_that_shows_no_forbidden_line_is_untouched(ruled, has_landlock, command):
    assert ruled.run(command) == (0, ruled.bash(command).stdout.decode())


def test_a_step_that_needs_a_forbidden_file_is_never_confined(ruled, project):
    status, text = ruled.run("cp hr/staff.csv copy; grep -rh pay .")
    assert status == 126 and "--exclude-dir=hr" in text
    assert not (project / "copy").exists()


def test_a_plain_search_keeps_its_status(ruled, has_landlock):
    status, text = ruled.run("grep -r hidden hr src")
    assert status == 0 and "hidden-" not in text


@needs_landlock
def test_a_sweep_whose_errors_are_discarded_says_what_it_left_out(ruled):
    assert b"were not read" in shell("grep -rh pay . 2>/dev/null").stdout


@needs_landlock
def test_a_confined_command_leaves_only_the_files_that_it_wrote(ruled, project):
    ruled.run("grep -rh pay . > a; cat a; test -e none && echo > b && cat b")
    assert (project / "a").exists() and not (project / "b").exists()


@needs_landlock
def test_a_hard_link_does_not_open_a_forbidden_file(ruled):
    ruled.bash("ln hr/staff.csv link")
    assert "hidden-" not in ruled.run("grep -rh pay hr")[1]


@needs_landlock
def test_the_library_confines_the_command_and_not_its_host(ruled, project):
    assert "hidden-" not in shellwrap.run("grep -rh pay .").text
    assert (project / "hr/staff.csv").read_text() == "pay,hidden-1\n"


@pytest.mark.parametrize("setting", ["diff.noprefix true", "diff.mnemonicPrefix true"])
def test_a_renamed_files_diff_is_hidden_however_git_is_set(work, setting):
    work.rules('deny = ["hr/"]')
    work.write("hr/a", "".join(f"hidden-{n}\n" for n in range(9)))
    work.bash(f"git init -q; git config {setting}; git add -A")
    work.bash("git -c user.name=t -c user.email=t@t commit -qm one; git mv hr/a hr/longer")
    work.bash("echo hidden-9 >> hr/longer")
    assert "hidden-" not in work.run("git diff HEAD")[1]


def test_the_rules_of_a_folder_below_hold_in_a_sweep(work, has_landlock):
    work.write("web/.shellwrap.toml", '[read]\ndeny = ["*.sql"]\n')
    work.write("web/a.sql", "hidden-1\n")
    assert "hidden-" not in work.run("find . -type f | xargs cat")[1]


@pytest.mark.parametrize("rules", RULES)
def test_past_the_limit_a_sweep_is_refused_and_says_why(work, rules, monkeypatch):
    monkeypatch.setattr(walks, "MAX_NAMES", 30)
    work.rules(rules)
    for n in range(9):
        work.write(f"pkg{n}/a", "")
    status, text = work.run("find . -type f | xargs cat")
    assert status == 126 and "over 30 files" in text


def test_enforce_all_binds_every_program_or_else_acts_as_reads(work, has_landlock):
    work.rules('deny = ["hr/"]\nenforce = "all"')
    work.write("hr/staff.csv", "hidden\n")
    work.write("src/a", "shown\n")
    script = "python3 -c 'import sys; print(open(sys.argv[1] + \"/\" + sys.argv[2]).read())'"
    assert work.run(f"{script} src a") == (0, "shown\n\n")
    status, text = work.run(f"{script} hr staff.csv")
    assert (status == 1 and 'deny rule "hr/"' in text) if has_landlock else status == 0


@needs_landlock
def test_enforce_all_leaves_ordinary_work_alone_and_holds_under_the_prefix(work, project):
    work.rules('enforce = "all"')
    work.write(".env", "A=1\n")
    work.write("src/a/x", "one\n")
    done = shell("echo two > log; mv src/a/x src/y; cat log src/y")
    assert (done.returncode, done.stdout) == (0, b"two\none\n")
    assert call("bash", "-c", "shellwrap cp .env copy > log").returncode == 1


@pytest.mark.parametrize(
    "command",
    [
        "git show --output-indicator-new=X",
        "git show | cat -n",
        "git show | python3 -c 'import sys; print(sys.stdin.read().split())'",
        "grep -r merger . | python3 -c 'import sys; print(sys.stdin.read().split(\":\"))'",
        "mkdir ../none; diff -rcN ../none .",
    ],
)
def test_a_one_line_script_or_an_odd_diff_shows_no_forbidden_line(repo, has_landlock, command):
    repo.bash("git commit -qam three")
    text = repo.run(command)[1]
    assert "merger" not in text and "deny rule" in text


@pytest.fixture
def huge(work, monkeypatch):
    monkeypatch.setattr(walks, "MAX_NAMES", 30)
    monkeypatch.setattr(walks, "MAX_DEEP_NAMES", 300)
    work.write("job", "cat a/b/c/d/e/.e*")
    work.write("a/b/c/d/e/.env", "KEY=plum7431zebra\n")
    return work


@pytest.mark.parametrize("command", ["sh job", "grep -rh ^KEY= ."])
def test_the_deep_secrets_of_a_huge_project_are_masked(huge, command):
    assert huge.run(command) == (0, "KEY=[masked: KEY]\n")


def test_past_the_last_limit_programs_are_refused_until_the_data_is_skipped(huge):
    for n in range(300):
        huge.write(f"data/{n}", "")
    status, text = huge.run("sh job")
    assert status == 126 and "over 300 files" in text
    assert huge.run("cat job")[0] == 0
    huge.rules(text.partition("[read] ")[2].removesuffix(".]\n"))
    assert huge.run("sh job") == (0, "KEY=[masked: KEY]\n")


OF_ANOTHER_REVISION = [
    "git checkout -q old; grep -rh pay .; git checkout -q -",
    "git switch -q old && grep -r pay . ; git switch -q -",
    "for b in old; do git checkout -q $b; grep -rh pay .; done; git checkout -q -",
    "git checkout -q old; git grep -h pay; git checkout -q -",
    "git difftool -y -x cat old",
    "git difftool --no-prompt --extcmd=diff old HEAD",
]


def leave_on_a_branch(work, name, text):
    work.write("~/.gitconfig", "[user]\nname = t\nemail = t@example.com\n")
    work.write(name, text)
    work.write("lib/a.py", "pay = 1\n")
    work.bash(f"git init -q; git add -A; git commit -qm a; git branch old; git rm -q {name}")
    work.write("lib/a.py", "pay = 2\n")
    work.bash("git commit -qam b")


@pytest.mark.parametrize("command", OF_ANOTHER_REVISION)
def test_a_secret_of_another_revision_is_masked(work, command):
    leave_on_a_branch(work, "old.env", "pay_token=plum7431zebra\n")
    status, text = work.run(command)
    assert status == 0 and "pay_token=[masked" in text and "pay = 1" in text


@pytest.mark.parametrize("command", OF_ANOTHER_REVISION)
def test_a_denied_file_of_another_revision_is_not_swept(work, command):
    work.rules('deny = ["staff/"]')
    leave_on_a_branch(work, "staff/all.csv", "pay,Carol\n")
    status, text = work.run(command)
    assert status == 126 and "staff/all.csv" in text


@pytest.mark.parametrize(
    "command",
    [
        "git checkout -q old; grep -rh pay lib; git checkout -q -",
        "git checkout -qb new && grep -rh 'pay =' .",
        "git difftool -y -x cat old -- lib",
    ],
)
def test_a_sweep_that_leaves_such_a_file_out_runs(work, command):
    work.rules('deny = ["staff/"]')
    leave_on_a_branch(work, "staff/all.csv", "pay,Carol\n")
    status, text = work.run(command)
    assert status == 0 and "pay = " in text


BROUGHT = [
    "git checkout -q old; %s; git checkout -q -",
    "git reset -q --hard old; %s; git reset -q --hard ORIG_HEAD",
    "git restore --source=old .; %s; git restore .; git clean -fdq",
]
STASHED = [  # after what sets each up
    ("git checkout -q old; rm {0}", "git stash -q; %s; git stash pop -q"),
    ("git checkout -q old -- {0}; git stash -q", "git stash pop -q; %s; git stash -q"),
    ("git restore -s old {0}; git stash -qu", "git stash pop -q; %s; git stash -qu"),
]


@pytest.mark.parametrize(("before", "command"), [*(("", it) for it in BROUGHT), *STASHED])
def test_a_secret_that_git_brings_for_a_moment_is_masked(work, before, command):
    work.write("job", "cat old.env")
    leave_on_a_branch(work, "old.env", "pay=plum7431zebra9x8y7z\n")
    work.bash(before.format("old.env"))
    assert "pay=[masked: pay]\n" in work.run(command % "sh job")[1]


@pytest.mark.parametrize(("before", "command"), [*(("", it) for it in BROUGHT), *STASHED])
def test_a_denied_file_that_git_brings_for_a_moment_is_not_swept(work, before, command):
    work.rules('deny = ["staff/"]')
    leave_on_a_branch(work, "staff/all.csv", "pay,Carol\n")
    work.bash(before.format("staff/all.csv"))
    status, text = work.run(command % "grep -rh pay .")
    assert status == 126 and "staff/all.csv" in text
