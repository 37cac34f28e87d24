"""A read that the client's cap stops names what to read next."""

import re
import subprocess
from pathlib import Path

import pytest

ROW = re.compile(r"\b[a-e]_\d+\b")


@pytest.fixture(autouse=True)
def files(project):
    for name in "abcde":
        rows = [f"    {name}_{n} = weigh(parcel, limit=40)  # the usual\n\n" for n in range(1, 301)]
        Path(f"{name}.py").write_text("".join(rows))
    Path("long.py").write_text("".join(Path(f"{name}.py").read_text() for name in "abc"))


def sh(command, shell="shellwrap"):
    return subprocess.run([shell, "-c", command], capture_output=True, text=True).stdout


def named(shown):
    first, later = re.search(
        r"\[next range: shellwrap read (\S+) (?:; then (.*) )?]", shown
    ).groups("")
    return [first, *filter(None, later.split(", "))]


@pytest.mark.parametrize(
    "command",
    [
        "cat a.py b.py c.py d.py",
        "cat ?.py",
        "cat -n a.py b.py c.py",
        "cat a.py; echo ---; nl -ba b.py; sed -n 1,100p c.py; sed -n 201,400p d.py",
        "head -n 500 ?.py",
        "for f in a.py b.py c.py; do echo $f; cat $f; done",
        "tail -n 1700 long.py",
        "sed -n '1,400p;601,1700p' long.py",
        "sed -n '/a_20 /,/c_250 /p' long.py",
        "mkdir in && cd in && cat ../a.py ../b.py ../c.py",
    ],
)
def test_the_named_ranges_give_just_the_rest(command):
    shown = sh(command)
    assert len(shown) <= 30_000
    rest = [subprocess.check_output(["shellwrap", "read", it], text=True) for it in named(shown)]
    whole = sh(command.replace("mkdir", "mkdir -p"), "bash")
    assert ROW.findall(shown + "".join(rest)) == ROW.findall(whole)


def test_a_file_with_no_last_newline_is_named_to_its_end():
    Path("c.py").write_text(Path("c.py").read_text().rstrip())
    assert named(sh("cat a.py b.py c.py d.py"))[1:] == ["c.py", "d.py"]


def test_many_files_are_counted():
    for n in range(40):
        Path(f"part{n:02}.txt").write_text("".join(f"{n} line {k} of it\n" for k in range(200)))
    assert re.search(r"; then part\d+\.txt, .* \d+ more ]", sh("cat part*.txt"))


def test_line_numbers_do_not_push_a_file_over_the_size_cap():
    Path("near.py").write_text("".join(f"total += item{n}\n" for n in range(1500)))
    shown = sh("cat -n near.py")
    stop = int(re.fullmatch(r"near.py:(\d+)-1500", named(shown)[0])[1])
    assert re.findall(r"item(\d+)", shown) == [str(n) for n in range(stop - 1)]


def test_hits_between_reads_are_not_taken_for_ranges():
    assert named(sh("cat a.py; grep -hn '0 =' a.py d.py; cat b.py c.py"))[1:] == ["c.py"]
