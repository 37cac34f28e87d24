"""Transcripts are not masked, so what a report quotes from them must be."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

from shellwrap.config.settings import Config, working_directory
from shellwrap.policy import secrets, values
from shellwrap.policy.guard import without_typed
from shellwrap.policy.masker import Masker
from shellwrap.reports import words

MAX_TEXT = 2000  # characters, of which a label shows the first few
WORD = re.compile(r"[\w+-]{20,}")


def secrets_near(folders: Iterable[str], config: Config) -> list[str]:
    """Those of the working directory, and of the folders where the commands ran."""
    existing = filter(os.path.isdir, {working_directory(), *folders})
    return [secret for folder in existing for secret in secrets.near(folder, config)]


def label(text: str, known: Sequence[str] = ()) -> str:
    """Masked before it is clipped, which could leave half a secret. Reports get shared, so a
    long word that looks random goes too, even where nothing says that it is a key."""
    random = filter(values.looks_random, WORD.findall(text[:MAX_TEXT]))
    masker = Masker([*values.as_strong(known), *random])
    return words.label(without_typed(masker.mask_text(text), text))
