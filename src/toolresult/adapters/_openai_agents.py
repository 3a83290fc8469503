"""The OpenAI Agents SDK."""

import contextlib
import dataclasses
from typing import Annotated, Any, get_args, get_origin

from agents import ToolOutputFileContent, ToolOutputImage, ToolOutputText
from pydantic import BaseModel, BeforeValidator
from typing_extensions import is_typeddict  # The SDK brings it. Python 3.11's own does not know pydantic's TypedDict.

from .._apis.openai import file_name_of, read_part
from .._apis.reading import fields
from .._content.blocks import IMAGE
from .._content.items import Content, Item, Media, Text
from .._convert.values import read_value
from .._fit.types import Block
from .._result import ToolResult
from ._delivery import Delivery, block_holding, foreign, one_text
from ._wrapping import Tool, is_native, return_annotation_of, wrapped

_OUTPUTS = (ToolOutputText, ToolOutputImage, ToolOutputFileContent)


class _TextOfRecord(str):
    """What the model reads of a record. A tool with an output schema gets the record back, for the SDK to check."""

    record: Any


def adapt(function: Tool, delivery: Delivery) -> Tool:
    annotation = return_annotation_of(function)
    returns_record = _is_record_class(annotation)

    def finish(value: Any, arguments: object) -> Any:
        if are_outputs(value):
            return _fitted_outputs(delivery, function, value)
        output = output_for(delivery, function, read_value(value).for_model())
        if returns_record and isinstance(output, str):
            output = _TextOfRecord(output)
            output.record = value
        return output

    annotated: Any = Annotated
    return wrapped(function, finish, annotated[annotation, BeforeValidator(_record_in)] if returns_record else Any)


def _is_record_class(annotation: Any) -> bool:
    """Whether the SDK infers an output schema from it, for a tool that programs may call."""
    if get_origin(annotation) is Annotated:
        return _is_record_class(get_args(annotation)[0])
    cls = get_origin(annotation) or annotation
    if not isinstance(cls, type) or issubclass(cls, (ToolResult, *_OUTPUTS)):
        return False
    return issubclass(cls, BaseModel) or dataclasses.is_dataclass(cls) or is_typeddict(cls)


def _record_in(output: Any) -> Any:
    return output.record if isinstance(output, _TextOfRecord) else output


def output_for(delivery: Delivery, tool: Tool | str, content: Content) -> str | list[Any]:
    items = delivery.fit_content(tool, content, failure_media="inside").content.items
    return one_text(items) or [*map(_output, items)]


def are_outputs(value: Any) -> bool:
    return is_native(value, _OUTPUTS) or _are_output_dicts(value)


def _fitted_outputs(delivery: Delivery, tool: Tool, value: Any) -> Any:
    """The same object if it needs no change."""
    outputs = value if isinstance(value, list | tuple) else [value]
    return delivery.fit_blocks(tool, [*map(_read_output, outputs)], _output) or value


def _read_output(output: Any) -> Block[Any]:
    if isinstance(output, str):
        return Block(output, Text(output))
    # But for its type, it is a part of the Responses API.
    part = {**fields(output), "type": f"input_{fields(output)['type']}"}
    found = read_part(part, ())
    return foreign(output) if found.is_foreign else block_holding(output, found.item)


def _are_output_dicts(value: Any) -> bool:
    """The SDK also takes its outputs as dicts. Without media among them, they may as well be data."""
    dicts = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(each, dict) and _is_output_dict(each) for each in dicts):
        return False
    return any(each["type"] != "text" for each in dicts)


def _is_output_dict(fields: dict[Any, Any]) -> bool:
    for cls in _OUTPUTS:
        if fields.get("type") == cls.model_fields["type"].default and fields.keys() <= cls.model_fields.keys():
            with contextlib.suppress(ValueError):
                return bool(cls.model_validate(fields))
    return False


def _output(item: Item) -> Any:
    if not isinstance(item, Media):
        return ToolOutputText(text=item.text)
    if item.tag == IMAGE:
        # This SDK's class lacks the API's "original".
        detail: Any = "high" if item.detail == "original" else item.detail
        return ToolOutputImage(image_url=item.address(), detail=detail)
    if item.url is not None:
        return ToolOutputFileContent(file_url=item.url)
    return ToolOutputFileContent(file_data=item.address(), filename=file_name_of(item))
