"""Have `cat` drain a flooded terminal into a large pipe. A terminal buffers so little that the
command would otherwise stand still whenever we work on its output."""

from __future__ import annotations

import fcntl
import os
import subprocess
import sys

PIPE_SIZE = 1024**2
# It is left to itself, since it must last as long as any background process prints.
SCRIPT = "test -x /bin/cat && exec 3<&0 && { /bin/cat <&3 & }"


def start(master: int) -> int | None:
    """The pipe to read from now on, or None if nothing has changed."""
    if sys.platform != "linux":
        return None
    reader, writer = os.pipe()
    try:
        fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, PIPE_SIZE)
        os.set_blocking(master, True)
        subprocess.run(
            ["/bin/sh", "-c", SCRIPT],
            stdin=master,
            stdout=writer,
            stderr=subprocess.DEVNULL,
            cwd="/",
            start_new_session=True,
            check=True,
        )
    except (OSError, subprocess.CalledProcessError):
        os.set_blocking(master, False)
        os.close(reader)
        return None
    finally:
        os.close(writer)
    os.set_blocking(reader, False)
    return reader
