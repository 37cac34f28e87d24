"""A strong secret is masked everywhere, and a weak one only where it is plainly the secret."""

import base64
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import call, shell

from shellwrap import shape
from shellwrap.config.settings import Config, load
from shellwrap.engine.check import guard_for
from shellwrap.policy.finder import known_formats
from shellwrap.policy.guard import masker_for
from shellwrap.policy.masker import Masker
from shellwrap.request import Request


def made_up(size, seed=0, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(seed).choices(alphabet, k=size))


KEY = made_up(40)
OLD = made_up(30, 1)


def assert_hidden(secret, text):
    joined = "".join(text.split())
    assert "[masked" in text
    assert not any(secret[n : n + 12] in joined for n in range(len(secret) - 11)), text


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TRACKER_TOKEN", KEY),
        ("PGPASSWORD", KEY),
        ("npm_config__authToken", KEY),
        ("CACHE_URL", f"redis://:{KEY}@cache:6379/0"),
        ("SLACK_WEBHOOK", f"https://chat.example/hooks/{KEY}"),
        ("SQL", f"Server=db;User Id=sa;Password={KEY};"),
        ("MYSQL", f"root:{KEY}@tcp(db:3306)/app"),
        ("OTLP_HEADERS", f"Authorization=Bearer {KEY}"),
        ("OTLP_HEADERS", f"team=web,api-key={KEY}"),
        ("SESSION_COOKIE", KEY),
        ("BW_SESSION", KEY),
        ("CUSTOM_HEADERS", f"x-api-key: {KEY}"),
        ("GIT_CONFIG_VALUE_0", f"Authorization: Basic {KEY}"),
        ("BLOB_URL", f"https://blob.example/a?sv=1&sig={KEY}"),
    ],
)
def test_a_secret_of_the_environment_is_masked(work, monkeypatch, name, value):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # it holds the value too
    monkeypatch.setenv(name, value)
    assert_hidden(KEY, text := work.run(f"printenv {name}")[1])
    assert f"[masked: {name}]" in text


@pytest.mark.parametrize(
    "setting",
    [
        f"BUILD_ID={KEY}",
        "SSH_AUTH_SOCK=/tmp/ssh-Xk3b9Zq1Lm2w/agent.412",
        "GIT_CONFIG_KEY_0=credential.helper",
        "GOOGLE_APPLICATION_CREDENTIALS=creds/prod-2024.json",
        "TOKEN_STORAGE=localStorage",
        "AUTH_STRATEGY=credentials",
        "USE_AUTH=true",
        "SORT_OPTIONS=--key=created_at2",
    ],
)
def test_other_variables_are_shown(work, monkeypatch, setting):
    monkeypatch.setenv(*setting.split("=", 1))
    assert work.run(f"env | grep ^{setting[:10]}")[1].count(setting) == 1


def test_what_a_sourced_script_exports_is_masked(work):
    work.write("setup.sh", f"export DEPLOY_TOKEN={KEY}\n")
    assert_hidden(KEY, work.run("source setup.sh; env")[1])


@given(st.integers(0, 28), st.integers(12, 40), st.integers(4, 40), st.sampled_from(["", "  "]))
def test_a_part_is_masked_however_it_is_wrapped_and_chunked(start, size, width, indent):
    part, indent = KEY[start : start + size], indent * (width > 11)
    lines = [indent + part[n : n + width] for n in range(0, len(part), width)]
    text = "\n".join(["before", *lines, "(after)", ""]).encode()
    guard = guard_for(Request("", Config(), secrets=[KEY]))
    shown = b"".join(guard.feed(text[n : n + 5]) for n in range(0, len(text), 5)) + guard.flush()
    assert shown == Masker([KEY]).mask(text) and shown.count(b"\n") == text.count(b"\n")
    assert not any(KEY[n : n + 12] in "".join(shown.decode().split()) for n in range(29))


def test_a_part_ends_between_letters():
    assert Masker([f"ä{KEY}ä"]).mask_text(f"Ĥ{KEY}ö \ud800") == "Ĥ[masked: secret]ö \ud800"


def test_long_output_is_masked_as_short_output_is():
    lines = f"a {KEY} b {KEY[3:20]}\n{KEY[:9]}\n{KEY[9:]} ghp_{made_up(36, 2)}\n".encode()
    lines += b"hunter22 open-sesame-1\n"
    secrets = [KEY, "hunter22", "open-sesame-1", *(made_up(32, n) for n in range(3, 900))]
    once = Masker(secrets).mask(lines)
    assert once.count(b"[masked") == 7
    assert Masker(secrets).mask(lines * 3000) == once * 3000


@pytest.mark.parametrize("prefix", [it for it in known_formats() if it != b"eyJ"])
def test_a_known_token_needs_no_source(prefix):
    name, size, _ = known_formats()[prefix]
    body = "7a" + made_up(size - 2)
    shown = Masker().mask_text(f'x = "{prefix.decode()}{body}";')
    assert body not in shown and shown.endswith(f'[masked: {name}]";')


@pytest.mark.parametrize(
    "form",
    [
        "Authorization: Bearer eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.%s",
        "origin https://me:%s@git.example/a (fetch)",
        "+-----BEGIN PRIVATE KEY-----\n+%s\n+-----END PRIVATE KEY-----\n",
        '"-----BEGIN RSA PRIVATE KEY-----\\n%s\\n-----END RSA PRIVATE KEY-----"',
    ],
)
def test_these_need_no_source_either(form):
    assert_hidden(KEY, Masker().mask_text(form % KEY))


@pytest.mark.parametrize(
    "text",
    [
        "AKIAIOSFODNN7EXAMPLE ghp_" + "x" * 36,
        f"task-{KEY} sk-learn-is-a-library-for-machine-learning npm_config_user_agent",
        "postgres://user:password@localhost https://${USER}:${TOKEN}@host",
        'if line.startswith("-----BEGIN PRIVATE KEY-----"):\n    return parse(line)\n',
        'SECRET_KEY = "django-insecure-" + get_random_secret_key()',
    ],
)
def test_text_that_only_resembles_a_secret_is_untouched(text):
    assert Masker([f"django-insecure-{OLD}"]).mask_text(text) == text


@pytest.mark.parametrize(
    "command",
    ["git log -p | grep KEY", "git show | tail -3", "git grep -h KEY $(git rev-list --all)"],
)
def test_a_secret_that_only_git_remembers_is_masked(work, command):
    commit = "git add -A; git -c user.name=t -c user.email=t@t commit -qm work"
    work.write(".env", f"KEY={OLD}\n")
    work.bash(f"git init -q; {commit}; rm .env; {commit}")
    assert_hidden(OLD, work.run(command)[1])


@pytest.fixture
def shop(work):
    work.write(".env", "# Local\nDBPASS=bookstore\nURL=postgres://app:shop_dev@db/shop_dev\n")
    work.write("compose.yml", "DBPASS: bookstore\nimage: bookstore\n")
    work.write("bookstore/db.js", "")
    work.write("show.sh", ". ./.env; echo \"{'dbpass': '$DBPASS'} $URL in bookstore\"")
    return work


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("set -a; . ./.env; env | grep ^DBP", "DBPASS=[masked: DBPASS]"),
        ("grep -rh ^DBPASS= .", "DBPASS=[masked: DBPASS]"),
        (". ./.env; echo $DBPASS", "[masked: DBPASS]"),
        (
            "sh show.sh",
            "{'dbpass': '[masked: DBPASS]'} postgres://app:[masked: URL]@db/shop_dev in bookstore",
        ),
    ],
)
def test_a_weak_secret_is_masked_beside_its_key_or_when_asked_for(shop, command, shown):
    assert shop.run(command) == (0, f"{shown}\n")


@pytest.mark.parametrize(
    "command",
    [
        "cat compose.yml",
        "grep -rn DBPASS --include='*.yml' .",
        ". ./.env; cat compose.yml",
        "sh -c true; grep -rn DBPASS --include='*.yml' .",
        "find . -name '*.yml' | xargs cat",
        "git init -q; git add compose.yml; sh -c true; git diff --cached",
        ". ./.env; ls; find bookstore/",
        ". ./.env; echo $HOME; ls",
        "python3 -c 'print(\"the bookstore\")'",
    ],
)
def test_a_weak_secret_alters_no_path_and_no_allowed_file(shop, command):
    assert shop.run(command) == (0, shop.bash(command).stdout.decode())


def test_a_result_is_masked_by_where_it_came_from(shop, project):
    def masked(**origin):
        return masker_for(load(), str(project), **origin).mask_text("DBPASS: bookstore")

    assert masked(path="compose.yml") == masked(command="cat compose.yml") == "DBPASS: bookstore"
    assert masked() == masked(command="docker compose config") == "DBPASS: [masked: DBPASS]"
    assert "never write" in masked(warn=True)


@pytest.mark.parametrize(
    "line",
    [
        "shellwrap sh job 2>&1 | tail -5",
        "shellwrap sh job | grep = | sort | cut -c1-200",
        "shellwrap sh job 2>&1 | awk 'NR > 0 {print $0}'",
        "shellwrap sh job > /dev/null",
        "{ echo a; shellwrap sh job; } 2>&1 | tail",
        "shellwrap sh job | strings | perl -ne 'print if /KEY/' | sed 's/new /old /'",
        "shellwrap sh job | awk '{print (NR > 0) \" | \" $0}'",
    ],
)
def test_under_the_prefix_what_reaches_the_agent_is_masked(work, line):
    work.write(".env", f"KEY={KEY}\n")
    work.write("job", "cat .env; cat .env >&2")
    assert_hidden(KEY, call("bash", "-c", f"{line}; true").stdout.decode())


@pytest.mark.parametrize(
    "line",
    [
        "shellwrap sh job | tail > copy",
        "shellwrap sh job | tee copy | tail",
        "shellwrap sh job | grep KEY | tee copy",
        "shellwrap sh job | tee other | tail > copy",
        "shellwrap sh job | tee /dev/fd/3 3> copy",
        "shellwrap sh job | sed -n 's/K/K/wcopy'",
        "shellwrap sh job | uniq - copy",
        "shellwrap sh job | sort -o copy",
        "cp .env conf; shellwrap grep -r KEY conf | sort > copy",
        "shellwrap sh job | awk '{print > \"copy\"}'",
        "x=$(shellwrap sh job | tail); echo $x > copy",
        "shellwrap sh job | tail | while read x; do echo $x > copy; done",
        "shellwrap sh job | cat | python3 -c \"open('copy', 'w').write(input() + '\\n')\"",
    ],
)
def test_under_the_prefix_files_and_programs_get_the_real_bytes(work, project, line):
    work.write(".env", f"KEY={KEY}\n")
    work.write("job", "cat .env")
    call("bash", "-c", line)
    assert (project / "copy").read_text() == f"KEY={KEY}\n"


def test_no_dotenv_file_is_crowded_out_and_none_is_cached(work, project):
    values = [made_up(24, n) for n in range(300)]
    for n, value in enumerate(values):
        work.write(f"pkg{n}/.env", f"KEY={value}\n")
    work.write("all", "".join(f"{value}\n" for value in values[::13]))
    for _ in range(2):
        assert shell("cat all").stdout == b"[masked: KEY]\n" * len(values[::13])
    stored = b"".join(it.read_bytes() for it in project.parent.glob("home/**/*") if it.is_file())
    assert stored and not any(value[:8].encode() in stored for value in values)


@pytest.mark.parametrize(
    "command",
    [
        "cut -d= -f1 .env",
        "grep -v '^#' .env | cut -d '=' -f 1 | sort",
        "sed 's/=.*//' .env",
        "sed -E 's/=.+$/=<set>/' .env",
        "awk -F= '{print $1, length($2)}' .env",
        "grep -oE '^[A-Z_]+=' .env",
        "awk 'END {print NR}' .env",
        r"sed -E 's/^([A-Z_]+)=.*/\1/' .env",
        "grep -o DBPASS .env",
        "sed -n '$=' .env",
        "grep --context 1 .env compose.yml",
        "grep '^#' .env",
        "grep MISSING .env",
        "grep -in postgres .env | cut -d: -f1",
        'awk -F= \'{print $1, (length($2) > 0 ? "set" : "empty")}\' .env',
        "awk '{split($0, a, \"=\"); print a[1]}' .env",
        "for f in .env .env.none; do cut -d= -f1 $f; done",
        'for k in DBPASS URL; do grep "^$k=" .env | sed s/=.*/=set/; done',
        "find . -name .env -exec cut -d= -f1 {} +",
        "echo A=1 >> .env; cut -d= -f1 .env | sort -u",
    ],
)
def test_a_command_that_prints_no_value_runs(shop, command):
    raw = shop.bash(command)
    assert shop.run(command) == (raw.returncode, raw.stdout.decode())


@pytest.mark.parametrize(
    "command",
    [
        "cut -d= -f1- .env",
        "cut -d: -f1 .env",
        "sed 's/=.*/&/' .env",
        "sed 's/^URL=.*//' .env",
        "awk -F= '$1' .env",
        "awk -F= '{print $1; print}' .env",
        "awk 'END {print}' .env",
        "grep -o '^.*' .env",
        "cut -d= -f1 .env.y",
        "grep '^#' .env.y",
        "grep DB .env | head -1",
        "tac .env | head -1",
        "sort -rc .env",
        "echo A=1 >> .env; grep ^A= .env",
        'k=$(echo URL); grep "^$k=" .env',
        "for n in 1 2; do sed -n ${n}p .env; done",
        "awk -v k=$(echo URL) -F= '$1 == k {print $2} END {print NR}' .env",
    ],
)
def test_a_command_that_only_looks_like_those_is_refused(shop, command):
    shop.write(".env.y", '# OLD=three\nA="one\ntwo"')
    assert shop.run(command)[0] == 126


@pytest.mark.parametrize(
    "call",
    [
        "sed -n 'w ran'",
        "sed -e '1e touch ran' -e d",
        "awk '{print > \"ran\"}'",
        "awk '{system(\"touch ran\")}'",
        "perl -ne '`touch ran`'",
    ],
)
def test_a_script_that_does_more_than_print_is_never_tried(shop, project, call):
    assert shop.run(f"{call} .env")[0] == 126
    assert not (project / "ran").exists()


@pytest.mark.parametrize(
    "command",
    [
        "grep -rh PASS . | cut -d= -f2",
        "grep -r DB_PASSWORD . | awk -F= '{print $2}'",
        "set -a; . ./.e*v; env | grep PASS | sed 's/.*=//'",
        "source .env; echo mysql -p$DB_PASSWORD",
    ],
)
def test_a_weak_secret_is_masked_when_cut_from_its_key(work, command):
    work.write(".env", "DB_PASSWORD=Tr0ub4d\n")
    text = work.run(command)[1]
    assert "Tr0ub4d" not in text and "[masked: DB_PASSWORD]" in text


def test_a_weak_secret_is_masked_in_the_saved_output_of_a_read_of_its_file(work):
    work.write(".env", line := b"DB_PASSWORD=Tr0ub4d\n")
    assert "Tr0ub4d" not in shape(line, command="cat .env").text
    assert "Tr0ub4d" in shape(line, command="cat notes.md").text


def test_a_secret_in_a_variable_s_json_is_masked(work, monkeypatch):
    monkeypatch.setenv("APP_CONFIG", f'{{"apiKey": "{KEY}"}}')
    assert work.run("printenv APP_CONFIG")[1] == '{"apiKey": "[masked: apiKey]"}\n'


def test_a_weak_secret_s_word_is_shown_alone_where_no_key_was_cut(work):
    work.write(".env", "DB_PASSWORD=bookstore\n")
    work.write("bookstore/a", "")
    assert work.run("ls -d */ | sed 's,/,,'; echo $?")[1] == "bookstore\n0\n"


@pytest.mark.parametrize(
    "line", ["DB_PASS_PROD=hunter22", "API_KEY_OLD=tulip", "MNEMONIC='witch feed shame open creek'"]
)
def test_a_stage_after_the_key_or_a_wallet_s_phrase_is_a_secret_too(work, line):
    work.write(".env", line)
    key = line.partition("=")[0]
    assert work.run(f"source .env; echo ${key}")[1] == f"[masked: {key}]\n"


@pytest.mark.parametrize(
    "form",
    ["| DB_PASS | %s |", "DB_PASS is %s", '"name": "DB_PASS",\n "value": "%s"', "db-pass -> %s"],
)
def test_a_weak_secret_is_masked_however_it_is_set_beside_its_key(work, form):
    work.write(".env", "DB_PASS=walrus\n")
    work.write("job", f"echo '{form % 'walrus'}'; echo DB_PASS=; echo DB_NAME=walrus")
    assert work.run("sh job")[1] == f"{form % '[masked: DB_PASS]'}\nDB_PASS=\nDB_NAME=walrus\n"


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        ("# the old key was %s.", OLD),
        ("A=1 # was %s", OLD),
        ("HTTPS_PROXY=bob:%s@proxy:8080", "Winter2024"),
        ("ARGS=--verbose --password %s", "Winter2024"),
        ('JAAS=\'Plain required user="a" password="%s";\'', "Winter2024"),
        ("JWTKEY=%s", "bluewhale"),
        ("DB_PASS_REPLICA=%s", "tiger77"),
        ("API_KEY_MAPS=%s", "blue99whale"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be"])
def test_these_hold_a_secret_too(work, line, secret, encoding):
    work.write(".env", f"\ufeff{line % secret}\r\n".encode(encoding))
    work.write("text", line % secret)
    work.write("job", "cat text")
    assert secret not in work.run("sh job")[1]


@pytest.mark.parametrize(
    "line",
    [
        "DB_AUTH=scram-sha-256",
        "SECRET_CIPHER=aes-256-gcm",
        "PASSWORD_RESET_FROM=no-reply@shop.test",
        "COMMIT_HASH=9b2f1c7e4a0d83b65f1e2c9a7d4b0e6f3a8c5d12",
        "IMAGE=node:20-alpine@sha256:9b2f",
    ],
)
def test_a_setting_s_value_stays_in_source(work, line):
    work.write(".env", line)
    work.write("a.txt", line)
    assert work.run("cat a.txt") == (0, line)


def test_keys_can_be_listed_from_a_file_that_windows_saved(work):
    work.write(".env", "\ufeff# Local\r\nexport a = 1\r\n")
    assert work.run("cut -d= -f1 .env") == (0, "\ufeff# Local\r\nexport a \n")


@pytest.mark.parametrize("is_exported", [True, False])
@pytest.mark.parametrize(
    ("setting", "hidden"),
    [
        ("ORACLE_CONN=scott/tiger@prod", "tiger"),
        ("TARGET=scott/Winter2024@//host:1522/sales", "Winter2024"),
        ("TARGET=scott/tiger@host:1521/sales", "tiger"),
        ("SOURCE=jdbc:oracle:thin:scott/tiger@host:1600:sales", "tiger"),
        ("LOADER=sqlldr userid=c##scott/tiger@prod", "tiger"),
        ("TOKEN_GITLAB=bluewhale", "bluewhale"),
        ("CI_PASS_READER=tiger77", "tiger77"),
        ("KEY_STRIPE=blue99whale", "blue99whale"),
        (f"STRIPE={KEY}", KEY[:12]),
        ("TOKEN_GITLAB=7whales", "7whales"),
        ("TARGET=scott/tiger@prod", "tiger"),
        ("TOKEN_REFRESH=1h30m", ""),
        ("ACTION=actions/checkout@v4", ""),
        ("DB_IMAGE=acme/mariadb@sha256:12ab", ""),
        ("DB_PLUGIN=acme/migrate@1.2.0", ""),
        ("TOKEN_REFRESH=15min", ""),
        ("TOKEN_MODEL=gpt4-turbo", ""),
    ],
)
def test_a_setting_is_masked_only_if_it_is_a_secret(
    work, monkeypatch, setting, hidden, is_exported
):
    if is_exported:
        monkeypatch.setenv(*setting.split("=", 1))
    else:
        work.write(".env", f"{setting}\n")
    work.write("job", f"echo '{setting}'")
    text = work.run("sh < job")[1]
    assert "[masked" in text and hidden not in text if hidden else text == f"{setting}\n"


def test_a_weak_login_and_a_doubtful_word_alter_no_other_text(work):
    work.write(".env", "DB=scott/tiger@prod\nTOKEN_TRANSPORT=cookie\n")
    work.write("job", "echo a cookie for acme/tiger@v1; echo sqlplus $DB")
    shown = work.run("set -a; . ./.env; sh < job")[1]
    assert shown == "a cookie for acme/tiger@v1\nsqlplus [masked: DB]@prod\n"


@pytest.mark.parametrize(
    "setting",
    [
        f"DEPLOYED_COMMIT={made_up(40, 0, '0123456789abcdef')}",
        "USES=acme/setup@main",
        "WINDOW_ID=3F2B8C1E-7A4D-4E09-B6C5-1D9E8F0A2B47",
        f"CSP_NONCE={KEY}",
        f"EDITOR_SESSION_ID={KEY}",
        f"SCRATCH=/var/folders/{KEY}/T",
        "SUITE=TestHttp2ServerWithTls13AndIPv6",
    ],
)
def test_hashes_ids_and_paths_of_the_environment_are_shown(work, monkeypatch, setting):
    name, value = setting.split("=")
    monkeypatch.setenv(name, value)
    assert work.run(f"printenv {name}")[1] == f"{value}\n"


def test_a_property_may_be_set_with_a_space(work):
    work.rules('deny = ["*.properties"]')
    work.write("app.properties", "db.password  Winter2024\r\napi.token\ttiger\r\nname shop\r\n")
    work.write("job", "echo Winter2024 api.token=tiger shop")
    assert work.run("sh job")[1] == "[masked: db.password] api.token=[masked: api.token] shop\n"


@pytest.mark.parametrize(
    "value", [made_up(40, 0, "0123456789abcdef"), "3F2B8C1E-7A4D-4E09-B6C5-1D9E8F0A2B47"]
)
def test_what_may_be_a_commit_or_an_id_under_a_neutral_name_is_weak(work, monkeypatch, value):
    monkeypatch.setenv("MAILER", value)
    work.write("job", f"echo built {value}")
    assert work.run("env | grep ^MAILER")[1] == "MAILER=[masked: MAILER]\n"
    assert work.run("echo $MAILER")[1] == "[masked: MAILER]\n"
    assert work.run("sh job")[1] == f"built {value}\n"


def test_a_hex_key_that_is_no_commit_is_strong_under_a_neutral_name(work, monkeypatch):
    monkeypatch.setenv("MAILER", value := made_up(32, 0, "0123456789abcdef"))
    work.write("job", f"echo sent with {value}")
    assert work.run("sh job")[1] == "sent with [masked: MAILER]\n"


@pytest.mark.parametrize(
    "path",
    [
        *("build/.env", "web/.next/standalone/.env", "~/.vault-token"),
        *("node_modules/a/b/.env", "dist/a/b/c/.env.production"),
        *("~/.codex/auth.json", "~/.aws/sso/cache/1f.json"),
    ],
)
def test_a_secret_is_masked_though_the_command_does_not_name_its_file(work, path):
    text = f'{{"accessToken": "{KEY}"}}' if ".json" in path else KEY
    work.write(path, f"API_KEY={KEY}\n" if ".env" in path else text)
    work.write("job", f"cat {path}")
    assert_hidden(KEY, work.run("sh job")[1])


def test_a_kubeconfig_loses_its_secrets_and_keeps_its_names(work):
    def encoded(kind, body):
        return base64.b64encode(f"-----BEGIN {kind}-----\n{body}\n".encode()).decode()

    public = "clusters:\n- name: k8s-1a2b3c4d5e6f\n  cluster:\n"
    public += f"    certificate-authority-data: {encoded('CERTIFICATE', made_up(64, 5))}\n"
    private = f"    token: {KEY}\n    client-key-data: {encoded('EC PRIVATE KEY', OLD)}\n"
    work.write("~/.kube/config", f"{public}users:\n- user:\n{private}")
    work.write("job", "cat ~/.kube/config")
    masks = "    token: [masked: token]\n    client-key-data: [masked: client-key-data]\n"
    assert work.run("sh job")[1] == f"{public}users:\n- user:\n{masks}"
