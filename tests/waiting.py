"""Wait for what other processes do, without asserting how long it takes."""

import os
import select
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from shellwrap.runner import processes

PATIENCE = 60  # seconds; reached only by a test that fails


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def pids_in(path, count=1):
    """The process ids that a command writes to a file, once all are there."""
    file = Path(path)
    until(lambda: file.exists() and file.read_text().count("\n") >= count)
    return [int(word) for word in file.read_text().split()]


def is_running(pid):
    return processes.parent(pid) is not None


def start(*argv, **options):
    options = {"stdin": subprocess.DEVNULL, "start_new_session": True} | options
    return subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)


def read_until(descriptor, text):
    seen = b""
    while text not in seen:
        assert select.select([descriptor], [], [], PATIENCE)[0], seen
        chunk = os.read(descriptor, 65536)
        assert chunk, seen
        seen += chunk
    return seen


def need(*tools):
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
