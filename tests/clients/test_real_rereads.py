"""Claude Code's own Read results are folded through the hook."""

import os
import re
from pathlib import Path

from clients.drive import drive
from clients.helpers import init, need, read, say, shell, tool, write

LINES = [f"def handler_{n}(request, response):  # route {n * n}" for n in range(1, 91)]


def numbered(result):
    return {int(n): text for n, text in re.findall(r"(?m)^ *(\d+)[\t→](.+)$", result)}


def test_a_repeated_read_is_folded_with_true_line_numbers_and_edits_still_work():
    need("claude")
    init("claude")
    write("app.py", "\n".join(LINES) + "\n")
    edit = {"file_path": os.path.abspath("app.py"), "old_string": "r_40(", "new_string": "r_x("}
    task = {"description": "look", "prompt": "Read.", "subagent_type": "general-purpose"}
    steps = {
        "first": read("claude", "app.py"),
        "part": read("claude", "app.py", 60),
        "edit": tool("Edit", edit),
        "edited": read("claude", "app.py"),
        "again": read("claude", "app.py", 90),
        "by shell": shell("claude", "cat app.py"),
        "start": tool("Agent", task | {"run_in_background": False}),
        "subagent": read("claude", "app.py"),
        "end": say(),
        "fill": shell("claude", "true") | {"tokens": 990_000},
        "compacted": read("claude", "app.py", 80),
    }
    got = {name: step.get("result", "") for name, step in drive("claude", steps).items()}
    now = dict(enumerate(Path("app.py").read_text().splitlines(), 1))
    assert "handler_x" in now[40] and list(numbered(got["first"]).values()) == LINES
    assert "[cut 1-60: as shown before by `Read app.py`" in got["part"]
    edited = numbered(got["edited"])
    assert edited.pop(37).startswith("[cut 1-37") and edited.pop(43).startswith("[cut 43-90")
    assert edited == {n: now[n] for n in range(38, 43)}
    assert "as shown before" in got["again"] and "as shown before" in got["by shell"]
    assert numbered(got["subagent"]) == now and len(numbered(got["compacted"])) == 80


def test_a_file_just_over_the_size_cap_comes_whole_and_masked_and_a_larger_one_as_an_outline():
    need("claude")
    init("claude")
    secret = "Zx81kQp0Lm3Vt7Yw9Rb2"
    lines = [f"def handler_{n:03}(request, response): return {n:05}" for n in range(700)]
    write(".env", f"API_KEY={secret}\n")
    write("near.py", "\n".join([*lines[:570], f"KEY = '{secret}'\n"]))
    write("over.py", "\n".join(lines))
    got = drive("claude", {name: read("claude", f"{name}.py") for name in ("near", "over")})
    *start, last = numbered(got["near"]["result"]).values()
    assert os.path.getsize("near.py") > 27_000 and start == lines[:570]
    assert last.startswith("KEY = '[masked: API_KEY")
    assert "Too large to read whole" in got["over"]["result"]
