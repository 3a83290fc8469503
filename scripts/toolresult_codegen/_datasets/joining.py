"""Join the tables and the documents of a dataset into one tree root."""

from typing import Any, NamedTuple

from .._cache import Package
from .._model import DictOf, ListOf, Slot, options_of
from .options import CannotJoin


class RecordList(NamedTuple):
    """Those of one table or file. `root_key` is the slot of the tree root that holds them, if one does."""

    class_name: str
    root_key: str | None
    data: list[Any]


def joined(lists: list[RecordList], package: Package) -> Any:
    """The tree root with each table under its slot. RecordList of one class that no slot holds are a list."""
    root_name = package.faults.tree_root
    if all(records.root_key is None for records in lists) and len({records.class_name for records in lists}) == 1:
        all_records = [record for records in lists for record in records.data]
        is_one_root = lists[0].class_name == root_name and len(all_records) == 1
        return all_records[0] if is_one_root else all_records
    root: dict[str, Any] = {}
    for records in lists:
        if records.root_key is not None:
            slot = package.model.classes[package.model.root or ""].by_key[records.root_key]
            _add(root, slot.key, _as_value_of(slot, records.data))
        elif records.class_name == root_name:
            for document in records.data:
                for key, value in document.items():
                    _add(root, key, value)
        else:
            advice = "convert their files by themselves, with -C"
            raise CannotJoin(f"no one slot of the tree root holds the records of {records.class_name}; {advice}")
    # The root may require a slot that no table fills, or allow fewer records in one.
    for fault in package.faults.targets[root_name].faults(root):
        raise CannotJoin(f"together the records are no valid {root_name}: {fault.path}: {fault.message}")
    return root


def _as_value_of(slot: Slot, records: list[Any]) -> Any:
    for option in options_of(slot.range):
        if isinstance(option, ListOf):
            return records
        if isinstance(option, DictOf):
            return {str(record[option.key]): record for record in records}
    if len(records) > 1:
        raise CannotJoin(f"the slot {slot.key} holds one record, and its table has {len(records):,}")
    return records[0] if records else None


def _add(root: dict[str, Any], key: str, value: Any) -> None:
    present = root.get(key)
    if value is None:
        return
    if present is None:
        root[key] = value
    elif isinstance(present, list) and isinstance(value, list):
        root[key] = present + value
    elif isinstance(present, dict) and isinstance(value, dict) and present.keys().isdisjoint(value):
        root[key] = present | value
    elif present != value:
        raise CannotJoin(f"two files or sheets give the slot {key} values that cannot be joined")
