"""Changes to a conversation by path. They are made in a copy, which shares what they do not touch."""

from collections.abc import Sequence
from typing import Any

from .._apis.reading import REMOVE, Path, fields

_KEYS_OF_CONTENT = ("content", "parts")


class Edits:
    def __init__(self) -> None:
        self._values: dict[Path, dict[Any, Any]] = {}
        self._items: dict[Path, list[Any]] = {}
        self._first: dict[Path, list[Any]] = {}
        self._after: dict[Path, list[Any]] = {}
        self._on_the_way: set[Path] = set()

    def __bool__(self) -> bool:
        return bool(self._on_the_way)

    def set(self, path: Path, value: Any) -> None:
        """Give a key a value, or take it away with REMOVE."""
        self._values.setdefault(path[:-1], {})[path[-1]] = value
        self._lead_to(path)

    def replace(self, path: Path, items: list[Any]) -> None:
        """Put any number of items in the place of one of a list."""
        self._items[path] = items
        self._lead_to(path)

    def add_first(self, path_of_list: Path, items: list[Any]) -> None:
        self._first.setdefault(path_of_list, []).extend(items)
        self._lead_to((*path_of_list, 0))

    def add_after(self, path: Path, items: list[Any]) -> None:
        self._after.setdefault(path, []).extend(items)
        self._lead_to(path)

    def _lead_to(self, path: Path) -> None:
        self._on_the_way.update(path[:end] for end in range(len(path)))

    def applied(self, messages: Sequence[Any]) -> list[Any]:
        """A list that the edits empty loses its key, and a message that loses its content goes."""
        return self._list(messages, ())

    def applied_to(self, node: Any, path: Path) -> Any:
        """To the one value at that path."""
        if path not in self._on_the_way:
            return node
        return self._list(node, path) if isinstance(node, list | tuple) else self._object(node, path)

    def _list(self, node: Sequence[Any], path: Path) -> list[Any]:
        items = list(self._first.get(path, ()))
        for index, item in enumerate(node):
            at = (*path, index)
            if at in self._items:
                items += self._items[at]
            elif (new := self.applied_to(item, at)) is not REMOVE:
                items.append(new)
            items += self._after.get(at, ())
        return items

    def _object(self, node: Any, path: Path) -> Any:
        new = {}
        for key, value in fields(node).items():
            new[key] = self.applied_to(value, (*path, key))
            if new[key] is value or new[key] != []:
                continue
            if len(path) == 1 and key in _KEYS_OF_CONTENT:
                return REMOVE
            del new[key]
        new |= self._values.get(path, {})
        return {key: value for key, value in new.items() if value is not REMOVE}
