"""The one verdict on a path, which every route to a file uses."""

from __future__ import annotations

import os

from shellwrap.config.settings import REPOSITORY_FILE, ancestors, layer_at
from shellwrap.errors import ShellwrapError
from shellwrap.policy import defaults, files
from shellwrap.policy.patterns import BUILT_IN, Pattern, checkout_of, decisive, within
from shellwrap.shell.words import expand_braces

built_in_by_home: dict[str, list[Pattern]] = {}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellwrap.config.settings import Config, Layer

PRIVATE_KEY = "private keys"
MAX_IN_FOLDER = 40  # denied files of one folder, dotenv files aside, that may hold secrets


class Verdict:
    def __init__(self, path: str, kind: str = "", rule: str = "", source: str = "") -> None:
        self.path = path  # absolute; the link's target if the rule matched that
        self.kind = kind  # what stands in the way: deny or allow; empty if nothing does
        self.rule = rule  # the deny pattern, or all the allow patterns
        self.source = source  # the settings file that holds the rule, or "built in"
        self.forbidden = bool(kind)
        self.is_users = self.forbidden and source != BUILT_IN  # set in a settings file
        self.problem = ""  # the fault of that file, if that is what stands in the way


def built_in_for(home: str) -> list[Pattern]:
    """Made once, since the proxy and `audit` need rules for every result."""
    if home not in built_in_by_home:
        built_in_by_home[home] = [Pattern(text, BUILT_IN, "", home) for text in defaults.DENY]
    return built_in_by_home[home]


class Rules:
    def __init__(self, config: Config, cwd: str | None) -> None:
        """With no `cwd`, paths are judged by their spelling, from the project's root."""
        self.config = config
        self.on_disk = cwd is not None
        self.project = self.real(config.project or cwd or "/")
        self.cwd = self.real(cwd) if cwd else self.project
        self.home = self.real(os.path.expanduser("~"))
        self.built_in = built_in_for(self.home)
        self.users: list[Pattern] = []
        self.repositories: list[list[Pattern]] = []
        self.checkouts: dict[str, tuple[str, str]] = {}
        self.new_files: dict[str, float] | None = None
        layers = config.layers + self.main_layers()
        self.enforces_all = any(it.section("read").get("enforce") == "all" for it in layers)
        for layer in layers:
            if layer.trusted:
                self.users += self.patterns(layer, "deny")
            else:
                self.repositories.append(self.patterns(layer, "deny"))
        every = self.built_in + self.users + [p for group in self.repositories for p in group]
        self.denials = [pattern for pattern in every if not pattern.lifts]
        self.fragments = {pattern.fragment for pattern in self.denials}
        self.allowances = [p for layer in layers if (p := self.patterns(layer, "allow"))]
        self.is_set = bool(self.allowances) or len(self.denials) > len(self.built_in)
        self.visited = set(ancestors(self.cwd))  # folders whose settings are known

    def real(self, path: str) -> str:
        return os.path.realpath(path) if self.on_disk and files.is_name(path) else path

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.cwd, path)).replace("//", "/")

    def spellings(self, path: str) -> list[str]:
        """The path as typed, then where its links lead."""
        typed = self.absolute(path)
        real = self.real(os.path.join(self.cwd, path)) if self.on_disk else typed
        return [typed] if real == typed else [typed, real]

    def repository(self, folder: str) -> str:
        """The folder from which git, run in `folder`, spells its paths."""
        return self.checkout(self.absolute(folder))[0] or self.project

    def checkout(self, folder: str) -> tuple[str, str]:
        """The root of the checkout that holds a folder, and that of its repository's main one."""
        if folder not in self.checkouts:
            root = checkout_of(folder) if self.on_disk and files.is_name(folder) else ""
            link = os.fsdecode(files.start(f"{root}/.git", files.MAX_NAME)) if root else ""
            main, is_worktree, _ = link.removeprefix("gitdir: ").rpartition("/.git/worktrees/")
            self.checkouts[folder] = (
                root,
                self.real(os.path.join(root, main)) if is_worktree else root,
            )
        return self.checkouts[folder]

    def main_layers(self) -> list[Layer]:
        """A worktree lacks the settings file that its repository does not track."""
        root, main = self.checkout(self.project)
        if within(root, main) or os.path.lexists(os.path.join(root, REPOSITORY_FILE)):
            return []
        layer = layer_at(os.path.join(main, REPOSITORY_FILE), False, self.config.is_cached)
        return [layer] if layer else []

    def as_seen_from(self, base: str, path: str) -> str:
        """A worktree's file, as the same file of the checkout whose rules start at `base`."""
        root, main = self.checkout(os.path.dirname(path))
        theirs, their_main = self.checkout(base)
        return (theirs if their_main == main else main) + path[len(root) :]

    def twins(self, path: str) -> list[str]:
        """The path, and the same file in the main checkout and in ours."""
        if not self.is_set:
            return [path]
        return [
            *{path: 0, self.as_seen_from("/", path): 0, self.as_seen_from(self.project, path): 0}
        ]

    def patterns(self, layer: Layer, key: str) -> list[Pattern]:
        texts = [text.strip() for text in layer.section("read").get(key, []) if text.strip()]
        if not texts:
            return []
        base = self.project if layer.trusted else self.real(os.path.dirname(layer.path))
        found = [
            Pattern(choice, layer.path, base, self.home, strict=key == "allow")
            for text in texts
            for choice in expand_braces(text)
        ]
        for pattern in found:
            pattern.roams = layer.trusted and key != "allow"
        return found

    def visit(self, path: str) -> None:
        """Take on the deny rules of packages and other repositories that hold this path."""
        folder = os.path.dirname(path)
        if folder in self.visited or not self.on_disk or not files.is_name(path):
            return
        for above in ancestors(folder):
            if above in self.visited:
                break
            self.visited.add(above)
            if found := self.local_patterns(above):
                self.is_set = True
                for pattern in found:
                    pattern.is_local = True
                self.repositories.append(found)
                self.denials += [pattern for pattern in found if not pattern.lifts]
                self.fragments.update(pattern.fragment for pattern in self.denials)

    def local_patterns(self, folder: str) -> list[Pattern]:
        path = os.path.join(folder, REPOSITORY_FILE)
        if any(known.path == path for known in self.config.layers):
            return []
        try:
            layer = layer_at(path, False, self.config.is_cached)
        except ShellwrapError as error:  # its rules are unknown, so they may forbid any file
            every = Pattern("**", path, folder, self.home)
            every.problem = str(error)
            return [every]
        return self.patterns(layer, "deny") if layer else []

    def mentioned(self, text: str) -> bool:
        """Whether the text could hold a denied path. Quick, and never wrongly false."""
        lowered = text.lower()
        return any(map(lowered.__contains__, self.fragments))

    def may_deny(self, path: str) -> bool:
        """For an absolute path. Needs no pathspec, and is never wrongly false."""
        self.visit(path)
        return self.mentioned(path) and any(
            pattern.may_match(twin) for twin in self.twins(path) for pattern in self.denials
        )

    def suspects(self, folder: str, names: list[str]) -> list[str]:
        """The files of a folder that may be denied."""
        if not self.may_deny(os.path.join(folder, "_")):
            if not self.mentioned("/".join(names)):
                return []
            names = [name for name in names if self.mentioned(name)]
        dotenv = sorted(filter(files.is_dotenv, names))
        others = sorted(set(names).difference(dotenv))
        paths = [os.path.join(folder, name) for name in others]
        paths = [path for path in paths if path.endswith(".npmrc") or self.may_deny(path)]
        return [os.path.join(folder, name) for name in dotenv] + paths[:MAX_IN_FOLDER]

    def verdict(self, path: str) -> Verdict:
        """For a file, by a path that is absolute or starts at the working directory."""
        spellings = self.spellings(path)
        real = spellings[-1]
        for spelling in spellings:
            if found := self.denial(spelling):
                return found
        return self.exclusion(real) or Verdict(real)

    def by_name(self, path: str) -> Verdict | None:
        """For many real, absolute paths: it follows no link, and looks for no private key."""
        return (self.denial(path) if self.may_deny(path) else None) or self.exclusion(path)

    def denial(self, path: str) -> Verdict | None:
        """A repository's `!` makes exceptions to its own list only; the user's lifts any rule."""
        self.visit(path)
        twins = self.twins(path)
        rule = next(filter(None, (decisive(self.users, twin) for twin in twins)), None)
        if not rule:
            found = [decisive(patterns, twin) for patterns in self.repositories for twin in twins]
            found.append(decisive(self.built_in, path))
            rule = next((p for p in found if p and not p.lifts and not self.exempt(p, path)), None)
        if rule:
            verdict = Verdict(path, "deny", rule.text, rule.source)
            verdict.problem = rule.problem
            return None if rule.lifts else verdict
        if self.on_disk and files.is_private_key(path):
            return Verdict(path, "deny", PRIVATE_KEY, BUILT_IN)
        return None

    def exempt(self, rule: Pattern, path: str) -> bool:
        """Whether a built-in pattern caught a file with no secret, or a faulty one its own file."""
        if rule.problem:
            return path == rule.source
        if rule.source != BUILT_IN:
            return False
        if rule.text in defaults.KEY_OR_CERTIFICATE:
            return self.on_disk and files.is_certificate(path)
        return rule.text in defaults.DOTENV and files.is_template(path)

    def exclusion(self, path: str) -> Verdict | None:
        """Each file's allow list must admit the path, so a repository's can only narrow."""
        for patterns in self.allowances:
            base = next((it.base for it in patterns if not it.in_home), self.project)
            seen = self.as_seen_from(base, path)
            if not (within(seen, base) or within(seen, self.project)):
                continue
            rule = decisive(patterns, seen)
            admitted = not rule.lifts if rule else all(pattern.lifts for pattern in patterns)
            if not (admitted or self.is_left_alone(path)):
                listed = ", ".join(pattern.text for pattern in patterns)
                return Verdict(path, "allow", listed, patterns[0].source)
        return None

    def is_left_alone(self, path: str) -> bool:
        """By `allow`: the tools' own files, and what the agent's commands have created."""
        if any(part in path for part in defaults.TOOL_FOLDERS):
            return True
        if path.endswith(f"/{REPOSITORY_FILE}") or ".git" in path.rsplit("/", 2)[1:]:
            return True
        if self.project == "/" and any(within(path, it) for it in defaults.SYSTEM_FOLDERS):
            return True
        return bool(made := self.created()) and not made.keys().isdisjoint(ancestors(path))

    def created(self) -> dict[str, float]:
        if self.new_files is None:
            from shellwrap.policy.created import noted  # noqa: PLC0415 - seldom needed

            self.new_files = noted(self.project) if self.on_disk else {}
        return self.new_files
