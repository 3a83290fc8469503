"""Cut JSON so that it stays JSON: small fields stay, and a long list keeps its first and last items."""

from typing import Any, NamedTuple

from toolresult_types._support import write

_SMALL = 60  # Characters. A value of this size is never cut, since saying so would take as many.
_MOST_GAPS_NAMED = 3


class ShorterJson(NamedTuple):
    text: str
    words: str


class JsonCutter:
    """Cuts one value to any number of sizes, and measures each of its lists and objects once."""

    def __init__(self, data: Any) -> None:
        self._data = data
        self._lengths: dict[int, int] = {}
        self._gaps: list[str] = []

    def cut(self, size: int) -> ShorterJson:
        """To about `size` characters."""
        self._gaps = []
        text = write(self._shortened(self._data, size, ""))
        named = self._gaps[:_MOST_GAPS_NAMED]
        if more := len(self._gaps) - len(named):
            named.append(f"some in {more:,} more places")
        return ShorterJson(text, f"{', and '.join(named) or 'spaces'} were left out")

    def _length(self, value: Any) -> int:
        if not isinstance(value, list | dict):
            return len(write(value))
        if id(value) not in self._lengths:
            self._lengths[id(value)] = len(write(value))
        return self._lengths[id(value)]

    def _shortened(self, value: Any, size: int, path: str) -> Any:
        size = max(size, _SMALL)
        if self._length(value) <= size:
            return value
        if isinstance(value, str):
            return self._string(value, size, path)
        if isinstance(value, list):
            return self._list(value, size, path)
        if isinstance(value, dict):
            return self._object(value, size, path)
        return value

    def _note_gap(self, kept: int, count: int, unit: str, path: str, head: int) -> None:
        if kept < count:
            where = path[:_SMALL] or "the JSON"
            self._gaps.append(f"{count - kept:,} of the {count:,} {unit} of {where} (after the first {head:,})")

    def _string(self, text: str, size: int, path: str) -> str:
        half = size * len(text) // self._length(text) // 2
        self._note_gap(2 * half, len(text), "characters", path, half)
        return f"{text[:half]}\u2026{text[len(text) - half :]}"

    def _ends(self, items: list[Any], size: int) -> tuple[int, int]:
        """How many whole items fit at the start and at the end."""
        head = tail = 0
        while head + tail < len(items):
            is_heads_turn = head <= tail
            size -= self._length(items[head if is_heads_turn else -1 - tail]) + 1
            if size < 0:
                break
            if is_heads_turn:
                head += 1
            else:
                tail += 1
        return head, tail

    def _list(self, items: list[Any], size: int, path: str) -> list[Any]:
        head, tail = self._ends(items, size)
        if tail:
            self._note_gap(head + tail, len(items), "items", path, head)
            return items[:head] + items[-tail:]
        # Not even the first and the last fit whole.
        ends = {index: items[index] for index in (0, len(items) - 1)}
        self._note_gap(len(ends), len(items), "items", path, 1)
        return list(self._sharing(ends, size, path).values())

    def _object(self, fields: dict[str, Any], size: int, path: str) -> dict[str, Any]:
        least = 0
        for key, value in fields.items():
            least += len(key) + 4 + min(self._length(value), _SMALL)
            if least > max(size, 10 * _SMALL):
                return self._ends_of_object(fields, size, path)
        return self._sharing(fields, size, path)

    def _ends_of_object(self, fields: dict[str, Any], size: int, path: str) -> dict[str, Any]:
        """One with so many keys is a table."""
        pairs = list(fields.items())
        head, tail = self._ends(pairs, size)
        head, tail = max(head, 1), max(tail, 1)
        self._note_gap(head + tail, len(pairs), "fields", path, head)
        return self._sharing(dict(pairs[:head] + pairs[-tail:]), size, path)

    def _sharing(self, values: dict[Any, Any], size: int, path: str) -> dict[Any, Any]:
        """The smallest are served first, and the large ones share what is left."""
        left = size - sum(len(str(key)) + 4 for key in values)
        shares: dict[Any, int] = {}
        for key in sorted(values, key=lambda key: self._length(values[key])):
            shares[key] = left // (len(values) - len(shares))
            left -= min(shares[key], self._length(values[key]))
        return {key: self._shortened(value, shares[key], f"{path}/{key}") for key, value in values.items()}
