"""The `slim` command."""

from __future__ import annotations

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from shellwrap.errors import REFUSED, ShellwrapError

MAX_FILE = 1024**2  # bytes

app = typer.Typer()


class Level(StrEnum):
    SAFE = "safe"
    TERSE = "terse"


@app.command()
def slim(
    file: Annotated[Path, typer.Argument(help="Markdown, such as AGENTS.md or CLAUDE.md.")],
    level: Annotated[
        Level,
        typer.Option(
            case_sensitive=False,
            help="safe: padding, comments, repeats and filler. terse: articles too.",
        ),
    ] = Level.SAFE,
    write: Annotated[bool, typer.Option("--write", help="Change the file.")] = False,
) -> None:
    """Shorten an instruction file. Prints the diff, and changes nothing without --write."""
    from shellwrap.clients.setup import install
    from shellwrap.config.settings import load, working_directory
    from shellwrap.policy.guard import masker_for
    from shellwrap.policy.rules import Rules
    from shellwrap.policy.wording import refusal
    from shellwrap.reports.slim import markdown, patch
    from shellwrap.tokens import estimate

    config, folder = load(), working_directory()
    if (verdict := Rules(config, folder).verdict(str(file.absolute()))).forbidden:
        typer.echo(refusal(verdict, str(file)), nl=False)
        raise typer.Exit(REFUSED)
    old = text_of(file)
    edits = markdown.edits(old, level is Level.TERSE)
    new = "".join(line for _, line in edits)
    before, after = estimate(old.encode()), estimate(new.encode())
    if after >= before:
        typer.echo(f"[{file}: nothing to save in about {before:,} tokens]")
        return
    if write:
        install.apply([install.Change(file, old, new, "instructions")])
    else:
        masker = masker_for(config, folder, path=str(file.absolute()))
        typer.echo(masker.mask(os.fsencode(patch.unified(str(file), edits))), nl=False)
    typer.echo(
        f"[{file}: {'saved' if write else '--write would save'} about {before - after:,} of "
        f"{before:,} tokens ({1 - after / before:.1%})]"
    )


def text_of(file: Path) -> str:
    from shellwrap.engine.reading.read import require_file

    require_file(str(file), str(file))
    if file.stat().st_size > MAX_FILE:
        raise ShellwrapError(f"{file}: over {MAX_FILE // 1024**2} MB, the most that slim takes")
    if file.suffix.lower() not in ("", ".md", ".mdc", ".markdown", ".txt"):
        raise ShellwrapError(f"{file}: slim takes Markdown (.md, .mdc, .markdown or .txt)")
    try:
        return file.read_bytes().decode()
    except UnicodeDecodeError:
        raise ShellwrapError(f"{file}: not UTF-8 text; save it as UTF-8 first") from None
