"""The `read` command."""

from typing import Annotated

import typer

from shellwrap.cli.entry import read_file

app = typer.Typer()


@app.command()
def read(
    target: Annotated[
        str, typer.Argument(metavar="FILE[:A-B]", help="A file, or its lines A to B.")
    ],
    full: Annotated[
        bool, typer.Option("--full", help="Show the text of a large file, not its outline.")
    ] = False,
) -> None:
    """Read a file under the read policy. A large one comes as an outline."""
    raise typer.Exit(read_file(target, full))
