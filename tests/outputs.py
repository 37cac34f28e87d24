"""Made-up output of many kinds, and ways to hold what is shown against it."""

import json
import random
import re
import shlex

from hypothesis import strategies as st

from shellwrap.config.settings import load
from shellwrap.engine.recall import page
from shellwrap.engine.stream import Stream
from shellwrap.request import Reader, Request

WORDS = [
    *("amber", "birch", "cedar", "dune", "ember", "fjord", "grove", "heath", "inlet", "juniper"),
    *("knoll", "lagoon", "marsh", "north", "oasis", "prairie", "quarry", "ridge", "summit"),
    *("tundra", "upland", "valley", "willow", "größe", "значение", "文件"),
]
MARKER = re.compile(r"\[cut (\d+)(?:-(\d+))?(?::.*)?\]")
SCATTERED = re.compile(r"\[cut parts of (\d+)-(\d+): .*\]")
INLINE = re.compile(r"\[cut(?: [^\]]*)?\]")
MORE = re.compile(rb"\[more: shellwrap recall (.*) \]\n\Z")


def phrase(rng, most=8):
    return " ".join(rng.choices(WORDS, k=rng.randint(1, most)))


def source(rng, count):
    """Lines that are all different, with the blanks that an editor must get right."""
    return [
        rng.choice(["", "\t", "    "]) + f"{phrase(rng, 4)} = {rng.getrandbits(40)}" + ending
        for ending in rng.choices(["", "", " ", "\t"], k=count)
    ]


def suite(rng, count):
    lines = [f"tests/test_{rng.choice(WORDS)}.py::test_{n} PASSED" for n in range(count)]
    for n in range(rng.choice([0, 1, 3, 40])):
        lines += [f"______ test_bad_{n} ______", "", f">       check({n})"]
        lines += [f"E       ValueError: {phrase(rng)}", "", f"tests/test_a.py:{n + 1}: ValueError"]
    return [*lines, f"===== 3 failed, {count} passed in 1.20s ====="]


def log(rng, count):
    odd = ["ERROR {}", "warning: {}", "{}", "src/a.c:4:2: error: {}", "", "{} " + "x1" * 3000]
    return [
        rng.choice(odd).format(phrase(rng)) if rng.random() < 0.04 else f"GET /item/{n} 200"
        for n in range(count)
    ]


def search(rng, count):
    paths = [f"{rng.choice(['src', 'node_modules/x'])}/{word}/{word}.py" for word in WORDS]
    hits = sorted((rng.choice(paths), n) for n in range(count))
    return [f"{path}:{n}:{phrase(rng)}" for path, n in hits]


def listing(rng, count):
    return sorted(f"./src/{'/'.join(rng.choices(WORDS[:9], k=2))}/f{n}.py" for n in range(count))


def document(rng, count):
    items = [{"id": n, "name": rng.choice(WORDS), "tags": []} for n in range(count // 4 + 1)]
    return json.dumps({"items": items}, indent=rng.choice([None, 2])).split("\n")


def diff(rng, count):
    lines = []
    for name in ("src/a.py", "yarn.lock", "src/b.py"):
        hunk = [rng.choice("+- ") + line for line in source(rng, count // 3)]
        old, new = (sum(line[0] != other for line in hunk) for other in "+-")
        lines += [f"diff --git a/{name} b/{name}", f"--- a/{name}", f"+++ b/{name}"]
        lines += [f"@@ -1,{old} +1,{new} @@", *hunk]
    return lines


def cheap(rng, count):
    """Text that costs few tokens for its size, so that a marker easily outweighs it."""
    return [rng.choice(["", " " * 80, "=" * 80, "ok", "-" * 64]) for _ in range(count)]


def numbers(rng, count):
    return [str(n) for n in range(count)]


def prose(rng, count):
    return [phrase(rng, 14) for _ in range(count)]


REPORTS = [("pytest -v", suite), *(("./job", make) for make in (log, cheap, numbers, prose))]
KINDS = [
    *REPORTS,
    ("grep -rn a .", search),
    ("find .", listing),
    ("curl -s localhost/items", document),
    ("git diff", diff),
    ("sed -n 1,9000p a.py", source),
    ("cat a.py; pytest -v", suite),
    ("./job | head -5000", log),
]


@st.composite
def runs(draw, kinds=KINDS, sizes=(12, 30, 60, 150, 400, 1500)):
    """A command, its output and its status."""
    command, make = draw(st.sampled_from(kinds))
    rng = random.Random(draw(st.integers(0, 10**6)))
    return command, joined(make(rng, draw(st.sampled_from(sizes)))), draw(st.sampled_from([0, 1]))


def joined(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def shown_for(command, data, status=0, reader=None, step=None, note="", **options):
    """What the reader gets of output that arrives `step` bytes at a time."""
    parts = []
    output = Stream(Request(command, load(), reader or Reader(), **options), parts.append)
    for at in range(0, len(data), step or len(data) or 1):
        output.feed(data[at : at + (step or len(data))])
    output.finish(status, note)
    return b"".join(parts)


def pages(run_id, cap=30_000, line_cap=None, **options):
    """Each page of a recall, following the command that the one before names."""
    while True:
        text = page(run_id, cap=cap, line_cap=line_cap, **options)
        yield text
        if not (more := MORE.search(text)):
            return
        words = shlex.split(more[1].decode())[1:]
        options = {name[2:]: value for name, value in zip(words[::2], words[1::2], strict=True)}
        options["offset"] = int(options.get("offset", 0))


def recalled(run_id, **options):
    """The text of all pages, with a line that spans pages put together again."""
    parts = []
    for text in pages(run_id, **options):
        more = MORE.search(text)
        body = text[: more.start()] if more else text
        parts.append(body[:-1] if more and b"--offset" in more[1] else body)
    return re.sub(rb"(?m)^\[lines \d+-\d+\]\n", b"", b"".join(parts))


def is_form_of(shown, line):
    """Whether a line is shown as it is, but for clips, padding and the length of rulers."""
    at = 0
    for piece in INLINE.split(shown):
        if (at := line.find(piece.strip(), at)) < 0:
            return False
    return bool(INLINE.search(shown)) or shown.split() == line.split()


def accounted(shown, data):
    """Walk shown lines and markers, which must add up to the output. Returns the numbers of the
    lines that are left out or clipped."""
    lines, hidden, number = data.decode().removesuffix("\n").split("\n"), [], 1
    scattered_to = 0
    for text in shown.decode().removesuffix("\n").split("\n"):
        if number <= scattered_to and not re.fullmatch(r"\[.*\]", text):
            while not is_form_of(text, lines[number - 1]):
                hidden.append(number)
                number += 1
            assert number <= scattered_to, text
        if marker := SCATTERED.fullmatch(text):
            assert int(marker[1]) >= number
            scattered_to = int(marker[2])
        elif marker := MARKER.fullmatch(text):
            assert int(marker[1]) == number or number <= scattered_to, text
            hidden += range(number, (number := int(marker[2] or marker[1]) + 1))
        elif number <= len(lines) and is_form_of(text, lines[number - 1]):
            hidden += [number] if INLINE.search(text) else []
            number += 1
        else:
            assert text.startswith("[") and text.endswith("]"), (number, text)
    assert number == len(lines) + 1
    return hidden
