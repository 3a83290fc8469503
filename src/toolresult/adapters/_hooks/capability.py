"""Pydantic AI's hook."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pydantic_ai
from pydantic_ai import (
    CallToolsNode,
    FilePart,
    ModelMessage,
    ModelResponse,
    RunContext,
    ThinkingPart,
    ToolCallPart,
    ToolReturn,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import Model, ModelRequestContext
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.toolsets import AbstractToolset, FunctionToolset, ToolsetTool, WrapperToolset
from pydantic_core import to_json

from ..._apis import ApiName
from ..._content.cache import Cache, fingerprint
from ..._content.items import Text
from ..._convert.values import Returned, read_value
from ..._fit.store import reader_definition
from ..._fit.types import Block
from .._delivery import written, written_as_blocks
from .._pydantic_ai import as_sent, blocks_in, content_for, delivered, read_block, return_value_for, with_fitted_content
from .._wrapping import off_the_loop
from .hook import FOR_HISTORY, Hook, is_json_output, is_plain_record
from .request import AnsweredCall, Destination, Entry, Rewrite, ThinkingBlock, rewrites_for

_API_OF_SYSTEM: dict[str, ApiName] = {
    "anthropic": "anthropic",
    "bedrock": "bedrock",
    "google": "gemini",
    "google-cloud": "gemini",
}
_TEXTS: Cache[str | None] = Cache(64_000_000, lambda text: 1000 + len(text or ""))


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
    hook: Hook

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
        value = await handler(args)
        # The framework reads the results of its own tools again, and a program those of its calls.
        if call.tool_kind is not None or not _is_models_call(call, ctx.messages):
            return value
        return await off_the_loop(self._converted, call.tool_name, value, ctx)

    async def before_node_run(self, ctx: RunContext[Any], *, node: Any) -> Any:
        """Deferred results come in here, and pass no tool."""
        if isinstance(node, CallToolsNode) and node.tool_call_results:
            node.tool_call_results = await off_the_loop(self._with_fitted_contents, node.tool_call_results)
        return node

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        messages = await off_the_loop(self._fitted, request_context.messages, request_context.model)
        return replace(request_context, messages=messages)

    def _converted(self, tool: str, value: Any, context: RunContext[Any]) -> Any:
        if isinstance(value, Iterator):
            value = list(value)  # The framework would use it up too.
        if isinstance(value, ToolReturn):
            # In a request, nothing tells its `content` from what the user said.
            return with_fitted_content(self.hook.for_request, tool, value)
        returned = _unless_sendable(value)
        if returned is None:
            return value
        # A failure's media becomes a message of the user's too.
        delivery = FOR_HISTORY if returned.attributes().success else self.hook.for_media
        return delivered(delivery, tool, value, returned, context)

    def _with_fitted_contents(self, results: dict[str, Any]) -> dict[str, Any]:
        fitted = dict(results)
        for call_id, result in results.items():
            if isinstance(result, ToolReturn):
                fitted[call_id] = with_fitted_content(self.hook.for_request, f"call {call_id}", result)
        return fitted

    def _fitted(self, given: list[Any], model: Model) -> list[ModelMessage]:
        parts_by_message = [[*map(self._sendable, message.parts)] for message in given]
        entries: list[Entry] = []
        for message, parts in zip(given, parts_by_message, strict=True):
            entries += [self._entry_for(part, message) for part in parts]
        rewrites = iter(rewrites_for(self.hook, entries, _destination_of(model)))
        messages: list[ModelMessage] = []
        for message, parts in zip(given, parts_by_message, strict=True):
            kept: list[Any] = []
            for part in parts:
                kept += _parts_for(part, next(rewrites))
            messages.append(replace(message, parts=kept))
        return messages

    def _sendable(self, part: Any) -> Any:
        """A deferred result stands in the history as it was handed in, even if it is a DataFrame."""
        if not isinstance(part, ToolReturnPart) or part.tool_kind is not None or part.outcome != "success":
            return part
        if _text_of_data(part.content) is not None:
            return part
        returned = _unless_sendable(part.content)
        if returned is None:
            return part
        seen = FOR_HISTORY.fit_content(part.tool_name, returned.for_model(), failure_media="inside").content
        return replace(part, content=return_value_for(seen.items), outcome="failed" if seen.failed else "success")

    def _entry_for(self, part: Any, message: ModelMessage) -> Entry:
        if isinstance(part, ToolReturnPart):
            blocks = self._blocks_in(part.content)
            for block in blocks:
                block.is_foreign = block.is_foreign or part.tool_kind is not None
            failed = part.outcome in ("failed", "retried")
            return Entry(blocks, AnsweredCall(part.tool_call_id, part.tool_name, failed, framework_says_failure=True))
        if isinstance(part, UserPromptPart | FilePart):
            return Entry(self._blocks_in(part.content))
        if isinstance(part, ToolCallPart):
            return Entry([Block(part, Text(f"{part.tool_name} {part.args}"))])
        text = Text(str(getattr(part, "content", "")))
        if isinstance(part, ThinkingPart) and _is_claudes(message):
            return Entry([ThinkingBlock(part, text)])
        return Entry([Block(part, text)])

    def _blocks_in(self, content: Any) -> list[Block[Any]]:
        if (text := _text_of_data(content)) is not None:
            return [Block(content, Text(text))]
        return [read_block(self.hook.for_request, source) for source in blocks_in(content) or [content]]


def _text_of_data(content: Any) -> str | None:
    """What the framework sends, or None unless it is plain data. Checking every row for each request takes seconds."""

    def find_out() -> str | None:
        if blocks_in(content) or _unless_sendable(content):
            return None
        return as_sent(content)

    if isinstance(content, str):
        return content
    try:
        dumped = to_json(content)  # So that data which was changed in place is read again.
    except ValueError:
        return None
    return _TEXTS.recall((id(content), type(content).__name__, fingerprint(dumped)), find_out)


def _parts_for(part: Any, rewrite: Rewrite) -> Iterator[Any]:
    if rewrite.blocks is None:
        yield part
    elif rewrite.blocks:  # Else it is stale thinking.
        yield replace(part, content=written(rewrite.blocks, content_for))
    if rewrite.user_shows:
        yield UserPromptPart(written_as_blocks(rewrite.user_shows, content_for))


def _unless_sendable(value: Any) -> Returned | None:
    """None if the framework sends the value well by itself."""
    if blocks_in(value):
        return None
    returned = read_value(value)
    if is_json_output(value, returned) or is_plain_record(value, returned):
        return None
    return returned


def _is_models_call(call: ToolCallPart, messages: list[ModelMessage]) -> bool:
    for message in reversed(messages):
        if isinstance(message, ModelResponse):
            return any(each.tool_call_id == call.tool_call_id for each in message.tool_calls)
    return False


def _is_claudes(message: ModelMessage) -> bool:
    if not isinstance(message, ModelResponse):
        return False
    return message.provider_name == "anthropic" or "claude" in (message.model_name or "")


def _destination_of(model: Model) -> Destination:
    if isinstance(model, WrapperModel):
        return _destination_of(model.wrapped)
    if isinstance(model, FallbackModel):
        return min(map(_destination_of, model.models), key=lambda destination: destination.input_tokens)
    return Destination(_API_OF_SYSTEM.get(model.system), model.model_name, framework_moves_media=True)
