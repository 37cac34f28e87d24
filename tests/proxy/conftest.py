import os

import pytest
from proxy.helpers import Proxy
from proxy.provider import Provider

ROUTING = ("ANTHROPIC_", "OPENAI_", "_PROXY")


@pytest.fixture(autouse=True)
def no_real_provider(monkeypatch):
    for name in [name for name in os.environ if any(part in name.upper() for part in ROUTING)]:
        monkeypatch.delenv(name)


@pytest.fixture
def provider():
    with Provider() as server:
        yield server
        server.shutdown()


@pytest.fixture
def proxy(provider):
    with Proxy(provider.url) as running:
        yield running
