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


def test_long_output_passes_whole(ruled):
    assert ruled.run("seq 90000", 4093)[1] == ruled.bash("seq 90000").stdout.decode()


@pytest.mark.parametrize("read", ["cat ../tree/{}", "cd ../tree && cat {}"])
def test_a_worktree_has_the_rules_in_the_command_that_adds_it(ruled, read):
    adding = "git worktree add -q -b next ../tree && "
    assert ruled.run(adding + read.format("secrets/plan.txt"))[0] == 126
    assert ruled.run(adding + read.format("doc")) == (0, "the API_KEY is needed\n")
