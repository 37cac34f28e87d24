"""Routine lines go, evidence is grouped by cause, and answers stay: a test for each rule."""

import json
import random
import re
from itertools import groupby

import pytest
from outputs import joined
from support import shell

import shellwrap
from shellwrap.config.settings import load
from shellwrap.engine.shorten import shorten
from shellwrap.request import Request

WORDS = [
    *("amber", "birch", "cedar", "dune", "ember", "fjord", "grove"),
    *("heath", "inlet", "knoll", "marsh", "oasis", "quarry", "ridge"),
]
NAMES = [f"{a}_{b}_{c}" for a in WORDS for b in WORDS for c in WORDS[:5]]
random.Random(1).shuffle(NAMES)
PASSES = [f"ok {n} - prices {name}" for n, name in enumerate(NAMES[:300], 1)]


def shape(lines, command="./run", status=0):
    return shellwrap.shape(joined(lines), command=command, exit_code=status, store=False).text


def lacks(shown, parts):
    return [part for part in parts if part not in shown]


def failure(name, message, line=1, source="check(cart)", frames=()):
    stack = [f"    at {frame}" for frame in [*frames, f"run (test/cart.js:{line}:5)"]]
    return [f"  ● {name}", "", f"    {message}", "", f"    > {line} | {source}", *stack, ""]


# Answers


@pytest.mark.parametrize("status", [0, 1])
@pytest.mark.parametrize(
    "command", ["python3 latest.py", "sqlite3 test.db .dump", "aws s3 sync", ""]
)
def test_an_answer_comes_whole_whatever_the_name_and_the_status(command, status):
    rows = [
        f"{name}  {n * 37 % 101}  {'failed' if n % 9 else 'built'}"
        for n, name in enumerate(NAMES[:180])
    ]
    assert shape(rows, command, status).splitlines() == rows


def test_the_rows_within_a_query_s_limit_come_whole():
    rows = [f"{n}|{name}|{n * 37 % 101}" for n, name in enumerate(NAMES[:600])]
    assert shape(rows, "sqlite3 a.db 'select * from t LIMIT 600'").splitlines() == rows


@pytest.mark.parametrize("separator", ["  ", "\t"])
@pytest.mark.parametrize("rises", [True, False])
def test_a_long_ranking_keeps_its_largest_rows(rises, separator):
    rows = [f"{name}{separator}{(900 - n) ** 2}" for n, name in enumerate(NAMES[:900])]
    shown = shape([f"name{separator}size", *(rows[::-1] if rises else rows)])
    assert not lacks(shown, [*rows[:70], "size"]) and shown.count("[cut") == 1


def test_a_long_answer_keeps_each_kind_of_row_with_its_count():
    rows = [f"upload: site/{name}.html" for name in NAMES[:700]]
    rows[200:200] = [f"copy: old/{name}.css to new/" for name in NAMES[:40]]
    rows[400:400] = deletes = [f"delete: uploads/{word}.pdf" for word in WORDS[:12]]
    shown = shape(rows)
    assert not lacks(shown, [*deletes, rows[200], rows[0], rows[-1]])
    assert re.search(r"\d{3} more lines like this", shown) and len(shown) < 6000


def test_a_rare_row_keeps_the_heading_that_it_stands_under():
    rows = []
    for name in NAMES[:60]:
        rows += [f"{name}.csv:", *(f"  row {n} booked {n * n % 89}.50 EUR" for n in range(20))]
    rows[21 * 33 + 9] = "  row 8 has an amount that is no number"
    before, found, _ = shape(rows).partition("no number")
    assert found and f"{NAMES[33]}.csv:" in before[-200:]


def test_a_long_series_keeps_its_best_value():
    rows = [f"epoch {n} loss={1 / n:.4f} val={0.5 + abs(n - 93) / 900:.4f}" for n in range(1, 400)]
    assert not lacks(shape(rows), [rows[0], rows[92], rows[-1]])


def test_a_long_profile_in_source_order_keeps_its_hottest_rows():
    rolls = random.Random(1)
    times = [f"{rolls.uniform(0, 9):9.1f} {rolls.uniform(0, 0.2):5.1f}" for _ in range(400)]
    rows = [
        f"{n:5} {times[n] * (n % 2):15}  " + " ".join(name.replace("_", "") for name in names)
        for n in range(400)
        if (names := rolls.sample(NAMES, rolls.randint(1, 3)))
    ]
    rows[170:172] = ["  170   63301.1  48.8  prices = [", "  171       0.3   0.0  lookup(sku)"]
    rows[260] = "  260   28913.4  22.3  rows = fetch(depot)"
    shown = shape(rows)
    assert len(shown) < 8_000 and not lacks(shown, ["63301.1", "lookup(sku)", "fetch(depot)"])


def test_a_traceback_under_a_title_with_a_place_shows_its_innermost_frame():
    def scenario(n, body):
        return [f"  Scenario: case {n}  # features/fee.feature:{n}", *body, ""]

    step = "    When it leaves  # features/steps/fee.py:10"
    wrong = [scenario(n, [step, f"      ASSERT FAILED: {WORDS[n]} is {n * 7}"]) for n in range(9)]
    trace = [
        *(step, "      Traceback (most recent call last):"),
        *('        File "features/steps/fee.py", line 12, in leaves', "          fee(kind)"),
        *('        File "shop/tariff.py", line 9, in fee', "          return RATES[kind]"),
        "      KeyError: 'motorcycle'",
    ]
    crashed = [scenario(n, trace) for n in range(20, 30)]
    lines = [line for part in wrong + crashed for line in part]
    assert 'tariff.py", line 9' in shape([*lines, "0 scenarios passed, 19 failed"], "behave", 1)


def test_a_long_list_of_ids_names_each_group():
    ids = [f"tests/test_{word}.py::Test::test_{name}" for word in WORDS for name in NAMES[:40]]
    assert not lacks(shape(ids), [f"test_{word}.py" for word in WORDS])


def test_a_long_answer_keeps_the_row_that_the_command_names():
    rows = [f"Inst {name} (1.{n})" for n, name in enumerate(NAMES[:700])]
    assert rows[350] in shape(rows, f"pkg simulate {NAMES[350]}")


def test_a_long_answer_keeps_a_row_that_speaks_of_trouble_and_has_no_small_holes():
    pick = random.Random(2).choice
    rows = [f"{pick(NAMES)} {pick(WORDS)}{pick(WORDS)} {pick(WORDS)}s" for _ in range(700)]
    rows[300], rows[303] = "cannot reach the depot", "permission was refused"
    shown = shape(rows).splitlines()
    assert not lacks(shown, rows[300:304])
    holes = [len(list(run)) for is_in, run in groupby(rows, shown.__contains__) if not is_in]
    assert min(holes) >= 5


def test_a_long_coverage_table_keeps_the_uncovered_files():
    rows = [
        f"shop/{name}.py   121   {0 if n % 5 else n + 1}   90%"
        for n, name in enumerate(NAMES[:400])
    ]
    uncovered = [row for row in rows if "   0   " not in row]
    assert not lacks(shape([*rows, "1 passed in 0.4s"], "pytest --cov"), uncovered)


def test_a_hit_comes_with_all_its_context_or_not_at_all():
    groups = [
        [f"src/a.py{':-'[at > 0]}{n * 9 + at}{':-'[at > 0]}use({name}, {at})" for at in range(4)]
        for n, name in enumerate(NAMES[:300])
    ]
    shown = shape([line for group in groups for line in [*group, "--"]], "grep -rn -A3 use src")
    assert {len(lacks(shown, [line[9:] for line in group])) for group in groups} == {0, 4}


@pytest.mark.parametrize("root", ["/srv/app", "/shop"])
def test_context_under_a_files_absolute_path_joins_its_hits(root):
    lines = [f"{root}/lib/cart.py-9-the end of a group whose hit is on another page"]
    wanted = lines.copy()
    for path in "cart.py", "shop/cart.py", "/srv/other/cart.py":
        rest = [f"{n}{':-'[n != 3]}use({name})" for n, name in enumerate(NAMES[:20], 1)]
        whole = path if path[0] == "/" else f"{root}/{path}"
        lines += [f"{path}:{it}" if ":" in it else f"{whole}-{it}" for it in rest]
        lines[-19:-16:2] = [f"{path}-{rest[1]}", f"{path}-{rest[3]}"]
        wanted += [f"{path}:", *rest]
    assert shape(lines, "rg -n -A17 -B2 use").splitlines() == wanted


def test_of_a_spinners_frames_the_last_with_each_message_stays():
    said = [f"{name} Started" for name in NAMES[:9]]
    lines = [f"{'⣾⣽⣻⢿'[n % 4]} {it} {n}s" for it in said for n in range(20)]
    shown = shape([*lines, "stopped"])
    assert [it for it in shown.splitlines() if "Started" in it] == [f"⢿ {it} 19s" for it in said]


def test_passes_from_the_middle_of_a_run_are_routine_but_a_list_in_brackets_is_not():
    assert len(shape([f"(pass) prices > {name} [0.1ms]" for name in NAMES[:80]])) < 200
    assert not lacks(
        shape(["Lint (pass) in 2s", *(f"(todo) {it}" for it in NAMES[:80])]), NAMES[:80]
    )


def test_an_html_page_gives_its_text():
    style = [f".{name} {{ color: red }}" for name in NAMES[:300]]
    page = ["<!doctype html>", "<style>", *style, "</style>", "<h1>No such order</h1>", "</html>"]
    shown = shape(page, "curl localhost/orders/7")
    assert "\nNo such order\n" in shown and "color" not in shown


def test_a_failing_json_report_keeps_each_place_of_failure():
    cases = [{"name": name, "messages": []} for name in NAMES[:400]]
    for at in (*range(100, 120), 300):
        cases[at]["messages"] = [f"Error: got {at} at cart.js:{at // 100}" + " at step" * 300]
    shown = shape([json.dumps({"cases": cases})], "jest --json", 1)
    assert not lacks(shown, [NAMES[100], NAMES[300]]) and len(shown) < 6000


def test_an_odd_item_far_into_a_huge_array_shows():
    items = [{"id": n, "state": "void" if n == 7001 else "paid"} for n in range(9000)]
    assert '"void"' in shape([json.dumps(items)], "curl localhost")


def test_control_characters_as_separators_are_text():
    lines = [f"8=FIX.4.2\x019=65\x0135=D\x0134={n}\x01" for n in range(60)]
    assert shape(lines, "cat orders.txt").splitlines() == lines


# Routine lines


@pytest.mark.parametrize("command", ["./serve", "docker logs --tail 400 web"])
def test_a_log_of_few_templates_is_routine(command):
    lines = [f"12:00:0{n % 9} INFO served {NAMES[n]} in {n * 7 % 90}ms" for n in range(400)]
    lines[200] = "12:00:01 INFO the pool is exhausted"
    shown = shape(lines, command)
    assert lines[200] in shown and len(shown) < 1500


def test_lines_that_differ_by_a_counter_are_routine_and_a_table_s_values_are_not():
    assert len(shape([f"copied item {n} to shelf {n * 7}" for n in range(200)])) < 1200
    table = [f"shelf number {n} holds {n * n % 97}" for n in range(200)]
    assert shape(table).splitlines() == table


def test_a_few_ticks_of_a_script_are_its_answer():
    lines = [*(f"✓ moved {word}" for word in WORDS[:8]), *NAMES[:90]]
    assert shape(lines).splitlines() == lines


def test_a_group_s_name_goes_with_its_tests_and_what_a_test_prints_stays():
    lines = [line for word in WORDS for line in [f"  {word}", *(f"    ✓ {it}" for it in NAMES[:9])]]
    lines[45:45] = ["rate is 4"]
    assert shape([*lines, "  126 passing"]).splitlines()[1::2][:2] == ["rate is 4", "  126 passing"]


def test_a_build_s_own_chatter_goes():
    chatter = [f"copying src/{name}.py to build/lib" for name in NAMES[:60]]
    assert shape([*chatter, *PASSES, "300 passed"]).count("copying") == 1


def test_a_table_in_the_order_of_its_ids_is_no_ranking_and_shows_a_negative_value():
    stock = [-3 if n == 300 else n * 37 % 400 for n in range(1, 601)]
    rows = [f"{n} | {NAMES[n]} | {count}" for n, count in enumerate(stock, 1)]
    assert not lacks(shape(rows), [rows[20], rows[299]])


def test_a_ranking_by_time_keeps_its_top():
    rows = [f"{0.2 / (n + 1):.2f}s  {n * 7 % 90}  {name}" for n, name in enumerate(NAMES[:600])]
    assert not lacks(shape(rows), rows[:60])


def test_the_summaries_beside_a_long_table_come_whole():
    rows = [f"{n * 37 % 91} {n * 11 % 53} {name}" for n, name in enumerate(NAMES[:900])]
    summary = ["over the limit", *rows[400:440]]
    assert "\n".join(summary) in shape([*rows[:400], *rows[440:], "", *summary, "", *rows[:30]])


def test_deeply_nested_text_keeps_its_outer_levels():
    lines = []
    for word in WORDS[:6]:
        lines += [f"  needed by {word}", *(f"{'  ' * (2 + n % 14)}{NAMES[n]}" for n in range(300))]
    assert not lacks(shape(lines), [f"needed by {word}" for word in WORDS[:6]])


def test_the_hits_of_an_unknown_search_tool_are_no_findings():
    lines = []
    for n, name in enumerate(NAMES[:120]):
        lines += [f"src/shop/cart/total.ts:{n * 9 + at}:  use({name}, {at})" for at in (1, 2)]
        lines += ["--"]
    assert not lacks(shape(lines, "finder -C1 use"), NAMES[:120])


@pytest.mark.parametrize("form", [["  * {}"], ["{} went well"], ["Case {}", "   a step of it"]])
def test_passing_tests_in_an_unknown_form_are_known_by_their_number(form):
    lines = [line.format(name) for name in NAMES[:120] for line in form]
    assert len(shape(["seed 41", *lines, "120 tests, 0 failures"])) < 200
    for other in ("12 tests, 0 failures", "120 tests, 0 benchmarks", "0 passed, 120 tests left"):
        assert not lacks(shape([*lines, other]), NAMES[:120])


def test_tests_that_are_listed_by_name_go_after_a_diff():
    diff = ["diff --git a/a.rb b/a.rb", "--- a/a.rb", "+++ b/a.rb", "@@ -1 +1 @@", "-a", "+b"]
    listed = ["", "Cart", *(f"  prices {name}" for name in NAMES[:90]), ""]
    report = ["Failures:", "  1) Cart rounds", "     Error: closed", "91 examples, 1 failure"]
    assert "prices" not in shape([*diff, *listed, *report], "git diff && rspec -fd; echo $?")


# Evidence


@pytest.mark.parametrize(
    "make",
    [
        lambda n: failure(NAMES[n], f"TypeError: no {n}", n, NAMES[n], ["sum (src/cart.js:9:1)"]),
        lambda n: failure(NAMES[n], "Error: the depot is closed", n, NAMES[n]),
        lambda n: failure(NAMES[n], f"expected {n} to be 0", n, f"expect(rate({n})).toBe(0)"),
        lambda n: failure(f"chapter {n}", f"expected {n} to be 0", n, NAMES[n]),
    ],
    ids=["innermost frame", "message", "check", "name"],
)
def test_tests_with_one_cause_share_an_example(make):
    lines = [line for n in range(1, 41) for line in make(n)]
    shown = shape(
        [*lines, *failure("rounds", "RangeError: too many digits", 99), "41 failed"], status=1
    )
    assert "too many digits" in shown and shown.count("●") <= 10
    assert sum(map(int, re.findall(r"(\d+) more failures? like this", shown))) > 30


def test_of_more_causes_than_fit_the_most_distinct_show_and_the_rest_are_named():
    lines = []
    for n, name in enumerate(NAMES[:70]):
        message = "ConnectionError: no route to the depot" if n == 69 else f"expected {n} to be 0"
        lines += failure(f"case_{name}".replace("_", ""), message, n + 1, name)
    shown = shape([*lines, "70 failed"], status=1)
    assert (
        "no route to the depot" in shown and " other failures: case" in shown and len(shown) < 9000
    )


def test_tests_at_one_assertion_with_other_messages_show_too():
    lines = [line for n in range(30) for line in failure(f"row {n}", f"expected {n} to be 0")]
    lines += failure("row 30", "expected a quoted field to be unescaped")
    assert "unescaped" in shape([*lines, "31 failed"], status=1)


def test_a_failure_that_is_named_again_shows_once():
    names = [f"test_{name}" for name in NAMES[:12]]
    reports = [
        line
        for name in names
        for line in [f"___ {name} ___", "E   OSError: disk full", "a.py:7: OSError"]
    ]
    summary = [f"FAILED tests/test_a.py::{name} - OSError: disk full" for name in names]
    assert "FAILED" not in shape([*reports, *summary, "12 failed"], "pytest", 1)


def test_leaks_with_different_stacks_are_different_causes():
    lines = [*PASSES, "==7==ERROR: LeakSanitizer: detected memory leaks", ""]
    for n in range(60):
        lines += [f"Direct leak of {n} byte(s) allocated from:", "    #0 0x1 in make /app/tree.c:3"]
        lines += [
            f"    #1 0x2 in load_{WORDS[n % 3]} /app/tree.c:{n % 3}0",
            "    #2 0x3 in main /app/m.c:1",
            "",
        ]
    shown = shape(lines, status=1)
    assert shown.count("Direct leak") == 3 and not lacks(
        shown, [f"in load_{it}" for it in WORDS[:3]]
    )


def test_a_large_comparison_shows_the_difference_under_its_key():
    def service(name, last):
        fields = [f"E             '{word}': 1," for word in WORDS]
        return [f"E         '{name}': {{", *fields, *last, "E         },"]

    changed = ["E     -       'timeout': 5,", "E     +       'timeout': 50,"]
    body = [
        line for n, name in enumerate(NAMES[:30]) for line in service(name, changed * (n == 17))
    ]
    shown = shape(["___ test_config ___", "E   assert got == want", *body, "1 failed"], "pytest", 1)
    assert not lacks(shown, [NAMES[17], "'timeout': 50"]) and len(shown) < 1200


def test_long_values_are_clipped_around_their_difference():
    same = "".join(NAMES[:200])
    values = [f"    expected: '{same}left{same}'", f"    actual:   '{same}right{same}'"]
    shown = shape([*PASSES, "not ok 301 encodes", *values, "# fail 1"], status=1)
    assert not lacks(shown, ["left", "right"])


def test_a_linter_ends_with_a_count_for_each_rule_and_shows_each():
    rules = [f"E{500 + n}" for n in range(3)] * 100 + ["F821"]
    shown = shape(
        [f"src/{NAMES[n]}.py:{n}:1: {rule} is bad" for n, rule in enumerate(rules)], status=1
    )
    assert "F821 is bad" in shown
    assert "[findings by rule: E500 100, E501 100, E502 100, F821 1; by file: src/" in shown


def test_each_of_a_few_compile_errors_shows():
    errors = [f"a.c:{n}:1: error: '{name}' undeclared" for n, name in enumerate(NAMES[:20], 1)]
    warnings = [
        f"b.c:{n}:1: warning: unused variable '{name}'" for n, name in enumerate(NAMES[:60])
    ]
    shown = shape([*warnings, *errors, "20 errors generated."], "make", 2)
    assert not lacks(shown, [*errors, "20 errors"]) and shown.count("warning:") < 5


def test_a_cut_that_gains_little_is_not_made():
    lines = [*NAMES[:150], *(f"a.c:{n}:1: warning: unused variable" for n in range(12))]
    assert shape(lines, status=1).splitlines() == lines


def test_a_failed_job_s_log_shows_the_passage_around_its_late_error():
    pick = random.Random(3).choice
    noise = [" ".join(pick(WORDS) + pick(WORDS) for _ in range(5)) for _ in range(1500)]
    early = [f"error: the mirror {a}{b} is {b}{a}" for a in WORDS for b in WORDS[:8]]
    passage = ["checking the release notes", "error: step 4 stopped", "the tag is not on main"]
    shown = shape([*early, *noise[:1400], *passage, *noise[1400:]], "./ci.sh", 1)
    assert not lacks(shown, [*passage, noise[-1]]) and len(shown) < 8500


def test_many_small_gaps_share_one_marker():
    lines = [line for name in NAMES[:30] for line in [name, *PASSES[:9]]]
    shown = shape([*lines, "270 passed"])
    assert shown.count("[cut") == 3 and not lacks(shown, NAMES[:30])


def test_tests_with_one_difference_share_an_example():
    lines = []
    for n, name in enumerate(NAMES[:20], 1):
        lines += failure(name, f"not equal\n    - {name} &amp;lt;\n    + {name} &lt;", n, name)
    shown = shape([*lines, "20 failed"], status=1)
    assert shown.count("●") <= 5 and "other failures" not in shown


@pytest.mark.parametrize(
    "form",
    [
        "expected: '{}'\n    actual: '{}'",
        "AssertionError: assert '{}' == '{}'",
        "got '{}', want '{}'",
        "Expected:\n      {}\n    Got:\n      {}",
    ],
)
def test_one_other_difference_shows_among_many_at_one_check(form):
    lines = []
    for n, name in enumerate(NAMES[:90]):
        values = (f"{name}#{name}", f"{name}<{name}>") if n == 80 else (f"{name}%20", f"{name} ")
        lines += failure(name, form.format(*values))
    assert f"{NAMES[80]}<{NAMES[80]}>" in shape([*lines, "90 failed"], status=1)


def test_a_gist_has_the_lines_in_which_two_labelled_values_differ():
    lines = []
    for name in NAMES[:40]:
        same = [f"    {word}: 1" for word in WORDS[:8]]
        lines += [f"not ok 1 - {name}", "  error: |-", "    not equal", "    at all", "  expected:"]
        lines += [*same, f"    id: {name}", "  actual:", *same, "    id: none"]
    shown = shape([*lines, "# fail 40"], status=1)
    assert 3 < shown.count("not ok") == shown.count("id: none")


def test_of_two_reports_on_a_test_the_one_with_its_stack_shows():
    listed = [it for name in NAMES[:90] for it in (f" × {name}", f"   → no {name}")]
    full = [it for n, name in enumerate(NAMES[:90]) for it in failure(name, f"no {name}", n + 1)]
    assert "→" not in shape([*listed, *full, "20 failed"], status=1)


def test_a_group_that_is_reported_after_its_tests_is_no_further_failure():
    lines = []
    for name in NAMES[:30]:
        lines += ["    not ok 1 - adds", "      error: closed", f"not ok 1 - {name}"]
        lines += ["  error: a subtest failed", f"  location: test/{name}.js:1:1"]
    assert "subtest" not in shape([*lines, "# fail 30"], status=1)


def test_a_list_of_tests_names_their_class_where_it_changes():
    names = [f"shop.{word.title()}Test.test_{it}" for word in WORDS[:2] for it in WORDS[:3]]
    lines = [it for name in names for it in failure(name, "Error: closed " * 30)]
    short = ", ".join(f"test_{it}" for it in WORDS[1:3])
    assert f"like this: {short}, {names[3]}, {short}]" in shape([*lines, "6 failed"], status=1)


def test_a_gist_has_the_differing_values_and_not_their_legend():
    lines = []
    for n, name in enumerate(NAMES[:60], 1):
        values = ["- Expected  - 1", "+ Received  + 1", *["  same,"] * 9, "- none", f"+ {name}"]
        lines += failure(name, "\n    ".join(["not equal", *values]), n, name)
    shown = shape([*lines, "60 failed"], status=1)
    assert shown.count("●") == shown.count("- none") < 60


def test_a_name_under_a_numbered_group_is_the_test_s():
    lines = []
    for n, name in enumerate(NAMES[:30], 1):
        lines += [f"  {n}) Parser", f"       reads {name}:", "     Error: closed", ""]
    assert f"like this: reads {NAMES[1]}, " in shape([*lines, "30 failing"], status=1)


def test_numbered_examples_with_diffs_are_failed_tests():
    lines = []
    for n in range(90):
        added = "+<hr />" if n == 70 else "+<p>"
        lines += [
            f"Example {n} (lines {n}-{n + 5})",
            NAMES[n],
            "",
            "@@ -1 +1,2 @@",
            " <li>",
            added,
            "",
        ]
    shown = shape(lines, status=1)
    assert "+<hr />" in shown and shown.count("+<p>") == 1


def test_source_that_leads_up_to_a_fault_goes_before_what_the_test_printed():
    source = [f"    check('{name}', expected=None)" for name in NAMES[:200]]
    report = ["___ test_sum ___", *source, ">   total()", "E   OSError: full", "a.py:9: OSError"]
    shown = shape([*report, "--- Captured stdout call ---", "rate is 4", "1 failed"], "pytest", 1)
    assert "rate is 4" in shown and shown.count("check(") <= 3


def test_the_name_of_a_failed_file_is_no_further_failure():
    lines = []
    for name in NAMES[:30]:
        lines += [f"FAIL test/{name}.js", *failure(f"adds {name}", "Error: closed")]
    assert shape([*lines, "30 failed"], status=1).count("failures") == 1


def test_a_group_of_failed_tests_is_no_further_failure():
    lines = []
    for name in NAMES[:30]:
        lines += [f"--- FAIL: Test{name} (0.00s)", f"    --- FAIL: Test{name}/empty (0.00s)"]
        lines += ["        cart_test.go:12: got 1, want 2"]
    assert shape([*lines, "FAIL"], "go test ./...", 1).count("--- FAIL") == 2


def test_a_test_after_another_s_subtests_is_no_group():
    lines = ["--- FAIL: TestCart (0.00s)"]
    for name in NAMES[:60]:
        lines += [f"    --- FAIL: TestCart/{name} (0.00s)", "        cart_test.go:12: is closed"]
    lines += ["--- FAIL: TestPay (0.00s)", "    pay_test.go:7: no card", "FAIL"]
    assert "no card" in shape(lines, "go test ./...", 1)


def test_a_message_without_its_indent_stays_in_its_report():
    values = [f"  '{name}'," for name in NAMES[:400]]
    lines = ["  1) Loader", "      AssertionError: not equal:", "+ actual - expected", "[", *values]
    lines += [
        "+ 'kept',",
        "- 'lost',",
        *values,
        "]",
        "      at run (test/load.js:3:1)",
        "1 failing",
    ]
    assert not lacks(shape([*PASSES, *lines], status=1), ["'kept'", "'lost'", "load.js:3"])


def test_a_check_without_a_place_is_no_recap_of_another_with_its_name():
    placed = [
        it for n in range(1, 60) for it in (f"not ok {n} is equal", f"    at run (a.js:{n}:1)")
    ]
    lines = [*placed, "not ok 60 is equal", "    error: the depot is closed", "# fail 60"]
    assert "the depot is closed" in shape(lines, status=1)


def test_findings_in_an_unknown_form_keep_each_kind():
    rows = [
        f'[Subs::Return] "{name}" has no return at line {n * 3}' for n, name in enumerate(NAMES)
    ]
    rows[200] = "[Builtins::Eval] eval of a string at line 600"
    assert rows[200] in shape(rows[:500], status=2)


def test_a_failed_run_s_unknown_results_behind_an_indented_label_go():
    passes = [f"Testcase: test_{name} took {n % 7} sec" for n, name in enumerate(NAMES[:90])]
    report = [
        "Tests run: 91, Failures: 1",
        "",
        *passes,
        "OSError: full",
        "\tat Cart.sum(Cart.java:7)",
    ]
    shown = shape([f"    [junit] {line}" for line in report], status=1)
    assert "Cart.java:7" in shown and "Failures: 1" in shown and shown.count("took") < 5


def test_a_rule_s_only_other_finding_shows_if_its_message_differs():
    lines = [f"a.c:{n}:1: warning: {n} is a magic number [magic]" for n in range(200)]
    lines += [f"a.c:7:1: warning: the memory of '{name}' is lost [leak]" for name in ("js", "tok")]
    assert "'tok'" in shape([*lines, "202 warnings generated."])


def test_a_gist_has_an_underlined_value():
    lines = []
    for n, name in enumerate(NAMES[:60], 1):
        lines += failure(name, f"not equal\n    a\n    b\n    + {name}\n    - none\n      ^", n)
    shown = shape([*lines, "60 failed"], status=1)
    assert shown.count("●") == shown.count("- none") > 3


def test_a_failed_file_above_its_passing_tests_is_no_further_failure():
    lines = ["FAIL ./cart.test.js", *(f"  ✓ {name}" for name in NAMES[:90])]
    lines += [it for name in NAMES[:30] for it in failure(name, "Error: closed")]
    assert "cart.test.js" not in shape([*lines, "30 failed"], status=1)


def test_a_finding_that_a_summary_repeats_counts_once():
    found = [
        f"A.cs({n},1): error CS010{n % 2}: {name} is unknown" for n, name in enumerate(NAMES[:90])
    ]
    assert "CS0100 45, CS0101 45" in shape([*found, "Build FAILED.", *found], status=1)


def test_leaks_through_one_allocator_show_the_frames_that_tell_them_apart():
    lines = []
    for n, word in enumerate(["load"] * 40 + ["copy"]):
        frames = [
            "alloc (m.c:1)",
            "make (v.c:2)",
            f"{word} (v.c:{len(word) + n // 40})",
            f"test (t.c:{n})",
        ]
        lines += [
            f"==1== {n} bytes are definitely lost",
            "==1==    at 0x1: malloc (vg_replace_malloc.c:1)",
        ]
        lines += [*(f"==1==    by 0x2: {it}" for it in frames), "==1== "]
    assert "copy (v.c:5)" in shape(lines, status=1)


def test_a_line_that_compares_two_long_values_shows_where_each_differs():
    same = " ".join(NAMES[:90])
    line = f'    a_test.go:7: got "{same} left {same}" want "{same} right {same}"'
    shown = shape([*PASSES, "--- FAIL: TestUsage (0.00s)", line, "FAIL"], "go test", 1)
    assert not lacks(shown, [" left ", " right "])


def test_two_values_that_a_test_prints_whole_show_their_differing_lines():
    body = [f"    {it}" for odd in ("left", "right") for it in [*NAMES[:150], odd, *NAMES[150:300]]]
    shown = shape(["--- FAIL: TestUsage (0.00s)", *body, "FAIL"], "go test", 1)
    assert not lacks(shown, ["    left\n", "    right\n"])


def test_a_rare_rule_shows_each_of_its_messages_among_many_rules():
    lines = [f"a.py:{n}:1: E{500 + n % 12} is bad" for n in range(400)]
    lines += [f"a.py:{n}:1: F821 Undefined name `{name}`" for n, name in enumerate(WORDS[:3])]
    assert not lacks(shape(lines, status=1), [f"`{name}`" for name in WORDS[:3]])


def test_the_context_of_hits_in_one_file_comes_whole():
    lines = [f"{n}{':-'[n % 15 > 0]}    total = {name}(rate)" for n, name in enumerate(NAMES[:400])]
    assert shape(lines, "grep -n -A14 total cart.py").splitlines() == lines


def test_a_log_s_lines_are_alike_whatever_their_settings():
    lines = [
        f"10:00:00 INFO run {n} updated depot={WORDS[n % 13]}{WORDS[n % 7]}" for n in range(420)
    ]
    assert len(shape(lines)) < 1500


def test_a_doctest_among_pytest_s_failures_leaves_the_others_whole():
    lines = ["___ [doctest] cart.md ___", "001 Errors are named:", "Got:", "    7"]
    for name in NAMES[:40]:
        lines += [f"___ test_{name} ___", ">   total()", "", "tests/test_a.py:7: ", "_ _ _ _"]
        lines += ["E   OSError: full", "cart.py:9: OSError"]
    assert "39 more failures like this" in shape([*lines, "41 failed"], "pytest", 1)


def test_a_late_message_comes_with_the_last_thing_that_its_test_printed():
    steps = [f"    trying {name}" for name in NAMES[:400]]
    lines = ["--- FAIL: TestAll (0.00s)", *steps[:200], "    Error: no match", *steps[200:], "FAIL"]
    assert f"{steps[199]}\n    Error" in shape(lines, "go test", 1)


def test_results_in_brackets_are_known():
    lines = [f"[pass] {name} [1][1]" for name in NAMES[:400]]
    lines[200] = "[fail] line numbers [3][4]"
    shown = shape(lines, status=2)
    assert lines[200] in shown and shown.count("[pass]") < 3


def test_a_recap_after_the_verdict_is_no_part_of_the_next_step():
    names = [f"Cart prices {name}" for name in NAMES[:90]]
    lines = [it for n, name in enumerate(names) for it in (f"  {n}) {name}", "     Error: closed")]
    lines += ["90 examples, 90 failures", *(f"rspec ./cart_spec.rb:7 # {name}" for name in names)]
    shown = shape([*lines, "cart.rb", "tax.rb"], "rspec; ls lib")
    assert "cart.rb\ntax.rb" in shown and shown.count("rspec ./") < 3


def test_each_rule_gets_its_line_among_thousands_of_messages():
    lines = [
        f"a.py:{n}:1: E{500 + n // 200} {NAMES[n % 900]} is {WORDS[n % 13]}" for n in range(6000)
    ]
    assert not lacks(shape(lines, status=1), [f":1: E{500 + n} " for n in range(30)])


def job_log(*passages):
    """Each passage is followed by this many lines that are all different."""
    pick, lines = random.Random(3).choice, []
    for passage, count in [([], 600), *passages]:
        lines += passage
        lines += [" ".join(pick(WORDS) + pick(WORDS) for _ in range(5)) for _ in range(count)]
    return lines


def test_json_that_a_failed_job_logs_in_passing_is_no_answer():
    lines = job_log(([json.dumps(NAMES[:300])], 600), (["error: no tag"], 3))
    assert NAMES[150] not in shape(lines, "./ci.sh", 1)


def test_a_job_s_log_is_known_though_it_ends_in_a_long_table():
    table = [f"| {name} | {n * 7 % 13} |" for n, name in enumerate(NAMES[:900] * 2)]
    lines = job_log((["checking the notes", "error: no tag"], 0), (table, 0))
    assert lines[0] not in shape(lines, "./ci.sh", 1)


def test_a_failing_verdict_makes_a_job_s_log_of_a_run_whose_status_is_hidden():
    lines = job_log((["checking the notes", "error: no tag"], 200), (["1 failed, 3 passed"], 0))
    assert "checking the notes\nerror: no tag" in shape(lines, "./ci.sh; true")


def kinds_of(form, count):
    return [form.format(f"{a}{b} {b}{a}") for a in WORDS for b in WORDS][:count]


@pytest.mark.parametrize(
    ("passages", "wanted"),
    [
        ([(kinds_of("FAILED t: {}", 190), 400), (["error: no tag"], 60)], "no tag"),
        ([(kinds_of("cannot reach {}", 190), 400), (["error: a", "no tag"], 60)], "no tag"),
        ([(["error: a"], 400), (["cannot find the tag"], 100)], "cannot find the tag"),
        ([(["error: a", "no tag"], 60), *[(["error: no mirror"], 30)] * 9], "no tag"),
        ([(["error: a", "no tag"], 3), (kinds_of("cannot reach {}", 190), 400)], "no tag"),
        (
            [
                *[([it], 6) for it in kinds_of("error: {}", 190)],
                ([], 700),
                (["no tag", "error: a"], 3),
            ],
            "no tag",
        ),
        ([(["error: a"], 400), (["removing the runner", "all is tidy"], 0)], "removing the"),
    ],
    ids=["later", "surer", "only words", "not repeated", "far words", "far errors", "the end"],
)
def test_what_a_job_s_log_prefers(passages, wanted):
    assert wanted in shape(job_log(*passages), "./ci.sh", 1)


@pytest.mark.parametrize(
    "beside",
    [
        [f"step {n} {name * 20}" for n, name in enumerate(kinds_of("{}", 12))],
        [f"copied file number {n * n} to the cache" for n in range(25)],
    ],
    ids=["long lines", "crowds"],
)
def test_a_passage_prefers_short_and_rare_lines(beside):
    lines = job_log(
        (["error: no tag", *beside, "the tag is not on main"], 300), (["error: a"], 200)
    )
    shown = shape(lines, "./ci.sh", 1)
    assert "the tag is not on main" in shown and lacks(shown, beside)


def test_a_passage_ends_where_routine_lines_resume():
    lines = job_log((["error: no tag", *PASSES[:9], "warming the cache"], 100))
    assert "warming the cache" not in shape(lines, "./ci.sh", 1)


def test_rows_that_differ_only_in_numbers_show_short_ends():
    assert len(shape([f"{n * n % 977}  {n * 31 % 83}  {n * 7 % 19}" for n in range(2000)])) < 1500


def test_free_text_has_kinds_by_its_first_word():
    pick = random.Random(4).choice
    subjects = [" ".join(pick(WORDS) for _ in range(3)) for _ in range(600)]
    rows = [f"{n:07x} {pick(['fix:', 'feat:'])} {subject}" for n, subject in enumerate(subjects)]
    rows[300] = "abc1234 revert: amber cedar dune"
    assert rows[300] in shape(rows)


def test_a_sample_of_data_has_each_value_of_a_category():
    states = ["paid", "paid", "paid", "shipped", "refunded"]
    rows = [json.dumps({"id": n, "state": states[n % 5]}) for n in range(401)]
    assert not lacks(shape(rows), states)


def test_explain_words_each_reason(project):
    (project / "run.log").write_bytes(joined([*PASSES, "300 passed"]))
    assert b"cut  passing tests " in shell("shellwrap profile explain run.log | head -3").stdout


# Steps


@pytest.mark.parametrize(
    ("command", "before"),
    [
        ("sed -i s/a/b/ f && npm test", []),
        ("git diff; npm test", ["diff --git a/f b/f", "@@ -1 +1 @@", "-ok 1 - a", "+ok 1 - b"]),
        (
            "git log -30 --oneline; npm test",
            [f"{n:07x} fix error in {it}" for n, it in enumerate(NAMES[:30])],
        ),
        ("sed -n 1,40p f; npm test", PASSES[:40]),
    ],
)
def test_each_step_is_shaped_as_if_it_had_run_alone(command, before):
    failures = [line for n in range(40) for line in failure(f"row {n}", "Error: closed")]
    shown = shape([*before, *PASSES[100:], *failures, "40 failed"], command, 1)
    assert shown.splitlines()[: len(before)] == before
    assert shown.count("●") == 1 and PASSES[150] not in shown


@pytest.mark.parametrize(
    "command",
    ["cat f; sh suite", "sh suite; cat f", "cat f | wc -c; cat f", "seq 30000; cat f; seq 30000"],
)
def test_a_file_is_known_by_reading_it(project, command):
    (project / "f").write_bytes(joined(PASSES[:60]))
    (project / "suite").write_text("seq -f 'ok %g - adds up' 400; echo '400 passed'")
    shown = shell(command).stdout
    assert joined(PASSES[:60]) in shown and len(shown) < 4000


@pytest.mark.parametrize("command", ["cat cart.py; lint src", "lint src; cat cart.py"])
def test_a_linter_s_findings_are_told_from_a_file_that_is_not_at_hand(command):
    source = [f"    rates[{n}:{n + 1}] = {name}" for n, name in enumerate(NAMES[:40])]
    found = [f"src/{name}.py:{n}:1: E501 line too long" for n, name in enumerate(NAMES[:300])]
    shown = shape(source + found if command.startswith("cat") else found + source, command)
    assert not lacks(shown, source) and shown.count("E501") < 9


def test_a_file_before_tests_that_are_listed_by_name_stays():
    source = [f"  rate_{name} = 1" for name in NAMES[:40]]
    listed = ["", "Cart", *(f"  prices {name}" for name in NAMES[:90]), "", "Finished in 1 seconds"]
    assert not lacks(
        shape([*source, *listed, "90 examples, 0 failures"], "cat a.rb; rspec"), source
    )


def test_a_diff_past_the_cap_names_every_file_however_long():
    hunk = ["@@ -0,0 +1,400 @@", *(f"+x{n} = 1" for n in range(400))]
    lines = [line for name in NAMES[:200] for line in [f"diff --git a/{name} b/{name}", *hunk]]
    assert not lacks(shape(lines, "git diff"), NAMES[:200])


@pytest.mark.parametrize(
    ("top", "command", "is_folded"),
    [
        ("// Code generated by stringer. DO NOT EDIT.", "git diff", True),
        ("// @generated", "git diff kinds.go", False),
        ("// Reads the ids that the server generated.", "git diff", False),
    ],
)
@pytest.mark.parametrize("start", [1, 90])
def test_a_generated_file_is_known_by_its_content(project, top, command, is_folded, start):
    (project / "kinds.go").write_text(f"{top}\n")
    added = [f"+{line}" for line in [top] * (start == 1) + NAMES[:200]]
    data = joined(["diff --git a/kinds.go b/kinds.go", f"@@ -0,0 +{start},{len(added)} @@", *added])
    shown = shorten(data, Request(command, load(), cwd=str(project)), 0).text
    assert (b"generated file" in shown) == is_folded


def test_a_live_segment_says_that_more_may_follow():
    shown = shorten(joined(PASSES), Request("./suite", load()), None).text.splitlines()
    assert shown[-2] == b"[the command is still running]"


def test_source_above_an_error_goes_with_it():
    lines = []
    for n, name in enumerate(NAMES[:60], 1):
        lines += [f"{n} | use({name})", "    ^", "error: the depot is closed", ""]
    assert shape(lines, status=1).count("| use(") <= 2
