import os
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# In the background or under nohup these are ignored, also by the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

AGENT_MARKS = ("SHELLWRAP", "XDG_", "CLAUDE", "CODEX", "GEMINI", "OPENCODE", "AGENT", "AI_AGENT")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """An empty working directory, with a home, store and temporary folder of its own."""
    for name in [name for name in os.environ if name.startswith(AGENT_MARKS)]:
        monkeypatch.delenv(name)
    for name, folder in [("HOME", "home"), ("TMPDIR", "tmp"), ("PWD", "project")]:
        (tmp_path / folder).mkdir()
        monkeypatch.setenv(name, str(tmp_path / folder))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("SHELL", "/bin/bash")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("BASH_ENV", raising=False)
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"
