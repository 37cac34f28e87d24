"""`wrap` and `proxy`. The HTTP library loads only once a port is open."""

import sys
from typing import Annotated

import typer

from shellwrap.config import settings
from shellwrap.errors import ShellwrapError

app = typer.Typer()

DEFAULT_PORT = 8787


def say(text: str) -> None:
    print(f"shellwrap: {text}", file=sys.stderr, flush=True)


@app.command(context_settings={"allow_interspersed_args": False})
def wrap(
    command: Annotated[list[str], typer.Argument(metavar="[--] CLIENT ARG...")],
    upstream: Annotated[
        str | None, typer.Option(metavar="URL", help="In place of the one that the client uses.")
    ] = None,
) -> None:
    """Start an agent behind a proxy of its own, which shapes every tool's result."""
    from shellwrap.clients.proxied.plan import plan
    from shellwrap.clients.proxied.route import Unroutable, check
    from shellwrap.engine.execute import replace_with
    from shellwrap.proxy.ports import Ports
    from shellwrap.proxy.wrap import wrap
    from shellwrap.runner.shells import which

    if upstream is not None:
        check(upstream)
    if not which(command[0]):
        raise typer.Exit(replace_with(command))  # which says why, as a shell would
    ports = Ports()
    try:
        launch = plan(command, upstream or "", ports.listen)
    except Unroutable as reason:
        if upstream:
            raise ShellwrapError(f"--upstream can't be applied: {reason}") from None
        say(f"starting {command[0]} without the proxy: {reason}.")
        raise typer.Exit(replace_with(command)) from None
    settings.load(launch.folder)  # a broken file is best reported now
    if sys.stderr and sys.stderr.isatty():
        say(f"dashboard at {ports.listen(next(iter(ports.sockets)))}/dashboard")
    raise typer.Exit(wrap(launch, ports))


@app.command()
def proxy(
    upstream: Annotated[
        str, typer.Option(metavar="URL", help="The base URL that the client would have used.")
    ],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0: any free one.")] = DEFAULT_PORT,
) -> None:
    """Run the proxy in the foreground, for editors and frameworks."""
    from shellwrap.clients.proxied.route import Route, public
    from shellwrap.proxy.ports import Ports
    from shellwrap.proxy.wrap import catch
    from shellwrap.runner.signals import ENDING, signal

    settings.load()
    ports = Ports()
    url = ports.listen(Route(upstream), port)
    stop = catch(*(number for number in ENDING if signal.getsignal(number) != signal.SIG_IGN))
    say(f"{url} leads to {public(upstream)}. Dashboard: {url}/dashboard")
    from shellwrap.proxy import conversations, server

    say(server.serve(ports, stop.fileno(), conversations.Conversations(say)))
