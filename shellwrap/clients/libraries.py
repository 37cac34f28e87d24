"""The libraries that any command may need, and their bytecode."""

import compileall
import os
from importlib.util import find_spec

LIBRARIES = ("ahocorasick_rs", "pathspec", "regex", "tree_sitter", "tree_sitter_bash", "xxhash")


def compile_ahead() -> None:
    """uv installs no bytecode and a client's sandbox can't save any, so each command would compile
    its modules anew, which takes three times as long as all else."""
    for spec in map(find_spec, ("shellwrap", *LIBRARIES)):
        for folder in (spec and spec.submodule_search_locations) or ():
            if os.access(folder, os.W_OK):
                compileall.compile_dir(folder, quiet=2)
