import pytest
from hypothesis import given
from hypothesis import strategies as st

from shellwrap.formats.html import text_lines


def texts(page):
    return text_lines(page.split("\n"))


def test_a_page_gives_its_text_line_for_line():
    page = """HTTP/1.1 502 Bad Gateway
Link: <https://shop.example.test/>
<!DOCTYPE html>
<html><head><title>Bad gateway</title>
<style>
h1 > b { color: red }
</style><script>if (a < b) say("<p>no</p>")</script>
</head><body><svg><text>logo</text></svg><!-- generated -->
<h1
  class="big">Up<b>stream</b> &lt;orders&gt; didn&#39;t&#10;answer</h1>
<table><tr><td>tries</td><td>3</td></tr></table>
</body></html>
List<String>  stays"""
    assert texts(page) == [
        *("HTTP/1.1 502 Bad Gateway", "Link: <https://shop.example.test/>", None, "Bad gateway"),
        *(None, None, None, None, None, "Upstream <orders> didn't answer", "tries 3", None),
        "List<String>  stays",
    ]


@pytest.mark.parametrize(
    ("opening", "closing"), [("<pre>", "</pre>"), ("<textarea>", "</textarea>"), ("<!--", "-->")]
)
def test_a_traceback_keeps_its_lines(opening, closing):
    trace = ["Traceback (most recent call last):", '  File "app.py", line 8', "KeyError: 'id'"]
    assert text_lines(["<html>", opening, *trace, closing, "</html>"])[2:5] == trace


def test_a_page_as_windows_saves_it_gives_the_same_text():
    page = "<!doctype html>\n<p>one</p>\n<pre> two\n</pre></html>"
    assert texts("\ufeff" + page.upper().replace("\n", "\r\n")) == [None, "ONE", " TWO", None]


@pytest.mark.parametrize("text", ["<div>a part</div>", "a.html:1:<html>", "<htmlish>", "<svg/>"])
def test_other_markup_is_no_page(text):
    assert texts(text) is None


def test_markup_that_never_closes_hides_nothing():
    assert texts("<html>\n<!-- cut short\n2 tests failed")[-1] == "2 tests failed"


PIECES = ["<", ">", "<![x", "<!--", "-->", "<pre>", "<style>", "</style>", "&#10;", "&", "\n", "a"]


@given(st.lists(st.sampled_from([*PIECES, "</html>", "<html>", "\r", '<a b="'])))
def test_any_page_keeps_its_number_of_lines(pieces):
    lines = "".join(["<html>", *pieces]).split("\n")
    found = text_lines(lines)
    assert len(found) == len(lines)
    assert not any("\n" in text for text in found if text)
