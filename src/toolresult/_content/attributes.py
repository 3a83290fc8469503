"""The attributes of a ToolResult, which are the slots of its stored form."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from toolresult_types import ToolResultRecord
from toolresult_types._support import CLASSES

STORED_SLOTS = CLASSES[ToolResultRecord.__name__].slots
ARGUMENTS = [key for key, slot in STORED_SLOTS.items() if "wrapper_argument" in slot.annotations]
ALWAYS_WRITTEN = [key for key, slot in STORED_SLOTS.items() if "always_written" in slot.annotations]
FURTHER_SLOTS = {key: slot.attribute for key, slot in STORED_SLOTS.items() if key not in ARGUMENTS}
"""The attribute for each slot that is no argument of ToolResult, such as one that a schema edit has added."""

_DEFAULTS = {slot.attribute: None for slot in STORED_SLOTS.values()} | {"success": True}


class Attributes(SimpleNamespace):
    def __init__(self, **values: Any) -> None:
        super().__init__(**(_DEFAULTS | values))


def is_wrapper(value: object) -> bool:
    """Whether it is a ToolResult, or of another library's class with the same attributes."""
    return not isinstance(value, dict | type) and all(hasattr(value, name) for name in ARGUMENTS)


MOST_ITEMS = 10_000


class ReadItems(list[Any]):
    """What an iterator gave, up to MOST_ITEMS."""

    has_more = False


def attributes_with(output: Any) -> Attributes:
    """An iterator can be read only once, so its items take its place. A file or a stream is left to its owner."""
    if not isinstance(output, Iterator) or hasattr(output, "read"):
        return Attributes(output=output)
    items = ReadItems()
    try:
        for item in output:
            if len(items) == MOST_ITEMS:
                items.has_more = True
                break
            items.append(item)
    except Exception as error:  # A generator runs the tool's own code.
        return Attributes(output=items, success=False, error=error)
    return Attributes(output=items)


def attributes_of(result: Any) -> Attributes:
    if isinstance(result, ToolResultRecord):
        return stored_attributes(result.to_dict())
    if isinstance(result.output, Iterator):
        _keep_items(result)
    values = {name: getattr(result, name) for name in ARGUMENTS}
    for attribute in FURTHER_SLOTS.values():
        # A method of the class may have the same name.
        values[attribute] = getattr(result, "__dict__", {}).get(attribute)
    return Attributes(**values)


def _keep_items(result: Any) -> None:
    try:
        result.output = result.output
    except AttributeError:
        return  # A frozen result could not keep them, so its iterator is left unread.
    read = attributes_with(result.output)
    result.output = read.output
    if result.success and not read.success:
        result.success = False
        result.error = read.error


def stored_attributes(stored: dict[str, Any]) -> Attributes:
    return Attributes(**{slot.attribute: stored.get(key) for key, slot in STORED_SLOTS.items()})
