"""The commands that a person reads, and the uncommon forms of the others."""

import sys
from typing import Annotated

import typer

from shellwrap.cli import profile, read, reports, setup, slim
from shellwrap.errors import OWN_ERROR, ShellwrapError

HELP = """Run a coding agent's shell commands and show only the lines that matter.

shellwrap CMD ARG... runs a command. shellwrap -c STRING acts as a shell.
"""

app = typer.Typer(
    help=HELP,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Budget = Annotated[int | None, typer.Option(min=0, help="Tokens to show, at most.")]
Profile = Annotated[str | None, typer.Option(help="Use this profile and no other tool's.")]


def print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"shellwrap {version('shellwrap')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command(context_settings={"allow_interspersed_args": False})
def run(
    command: Annotated[list[str], typer.Argument(metavar="-- CMD ARG...")],
    budget: Budget = None,
    profile: Profile = None,
    timeout: Annotated[float | None, typer.Option(help="Seconds; then exit with 124.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Leave nothing out.")] = False,
) -> None:
    """Run a command with options, or one that is named like one of these."""
    from shellwrap.cli import entry
    from shellwrap.shell.options import RunOptions

    if timeout is not None and not timeout > 0:
        raise ShellwrapError(f"--timeout must be above 0 seconds, not {timeout:g}")
    raise typer.Exit(entry.run(RunOptions(command, budget, profile, timeout, full)))


@app.command()
def shape(
    file: Annotated[str, typer.Argument(help="Or - for standard input.")] = "-",
    command: Annotated[str, typer.Option(help="The command that printed it.")] = "",
    exit_code: Annotated[int, typer.Option("--exit", help="That command's status.")] = 0,
    budget: Budget = None,
    profile: Profile = None,
) -> None:
    """Shape a saved log or standard input."""
    from shellwrap.cli.saved import shape_file

    raise typer.Exit(shape_file(file, command, exit_code, budget, profile))


@app.command()
def recall(
    run_id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    lines: Annotated[str | None, typer.Option(metavar="A-B", help="Only these lines.")] = None,
    grep: Annotated[str | None, typer.Option(metavar="RE", help="Only matching lines.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="The shown lines too.")] = False,
    offset: Annotated[int, typer.Option(min=0, help="Skip bytes of a very long line.")] = 0,
) -> None:
    """Show what was left out of a command's output. With no ID, search all earlier results."""
    from shellwrap.cli.recall import show

    show(run_id, lines, grep, everything, offset)


@app.command(context_settings={"allow_interspersed_args": False})
def wrap(
    command: Annotated[list[str], typer.Argument(metavar="[--] CLIENT ARG...")],
    upstream: Annotated[
        str | None, typer.Option(metavar="URL", help="In place of the one that the client uses.")
    ] = None,
) -> None:
    """Start an agent behind a proxy of its own, which shapes every tool's result."""
    from shellwrap.cli.proxy import wrap

    raise typer.Exit(wrap(command, upstream))


@app.command()
def proxy(
    upstream: Annotated[
        str, typer.Option(metavar="URL", help="The base URL that the client would have used.")
    ],
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="8787 unless given; 0 for any free one.")
    ] = None,
) -> None:
    """Run the proxy in the foreground, for editors and frameworks."""
    from shellwrap.cli.proxy import proxy

    raise typer.Exit(proxy(upstream, port))


@app.command()
def purge(
    readers: Annotated[
        bool, typer.Option("--readers", help="Only readers' memories, retries and step counts.")
    ] = False,
) -> None:
    """Empty the store: saved output, the ledger, and readers' memories and step counts."""
    from shellwrap.store import bounds, folder

    had_histories = any(map(folder.names_in, folder.readable("histories")))
    try:
        count = bounds.purge(("readers",)) if readers else bounds.purge()
    except OSError as error:
        raise ShellwrapError(f"cannot remove {error.filename}: {error.strerror}") from None
    runs = "" if readers else f"{count} stored run{'s' * (count != 1)}, the ledger, and "
    print(f"Removed {runs}every reader's memory and step count.")
    if had_histories and not readers:
        print(
            "The proxy's records went too. A conversation that is resumed through it pays for its "
            "cache anew, and on some models loses its earlier thinking."
        )


app.add_typer(profile.app, name="profile")
for commands in (read, setup, reports, slim):
    app.add_typer(commands.app)


def main(argv: list[str]) -> int:
    """A usage error exits 125 like our other errors, so that it can't pass for a command's."""
    try:
        return app(argv, prog_name="shellwrap", standalone_mode=False) or 0
    except typer.Abort:
        return 130
    except typer.TyperException as error:
        message = error.format_message() if hasattr(error, "format_message") else error
        print(f"shellwrap: {message} See `shellwrap --help`.", file=sys.stderr)
        return OWN_ERROR
