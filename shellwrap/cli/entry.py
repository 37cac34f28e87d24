"""The `shellwrap` command. Whatever an agent calls on every turn is served here, without typer."""

from __future__ import annotations

import gc
import os
import sys

from shellwrap.errors import OWN_ERROR, ShellwrapError
from shellwrap.shell import options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from shellwrap.request import Reader

COMMANDS = (
    *("audit", "doctor", "init", "mcp", "profile", "proxy", "purge", "read", "recall", "rules"),
    *("run", "shape", "slim", "stats", "statusline", "suggest", "wrap"),
)
SCRIPT_ENDINGS = ("", ".sh", ".bash", ".zsh")
INTERRUPTED = 130


def main() -> NoReturn:
    gc.set_threshold(50_000)  # few of our objects form cycles, and looking for them takes time
    reserve_standard_streams()
    try:
        status = dispatch(sys.argv[1:])
    except ShellwrapError as error:
        from shellwrap.runner.terminal import write_stderr

        write_stderr(f"shellwrap: {error}\n".encode(errors="backslashreplace"))
        status = OWN_ERROR
    except KeyboardInterrupt:
        status = INTERRUPTED
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except (OSError, ValueError):
            pass
    os._exit(status)  # tearing the interpreter down would add milliseconds to every command


def reserve_standard_streams() -> None:
    """Keep our own files off the number of a closed stream. The command still finds it closed."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(descriptor)


def dispatch(arguments: list[str]) -> int:
    first = arguments[0] if arguments else "-"
    if options.is_shell_option(first) or is_script(first):
        return act_as_shell(arguments)
    if first == "_client":
        from shellwrap.clients import route

        return route.main(arguments[1:])
    if first in COMMANDS or (first.startswith("-") and (first != "--" or not arguments[1:])):
        return own_command(first, arguments[1:])
    return run(options.RunOptions(arguments[first == "--" :]))


def is_script(word: str) -> bool:
    """A file that a shell would read, rather than a program."""
    if word in COMMANDS or not os.path.isfile(word):
        return False
    from shellwrap.runner import shells

    return os.path.splitext(word)[1] in SCRIPT_ENDINGS and not shells.which(word)


def own_command(name: str, arguments: list[str]) -> int:
    quick = {"run": run_with_options, "recall": recall, "read": read, "shape": shape}
    quick |= {"wrap": wrap, "proxy": proxy}
    if name in quick and (status := quick[name](arguments)) is not None:
        return status
    if name == "statusline" and not arguments:
        from shellwrap.reports import statusline

        return statusline.main()
    from shellwrap.cli import app

    return app.main([name, *arguments])


def run_with_options(arguments: list[str]) -> int | None:
    given = options.parse_run(arguments)
    return run(given) if given else None


def recall(arguments: list[str]) -> int | None:
    match options.split(arguments, ("--lines", "--grep"), "--all"):
        case given, ids if len(ids) < 2:
            from shellwrap.cli.recall import show

            run_id = ids[0] if ids else None
            show(run_id, given.get("--lines"), given.get("--grep"), "--all" in given)
            return 0
    return None


def read(arguments: list[str]) -> int | None:
    match options.split(arguments, ()):
        case _, [target]:
            return read_file(target)
    return None


def read_file(target: str, full: bool = False) -> int:
    from shellwrap.engine.reading.read import read
    from shellwrap.request import request_for
    from shellwrap.runner.destination import is_put_away, reaches_agent
    from shellwrap.runner.terminal import write_stdout

    request = request_for("", present_reader())
    request.full |= full
    is_stored = is_put_away(request.reader)
    if not (is_stored or reaches_agent(1, request.reader)):
        from shellwrap.runner.filters import leads_to_file

        is_stored = leads_to_file(request.reader)
    answer = read(target, request, is_stored)
    write_stdout(answer.data)
    return answer.exit_code


def shape(arguments: list[str]) -> int | None:
    match options.split(arguments, ("--command", "--exit")):
        case given, paths if len(paths) < 2 and given.get("--exit", "0").isdecimal():
            from shellwrap.cli.saved import shape_file

            path = paths[0] if paths else "-"
            return shape_file(path, given.get("--command", ""), int(given.get("--exit", 0)))
    return None


def wrap(arguments: list[str]) -> int | None:
    match options.split(arguments, ("--upstream",), mixed=False):
        case given, command if command:
            from shellwrap.cli.proxy import wrap

            return wrap(command, given.get("--upstream"))
    return None


def proxy(arguments: list[str]) -> int | None:
    match options.split(arguments, ("--upstream", "--port")):
        case given, [] if "--upstream" in given and given.get("--port", "0").isdecimal():
            from shellwrap.cli.proxy import proxy

            return proxy(given["--upstream"], int(given["--port"]) if "--port" in given else None)
    return None


def present_reader() -> Reader:
    """For calls that shape wherever their output goes: text sent elsewhere was never seen."""
    from shellwrap.clients import reader
    from shellwrap.runner.destination import reaches_agent
    from shellwrap.runner.environment import is_nested

    who = reader.current()
    if who.memory and (is_nested() or not reaches_agent(1, who)):
        who.memory = None
    return who


def act_as_shell(arguments: list[str]) -> int:
    from shellwrap.engine import execute
    from shellwrap.runner import shells

    argv = [shells.real_shell(), *arguments]
    script = options.command_string(arguments)
    if script is None:
        return execute.replace_with(argv)
    from shellwrap.clients.wrappers import unwrap

    return execute.execute_script(argv, unwrap(script), present_reader())


def run(given: options.RunOptions) -> int:
    """The prefix, and its long form."""
    from shellwrap.clients import reader
    from shellwrap.engine import execute
    from shellwrap.request import request_for
    from shellwrap.runner.destination import reaches_agent
    from shellwrap.runner.environment import is_nested

    name, assigns, _ = given.argv[0].partition("=")
    argv = ["env", *given.argv] if assigns and name.isidentifier() else given.argv
    request = request_for(options.command_line(argv), reader.current())
    request.budget, request.profile = given.budget, given.profile
    request.full |= given.full
    if is_nested() or not reaches_agent(1, request.reader):
        return execute.execute_raw(argv, request, timeout=given.timeout)
    merge = os.path.sameopenfile(1, 2) or reaches_agent(2, request.reader)
    return execute.execute(argv, request, timeout=given.timeout, merge_stderr=merge)
