"""LangChain and LangGraph."""

import contextlib
import inspect
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, assert_never

from langchain_core.messages.tool import ToolMessage, ToolOutputMixin
from langchain_core.tools import BaseTool, StructuredTool

from .._apis.openai import file_name_of
from .._content.blocks import MediaKind, kind_of
from .._content.centre import Item, Media
from .._returned import Returned
from ._delivery import Delivery, one_text
from ._wrapping import Tool, is_native, wrapped

_CALL: ContextVar[tuple[str | None, str]] = ContextVar("call", default=(None, ""))


class _Tool(StructuredTool):
    """Only a whole message has both a status and an artifact, and it needs the call's id.

    A parameter with `InjectedToolCallId` would get that id too, but break `tool.invoke` with plain arguments.
    """

    def run(self, *arguments: Any, **keywords: Any) -> Any:
        with self._answering(keywords):
            return super().run(*arguments, **keywords)

    async def arun(self, *arguments: Any, **keywords: Any) -> Any:
        with self._answering(keywords):
            return await super().arun(*arguments, **keywords)

    @contextlib.contextmanager
    def _answering(self, keywords: dict[str, Any]) -> Iterator[None]:
        token = _CALL.set((keywords.get("tool_call_id"), self.name))
        try:
            yield
        finally:
            _CALL.reset(token)


def adapt(function: Tool, delivery: Delivery) -> BaseTool:
    def finish(value: Any, arguments: object) -> Any:
        if is_native(value, (ToolOutputMixin,)):
            return value
        returned = Returned(value)
        # A failure's picture would land inside Anthropic's error result, which takes only text.
        seen = delivery.fit(function, returned, failure_media="nowhere").content
        content: Any = one_text(seen.items) or [*map(_block, seen.items)]
        call_id, name = _CALL.get()
        if call_id is None:
            return content
        artifact = _storable(returned.stored_form())
        status = "error" if seen.failed else "success"
        return ToolMessage(content, tool_call_id=call_id, name=name, artifact=artifact, status=status)

    tool = wrapped(function, finish)
    return _Tool.from_function(coroutine=tool) if inspect.iscoroutinefunction(tool) else _Tool.from_function(tool)


def _block(item: Item) -> dict[str, Any]:
    if not isinstance(item, Media):
        return {"type": "text", "text": item.text}
    block: dict[str, Any] = {"type": item.tag}
    if item.url is None:
        block |= {"base64": item.base64(), "mime_type": item.mime}
    else:
        block["url"] = item.url
    kind = kind_of(item)
    match kind:
        case MediaKind.FILE | MediaKind.OTHER:
            block["extras"] = {"filename": file_name_of(item)}
        case MediaKind.IMAGE | MediaKind.AUDIO:
            if item.detail:
                block["extras"] = {"detail": item.detail}
        case _:
            assert_never(kind)
    return block


def _storable(data: Any) -> Any:
    """A checkpointer cannot store an integer beyond 64 bits, so that becomes its digits."""
    if isinstance(data, dict):
        return {key: _storable(value) for key, value in data.items()}
    if isinstance(data, list):
        return [*map(_storable, data)]
    return str(data) if isinstance(data, int) and not -(2**63) <= data < 2**64 else data
