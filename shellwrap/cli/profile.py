"""`shellwrap profile`: list, show, test and explain."""

import os
from pathlib import Path
from typing import Annotated

import typer

from shellwrap.config import profiles
from shellwrap.config.settings import load
from shellwrap.errors import ShellwrapError
from shellwrap.runner.terminal import write_stdout

app = typer.Typer(help="Inspect profiles, run their examples, and explain a cut.")


@app.command("list")
def list_profiles() -> None:
    """List the profiles that apply in this folder."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table("Profile", "Programs and commands", "From", box=None)
    for part in profiles.parts(load()):
        triggers = [*part.keys.get("programs", ()), *part.keys.get("command", ())]
        cells = part.name, ", ".join(triggers), "built in" if part.is_shipped else part.path
        table.add_row(*map(Text, cells))
    Console().print(table)


@app.command()
def show(name: str) -> None:
    """Print a profile's keys, from each file that has a part of it."""
    import tomlkit

    config = load()
    profiles.require(name.lower(), config)
    for part in profiles.parts(config):
        if part.name == name.lower():
            keys = {key: value for key, value in part.keys.items() if key != "examples"}
            print(f"# {part.path}\n{tomlkit.dumps(keys)}")


@app.command()
def test(names: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Shape each example and check what it shows and hides. Exits 1 if one fails."""
    from shellwrap.api import shape
    from shellwrap.request import SHORT

    os.environ.pop("SHELLWRAP", None)  # with shaping off, no example would be cut
    config = load()
    wanted = [name.lower() for name in names or ()]
    for name in wanted:
        profiles.require(name, config)
    passed = failed = 0
    for part in profiles.parts(config, examples=True):
        examples = part.keys.get("examples", ()) if not wanted or part.name in wanted else ()
        for number, example in enumerate(examples, 1):
            shown = shape(
                example.get("output", "").encode(),
                command=example.get("command", ""),
                exit_code=example.get("exit", 0),
                config=config,
                store=False,
            ).text
            faults = [f"lost {text!r}" for text in example.get("shows", ()) if text not in shown]
            faults += [f"shows {text!r}" for text in example.get("hides", ()) if text in shown]
            is_short = len(example.get("output", "").encode()) < SHORT
            hint = f" (output under {SHORT} bytes is never cut)" * is_short
            for fault in faults:
                print(f"FAILED {part.name}, example {number}: {fault}{hint}")
            passed, failed = passed + (not faults), failed + bool(faults)
    print(f"{passed} passed, {failed} failed")
    raise typer.Exit(1 if failed else 0)


@app.command()
def explain(
    source: Annotated[
        str, typer.Argument(metavar="ID|FILE", help="Or - for standard input.")
    ] = "-",
    command: Annotated[str | None, typer.Option(help="The command that printed it.")] = None,
    exit_code: Annotated[int | None, typer.Option("--exit", help="Its status.")] = None,
    profile: Annotated[str | None, typer.Option(help="Use this profile alone.")] = None,
) -> None:
    """Say why each line of a stored run or a saved log is kept or left out."""
    from shellwrap.cli.saved import feed_file, request_for_saved
    from shellwrap.engine.stream import Stream
    from shellwrap.request import SHORT, Reader
    from shellwrap.shaping.lines import encode
    from shellwrap.store import ledger, runs

    stored = runs.find(source)
    entries = (
        [e for e in ledger.entries() if e.run_id == source and e.kind == "run"] if stored else []
    )
    if entries:
        command = entries[-1].command if command is None else command
        exit_code = entries[-1].exit_code if exit_code is None else exit_code
    elif not stored and source != "-" and not Path(source).exists():
        raise ShellwrapError(f"{source} is neither a stored run nor a file")
    request = request_for_saved(command or "", Reader(), profile)
    request.store = request.full = False
    output = Stream(request, len)
    if refused := feed_file(output, stored or source, check=not stored):
        raise typer.Exit(refused)
    output.finish(exit_code or 0)
    if not output.shortened or not output.shortened.lines:
        print(f"No lines are chosen: this is under {SHORT} bytes, binary, or outlined.")
        return
    print(f"profiles: {output.shortened.profile or profiles.GENERAL}", flush=True)
    rows = (
        f"{line.number:>6} {'cut ' if line.shown is None else 'kept'} "
        f"{line.reason.value + ' ' + line.profile:<36} | {line.text[:200]}\n"
        for line in output.shortened.lines
    )
    write_stdout(encode("".join(rows)))
