"""The OpenAI Agents SDK."""

import contextlib
from typing import Any

from agents import ToolOutputFileContent, ToolOutputImage, ToolOutputText

from .._apis.openai import file_name_of
from .._content.blocks import IMAGE
from .._content.items import Item, Media
from .._returned import content_of
from ._delivery import Delivery, one_text
from ._wrapping import Tool, is_native, wrapped


def adapt(function: Tool, delivery: Delivery) -> Tool:
    def finish(value: Any, arguments: object) -> Any:
        if is_native(value, (ToolOutputText, ToolOutputImage, ToolOutputFileContent)) or _are_output_dicts(value):
            return value
        items = delivery.fit(function, content_of(value), failure_media="inside").content.items
        return one_text(items) or [*map(_output, items)]

    return wrapped(function, finish)


def _are_output_dicts(value: Any) -> bool:
    """The SDK also takes its outputs as dicts. Without media among them, they may as well be data."""
    dicts = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(each, dict) and _is_output_dict(each) for each in dicts):
        return False
    return any(each["type"] != "text" for each in dicts)


def _is_output_dict(fields: dict[Any, Any]) -> bool:
    for cls in (ToolOutputText, ToolOutputImage, ToolOutputFileContent):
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
