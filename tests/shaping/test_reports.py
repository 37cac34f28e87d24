"""Failures, diagnostics and logs of tools that have no profile."""

import random

import pytest
from support import shell

import shellwrap


def shape(lines, exit_code=1, command="./run"):
    output = "".join(f"{line}\n" for line in lines).encode()
    text = shellwrap.shape(output, command=command, exit_code=exit_code, profile="general").text
    assert len(text) < len(output)
    return text


def passing(count, start=0):
    return [f"tests/test_cart.py::test_total[{n}] PASSED" for n in range(start, start + count)]


@pytest.mark.parametrize("exit_code", [0, 1])
@pytest.mark.parametrize(
    "trouble",
    [
        "ImportError: no module ledger",
        "coverage 61% does not meet threshold 80%",
        "Unhandled rejection in worker 3",
        "zahl.c:4:2: Fehler: Typ unbekannt",
        "kopia zdalna jest nowsza, pomijam",
        "接続がリセットされました",
    ],
)
def test_a_lone_line_amid_passing_tests_shows(trouble, exit_code):
    text = shape([*passing(400), trouble, *passing(400, 400), "800 passed"], exit_code)
    assert trouble in text
    assert "800 passed" in text
    assert text.count("PASSED") < 3


def test_a_failing_run_does_not_read_as_green():
    done = shell(
        "seq -f 'ok %g' 400; echo 'ImportError: no module ledger'; seq -f 'ok %g' 400;"
        "echo 'coverage 61% does not meet threshold 80%'; seq -f 'ok %g' 400;"
        "echo '1200 passed'; exit 1"
    )
    assert done.returncode == 1
    assert b"ImportError: no module ledger\n" in done.stdout
    assert b"coverage 61% does not meet threshold 80%\n" in done.stdout


def test_content_decides_and_not_the_name_of_the_command():
    done = shell(
        "pytest() { seq 500; echo 'zahl.c:4:2: Fehler: Typ unbekannt'; seq 500; return 2; }; pytest"
    )
    assert done.returncode == 2
    assert done.stdout.startswith(b"1\n2\n")
    assert b"zahl.c:4:2: Fehler: Typ unbekannt\n" in done.stdout
    assert b"499\n500\n[shellwrap recall" in done.stdout


FORMS = {
    "one line": lambda n, why: [f"FAILED t{n}: {why}"],
    "numbered": lambda n, why: [
        f"  {n}) t{n}",
        f"     Error: {why}",
        f"      at t (a.js:{n}:1)",
        "",
    ],
    "ruled": lambda n, why: [f"____ t{n} ____", f">   check({n})", f"E   {why}", f"a.py:{n}: Bad"],
    "indented": lambda n, why: [f"--- FAIL: t{n} (0.0{n}s)", f"    a_test.go:{n}: {why}"],
    "tap": lambda n, why: [f"not ok {n} - t{n}", "  ---", f"  error: '{why}'", "  ..."],
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("odd", [1, 301, 600])
def test_the_one_failure_with_another_cause_shows(form, odd):
    why = {odd: "total is 9, want 10"}
    text = shape(line for n in range(1, 601) for line in form(n, why.get(n, "connection refused")))
    assert f"t{odd}" in text
    assert "total is 9, want 10" in text
    assert 1 <= text.count("connection refused") <= 6
    assert "598 more failures like this" in text
    assert len(text) < 1500


@pytest.mark.parametrize(
    "prefix",
    ["web-1  | ", "#12 3.141 ", "2026-03-04T10:00:00.1234567Z ", "@shop/api test: ", "[10:00:00] "],
)
def test_a_prefix_on_every_line_changes_nothing(prefix):
    failure = ["", "____ test_tax ____", "    def test_tax():", "E   assert 7 == 9", "a.py:4: Bad"]
    text = shape(prefix + line for line in [*passing(200), *failure, "", "1 failed, 200 passed"])
    assert all(fact in text for fact in ("test_tax", "assert 7 == 9", "a.py:4", "1 failed"))
    assert "PASSED" not in text


def test_words_of_failure_in_names_and_zero_counts_are_no_errors():
    lines = [f"tests/test_errors.py::test_error_handling_{n} PASSED" for n in range(200)]
    text = shape([*lines, "200 passed, 0 errors, 0 failed"], exit_code=0)
    assert text.splitlines()[:2] == [
        "[cut 1-200: passing tests, 10 KB]",
        "200 passed, 0 errors, 0 failed",
    ]


def test_errors_outrank_warnings_and_repeats_keep_their_places():
    warnings = [f"src/m{n}.c:{n}:1: warning: unused variable 'v{n}'" for n in range(300)]
    errors = [f"src/cart.c:{n}:5: error: no member named 'len'" for n in (11, 22, 33, 44)]
    text = shape([*warnings[:150], *errors, *warnings[150:]])
    assert errors[0] in text
    assert "3 more errors like this: src/cart.c:22, :33, :44]" in text
    assert text.count("warning:") < 12


def test_library_frames_are_folded_and_the_project_s_are_kept():
    library = [f"\tat org.springframework.web.Step{n}.run(Step{n}.java:{n})" for n in range(60)]
    own = "\tat shop.Cart.total(Cart.java:14)"
    text = shape(["java.lang.IllegalStateException: no rate", *library[:30], own, *library[30:]])
    assert own in text
    assert text.count("springframework") < 4


@pytest.mark.parametrize("count", [500, 40_000])
@pytest.mark.parametrize(
    "template",
    [
        "2026-03-04T10:00:00Z INFO request path=/v1/orders/{id} status={status} ms={ms}",
        '10.0.0.{ms} - - [04/Mar/2026:10:00:00 +0000] "GET /orders/{id} HTTP/1.1" {status} {id}',
        '{{"level": "info", "path": "/orders/{id}", "status": {status}, "ms": {ms}}}',
    ],
)
def test_one_503_among_the_200s_shows(template, count):
    rolls = random.Random(1)
    lines = [
        template.format(id=rolls.randrange(9999), ms=rolls.randrange(200), status=200)
        for _ in range(count)
    ]
    lines[count // 2] = template.format(id=77, ms=12, status=503)
    text = shape(lines, exit_code=0)
    assert lines[count // 2] in text
    assert len(text) < 3000


def test_prose_comes_whole():
    words = [
        "the",
        "cart",
        "keeps",
        "each",
        "line",
        "until",
        "a",
        "buyer",
        "pays",
        "and",
        "then",
        "hands",
        "it",
        "on",
        "to",
        "our",
        "ledger",
    ]
    rolls = random.Random(2)
    prose = "".join(" ".join(rolls.sample(words, 14)) + ".\n" for _ in range(250))
    assert shellwrap.shape(prose.encode(), command="./review").text == prose


def test_the_agent_s_own_limit_loses_only_passing_tests():
    others = [f"compiled unit {n}" for n in range(90)]
    text = shape([*others, *passing(100), "done"], exit_code=0, command="make check | tail -200")
    assert text.splitlines()[:92] == [*others, "[cut 91-190: passing tests, 4 KB]", "done"]


def test_a_long_shared_prefix_is_printed_once():
    prefix = "unit tests\tRun the suite\t2026-03-04T10:00:"
    lines = [f"{prefix}{n:02}.1234567Z step {n}" for n in range(50)]
    text = shape(lines, exit_code=0, command="gh run view 7 --log | tail -50")
    assert text.count("unit tests") == 1
    assert all(line.removeprefix(prefix) in text for line in lines)


@pytest.mark.parametrize(
    ("lines", "facts"),
    [
        (
            [
                *("goroutine 30 [sleep]:", "time.Sleep(0xdf84)", "\t/usr/lib/go/src/time.go:195"),
                *("shop/queue.TestDrain(0xc000)", "\t/srv/queue/queue_test.go:15 +0x25"),
            ],
            ["TestDrain", "queue_test.go:15"],
        ),
        (
            ["  | ExceptionGroup: import failed", "  +-+--- 1 ---", "    | KeyError: 'vat_id'"],
            ["ExceptionGroup: import failed", "KeyError: 'vat_id'"],
        ),
        (
            [
                "not ok 1 - lists",
                "  error: |-",
                "    [",
                "      {",
                "    ...",
                "    +  state: 'void'",
            ],
            ["not ok 1 - lists", "state: 'void'"],
        ),
    ],
    ids=["function above its frame", "exception group", "diff after brackets"],
)
def test_a_failure_s_details_show(lines, facts):
    text = shape([*passing(200), *lines, *passing(200, 200), "1 failed, 400 passed"])
    assert all(fact in text for fact in facts)
