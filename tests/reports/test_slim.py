import os
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import call

from shellwrap.reports.slim import markdown, patch
from shellwrap.tokens import estimate

WORDY = "Please make sure to run the tests in order to catch a regression.\n"
SPANS = [
    *("`the  a file`", "``a ` the b``", "src/the/a.py", "./a", "https://example.com/the/a?an=the"),
    *("[the a guide](a/the.md 'the title')", "<https://example.com/the>", "3.14", "1,000", "v1.2"),
    *('"please read the  file"', "“the a. The b”", "'in order to be the one'", "@docs/the.md"),
    *("<code>the a</code>", "$the a$", "--the-flag", "THE_NAME"),
]
GUARDED = [
    "Please do not touch the  lockfile.",
    "Note that the build fails if the cache is cold.",
    "Never edit a file, e.g. The Makefile, in order to pass the check.",
    "Don’t skip the hooks.",
    "Please run the linter\nunless the change is a typo.",
    "When the tests pass, please open a pull request.",
    "_Only_ use the staging database.",
]
BLOCKS = [
    "```sh\nplease  run the tests   \n\n\n<!-- a comment -->\n```",
    "~~~\nthe  a\n~~~",
    "> Please read  the manual\n> in order to learn.",
    "<details>\n<summary>Please see the list</summary>\n</details>",
    "<!-- BEGIN:rules -->\n\nPlease run the tests.\n\n\n<!-- END:rules -->",
    "<!-- Never edit the table below -->",
    "Vamos a usar la herramienta para ir a casa.",
    "Il faut  lire the manual, il y a un guide.",
    "Bitte an alle  Tests denken.",
    "请先运行 the tests 然后提交。",
]
words = st.sampled_from(
    ["the", "a", "an", "please", "in order to", "really", "tests", "and", " ", "**big**", "code"]
)
filler = st.lists(words, max_size=4).map(" ".join)
sentence = st.one_of(
    st.sampled_from([*GUARDED, WORDY.strip(), "The tests and the docs live in the same folder."]),
    st.tuples(
        st.sampled_from(["Please", "The", "Use"]), filler, st.sampled_from(SPANS), filler
    ).map(lambda parts: " ".join(parts) + " here."),
)
paragraph = st.lists(sentence, min_size=1, max_size=3).map(" ".join)
block = st.one_of(
    paragraph,
    st.tuples(st.sampled_from(["- ", "1. ", "*   ", "  - ", "## ", "    "]), paragraph).map(
        "".join
    ),
    st.sampled_from(
        [*BLOCKS, "<!-- tidy the list -->", "| a   | `b  |` |\n|-----|---:|\n| 1 |  2 |"]
    ),
)
gaps = st.sampled_from(["\n\n", "\n\n\n\n", "  \n \n"])
documents = st.lists(st.tuples(block, gaps).map("".join), max_size=8).map("".join)
marks = st.sampled_from(
    [
        *"\n\n\n\r-*#>`|[]()\"' \t\x0c\u2028",
        "<!--",
        "-->",
        "```",
        "the ",
        "Please ",
        "1. ",
        "x",
        "---",
    ]
)
levels = st.booleans()


def slim(text, terse=False):
    return "".join(new for _, new in markdown.edits(text, terse))


@given(documents, levels)
@settings(max_examples=120)
def test_what_must_stay_exact_does(text, terse):
    result = slim(text, terse)
    for exact in (*GUARDED, *BLOCKS):
        assert result.count(exact) == text.count(exact)
    for span in SPANS:
        assert (span in result) == (span in text)


def structure(text):
    """All but paragraphs and comments, with the code and the links."""
    found = []
    for token in MarkdownIt().enable("table").parse(text):
        if token.type in ("fence", "code_block"):
            found.append(token.content)
        elif token.type not in ("inline", "html_block", "paragraph_open", "paragraph_close"):
            found.append(token.type)
    return found


@given(st.one_of(documents, st.lists(marks, max_size=30).map("".join)), levels)
@settings(max_examples=200)
def test_it_only_deletes_and_the_structure_stays(text, terse):
    result = slim(text, terse)
    remaining = iter(text.lower())
    assert all(letter in remaining for letter in result.lower())
    assert structure(result) == structure(text)


@given(
    documents,
    levels,
    st.sampled_from(["", "---\nname:  please the a\n\n\n---\n", "+++\n\n\n+++\n"]),
)
def test_a_bom_crlf_and_front_matter_stay_and_change_nothing(text, terse, front):
    plain = slim(front + text, terse)
    assert plain.startswith(front)
    saved = "\ufeff" + (front + text).replace("\n", "\r\n")
    assert slim(saved, terse) == "\ufeff" + plain.replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("text", "safe", "terse"),
    [
        (WORDY, "Run the tests to catch a regression.\n", "Run tests to catch regression.\n"),
        ("- Note that npm is the tool.", "- npm is the tool.", "- npm is tool."),
        ("# The  end \n\n\n<!-- old\nidea -->\n\nBye\n\n", "# The  end\n\nBye\n", None),
        ("| a    | b |\n|------|:-----:|\n", "| a | b |\n|---|:---:|\n", None),
        ("The tests pass. The my_app tests pass.", None, "Tests pass. my_app tests pass."),
        ("- x\n\n<!-- -->\n\n- y\n", None, None),
        ("Plan A and option a or b run twice a day, a few at a time.", None, None),
        ("$$\nthe  x = a y\n$$\n", None, None),
        ("**Never do this:**\n\n- Please edit the  lockfile.\n", None, None),
        ("Follow these steps in order to get it right.", None, None),
    ],
)
def test_each_level(text, safe, terse):
    assert slim(text) == (safe or text)
    assert slim(text, terse=True) == (terse or safe or text)


def test_a_repeat_goes_unless_it_is_all_that_a_heading_says_or_leads_in():
    said = "Our tests and docs live in one folder.\n\n"
    assert slim(f"# A\n\n{said}# B\n\nMore.\n\n{said}").count("Our") == 1
    assert slim(f"# A\n\n{said}# B\n\n{said}").count("Our") == 2
    assert slim(f"{said}{said}- a list\n").count("Our") == 2
    local = "Run the linter for this package.\n\nMore.\n\n"
    assert slim(f"# A\n\n{local}# B\n\n{local}").count("linter") == 2


@given(st.one_of(documents, st.lists(marks, max_size=30).map("".join)), st.booleans())
@settings(max_examples=60)
def test_patch_makes_the_shorter_text_of_any_diff(text, has_bom):
    text = "\ufeff" * has_bom + text
    Path("old").write_bytes(text.encode())
    if (shorter := slim(text, terse=True)) != text:
        diff = patch.unified("old", markdown.edits(text, terse=True)).encode()
        subprocess.run(["patch", "--binary", "-sF0", "old"], input=diff, check=True)
    assert Path("old").read_bytes() == shorter.encode()


def test_it_prints_a_patch_and_writes_only_when_told():
    original = b"\xef\xbb\xbf# Rules\r\n\r\n" + WORDY.strip().encode()
    Path("AGENTS.md").write_bytes(original)
    Path("AGENTS.md").chmod(0o640)
    os.symlink("AGENTS.md", "CLAUDE.md")
    shown = call("shellwrap", "slim", "CLAUDE.md").stdout
    assert Path("AGENTS.md").read_bytes() == original
    subprocess.run(["patch", "--binary", "-o", "patched", "AGENTS.md"], input=shown, check=True)
    assert call("shellwrap", "slim", "CLAUDE.md", "--write").returncode == 0
    written = Path("AGENTS.md").read_bytes()
    assert written == Path("patched").read_bytes() != original
    assert int(re.search(rb"about (\d+) of", shown)[1]) == estimate(original) - estimate(written)
    assert Path("CLAUDE.md").is_symlink() and Path("AGENTS.md").stat().st_mode & 0o777 == 0o640
    assert b"nothing to save" in call("shellwrap", "slim", "AGENTS.md").stdout


@pytest.mark.parametrize(
    ("name", "data", "status", "cause"),
    [
        ("gone.md", None, 125, b"no such file"),
        ("wide.md", WORDY.encode("utf-16"), 125, b"not UTF-8"),
        ("huge.md", b"x" * 2_000_000, 125, b"over 1 MB"),
        ("code.py", WORDY.encode(), 125, b"Markdown"),
        (".env", b"KEY=hunter2hunter2\n\n\n\nB=1\n", 126, b".env"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_it_cannot_take_is_named_and_left_alone(name, data, status, cause):
    if data:
        Path(name).write_bytes(data)
    done = call("shellwrap", "slim", name, "--write")
    assert done.returncode == status and cause in done.stdout and b"hunter2" not in done.stdout
    assert not data or Path(name).read_bytes() == data
