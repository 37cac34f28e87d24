#!/usr/bin/env python3
"""Measure what the read policy harms, and what it costs.

    bench/masking.py harm [--code DIR]... [--sessions FILE] [--logs FILE] [--commands DIR]...
    bench/masking.py cost

`harm` makes a project for each dotenv file of dotenvs.toml, under its environment. It masks each
text file of the codebases as a read, and each recorded output as that of its command, in the
formats of score.py. It prints every line that a project's own secrets alter, and every command
that is refused, for you to judge. Lines with a token in a known format are counted by format, and
printed with --all. No command is run, but for the plain filters that the policy tries on a text.

`cost` masks a log without secrets under many dotenv files, and logs with a match on every line.
"""

import argparse
import gzip
import json
import os
import random
import re
import resource
import string
import subprocess
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path

from shellwrap.config.settings import load
from shellwrap.policy import check, probes, revisions
from shellwrap.policy.guard import masker_for
from shellwrap.policy.masker import Masker
from shellwrap.policy.rules import Rules
from shellwrap.policy.survey import Survey

SETTINGS = tomllib.loads(Path(__file__).with_name("dotenvs.toml").read_text())
LETTERS = string.ascii_letters + string.digits
ALPHABETS = {"hex": "0123456789abcdef", "text": LETTERS, "b64": LETTERS + "+/"}
RANDOM = random.Random(1)


def filled(text):
    def draw(found):
        return "".join(RANDOM.choices(ALPHABETS[found[1]], k=int(found[2])))

    return re.sub(r"\{(hex|text|b64)(\d+)\}", draw, text)


def rows(path):
    with gzip.open(path) as file:
        return [json.loads(line) for line in file]


def recordings(options):
    """Each command with its output."""
    found = [("./job", row["text"]) for row in rows(options.logs)] if options.logs else []
    for row in rows(options.sessions) if options.sessions else ():
        found += [(step["command"], step["output"]) for step in row["steps"]]
    for case in (case for folder in options.commands for case in folder.glob("*/case.json")):
        output = case.with_name("pipe.out").read_text(errors="replace")
        found.append((json.loads(case.read_text())["command"], output))
    return [(command, output.encode(errors="replace")) for command, output in found]


def texts(folder):
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [data for path in paths if b"\0" not in (data := path.read_bytes())]


def altered(data, masked):
    if masked == data:
        return {}
    pairs = zip(data.split(b"\n"), masked.split(b"\n"), strict=True)
    return {number: new for number, (old, new) in enumerate(pairs) if old != new}


def around_mask(line):
    at = line.find(b"[masked")
    return line[max(at - 70, 0) : at + 70].decode(errors="replace").strip()


def compare(name, items, projects, show_all):
    """`items` are pairs of a command, or None for a file's read, and a text."""
    bare = Masker()
    known = [altered(data, bare.mask(data)) for _, data in items]
    masks = [line for lines in known for line in lines.values()]
    formats = Counter(re.search(rb"\[masked: (.*?)\]", line)[1].decode() for line in masks)
    harmed = []
    for project in projects:
        config = load(project)
        of_read = masker_for(config, project, path="source.txt")
        for (command, data), expected in zip(items, known, strict=True):
            masker = masker_for(config, project, command=command) if command else of_read
            lines = altered(data, masker.mask(data))
            harmed += [line for number, line in lines.items() if number not in expected]
    total = sum(data.count(b"\n") for _, data in items)
    print(f"{name}: {total:,} lines, {len(harmed)} altered by a project's secrets; {dict(formats)}")
    for line in dict.fromkeys(map(around_mask, harmed + masks * show_all)):
        print("   ", line, flush=True)


def judge_commands(commands, project):
    probes.listed = probes.matched = lambda *_: None  # recorded commands must not list files
    revisions.versions_shown = revisions.uncommitted = lambda *_: []
    config, parsed, refused = load(project), 0, []
    for command in commands:
        survey = Survey(command, Rules(config, project))
        parsed += check.needs_parsing(survey) or check.may_sweep(survey)
        if check.check(survey, is_due=True) or check.prepare(survey):
            refused.append(command)
    print(f"commands: {len(commands):,}, {parsed} parsed first, {len(refused)} refused")
    for command in refused:
        print("   ", command[:300].replace("\n", "\\n"))


def harm(options, scratch):
    os.environ.update(line.split("=", 1) for line in filled(SETTINGS["environment"]).split())
    projects = []
    for name, text in SETTINGS["files"].items():
        (scratch / name / ".git").mkdir(parents=True)
        (scratch / name / ".env").write_text(filled(text))
        projects.append(str(scratch / name))
    for folder in options.code:
        compare(folder.name, [(None, data) for data in texts(folder)], projects, options.all)
    if recorded := recordings(options):
        judge_commands([command for command, _ in recorded], projects[0])
        compare("outputs", recorded, projects, options.all)


def cpu_of_echo(project):
    def once():
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(["shellwrap", "-c", "echo hi"], cwd=project, input=b"", capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    return sorted(once() for _ in range(21))[10]


def speed_of(project, word, size):
    """In MB of a log for each second of CPU time."""
    line = "2024-05-{hex2} INFO worker-{hex1} GET /api/items/{hex12} 200 %s in {hex2} ms\n"
    block = "".join(filled(line) % word for _ in range(800)).encode()
    masker, started = masker_for(load(str(project)), str(project)), time.process_time()
    for _ in range(size // len(block)):
        masker.feed(block)
    return f"{size / 1e6 / (time.process_time() - started):.0f} MB/s"


def cost(scratch):
    for count in (1, 10, 200):
        project = scratch / f"with{count}"
        for n in range(count):
            (project / f"pkg{n}").mkdir(parents=True)
            lines = (filled(f"API_{k}_SECRET={{text32}}\n") for k in range(30))
            (project / f"pkg{n}/.env").write_text("".join(lines))
        speed = speed_of(project, "user@example.com", 100_000_000)
        print(f"{count} dotenv files: echo hi {cpu_of_echo(project) * 1e3:.0f} ms, {speed}")
    key, project = filled("{text32}"), scratch / "with1"
    (project / ".env").write_text(f"API_KEY={key}\nDB_PASS=bookstore\n")
    for word in (key, key[:20], "DB_PASS=bookstore", "bookstore", filled("ghp_{text36}")):
        print(f"{word} on every line: {speed_of(project, word, 10_000_000)}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["harm", "cost"])
    for name in ("--code", "--commands"):
        parser.add_argument(name, type=Path, action="append", default=[])
    for name in ("--sessions", "--logs"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--all", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, path = Path(folder).resolve(), os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(scratch / "home"), SHELL="/bin/bash")
        harm(options, scratch) if options.what == "harm" else cost(scratch)


if __name__ == "__main__":
    main()
