"""The official SDKs, unchanged and with no session header, as agents under `wrap`."""

import json
import sys
from pathlib import Path

import pytest
from clients.helpers import tool, write
from proxy.helpers import KEY, SECRET, build_log
from support import call

AGENT = Path(__file__).with_name("sdk_agent.py")


@pytest.mark.parametrize("api", ["messages", "responses", "chat"])
def test_an_sdks_results_are_shaped_and_masked_and_its_usage_is_billed(provider, monkeypatch, api):
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, KEY)
    write(".env", f"API_TOKEN={SECRET}\n")
    write("outputs.json", {"pytest -v": build_log(), "./show": f"token is {SECRET}"})
    steps = [tool("bash", {"command": command}) for command in ("pytest -v", "./show", "./show")]
    provider.script.steps += [step | {"id": f"call_{n}"} for n, step in enumerate(steps)]
    done = call("shellwrap", "wrap", "--upstream", provider.url, sys.executable, AGENT, api)
    assert done.returncode == 0, done.stdout.decode()
    assert b"4 calls billed" in done.stdout
    assert [seen.body.get("stream", False) for seen in provider.seen] == [False, True] * 2
    assert all(seen.path.startswith("/v1/") and not seen.is_unbound for seen in provider.seen)
    assert all(KEY in str(seen.headers) for seen in provider.seen)
    sent = json.dumps(provider.seen[-1].body)
    assert ("41 == 42" in sent, "shellwrap recall" in sent, "[masked" in sent) == (True,) * 3
    assert SECRET not in sent
    assert "test_case_200" not in sent
