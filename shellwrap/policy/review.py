"""Name the read rules that have no effect, or less than they seem to."""

from __future__ import annotations

import os
from collections.abc import Iterator

from shellwrap.config.settings import REPOSITORY_FILE, Config, layer_at
from shellwrap.errors import ShellwrapError
from shellwrap.policy import kernel, walks
from shellwrap.policy.check import SKIP_ADVICE
from shellwrap.policy.index import Index
from shellwrap.policy.patterns import Pattern, within
from shellwrap.policy.rules import Rules


def problems(config: Config, cwd: str) -> Iterator[str]:
    rules = Rules(config, cwd)
    if (rules.enforces_all or rules.is_set) and not kernel.version():
        effect = 'enforce = "all" acts as "reads", and ' * rules.enforces_all
        yield f"this system has no Landlock, so {effect}a sweep over forbidden files is refused."
    paths: list[str] = []
    if within(rules.home, rules.project):
        return
    try:
        for _, entries in walks.folders_under(rules.project):
            paths += [entry.path for entry in entries]
    except walks.TooManyFiles:
        if not Index(rules, config.is_cached).is_whole:
            limit = f"{walks.MAX_DEEP_NAMES:,}"
            yield f"the project has over {limit} files, so programs are refused. {SKIP_ADVICE}"
        return
    layers = list(config.layers)
    for path in paths:
        if os.path.basename(path) == REPOSITORY_FILE and all(it.path != path for it in layers):
            try:
                layers += filter(None, [layer_at(path, False, False)])
            except ShellwrapError as error:
                yield f"{error}. No file in that folder is shown until it is fixed."
    for layer in layers:
        for key in ("allow", "deny"):
            patterns = rules.patterns(layer, key)
            for pattern in patterns:
                if fault := fault_of(pattern, patterns, paths, layer.trusted):
                    yield f"{layer.path}: {key} pattern {pattern.text!r} {fault}"


def fault_of(pattern: Pattern, group: list[Pattern], paths: list[str], trusted: bool) -> str:
    try:
        pattern.compile()
        matched = [path for path in paths if pattern.matches(path)]
        lifts_own = any(it.matches(path) for it in group if not it.lifts for path in matched)
    except ShellwrapError:
        return "is not a usable gitignore pattern."
    if pattern.lifts and not trusted and not pattern.strict and not lifts_own:
        return "has no effect: only the user's own settings file lifts another file's rule."
    if "\\" in pattern.text and not matched:
        return "matches no file here; write folders with /."
    is_outside = pattern.in_home or os.path.exists(pattern.body.partition("*")[0] or "?")
    if pattern.strict and pattern.in_home and not matched:
        return "has no effect here: allow is about the project's files."
    # The user's own file serves every project, so a pattern of it may well match nothing in one.
    return (
        "" if matched or is_outside or (trusted and not pattern.strict) else "matches no file here."
    )
