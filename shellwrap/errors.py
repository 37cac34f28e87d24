"""Our own exit statuses, and the error that reports a fault of input or set-up."""

TIMED_OUT = 124
OWN_ERROR = 125
REFUSED = 126
NOT_FOUND = 127


class ShellwrapError(Exception):
    """Bad input or set-up. The message names the cause and the fix; the command line exits 125."""
