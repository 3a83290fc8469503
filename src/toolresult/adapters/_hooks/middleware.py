"""LangChain's hook. It needs the langchain package, where the decorator works with langchain-core alone."""

import functools
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.messages.tool import ToolOutputMixin
from langchain_core.tools import BaseTool, StructuredTool

from ..._apis import ApiName
from ..._apis.reading import fields, string
from ..._content.items import Text
from ..._convert.class_names import is_one_of
from ..._convert.values import read_value
from ..._fit.store import reader_definition
from ..._fit.types import Block
from .._delivery import foreign, written, written_as_blocks
from .._langchain import MEDIA_TAGS, are_blocks, artifact_for, block_for, message_for, read_block
from .._wrapping import is_native, off_the_loop
from .hook import FOR_HISTORY, Hook, is_json_output
from .request import AnsweredCall, Destination, Entry, ThinkingBlock, rewrites_for

_CALL_BLOCKS = ("tool_use", "tool_call", "function_call")
_THINKING_BLOCKS = ("thinking", "redacted_thinking")
_STANDARD_THINKING_BLOCKS = ("reasoning", "reasoning_content")
_NAMES_OF_MODEL = ("model_name", "model", "model_id")
# With one of these, ChatOpenAI chooses the Responses API by itself.
_SETTINGS_OF_RESPONSES = ("reasoning", "include", "truncation", "context_management", "use_previous_response_id")


class FitResults(AgentMiddleware[Any, Any]):
    def __init__(self, hook: Hook) -> None:
        self._hook = hook
        name, description, parameters = reader_definition()
        self.tools = [StructuredTool(name=name, description=description, args_schema=parameters, func=hook.read)]

    def wrap_tool_call(self, request: Any, handler: Callable[[Any], Any]) -> Any:
        call = request.tool_call
        if self._hook.is_for_store(call["name"], call["args"]):
            return self._page(call)
        return handler(_with_converting_tool(request))

    async def awrap_tool_call(self, request: Any, handler: Callable[[Any], Awaitable[Any]]) -> Any:
        call = request.tool_call
        if self._hook.is_for_store(call["name"], call["args"]):
            return await off_the_loop(self._page, call)
        return await handler(_with_converting_tool(request))

    def wrap_model_call(self, request: Any, handler: Callable[[Any], Any]) -> Any:
        return handler(self._fitted(request))

    async def awrap_model_call(self, request: Any, handler: Callable[[Any], Awaitable[Any]]) -> Any:
        return await handler(await off_the_loop(self._fitted, request))

    def _page(self, call: Mapping[str, Any]) -> ToolMessage:
        return ToolMessage(self._hook.page(call["args"]), tool_call_id=call["id"], name=call["name"])

    def _fitted(self, request: Any) -> Any:
        rewrites = rewrites_for(self._hook, _entries_in(request.messages), _destination_of(request.model))
        messages: list[BaseMessage] = []
        for message, rewrite in zip(request.messages, rewrites, strict=True):
            messages.append(message if rewrite.blocks is None else _with_blocks(message, rewrite.blocks))
            if rewrite.assistant_says:
                messages.append(AIMessage(rewrite.assistant_says))
            if rewrite.user_shows:
                messages.append(HumanMessage(written_as_blocks(rewrite.user_shows, block_for)))
        return request.override(messages=messages)


def _with_converting_tool(request: Any) -> Any:
    """LangChain would call `str()` on what it cannot send. `_run` and `_arun` are what every tool implements."""
    tool = request.tool
    if tool is None:
        return request
    finish = functools.partial(_response_for, tool, request.tool_call["id"])

    @functools.wraps(tool._run)
    def run(*arguments: Any, **keywords: Any) -> Any:
        return finish(tool._run(*arguments, **keywords))

    @functools.wraps(tool._arun)
    async def arun(*arguments: Any, **keywords: Any) -> Any:
        return await off_the_loop(finish, await tool._arun(*arguments, **keywords))

    converting = tool.model_copy()
    vars(converting).update(_run=run, _arun=arun)
    return request.override(tool=converting)


def _response_for(tool: BaseTool, call_id: str, response: Any) -> Any:
    if tool.response_format != "content_and_artifact":
        return _converted(tool.name, call_id, response, None)
    match response:
        case tuple((value, artifact)):
            return _converted(tool.name, call_id, value, artifact), artifact
    return response


def _converted(tool: str, call_id: str, value: Any, artifact: Any) -> Any:
    """The value itself if LangChain can send it."""
    if is_native(value, (ToolOutputMixin,)) or are_blocks(value):
        return value
    returned = read_value(value)
    if is_json_output(value, returned) and not _resemble_blocks(value):
        return value
    seen = FOR_HISTORY.fit_content(tool, returned.for_model(), failure_media="inside").content
    if artifact is None:
        artifact = artifact_for(value, returned)
    return message_for(seen, call_id, tool, artifact)


def _resemble_blocks(value: Any) -> bool:
    """LangChain takes rows of data for blocks if their `type` is that of one, such as "file"."""
    if not isinstance(value, list) or not value:
        return False
    kinds = {string(fields(row).get("type")) for row in value}
    return kinds <= {"text", *MEDIA_TAGS}


def _destination_of(model: Any) -> Destination:
    names = (string(getattr(model, attribute, None)) for attribute in _NAMES_OF_MODEL)
    return Destination(_api_of(model), next(filter(None, names), ""))


def _api_of(model: Any) -> ApiName | None:
    if is_one_of(model, ["langchain_anthropic.ChatAnthropic"]):
        return "anthropic"
    if is_one_of(model, ["langchain_aws.ChatBedrockConverse"]):
        return "bedrock"
    if is_one_of(model, ["langchain_google_genai.ChatGoogleGenerativeAI"]):
        return "gemini"
    if not is_one_of(model, ["langchain_openai.BaseChatOpenAI"]):
        return None
    uses_responses = model.use_responses_api
    if uses_responses is None:
        has_setting = any(getattr(model, setting, None) for setting in _SETTINGS_OF_RESPONSES)
        uses_responses = has_setting or model.output_version == "responses/v1"
    return "openai_responses" if uses_responses else "openai_chat"


def _entries_in(messages: list[BaseMessage]) -> list[Entry]:
    entries = []
    tools: dict[str | None, str] = {}
    of_programs: set[str] = set()
    for message in messages:
        if isinstance(message, ToolMessage):
            call_id = message.tool_call_id
            tool = message.name or tools.get(call_id, "")
            call = AnsweredCall(call_id, tool, message.status == "error", call_id in of_programs)
            entries.append(Entry([*map(read_block, _sources_in(message))], call))
        elif isinstance(message, AIMessage):
            tools |= {call["id"]: call["name"] for call in message.tool_calls}
            of_programs |= _calls_of_programs(message)
            entries.append(Entry(_blocks_of_assistant(message)))
        else:
            entries.append(Entry([*map(read_block, _sources_in(message))]))
    return entries


def _sources_in(message: BaseMessage) -> list[Any]:
    return [message.content] if isinstance(message.content, str) else message.content


def _calls_of_programs(message: AIMessage) -> set[str]:
    ids = set()
    for block in map(fields, _sources_in(message)):
        caller = fields(block.get("caller") or fields(block.get("extras")).get("caller"))
        if caller and caller.get("type") != "direct":
            ids.add(string(block.get("call_id") or block.get("id")))
    return ids


def _blocks_of_assistant(message: AIMessage) -> list[Block[Any]]:
    """The last has no source. It counts for the calls, which stand in the content on only some APIs."""
    blocks: list[Block[Any]] = []
    for source in _sources_in(message):
        if _is_claudes_thinking(source, message):
            blocks.append(ThinkingBlock(source, Text(str(source))))
        elif fields(source).get("type") in _CALL_BLOCKS:
            blocks.append(foreign(source))
        else:
            blocks.append(read_block(source))
    return [*blocks, Block(None, Text(str(message.tool_calls)))]


def _is_claudes_thinking(source: Any, message: AIMessage) -> bool:
    block = fields(source)
    kind = fields(block.get("value")).get("type") or block.get("type")  # A non_standard block holds its `value`.
    if kind in _STANDARD_THINKING_BLOCKS:
        about = message.response_metadata
        return about.get("model_provider") == "anthropic" or "claude" in string(about.get("model_name"))
    return kind in _THINKING_BLOCKS


def _with_blocks(message: BaseMessage, blocks: list[Block[Any]]) -> BaseMessage:
    if isinstance(message, ToolMessage):
        return message.model_copy(update={"content": written(blocks, block_for)})
    return message.model_copy(update={"content": [block.source for block in blocks if block.source is not None]})
