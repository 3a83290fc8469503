"""The edits that carry a value over, and how they are made in text. Every path leads into the old value."""

from collections.abc import Callable
from typing import NamedTuple

Steps = tuple[str | int, ...]
OriginOf = Callable[[Steps], Steps | None]
"""Where the value at a path of the new data stood in the old, or None if that is not known."""
Constant = str | int | float | bool


class RenameKey(NamedTuple):
    path: Steps
    key: str


class Replace(NamedTuple):
    path: Steps
    value: Constant


class MakeList(NamedTuple):
    path: Steps


class AddKey(NamedTuple):
    """`path` leads to the object."""

    path: Steps
    key: str
    value: Constant


Edit = RenameKey | Replace | MakeList | AddKey


class Origins:
    """Leads from a path in the new value back to the old one, which is what the user's file shows."""

    def __init__(self, edits: list[Edit]) -> None:
        self._old_keys = {}
        self._made_lists = set()
        for edit in edits:
            path = tuple(map(str, edit.path))
            if isinstance(edit, RenameKey):
                self._old_keys[*path[:-1], edit.key] = path[-1]
            elif isinstance(edit, MakeList):
                self._made_lists.add(path)

    def of(self, steps: list[str]) -> Steps:
        path: tuple[str, ...] = ()
        is_new_index = False
        for step in steps:
            if not is_new_index:
                path = (*path, self._old_keys.get((*path, step), step))
            is_new_index = not is_new_index and path in self._made_lists
        return path
