"""The attributes of a ToolResult, which are the slots of its stored form."""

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


def attributes_of(result: Any) -> Attributes:
    if isinstance(result, ToolResultRecord):
        return stored_attributes(result.to_dict())
    values = {name: getattr(result, name) for name in ARGUMENTS}
    for attribute in FURTHER_SLOTS.values():
        # A method of the class may have the same name.
        values[attribute] = getattr(result, "__dict__", {}).get(attribute)
    return Attributes(**values)


def stored_attributes(stored: dict[str, Any]) -> Attributes:
    return Attributes(**{slot.attribute: stored.get(key) for key, slot in STORED_SLOTS.items()})
