"""Put the installed `shellwrap` under load and faults, and compare it with bash.

    python bench/stress.py [--short] [--seed N]

Prints one line for each trial, and exits with 1 if any found a problem.
"""

import argparse
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from shellwrap.runner import processes

AT_ONCE = 32
PATIENCE = 120  # seconds after which a command counts as hung
FOOTER = re.compile(rb"shellwrap recall (\w+)")
PRIVATE_MOUNTS = ("env", "unshare", "--map-root-user", "--mount")
HOLD_DISK = 'mount -t tmpfs -o size=32m none "$0" && echo mounted && read -r _'
STEPS = [
    "seq -f '{tag} row %g' {n}",
    "seq -f '{tag} error: case %g failed' {n} >&2",
    "seq -f '{tag} %g' {n} | sort -r | tail -{small}",
    "for i in $(seq {small}); do echo {tag} out $i; echo {tag} err $i >&2; done",
    "x=$(seq {n}); echo {tag} ${{#x}}",
    "cat <<E\n{tag} $((6 * {n}))\nE",
    "(sleep 0.0{small}; echo {tag} child) & wait",
    "cat <(echo {tag} substituted)",
    "ls -d /; printf '{tag} %0{n}d\\n' 1",
    "wc -c",
]
ENDINGS = ["", "; exit {status}", "; false", "; kill -TERM $$", "; exec true"]


class Bench:
    def __init__(self, root: Path, seed: int) -> None:
        self.root = root
        self.random = random.Random(seed)
        self.store = root / "store"
        self.env = {"PATH": os.environ["PATH"], "SHELLWRAP_HOME": str(self.store)}
        self.env |= {"HOME": str(root), "TMPDIR": str(root), "SHELLWRAP_SHELL": "bash"}
        self.count = 0

    def command(self) -> str:
        """Every line that it prints holds a tag of its own, so a mix-up shows."""
        self.count += 1
        pick = self.random
        steps = [*pick.choices(STEPS, k=pick.randint(1, 3)), "echo {tag} last words"]
        return ("\n".join(steps) + pick.choice(ENDINGS)).format(
            tag=f"t{self.count}",
            n=pick.choice([1, 30, 400, 2500]),
            small=pick.randint(1, 9),
            status=pick.randint(0, 255),
        )

    def start(self, *argv: str, **options) -> subprocess.Popen:
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        defaults = {"cwd": self.root, "env": self.env, "start_new_session": True}
        return subprocess.Popen(argv, **streams | defaults | options)

    def run(self, *argv: str, **options) -> tuple[int, bytes, int]:
        """The status as a shell reports it, the output, and the session."""
        with self.start(*argv, **options) as process:
            try:
                output = process.communicate(b"input", PATIENCE)[0]
            except subprocess.TimeoutExpired:
                process.kill()
                return -1, b"[hung]", process.pid
        status = process.returncode
        return status if status >= 0 else 128 - status, output, process.pid

    def compare(self, command: str, *launcher: str, **options) -> str | None:
        """What is wrong with running it through shellwrap, if anything."""
        wanted_status, raw, _ = self.run(*launcher, "bash", "-c", command)
        status, shown, session = self.run(*launcher, "shellwrap", "-c", command, **options)
        if status != wanted_status:
            return f"status {status}, not {wanted_status}: {command!r}: {shown[-300:]!r}"
        if raw.splitlines()[-1] not in shown:
            return f"lost tail: {command!r}"
        if survivors(session):
            return f"orphan: {command!r}"
        if shown != raw and (lost := self.unrecallable(raw, shown, **options)):
            return f"{lost}: {command!r}"
        return None

    def unrecallable(self, raw: bytes, shown: bytes, **options) -> str | None:
        """A slow run is shown in several segments, each with its own id."""
        text = shown
        for run_id in dict.fromkeys(FOOTER.findall(shown)):
            arguments = ["--all"]
            while arguments:
                page = self.run("shellwrap", "recall", run_id.decode(), *arguments, **options)[1]
                text += b"\n" + page
                following = re.search(rb"shellwrap recall \w+ (--[-\w ]+)", page[-300:])
                arguments = following[1].decode().split() if following else []
        tags = [set(re.findall(rb"(?m)^t\d+ ", each)) for each in (raw, text)]
        if tags[0] != tags[1]:
            return "mixed-up recall"
        missing = set(raw.splitlines()) - set(text.splitlines())
        return f"{len(missing)} lines neither shown nor recalled" if missing else None

    def both(self, command: str, **options) -> list[bytes]:
        """What bash prints, and what shellwrap shows."""
        return [self.run(shell, "-c", command, **options)[1] for shell in ("bash", "shellwrap")]

    def long_command(self) -> str:
        return f"seq -f 't{self.count + 1} long %g' 2500\n" + self.command()


def survivors(session: int) -> list[int]:
    deadline = time.monotonic() + 20
    while True:
        members = [pid for pid in processes.every_pid() if processes.session(pid) == session]
        alive = [pid for pid in members if processes.parent(pid) is not None]
        if not alive or time.monotonic() > deadline:
            return alive
        time.sleep(0.05)


def load(bench: Bench, count: int) -> Iterator[str | None]:
    with ThreadPoolExecutor(AT_ONCE) as pool:
        yield from pool.map(bench.compare, [bench.command() for _ in range(count)])


def kills(bench: Bench, count: int) -> Iterator[str | None]:
    for index in range(count):
        command = f"seq -f '{index} %g' 200000" + bench.random.choice(["", "; sleep 300 & wait"])
        with bench.start("shellwrap", "-c", command) as process:
            time.sleep(bench.random.uniform(0, 0.3))
            process.kill()
        yield "orphan after SIGKILL" if survivors(process.pid) else None
        yield bench.compare(bench.long_command())


@contextmanager
def small_disk(bench: Bench) -> Iterator[dict[str, str] | None]:
    """An environment whose home, store and temporary folder are on a disk of their own."""
    disk = bench.root / "disk"
    disk.mkdir()
    with bench.start(*PRIVATE_MOUNTS, "sh", "-c", HOLD_DISK, str(disk)) as holder:
        if holder.stdout.readline() != b"mounted\n":
            print("full_disk: skipped, since no tmpfs can be mounted in a namespace here")
            yield None
            return
        home = f"/proc/{holder.pid}/root{disk}"  # the mount, as seen from outside
        yield bench.env | dict.fromkeys(("HOME", "SHELLWRAP_HOME", "TMPDIR"), home)


def leave_free(env: dict[str, str], size: int) -> None:
    filler = Path(env["HOME"], "filler")
    filler.write_bytes(b"")
    filler.write_bytes(bytes(max(shutil.disk_usage(filler).free - size, 0)))


def full_disk(bench: Bench, count: int) -> Iterator[str | None]:
    """There is little or no room left for each command. An earlier run must still recall whole."""
    with small_disk(bench) as env:
        if not env:
            return
        env["SHELLWRAP_SESSION"] = "s"
        raw, shown = bench.both(bench.long_command(), env=env)
        for _ in range(count):
            leave_free(env, bench.random.choice([0, 0, 4096, 20_000, 100_000]))
            yield bench.compare(bench.long_command(), env=env)
        yield bench.unrecallable(raw, shown, env=env)
        leave_free(env, sys.maxsize)
        raw, shown = bench.both(bench.long_command(), env=env)
        yield bench.unrecallable(raw, shown, env=env) if shown != raw else "no shaping with room"


def failing_writes(bench: Bench, count: int) -> Iterator[str | None]:
    """A limit on file size stops a write part-way at any byte, and needs no mount."""
    for _ in range(count):
        limit = (bench.random.choice([0, 100, 5000]),) * 2
        yield bench.compare(
            bench.long_command(),
            preexec_fn=lambda limit=limit: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
        )


def read_only_home(bench: Bench, count: int) -> Iterator[str | None]:
    nowhere = "/dev/null/home"  # which not even root can write to
    env = bench.env | {"HOME": nowhere, "SHELLWRAP_HOME": nowhere}
    for _ in range(count):
        yield bench.compare(bench.long_command(), env=env)


def corruption(bench: Bench, count: int) -> Iterator[str | None]:
    """Damage every file of a second store, since damaged runs can't be recalled."""
    env = bench.env | {"SHELLWRAP_HOME": str(bench.root / "damaged"), "SHELLWRAP_SESSION": "s"}
    for _ in range(count + 1):
        yield bench.compare(bench.long_command(), env=env)
        for path in sorted(filter(Path.is_file, (bench.root / "damaged").rglob("*"))):
            data = path.read_bytes()
            cut = bench.random.randint(0, len(data))
            tail = bench.random.choice([b"", bench.random.randbytes(9) + data[cut + 9 :]])
            path.write_bytes(data[:cut] + tail)


def deleted_folder(bench: Bench, count: int) -> Iterator[str | None]:
    launcher = ("sh", "-c", 'cd "$(mktemp -d)" && rmdir "$PWD" && exec "$@"', "sh")
    for _ in range(count):
        yield bench.compare(bench.long_command(), *launcher)


def report(trial: Callable[[Bench, int], Iterator[str | None]], bench: Bench, count: int) -> bool:
    started = time.monotonic()
    raw, shown = bench.both(bench.long_command())
    if not FOOTER.search(shown):  # the trial would prove nothing
        return print_problems(trial.__name__, 0, ["long output was not shaped"], started)
    problems = list(filter(None, trial(bench, count)))
    # The store evicts old runs under load, so only the faults must leave this one alone.
    if trial is not load and (lost := bench.unrecallable(raw, shown)):
        problems.append(f"an earlier run: {lost}")
    return print_problems(trial.__name__, count, problems, started)


def print_problems(name: str, count: int, problems: list[str], started: float) -> bool:
    seconds = time.monotonic() - started
    print(f"{name}: {count} rounds, {len(problems)} problems, {seconds:.0f} s", flush=True)
    for problem in problems[:5]:
        print(f"  {problem}")
    return not problems


def options(usage: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=usage.splitlines()[0])
    parser.add_argument("--short", action="store_true", help="take less than a minute")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if not shutil.which("shellwrap"):
        parser.error("shellwrap is not on PATH")
    return given


def main() -> int:
    given = options(__doc__)
    commands, rounds = (320, 8) if given.short else (10_000, 100)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        bench = Bench(Path(root), given.seed)
        faults = [kills, full_disk, failing_writes, read_only_home, corruption, deleted_folder]
        results = [report(load, bench, commands)] + [report(f, bench, rounds) for f in faults]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
