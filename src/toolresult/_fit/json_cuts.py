"""Cut JSON so that it stays JSON: small fields stay, and a long list keeps its first and last items."""

import json
from typing import Any, NamedTuple

import jiter

from toolresult_types._support import write

from .._content.items import one_line
from .._content.visible import sendable
from .line_cuts import LineCutter

_SMALL = 60  # Characters. A value of this size is never cut, since saying so would take as many.
_LONGEST_FIELD = 500  # Up to this size, a value such as a cursor comes before the items of a list.
_MOST_GAPS_NAMED = 3


class ShorterJson(NamedTuple):
    text: str
    words: str


def _has_repeated_keys(text: str) -> bool:
    try:
        jiter.from_json(text.encode(), allow_inf_nan=True, catch_duplicate_keys=True)
    except ValueError:
        return True
    return False


class JsonCutter:
    """Cuts one text, which has no spaces between its values, to any number of sizes. It measures each value once."""

    def __init__(self, text: str) -> None:
        from msgspec import Raw

        # As floats, long numbers would lose digits. As an integer, -0 would lose its sign.
        self._data = json.loads(text, parse_int=Raw, parse_float=Raw, parse_constant=Raw)
        self._line_cutters: dict[int, LineCutter] = {}
        self._lengths: dict[int, int] = {}
        self._gaps: list[str] = []
        self._lost_in_parsing: list[str] = []
        if self._length(self._data) < len(text):
            lost = "the earlier values of repeated keys" if _has_repeated_keys(text) else "needless escapes"
            self._lost_in_parsing.append(lost)

    def cut(self, size: int) -> ShorterJson:
        """To about `size` characters."""
        self._gaps = []
        text = write(self._shortened(self._data, size, ""))
        named = self._gaps[:_MOST_GAPS_NAMED]
        if more := len(self._gaps) - len(named):
            named.append(f"some in {more:,} more places")
        named += self._lost_in_parsing
        return ShorterJson(text, f"{', and '.join(named)} were left out")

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
            where = one_line(sendable(path[:_SMALL])) or "the JSON"
            self._gaps.append(f"{count - kept:,} of the {count:,} {unit} of {where} (after the first {head:,})")

    def _string(self, text: str, size: int, path: str) -> str:
        """It is often a program's output, and so is cut like any other text."""
        if id(text) not in self._line_cutters:
            self._line_cutters[id(text)] = LineCutter(text, least_head=0)
        size_without_escapes = size * len(text) // self._length(text)
        pieces = [text[start:end] for start, end in self._line_cutters[id(text)].kept(size_without_escapes)]
        self._note_gap(sum(map(len, pieces)), len(text), "characters", path, len(pieces[0]))
        gap = "\n\u2026\n" if "\n" in text else "\u2026"
        return gap.join(pieces)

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
        """One with so many keys is a table. A few small fields among its large ones are no rows of it, and stay."""
        small = self._few_small_fields(fields, size // 2)
        rows = [(key, value) for key, value in fields.items() if key not in small]
        head, tail = self._ends(rows, size - len(write(small)))
        kept = small | dict(rows[: max(head, 1)] + rows[-max(tail, 1) :])
        self._note_gap(len(kept), len(fields), "fields", path, max(head, 1))
        return self._sharing({key: value for key, value in fields.items() if key in kept}, size, path)

    def _few_small_fields(self, fields: dict[str, Any], size: int) -> dict[str, Any]:
        """Those that are neither a list nor an object, or none if they take more than `size`."""
        small = {}
        for key, value in fields.items():
            if not isinstance(value, list | dict) and self._length(value) <= _LONGEST_FIELD:
                small[key] = value
                size -= len(key) + 4 + self._length(value)
                if size < 0:
                    return {}
        return small

    def _sharing(self, values: dict[Any, Any], size: int, path: str) -> dict[Any, Any]:
        """The smallest are served first, and the large ones share what is left."""
        left = size - sum(len(str(key)) + 4 for key in values)
        shares: dict[Any, int] = {}
        for key in sorted(values, key=lambda key: self._length(values[key])):
            length = self._length(values[key])
            is_field = length <= min(left, _LONGEST_FIELD) and not isinstance(values[key], list)
            shares[key] = length if is_field else left // (len(values) - len(shares))
            left -= min(shares[key], length)
        return {key: self._shortened(value, shares[key], f"{path}/{key}") for key, value in values.items()}
