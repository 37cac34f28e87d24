"""Find the settings in a file's text, and tell which of their values are secret."""

from __future__ import annotations

from shellwrap.policy.files import is_dotenv

MASK = "[masked]"
MIN_SECRET = 8  # characters
MAX_TYPED = 4_000  # characters of a command that are searched; the ledger keeps far fewer
QUOTES = ('"', "'", "`")
SECRET_WORDS = (
    *("key", "keys", "token", "tokens", "secret", "secrets", "password", "passwd", "passphrase"),
    *("pass", "pwd", "pw", "credential", "credentials", "auth", "salt", "pepper", "pat"),
)
SECRET_ENDINGS = ("apikey", "accesskey", "privatekey", "token", "secret", "password", "passwd")
# A key that ends in one of these says something about a secret, as TOKEN_URL does.
DESCRIPTIVE_WORDS = (
    *("algorithm", "audience", "backend", "dir", "domain", "email", "enabled", "endpoint", "env"),
    *("expiration", "expiry", "file", "header", "host", "in", "issuer", "length", "method", "mode"),
    *("ms", "name", "path", "prefix", "provider", "region", "scope", "seconds", "timeout", "ttl"),
    *("type", "uri", "url", "user", "username", "version", "hasher", "hashers", "limit", "count"),
    *("size", "field", "column", "policy", "format", "encoding", "rounds"),
)
# Nor does a key with one of these name a secret, as in MAX_TOKENS and SORT_KEY.
OTHER_SENSES = frozenset(["max", "min", "num", "partition", "sort", "foreign"])
PLACEHOLDERS = (
    *("admin", "changeit", "changeme", "default", "development", "disabled", "dummy", "example"),
    *("localhost", "minioadmin", "mysql", "none", "optional", "pass", "password", "placeholder"),
    *("postgres", "postgresql", "production", "redacted", "required", "root", "secret", "test"),
    *("todo", "undefined", "user", "guest", "rabbitmq"),
)
PRETEND_WORDS = frozenset(["dev", "dummy", "example", "fake", "local", "placeholder", "test"])
PLACEHOLDER_STARTS = ("your-", "your_", "your ", "change-me", "change_me", "replace-", "replace_")
URL_MARKS = str.maketrans("/?&=@:#;,", " " * 9)
WORD_MARKS = str.maketrans(";,\"'()", "      ")
DELIMITERS = str.maketrans("\"'<>", "\0" * 4)
PUNCTUATION = str.maketrans("=:,([{", " " * 6)
TYPES = ("str", "string", "String")
KEY_MARKS = str.maketrans("_-./: ", "      ")
# Digits, capitals and small letters as one character each, and all else as a space.
CLASSES = bytes(
    48 if 48 <= n <= 57 else 65 if 65 <= n <= 90 else 97 if 97 <= n <= 122 else 32
    for n in range(256)
)


def text_of(data: bytes) -> str:
    return data.decode(errors="surrogateescape").removeprefix("\ufeff")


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


def closing_quote(text: str, quote: str) -> int:
    return (text.replace("\\\\", "..").replace('\\"', "..") if quote == '"' else text).find(quote)


def settings(text: str) -> list[tuple[str, str]]:
    """Each key with its unquoted value, which may span lines. A line with no key has key ""."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    last_with = {q: n for n, line in enumerate(lines) for q in QUOTES if q in line}
    found = []
    index = 0
    while index < len(lines):
        key, value = split_setting(lines[index]) or ("", lines[index].strip())
        index += 1
        if key and value.startswith(QUOTES):
            quote, parts = value[0], [value[1:]]
            while (end := closing_quote(parts[-1], quote)) < 0 and index <= last_with[quote]:
                parts.append(lines[index])
                index += 1
            value = "\n".join([*parts[:-1], parts[-1][:end] if end >= 0 else parts[-1]])
        elif key:
            value = "" if value.startswith("# ") else value.split(" #")[0].split("\t#")[0].strip()
        if key or value:
            found.append((key, value))
    return found


def masked_setting(key: str, value: str) -> str | None:
    """`KEY=[masked]`, unless the key may be a line of base64 that ends in `=`."""
    is_mixed = key not in (key.upper(), key.lower())
    if not key or len(key) > 100 or (is_mixed and len(key) > 11 and not value.strip("=")):
        return None
    return f"{key}={MASK if value.strip(''.join(QUOTES)) else ''}"


def masked_line(line: bytes) -> bytes:
    """One line of a dotenv file as `KEY=[masked]`, or nothing if it sets no key."""
    setting = masked_setting(*split_setting(text_of(line)) or ("", ""))
    return f"{setting}\n".encode() if setting else b""


def names_secret(key: str) -> bool:
    if not key.isupper():
        key = "".join(f" {letter}" if letter.isupper() else letter for letter in key[:100])
    words = [word.rstrip("0123456789") for word in key.lower().translate(KEY_MARKS).split()]
    if not words or words[-1] in DESCRIPTIVE_WORDS or not OTHER_SENSES.isdisjoint(words):
        return False
    return any(word in SECRET_WORDS or word.endswith(SECRET_ENDINGS) for word in words)


def is_placeholder(value: str) -> bool:
    lowered = value.lower()
    words = set(lowered.translate(KEY_MARKS).split())
    return (
        lowered in PLACEHOLDERS
        or bool(words & PRETEND_WORDS and words <= PRETEND_WORDS.union(SECRET_WORDS, ["api"]))
        or lowered.startswith((*PLACEHOLDER_STARTS, "${", "$(", "{{", "./", "~/"))
        or lowered.endswith(("-here", "_here", "xxxxxx", "..."))
        or (value.startswith("<") and value.endswith(">"))
        or (value.startswith("$") and value[1:].isidentifier() and value.isupper())
        or len(set(value)) < 2
    )


def looks_random(word: str) -> bool:
    """Whether digits, capitals and small letters alternate more than in any name."""
    classes = word.encode(errors="replace").translate(CLASSES)
    length = len(classes) - classes.count(b" ")
    switches = sum(map(classes.count, (b"0a", b"a0", b"0A", b"A0", b"aA")))
    return length >= 12 and switches >= max(4, length / (6 if b"0" in classes else 4.5))


def in_url(url: str) -> list[str]:
    """A URL's password, and its parts that look random, such as a webhook's token."""
    rest = url.partition("://")[2]
    login, _, location = rest.rpartition("@")
    password = "" if "/" in login.partition(":")[0] else login.partition(":")[2]
    path = location.partition("/")[2]
    found = [word for word in f"{login} {path}".translate(URL_MARKS).split() if looks_random(word)]
    for parameter in path.partition("?")[2].split("&"):
        key, _, value = parameter.partition("=")
        found += [value] if is_secret(key, value) else []
    if password and not is_placeholder(password):
        found.append(password if len(password) >= MIN_SECRET else f":{password}@")
        if "%" in password:
            from urllib.parse import unquote  # noqa: PLC0415 - slow to load

            found += [plain for plain in [unquote(password)] if len(plain) >= MIN_SECRET]
    return found


def is_secret(key: str, value: str) -> bool:
    if len(value) < MIN_SECRET or is_placeholder(value):
        return False
    return names_secret(key) or (" " not in value and looks_random(value))


def in_setting(key: str, value: str) -> list[str]:
    """The secrets in one value, in each spelling that a program may print."""
    if "\n" in value or "\\n" in value:
        lines = [line.strip() for line in value.replace("\\n", "\n").split("\n")]
        key = "key" if "PRIVATE KEY" in value else key
        inner = [split_setting(line) for line in lines]
        found = [line for line in lines if is_secret(key, line) and not line.startswith("-----")]
        return found + [
            s for pair in inner if pair for s in in_setting(pair[0], pair[1].strip(',"'))
        ]
    if value.startswith(("{", "[{")) and value.count('"') >= 4:
        return in_json(value) + (spellings(value) if names_secret(key) else [])
    if "://" in value:
        return [secret for word in value.split() if "://" in word for secret in in_url(word)]
    if value.startswith("${") and value.endswith("}") and ":-" in value:  # a default
        value = value[value.rindex(":-") + 2 :].rstrip("}")
    if not is_secret(key, value):
        return in_words(value.translate(WORD_MARKS))
    plain = value.replace('\\"', '"').replace("\\$", "$").replace("\\\\", "\\")
    # A list's members, and a token after a word such as Bearer, but not a passphrase's words.
    parts = value.replace(",", " ").replace(";", " ").split()
    words = [word for word in parts if is_secret("" if word.isalpha() else key, word)]
    uncommented = [start for start in [value.partition("#")[0]] if is_secret(key, start)]
    return [*spellings(value), *spellings(plain), *words, *uncommented]


def spellings(value: str) -> list[str]:
    """As it is, and as shells, Python and JSON quote it."""
    doubled = value.replace("\\", "\\\\")
    quoted = doubled.replace('"', '\\"')
    found = [value, doubled, quoted, quoted.replace("$", "\\$").replace("`", "\\`")]
    found += [value.replace("'", "'\\''"), doubled.replace("'", "\\'")]
    if not value.isascii():
        import json  # noqa: PLC0415 - slow to load

        found.append(json.dumps(value)[1:-1])
    return found


def in_json(text: str) -> list[str]:
    """Secrets in a value that is itself a JSON object."""
    parts = text.replace('\\"', '"').split('"')
    pairs = zip(parts[1::2], parts[2::2], parts[3::2], strict=False)
    found = [(key, value) for key, between, value in pairs if between.strip() == ":"]
    return [secret for key, value in found for secret in in_setting(key, value)]


def in_words(text: str) -> list[str]:
    """Secrets in free text, such as `password hunter2go` or `Server=db Password=hunter2go`."""
    words = text.split()
    found = []
    for before, word in zip(["", *words], words, strict=False):
        key, equals, value = word.partition("=")
        if not (equals and value.strip("=")):
            key, value = before if before == "password" else "", word
        found += [value] if is_secret(key, value) else []
    return found


def in_code(line: str) -> list[str]:
    """Secrets between quotes or tags, as in `define('DB_PASSWORD', 'x')` or `<token>x</token>`."""
    pieces = line[:MAX_TYPED].translate(DELIMITERS).split("\0")
    found = []
    for at in range(1, len(pieces) - 1):
        if len(value := pieces[at]) >= MIN_SECRET and " " not in value and "://" not in value:
            before = " ".join(pieces[max(0, at - 2) : at]).translate(PUNCTUATION).split()
            key = next((word for word in reversed(before) if word not in TYPES), "")
            found += (
                [value] if names_secret(key) and is_secret(key, value) and value[0] != "/" else []
            )
    return found


def in_command(command: str) -> list[str]:
    """Secrets typed as `TOKEN=x`, `--password x`, `Bearer x`, `"token": "x"` or `-u name:x`."""
    words = command[:MAX_TYPED].translate(WORD_MARKS).replace(" :", ":").split()
    found = []
    for before, word in zip(["", *words], words, strict=False):
        key, _, value = word.partition("=")
        if "://" in word:
            found += in_url(word)
            continue
        if before.lower() in ("bearer", "basic"):
            key, value = "token", word
        elif before in ("-u", "--user"):
            key, value = "password", word.partition(":")[2]
        elif before.endswith(":") or (before[:2] == "--" and "=" not in before and word[0] != "-"):
            key, value = before.lstrip("{"), word
        if len(value) >= MIN_SECRET and names_secret(key) and not is_placeholder(value):
            found.append(value)
    return found


def secrets_in(name: str, data: bytes) -> list[str]:
    """The secret values in a denied file of any format."""
    text = data.decode("utf-16", "replace") if data[:2] == b"\xff\xfe" else text_of(data)
    if "\0" in text:
        return []
    if name == ".pgpass":
        return [s for line in text.split() for s in in_setting("pass", line.split(":", 4)[-1])]
    if text.lstrip().startswith(("{", "[{")):  # JSON, perhaps on one line
        text = text.replace('{"', '\n"').replace(', "', '\n"').replace(',"', '\n"')
    found = [] if is_dotenv(name) else [s for line in text.split("\n") for s in in_code(line)]
    text = text.replace(": >-\n", ": ").replace(": |-\n", ": ")  # YAML's folded values
    in_key = False
    pairs = settings(text)
    if any("\n" in value for _, value in pairs):  # or was a quote left open by mistake?
        pairs += [pair for line in text.splitlines() for pair in settings(line)]
    for key, value in pairs:
        if value.startswith("-----") and "\n" not in value and "\\n" not in value:
            in_key = "BEGIN" in value and "PRIVATE KEY" in value
        elif in_key:
            found += [line for line in [key + value] if len(line) >= MIN_SECRET]
        elif not key and value.startswith("#"):  # an old setting may still be valid
            old_key, old_value = split_setting(value.lstrip("# ")) or ("", "")
            found += in_setting(old_key, old_value.strip("\"'"))
        elif not key and len(pairs) == 1 and " " not in value:  # the whole file is one value
            found += in_setting("secret", value)
        else:
            found += in_setting(key, value)
    return list(dict.fromkeys(found))
