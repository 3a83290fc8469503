"""The converters for a result or a part that stands inside an output."""

from typing import Any

from toolresult_types import ResultPart, ToolResultRecord

from .attributes import attributes_of, is_wrapper
from .centre import is_blank
from .markers import ABSENT, NestedResult, ShownAndStored
from .parts import read_parts


def from_wrapper(value: Any) -> Any:
    if not is_wrapper(value):
        return NotImplemented
    result = attributes_of(value)
    values = []
    if not result.success and result.error is not None:
        values.append(result.error)
    if result.model_output is not None:
        is_hidden = isinstance(result.model_output, str) and not result.model_output.strip()
        shown = ABSENT if is_hidden else result.model_output
        stored = ABSENT if result.output is None else result.output
        values.append(ShownAndStored(shown, stored))
    elif result.output is not None:
        values.append(result.output)
    for item in read_parts(result.content):
        if not is_blank(item):
            values.append(item)
    return NestedResult(values, not result.success)


def from_stored_result(record: ToolResultRecord) -> ShownAndStored:
    return ShownAndStored(from_wrapper(record), record.to_dict())


def from_part(part: ResultPart) -> ShownAndStored:
    items = read_parts([part.to_dict()])
    return ShownAndStored(NestedResult(items), part.to_dict())
