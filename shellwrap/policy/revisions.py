"""The kernel can't guard git's objects, so old secrets are learnt, and other text is refused."""

from __future__ import annotations

import os
import re

from shellwrap.policy import files, secrets, wording
from shellwrap.policy.exclusions import BY_NAME, NARROW, exclusion
from shellwrap.policy.patterns import within
from shellwrap.policy.probes import TooSlow, output_of, words_of
from shellwrap.policy.reads import Reads
from shellwrap.policy.rules import Verdict
from shellwrap.policy.survey import Survey
from shellwrap.policy.sweeps import Sweep, roots_of
from shellwrap.shell.calls import Call
from shellwrap.shell.operands import Arguments
from shellwrap.shell.programs import BRINGERS, RESTORES

MAX_VERSIONS = 1_000  # of denied files, that one command may show
GIT_STAGES = ("add", "commit", "stash")
FORMATS = ("--json", "--output", "--line-prefix", "--relative", "--patch", "--open-files", "-O")
RAW = re.compile(rb":(?:\d{6} )+((?:[0-9a-f]{40,} )+)([A-Z]+)\d*\0([^\0]+)\0(?=([^\0]*))")
RAW_OPTIONS = ("--raw", "--no-abbrev", "-z", "--no-ext-diff", "-r")
# The options that difftool has beyond diff's.
TOOL_NAMED = ("-x", "--extcmd", "-t", "--tool")  # by the next word
TOOL = re.compile(r"-[xytdg]|--(no-)?(extcmd|tool|prompt|dir-diff|gui|trust|symlinks)")
SWITCH_FIRST = "Run each checkout, stash or reset as a command of its own."

Version = tuple[str, list[str]]  # a file's path, and git's names for the texts that are shown


def in_history(sweep: Sweep, found: Survey, reads: Reads) -> str:
    """A refusal, or nothing."""
    rules, folder = found.rules, reads.git_folder(sweep.call)
    try:
        versions = versions_shown(sweep.call, reads)
    except TooSlow:
        if sweep.is_traced:
            return ""
        raise
    others = [Arguments(call).git_action() for call in reads.calls() if call is not sweep.call]
    if not set(others).isdisjoint(GIT_STAGES):
        versions += uncommitted(folder, rules.repository(folder))
    paths = dict.fromkeys(path for path, _ in versions)
    verdicts = {path: it for path in paths if (it := rules.by_name(path))}
    if (users := [it for it in verdicts.values() if it.is_users]) and not sweep.is_traced:
        advice = (
            f"Run it with no filter or format option. Or: {exclusion(sweep.call, users, reads)}"
        )
        is_patch = Arguments(sweep.call).git_prints_text()
        return wording.sweep_refusal(users[0], rules.cwd, advice if is_patch else BY_NAME)
    return learn(versions, verdicts, found, folder, sweep.is_traced)


def in_checkouts(sweeps: list[Sweep], found: Survey, reads: Reads) -> str:
    """A step after a checkout reads files that are not there yet, and may be gone again before
    its lines are judged. Returns a refusal, or nothing."""
    rules, calls = found.rules, reads.calls()
    switches = [call for call in calls if Arguments(call).git_action() in BRINGERS]
    roots = [root for sweep in sweeps for root in sweep.roots]
    searches = [call for call in calls if switches[1:] and Arguments(call).is_recursive()]
    roots += [root for call in searches for root in roots_of(call, reads)]
    roots += [reads.git_folder(call) for call in calls if Arguments(call).git_action() == "grep"]
    for call in switches:
        folder = reads.git_folder(call)
        versions = checked_out(call, folder, rules.repository(folder), bool(roots))
        verdicts = {path: it for path, _ in versions if (it := rules.by_name(path))}
        committed = {path for path, names in versions if not names[0].startswith("HEAD:")}
        for path, verdict in verdicts.items():
            is_new = path in committed or not os.path.exists(path)  # else judged on disk
            if (
                verdict.is_users
                and is_new
                and any(within(path, rules.absolute(it)) for it in roots)
            ):
                return wording.sweep_refusal(verdict, rules.cwd, SWITCH_FIRST)
        if refusal := learn(versions, verdicts, found, folder, not roots):
            return refusal
    return ""


def checked_out(call: Call, folder: str, root: str, is_swept: bool) -> list[Version]:
    """The files that it would add or change. A branch may be only a remote's so far."""
    action, *operands = Arguments(call).operands
    names = [it.partition("=")[2] for it in call.words if it.startswith("--source=")]
    names += ["@{-1}" if it == "-" else it for it in operands]
    if any("$" in name or "`" in name for name in names):  # all of history is slow to list
        return ever_held(folder, root) if is_swept else uncommitted(folder, root)
    found = []
    if action == "stash":
        verb, entry, *_ = [*names, "0", "0"]
        if verb in ("list", "show", "drop", "clear"):
            return []
        entry = f"stash@{{{entry}}}" if entry.isdigit() else entry
        names = [entry, f"{entry}^3"] if verb in ("pop", "apply") else []  # ^3: untracked files
    if action in RESTORES or "--" in call.words or "." in names:
        found += uncommitted(folder, root)
    for name in names[:2]:  # the rest are paths
        argv = ["git", "diff", *RAW_OPTIONS, "--no-renames", "--diff-filter=d", "HEAD"]
        answers = (output_of([*argv, it, "--"], folder) for it in (name, f"origin/{name}"))
        found += in_raw(next((it for it in answers if it is not None), b""), root)
    return found


def learn(
    versions: list[Version],
    verdicts: dict[str, Verdict],
    found: Survey,
    folder: str,
    is_traced: bool,
) -> str:
    """Note the secrets of the denied ones. Returns a refusal if there are too many."""
    denied = {path for path, it in verdicts.items() if not it.is_users or files.is_dotenv(path)}
    old = {name: path for path, names in versions if path in denied for name in names}
    if len(old) > MAX_VERSIONS and not is_traced:
        return wording.at_limit(f"it shows over {MAX_VERSIONS:,} versions of denied files", NARROW)
    names = list(old)[:MAX_VERSIONS]
    for name, text in zip(names, texts_of(names, folder) if names else [], strict=True):
        found.old_secrets += secrets.parse(old[name], text[: secrets.MAX_SOURCE])
    return ""


def versions_shown(call: Call, reads: Reads) -> list[Version]:
    """What a git command would show; if it can't be asked, all that the repository has held."""
    folder, action = reads.git_folder(call), Arguments(call).git_action()
    words = words_of(call, reads) or []
    at = words.index(action) + 1 if action in words else 0
    at += action == "stash"
    rest = [word for word in words[at:] if word != "-p" and not word.startswith(FORMATS)]
    root = reads.rules.repository(folder)
    if at and action == "grep":
        argv = [*words[:at], "-l", "-z", "--full-name", "--no-color", *rest]
        if (data := output_of(argv, reads.folder(call))) is not None:
            names = map(os.fsdecode, filter(None, data.split(b"\0")))
            return [(os.path.join(root, it.rpartition(":")[2]), [it]) for it in names]
    elif at and action != "format-patch":
        if action == "difftool":
            pairs = zip(["", *rest], rest, strict=False)
            rest = [it for last, it in pairs if last not in TOOL_NAMED and not TOOL.match(it)]
            words[at - 1] = "diff"
        data = output_of([*words[:at], *RAW_OPTIONS, *rest], reads.folder(call))
        if data is not None:
            return in_raw(data, root)
    return ever_held(folder, root)


def ever_held(folder: str, root: str) -> list[Version]:
    data = output_of(["git", "log", "--all", "--format=", *RAW_OPTIONS], folder)
    return in_raw(data or b"", root) + uncommitted(folder, root)


def uncommitted(folder: str, root: str) -> list[Version]:
    data = output_of(
        ["git", "--no-optional-locks", "status", "-z", "-uall", "--no-renames"], folder
    )
    names = [os.fsdecode(entry[3:]) for entry in (data or b"").split(b"\0") if entry]
    return [(os.path.join(root, name), [f"HEAD:{name}"]) for name in names]


def in_raw(data: bytes, root: str) -> list[Version]:
    return [
        (os.path.join(root, os.fsdecode(name)), ids.decode().split())
        for ids, status, first, second in RAW.findall(data)
        for name in ([first, second] if status in (b"R", b"C") else [first])
    ]


def texts_of(names: list[str], folder: str) -> list[bytes]:
    """The objects of these names; empty for one that git lacks."""
    given = os.fsencode("".join(name.replace("\n", " ") + "\n" for name in names))
    data, at, found = output_of(["git", "cat-file", "--batch"], folder, given) or b"", 0, []
    for _ in names:
        start = data.find(b"\n", at) + 1
        size = data[at:start].split()[-1:]
        end = start + int(size[0]) if size and size[0].isdigit() else start - 1
        found.append(data[start:end] if start else b"")
        at = end + 1
    return found
