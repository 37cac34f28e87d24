import json
import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import check

from shellwrap import ShellwrapError
from shellwrap.engine.reading.read import read
from shellwrap.formats.outline import outline as outlines
from shellwrap.formats.outline.outline import GRAMMAR_OF
from shellwrap.request import Reader

BIG = "".join(f"def step_{n}(a):\n" + "    a += 1  # and so on\n" * 20 for n in range(70))

SOURCES = {
    "a.py": ("X = 1\nclass A:\n  @b\n  def c(self):\n    y = 2\n", [1, 2, 4]),
    "a.js": (
        "const a = () => {\n let b = 1\n}\nit('c', () => {\n})\nclass D {\n e() {}\n}",
        [1, 4, 6, 7],
    ),
    "a.ts": ("interface A {\n b: 1\n}\nexport type C = 1\nexport function d<T>() {}\n", [1, 4, 5]),
    "a.go": ("package a\ntype B struct{}\nfunc (b B) C() {\n var d = 1\n}\n", [2, 3]),
    "a.rs": ("struct A;\nimpl A {\n fn b() {\n  let c = 1;\n }\n}\n", [1, 2, 3]),
    "A.java": ("class A {\n @B\n void c() {\n  int d = 1;\n }\n}\n", [1, 3]),
    "a.c": ("struct a { int b; };\nstatic int *\nc(void) {\n struct a d;\n}\n", [1, 3]),
    "a.cpp": (
        "namespace a {\nclass B {\n void c() {}\n};\nint B::d() { return 1; }\n}",
        [1, 2, 3, 5],
    ),
    "a.rb": ("module A\n def self.b\n  c = 1\n end\nend\n", [1, 2]),
    "script": ("#!/bin/sh\na() {\n b=1\n}\n", [2]),
    "a.cs": ("class A\n{\n  void B()\n  {\n    if (c)\n      d();\n  }\n}\n", [1, 3]),
    "a.MD": ("---\nt: 1\n---\n# A\n```\n# not\n```\nB\n---\ntext\n### C\n", [4, 8, 11]),
    "a.yaml": ("a: 1\nb:\n- c: 1\n  d:\n    e: 2\nf: 3\n", [1, 2, 4, 6]),
    "a.toml": ("a = 1\n[b]\nc = 2\n[[d]]\n", [2, 4]),
    "a.json": ('{\n"a": [\n{"b": 1},\n{"b": 2,\n"c": 3}]}', [2, 3, 3, 5]),
}


def outline(name, data, cap=30_000, **options):
    return outlines.outline(name, data, cap, **options)


def numbers(text):
    return [int(number) for number in re.findall(rb"(?m)^ *(\d+)", text)]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize("name", SOURCES)
def test_each_landmark_has_its_line(name, saved):
    text, lines = SOURCES[name]
    assert numbers(outline(name, saved(text).encode())) == lines


SIGNATURES = {
    "a.py": (
        "async def get(\n  url: str,  # where\n  tries: int = 3,\n) -> Reply:\n  # why\n  go()\n",
        "async def get(url: str, tries: int = 3) -> Reply",
    ),
    "a.ts": (
        "export const get = async (\n  url: string,\n): Promise<Reply> => {\n  go()\n}\n",
        "export const get = async (url: string): Promise<Reply> =>",
    ),
    "a.go": ("package a\nfunc Get(\n\turl string,\n) error {\n}\n", "func Get(url string) error"),
    "a.rs": (
        "fn get<T>(\n  t: T,\n) -> u8\nwhere T: Ord {\n}\n",
        "fn get<T>(t: T) -> u8 where T: Ord",
    ),
    "a.c": ("static int *\nget(int a,\n    int b)\n{\n}\n", "static int * get(int a, int b)"),
    "a.h": ("int get(int a,\n    int b);\n", "int get(int a, int b)"),
    "A.java": (
        "class A {\n @B\n int get(int a,\n   int b) throws C {\n }\n}\n",
        "int get(int a, int b) throws C",
    ),
    "a.rb": ("def get(url,\n  tries: 3)\nend\n", "def get(url, tries: 3)"),
    "a.kt": (
        "fun get(\n    url: String,\n): Reply {\n    go()\n}\n",
        "fun get(url: String): Reply",
    ),
    "b.py": (f"def get({'argument, ' * 30}last): pass\n", f"def get({'argument, ' * 30}last)"),
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_signature_comes_whole_on_one_line(name):
    source, signature = SIGNATURES[name]
    assert f" {signature}\n" in outline(name, source.encode()).decode()


@pytest.mark.parametrize("name", [name for name in SOURCES if name.partition(".")[2] in GRAMMAR_OF])
def test_source_too_long_to_parse_gives_the_same_landmarks(name):
    text, lines = SOURCES[name]
    assert numbers(outline(name, (text + "\n" * outlines.MAX_PARSED).encode())) == lines


def test_keys_past_the_limit_are_counted():
    wide = {"packages": {f"p{n}": {"v": n} for n in range(5000)}, "last": 1}
    shown = outline("a.json", json.dumps(wide).encode())
    assert b'"packages": {5,000 keys}' in shown
    assert b"[4,960 more keys]" in shown
    assert b'"last": 1' in shown


@pytest.mark.parametrize("command", ["cat near.py", "cat near.py; echo end"])
def test_a_file_a_little_over_the_cap_comes_whole(work, command):
    text = BIG[: 27 * 1024]
    work.write("near.py", text)
    assert work.run(command)[1].startswith(text)
    assert read("near.py", work.request()).text == text


def test_hints_name_the_program_as_the_reader_must_type_it(work):
    work.write("big.py", BIG)
    reader = Reader()
    reader.program = "/opt/bin/shellwrap"
    for target in ("big.py", "big.py:1-"):
        assert "/opt/bin/shellwrap read big.py:" in read(target, work.request(reader=reader)).text


def test_data_is_described():
    items = [{"id": n, "tags": ["x"]} for n in range(900)]
    assert b'[900 like] {2 keys}\n  1 "id": 0' in outline(
        "a.json", json.dumps({"a": items}).encode()
    )
    table = outline("a.csv", b"id;note\n" + b'1;"a;b"\n' * 500)
    assert b"501 rows with the first, up to 2 columns" in table
    assert b"\n1 id;note\n" in table
    assert outline("a.png", b"\x89PNG\0" * 1024) == b"[a.png: binary, image/png, 5 KB]\n"
    assert outline("a.log", b"started\n  at once\n") is None


@pytest.mark.parametrize(("count", "cap"), [(300, 30_000), (9_000, 30_000), (300, 1_000)])
def test_an_outline_fits_the_cap_and_counts_what_it_omits(count, cap):
    text = "".join(f"def step_{n}(first, second):\n    return first\n" for n in range(count))
    shown = outline("a.py", text.encode(), cap=cap)
    omitted = re.search(rb"([\d,]+) more entries", shown)
    assert len(shown) <= cap
    assert len(numbers(shown)) + (int(omitted[1].replace(b",", b"")) if omitted else 0) == count


@given(st.sampled_from([*SOURCES, "a.csv"]), st.text('ab1 \n\r{}[]():="#-,`\\é'))
def test_any_text_can_be_outlined(name, text):
    shown = outline(name, text.encode())
    assert shown is None or all(0 < n <= text.count("\n") + 1 for n in numbers(shown))


@pytest.mark.parametrize("command", ["cat big.py", "cd . && cat -n big.py 2>&1", "cat <big.py"])
def test_a_whole_read_of_a_large_file_gives_its_outline(work, command):
    work.write("big.py", BIG)
    status, text = work.run(command)
    assert status == 0
    assert "\n22-42 def step_1(a)\n" in text
    assert "shellwrap read big.py:A-B" in text


@pytest.mark.parametrize("chunk", [7, 4096, 1 << 20])
def test_in_a_longer_command_the_rest_still_runs(work, chunk):
    work.write("big.py", BIG)
    work.write("a.py", BIG[:1000])
    status, text = work.run("cat a.py big.py; echo done; exit 3", chunk)
    assert (status, text) == (3, BIG[:1000] + outline("big.py", BIG.encode()).decode() + "done\n")


@pytest.mark.parametrize(
    "command",
    [
        "cat big.py | cat",
        "sed -n 1,2000p big.py",
        "cat big.py >copy; wc -c <copy",
        "cat AGENTS.md",
        "cat big.log",
        "echo x >>big.py; head -c 9000 big.py; false && cat big.py",
    ],
)
def test_these_reads_are_exact(work, command):
    for name in ("big.py", "AGENTS.md", "big.log"):
        work.write(name, BIG)
    assert work.run(command)[1] == work.bash(command).stdout.decode()


def test_with_shaping_off_the_text_comes_but_the_policy_holds(work):
    work.write("big.py", BIG)
    work.write(".env", "A=1")
    assert work.run("cat big.py", full=True) == (0, BIG)
    assert work.run("cat .env", full=True)[0] == 126


def test_an_outline_is_masked(work):
    work.write(".env", "KEY=plum7431zebra")
    work.write("big.py", "KEY = 'plum7431zebra'\n" + BIG)
    assert "1 KEY = '[masked: KEY]'" in work.run("cat big.py")[1]
    assert "1 KEY = '[masked: KEY]'" in read("big.py", work.request()).text


@pytest.mark.parametrize("name", ["huge.py", "huge.json", "huge.log"])
def test_a_gigabyte_is_not_read_through(work, name):
    work.write(name, '{"a": 1}\n' * 2000 if "json" in name else BIG)
    os.truncate(name, 1024**3)
    for answer in (read(name, work.request()), check(work.request(f"cat {name}"))):
        assert len(answer.text) < 30_000
        assert "1 GB" in answer.text


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("a:b", b"one\t\r\n\xff two \nthree"),
        ("a:b:2", b"\xff two \n"),
        ("a:b:1-2", b"one\t\r\n\xff two \n"),
        ("a:b:3-", b"three"),
        ("a:b:3-99", b"three"),
    ],
)
def test_read_is_exact(work, target, expected):
    work.write("a:b", b"one\t\r\n\xff two \nthree")
    assert read(target, work.request()).data == expected


@pytest.mark.parametrize("reader", [Reader(cap=5000), Reader(line_cap=200)])
def test_following_the_next_ranges_gives_the_whole_file(work, reader):
    work.write("big.py", BIG)
    target, text = "big.py:1-", ""
    while target:
        page = read(target, work.request(reader=reader)).text
        assert len(page) <= reader.cap
        assert page.count("\n") <= (reader.line_cap or 5000)
        body, _, note = page.partition("[next range")
        text, target = text + body, note.partition("shellwrap read ")[2].rstrip(" ]\n")
    assert text == BIG


def test_a_huge_line_is_cut_and_marked(work):
    work.write("big", "0" * 2_000_000 + "\nend\n")
    text = read("big:1-2", work.request()).text
    assert len(text) <= 30_000
    assert "line 1 is cut" in text
    assert text.endswith("shellwrap read big:2-2 ]\n")


@pytest.mark.parametrize(
    ("target", "problem"),
    [
        ("gone:1-2", "no such file"),
        (".", "not a regular file"),
        ("pipe", "not a regular file"),
        ("a\0", "no such file"),
        ("a:5-2", "not a range"),
        ("a:0", "not a range"),
        ("a:x", "not a range"),
        ("a:9", "only 2 lines"),
    ],
)
def test_a_bad_target_is_explained(work, target, problem):
    work.write("a", "1\n2")
    os.mkfifo("pipe")
    with pytest.raises(ShellwrapError, match=problem):
        read(target, work.request())


def test_read_refuses_a_range_of_a_denied_file(work):
    work.write(".env", "HOST=inner\n")
    answer = read(".env:1", work.request())
    assert answer.exit_code == 126
    assert answer.text.endswith("\nHOST=[masked: HOST]\n")
