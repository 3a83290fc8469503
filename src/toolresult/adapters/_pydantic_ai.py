"""Pydantic AI."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, assert_never

import pydantic_ai
from pydantic_ai import (
    BinaryContent,
    DocumentUrl,
    FileUrl,
    ImageUrl,
    RunContext,
    ToolCallPart,
    ToolFailed,
    ToolReturn,
    ToolReturnPart,
    UploadedFile,
)
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ToolFailedError, ToolRetryError
from pydantic_ai.messages import CachePoint, TextContent
from pydantic_ai.toolsets import AbstractToolset, FunctionToolset, ToolsetTool, WrapperToolset

from .._apis.labels import text_beside_media
from .._content.blocks import FILE, MediaKind, detail_in, kind_of, typed
from .._content.items import Content, Item, Media, Text
from .._content.mime import UNKNOWN
from .._content.payload import Payload
from .._convert.values import Returned, read_value
from .._fit.store import reader_definition
from .._fit.types import Block
from .._result import stored_form
from ._delivery import Delivery, HookWithStore, foreign
from ._wrapping import Tool, is_json, is_native, off_the_loop, wrapped

_BLOCKS = (BinaryContent, FileUrl, UploadedFile, TextContent, CachePoint)


def adapt(function: Tool, delivery: Delivery) -> Tool:
    def finish(value: Any, arguments: tuple[Any, ...]) -> Any:
        if is_native(value, (ToolReturn, BinaryContent, FileUrl), beside=object):
            return _fitted_own_type(delivery, function, value)
        # A failure holds only text, and only a tool that takes the context can send more.
        context = next((each for each in arguments if isinstance(each, RunContext)), None)
        return _delivered(delivery, function, value, read_value(value), context)

    return wrapped(function, finish)


def _delivered(
    delivery: Delivery, tool: Tool | str, value: Any, returned: Returned, context: RunContext[Any] | None
) -> ToolReturn:
    """Raises ToolFailed for a failure."""
    answer = delivery.fit_content(tool, returned.for_model(), failure_media="nowhere" if context is None else "after")
    # Several strings would reach the model as one JSON list.
    text = "\n".join(text_beside_media(answer.content.items))
    if context is not None and answer.after:
        context.enqueue(*map(_content_for, answer.after))
    if answer.content.failed:
        raise ToolFailed(text)
    media = [_content_for(item) for item in answer.content.items if isinstance(item, Media)]
    return ToolReturn([text, *media] if media else text, metadata=stored_form(value, returned))


def _content_for(item: Item) -> Any:
    if not isinstance(item, Media):
        return item.text
    hints = {"detail": item.detail} if item.detail else None
    if item.url is None:
        return BinaryContent(item.raw, media_type=item.mime, vendor_metadata=hints)
    kind = kind_of(item)
    match kind:
        case MediaKind.IMAGE:
            return ImageUrl(item.url, media_type=item.mime, vendor_metadata=hints)
        case MediaKind.AUDIO | MediaKind.FILE | MediaKind.OTHER:
            return DocumentUrl(item.url, media_type=item.mime, vendor_metadata=hints)
        case _:
            assert_never(kind)


@dataclass
class _WithReader(WrapperToolset[Any]):
    """Two tools of one name would end the run, so ours gives way."""

    reader: FunctionToolset[Any]

    async def get_tools(self, ctx: RunContext[Any]) -> dict[str, ToolsetTool[Any]]:
        return await self.reader.get_tools(ctx) | await self.wrapped.get_tools(ctx)

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        toolset = self.reader if tool.toolset is self.reader else self.wrapped
        return await toolset.call_tool(name, tool_args, ctx, tool)


@dataclass
class FitCapability(AbstractCapability[Any]):
    hook: HookWithStore

    @classmethod
    def get_serialization_name(cls) -> None:
        """It cannot be made from an agent's spec."""

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any]:
        reader: pydantic_ai.Tool[Any] = pydantic_ai.Tool.from_schema(self.hook.read, *reader_definition())
        return _WithReader(toolset, FunctionToolset([reader]))

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: Any,
        args: dict[str, Any],
        handler: Callable[[dict[str, Any]], Awaitable[Any]],
    ) -> Any:
        if self.hook.is_for_store(call.tool_name, args):
            return await off_the_loop(self.hook.page, args)
        if call.tool_kind is not None:  # The framework reads the results of its own tools again.
            return await handler(args)
        try:
            value = await handler(args)
        except (ToolRetryError, ToolFailedError) as error:
            part: Any = error.tool_retry if isinstance(error, ToolRetryError) else error.tool_failed
            part.content = await off_the_loop(_fitted_value, self.hook, call.tool_name, part.content)
            raise
        return await off_the_loop(self._fitted, call.tool_name, value, ctx)

    def _fitted(self, tool: str, value: Any, context: RunContext[Any]) -> Any:
        if isinstance(value, Iterator):
            value = list(value)  # The framework would use it up too.
        if isinstance(value, ToolReturn) or _blocks_in(value):
            return _fitted_own_type(self.hook, tool, value)
        returned = read_value(value)
        is_output = returned.attributes().output is value
        if is_output and (is_json(value) or (_is_plain(returned.for_model()) and _can_be_sent(value))):
            return _fitted_value(self.hook, tool, value)
        return _delivered(self.hook, tool, value, returned, context)


def _fitted_own_type(delivery: Delivery, tool: Tool | str, value: Any) -> Any:
    """For what the framework can send. It is the same object if it needs no change."""
    if not isinstance(value, ToolReturn):
        return _fitted_value(delivery, tool, value)
    return_value = _fitted_value(delivery, tool, value.return_value)
    content = value.content
    if content:
        content = _fitted_blocks(delivery, tool, [content] if isinstance(content, str) else content) or content
    if return_value is value.return_value and content is value.content:
        return value
    return replace(value, return_value=return_value, content=content)


def _fitted_value(delivery: Delivery, tool: Tool | str, value: Any) -> Any:
    return _fitted_blocks(delivery, tool, _blocks_in(value) or [value]) or value


def _fitted_blocks(delivery: Delivery, tool: Tool | str, sources: Iterable[Any]) -> str | list[Any] | None:
    return delivery.fit_blocks(tool, [_read(delivery, source) for source in sources], _content_for)


def _read(delivery: Delivery, source: Any) -> Block[Any]:
    if isinstance(source, BinaryContent):
        media = Media(FILE, source.media_type, payload=Payload(source.data), detail=detail_in(source.vendor_metadata))
        return Block(source, typed(media, source.media_type))
    if isinstance(source, TextContent):
        return Block(source, Text(source.content))
    if isinstance(source, FileUrl) and delivery.media == "none":
        return Block(source, Media(FILE, UNKNOWN, url=source.url))
    if isinstance(source, _BLOCKS):
        return foreign(source)
    return Block(source, Text(_as_sent(source)))


def _blocks_in(value: Any) -> list[Any]:
    """A list is data unless it holds one of the framework's own blocks."""
    values = list(value) if isinstance(value, list | tuple) else [value]
    return values if any(isinstance(each, _BLOCKS) for each in values) else []


def _as_sent(value: Any) -> str:
    return ToolReturnPart("", value).model_response_str()


def _is_plain(content: Content) -> bool:
    """Whether it is one text that spells the whole output, so with no media, no failure and nothing hidden."""
    if content.failed or len(content.items) != 1:
        return False
    return isinstance(content.data, str) or content.leading_data() is not None


def _can_be_sent(value: Any) -> bool:
    try:
        _as_sent(value)
    except ValueError:
        return False
    return True
