"""The files that a command-line argument stands for."""

import errno
import os
from collections.abc import Callable


def files_in(path: str, suffixes: tuple[str, ...], on_error: Callable[[OSError], object]) -> list[str]:
    """The path itself, or a folder's data files at any depth, in order and without hidden ones."""
    if not os.path.isdir(path):
        return [path]
    found, entered = [], set()
    for folder, subfolders, names in os.walk(path, onerror=on_error, followlinks=True):
        if os.path.realpath(folder) in entered:  # A link may lead back up.
            subfolders.clear()
            continue
        entered.add(os.path.realpath(folder))
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        wanted = (name for name in sorted(names) if not name.startswith(".") and name.lower().endswith(suffixes))
        for file in (os.path.join(folder, name) for name in wanted):
            if os.path.exists(file) and not os.path.isfile(file):  # Opening a pipe waits for its writer.
                on_error(OSError(errno.EINVAL, "not a regular file; to read a pipe, name it as an argument", file))
            else:
                found.append(file)
    return found
