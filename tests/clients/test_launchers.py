"""The launchers under each shell that may be /bin/sh. On macOS that is bash 3.2."""

import json
import os
import shutil
from pathlib import Path

import pytest
from clients.helpers import init
from support import call

from shellwrap.clients.reader import FOLDER
from shellwrap.clients.setup.install import CLIENTS
from shellwrap.clients.setup.plan import SCRIPTS

SHELLS = [["/bin/sh"], ["dash"], ["bash", "--posix"], ["bash", "--posix", "-O", "compat32"]]


@pytest.fixture(params=SHELLS, ids=" ".join)
def sh(request):
    if not shutil.which(request.param[0]) or call(*request.param, "-c", ":").returncode:
        pytest.skip("this shell is missing")
    return request.param


@pytest.mark.parametrize("client", ["claude", "opencode"])
def test_a_command_and_a_hook_run_with_and_without_our_files(sh, client):
    init(client)
    folder = Path(FOLDER).expanduser()
    probe = CLIENTS[client].probe('seq -f "ok %g - fine" 5000; exit 4')
    event = json.dumps({"session_id": "s", "source": "compact"}, separators=(",", ":")).encode()

    def outcome():
        done = call(*sh, *probe.argv, env=os.environ | probe.env)
        hook = call(*sh, folder / "hook", "claude", "start", input=event)
        assert (done.returncode, hook.returncode) == (4, 0)
        return done.stdout, hook.stdout

    shown, answer = outcome()
    assert b"shellwrap recall" in shown and b"still searchable" in answer
    (folder / "start.sh").unlink()
    shown, answer = outcome()
    assert (shown.count(b"\n"), answer) == (5000, b"")


def test_no_launcher_counts_on_surviving_a_missing_file():
    """Unlike later ones, bash 3.2 exits when `command .` finds no file."""
    assert not [path.name for path in SCRIPTS.glob("*.sh") if "command . " in path.read_text()]
