"""What a launcher must tell an interpreter that skips `site`."""

import os
import sys

import shellwrap


def import_paths() -> list[str]:
    """Where the package and its libraries are."""
    standard = os.path.dirname(os.__file__)
    paths = [os.path.dirname(os.path.dirname(shellwrap.__file__))]
    paths += sys.path if sys.flags.safe_path else sys.path[1:]
    return [
        path
        for path in dict.fromkeys(paths)
        if os.path.isabs(path)
        and os.path.isdir(path)
        and path not in (standard, os.path.join(standard, "lib-dynload"))
    ]
