"""Searches, listings, diffs and data."""

import json
import re

import pytest
from support import call, shell

import shellwrap


def shape(text, command):
    return shellwrap.shape(text.encode(), command=command).text


def write(project, files):
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)


def test_a_search_within_the_budget_has_every_hit_and_each_path_once(project):
    write(project, {f"src/shop/part{n}.py": "    use(tariff)\n" * 12 for n in range(5)})
    text = shell("grep -rn tariff src").stdout.decode()
    assert text.count(":    use(tariff)\n") == 60
    assert all(text.count(f"src/shop/part{n}.py") == 1 for n in range(5))
    assert "recall" not in text


@pytest.mark.parametrize("hits", [40, 1500])
def test_a_search_over_the_budget_counts_every_file_and_keeps_the_definition(project, hits):
    uses = "".join(f"total_{n} = tariff({n})\n" for n in range(hits))
    write(project, {f"src/part{n}.py": uses for n in range(30)})
    write(project, {"src/rates.py": uses + "def tariff(zone):\n" + uses})
    text = shell("grep -rn tariff src").stdout.decode()
    assert all(f" part{n}.py [{hits} hits]\n" in text for n in range(30))
    assert f" rates.py [{2 * hits + 1} hits]\n" in text
    assert f"{hits + 1}:def tariff(zone):" in text
    assert len(text) < 12_000


@pytest.mark.parametrize("command", ["grep -rn tariff .", "find . -name '*.js'", "ls -R"])
def test_a_sweep_counts_skipped_folders_unless_it_starts_in_one(project, command):
    modules = {f"node_modules/pkg{n}/tariff_rules.js": "tariff\n" for n in range(80)}
    write(project, {"src/cart.js": "tariff\n", **modules})
    text = shell(command).stdout.decode()
    assert "cart.js" in text
    assert re.search(r"skipped \d+ in (\./)?node_modules", text)
    assert "tariff_rules" not in text
    assert shell(f"cd node_modules && {command}").stdout.count(b"tariff_rules") == 80


def test_a_long_listing_names_every_folder_with_its_count():
    names = [a + b + c for a in "abcdef" for b in "ghijk" for c in "lmnop"]
    paths = "".join(f"src/{folder}/{name}.py\n" for folder in names[:40] for name in names)
    text = shape(paths, "find src -type f")
    assert all(f"src/{folder}/ [150 entries]" in text for folder in names[:40])
    assert len(text) < 12_000


def test_a_diff_keeps_every_source_line_and_folds_the_lockfile(project):
    def version(tag):
        source = "".join(f"rate_{n} = '{tag}' \t\r\n" for n in range(150))
        write(project, {"rates.py": source, "uv.lock": "".join(f"{tag}{n}\n" for n in range(500))})

    version("old")
    call("git", "init", "-q")
    call("git", "add", ".")
    version("new")
    raw, text = call("git", "diff").stdout, shell("git diff").stdout
    assert raw[raw.index(b"@@") : raw.index(b"diff --git a/uv.lock")] in text
    assert b"diff --git a/uv.lock b/uv.lock\n" in text
    assert b"generated file, +500 -500" in text
    assert b"+new499\n" in shell("git diff uv.lock").stdout


def test_a_diff_past_the_cap_still_names_every_file():
    hunk = "@@ -0,0 +1,200 @@\n" + "".join(f"+line {n} of the change\n" for n in range(200))
    text = shape("".join(f"diff --git a/f{n}.py b/f{n}.py\n{hunk}" for n in range(30)), "git diff")
    assert len(text) <= 30_000
    assert all(f"b/f{n}.py\n" in text for n in range(30))


def orders():
    items = [{"id": n, "state": "paid", "total": 10 + n % 7} for n in range(900)]
    items[137]["state"] = "chargeback"
    items[251]["reason"] = "lease expired"
    items[333]["total"] = 99_999
    return items


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"count": 900, "items": orders()}),
        json.dumps({"count": 900, "items": orders()}, indent=2),
        "HTTP/1.1 200 OK\n\n" + json.dumps(orders(), indent="\t"),
        "\n".join(map(json.dumps, orders())),
        "id,state,total,reason\n"
        + "\n".join(f"{o['id']},{o['state']},{o['total']},{o.get('reason', '')}" for o in orders()),
    ],
    ids=["minified", "pretty", "after headers", "lines", "csv"],
)
def test_data_shows_a_sample_its_count_and_the_items_that_differ(text):
    shown = shape(text + "\n", "curl -s localhost/orders")
    assert all(fact in shown for fact in ("paid", "chargeback", "lease expired", "99999", "900"))
    assert len(shown) < 1500


@pytest.mark.parametrize("command", ["gh api repos/a/b/pulls/1/comments", "./fetch"])
def test_comments_are_never_sampled(command):
    comments = [{"id": n, "body": f"Please rename item {n} before we merge."} for n in range(150)]
    shown = shape(json.dumps(comments) + "\n", command)
    assert all(comment["body"] in shown for comment in comments)


@pytest.mark.parametrize(
    "command", ["gh run list --json id,state,total", "curl -s x | jq '.items'", "tool --help"]
)
def test_chosen_fields_and_help_come_whole(command):
    text = json.dumps(orders()[:400]) + "\n"
    assert shape(text, command) == text


def test_the_reply_to_a_write_is_its_id_url_and_state():
    reply = {"id": 7, "user": {"bio": "x " * 400}, "state": "open", "body": "y " * 400}
    reply["html_url"] = "https://example.org/7"
    shown = shape(json.dumps(reply) + "\n", "gh api repos/a/b/issues -f title=Rounding")
    assert all(fact in shown for fact in ('"id": 7', '"state": "open"', "https://example.org/7"))
    assert len(shown) < 250


@pytest.mark.parametrize(
    "command",
    [
        "sed -n 1,60p notes.py; ./suite",
        "./suite; head -60 notes.py",
        "cat notes.py; echo '--- tests'; ./suite",
        "cat notes.py && ./suite",
    ],
)
def test_a_read_stays_exact_beside_a_test_run(project, command):
    notes = "".join(f"\tstep({n})  \n" for n in range(60))
    write(project, {"notes.py": notes, "suite": "seq -f 'ok %g - adds up' 400; echo '400 passed'"})
    (project / "suite").chmod(0o755)
    text = shell(command).stdout.decode()
    assert notes in text
    assert "400 passed" in text
    assert text.count("adds up") < 5
