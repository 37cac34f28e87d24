# ruff: noqa: SIM905
import os
import random

import pytest
from support import check

from shellwrap.config.settings import load
from shellwrap.engine.check import guard_for, survey_of
from shellwrap.policy.check import needs_parsing
from shellwrap.request import Request
from shellwrap.shell.parse import MAX_COMMAND, parse, parse_exactly
from shellwrap.shell.words import expand_braces, words


def sketch(command):
    """Pipelines apart by `;`, with `>` before a hidden one and `*` before a repeated one."""
    return "; ".join(
        ">" * (not pipeline.shown)
        + "*" * pipeline.repeated
        + " | ".join(",".join(call.words) for call in pipeline.calls)
        for pipeline in parse(command)
    )


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("", ""),
        ("A=1 timeout -k 1 5 env -u B pytest -q", "pytest,-q"),
        ("env", "env"),
        ('a \'b c\' "d\\"" e\\ f $g', 'a,b c,d",e f,$g'),
        ("a && b | c > f", "a; >b | c"),
        ("cd x && a 2>&1 | tail -3 || b", "cd,x; a | tail,-3; b"),
        ("a >&2; b 2>/dev/null c; d &>f", "a; b,c; >d"),
        ("{ a; b >f; c; } | tail", "a | tail; >b; c | tail"),
        ("for f in x y; do a $f; done | head", "*a,x,y | head"),
        ("x=$(a); b `c`", ">a; >c; b,`c`"),
        ("ls | xargs -n 1 wc", "*ls | wc"),
        ("find . -exec a {} +", "*find,.,-exec,a,{},+ | a,{}"),
        ("bash -lc 'a; b' | tail", "a | tail; b | tail"),
        ("python - <<E 2>&1 | tail\nit's <<x\nE\nb", "python,- | tail; b"),
        ("cat >f <<-'E'; b\n\tc\n\tE", ">cat; b"),
        ("a {b,c}.d # e", "a,b.d,c.d"),
    ],
)
def test_pipelines(command, expected):
    assert sketch(command) == expected


def test_cd_is_followed_but_not_out_of_a_subshell():
    found = parse("cd a; (cd b; x); y; cd -; z")
    assert [p.calls[0].folder for p in found if p.calls[0].program != "cd"] == ["a/b", "a", ""]


def test_rough_words():
    assert words("cd a&&cat 'b c'|x>\"d\"") == ["cd", "a", "cat", "b", "c", "x", "d"]
    assert expand_braces("{a,b}.{c,d}") == ["a.c", "a.d", "b.c", "b.d"]
    assert expand_braces("{a,b}" * 30) == ["{a,b}" * 30]


def test_a_long_list_is_not_deep():
    assert len(parse(" && ".join(["a 'b'"] * 3000))) == 3000


@pytest.mark.parametrize(
    "start",
    [
        "( " * 5000 + "a" + " )" * 5000,
        "$(" * 500 + "a" + ")" * 500,
        "eval " * 500,
        "a" * MAX_COMMAND,
    ],
    ids=["groups", "substitutions", "eval", "length"],
)
def test_past_the_limits_naming_a_denied_file_is_enough(project, start):
    (project / ".env").write_text("A=1\n")
    command = f"{start}; cat .env"
    assert parse_exactly(command) is None
    assert len(parse(command)) == 1
    assert check(Request(command, load(), cwd=os.getcwd())).exit_code == 126
    assert check(Request(f"{start}; cat doc", load(), cwd=os.getcwd())) is None


PIECES = [
    *"cat grep git show find xargs -exec bash -c eval cd echo for in do done if then fi".split(),
    *"env timeout -name -rh -C .env doc * ~ ~x .. x= $x ${x:- $( <( $' HEAD: <<E E \\x".split(),
    *"\"'`\\(){}[]<>|&;#,=\n\0é\udcff",
    *[" "] * 30,
]


@pytest.mark.parametrize("rules", ["", "allow = ['doc']"])
def test_no_command_line_raises(project, rules):
    for name, text in {".env": "A=1", "doc": "a", ".shellwrap.toml": f"[read]\n{rules}"}.items():
        (project / name).write_text(text)
    chance, config = random.Random(4), load()
    statuses = set()
    for _ in range(int(os.environ.get("FUZZ_RUNS", 700))):
        command = chance.choice(["", " "]).join(chance.choices(PIECES, k=chance.randint(1, 25)))
        assert all(pipeline.calls[0].words for pipeline in parse(command))
        request = Request(command, config, cwd=os.getcwd())
        statuses.add(answer.exit_code if (answer := check(request)) else None)
        guard = guard_for(request)
        guard.feed(os.fsencode(command)), guard.flush(), guard.mask(command)
    assert statuses == {None, 126}


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ('for f in doc; do head -1 "$f"; done', None),
        ('for f in doc .env; do cat "$f"; done', 126),
        ("for f in .e*; do cat $f; done", 126),
        ('for f in .en; do cat "$f"v; done', 126),
        ('a=.e; for f in ${a}nv; do cat "$f"; done', 126),
        ('a=.e; for f in doc; do f=${a}nv; cat "$f"; done', 126),
    ],
)
def test_a_loop_over_spelt_out_names_needs_no_parse_unless_one_is_denied(project, command, status):
    for name in (".env", "doc"):
        (project / name).write_text("A=1\n")
    request = Request(command, load(), cwd=os.getcwd())
    assert needs_parsing(survey_of(request)) == bool(status)
    assert getattr(check(request), "exit_code", None) == status
