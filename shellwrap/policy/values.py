"""Tell which settings hold a secret, and how strong it is."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

# Kinds of secret. An enum would slow the start of every command.
STRONG = 0  # masked everywhere, also in part
KEY_LINE = 1  # the same, but a public key or a certificate may share a part of it
WEAK = 2  # masked where it stands as its key's value
NAMED = 3  # a weak one whose key or file the command names: masked wherever it is a word

MIN_WEAK, MIN_STRONG, MIN_RANDOM, MIN_PHRASE = 3, 8, 12, 20  # characters
MAX_TYPED = 4_000  # characters of a command that are searched; the ledger keeps far fewer
PASSWORD_WORDS = ("password", "passwd", "passphrase", "passcode", "secret", "secrets", "mnemonic")
SECRET_WORDS = (
    *PASSWORD_WORDS,
    *("key", "keys", "token", "tokens", "pass", "pwd", "pw", "credential", "credentials", "creds"),
    *("auth", "authorization", "salt", "pepper", "pat", "pin", "psk", "sig"),
)
SECRET_ENDINGS = (
    *PASSWORD_WORDS,
    *("token", "pass", "pwd", "pw", "key"),
)
QUALIFIED = ("_api_key_", "_pwd_", "b_pass_")  # a secret whatever follows, as in DB_PASS_REPLICA
# Before another word, as in TOKEN_GITLAB, these start a secret's key as often as a setting's.
LEADING_WORDS = frozenset(["token", "pat", "pass", "pw", "apikey", "credentials", "creds"])
STAGES = ("prod", "production", "live", "staging", "stage", "qa", "dev", "test", "old", "new")
FALSE_FRIENDS = (
    *("askpass", "bypass", "compass", "oldpwd", "donkey", "hockey", "hotkey", "monkey", "pubkey"),
    *("publickey", "turkey", "valkey"),
)
# A key that ends in one of these says something about a secret, as TOKEN_URL does.
DESCRIPTIVE_WORDS = (
    *("algorithm", "audience", "backend", "dir", "domain", "email", "enabled", "endpoint", "env"),
    *("expiration", "expiry", "file", "header", "host", "in", "issuer", "length", "method", "mode"),
    *("ms", "name", "path", "prefix", "provider", "region", "scope", "seconds", "timeout", "ttl"),
    *("type", "uri", "url", "user", "username", "version", "hasher", "hashers", "limit", "count"),
    *("size", "field", "column", "policy", "format", "encoding", "rounds", "sock", "strategy"),
    *("storage", "store", "manager", "engine", "driver", "route", "page", "pattern", "regex"),
    *("required", "template", "subject", "table", "source", "location", "command", "lifetime"),
    *("alg", "algo", "cipher", "scheme", "arn", "from", "encoder"),
)
# With one of these a key names a secret only if its value looks random: MAX_TOKENS, CACHE_KEY.
OTHER_SENSES = frozenset(
    [
        *("max", "min", "num", "partition", "sort", "foreign", "primary", "cache", "config"),
        *("project", "routing", "storage", "use", "enable", "disable", "require", "skip"),
    ]
)
# Right before a final "key", these say whose label it is: MODEL_KEY, but not MODEL_API_KEY.
LABELLED = ("model", "issue", "step", "plan", "flag", "feature", "queue", "job", "idempotency")
# These values look random, and stand in ordinary output.
PUBLIC_WORDS = (
    *("sha", "commit", "revision", "rev", "digest", "checksum", "version", "image", "tag"),
    *("host", "hostname", "domain", "model", "bucket", "branch", "release", "path", "dir", "file"),
    *("ami", "arn", "class", "handler"),
)
# With one of these, or of PUBLIC_WORDS, a variable's random value is no key.
ID_WORDS = frozenset(
    [
        *("id", "ids", "uid", "uuid", "guid", "sid", "hash", "nonce", "integrity", "fingerprint"),
        *("session", "trace", "request", "run", "job", "build", "instance", "seed", "etag", "ref"),
        *("address", "public", "pubkey", "publickey", "client", "account", "folder", "sheet"),
        "traceparent",
        *("md", "head", "base", "action", "package", "plugin", "module", "repo", "repository"),
    ]
)
KEY_LENGTHS = range(24, 129)  # of a value that is taken for a key by its look alone
MIN_UNSURE, MIN_SURE = 16, 32  # characters of a random value under a neutral name
ID_LENGTHS = (36, 40, 64)  # of a UUID and of git's hashes, which stand in ordinary output
UNITS = (
    *("", "ms", "s", "sec", "second", "m", "min", "minute", "h", "hr", "hour", "d", "day"),
    *("w", "week", "month", "y", "year", "k", "kb", "mb", "gb", "x", "%"),
)
BRANCHES = ("main", "master", "develop", "latest", "next", "stable", "HEAD")
# Without one of these nearby, `a/b@c` may be a package and its version, not Oracle's login.
DATABASE_WORDS = frozenset(
    [
        *("oracle", "ora", "orcl", "orclpdb", "xe", "xepdb", "freepdb", "tns", "sqlplus", "sql"),
        *("db", "database", "dsn", "jdbc", "conn", "connect", "connection", "login", "logon"),
        *("userid", "connstr", "dburl"),
    ]
)
ENCODED_PEM = "LS0tLS1CRUdJTi"  # `-----BEGIN ` in base64, as Kubernetes stores it
PLACEHOLDERS = (
    *("admin", "changeit", "changeme", "default", "development", "disabled", "dummy", "example"),
    *("localhost", "minioadmin", "mysql", "none", "optional", "pass", "password", "placeholder"),
    *("postgres", "postgresql", "production", "redacted", "required", "root", "secret", "test"),
    *("todo", "undefined", "user", "guest", "rabbitmq", "true", "false", "null", "yes", "off"),
    *("basic", "bearer", "enabled", "jwt", "oauth", "token"),
)
PRETEND_WORDS = frozenset(["dev", "dummy", "example", "fake", "local", "placeholder", "test"])
PLACEHOLDER_STARTS = ("your-", "your_", "your ", "change-me", "change_me", "replace-", "replace_")
MADE_UP_PARTS = ("xxxxxx", "1234567", "abcdefg", "0000000000", "example")
KEY_NAMES = ("id_rsa", "id_ed25519", "id_ecdsa")
FILE_ENDINGS = (".json", ".pem", ".key", ".p12", ".txt", ".yml", ".yaml", ".csv", ".pub", ".sh")
# A variable's value with one of these may hold a secret, whatever its key.
HINTS = ("://", "@tcp(", "@unix(", "password", "pwd=", "private key")
FAINT_HINTS = ("key", "token", "secret", "bearer", "authorization")  # if the value is random
RANDOM_ENDINGS = (
    "COOKIE",
    "COOKIES",
    "DSN",
    "HEADERS",
    "_SESSION",
)  # of a variable whose random parts are secret
SYMBOLS = frozenset("!@#$%^&*+=?~")
URL_MARKS = str.maketrans("/?&=@:#;,", " " * 9)
WORD_MARKS = str.maketrans(";,\"'()", "      ")
KEY_MARKS = str.maketrans("_-./: ", "      ")
# Digits, capitals and small letters as one character each, and all else as a space.
CLASSES = bytes(
    48 if 48 <= n <= 57 else 65 if 65 <= n <= 90 else 97 if 97 <= n <= 122 else 32
    for n in range(256)
)
CONSONANTS = bytes(99 if chr(n).lower() in "bcdfghjklmnpqrstvwxz" else 32 for n in range(256))


class Secret(str):
    """A value, with the key that its mask names. A plain string counts as a strong one."""

    __slots__ = ("key", "kind")
    key: str
    kind: int

    def __new__(cls, value: str, key: str = "", kind: int = STRONG) -> Secret:
        secret = str.__new__(cls, value)
        secret.key, secret.kind = key, kind
        return secret


def split_setting(line: str) -> tuple[str, str] | None:
    """`KEY=value`, `export KEY = value` or `"key": value` as its key and its raw value."""
    line = line.strip().removeprefix("\ufeff").removeprefix("- ")
    line = line.removeprefix("declare -x ")
    if line.startswith(("export ", "export\t")):
        line = line[6:].lstrip()
    for separator in ("=", ":"):
        key, found, value = line.partition(separator)
        key = key.strip().strip("\"'")
        if key.startswith(("//", "@")):  # an .npmrc key starts with its registry
            key = key.rpartition(":")[2]
        name = key.replace("-", "_").replace(".", "_")
        if (
            found
            and name
            and f"_{name}".isidentifier()
            and not value.startswith("//" if found == ":" else "\0")
        ):
            return key, value.strip()
    return None


def words_of(key: str) -> list[str]:
    if not key.isupper() and not key.islower():
        pairs = zip(" " + key, key[:100], strict=False)
        key = "".join(f" {c}" if c.isupper() and before.islower() else c for before, c in pairs)
    words = [word.rstrip("0123456789") for word in key.lower().translate(KEY_MARKS).split()]
    return [word for word in words if word]


def is_secret_word(word: str) -> bool:
    return word in SECRET_WORDS or (word.endswith(SECRET_ENDINGS) and word not in FALSE_FRIENDS)


MAX_JUDGED = 1_000
judged_keys: dict[str, bool] = {}  # functools is too slow to load


def names_secret(key: str) -> bool:
    """Remembers, since the proxy asks this of each variable for each result."""
    if key in judged_keys:
        return judged_keys[key]
    words = words_of(key)
    is_secret = any(map(is_secret_word, words)) and words[-1] not in DESCRIPTIVE_WORDS
    if len(judged_keys) < MAX_JUDGED:
        judged_keys[key] = is_secret
    return is_secret


def is_placeholder(value: str) -> bool:
    lowered = value.lower()
    words = set(lowered.translate(KEY_MARKS).split())
    return (
        lowered in PLACEHOLDERS
        or bool(words & PRETEND_WORDS and words <= PRETEND_WORDS.union(SECRET_WORDS, ["api"]))
        or lowered.startswith((*PLACEHOLDER_STARTS, "${", "$(", "{{", "[masked"))
        or lowered.endswith(("-here", "_here", "xxxxxx", "..."))
        or (value.startswith("<") and value.endswith(">"))
        or (value.startswith("$") and value[1:].isidentifier() and value.isupper())
        or len(set(value)) < 2
    )


def is_path(value: str) -> bool:
    top, slash, _ = value[1:].partition("/")
    is_absolute = value[:1] == "/" and top.isalpha() and top[1:].islower()
    is_absolute &= bool(slash) or len(top) < MIN_STRONG
    return (
        is_absolute
        or value.startswith(("./", "../", "~/", *KEY_NAMES))
        or value.endswith(FILE_ENDINGS)
    )


def is_made_up(value: str) -> bool:
    """As in documentation: `AKIAIOSFODNN7EXAMPLE`, `sk-1234567890`."""
    return any(map(value.lower().__contains__, MADE_UP_PARTS))


def looks_random(word: str) -> bool:
    """Whether digits, capitals and small letters alternate more than in any name."""
    classes = word.encode(errors="replace").translate(CLASSES)
    length = len(classes) - classes.count(b" ")
    switches = sum(map(classes.count, (b"0a", b"a0", b"0A", b"A0", b"aA")))
    return length >= MIN_RANDOM and switches >= max(4, length / (6 if b"0" in classes else 4.5))


def is_wordy(text: bytes) -> bool:
    """Whether it reads as words, each perhaps with a number after it: `django-insecure-v2`."""
    classes = text.translate(CLASSES)
    is_mixed = b"0a" in classes or b"0A" in classes or classes.count(b"aA") > len(text) / 5
    return not (is_mixed or b"000000" in classes or b"cccccc" in text.translate(CONSONANTS))


def is_identifier(value: str) -> bool:
    words = value.translate(KEY_MARKS).split()
    return len(words) > 1 and value.islower() and all(map(str.isalnum, words))


def is_amount(value: str) -> bool:
    """As `3600`, `1.5h`, `1h30m` or `7 days`."""
    units = "".join(" " if c in "0123456789.,:/-_" else c for c in value.lower()).split()
    return value[0].isdigit() and all(it in UNITS or it.removesuffix("s") in UNITS for it in units)


def last_of(words: list[str]) -> str:
    return next((word for word in reversed(words) if word not in STAGES), "")


def is_password(words: list[str]) -> bool:
    return any(word.endswith(PASSWORD_WORDS) for word in words)


def is_doubtful(key: str) -> bool:
    """Whether it has a secret's word, but may well name a setting: TOKEN_REFRESH, CACHE_KEY."""
    words = words_of(key)
    is_qualified = any(map(f"_{'_'.join(words)}_".__contains__, QUALIFIED))
    is_meant = (is_secret_word(last_of(words)) or is_qualified) and OTHER_SENSES.isdisjoint(words)
    return names_secret(key) and not (is_meant or is_password(words))


def is_label(words: list[str], value: str) -> bool:
    """As `MODEL_KEY=gpt-4o-mini`, or a `CACHE_KEY` that joins a name and a commit."""
    if words[-2:] == ["cache", "key"]:
        parts = value.translate(KEY_MARKS).split()
        return len(parts) > 1 and 40 in map(len, parts)
    is_named = len(words) > 1 and words[-1] == "key" and words[-2] in LABELLED
    return is_named and not looks_random(value)


def kind_of(key: str, value: str, *, by_look: bool = True) -> int | None:
    """None if it is no secret. With `by_look`, a random-looking value is one under any key."""
    if len(value) < MIN_WEAK or is_placeholder(value) or is_path(value):
        return None
    words = words_of(key)
    is_random = " " not in value and looks_random(value)
    if not names_secret(key):
        is_public = "commit" in words or (bool(words) and words[-1] in PUBLIC_WORDS)
        return STRONG if by_look and is_random and not (is_public or is_made_up(value)) else None
    if value.startswith(ENCODED_PEM):
        return KEY_LINE
    plain = value.encode(errors="replace")
    if is_label(words, value):
        return None
    if is_random or (len(value) >= MIN_RANDOM and " " not in value and not is_wordy(plain)):
        return STRONG
    if is_doubtful(key):
        leads = words[0] == "key" or not LEADING_WORDS.isdisjoint(words)
        is_setting = is_amount(value) or words[-1] in PUBLIC_WORDS or OTHER_SENSES & {*words}
        return WEAK if leads and not is_setting else None
    if last_of(words) in ("auth", "id") and is_identifier(value):  # DB_AUTH=scram-sha-256
        return WEAK
    mixes = any(map(str.isalpha, value)) and any(c.isdigit() or c in SYMBOLS for c in value)
    is_phrase = is_password(words) and len(value) + value.count(" ") >= MIN_PHRASE
    return STRONG if (mixes and len(value) >= MIN_STRONG) or is_phrase else WEAK


def judged(key: str, value: str, label: str, *, by_look: bool = True) -> list[Secret]:
    kind = kind_of(key, value, by_look=by_look)
    return [] if kind is None else [Secret(value, label, kind)]


def in_url(url: str, label: str, *, by_look: bool = True) -> list[Secret]:
    """A URL's password, its secret parameters, and a webhook's random part."""
    login, _, location = url.partition("://")[2].rpartition("@")
    user, _, password = login.partition(":")
    if "/" in user:  # the `@` is in the path
        user, password, location = "", "", f"{login}@{location}"
    path, _, query = location.partition("/")[2].partition("?")
    rest = f"{user} {path}" if by_look or "hook" in f"{label}{url}".lower() else user
    found = [s for word in rest.translate(URL_MARKS).split() for s in judged("", word, label)]
    for parameter in (query or location.partition("?")[2]).split("&"):
        key, _, value = parameter.partition("=")
        found += judged(key, value, label, by_look=by_look)
    if "%" in password:
        from urllib.parse import unquote  # noqa: PLC0415 - slow to load

        found += judged("password", unquote(password), label)
    return judged("password", password, label) + found


def in_setting(key: str, value: str, *, by_look: bool = True) -> list[Secret]:
    """The secrets in one value: itself, or its lines, fields or URLs."""
    if "\n" in value or "\\n" in value:
        lines = [line.strip() for line in value.replace("\\n", "\n").split("\n")]
        if "PRIVATE KEY" in value and not value.startswith("{"):
            lines = [line for line in lines if len(line) >= MIN_STRONG and "-----" not in line]
            return [Secret(line, key, KEY_LINE) for line in lines]
        if "-----BEGIN " in value and "PRIVATE KEY" not in value:  # a certificate, a public key
            return []
        if not value.startswith("{"):
            pairs = [split_setting(line) or (key, line) for line in lines]
            return [s for k, v in pairs for s in in_setting(k, v.strip(',"'), by_look=by_look)]
    if value.startswith(("{", "[{")) and value.count('"') >= 4:
        return in_json(value, by_look or key.upper().endswith("AUTH"))
    if value.startswith("${") and value.endswith("}") and ":-" in value:  # a default
        value = value[value.rindex(":-") + 2 :].rstrip("}")
    if value.isalnum():
        return judged(key, value, key, by_look=by_look)
    scheme, is_url, _ = value.partition("://")
    is_list = ";" in value and "=" in value
    found = []
    if not (
        is_url and scheme.islower() and scheme.translate(KEY_MARKS).split("+")[0][-3:].isalpha()
    ):
        found = judged(key, value, key, by_look=by_look and not (is_list or is_url))
        found += judged(key, value.partition("#")[0], key) if found and "#" in value else []
    return found + in_fields(key, value, bool(found), by_look)


def in_fields(key: str, value: str, is_secret: bool, by_look: bool) -> list[Secret]:
    """In `Server=db;Password=x`, `password x`, `Bearer x` or a list."""
    words = value.translate(WORD_MARKS).split()
    found = []
    for before, word in zip(["", *words], words, strict=False):
        (name, _, rest), is_random = word.partition("="), looks_random(word)
        found += in_oracle_login(word, key, value)
        if "://" in word:
            found += in_url(word, key, by_look=by_look)
        elif is_login(word):
            found += in_url(f"://{word}", key, by_look=by_look)
        elif (
            rest.strip("=") and name.lstrip("-").replace(".", "_").replace("-", "_").isidentifier()
        ):
            found += judged(name, rest, key, by_look=by_look)
        elif before.lower().strip("-=:").rpartition("=")[2] in ("password", "bearer"):
            found += judged("password", word, key)
        elif (before == "Basic" or (before[-1:] == ":" and names_secret(before))) and is_random:
            found.append(Secret(word, key))
        elif word != value:
            members = judged(key if is_secret else "", word, key, by_look=by_look)
            found += [member for member in members if member.kind == STRONG]
    return found


def is_login(word: str) -> bool:
    """`user:password@host:port`, or Go's `user:password@tcp(host)`."""
    login, _, host = word.rpartition("@")
    port = host.partition(":")[2].partition("/")[0]
    return ":" in login and (host in ("tcp", "unix") or (port.isdigit() and len(port) < 6))


def in_oracle_login(word: str, key: str, value: str) -> list[Secret]:
    """`user/password@db`. A weak password goes with its user, so that it alters no path."""
    login, _, host = word.rpartition("@")
    start, _, password = login.partition("/")
    user = start.rpartition(":")[2].rpartition("=")[2]
    if not (password and user.replace("#", "_").isidentifier()) or "/" in password:
        return []
    is_address = host.startswith("//") or ":1521" in host
    is_version = host.startswith("sha256:") or not host.strip("v.0123456789")
    words = words_of(f"{key} {value.translate(URL_MARKS)}")
    if is_version:
        return []
    if not is_address and DATABASE_WORDS.isdisjoint(words):
        is_package = host in BRANCHES or "." in host or names_id(key)
        return [] if is_package or word != value else [Secret(word, key, WEAK)]
    found = judged("password", password, key)
    return found + [Secret(f"{user}/{it}", key, WEAK) for it in found if it.kind == WEAK]


def in_json(text: str, by_look: bool) -> list[Secret]:
    """Secrets in a value that is itself a JSON object."""
    parts = text.replace('\\"', '"').split('"')
    pairs = zip(parts[1::2], parts[2::2], parts[3::2], strict=False)
    found = [(key, value) for key, between, value in pairs if between.strip() == ":"]
    return [secret for key, value in found for secret in in_setting(key, value, by_look=by_look)]


def names_id(key: str) -> bool:
    return any(it in ID_WORDS or it in PUBLIC_WORDS + DESCRIPTIVE_WORDS for it in words_of(key))


def may_be_key(key: str, value: str) -> bool:
    """Hex, a UUID or base64 under a name that doesn't say what it is."""
    parts = value.rstrip("=").replace("+", "/").translate(KEY_MARKS).split()
    if " " in value or not all(map(str.isalnum, parts)) or is_path(value) or names_id(key):
        return False
    is_words = max(map(len, parts), default=0) < MIN_RANDOM
    return not (is_words or is_name(value)) and looks_random(value)


def looks_like_key(key: str, value: str) -> bool:
    """Hashes have letters of one case, names have few capitals, and an id's key says what it is."""
    if len(value) not in KEY_LENGTHS or not value.replace("-", "").replace("_", "").isalnum():
        return False
    longest = max(value.translate(KEY_MARKS).split(), key=len)
    is_mixed = longest not in (longest.lower(), longest.upper())
    return is_mixed and not (is_name(longest) or names_id(key)) and looks_random(value)


def ends_in_key(key: str, url: str) -> bool:
    """As some providers' endpoints do: `https://host/v2/KEY`."""
    last = url.rstrip("/").rpartition("/")[2] if url.startswith(("http", "wss:")) else ""
    is_long = len(last) >= MIN_SURE and len(last) not in ID_LENGTHS
    return is_long and ID_WORDS.isdisjoint(words_of(key)) and may_be_key("", last)


def is_name(text: str) -> bool:
    """In CamelCase, capitals are few and no small letter follows a digit."""
    small, capitals = sum(map(str.islower, text)), sum(map(str.isupper, text))
    return 0 < 2 * capitals < small and b"0a" not in text.encode(errors="replace").translate(
        CLASSES
    )


def in_environment(variables: Mapping[str, str]) -> list[Secret]:
    """Many a variable holds a hash or an id, so a random look is not enough for a secret."""
    found = []
    for key, value in variables.items():
        kind = key.rpartition("_")[0] if key[-1:].islower() else key  # as in OP_SESSION_acme
        by_look, mentions = kind.endswith(RANDOM_ENDINGS), value.lower().__contains__
        by_look |= looks_like_key(key, value) or ends_in_key(key, value)
        if by_look or names_secret(key) or any(map(mentions, HINTS)):
            found += in_setting(key, value, by_look=by_look)
        elif "@" in value and "/" in value:
            found += in_fields(key, value, False, by_look)
        elif any(map(mentions, FAINT_HINTS)) and ("=" in value or " " in value or '"' in value):
            found += filter(looks_random, in_setting(key, value, by_look=False))
        elif len(value) >= MIN_UNSURE and value[0] != "/" and may_be_key(key, value):
            is_id = len(value) in ID_LENGTHS or len(value) < MIN_SURE or "-" in value
            found.append(Secret(value, key, WEAK if is_id else STRONG))
    return found


def as_secrets(given: Iterable[str]) -> list[Secret]:
    """Each line of a plain string is a strong one."""
    found = []
    for it in given:
        if isinstance(it, Secret):
            found.append(it)
        else:
            found += [Secret(line) for line in it.splitlines() if line.strip()]
    return found


def encoded(secrets: list[Secret]) -> list[Secret]:
    """In base64, as a tool prints a file that it is given to make a Kubernetes secret of."""
    if not secrets:
        return []
    from binascii import b2a_base64  # noqa: PLC0415 - seldom needed

    texts = ((b2a_base64(it.encode(errors="replace"), newline=False), it) for it in secrets)
    return [Secret(text.decode(), it.key) for text, it in texts if len(text) >= MIN_STRONG]


def as_strong(secrets: Iterable[str]) -> list[str]:
    """For what is kept or shared, where a needless mask costs less than a leak."""
    return [Secret(it, getattr(it, "key", "")) for it in secrets if len(it) >= MIN_STRONG]


def in_command(command: str) -> list[Secret]:
    """Secrets typed as `TOKEN=x`, `--password x`, `Bearer x`, `"token": "x"` or `-u name:x`."""
    words = command[:MAX_TYPED].translate(WORD_MARKS).replace(" :", ":").split()
    found = []
    for before, word in zip(["", *words], words, strict=False):
        key, _, value = word.partition("=")
        if "://" in word:
            found += in_url(word, "password")
            continue
        if before.lower() in ("bearer", "basic"):
            key, value = "token", word
        elif before in ("-u", "--user"):
            key, value = "password", word.partition(":")[2]
        elif before.endswith(":") or (before[:2] == "--" and "=" not in before and word[0] != "-"):
            key, value = before.lstrip("{"), word
        if len(value) >= MIN_STRONG and kind_of(key, value, by_look=False) is not None:
            found.append(Secret(value, key.strip("-:")))
    return found
