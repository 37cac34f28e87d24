"""Seeded inputs for the speed benchmark."""

import json
import random
import string
import subprocess
import sys
from pathlib import Path

MB = 1_000_000
RARE = [
    "ERROR [ledger] balance mismatch for account 88213: expected 40.00, found 38.50",
    "WARN [pool] certificate for db-2.internal expires in 3 days",
    "INFO [admin] feature flag dark-launch switched off by operator",
]
USUAL = [
    "INFO [http] GET /api/v2/orders/{n} 200 {ms}ms request={id:016x}",
    "INFO [http] POST /api/v2/carts/{n}/items 201 {ms}ms request={id:016x}",
    "DEBUG [cache] hit key=product:{n} ttl={ms}",
    "DEBUG [db] SELECT * FROM orders WHERE id = {n} took {ms}ms",
    "INFO [worker-{small}] finished job {id:x} in {ms}ms",
    "WARN [http] slow reply from 10.0.{small}.{ms} after {n}us",
]
TESTS = """\
import pytest


@pytest.mark.parametrize("quantity", range(330))
def test_total(quantity):
    total = {"net": quantity * 3, "currency": "EUR" if quantity % 90 else None}
    assert total["currency"].lower() == "eur"
"""
SETTINGS = """\
[output]
keep = ['MIGRATION']

[read]
deny = ["secrets/**"]
"""


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def source(functions: int) -> str:
    return "".join(
        f"def step_{n}(order):\n    return order.total * {n} + order.shipping\n\n\n"
        for n in range(functions)
    )


def project(folder: Path, files: int = 200) -> Path:
    """A repository with a secret, settings, and one changed file."""
    for n in range(files):
        write(folder / "src" / f"part{n // 20}" / f"module{n}.py", source(5))
    write(folder / ".env", "DEBUG=1\nAPI_KEY=q8Zr2Lw9Xk4Tn7Vb\nDB=postgres://app:n3Wq8rT2x@db/a\n")
    write(folder / ".shellwrap.toml", SETTINGS)
    write(folder / "test_cart.py", TESTS)
    git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *step], cwd=folder, check=True, capture_output=True)
    write(folder / "src/part0/module0.py", source(6))
    return folder


def failing_run(folder: Path) -> str:
    """What pytest prints for the project's tests, about 30 KB."""
    argv = [sys.executable, "-B", "-m", "pytest", "-v", "-p", "no:cacheprovider", "test_cart.py"]
    return subprocess.run(argv, cwd=folder, capture_output=True, text=True).stdout


def service_log(path: Path, size: int) -> Path:
    """Six kinds of line, with each of RARE once, evenly spaced."""
    pick, rare = random.Random(size), list(RARE)
    with path.open("w") as file:
        written = 0
        while written < size:
            bits = pick.getrandbits(64)
            line = pick.choice(USUAL).format(n=bits % 99991, ms=bits % 251, small=bits % 7, id=bits)
            if rare and written > size * (1 - len(rare) / (len(RARE) + 1)):
                line = rare.pop()
            minutes, milliseconds = divmod(written // 50, 60_000)
            clock = f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
            written += file.write(f"2026-03-14T{clock}Z {line}\n")
    return path


def json_lines(rows: list[dict]) -> str:
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def claude_transcript(path: Path, calls: int, failure: str) -> Path:
    """A session in which every tenth command is a failing test run."""
    rows = []
    for n in range(calls):
        command, text = (f"cat src/m{n}.py", source(n % 40)) if n % 10 else ("pytest -v", failure)
        use = {"type": "tool_use", "id": f"t{n}", "name": "Bash", "input": {"command": command}}
        usage = {"input_tokens": 9, "cache_read_input_tokens": 20_000 + n, "output_tokens": 80}
        result = {"type": "tool_result", "tool_use_id": f"t{n}", "content": text}
        common = {"timestamp": "2026-03-14T09:00:00Z", "cwd": str(path.parent)}
        reply = {"id": f"m{n}", "usage": usage, "content": [use]}
        rows.append({"type": "assistant", "message": reply, **common})
        rows.append({"type": "user", "message": {"content": [result]}, **common})
    return write(path, json_lines(rows))


def profiles(count: int) -> str:
    return "".join(
        f"[profiles.tool{n}]\nprograms = ['tool{n}']\ndetect = ['tool{n} version ']\n"
        f"keep = ['^release {n} ']\ndrop = ['^uploading {n} ', '^waiting for {n}$']\n"
        for n in range(count)
    )


def json_documents() -> dict[str, str]:
    rows = [{"id": n, "name": f"item {n}", "tags": ["a", "b"], "open": True} for n in range(60_000)]
    nested: object = 1
    for _ in range(17):
        nested = [nested, nested]
    return {
        "4 MB of JSON": json.dumps(rows),
        "1 MB of nested JSON": json.dumps({"a": [nested] * 2}),
    }


def with_dotenv_files(folder: Path, count: int) -> Path:
    pick = random.Random(count)
    for n in range(count):
        keys = (f"SERVICE_{k}_TOKEN={pick.getrandbits(128):032x}\n" for k in range(30))
        write(folder / f"services/part{n}/.env", "".join(keys))
    return folder


def instructions(sections: int) -> str:
    return "".join(
        f"## Step {n}\n\nPlease make sure to run the `check-{n}` task in order to test it.\n\n"
        for n in range(sections)
    )


# The command, its status, and a unit of its output: `{n}` counts, and each `{}` is a made-up word.
OUTPUTS = {
    "distinct failures": (
        "pytest",
        1,
        "____ test_{} ____\n\n>       assert {}\nE       KeyError: {} {}\n\n{}.py:{n}: KeyError\n",
    ),
    "lint findings": ("ruff check", 1, "src/{}.py:{n}:1: E501 {} {} {} {} {}\n"),
    "compiler errors": ("make", 2, "{}.c:{n}:3: error: {} {} {}\n  {n} | {} {};\n    |   ^~~\n"),
    "one stack": ("java Main", 1, "\tat com.{}.Main.{}(Main.java:{n})\n"),
    "search hits": ("grep -rn total .", 0, "src/{}/{}.py:{n}:{} {} total {} {}\n"),
    "a listing": ("find .", 0, "./src/{}/{}.js\n"),
    "a diff": ("git diff", 0, "diff --git a/{n} b/{n}\n@@ -1,2 +1,2 @@\n {} {}\n-{} {}\n+{} {}\n"),
    "JSON lines": ("./query", 0, '{{"id": {n}, "{}": "{} {}", "level": "info"}}\n'),
    "prose": ("./report", 0, "{} " * 13 + "{}.\n"),
    "deep indents": ("./dump", 1, " " * 120 + "{} {} {}\n"),
    "a redrawn display": ("./fetch", 0, "\x1b[2A\x1b[K{} {n}%\n\x1b[K{} {n}\n"),
}


def repeated(unit: str, lines: int) -> str:
    pick = random.Random(lines)
    words = ["".join(pick.choices(string.ascii_lowercase, k=3 + n % 7)) for n in range(5000)]
    return "".join(
        unit.format(*pick.choices(words, k=unit.count("{}")), n=n)
        for n in range(lines // unit.count("\n"))
    )
