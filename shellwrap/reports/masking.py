"""Transcripts are not masked, so what a report quotes from them must be."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

from shellwrap.config.settings import Config, working_directory
from shellwrap.policy import secrets, values
from shellwrap.policy.guard import Guard
from shellwrap.reports import words
from shellwrap.request import Request

MAX_TEXT = 20_000  # characters, of which a label shows the first few
# `Authorization: Bearer x`, `"token": "x"`, `--password x` and `-u name:x`, to be read as `key=x`.
ASSIGNMENTS = (
    (re.compile(r"(?i)authorization ?: *(?:(?:bearer|basic|token) +)?|\bbearer +"), " token="),
    (re.compile(r"(?<!\S)(?:-u|--user) +[^\s:]{1,100}:"), " password="),
    (re.compile(r"(?<=\w) ?[:=] *(?!//)"), "="),
    (re.compile(r"(?<!\S)--([\w-]{1,40}) +(?!-)"), r" \1="),
)
PUNCTUATION = str.maketrans(dict.fromkeys("\"'`;,{}()", " "))


def secrets_near(folders: Iterable[str], config: Config) -> list[str]:
    """Those of the working directory, and of the folders where the commands ran."""
    existing = filter(os.path.isdir, {working_directory(), *folders})
    return [secret for folder in existing for secret in secrets.near(folder, config)]


def typed_secrets(command: str) -> list[str]:
    """Those that are in no file, only in the command line."""
    text = command.translate(PUNCTUATION)
    found = [secret for word in text.split() if "://" in word for secret in values.in_url(word)]
    for pattern, replacement in ASSIGNMENTS:
        text = pattern.sub(replacement, text)
    # A path or an address looks random too often; those count only after a telling key.
    kept = [w for w in text.split() if "/" not in w or values.names_secret(w.partition("=")[0])]
    return found + values.in_words(" ".join(kept))


def label(text: str, known: Sequence[str] = ()) -> str:
    """Masked before it is clipped, which could leave half a secret."""
    request = Request("", Config(), secrets=[*known, *typed_secrets(text[:MAX_TEXT])], store=False)
    return words.label(Guard(request).mask(text))
