"""The `read` command."""

import sys
from typing import Annotated

import typer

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
    from shellwrap.clients.reader import current
    from shellwrap.config import settings
    from shellwrap.policy import read as policy
    from shellwrap.request import Request

    cwd = settings.working_directory()
    answer = policy.read(target, Request("", settings.load(cwd), current(), cwd=cwd, full=full))
    sys.stdout.buffer.write(answer.data)
    sys.stdout.buffer.flush()
    raise typer.Exit(answer.exit_code)
