"""Work out what becomes of the columns of one table, and of each cell in them."""

from collections import defaultdict
from typing import Any

from toolresult_files.tables import Row

from .._datasets.slot_cells import SlotCells
from .._datasets.table_records import RecordReader
from .cell_writing import CellWriter, Habits, is_same
from .row_edits import NewCell, RowEdit
from .table_classes import TableClasses


class NoCellHolds(Exception):
    def __init__(self, key: str) -> None:
        self.key = key


def new_keys_of(reader: RecordReader, new_slots: SlotCells, classes: TableClasses) -> dict[str, str | None]:
    """For the key of each column, the one that it has in the new schema, or None if its slot is gone."""
    all_moves = list(classes.moves())
    new_keys: dict[str, str | None] = {}
    for key in reader.columns.values():
        # Subclasses may differ in what they call a slot now. The cells of the others then move to a new column.
        keys = [moves.new_key(key) for moves in all_moves if key in moves.slots]
        if key in keys or (not keys and key in new_slots.names.keys):
            new_keys[key] = key
        else:
            new_keys[key] = keys[0] if keys else None
    return new_keys


class Survey:
    """What the rows have shown, once all of them are migrated."""

    def __init__(self, reader: RecordReader) -> None:
        self._columns = reader.columns
        self.of_table = Habits()
        self.of_columns: dict[str, Habits] = defaultdict(Habits)
        self.old_keys: set[str] = set()
        self.new_keys: dict[str, None] = {}
        """Those that have a value in some row, in the order that they were met."""

    def learn_old(self, cells: list[str], record: dict[str, Any]) -> None:
        self.old_keys.update(record)
        for index, key in self._columns.items():
            if index < len(cells) and cells[index]:
                self.of_columns[key].learn(cells[index], record.get(key))
                self.of_table.learn(cells[index], record.get(key))

    def learn_new(self, record: dict[str, Any]) -> None:
        self.new_keys |= {key: None for key, value in record.items() if not is_same(value, None)}


class Columns:
    def __init__(
        self, reader: RecordReader, new_slots: SlotCells, new_keys: dict[str, str | None], survey: Survey
    ) -> None:
        self._reader = reader
        self._new_slots = new_slots
        self._indexes: dict[str, list[int]] = defaultdict(list)
        habits: dict[str, Habits] = defaultdict(Habits)
        removed = set()
        for index, key in reader.columns.items():
            survey.of_columns[key].decimal_mark = mark = reader.slots.reader_of(key).numbers.mark
            survey.of_table.decimal_mark = survey.of_table.decimal_mark or mark
            new_key = new_keys[key]
            if new_key is None and self._stays_unknown(key, survey):
                new_key = key
            if new_key is None:
                removed.add(index)
            else:
                self._indexes[new_key].append(index)
                habits.setdefault(new_key, survey.of_columns[key])
        self._removed = frozenset(removed)
        self._added = [key for key in survey.new_keys if key not in self._indexes]
        self._added_at = max(reader.columns) + 1
        self._writers = {
            key: CellWriter(key, new_slots, habits[key], survey.of_table) for key in [*self._indexes, *self._added]
        }

    def _stays_unknown(self, key: str, survey: Survey) -> bool:
        """An open class keeps a column that is no slot, unless the migration took all its values."""
        was_always_empty = key not in survey.old_keys and key not in self._reader.slots.names.keys
        return key in survey.new_keys or was_always_empty

    def of_header(self, header: Row) -> RowEdit:
        """A row of titles under the header is edited like it."""
        shift = self._reader.shift
        old_keys = self._reader.columns
        changed = {}
        for key, indexes in self._indexes.items():
            for index in indexes:
                name = header.cells[index - shift]
                # We would still read an old key as an alias, and LinkML's tools would not.
                is_old_key = name == old_keys[index] and name != key
                if is_old_key or (self._new_slots.names.keys_named(name) or [name]) != [key]:
                    changed[index - shift] = NewCell(key, is_text=True)
        removed = frozenset(index - shift for index in self._removed)
        return RowEdit(changed, removed, [NewCell(key, is_text=True) for key in self._added], self._added_at - shift)

    def of_row(self, cells: list[str], record: dict[str, Any]) -> RowEdit:
        """A cell stays if the new schema reads it as the record's value. Raises NoCellHolds."""
        changed = {}
        for key, indexes in self._indexes.items():
            filled = [index for index in indexes if index < len(cells) and cells[index]]
            # Of two columns for one slot, the second only fills the gaps of the first.
            for index in filled or indexes[:1]:
                if not self._writers[key].says(cells[index] if filled else "", record.get(key)):
                    changed[index] = self._new_cell(key, record.get(key))
        added = [self._new_cell(key, record.get(key)) for key in self._added]
        return RowEdit(changed, self._removed, added, self._added_at)

    def _new_cell(self, key: str, value: Any) -> NewCell:
        text = self._writers[key].cell_for(value)
        if text is None:
            raise NoCellHolds(key)
        return NewCell(text, is_text=bool(value) and isinstance(value, str | list))
