"""Run real projects' commands under `bash -c` and under shellwrap, and compare the results.

Each command must give the same status and the same files, and every line that bash showed must be
shown or recalled. docs/running.md has the method; differential.toml has the cases.
"""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

CASES = Path(__file__).with_suffix(".toml")
PATIENCE = 900  # seconds
PLAIN_RUNS = 6  # at most
CODES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(?:\a|\x1b\\)|\(B)")
NUMBERS = re.compile(r"\d[\d.,:]*(?: ?(?:[mµn]?s|sec|seconds?)\b)?")
BARS = re.compile(r"([^\w\s])\1{4,}")
RECALL = re.compile(r"shellwrap recall (\d+)")
UNPACK = "tar xf ./*.t*gz --strip-components=1 -C ../source"
FETCH = {
    "pypi": f"pip download -q --no-deps --no-binary {{name}} {{package}} && {UNPACK}",
    "npm": f"npm pack --silent {{package}} && {UNPACK}",
    "debian": "apt-get -qq {apt} source {package} && cp -a ./*/. ../source",
}


@dataclass
class Outcome:
    status: int
    files: dict[str, str]
    lines: Counter[str]


def sh(command, folder, **options):
    subprocess.run(["bash", "-ec", command], cwd=folder, check=True, capture_output=True, **options)


def source_options(work):
    """Options that give apt this machine's repositories as sources, with lists of our own."""
    folder = work / "apt"
    options = f"-o Dir::Etc::SourceList={folder}/list -o Dir::Etc::SourceParts=-"
    options += f" -o Dir::State::Lists={folder}/lists -o Dir::Cache={folder}"
    if not folder.exists():
        (folder / "lists/partial").mkdir(parents=True)
        form = "'deb-src $(REPO_URI) $(RELEASE) main'"
        sh(f"apt-get indextargets --format {form} 'Origin: Debian' | sort -u >list", folder)
        sh(f"apt-get -qq {options} update", folder)
    return options


def prepare(case, work, home):
    """The case's files, fetched and set up once."""
    source, download = home / "source", home / "download"
    if not (home / "ready").exists():
        shutil.rmtree(home, ignore_errors=True)
        source.mkdir(parents=True)
        download.mkdir()
        for registry in FETCH.keys() & case.keys():
            package, apt = case[registry], source_options(work) if registry == "debian" else ""
            name = package.partition("==")[0]
            sh(FETCH[registry].format(package=package, name=name, apt=apt), download)
        sh(case.get("setup", ""), source)
        (home / "ready").touch()
    return source


def lines_of(text):
    """Without colours, overwritten frames, padding, the length of bars, and numbers."""
    rows = (
        row.rstrip("\r").rpartition("\r")[2]
        for row in BARS.sub(r"\1", CODES.sub("", text)).split("\n")
    )
    return Counter(filter(None, (" ".join(NUMBERS.sub("0", row).split()) for row in rows)))


def files_in(folder):
    return {
        str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in folder.rglob("*")
        if path.is_file() and not path.is_symlink()
    }


def run(shell, command, source, work, terminal):
    """In a fresh copy, at the same path each time, as an agent's client would run it."""
    place = work / "run"
    shutil.rmtree(place, ignore_errors=True)
    folder = shutil.copytree(source, place / "project", symlinks=True)
    settings = place / "home/.config/shellwrap/config.toml"
    settings.parent.mkdir(parents=True)
    settings.write_text("[profiles.piped]\nterminal = true\n" * terminal)
    variables = {
        "PATH": f"{work}/python/bin:{work}/node_modules/.bin:{os.environ['PATH']}",
        "HOME": str(place / "home"),
        "TMPDIR": str(place),
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup")),
        **{"TERM": "xterm-256color", "LANG": "C.UTF-8", "SHELL": "/bin/bash"},
        **{"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "SOURCE_DATE_EPOCH": "0"},
        "npm_config_update_notifier": "false",
    }

    def call(*argv):
        done = subprocess.run(
            argv,
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            timeout=PATIENCE,
        )
        return done.returncode, done.stdout.decode(errors="replace")

    status, text = call(shell, "-c", command)
    for run_id in dict.fromkeys(RECALL.findall(text)):
        text += "\n" + call("bash", "-c", f"shellwrap recall {run_id} --all | cat")[1]
    return Outcome(status, files_in(folder), lines_of(text))


def differences(ours, plain):
    """What every plain run agrees on, and ours does not."""
    first = plain[0]
    found = [] if ours.status in [it.status for it in plain] else [f"status {ours.status}"]
    names = [it.files.keys() for it in plain]
    for name in sorted(first.files):
        versions = {it.files.get(name) for it in plain}
        if len(versions) == 1 and ours.files.get(name) not in versions:
            found.append(f"file {name}")
    if len(ours.files) > max(map(len, names)):  # by count, since some names are random
        found += [f"new file {name}" for name in ours.files.keys() - first.files.keys()]
    steady = first.lines
    for other in plain[1:]:
        steady = steady & other.lines
    return found + [f"lost {line!r}" for line in steady - ours.lines]


def additions(ours, plain):
    """Lines that bash never showed, other than our own and the parts of a shortened line."""
    known = "\n".join(line for outcome in plain for line in outcome.lines)
    return [f"added {line!r}" for line in ours.lines if "[" not in line and line not in known]


def compare(command, source, work, options):
    """Print the verdict, and return the number of lines compared and whether all was the same."""
    ours = run("shellwrap", command, source, work, options.terminal)
    plain = [run("bash", command, source, work, False)]
    while (found := differences(ours, plain)) and len(plain) < PLAIN_RUNS:
        plain.append(run("bash", command, source, work, False))  # to learn what varies anyway
    count = plain[0].lines.total()
    print(
        f"{'DIFFERS' if found else 'same':7} status {plain[0].status:<3} {count:5} lines  {command}"
    )
    for line in found[: options.show] + additions(ours, plain)[: options.show]:
        print(f"            {line[:160]}")
    return count, not found


def install_tools(tools, work):
    if not (work / "ready").exists():
        sh(
            f"{sys.executable} -m venv python; python/bin/pip install {' '.join(tools['pypi'])}",
            work,
        )
        sh(f"echo {{}} >package.json; npm install {' '.join(tools['npm'])}; touch ready", work)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="cases to run (default: all)")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "differential"))
    parser.add_argument("--terminal", action="store_true", help="ignore profiles/piped.toml")
    parser.add_argument("--show", type=int, default=4, help="differences to print for a command")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    work, data = options.work.resolve(), tomllib.loads(CASES.read_text())
    work.mkdir(parents=True, exist_ok=True)
    install_tools(data["tools"], work)
    results, skipped = [], []
    for name in options.names or data["cases"]:
        case = data["cases"][name]
        print(name)
        try:
            source = prepare(case, work, work / "cases" / name)
        except subprocess.CalledProcessError as error:
            print(f"skipped: {error.stderr.decode(errors='replace')[-300:]}")
            skipped.append(name)
            continue
        results += [compare(command, source, work, options) for command in case["run"]]
    same, lines = sum(is_same for _, is_same in results), sum(count for count, _ in results)
    print(
        f"{same} of {len(results)} commands the same, {lines} lines; skipped: {skipped or 'none'}"
    )
    return bool(skipped) or same < len(results)


if __name__ == "__main__":
    sys.exit(main())
