"""Find transcript files and stream their lines, without ever writing to them."""

from __future__ import annotations

import gzip
import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

from shellwrap.errors import ShellwrapError

MAX_LINE = 32 * 1024**2  # bytes
SUFFIXES = (".jsonl", ".jsonl.gz")


class Transcript(NamedTuple):
    written: float
    path: Path
    size: int


def default_folders() -> list[Path]:
    claude = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    codex = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    return [Path(claude, "projects"), Path(codex, "sessions"), Path(codex, "archived_sessions")]


def find(paths: Sequence[Path], since: float) -> list[Transcript]:
    """Files written since then, oldest first, so that an original comes before its copies."""
    found = {path for path in paths if os.path.isfile(path)}
    for path in paths:
        if path not in found and not os.path.isdir(path):
            problem = "not a regular file" if os.path.exists(path) else "no such file or folder"
            raise ShellwrapError(f"{path}: {problem}; name transcripts, or folders of them")
    for top in paths or default_folders():
        for folder, _, names in os.walk(top):
            found.update(Path(folder, name) for name in names if name.lower().endswith(SUFFIXES))
    files = {path.resolve(): path.stat() for path in found if os.path.isfile(path)}
    transcripts = (Transcript(file.st_mtime, path, file.st_size) for path, file in files.items())
    return sorted(transcript for transcript in transcripts if transcript.written >= since)


def lines(path: Path, advance: Callable[[int], object]) -> Iterator[bytes]:
    """Each line; one that is too long or can't be unpacked comes empty. `advance` gets bytes."""
    try:
        with open(path, "rb") as file:
            done = 0
            for line in split(
                gzip.GzipFile(fileobj=file) if path.suffix.lower() == ".gz" else file
            ):
                yield line
                advance(file.tell() - done)
                done = file.tell()
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield b""
    except OSError as error:
        raise ShellwrapError(f"{path}: {error.strerror}") from None


def split(file: BufferedIOBase) -> Iterator[bytes]:
    while line := file.readline(MAX_LINE + 1):
        yield line if len(line) <= MAX_LINE else b""
        while len(line) > MAX_LINE and not line.endswith(b"\n"):
            line = file.readline(MAX_LINE + 1)
