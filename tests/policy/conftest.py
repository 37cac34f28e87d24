import os
import subprocess
from pathlib import Path

import pytest

from shellwrap.config.settings import load, user_file
from shellwrap.engine.check import answer_instead, guard_for, survey_of
from shellwrap.policy import kernel
from shellwrap.request import Request

DOTENV = (
    "PORT=3000\nNODE_ENV=development\nREGION=ap-southeast-2\nAPI_KEY=plum7431zebra\nEMPTY=\n"
    "DATABASE_URL=postgres://app:fig9tree22@db/app\n"
)
KEY = (
    "-----BEGIN OPENSSH PRIVATE KEY-----\n"
    "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUQx7Zp2Lk9Rt4Wm8Yc1Vn6Hs3Jd5Gf0Ba\nTq8Xw2Er5Ty7Ui9Op1As==\n"
    "-----END OPENSSH PRIVATE KEY-----\n"
)


class Workspace:
    """Files in the project, and commands run there under the policy alone."""

    def write(self, name, text):
        path = Path(name).expanduser()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def rules(self, text, user=False):
        self.write(user_file() if user else ".shellwrap.toml", f"[read]\n{text}\n")

    def request(self, command="", **options):
        return Request(command, load(), cwd=os.getcwd(), **options)

    def bash(self, command):
        return subprocess.run(
            ["bash", "-c", command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def run(self, command, chunk=1 << 20, **options):
        """The status and text that an agent gets, with the output fed `chunk` bytes at a time."""
        os.environ["PYTEST_CURRENT_TEST"] = "a test"  # its name may hold the made-up secrets
        request = self.request(command, **options)
        survey, runs = survey_of(request), []
        if answer := answer_instead(request, survey):
            return answer.exit_code, answer.text
        guard = guard_for(request, survey)
        if survey.confinement:
            survey.confinement.run(lambda: runs.append(self.bash(command)))
        done = runs[0] if runs else self.bash(command)
        parts = [guard.feed(done.stdout[n : n + chunk]) for n in range(0, len(done.stdout), chunk)]
        return done.returncode, (b"".join(parts) + guard.flush()).decode(errors="replace")


@pytest.fixture
def work():
    return Workspace()


@pytest.fixture(params=[True, False], ids=["Landlock", "no Landlock"])
def has_landlock(request, monkeypatch):
    if not request.param:
        monkeypatch.setattr(kernel, "version", lambda: 0)
    elif not kernel.version():
        pytest.skip("this system has no Landlock")
    return request.param


@pytest.fixture
def repo(work):
    """A repository with denied files of each kind, one of them deleted since it was committed."""
    for name, text in {
        "~/.gitconfig": "[user]\nname = t\nemail = t@example.com\n",
        "~/.aws/credentials": "[default]\naws_secret_access_key = kiwi5520otter\n",
        "~/.ssh/id_ed25519": KEY,
        ".env": DOTENV,
        ".env~": DOTENV,
        ".env.example": "API_KEY=your-key-here\n",
        ".env.old": "OLD_KEY=pear8812llama\nOLD_HOST=gone.internal\n",
        "api/.env.local": "export API_TOKEN='lime3307heron'\n",
        "secrets/plan.txt": "the merger is on Tuesday\n",
        "secrets/my notes.txt": "the merger is off\n",
        "doc": "the API_KEY is needed\n",
        "src/app.env.js": "ok = password == process.env.API_KEY || true\n",
        "job": '. ./.env; echo "using $API_KEY"\n',
    }.items():
        work.write(name, text)
    work.rules('deny = ["secrets/**"]')
    os.symlink(".env", "notes")
    os.symlink("secrets", "vault")
    work.bash(
        "git init -q; git add -A; git commit -qm one; git rm -q .env.old; git commit -qm two;"
        "echo NEW_KEY=date6104tapir >>.env; echo 'the merger is late' >>secrets/plan.txt;"
        "echo more >>doc"
    )
    return work
