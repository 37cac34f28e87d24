# ruff: noqa: SIM905
import os
import re
import sys
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import call

from shellwrap.config.settings import Config, load
from shellwrap.engine.check import guard_for
from shellwrap.policy.guard import filter_search
from shellwrap.policy.keyfiles import secrets_in
from shellwrap.policy.secrets import near
from shellwrap.policy.values import in_environment
from shellwrap.policy.wording import key_lines
from shellwrap.request import Request

SECRET = "plum7431zebra"


def guard(*secrets, command=""):
    return guard_for(Request(command, Config(), secrets=secrets))


@pytest.mark.parametrize(
    "text",
    [
        "KEY=%s",
        "KEY=${KEY:-%s}",
        'declare -x KEY="%s"',
        "KEY=%s;",
        'KEY="Bearer %s"',
        "KEYS=%s,otherkey9911",
        "export API_KEY = '%s'  # live\n",
        '\ufeffdbPassword="%s"\r\nA=1\r\n',
        "A=1\rTOKEN=%s\r",
        "2FA_SECRET=%s # note\n",
        "# OLD_TOKEN=%s\n",
        'NOTE="left open\nSECRET_KEY_BASE="%s"\n',
        'PRIVATE_KEY="first line\n%s\nlast line"\n',
        'PRIVATE_KEY="-----BEGIN PRIVATE KEY-----\\n%s\\n-----END PRIVATE KEY-----"\n',
        "URL=redis://:%s@cache:6379/0\n",
        "URL=https://example.com/hook?a=1&token=%s\n",
        "CONNECTION=Server=db;Password=%s;\n",
        "machine example.com login me password %s\n",
        "//registry.example.com/:_authToken=%s\n",
        "hosts:\n  oauth_token: %s\n",
        '{"auths":{"example.com":{"auth":"%s"}}}',
        "%s\n",
    ],
)
def test_a_secret_is_found_however_it_is_saved(text):
    assert SECRET in secrets_in(".env", (text % SECRET).encode())


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        ("BUILD=9f86d081884c7d659a2feaa0c55ad015", "9f86d081884c7d659a2feaa0c55ad015"),
        ("HOOK=https://example.com/x/T0a1B2c3D4e5F6g7", "T0a1B2c3D4e5F6g7"),
        ("PASSWORD='correct horse staple'", "correct horse staple"),
        ("URL=mysql://me:p%40ssw0rd!@db", "p@ssw0rd!"),
    ],
)
def test_other_kinds_of_secret(line, secret):
    assert secret in secrets_in(".env", line.encode())


@pytest.mark.parametrize(
    "line",
    "PORT=3000 NODE_ENV=development REGION=ap-southeast-2 DB_PASSWORD=postgres "
    "API_KEY=your-key-here TOKEN=${OTHER} JWT_SECRET=test-secret SECRET=<fill-me-in> "
    "KEY_FILE=/etc/ssl/site.key TOKEN_URL=https://example.com/oauth/token MONKEY=chimpanzee "
    "MODEL=gpt-4o-mini-2024-07-18 CLASS=AbstractSingletonProxyFactoryBean BUCKET=logs-2024-eu "
    "MAX_TOKENS=10000000 PASSWORD_HASHER=argon2id PARTITION_KEY=customer_id "
    "AUTH_PROVIDER=github-oauth URL=postgres://postgres:postgres@localhost:5432/app".split(),
)
def test_an_ordinary_value_is_no_secret(line):
    assert secrets_in(".env", line.encode()) == []


def test_keys_are_listed_but_no_line_of_a_value(work):
    work.write(".env", '\ufeffexport A=1\r\n# B=2\r\nC="x\r\nD=inner\r\n"\r\nE=""\r\nF= # none\r\n')
    assert key_lines(".env") == ["A=[masked: A]", "C=[masked: C]", "E=", "F="]


def test_a_short_password_is_masked_in_its_url_only(work):
    work.write(".env", "URL=mysql://me:tiger@db\n")
    assert work.run(". ./.env; echo $URL") == (0, "mysql://me:[masked: URL]@db\n")
    assert work.run("printf 'tiger is at mysql://me:tiger@db' | env cat")[1].startswith("tiger is")


@given(st.lists(st.sampled_from(["abcabcabd", "bdxxyyzz", "abc", "ab", "x", "\n"])), st.data())
def test_chunks_make_no_difference(parts, data):
    text = "".join([*parts, "."])
    masking = guard("abcabcabd", "bdxxyyzz", "cabdxxyyzzq")
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)))))
    chunks = [text[a:b].encode() for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    shown = (b"".join(map(masking.feed, chunks)) + masking.flush()).decode()
    assert shown == masking.mask(text)
    assert "abcabcabd" not in shown
    assert "bdxxyyzz" not in shown


@pytest.mark.parametrize("cut", range(1, len(SECRET)))
def test_a_secret_split_by_a_flush_is_masked(cut):
    masking = guard(SECRET)
    shown = masking.feed(b"is " + SECRET[:cut].encode()) + masking.settle()
    shown += masking.feed(SECRET[cut:].encode() + b"!") + masking.flush()
    assert shown == b"is %b[masked: secret]!" % (SECRET[:cut].encode() if cut < 6 else b"")


@pytest.mark.parametrize("command", ["npm start", "npm start | grep -v x", "git push"])
def test_a_prompt_is_not_held_back(command):
    masking = guard(SECRET, command=command)
    assert masking.feed(b"ready\nGo on? ") + masking.settle() == b"ready\nGo on? "
    assert masking.feed(b"yep") + masking.flush() == b"yep"


@pytest.mark.parametrize("start", [b"", b".env:KEY="])
def test_one_endless_line_takes_flat_memory(work, start):
    work.write(".env", f"KEY={SECRET}\n")
    masking = guard_for(work.request("grep -r x ."))
    shown = len(masking.feed(start + b"x" * 5000))
    tracemalloc.start()
    shown += sum(len(masking.feed(b"x" * 65536)) for _ in range(500))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000
    assert shown < 200 if start else shown == 5000 + 500 * 65536


def test_saved_output_is_judged_by_its_paths():
    masking = guard(command="grep -rn KEY .")
    shown = masking.feed(b"./.env:3:KEY=abc\n./doc:1:KEY\n")
    assert shown.startswith(b"./.env:3:KEY=[masked: KEY]\n")
    assert shown.endswith(b"./doc:1:KEY\n")


def test_a_clients_search_result_is_filtered(work):
    work.write(".env", f"HOST=inner\nKEY={SECRET}\n")
    shown = filter_search(f".env:1:HOST=inner\ndoc:2:{SECRET}", load(), os.getcwd())
    assert shown.startswith(".env:1:HOST=[masked: HOST]\n")
    assert shown.endswith("doc:2:[masked: KEY]")


def test_secrets_come_from_above_and_below(work, monkeypatch):
    work.write(".env", "KEY=above-the-folder\n")
    work.write("a/b/c/.env", "KEY=below-the-folder\n")
    work.write("a/.envrc", "export TOKEN=in-direnv-file\n")
    work.write("a/node_modules/x/.env", "KEY=in-a-dependency\n")
    os.mkdir(".git")
    monkeypatch.chdir("a")
    found = set(near(os.getcwd(), load())) - set(in_environment(os.environ))
    assert found == {"above-the-folder", "below-the-folder", "in-direnv-file", "in-a-dependency"}


def test_a_changed_secret_is_masked_at_once(work):
    for value in (SECRET, "kiwi5520otter"):
        work.write(".env", f"KEY={value}\n")
        assert work.run(f"echo {value}") == (0, "[masked: KEY]\n")


@pytest.mark.parametrize(
    "command",
    [
        "TOKEN=%s make",
        "login --password %s",
        "curl -H 'Authorization: Bearer %s' x",
        "curl -u me:%s x",
        """curl -d '{"api_key": "%s"}' x""",
        "git clone https://me:%s@example.com/a",
    ],
)
def test_a_typed_secret_is_masked_in_the_command(command):
    masked = guard(command=command % SECRET).masked_command()
    assert re.sub(r"\[masked: \w+]", "%s", masked) == command


FAST_PATH = """
import os, sys
from shellwrap.config.settings import load
from shellwrap.engine.check import answer_instead, guard_for, survey_of
from shellwrap.request import Request
config, before = load(), set(sys.modules)
for command in sys.argv[1:]:
    request = Request(command, config, cwd=os.getcwd())
    assert answer_instead(request, survey_of(request)) is None
    guard = guard_for(request)
    guard.feed(b"src/app.env.js:1: process.env.KEY\\n"), guard.flush(), guard.mask(command)
print(*(name for name in set(sys.modules) - before if not name.startswith("shellwrap")))
"""


def test_ordinary_commands_load_no_library(repo):
    commands = ["git config a", "cd src && ls *.py | head -5", "cat doc", "grep -n 'a.*b' doc job"]
    call(sys.executable, "-c", FAST_PATH, *commands)  # fills the cache
    assert call(sys.executable, "-c", FAST_PATH, *commands).stdout == b"\n"


def test_a_denied_folder_of_data_does_not_crowd_out_a_dotenv_file(work):
    work.rules('deny = ["data/**"]')
    for n in range(300):
        work.write(f"data/{n % 10}/{n}.csv", "".join(f"a1b2c3d4e5f{n}x{k}\n" for k in range(200)))
    work.write("x/y/z/.env", f"KEY={SECRET}\n")
    found = near(os.getcwd(), load())
    assert SECRET in found
    assert len(found) < 5000


@pytest.mark.parametrize(
    "value", ["kiwi$5520otter", "kiwi\\5520otter", 'kiwi"5520otter', "kiwiä5520otter"]
)
@pytest.mark.parametrize(
    "printer",
    [
        "export -p",
        "python3 -c 'import os; print(dict(os.environ))'",
        "python3 -c 'import json, os; print(json.dumps(dict(os.environ)))'",
    ],
)
def test_a_secret_is_masked_as_programs_quote_it(work, value, printer):
    work.write(".env", f"SECRET_KEY='{value}'\n")
    _, text = work.run(f"unset PYTEST_CURRENT_TEST; set -a; . ./.env; {printer}")
    assert "SECRET_KEY" in text
    assert "5520otter" not in text


def test_a_secret_in_a_json_value_is_masked(work):
    work.write(".env", """CFG='{"user":"accountant","password":"apricot7788"}'\n""")
    _, text = work.run('. ./.env; echo "$CFG"')
    assert text == '{"user":"accountant","password":"[masked: password]"}\n'


@pytest.mark.parametrize(
    "text",
    [
        "export default { apiKey: '%s', b: 1 }",
        'API_KEY: str = "%s"',
        "<password>%s</password>",
        "define('DB_PASSWORD', '%s');",
        '{"tokens":["%s"]}',
        "token: >-\n  %s\nother: 1",
    ],
)
def test_a_secret_is_found_in_code_and_markup(text):
    assert SECRET in secrets_in("settings", (text % SECRET).encode())


def test_a_secret_is_found_in_utf_16():
    assert SECRET in secrets_in(".env", f"KEY={SECRET}\r\n".encode("utf-16"))
