"""The hook for LangChain's agents."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import ToolMessage
from langchain_core.tools import StructuredTool
from langgraph.types import Command

from ._delivery import HookWithStore
from ._langchain import fitted_content
from ._wrapping import off_the_loop

if TYPE_CHECKING:  # LangChain 1.0 has it elsewhere.
    from langchain.agents.middleware.types import ToolCallRequest


class FitResults(AgentMiddleware[Any, Any]):
    def __init__(self, hook: HookWithStore) -> None:
        self._hook = hook
        self.tools = [StructuredTool.from_function(hook.store.read_result, parse_docstring=True)]

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        if self._is_for_store(request):
            return self._page(request)
        return self._fitted(handler(request), request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        if self._is_for_store(request):
            return await off_the_loop(self._page, request)
        return await off_the_loop(self._fitted, await handler(request), request)

    def _is_for_store(self, request: ToolCallRequest) -> bool:
        return self._hook.is_for_store(request.tool_call["name"], request.tool_call["args"])

    def _page(self, request: ToolCallRequest) -> ToolMessage:
        call = request.tool_call
        return ToolMessage(self._hook.page(call["args"]), tool_call_id=call["id"], name=call["name"])

    def _fitted(self, answer: Any, request: ToolCallRequest) -> Any:
        """A command may hold the tool's message among its updates, also as a dict."""
        call = request.tool_call
        if isinstance(answer, list):
            return [self._fitted(each, request) for each in answer]
        if isinstance(answer, Command) and isinstance(answer.update, dict) and "messages" in answer.update:
            messages = self._fitted(answer.update["messages"], request)
            return replace(answer, update=answer.update | {"messages": messages})
        if isinstance(answer, dict) and answer.get("tool_call_id") == call["id"] and "content" in answer:
            failed = answer.get("status") == "error"
            return answer | {"content": fitted_content(self._hook, call["name"], answer["content"], failed=failed)}
        if not isinstance(answer, ToolMessage) or answer.tool_call_id != call["id"]:
            return answer
        content = fitted_content(self._hook, call["name"], answer.content, failed=answer.status == "error")
        return answer if content is answer.content else answer.model_copy(update={"content": content})
