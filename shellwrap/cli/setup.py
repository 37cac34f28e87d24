"""The commands that connect shellwrap to an agent: init, doctor, rules and mcp."""

from __future__ import annotations

import difflib
import os
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shellwrap.errors import ShellwrapError

if TYPE_CHECKING:
    from types import ModuleType

    from shellwrap.clients.setup.install import Change

app = typer.Typer()
ALLOWED = "This allows `shellwrap recall` to run without asking, and no other command."
PREFIX_ADVICE = """
As a prefix, shellwrap can't mask what a later program prints, as in `shellwrap CMD | python3 x.py`.
To guard whole command lines, run `shellwrap init CLIENT`, or use `shellwrap -c '...'`."""
COLOURS = {"ok": "green", "note": "yellow", "fail": "red", "+": "green", "-": "red"}


class Client(StrEnum):
    claude = "claude"
    codex = "codex"
    gemini = "gemini"
    opencode = "opencode"


@app.command()
def init(
    client: Annotated[Client | None, typer.Argument(case_sensitive=False)] = None,
    project: Annotated[bool, typer.Option("--project", help="For this project only.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Restore the client's settings.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the diff.")] = False,
    window: Annotated[
        str | None, typer.Option(metavar="TOKENS", help="Also compact at this size, such as 200k.")
    ] = None,
    skills: Annotated[
        bool, typer.Option("--skills", help="Also add two skills that look for needless code.")
    ] = False,
) -> None:
    """Become a client's shell. With no client, write a starter .shellwrap.toml."""
    from shellwrap.clients.libraries import compile_ahead
    from shellwrap.clients.setup import install
    from shellwrap.clients.setup.window import tokens_in

    if (window is not None or skills) and (undo or not client):
        option = "--skills" if window is None else f"--window {window}"
        problem = "--undo takes everything back, so it goes without"
        raise ShellwrapError(f"{problem if undo else 'name a client, as in: init claude'} {option}")
    tokens = None if window is None else tokens_in(window)
    root = install.project_root()
    place = root if project else None
    if client and place == Path.home():
        raise ShellwrapError("--project needs a project folder, and this is your home folder")
    if client:
        name = client.value
        changes = (
            install.undo(name, place) if undo else install.install(name, place, tokens, skills)
        )
        title = install.CLIENTS[client].TITLE + (" in this project" if project else "")
        idle = f"{title} is {'not' if undo else 'already'} set up"
    elif undo:
        raise ShellwrapError("--undo needs a client, as in: shellwrap init claude --undo")
    else:
        changes, idle = install.starter(), f"{root / '.shellwrap.toml'} exists already"
    if not dry_run:
        install.apply(changes)
    if client and not (dry_run or undo):
        compile_ahead()
    report(changes, dry_run)
    if client and changes and not undo:
        explain(install.CLIENTS[client], changes, tokens, skills)
    if not changes:
        typer.echo(f"{idle}; nothing was changed.")
    elif not (client or dry_run):
        typer.echo(PREFIX_ADVICE)
    elif client and not dry_run:
        steps = [*install.CLIENTS[client].plan(place).next_steps, "Check with: shellwrap doctor"]
        steps = (
            ["Restart the client. The launchers stay, for its open sessions."] if undo else steps
        )
        typer.echo("\n".join(["", "Left for you:", *(f"  {step}" for step in steps)]))


def explain(
    client: ModuleType, changes: list[Change], window: int | None, with_skills: bool
) -> None:
    from shellwrap.clients.setup.skills import NAMES
    from shellwrap.clients.setup.window import COST

    typer.echo("\n" + getattr(client, "NO_RULE", ALLOWED))
    if window:
        typer.echo(
            f"With this window, {client.TITLE} {client.WINDOW.effect.format(window)}.\n{COST}"
        )
        variable = client.WINDOW.overruled_by
        is_in_settings = any(f'"{variable}"' in (change.new or "") for change in changes)
        if variable and (os.environ.get(variable) or is_in_settings):
            typer.echo(f"Unset {variable}, which overrules it.")
    if with_skills:
        typer.echo(f"Ask the agent for the skill {' or '.join(NAMES)}.")


def report(changes: list[Change], dry_run: bool) -> None:
    if own := [change.path for change in changes if not change.purpose]:
        places = dict.fromkeys(str(path.parent) for path in own)
        tops = [it for it in places if str(Path(it).parent) not in places]
        typer.echo(f"{'Would update' if dry_run else 'Updated'} our files in {' and '.join(tops)}")
    for change in changes:
        if change.purpose and dry_run:
            show_diff(change)
        elif change.purpose:
            verb = "Removed" if change.new is None else "Wrote" if change.old is None else "Changed"
            typer.echo(f"{verb} {change.path}: {change.purpose}")


def show_diff(change: Change) -> None:
    texts = (change.old, change.new)
    old, new = ((text or "").encode(errors="replace").decode().splitlines() for text in texts)
    before, after = ("/dev/null" if text is None else str(change.path) for text in texts)
    for line in difflib.unified_diff(old, new, before, after, lineterm=""):
        typer.secho(line, fg=COLOURS.get(line[0]))


@app.command()
def doctor() -> None:
    """Run a command through each installed route, and name what is wrong and its fix."""
    from shellwrap.clients.setup.doctor import findings

    failed = False
    for found in findings():
        level = typer.style(f"{found.level:4}", fg=COLOURS[found.level])
        typer.echo(f"{level}  {found.subject}: {found.text}")
        failed |= found.level == "fail"
    raise typer.Exit(int(failed))


@app.command()
def rules(
    code: Annotated[bool, typer.Option("--code", help="Add rules for writing less code.")] = False,
) -> None:
    """Print the agent's instructions."""
    from shellwrap.clients.rules import CODE, RULES

    typer.echo(f"{RULES}\n{CODE}" if code else RULES, nl=False)


@app.command()
def mcp() -> None:
    """Serve run, read, recall and stats over MCP on stdio."""
    from importlib.util import find_spec

    if not find_spec("mcp"):
        raise ShellwrapError("this needs the MCP SDK: reinstall shellwrap with its [mcp] extra")
    from shellwrap.cli.mcp import server

    server().run()
