"""`store-v1` was written by commit 3e10df5. Every later release must open it."""

import json
import shutil
from pathlib import Path

from support import call

OLD = Path(__file__).parent / "store-v1"


def test_its_runs_and_ledger_open(tmp_path, monkeypatch):
    shutil.copytree(OLD, tmp_path / "store" / "v1", copy_function=shutil.copy)
    monkeypatch.setenv("SHELLWRAP_HOME", str(tmp_path / "store"))
    (run_id,) = (path.stem for path in OLD.glob("runs/*.gaps"))
    printed = "".join(f"ok {n} - fine\n" for n in range(1, 301)) + "error: disk full\n"
    assert call("shellwrap", "recall", run_id, "--all").stdout.decode() == printed
    gaps = call("shellwrap", "recall", run_id).stdout
    assert b"ok 150 - fine" in gaps and b"disk full" not in gaps
    report = json.loads(call("shellwrap", "stats", "--json").stdout)
    assert [row["project"] for row in report["by_project"]] == ["/srv/depot"]
