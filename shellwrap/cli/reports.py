"""The commands that account for tokens."""

from __future__ import annotations

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shellwrap.errors import ShellwrapError

if TYPE_CHECKING:
    from collections.abc import Iterable

    from shellwrap.reports.audit import Audit
    from shellwrap.reports.sheets import Document, Report
    from shellwrap.reports.what_if import Conversation, Sample

app = typer.Typer()

Paths = Annotated[
    list[Path] | None,
    typer.Argument(
        help="Transcripts, or folders of them. By default, those of Claude Code and Codex.",
        show_default=False,
    ),
]
Since = Annotated[
    str | None,
    typer.Option(metavar="WHEN", help="An age (12h, 7d, 4w) or a date. By default, all time."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command()
def stats(
    since: Since = None,
    as_json: AsJson = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page with charts.")
    ] = None,
) -> None:
    """Show the tokens saved by day, project and command, and the cuts that were regretted."""
    from shellwrap.reports import billed, page, period, stats_text
    from shellwrap.reports.own import own_settings
    from shellwrap.reports.stats import Stats
    from shellwrap.store import ledger

    start = period.start(since)
    report = Stats(ledger.entries(start)).report()
    report["proxy"] = billed.report(billed.calls(start), own_settings())
    document = stats_text.document(report)
    if html:
        try:
            html.write_text(page.render(document, "shellwrap stats"), encoding="utf-8")
        except OSError as error:
            raise ShellwrapError(f"can't write {html}: {error.strerror}") from None
    present(report if as_json else document)


@app.command()
def audit(
    paths: Paths = None,
    since: Since = None,
    compare: Annotated[
        bool,
        typer.Option(
            "--compare", help="Compare with the time before --since, or else the two halves."
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what past sessions cost, what each lever would take off, and the leaks. Read-only."""
    import time

    from shellwrap.reports import audit_text, period, what_if
    from shellwrap.reports.audit import Audit
    from shellwrap.reports.own import own_settings

    start = period.start(since)
    earliest = max(2 * start - time.time(), 0) if compare else start
    found = Audit(own_settings(), since=start, earliest=min(earliest, start))
    read(found, paths)
    levers = what_if.report(tracked(found.sample), found.config, what_if.LEVERS)
    report = {"what_if": levers, **found.report()}
    report |= {"compare": found.comparison()} if compare else {}
    present(report if as_json else audit_text.document(report))


@app.command()
def suggest(
    paths: Paths = None,
    since: Since = None,
    agents: Annotated[
        bool, typer.Option("--agents", help="Print only the lines for AGENTS.md.")
    ] = False,
) -> None:
    """Print settings and AGENTS.md lines that would stop this repository's leaks and regrets."""
    from shellwrap.config.settings import load
    from shellwrap.reports import period, what_if
    from shellwrap.reports import suggest as advice
    from shellwrap.reports.audit import Audit
    from shellwrap.reports.stats import Stats
    from shellwrap.store import ledger

    config, start, habits = load(), period.start(since), advice.Habits()
    found = Audit(config, since=start, project=config.project, watch=habits.watch)
    read(found, paths)
    fragment = advice.Fragment(config, found.masked)
    fragment.add_skips(habits)
    # A recall names no project: it finds its run by id.
    here = (
        entry
        for entry in ledger.entries(start)
        if entry.project == config.project or entry.kind == "recall"
    )
    fragment.add_budgets(Stats(here))
    fragment.add_drops(habits)
    report = found.report()
    if agents:
        text = "\n".join(advice.instructions(report))
    else:
        report["what_if"] = what_if.report(tracked(found.sample), config, ["window"])
        text = advice.text(fragment, report)
    typer.echo(text.encode())


@app.command()
def statusline() -> None:
    """Print a status line for Claude Code, from the JSON that it sends."""
    from shellwrap.reports.statusline import main

    main()


def read(found: Audit, paths: list[Path] | None) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from shellwrap.clients.transcripts import files

    transcripts = files.find(paths or [], found.earliest)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not sys.stderr.isatty()) as progress:
        task = progress.add_task("Reading", total=sum(file.size for file in transcripts))
        for transcript in transcripts:
            found.read(transcript, lambda size: progress.advance(task, size))


def tracked(sample: Sample) -> Iterable[Conversation]:
    from rich.console import Console
    from rich.progress import track

    console, is_hidden = Console(stderr=True), not sys.stderr.isatty()
    return track(sample.latest(), "Replaying", console=console, transient=True, disable=is_hidden)


def present(report: Report | Document) -> None:
    import json

    from rich.console import Console

    from shellwrap.reports.terminal import show

    if isinstance(report, dict):
        print(json.dumps(report, indent=2))
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # bars and commands in a non-UTF-8 locale
        show(report, Console())
