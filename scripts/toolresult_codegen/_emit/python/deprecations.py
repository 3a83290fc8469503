"""The table by which `toolresult validate -s` warns of what is deprecated."""

from typing import NamedTuple

from ..._model import Class, Model, Scalar, Slot, leaves, members_of
from ..words import deprecated, quoted


class SlotEntry(NamedTuple):
    attribute: str
    message: str | None
    values: dict[str, str]


class ClassEntry(NamedTuple):
    name: str
    message: str | None
    slots: dict[str, SlotEntry]


def deprecation_table(model: Model) -> list[ClassEntry]:
    """Only the classes and slots that lead to something deprecated, so that a check walks no others."""
    value_messages = {}
    for name, alias in model.aliases.items():
        values = alias.deprecated_values.items()
        value_messages[name] = {value: deprecated(f"the value {quoted(value)}", words) for value, words in values}
    own = {name: _own_entry(cls, value_messages) for name, cls in model.classes.items()}
    wanted = model.holding({name for name, entry in own.items() if entry.message or entry.slots})
    table = []
    for name, cls in model.classes.items():
        if name not in wanted:
            continue
        slots = dict(own[name].slots)
        for slot in cls.slots:
            if not wanted.isdisjoint(members_of(leaves(slot.range))):
                slots.setdefault(slot.key, SlotEntry(slot.attribute, None, {}))
        table.append(own[name]._replace(slots=slots))
    return table


def _own_entry(cls: Class, value_messages: dict[str, dict[str, str]]) -> ClassEntry:
    entries = {slot.key: _slot_entry(slot, value_messages) for slot in cls.slots}
    slots = {key: entry for key, entry in entries.items() if entry.message or entry.values}
    message = None if cls.deprecation is None else deprecated(f"the class {cls.name}", cls.deprecation)
    return ClassEntry(cls.name, message, slots)


def _slot_entry(slot: Slot, value_messages: dict[str, dict[str, str]]) -> SlotEntry:
    values: dict[str, str] = {}
    for leaf in leaves(slot.range):
        if isinstance(leaf, Scalar):
            values |= value_messages.get(leaf.name, {})
    message = None if slot.deprecation is None else deprecated(quoted(slot.key), slot.deprecation)
    return SlotEntry(slot.attribute, message, values)
