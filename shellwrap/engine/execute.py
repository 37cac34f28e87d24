"""Take one command through the flow: check it, run it, and hand its output on."""

from __future__ import annotations

import os

from shellwrap.config import profiles
from shellwrap.engine import check, piped
from shellwrap.errors import REFUSED, TIMED_OUT, ShellwrapError
from shellwrap.policy.guard import Guard
from shellwrap.request import SHORT, Request, request_for
from shellwrap.runner import environment, shells, signals, terminal
from shellwrap.runner.child import CannotRun, Child, HostedChild, become
from shellwrap.runner.terminal import write_stderr, write_stdout
from shellwrap.shell.programs import GREPS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from shellwrap.engine.stream import Stream
    from shellwrap.policy.survey import Survey
    from shellwrap.request import Reader, Shaped
    from shellwrap.runner.tee import Copies
    from shellwrap.runner.watch import Sink

    Write = Callable[[bytes], object]

BYTES_PER_TOKEN = 4


def shell_argv(command: str) -> list[str]:
    return [shells.real_shell(), "-c", *(["--"] if command[:1] in ("-", "+") else []), command]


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
        from shellwrap.engine.nesting import honour_inner_calls

        honour_inner_calls(request)
    if request.profile:
        profiles.require(request.profile, request.config)
    survey = check.survey_of(request)
    if answer := check.answer_instead(request, survey):
        return give(answer, request, survey, write)
    if not hosted:
        terminal.leave_controlling_terminal()
    on_terminal, apart = piped.wants_terminal(request, hosted), needs_own_group(timeout)
    run = Execution(argv, request, survey, write, timeout)
    if hosted:
        return run.supervise(HostedChild(request.cwd, on_terminal, apart))
    if os.isatty(0) and os.isatty(1) and not request.reader.is_agent:
        from shellwrap.engine.person import PersonView
        from shellwrap.runner import person

        if person.is_present(argv):
            child = person.Attended()
            run.sink_for = lambda stream: PersonView(child, stream)
            return run.stand_in(child)
    if request.reader.takes_events:
        return run.stand_in_with_errors_aside(Child((1,), on_terminal, apart))
    return run.stand_in(Child((1, 2) if merge_stderr else (1,), on_terminal, apart))


def execute_raw(argv: Sequence[str], request: Request, *, timeout: float | None = None) -> int:
    """Run a command whose output is not ours to shape. It may still find its way to the agent,
    so a plain read of a forbidden file is refused, and what does reach the agent is guarded."""
    from shellwrap.runner.destination import is_put_away

    request.full = True  # no outline in place of a file
    request.is_rendered = True  # nothing but a mask changes its bytes
    survey, is_stored = check.survey_of(request), is_put_away(request.reader)
    if refusal := check.refusal(request, survey, is_stored):
        from shellwrap.runner.filters import leads_to_file

        # A pipeline goes on after a refusal, and would store nothing in the file's place.
        is_stored = leads_to_file(request.reader, through_any=True)
        if not is_stored or (refusal := check.refusal(request, survey, is_stored)):
            return give(refusal, request, survey, write_stderr)
    streams, copies = (
        ((), None) if environment.is_nested() else guarded(argv, request.reader, survey)
    )
    if timeout is None and not streams and not survey.confinement:
        return replace_with(argv)
    is_apart = streams == (1, 2) and not os.path.sameopenfile(1, 2)
    child = Child((1,) if is_apart else streams, False, needs_own_group(timeout))
    child.keeps_environment = True
    run = Execution(argv, request, survey, write_stdout if 1 in streams else write_stderr, timeout)
    run.copies = copies
    for descriptor in copies.descriptors if copies else ():
        check.note_output(survey, descriptor)
    return run.stand_in_with_errors_aside(child) if is_apart else run.stand_in(child)


def guarded(
    argv: Sequence[str], reader: Reader, survey: Survey
) -> tuple[tuple[int, ...], Copies | None]:
    """The streams that reach the agent, directly or through plain filters, and a search's hits;
    and the files of a tee on the way."""
    from shellwrap.runner import filters, tee
    from shellwrap.runner.destination import is_put_away, reaches_agent

    later = filters.next_in_pipeline()
    copies = tee.take_over(later, reader) if later else None
    is_shown = bool(copies) or filters.leads_to_agent(later, reader)
    if not is_shown and is_sweep(argv) and not is_put_away(reader):
        is_shown, survey.feeds_program = True, not os.path.isfile("/dev/stdout")
    if os.path.sameopenfile(1, 2) and not copies:
        return (1, 2) * is_shown, None
    is_persons = os.isatty(2) and not reader.is_agent
    is_heard = os.path.sameopenfile(1, 2) or (not is_persons and reaches_agent(2, reader))
    return (1,) * is_shown + (2,) * is_heard, copies


def is_sweep(argv: Sequence[str]) -> bool:
    if os.path.basename(argv[0]) not in GREPS:
        return False
    from shellwrap.shell.calls import Call
    from shellwrap.shell.operands import Arguments

    return Arguments(Call([*argv])).is_recursive()


def replace_with(argv: Sequence[str]) -> int:
    """Become the program. Returns only if it can't be started."""
    try:
        become(argv)
    except CannotRun as error:
        write_stderr(error.message)
        return error.exit_code


def give(answer: Shaped, request: Request, survey: Survey, write: Write) -> int:
    """Print and record a refusal, or an outline, which spares at least a file of the size cap."""
    from shellwrap.engine.record import record
    from shellwrap.tokens import estimate

    guard, refused = Guard(survey, request.secrets, save=request.store), answer.exit_code == REFUSED
    write(data := guard.masker.mask(answer.data) if refused else answer.data)
    shown = estimate(data)
    spared = min(request.config.max_file_size, request.reader.cap) // BYTES_PER_TOKEN
    raw = 0 if refused else max(spared, shown)
    record(request, guard.masked_command(), answer.exit_code, shown, raw, is_refusal=refused)
    return answer.exit_code


def needs_own_group(timeout: float | None) -> bool:
    """A group lets a timeout find orphans, but would cut the command off from /dev/tty."""
    return timeout is not None and not terminal.has_controlling_terminal()


class Execution:
    """A command that has passed its checks."""

    def __init__(
        self,
        argv: Sequence[str],
        request: Request,
        survey: Survey,
        write: Write,
        timeout: float | None,
    ) -> None:
        self.argv = argv
        self.request = request
        self.survey = survey
        self.write = write
        self.timeout = timeout
        self.copies: Copies | None = None  # in place of a tee
        self.sink_for: Callable[[Stream], Sink] = lambda stream: stream

    def stand_in(self, child: Child) -> int:
        """Run it as if this process were the command."""
        caught = signals.Signals()
        try:
            status = self.supervise(child, caught)
        finally:
            caught.close()
        if child.status and -child.status in caught.seen and status != TIMED_OUT:
            signals.die_of(-child.status)
        return status

    def stand_in_with_errors_aside(self, child: Child) -> int:
        from shellwrap.engine.aside import Aside
        from shellwrap.engine.intake import Intake

        intake = Intake(self.request, check.guard_for(self.request, self.survey))
        aside = Aside(child, intake, write_stderr)
        try:
            return self.stand_in(child)
        finally:
            aside.close()

    def supervise(self, child: Child, caught: signals.Signals | None = None) -> int:
        try:
            child.prepare()
            # Made first: it notes the secrets of files that the command may move or delete.
            guard = None
            if child.streams:
                guard = check.guard_for(self.request, self.survey, self.copies)
            if self.survey.confinement:
                self.survey.confinement.run(lambda: child.start(self.argv))
            else:
                child.start(self.argv)
            return self.watch(child, guard, caught)
        except CannotRun as error:
            (self.write if 2 in child.streams else write_stderr)(error.message)
            return error.exit_code
        finally:
            child.close()

    def watch(self, child: Child, guard: Guard | None, caught: signals.Signals | None) -> int:
        # These are loaded while the command starts up.
        from shellwrap.engine.stream import Stream
        from shellwrap.runner.watch import TICK, Unread, Watch

        write = self.write
        sink = self.sink_for(Stream(self.request, write, guard)) if guard else Unread(write)
        watch = Watch(child, sink, caught, SHORT)
        status = watch.run(self.timeout)
        while self.copies and watch.output_is_open and not (watch.pending or watch.timed_out):
            watch.pause(TICK)  # as tee waits for background processes
            sink.tick()
        notes = [f"[timed out after {self.timeout:g} s]"] if watch.timed_out else []
        if watch.pages and watch.pages.note:
            notes.append(watch.pages.note)
        if child.keeper and guard and watch.output_is_open:
            from shellwrap.engine import late

            notes.append(late.leave_to(child.keeper, self.request))
        status = TIMED_OUT if watch.timed_out else status if status >= 0 else 128 - status
        sink.finish(status, "\n".join(notes))
        return status
