"""Walk folders for the files that the rules forbid, up to a limit."""

from __future__ import annotations

import os

from shellwrap.config.settings import REPOSITORY_FILE, ancestors
from shellwrap.policy import defaults, files
from shellwrap.policy.patterns import decisive, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from shellwrap.policy.rules import Rules, Verdict

MAX_NAMES = 500_000  # that one walk looks at
MAX_DEEP_NAMES = 5_000_000  # the same, for the seldom walk of all of a project
MAX_NEW_NAMES = 20_000  # the same, for what is new in one folder
UNINDEXED = frozenset(name[:-1] for name in defaults.SKIP if name.endswith("/"))
UNINDEXED -= defaults.BUILD_FOLDERS
# git and rg can't work without these.
NEEDED = (".gitignore", ".gitattributes", ".ignore", ".rgignore")


class TooManyFiles(Exception):
    """A walk is past its limit."""


def folders_under(
    root: str, is_left_out: Callable[[os.DirEntry[str]], object] | None = None, limit: int = 0
) -> Iterator[tuple[str, list[os.DirEntry[str]]]]:
    """Each folder but git's own with the entries that are no folders, from the top down."""
    folders, left = [root], limit or MAX_NAMES
    for folder in folders:
        try:
            with os.scandir(folder) as listing:
                entries = [entry for _, entry in zip(range(left), listing, strict=False)]
                inner = {entry for entry in entries if entry.is_dir(follow_symlinks=False)}
        except OSError:
            continue
        kept = (it for it in inner if it.name != ".git" and not (is_left_out and is_left_out(it)))
        folders += sorted(entry.path for entry in kept)
        yield folder, [entry for entry in entries if entry not in inner]
        left -= len(entries) + 10  # opening a folder costs about as much as ten names
        if left <= 0:
            raise TooManyFiles


def suspects_in(rules: Rules, is_deep: bool) -> tuple[list[str], bool, list[str]]:
    """The project's settings and files that may be denied, whether those are all, and its folders.
    Only the deep walk heeds the settings' `skip`, so that a repository can't hide secrets."""
    if within(rules.home, rules.project):  # no project, and macOS would ask for access to Documents
        return [], True, []
    layers = rules.config.layers if is_deep else []
    skips = [pattern for layer in layers for pattern in rules.patterns(layer, "skip")]

    def is_left_out(entry: os.DirEntry[str]) -> object:
        rule = decisive(skips, f"{entry.path}/") if skips else None
        return (rule and not rule.lifts) if is_deep else is_remote(entry.path, rules)

    found, folders = [], []
    try:
        for folder, entries in folders_under(rules.project, is_left_out, MAX_DEEP_NAMES * is_deep):
            found += suspects_of(folder, entries, rules)
            folders.append(folder)
    except TooManyFiles:
        return found, False, folders
    return found, True, folders


def suspects_since(rules: Rules, changed: list[str], watched: set[str], since: int) -> list[str]:
    """The same for changed folders, and for those within them that are new."""

    def is_left_out(entry: os.DirEntry[str]) -> bool:
        is_old = os.path.dirname(entry.path) in watched and not files.has_changed(entry.path, since)
        return entry.path in watched or is_old or is_remote(entry.path, rules)

    found = []
    for root in changed:
        try:
            for folder, entries in folders_under(root, is_left_out, MAX_NEW_NAMES):
                found += suspects_of(folder, entries, rules)
        except TooManyFiles:
            continue
    return found


def suspects_of(folder: str, entries: list[os.DirEntry[str]], rules: Rules) -> list[str]:
    names = [entry.name for entry in entries]
    if not is_remote(folder, rules):
        settings = [os.path.join(folder, REPOSITORY_FILE)] * (REPOSITORY_FILE in names)
        return settings + rules.suspects(folder, names)
    is_near = rules.mentioned("/".join([folder, *names]))
    return [it for it in rules.suspects(folder, names) if is_source(it, rules)] if is_near else []


def is_remote(folder: str, rules: Rules) -> bool:
    """Among dependencies, or deep in build output."""
    parts = folder[len(rules.project) :].split("/")
    return not (UNINDEXED.isdisjoint(parts) and defaults.BUILD_FOLDERS.isdisjoint(parts[:-2]))


def is_source(path: str, rules: Rules) -> bool:
    """Of a remote folder. Packages ship many test keys, and those are masked by their form."""
    verdict = rules.may_deny(path) and rules.denial(path)
    return bool(verdict and (verdict.is_users or files.is_dotenv(path)))


def forbidden_among(paths: Iterable[str], rules: Rules) -> Iterator[Verdict]:
    for path in paths:
        is_judged = rules.allowances or any(map(rules.may_deny, rules.spellings(path)))
        if is_judged and os.path.isfile(path) and (verdict := rules.verdict(path)).forbidden:
            yield verdict


def forbidden_under(roots: Iterable[str], rules: Rules) -> dict[str, Verdict]:
    """By their real paths. Raises TooManyFiles."""
    found: dict[str, Verdict] = {}
    pending, seen = [rules.real(root) for root in roots], set[str]()
    for root in pending:
        if not seen.isdisjoint(ancestors(root)) or within(root, "/proc"):
            continue
        seen.add(root)
        found |= {it.path: it for it in forbidden_among([root], rules)}
        for folder, entries in folders_under(root):
            every = rules.allowances or rules.may_deny(os.path.join(folder, "_"))
            is_near = every or rules.mentioned("/".join(entry.name for entry in entries))
            for entry in entries:
                if entry.is_symlink():
                    real = rules.real(entry.path)
                    is_ours = within(real, rules.project) or os.path.isfile(real)
                    pending += [real] if is_ours or rules.may_deny(f"{real}/_") else []
                elif is_near and entry.name not in NEEDED and (it := rules.by_name(entry.path)):
                    found[entry.path] = it
    return found
