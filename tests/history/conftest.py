from pathlib import Path

import pytest
from history.talk import SECRET

from shellwrap.config.settings import user_file


@pytest.fixture
def secret(project):
    (project / ".env").write_text(f"API_KEY={SECRET}\nPOSTGRES_PASSWORD=bookstore\n")
    return SECRET


@pytest.fixture
def settings():
    def write(text):
        Path(user_file()).parent.mkdir(parents=True, exist_ok=True)
        Path(user_file()).write_text(text)

    return write
