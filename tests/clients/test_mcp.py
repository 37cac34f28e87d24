"""The MCP server, through the SDK's own client."""

import asyncio
import json
import os

import pytest
from clients.helpers import SECRET, write
from support import run_id

mcp = pytest.importorskip("mcp", reason="the mcp extra is not installed")


async def converse():
    server = mcp.StdioServerParameters(command="shellwrap", args=["mcp"], env=dict(os.environ))
    async with mcp.Client(server) as client:

        async def ask(tool, error=False, **arguments):
            result = await client.call_tool(tool, arguments)
            assert result.is_error == error, result
            return result.content[0].text

        listed = await client.list_tools()
        assert [tool.name for tool in listed.tools] == ["run", "read", "recall", "stats"]
        shown = await ask(
            "run", command="read x; seq -f 'row %g' 3000; echo 'error: no disk'; exit 3"
        )
        assert shown.startswith("[exit code 3]") and "error: no disk" in shown
        assert "row 1500\n" not in shown
        assert "row 1500" in await ask("recall", id=run_id(shown), lines="1500-1500")
        assert "124" in await ask("run", command="sleep 60", timeout=0.2)
        assert await ask("read", path="notes", lines="2-2") == "two\n"
        for refused in (await ask("read", True, path=".env"), await ask("run", command="cat .env")):
            assert "refused" in refused and SECRET not in refused
        assert "no such file" in await ask("read", True, path="missing")
        assert json.loads(await ask("stats"))["saved_tokens"] > 0


def test_the_four_tools_work_under_the_policy():
    write(".env", f"KEY={SECRET}\n")
    write("notes", "one\ntwo\nthree\n")
    asyncio.run(converse())
