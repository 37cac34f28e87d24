"""Run a real client through `wrap`, in network and process namespaces of its own.

The tests call `drive`, which runs this file as the first process of those namespaces."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from clients.drive import PROMPT, UNSHARE, executable, wiring
from proxy.provider import Provider

URL = "@URL@"  # in arguments, variables and files: the provider
RESUME = {"claude": ["--continue"], "opencode": ["--continue"], "codex": ["resume", "--last"]}


@dataclass
class Run:
    steps: dict  # by name, each with the `result` that the model got
    requests: list  # each has a path, headers, a body and `is_unbound`
    outputs: list  # of each launch

    @property
    def text(self):
        return json.dumps(self.requests)


def drive(client, *launches, arguments=(), variables=None, files=None, wired=True, **options):
    """Each launch is a dictionary of steps, and resumes the one before. Unless `wired` is off, the
    client's own variables or flags name the provider as its gateway."""
    steps = {name: step for launch in launches for name, step in launch.items()}
    listed = [{"id": f"call_{n:03}_", **step} for n, step in enumerate(steps.values())]
    argv, env = wiring(client, URL, listed, arguments, options.get("allow_all", True))
    if not wired:
        argv, env = list(arguments), {k: v for k, v in env.items() if URL not in v}
    env |= {name: os.environ[name] for name in ("PATH", "HOME", "PWD", "SHELL")}
    again = [("Go on." if word == PROMPT else word) for word in argv]
    at = len(again) - (client == "codex")
    again[at:at] = RESUME[client]
    wrap = ["shellwrap", "wrap", *options.get("wrap", []), executable(client)]
    commands = [wrap + (again if n else argv) for n in range(len(launches))]
    if options.get("first_without_us"):
        commands[0] = commands[0][len(wrap) - 1 :]
    job = [commands, [*map(len, launches)], listed, env | (variables or {}), files or {}]
    done = subprocess.run(
        [*UNSHARE, sys.executable, "-m", __name__],
        input=json.dumps(job),
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])},
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0, done.stderr
    answered, requests, outputs = json.loads(done.stdout)
    return Run(dict(zip(steps, answered, strict=True)), requests, outputs)


def main(scratch):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    provider = Provider()
    commands, counts, steps, env, files = json.loads(sys.stdin.read().replace(URL, provider.url))
    for name, text in files.items():
        Path(name).expanduser().parent.mkdir(parents=True, exist_ok=True)
        Path(name).expanduser().write_text(text)
    outputs, waiting = [], iter(steps)
    for command, count in zip(commands, counts, strict=True):
        for step in itertools.islice(waiting, count):
            (provider.helpers_script if "by_helper" in step else provider.script).steps.append(step)
        with tempfile.TemporaryFile() as said:
            started = subprocess.Popen(
                # Bubblewrap objects to the capabilities that raised the loopback device.
                ["setpriv", "--ambient-caps=-all", *command],
                env={"LANG": "C.UTF-8", "TMPDIR": scratch, **env},
                stdin=subprocess.DEVNULL,
                stdout=said,
                stderr=said,
            )
            while os.wait()[0] != started.pid:  # the first process must reap orphans
                pass
            said.seek(0)
            outputs.append(said.read().decode(errors="replace"))
    requests = [
        {
            "path": seen.path,
            "headers": {name.lower(): value for name, value in seen.headers.items()},
            "body": seen.data and seen.body,
            "is_unbound": seen.is_unbound,
        }
        for seen in provider.seen
        if seen.data
    ]
    json.dump([steps, requests, outputs], sys.stdout)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        main(folder)
