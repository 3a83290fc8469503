"""What a cell of one table says, for each slot of its class."""

import functools
from typing import TYPE_CHECKING, Any

from toolresult_files.tables import MISSING, Quoted
from toolresult_types._support import steps_of

from .._model import Model, Scalar, leaves
from .cells import CellReader, Notation
from .headers import SlotNames

if TYPE_CHECKING:
    from toolresult_types._collecting import Target


class SlotCells:
    def __init__(
        self,
        names: SlotNames,
        model: Model,
        target: "Target",
        notation: Notation,
        separator: str,
        quotes_all_text: bool,
    ) -> None:
        self.names = names
        self.target = target
        self.notation = notation
        self.separator = separator
        self.quotes_all_text = quotes_all_text
        self._model = model
        self._keys = names.keys
        self.reader_of = functools.cache(self._reader_of)
        self._takes_missing = functools.cache(self._takes_missing_as_value)

    def value_of(self, key: str, cell: str) -> Any:
        """None if the slot is absent. Raises BadCell."""
        if self.is_absent(key, cell):
            return None
        read = self.reader_of(key).read if key in self._keys else None
        value = cell if read is None else read(cell)
        return unmarked(value)

    def is_absent(self, key: str, cell: str) -> bool:
        if cell != MISSING:
            return not cell
        is_bare = not isinstance(cell, Quoted)
        return not self._takes_missing(key) or (is_bare and self.quotes_all_text)

    def _reader_of(self, key: str) -> CellReader:
        return CellReader(self.names.range_of(key), self.notation, self.separator)

    def _takes_missing_as_value(self, key: str) -> bool:
        if key not in self._keys:
            return True
        range_ = self.names.range_of(key)
        classes = self._model.elements["classes"]
        is_reference = any(isinstance(leaf, Scalar) and leaf.name in classes for leaf in leaves(range_))
        reader = self.reader_of(key)
        if is_reference or not reader.may_take(MISSING):
            return False
        value = MISSING if reader.read is None else reader.read(MISSING)
        return not any(steps_of(fault.path)[:1] == [key] for fault in self.target.faults({key: value}))


def unmarked(value: Any) -> Any:
    """A marked cell is a subclass of str, and the classes take only JSON's own types."""
    if type(value) is list:
        return [str(item) if isinstance(item, str) else item for item in value]
    return str(value) if isinstance(value, str) else value
