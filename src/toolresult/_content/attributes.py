"""The six attributes of a ToolResult."""

from typing import Any, NamedTuple, Protocol, TypeGuard

from toolresult_types import ToolResultRecord


class Wrapper(Protocol):
    """ToolResult, or another library's class with the same attributes."""

    output: Any
    success: Any
    error: Any
    metadata: Any
    content: Any
    model_output: Any


class Attributes(NamedTuple):
    """The same, in the order of ToolResult's arguments."""

    output: Any
    success: Any = True
    error: Any = None
    metadata: Any = None
    content: Any = None
    model_output: Any = None


def is_wrapper(value: object) -> TypeGuard[Wrapper]:
    return not isinstance(value, dict | type) and all(hasattr(value, name) for name in Attributes._fields)


def attributes_of(result: Any) -> Attributes:
    if isinstance(result, ToolResultRecord):
        stored = result.to_dict()
        return Attributes(*map(stored.get, Attributes._fields))
    return Attributes(*(getattr(result, name) for name in Attributes._fields))
