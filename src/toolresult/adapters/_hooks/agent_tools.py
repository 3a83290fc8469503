"""The tools of an agent of the OpenAI Agents SDK: add `read_result`, and convert what the others return."""

import copy
import functools
import threading
import weakref
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from agents import Agent, FunctionTool, RunContextWrapper, Tool

from ..._apis.openai import program_of
from ..._apis.reading import fields
from ..._content.items import to_text
from ..._convert.values import read_value
from ..._fit.cutting import json_in
from ..._fit.store import READ_RESULT, reader_definition
from .._openai_agents import are_outputs, output_for
from .._wrapping import off_the_loop
from .hook import FOR_HISTORY, Hook, is_json_output, is_plain_record

_LOCK = threading.Lock()  # Runs in several threads may share an agent.


class _JsonDict(dict[str, Any]):
    """The SDK sends `str()` of a value. So the model gets JSON, and the run's items still hold the data."""

    def __str__(self) -> str:
        return to_text(dict(self))


class _JsonList(list[Any]):
    def __str__(self) -> str:
        return to_text(list(self))


def equip(first: Agent[Any], hook: Hook, *, converts: bool) -> None:
    """Also the agents that it can reach, since the SDK lists an agent's tools before it calls the filter."""
    waiting = [first]
    seen = set()
    while waiting:
        agent = waiting.pop()
        if id(agent) in seen:
            continue
        seen.add(id(agent))
        with _LOCK:
            toolbox = _toolbox_of(agent)
            toolbox.hooks.add(hook)
            toolbox.converts |= converts
        waiting += _agents_behind(agent)


def _toolbox_of(agent: Agent[Any]) -> "_Toolbox":
    toolbox = vars(agent).get("get_all_tools")
    if not isinstance(toolbox, _Toolbox) or toolbox.agent is not agent:
        toolbox = _Toolbox(agent)
        vars(agent).update(get_all_tools=toolbox, clone=toolbox.clone)
    return toolbox


def _agents_behind(agent: Agent[Any]) -> Iterator[Agent[Any]]:
    """The SDK has no public way from a `handoff()` or an `as_tool()` to its agent."""
    for each in [*agent.handoffs, *agent.tools]:
        if reference := getattr(each, "_agent_ref", None):
            target = reference()
        else:
            target = getattr(each, "_agent_instance", each)
        if isinstance(target, Agent):
            yield target


class _Toolbox:
    """Stands in for an agent's `get_all_tools`. If `agent.tools` changed, the SDK would end all runs that overlap.

    An agent may be run with a new filter each time, so it serves all those that are still alive.
    """

    def __init__(self, agent: Agent[Any]) -> None:
        self.agent = agent
        self.converts = False
        self.hooks: weakref.WeakSet[Hook] = weakref.WeakSet()

    def __reduce__(self) -> tuple[Any, ...]:
        """A deep copy of the agent serves no filter yet."""
        return _Toolbox, (self.agent,)

    def clone(self, **changes: Any) -> Agent[Any]:
        """The SDK runs a clone in place of a sandbox's agent."""
        clone = type(self.agent).clone(self.agent, **changes)
        toolbox = _toolbox_of(clone)
        toolbox.converts = self.converts
        with _LOCK:
            toolbox.hooks.update(self.hooks)
        return clone

    async def __call__(self, run_context: RunContextWrapper[Any]) -> list[Tool]:
        tools = await type(self.agent).get_all_tools(self.agent, run_context)
        with _LOCK:
            hooks = list(self.hooks)
        if not hooks:
            return tools
        served = [self._served(tool) for tool in tools]
        has_reader = any(tool.name == READ_RESULT for tool in tools)
        if not has_reader and not self._may_end_run(READ_RESULT):
            served.append(self._served(_reader(hooks[0])))
        return served

    def _served(self, tool: Tool) -> Tool:
        if not isinstance(tool, FunctionTool):
            return tool
        if tool.name == READ_RESULT:
            return _invoked_through(self._read, tool)
        if self.converts and not self._is_read_by_code(tool):
            return _invoked_through(_convert, tool)
        return tool

    def _is_read_by_code(self, tool: FunctionTool) -> bool:
        """Then its value stays as it is. The oldest SDK that we take lacks some of these fields."""
        # The SDK checks the arguments for an approval function only through the invoker that it made itself.
        if callable(getattr(tool, "needs_approval", None)) or tool.tool_output_guardrails:
            return True
        return self._may_end_run(tool.name) or getattr(tool, "output_json_schema", None) is not None

    def _may_end_run(self, tool: str) -> bool:
        behavior = self.agent.tool_use_behavior
        if isinstance(behavior, dict):
            return tool in behavior["stop_at_tool_names"]
        if callable(behavior):
            return tool != READ_RESULT
        return behavior == "stop_on_first_tool"

    async def _read(self, tool: FunctionTool, context: Any, arguments: str) -> Any:
        parsed = fields(json_in(arguments))
        with _LOCK:
            hooks = list(self.hooks)
        for hook in hooks:
            if hook.holds(parsed):
                return await off_the_loop(hook.page, parsed)
        return await tool.on_invoke_tool(context, arguments)


def _reader(hook: Hook) -> FunctionTool:
    async def read(context: Any, arguments: str) -> str:
        return hook.page(fields(json_in(arguments)))

    # A strict tool can have no optional parameter.
    return FunctionTool(*reader_definition(), read, strict_json_schema=False)


def _invoked_through(invoke: Callable[[FunctionTool, Any, str], Awaitable[Any]], tool: FunctionTool) -> FunctionTool:
    @functools.wraps(tool.on_invoke_tool, updated=())  # The SDK chooses the context by the annotations.
    async def on_invoke_tool(context: Any, arguments: str) -> Any:
        return await invoke(tool, context, arguments)

    served = copy.copy(tool)
    served.on_invoke_tool = on_invoke_tool
    return served


async def _convert(tool: FunctionTool, context: Any, arguments: str) -> Any:
    value = await tool.on_invoke_tool(context, arguments)
    call = fields(getattr(context, "tool_call", None))
    if program_of(call) is not None or are_outputs(value):
        return value
    return await off_the_loop(_converted, tool.name, value)


def _converted(tool: str, value: Any) -> Any:
    returned = read_value(value)
    if not is_json_output(value, returned):
        if is_plain_record(value, returned):
            return value
        return output_for(FOR_HISTORY, tool, returned.for_model())
    if type(value) is dict:
        return _JsonDict(value)
    if type(value) is list:
        return _JsonList(value)
    return value
