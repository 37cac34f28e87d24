"""Serve run, read, recall and stats to any agent that speaks MCP."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from shellwrap import api
from shellwrap.clients.rules import RULES
from shellwrap.errors import ShellwrapError
from shellwrap.request import Reader, request_for

TOP = 5  # rows of each table in stats


@contextmanager
def explained() -> Iterator[None]:
    """The SDK hides the message of any other exception."""
    try:
        yield
    except ShellwrapError as error:
        raise ToolError(str(error)) from None


def run(command: str, cwd: str | None = None, timeout: float = 120, full: bool = False) -> str:
    """Run a shell command and return the lines that matter. `timeout` is in seconds."""
    with explained():
        shaped = api.run(command, cwd=cwd, timeout=timeout, full=full)
    status = f"[exit code {shaped.exit_code}]\n" if shaped.exit_code else ""
    return status + shaped.text or "[no output]"


def read(path: str, lines: str | None = None) -> str:
    """Read a file, or its `lines` such as "120-180". A large file gives an outline."""
    from shellwrap.engine.reading.read import read as read_file

    with explained():
        shaped = read_file(f"{path}:{lines}" if lines else path, request_for("", Reader()))
    if shaped.exit_code:
        raise ToolError(shaped.text)
    return shaped.text


def recall(id: str, lines: str | None = None, grep: str | None = None, all: bool = False) -> str:
    """Show what was left out of the output that ends in `shellwrap recall ID`."""
    from shellwrap.engine.recall import page

    with explained():
        return page(id, lines=lines, grep=grep, everything=all).decode(errors="replace")


def stats(since: str | None = None) -> str:
    """Estimated tokens saved, as JSON. `since` is an age such as "7d", or a date."""
    from shellwrap.reports import period
    from shellwrap.reports.stats import Stats
    from shellwrap.store import ledger

    with explained():
        report = Stats(ledger.entries(period.start(since))).report()
    report["by_day"] = sorted(report["by_day"], key=lambda row: row["day"], reverse=True)
    return json.dumps({key: it[:TOP] if isinstance(it, list) else it for key, it in report.items()})


def server() -> MCPServer:
    """It keeps no memory: one server answers every subagent, and never hears of a compaction."""
    served = MCPServer("shellwrap", instructions=RULES, log_level="WARNING")
    for tool in (run, read, recall, stats):
        hints = ToolAnnotations(read_only_hint=tool is not run)
        served.add_tool(tool, annotations=hints, structured_output=False)  # or the text comes twice
    return served
