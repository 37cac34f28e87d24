"""Find the settings and the secrets in a denied file's text, whatever its format."""

from __future__ import annotations

from shellwrap.policy.defaults import START_UP
from shellwrap.policy.files import is_dotenv
from shellwrap.policy.masker import mask_for
from shellwrap.policy.values import (
    KEY_LINE,
    MAX_TYPED,
    MIN_STRONG,
    WEAK,
    WORD_MARKS,
    Secret,
    in_environment,
    in_setting,
    judged,
    names_secret,
    split_setting,
)

QUOTES = ('"', "'", "`")
DELIMITERS = str.maketrans("\"'<>", "\0" * 4)
PUNCTUATION = str.maketrans("=:,([{", " " * 6)
SPACED = (".properties", ".conf")  # formats in which `key value` is a setting
TYPES = ("str", "string", "String")


def text_of(data: bytes) -> str:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):  # as PowerShell saves it
        return data.decode("utf-16", "replace")
    return data.decode("utf-8-sig", "surrogateescape")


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
    """`KEY=[masked: KEY]`, unless the key may be a line of base64 that ends in `=`."""
    is_mixed = key not in (key.upper(), key.lower())
    if not key or len(key) > 100 or (is_mixed and len(key) > 11 and not value.strip("=")):
        return None
    return f"{key}={mask_for(key) if value.strip(''.join(QUOTES)) else ''}"


def masked_line(line: bytes) -> bytes:
    """One line of a dotenv file as `KEY=[masked: KEY]`, or nothing if it sets no key."""
    setting = masked_setting(*split_setting(text_of(line)) or ("", ""))
    return f"{setting}\n".encode() if setting else b""


def in_code(line: str) -> list[Secret]:
    """Secrets between quotes or tags, as in `define('DB_PASSWORD', 'x')` or `<token>x</token>`."""
    pieces = line[:MAX_TYPED].translate(DELIMITERS).split("\0")
    found = []
    for at in range(1, len(pieces) - 1):
        if len(value := pieces[at]) >= MIN_STRONG and " " not in value and value[0] != "/":
            before = " ".join(pieces[max(0, at - 2) : at]).translate(PUNCTUATION).split()
            key = next((word for word in reversed(before) if word not in TYPES), "")
            found += in_setting(key, value) if names_secret(key) else []
    return found


def in_comment(line: str) -> list[Secret]:
    """As in `# was 9fK2…`. A link's parts and a setting are left to others."""
    words = f" {line}".partition(" #")[2][:MAX_TYPED].translate(WORD_MARKS).split()
    words = [word for word in words if "://" not in word and "=" not in word.rstrip("=")]
    return [secret for word in words for secret in judged("", word.rstrip("."), "")]


def with_equals(line: str) -> str:
    """`key value` as `key=value`, where the key names a secret."""
    key, *rest = line.split(None, 1) or [""]
    is_spaced = rest and names_secret(key) and not split_setting(line)
    return f"{key}={rest[0]}" if is_spaced else line


def secrets_in(name: str, data: bytes) -> list[Secret]:
    """Those that have no key of their own go by the file's `name`."""
    text = text_of(data)
    if "\0" in text:
        return []
    if name in START_UP:
        return in_environment(exported(data))
    if name == ".pgpass":
        return [s for line in text.split() for s in in_setting("password", line.split(":", 4)[-1])]
    if text.lstrip().startswith(("{", "[{")):  # JSON, perhaps on one line
        text = text.replace('{"', '\n"').replace(', "', '\n"').replace(',"', '\n"')
    if name.lower().endswith(SPACED):
        text = "\n".join(map(with_equals, text.splitlines()))
    is_kubeconfig = "\nclusters:" in f"\n{text}"  # its names and certificates look random too
    in_line = in_comment if is_dotenv(name) else in_code
    found = [secret for line in text.split("\n") for secret in in_line(line)]
    text = text.replace(": >-\n", ": ").replace(": |-\n", ": ")  # YAML's folded values
    in_key = False
    pairs = settings(text)
    if any("\n" in value for _, value in pairs):  # or was a quote left open by mistake?
        pairs += [pair for line in text.splitlines() for pair in settings(line)]
    for key, value in pairs:
        if value.startswith("-----") and "\n" not in value and "\\n" not in value:
            in_key = "BEGIN" in value and "PRIVATE KEY" in value
        elif in_key:
            line = f"{key}={value}" if key else value  # base64 may end as a setting starts
            found += [Secret(line, name, KEY_LINE)] if len(line) >= MIN_STRONG else []
        elif not key and value.startswith("#"):  # an old setting may still be valid
            old_key, old_value = split_setting(value.lstrip("# ")) or ("", "")
            found += [s for s in in_setting(old_key, old_value.strip("\"'")) if s.kind != WEAK]
        elif not key and len(pairs) == 1 and " " not in value:  # the whole file is one value
            found += [Secret(s, name, s.kind) for s in in_setting("secret", value)]
        else:
            found += in_setting(key, value, by_look=not is_kubeconfig or key == "value")
    return list({(s, s.key): Secret(s, s.key or name, s.kind) for s in found}.values())


def exported(data: bytes) -> dict[str, str]:
    """The variables that a shell script sets to a fixed text."""
    return {key: value for key, value in settings(text_of(data)) if key and "$" not in value}
