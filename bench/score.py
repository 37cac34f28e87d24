#!/usr/bin/env python3
"""Score an output shaper on recorded output: tokens shown against facts kept.

    bench/score.py commands DIR  [--tool T]... [--capture pty|pipe] [--worst N] [--json]
    bench/score.py logs     FILE [--tool T]... [--worst N] [--json]
    bench/score.py sessions FILE [--tool T]... [--worst N] [--json]

Tokens are o200k, after a client's cap of 30,000 characters (head and tail). `raw` is that cap
alone, and `headtail` keeps the first 30 and the last 20 lines. Needs `bpe-openai` and the tool.

commands: DIR has a folder for each case.
    pipe.out, pty.out  the command's bytes through a pipe, and under a terminal
    rtk.out            its bytes through rtk, for `--tool rtk` only
    case.json          command, exit, evidence, and optionally ideal. `evidence` lists the facts
                       that the next step needs, each a string or a list of its spellings. `ideal`
                       is the lines of pipe.out that a good answer shows: "1-4,17,30-42".
    Figures: `cost` is the tokens shown, plus the raw tokens and 2,000 for each case that lost a
    fact. `over_ideal` is that cost over the ideal's tokens. `gaps` is the 90th percentile of the
    markers in one output. `cases_grown` counts outputs that came out longer.

logs: FILE is gzipped JSON lines, a failed job each: id, text, exit, and chunk (the lines that
    explain the failure). `cause_kept` is the mean share of those lines shown, and `cause_missed`
    the share of logs with none shown.

sessions: FILE is gzipped JSON lines, a session each: id, agent and steps. A step has command,
    output, exit (or null), and context, a number that rises at each compaction. No command is run.
    `saved` is a share of tokens. `names_kept` is of the paths and identifiers first seen in an
    output and typed within three commands. `reads_kept` and `diffs_kept` are of the lines of plain
    reads and the changed source lines, shown then or earlier. `short_kept` is of the outputs under
    1,000 bytes, left as they are.
"""

import argparse
import gzip
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from measures import PLAIN_READ, READ_CAP, tokens

Shaper = Callable[[bytes, str, int], str]  # output, command, exit code -> text shown
Row = dict[str, Any]

ANSI = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()][0-9A-B])")
NAME = re.compile(r"[\w@./-]{6,}")
TOOLS = ("shellwrap", "raw", "headtail", "rtk", "headroom")
CLIENT_CAP = 30_000  # characters: agent clients cut longer output themselves
TURN = 2_000  # shown tokens that cost as much as one more model call
LOOKAHEAD = 3  # commands
SHORT = 1_000  # bytes
GENERATED = re.compile(r"lock\b|\.sum\b|\.min\.|\.map\b|\.snap\b|generated|dist/")


def billed(text: str) -> int:
    """Tokens the model receives once its client has applied its own cap."""
    return tokens(client_view(text))


def client_view(text: str) -> str:
    half = CLIENT_CAP // 2
    return text if len(text) <= CLIENT_CAP else f"{text[:half]}\n{text[-half:]}"


def flat(text: str) -> str:
    return " ".join(ANSI.sub("", text).split())


def decode(data: bytes) -> str:
    return data.decode(errors="replace")


def has(shown: str, fact: str) -> bool:
    """A path also counts when it is listed under its folder."""
    if fact in shown:
        return True
    folder, _, name = fact.rpartition("/")
    return bool(folder and name) and " " not in fact and f"{folder}/" in shown and name in shown


def head_tail(output: bytes, command: str, exit_code: int) -> str:
    lines = decode(output).split("\n")
    if len(lines) > 50:
        lines = [*lines[:30], f"... ({len(lines) - 50} lines omitted)", *lines[-20:]]
    return "\n".join(lines)


def rtk_err(output: bytes, command: str, exit_code: int) -> str:
    """rtk's filter for tools it does not know, the best of its generic ones on failed logs."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "out").write_bytes(output)
        env = {"PATH": os.environ["PATH"], "HOME": home, "RTK_TELEMETRY_DISABLED": "1"}
        argv = ["rtk", "err", "sh", "-c", f"cat out; exit {exit_code}"]
        return decode(subprocess.run(argv, cwd=home, env=env, capture_output=True).stdout)


def new_shaper(tool: str, remember: bool = False) -> Shaper:
    if tool == "shellwrap":
        import shellwrap

        shape = shellwrap.Session().shape if remember else shellwrap.shape
        return lambda out, command, code: shape(out, command=command, exit_code=code).text
    if tool == "headroom":
        os.environ["HEADROOM_OFFLINE"] = "1"
        from headroom.transforms.content_router import ContentRouter, ContentRouterConfig

        router = ContentRouter(ContentRouterConfig(enable_kompress=False))
        return lambda out, command, code: router.compress(decode(out), context=command).compressed
    if tool == "raw":
        return lambda out, *_: decode(out)
    return {"headtail": head_tail, "rtk": rtk_err}[tool]


def records(path: Path) -> Iterator[Row]:
    with gzip.open(path, "rt") as lines:
        yield from map(json.loads, lines)


def ideal_tokens(case: Row, output: bytes) -> int:
    """The lines that a good answer shows, with a marker for each gap."""
    lines = ANSI.sub("", decode(output)).split("\n")
    spans = [span.split("-") for span in case.get("ideal", "").split(",") if span]
    shown = ("\n".join(lines[int(span[0]) - 1 : int(span[-1])]) for span in spans)
    return billed("\n[cut 100-200]\n".join(shown))


def score_commands(folder: Path, tool: str, capture: str) -> tuple[Row, list[Row]]:
    shape, rows = new_shaper(tool), []
    for meta in sorted(folder.glob("*/case.json")):
        case, here = json.loads(meta.read_text()), meta.parent
        output = piped = (here / "pipe.out").read_bytes()
        if tool == "shellwrap" and capture == "pty":  # undo the terminal's newline translation
            output = (here / "pty.out").read_bytes().replace(b"\r\n", b"\n")
        if tool == "rtk":
            text = decode((here / "rtk.out").read_bytes())
        else:
            text = shape(output, case["command"], case["exit"])
        shown, raw = flat(client_view(text)), billed(decode(piped))
        facts = [[fact] if isinstance(fact, str) else fact for fact in case["evidence"]]
        lost = [fact[0] for fact in facts if not any(has(shown, flat(form)) for form in fact)]
        used = billed(text)
        cost = used + (TURN + raw if lost else 0)
        row = {
            "id": here.name,
            "raw": raw,
            "shown": used,
            "cost": cost,
            "facts": len(facts),
            "lost": lost,
        }
        row |= {"ideal": ideal_tokens(case, piped), "gaps": len(re.findall(r"(?m)^\[cut ", text))}
        rows.append(row | {"grown": used > max(raw, billed(ANSI.sub("", decode(output))))})
    if not rows:
        sys.exit(f"{folder} has no */case.json")
    keys = ("raw", "shown", "cost", "facts", "ideal")
    total = {key: sum(row[key] for row in rows) for key in keys}
    return {
        "cases": len(rows),
        "raw": total["raw"],
        "shown": total["shown"],
        "cost": total["cost"],
        "facts_kept": 1 - sum(len(row["lost"]) for row in rows) / total["facts"],
        "cases_whole": statistics.mean(not row["lost"] for row in rows),
        "cases_grown": sum(row["grown"] for row in rows),
        "gaps": sorted(row["gaps"] for row in rows)[len(rows) * 9 // 10],
        **({"over_ideal": total["cost"] / total["ideal"]} if total["ideal"] else {}),
    }, sorted(rows, key=lambda row: row["ideal"] - row["cost"])


def score_logs(path: Path, tool: str) -> tuple[Row, list[Row]]:
    shape, rows = new_shaper(tool), []
    for log in records(path):
        text = shape(log["text"].encode(), "./ci.sh", log["exit"])
        shown = flat(client_view(text))
        label = {flat(line) for line in log["chunk"].splitlines()}
        label = {line for line in label if re.search(r"\w", line)}
        if label:
            kept = statistics.mean(line in shown for line in label)
            rows.append({"id": log["id"], "shown": billed(text), "kept": kept})
    return {
        "logs": len(rows),
        "mean_shown": round(statistics.mean(row["shown"] for row in rows)),
        "cause_kept": statistics.mean(row["kept"] for row in rows),
        "cause_missed": statistics.mean(row["kept"] == 0 for row in rows),
    }, sorted(rows, key=lambda row: row["kept"])


def names_used_next(steps: list[Row], at: int, known: set[str]) -> set[str]:
    """Names that first appear in this step's output and that the agent then types."""
    later = " ".join(step["command"] for step in steps[at + 1 : at + 1 + LOOKAHEAD])
    fresh = set(NAME.findall(later)) & set(NAME.findall(steps[at]["output"])) - known
    return {name for name in fresh if re.search(r"\w[/._]\w|\d|[a-z][A-Z]", name)}


def lines_asked_for(command: str, output: str) -> dict[str, list[str]]:
    """The lines of a plain read, and the changed source lines of a diff."""
    asked: dict[str, list[str]] = {"reads": [], "diffs": []}
    if len(output.encode(errors="replace")) >= READ_CAP:
        return asked
    if PLAIN_READ.fullmatch(command):
        asked["reads"] = [re.sub(r"^\s*\d+\t", "", line) for line in output.split("\n")]
    elif re.search(r"\b(?:diff|show)\b", command):
        for change in output.split("diff --git ")[1:]:
            if not GENERATED.search(change.partition("\n")[0]):
                asked["diffs"] += re.findall(r"(?m)^[+-](?![+-]{2} )(.*)", change)
    return asked


def score_sessions(path: Path, tool: str) -> tuple[Row, list[Row]]:
    rows, total = [], Counter[str]()
    for session in records(path):
        steps, context, count, lost = session["steps"], -1, Counter[str](), []
        for at, step in enumerate(steps):
            command, output = step["command"], step["output"]
            if step["context"] != context:  # a compaction: the agent starts afresh
                context, shape, known, given = step["context"], new_shaper(tool, True), set(), ""
            text = shape(output.encode(errors="replace"), command, step["exit"] or 0)
            seen, shown = client_view(output), client_view(text)
            given += shown
            known.update(NAME.findall(command))
            needed = {name for name in names_used_next(steps, at, known) if name in seen}
            known.update(NAME.findall(output))
            lost += sorted(name for name in needed if not has(shown, name))
            count.update(raw=tokens(seen), shown=tokens(shown), names=len(needed))
            for kind, lines in lines_asked_for(command, output).items():
                count[kind] += len(lines)
                count[f"{kind}_cut"] += sum(line.strip() not in given for line in lines)
            if len(output.encode(errors="replace")) < SHORT and not re.search("[\x1b\r]", output):
                count.update(short=1, short_cut=output.strip() not in shown)
        count["names_cut"] = len(lost)
        total.update(count)
        rows.append(dict(id=session["id"], agent=session["agent"], **count, lost=lost))
    kinds = ("names", "reads", "diffs", "short")
    return {
        "sessions": len(rows),
        "saved": 1 - total["shown"] / total["raw"],
        "median_saved": statistics.median(1 - row["shown"] / row["raw"] for row in rows),
        **{f"{kind}_kept": 1 - total[f"{kind}_cut"] / total[kind] for kind in kinds},
    }, sorted(rows, key=lambda row: -len(row["lost"]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("suite", choices=["commands", "logs", "sessions"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--tool", action="append", choices=TOOLS)
    parser.add_argument("--capture", choices=["pty", "pipe"], default="pty")
    parser.add_argument("--worst", type=int, default=0, help="list the N worst cases")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    if not args.path.exists():
        parser.error(f"{args.path} does not exist")
    suites = {"logs": score_logs, "sessions": score_sessions}
    score = suites.get(args.suite) or partial(score_commands, capture=args.capture)
    results = {}
    for tool in args.tool or ["shellwrap"]:
        results[tool], rows = score(args.path, tool)
        if not args.json:
            print(f"{tool:10}", *(f"{key}={round(n, 3)}" for key, n in results[tool].items()))
            for row in rows[: args.worst]:
                print("  ", row)
    if args.json:
        json.dump(results, sys.stdout)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:  # so that no settings apply, and no run is kept
        for name in [*os.environ]:
            if name.startswith(("SHELLWRAP", "XDG_")):
                del os.environ[name]
        os.environ["HOME"] = scratch
        main()
