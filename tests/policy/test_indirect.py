"""The user's rules also hold for a search or a diff that the command line doesn't show."""

import pytest

RULES = ['deny = ["secrets/**"]', 'allow = ["doc", "job", "src/**"]']


@pytest.fixture(params=RULES)
def ruled(repo, request):
    repo.rules(request.param)
    return repo


@pytest.mark.parametrize("script", ["grep -rn merger .", "grep -r -A1 Tuesday .", "git diff HEAD"])
@pytest.mark.parametrize("chunk", [7, 1 << 20])
def test_a_scripts_search_or_diff_loses_the_forbidden_lines(ruled, script, chunk):
    ruled.write("job", f"{script}; echo done")
    shown = ruled.run("sh < job", chunk)[1]
    assert "merger is" not in shown and "secrets/plan.txt" in shown and shown.endswith("done\n")


def test_so_does_a_saved_search(ruled):
    ruled.run("grep -rn merger . > ../hits.txt")
    assert "merger is" not in ruled.run("cat ../hits.txt")[1]


def test_what_a_program_says_of_a_forbidden_file_stays(ruled):
    said = "secrets/plan.txt:1: unknown word\n--- a/want\n+++ b/got\n@@ -1 +1 @@\n-1\n+2\n"
    ruled.write("job", f"cat <<'END'\n{said}END")
    assert ruled.run("sh < job")[1] == said


def test_so_it_does_after_a_search(ruled):
    ruled.write("job", "echo 'secrets/plan.txt:1: unknown word'")
    shown = ruled.run("grep -rn Tuesday .; sh < job")[1]
    assert "merger is" not in shown and shown.endswith("]\nsecrets/plan.txt:1: unknown word\n")


def test_a_hit_is_hidden_though_a_later_step_changes_its_line(ruled):
    ruled.write("job", "sleep 0.02; echo none > secrets/plan.txt")
    assert "merger is" not in ruled.run("grep -rn Tuesday .; sh < job")[1]


def test_a_formatters_diff_loses_the_forbidden_lines(ruled):
    diff = "--- {0}\n+++ {0}\n@@ -1 +1 @@\n-the merger is on Tuesday\n+the merger is On Tuesday\n"
    ruled.write("job", f"cat <<'END'\n{diff.format('secrets/plan.txt')}{diff.format('doc')}END")
    shown = ruled.run("sh < job")[1]
    assert shown.count("merger is") == 2 and shown.endswith(diff.format("doc"))


def test_gits_check_for_white_space_names_a_forbidden_line_without_showing_it(ruled):
    ruled.bash("echo 'the merger is dear ' >> secrets/plan.txt")
    shown = ruled.run("git diff --check")[1]
    assert "secrets/plan.txt:3: trailing whitespace" in shown and "dear" not in shown


def test_a_backup_that_the_command_makes_is_denied_like_its_file(repo):
    assert repo.run("sed -i.bak s/on/by/ secrets/plan.txt; cat secrets/plan.txt.bak")[0] == 126


def test_the_agents_patch_of_allowed_files_is_its_own(repo):
    repo.rules(RULES[1])
    repo.run("git diff -- doc > own.patch; git diff > all.patch")
    assert "+more" in repo.run("cat own.patch")[1] and repo.run("cat all.patch")[0] == 126


@pytest.mark.parametrize("command", ["sh src/job.sh", "sh -c : secrets/k.yaml; cat src/k.yaml"])
def test_a_line_that_an_allowed_file_at_hand_shares_is_not_masked(repo, command):
    repo.write("secrets/k.yaml", "namespace: production\nnote: the merger\n")
    repo.write("src/k.yaml", "namespace: production\n")
    repo.write("src/job.sh", "test -f secrets/k.yaml && cat src/k.yaml")
    assert repo.run(command) == (0, "namespace: production\n")


def test_long_output_passes_whole(ruled):
    assert ruled.run("seq 90000", 4093)[1] == ruled.bash("seq 90000").stdout.decode()


@pytest.mark.parametrize("read", ["cat ../tree/{}", "cd ../tree && cat {}"])
def test_a_worktree_has_the_rules_in_the_command_that_adds_it(ruled, read):
    adding = "git worktree add -q -b next ../tree && "
    assert ruled.run(adding + read.format("secrets/plan.txt"))[0] == 126
    assert ruled.run(adding + read.format("doc")) == (0, "the API_KEY is needed\n")
