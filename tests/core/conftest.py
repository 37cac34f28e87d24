import pytest

from shellwrap.store import folder


@pytest.fixture
def store(tmp_path, monkeypatch):
    """The root of this test's store. In this process, the machine's own /tmp is no fallback."""
    monkeypatch.setattr(folder, "TEMPORARY", str(tmp_path / "tmp"))
    monkeypatch.setenv("SHELLWRAP_HOME", str(tmp_path / "store"))
    return tmp_path / "store" / folder.FORMAT
