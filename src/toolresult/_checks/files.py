"""The files that a command-line argument stands for."""

import os
from collections.abc import Callable

from .reading import SUFFIXES


def files_in(path: str, on_error: Callable[[OSError], object]) -> list[str]:
    """The path itself, or a folder's data files at any depth, in order and without hidden ones."""
    if not os.path.isdir(path):
        return [path]
    found = []
    for folder, subfolders, names in os.walk(path, onerror=on_error):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        visible = (name for name in sorted(names) if not name.startswith("."))
        found += [os.path.join(folder, name) for name in visible if name.lower().endswith(SUFFIXES)]
    return found
