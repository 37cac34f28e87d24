"""Ways to call the installed command as an agent client does."""

import re
import subprocess

from shellwrap.engine.check import answer_instead, survey_of


def call(*argv, **options):
    """Run a program with no terminal. `.stdout` holds both output streams, as bytes."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("timeout", 120)
    return subprocess.run(
        argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True, **options
    )


def shell(command, **options):
    return call("shellwrap", "-c", command, **options)


def run_id(shown):
    """The id in the last line of shaped output."""
    text = shown.decode(errors="replace") if isinstance(shown, bytes) else shown
    return re.search(r"shellwrap recall (\w+)", text.splitlines()[-1])[1]


def check(request):
    """The answer that is given in place of the command, if any."""
    return answer_instead(request, survey_of(request))
