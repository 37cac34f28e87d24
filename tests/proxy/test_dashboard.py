"""The dashboard, in Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from proxy.helpers import Chat, build_log
from waiting import PATIENCE, need

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
HOSTILE = "<img/src=x>"


@pytest.fixture
def page():
    need("chromium")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=QUIET,
            env=os.environ | {"TMPDIR": "/tmp"},  # its socket's path must be short
        )
        yield browser.new_page()
        browser.close()


def test_it_follows_the_calls_live_and_shows_foreign_text_as_text(provider, proxy, page):
    usage = {"input_tokens": 100, "cache_read_input_tokens": 9000, "output_tokens": 50}
    usage |= {"cache_creation_input_tokens": 900}
    provider.reply = lambda handler, _: handler.send({"usage": usage})
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.goto(f"{proxy.url}/dashboard")
    expect(page.locator("h1")).to_contain_text("No model call")

    chat = Chat("one").ran(build_log())
    chat.send(proxy)
    chat.ran("row 7", "shellwrap recall 1").send(proxy)
    Chat("two").send(proxy, model=HOSTILE)
    expect(page.locator("h1")).to_contain_text("3 calls")
    cells = ["claude one", "2", "10.0k", "90.0%", "200", "1.8k", "18.0k", "100", "", "0", "1", "%"]
    expect(page.locator("tr", has_text="claude one").locator("td")).to_contain_text(cells)
    chart = page.locator(".chart", has_text="claude one")
    expect(chart.locator(".columns div")).to_have_count(2)
    expect(chart.locator(".columns div").first.locator(".saved")).to_be_visible()
    expect(page.locator(".chart", has_text="claude two")).to_contain_text(HOSTILE)
    expect(page.locator("img")).to_have_count(0)

    page.set_viewport_size({"width": 380, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
    assert not problems
    assert {seen.path for seen in provider.seen} == {"/v1/messages"}
