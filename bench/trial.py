#!/usr/bin/env python3
"""Log a trial in which a model repairs projects, once through bash and once through shellwrap.

    bench/trial.py setup TASKS ARM SHELL [FOLDER...]  lay out an arm; FOLDERs go first on its PATH
    bench/trial.py run ARM TASK 'COMMAND'             the solver's only way to act
    bench/trial.py summary ARM...                     tasks solved, commands, recalls and tokens

TASKS has a folder for each task, and tasks.json. A task is a real project with planted bugs, as a
git repository of one commit, so that its history gives nothing away. tasks.json says how each is
judged: {"tinydb": {"command": "python -m pytest", "tests": ["tests"]}}. A task is solved when its
command passes and the files under `tests` are those of the first commit.

Each solver gets a fresh arm and the same brief: each task's command, and to fix the source without
changing the tests. With shellwrap it also gets `shellwrap rules`, and nothing else about it.

`run` applies about a client's cap of 30,000 characters, and appends a line of JSON to
ARM/log.jsonl: task, command, shown and exit. `summary` counts o200k tokens of what was shown,
and needs `bpe-openai`.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

CLIENT_CAP = 29_000  # characters
KEPT_END = 14_400  # characters, at each end of a longer output
TIMEOUT = 300  # seconds


def setup(tasks: Path, arm: Path, shell: str, folders: list[Path]) -> None:
    if not (program := shutil.which(shell)):
        sys.exit(f"{shell}: no such program")
    shutil.copytree(tasks, arm, symlinks=True)
    (arm / "home").mkdir()
    (arm / "bin").mkdir()
    (link := arm / "bin" / Path(program).name).symlink_to(Path(program).absolute())
    path = [str(folder.absolute()) for folder in [link.parent, *folders]]
    (arm / "arm.json").write_text(json.dumps({"shell": str(link.absolute()), "path": path}))


def execute(arm: Path, task: str, command: str, shell: list[str] | None = None) -> tuple[str, int]:
    """Through the arm's own shell, unless another is given."""
    layout = json.loads((arm / "arm.json").read_text())
    env = {
        "PATH": os.pathsep.join([*layout["path"], os.environ["PATH"]]),
        "HOME": str(arm.absolute() / "home"),
        "LANG": "C.UTF-8",
        "SHELLWRAP_SESSION": task,
    }
    with subprocess.Popen(
        [*(shell or [layout["shell"]]), "-c", command],
        cwd=arm / task,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as child:
        try:
            output = child.communicate(timeout=TIMEOUT)[0]
        except subprocess.TimeoutExpired as expired:
            os.killpg(child.pid, signal.SIGKILL)
            output = (expired.output or b"") + b"\n[timed out]\n"
    return output.decode(errors="replace"), child.returncode


def run(arm: Path, task: str, command: str) -> None:
    text, status = execute(arm, task, command)
    if len(text) > CLIENT_CAP:
        gap = f"\n... [{len(text) - 2 * KEPT_END} characters truncated] ...\n"
        text = text[:KEPT_END] + gap + text[-KEPT_END:]
    with open(arm / "log.jsonl", "a") as log:
        print(
            json.dumps({"task": task, "command": command, "shown": text, "exit": status}), file=log
        )
    sys.stdout.write(text + (f"\nExit code {status}\n" if status else ""))


def is_solved(arm: Path, task: str, command: str, tests: list[str]) -> bool:
    git = ["git", "-C", str(arm / task)]
    first = subprocess.check_output([*git, "rev-list", "--max-parents=0", "HEAD"], text=True)
    changed = subprocess.check_output([*git, "diff", "--name-only", first.strip(), "--", *tests])
    return not changed and not execute(arm, task, command, ["bash", "-o", "pipefail"])[1]


def summary(arms: list[Path]) -> None:
    from measures import tokens

    for arm in arms:
        log = arm / "log.jsonl"
        calls = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
        total = Counter[str]()
        for task, judged in json.loads((arm / "tasks.json").read_text()).items():
            own = [call for call in calls if call["task"] == task]
            figures = {
                "solved": int(is_solved(arm, task, judged["command"], judged["tests"])),
                "commands": len(own),
                "recalls": sum("shellwrap recall" in call["command"] for call in own),
                "tokens": sum(tokens(call["shown"]) for call in own),
            }
            total.update(figures)
            print(arm.name, task, *(f"{key}={count}" for key, count in figures.items()))
        print(arm.name, "total", *(f"{key}={count}" for key, count in total.items()))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    verbs = parser.add_subparsers(required=True)
    paths = {"tasks": None, "arm": None, "arms": "+", "folders": "*"}  # how many of each
    for verb, names in {
        setup: "tasks arm shell folders",
        run: "arm task command",
        summary: "arms",
    }.items():
        inner = verbs.add_parser(verb.__name__)
        inner.set_defaults(verb=verb)
        for name in names.split():
            inner.add_argument(name, type=Path if name in paths else str, nargs=paths.get(name))
    args = vars(parser.parse_args())
    try:
        args.pop("verb")(**args)
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
