"""Take one command through the flow: check it, run it, and hand its output on."""

from __future__ import annotations

import os

from shellwrap.api import Shaped
from shellwrap.config import profiles, settings
from shellwrap.errors import REFUSED, TIMED_OUT, ShellwrapError
from shellwrap.request import Request
from shellwrap.runner import environment, pagers, piped, shells, signals, terminal
from shellwrap.runner.child import CannotRun, Child, Guest, become

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from shellwrap.request import Reader

    Write = Callable[[bytes], object]

BYTES_PER_TOKEN = 4


def shell_argv(command: str) -> list[str]:
    return [shells.real_shell(), "-c", *(["--"] if command[:1] in ("-", "+") else []), command]


def write_stdout(data: bytes) -> None:
    try:
        terminal.write(1, data)
    except OSError as error:
        if not terminal.is_abandoned(1):  # a reader who has left is dealt with by a signal
            raise ShellwrapError(f"cannot write the output: {error.strerror}") from None


def write_stderr(data: bytes) -> None:
    try:
        terminal.write(2, data)
    except OSError:
        pass


def request_for(command: str, reader: Reader) -> Request:
    cwd = settings.working_directory()
    return Request(command, settings.load(cwd), reader, cwd=cwd)


def execute_script(argv: Sequence[str], command: str, reader: Reader) -> int:
    """Act as the shell: `argv` runs the agent's `command`, perhaps within a client's wrapper."""
    try:
        request = request_for(command, reader)
    except ShellwrapError:
        if command.split() != ["shellwrap", "doctor"]:
            raise
        return replace_with(argv)
    return execute(argv, request)


def execute(
    argv: Sequence[str],
    request: Request,
    write: Write = write_stdout,
    *,
    timeout: float | None = None,
    merge_stderr: bool = True,
    hosted: bool = False,
) -> int:
    """Run `argv`, whose command line is `request.command`, and return its exit status.

    By default this process stands in for the command: it lends its input, passes on signals, and
    may be replaced or killed. With `hosted` it is left undisturbed, and any thread may call.
    """
    if not hosted and environment.is_nested():
        return execute_raw(argv, request, timeout=timeout)
    if "shellwrap" in request.command.lower():
        from shellwrap.runner.nesting import honour_inner_calls

        honour_inner_calls(request)
    if request.profile:
        profiles.require(request.profile, request.config)
    status = answer_instead(request, write)
    if status is not None:
        return status
    on_terminal, apart = piped.wants_terminal(request), needs_own_group(timeout)
    if hosted:
        return supervise(Guest(request.cwd, on_terminal, apart), argv, request, write, timeout)
    if os.isatty(0) and os.isatty(1):
        from shellwrap.runner import person

        if person.is_present(argv):
            return stand_in(person.Attended(), argv, request, write, timeout)
    child = Child((1, 2) if merge_stderr else (1,), on_terminal, apart)
    return stand_in(child, argv, request, write, timeout)


def execute_raw(argv: Sequence[str], request: Request, *, timeout: float | None = None) -> int:
    """Run a command whose output is not ours to shape. It may still find its way to the agent,
    so a plain read of a forbidden file is refused, and a search loses that file's lines."""
    from shellwrap.policy.check import check
    from shellwrap.runner.destination import is_put_away

    request.full = True  # no outline in place of a file
    answer = check(request)
    if answer and answer.exit_code == REFUSED and not is_put_away():
        return give(answer, request, write_stderr)
    is_guarded = is_sweep(argv) and not (environment.is_nested() or is_put_away())
    if timeout is None and not is_guarded:
        return replace_with(argv)
    streams, write = ((1,), write_stdout) if is_guarded else ((), write_stderr)
    return stand_in(Child(streams, False, needs_own_group(timeout)), argv, request, write, timeout)


def is_sweep(argv: Sequence[str]) -> bool:
    from shellwrap.policy.programs import GREPS

    if os.path.basename(argv[0]) not in GREPS:
        return False
    from shellwrap.policy.operands import Arguments
    from shellwrap.shell.calls import Call

    return Arguments(Call([*argv])).is_recursive()


def replace_with(argv: Sequence[str]) -> int:
    """Become the program. Returns only if it can't be started."""
    try:
        become(argv)
    except CannotRun as error:
        write_stderr(error.message)
        return error.exit_code


def answer_instead(request: Request, write: Write) -> int | None:
    """The exit status, if a limit or the read policy answers in the command's place."""
    from shellwrap.policy.check import check

    if request.config.max_steps:
        from shellwrap.store import steps

        if refusal := steps.admit(request):
            return give(Shaped(refusal, REFUSED), request, write)
    answer = check(request)
    return give(answer, request, write) if answer else None


def give(answer: Shaped, request: Request, write: Write) -> int:
    """Print and record a refusal, or an outline, which spares at least a file of the size cap."""
    from shellwrap.policy.guard import Guard
    from shellwrap.store import ledger
    from shellwrap.tokens import estimate

    write(answer.data)
    refused, shown = answer.exit_code == REFUSED, estimate(answer.data)
    spared = min(request.config.max_file_size, request.reader.cap) // BYTES_PER_TOKEN
    entry = ledger.Entry(
        "refusal" if refused else "run",
        Guard(request).mask(request.command),
        project=request.config.project,
        reader=request.reader.name,
        exit_code=answer.exit_code,
        raw=0 if refused else max(spared, shown),
        shown=shown,
    )
    if request.store:
        ledger.record(entry)
    return answer.exit_code


def needs_own_group(timeout: float | None) -> bool:
    """A group lets a timeout find orphans, but would cut the command off from /dev/tty."""
    return timeout is not None and not terminal.has_controlling_terminal()


def stand_in(
    child: Child, argv: Sequence[str], request: Request, write: Write, timeout: float | None
) -> int:
    caught = signals.Signals()
    try:
        status = supervise(child, argv, request, write, timeout, caught)
    finally:
        caught.close()
    if child.status and -child.status in caught.seen and status != TIMED_OUT:
        signals.die_of(-child.status)
    return status


def supervise(
    child: Child,
    argv: Sequence[str],
    request: Request,
    write: Write,
    timeout: float | None,
    caught: signals.Signals | None = None,
) -> int:
    try:
        child.prepare()
        from shellwrap.policy.guard import Guard

        # Made first: it notes the secrets of files that the command may move or delete.
        guard = Guard(request) if child.streams else None
        child.start(argv)
        # The rest is loaded while the command starts up.
        from shellwrap.output import Output
        from shellwrap.runner.watch import Unread, Watch

        output = Output(request, write, guard) if guard else None
        watch = Watch(child, child.sink(output) if output else Unread(write), caught)
        status = watch.run(timeout)
        notes = [f"[timed out after {timeout:g} s]"] if watch.timed_out else []
        if watch.pages.stopped:
            notes.append(pagers.NOTE)
        if output and watch.output_is_open:
            notes.append(leave_to_keeper(child, request, output.reserve_late()))
        status = TIMED_OUT if watch.timed_out else status if status >= 0 else 128 - status
        watch.sink.finish(status, "\n".join(notes))
        return status
    except CannotRun as error:
        (write if 2 in child.streams else write_stderr)(error.message)
        return error.exit_code
    finally:
        child.close()


def leave_to_keeper(child: Child, request: Request, run_id: str | None) -> str:
    assert child.keeper
    child.keeper.hand_over(request, run_id)
    if run_id:
        return f"[still running in the background; later output: shellwrap recall {run_id}]"
    return "[still running in the background; later output can't be stored, so redirect it]"
