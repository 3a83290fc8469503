"""Write a value as a cell, in the way that its table writes such values."""

import json
import re
from collections.abc import Iterator
from typing import Any

from toolresult_files.tables import MISSING, Quoted

from .._datasets.cell_numbers import BadCell
from .._datasets.slot_cells import SlotCells

_BOOLEAN_PAIRS = (("true", "false"), ("t", "f"), ("yes", "no"), ("y", "n"), ("1", "0"))
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


class Habits:
    """The first way in which a column, or a whole table, wrote each kind of value."""

    def __init__(self) -> None:
        self.booleans: dict[bool, str] = {}
        self.list_cell: str | None = None
        self.writes_missing = False
        self.decimal_mark: str | None = None

    def learn(self, cell: str, value: Any) -> None:
        if isinstance(value, bool):
            self.booleans.setdefault(value, cell)
        elif isinstance(value, list) and self.list_cell is None:
            self.list_cell = cell
        elif value is None and cell == MISSING:
            self.writes_missing = True


def is_same(value: Any, other: Any) -> bool:
    """An empty cell stands for an empty list too. Python takes True for 1."""
    if isinstance(value, list) and isinstance(other, list):
        return len(value) == len(other) and all(map(is_same, value, other))
    if value in (None, []) and other in (None, []):
        return True
    return isinstance(value, bool) == isinstance(other, bool) and bool(value == other)


class CellWriter:
    """Writes the column of one key of the new schema."""

    def __init__(self, key: str, slots: SlotCells, of_column: Habits, of_table: Habits) -> None:
        self._key = key
        self._slots = slots
        self._booleans = of_column.booleans or of_table.booleans
        self._list_cell = of_column.list_cell or of_table.list_cell or ""
        self._writes_missing = of_table.writes_missing
        self._numbers = slots.reader_of(key).numbers
        self._numbers.mark = of_column.decimal_mark or self._numbers.mark
        self._usual_mark = of_table.decimal_mark or self._numbers.usual_mark

    def says(self, cell: str, value: Any) -> bool:
        try:
            return is_same(self._slots.value_of(self._key, cell), value)
        except BadCell:
            return False

    def cell_for(self, value: Any) -> str | None:
        """None if no cell would be read as that value."""
        return next((cell for cell in self._spellings(value) if self.says(cell, value)), None)

    def _spellings(self, value: Any) -> Iterator[str]:
        """The most usual comes first."""
        if is_same(value, None):
            if self._writes_missing:
                yield MISSING
            yield ""
        elif isinstance(value, list):
            yield from self._list_spellings(value)
        elif isinstance(value, str):
            # A quoted cell of only spaces is empty, and a carriage return is read as a line feed.
            if value.strip() and "\r" not in value:
                yield Quoted(value) if value == MISSING and self._slots.quotes_all_text else value
        else:
            yield self._item(value)

    def _list_spellings(self, items: list[Any]) -> Iterator[str]:
        if self._list_cell.startswith("['"):
            yield repr(items)
        as_json = json.dumps(items, ensure_ascii=False)
        if self._list_cell.startswith('["'):
            yield as_json
        delimiter, brackets = self._slots.notation.delimiter, self._slots.notation.brackets
        escaped = (self._item(item).replace("\\", "\\\\").replace(delimiter, f"\\{delimiter}") for item in items)
        joined = delimiter.join(escaped)
        bracketed = brackets[:1] + joined + brackets[1:]
        if brackets and self._list_cell.startswith(brackets[0]):
            yield bracketed
        yield from (joined, bracketed, as_json)

    def _item(self, value: Any) -> str:
        if isinstance(value, bool):
            return self._boolean(value)
        if isinstance(value, float):
            return self._decimal(value)
        return str(value)

    def _boolean(self, value: bool) -> str:
        words = [self._booleans.get(value, ""), _opposite(self._booleans.get(not value, ""))]
        known = self._slots.notation.booleans
        return next((word for word in words if known.get(word.lower()) is value), str(value).lower())

    def _decimal(self, value: float) -> str:
        mark = self._numbers.mark or self._usual_mark
        text = repr(value)
        # Unless another cell shows the mark, 1,234 may be read as a thousand and more.
        if _LIKE_THOUSANDS.fullmatch(text) and "," in (mark, self._numbers.usual_mark):
            text += "0"
        return text.replace(".", mark)


def _opposite(word: str) -> str:
    """In the same letter case."""
    for pair in _BOOLEAN_PAIRS:
        if word.lower() in pair:
            other = pair[1 - pair.index(word.lower())]
            if word.isupper():
                return other.upper()
            return other.title() if word.istitle() else other
    return ""
