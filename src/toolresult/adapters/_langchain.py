"""LangChain and LangGraph."""

import contextlib
import inspect
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from langchain_core.messages.tool import ToolMessage, ToolOutputMixin
from langchain_core.tools import BaseTool, StructuredTool

from .._returned import Returned
from ._delivery import Delivery, one_text
from ._frameworks import LANGCHAIN_CORE
from ._langchain_blocks import are_blocks, block_for, fitted_content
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
    LANGCHAIN_CORE.warn_if_old(function)

    def finish(value: Any, arguments: object) -> Any:
        if is_native(value, (ToolOutputMixin,)):
            return value
        if are_blocks(value):
            return fitted_content(delivery, function, value, failed=False)
        returned = Returned(value)
        # A failure's picture would land inside Anthropic's error result, which takes only text.
        seen = delivery.fit(function, returned.content, failure_media="nowhere").content
        content: Any = one_text(seen.items) or [*map(block_for, seen.items)]
        call_id, name = _CALL.get()
        if call_id is None:
            return content
        artifact = _storable(returned.stored_form())
        status = "error" if seen.failed else "success"
        return ToolMessage(content, tool_call_id=call_id, name=name, artifact=artifact, status=status)

    tool = wrapped(function, finish)
    return _Tool.from_function(coroutine=tool) if inspect.iscoroutinefunction(tool) else _Tool.from_function(tool)


def _storable(data: Any) -> Any:
    """A checkpointer cannot store an integer beyond 64 bits, so that becomes its digits."""
    if isinstance(data, dict):
        return {key: _storable(value) for key, value in data.items()}
    if isinstance(data, list):
        return [*map(_storable, data)]
    return str(data) if isinstance(data, int) and not -(2**63) <= data < 2**64 else data
