"""Make tools work in an agent framework, with their pictures, files and failures.

A decorator (`for_...`) is for one function of your own. It takes a sync or async function that returns anything
`ToolResult.of` reads, and works with or without arguments. The function keeps its name, docstring and parameters. Its
exceptions pass through. A value of the framework's own return types keeps its type, and only its blocks are fitted.

A hook fits the result of every tool of an agent, whoever wrote it. A framework is imported when it is first needed.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, overload

from .._convert.class_names import is_one_of
from .._fit.store import Spill, Store
from .._mcp.revisions import check_revision
from ._delivery import Delivery, MediaMode
from ._frameworks import (
    LANGCHAIN,
    LANGCHAIN_CORE,
    MCP,
    OPENAI_AGENTS,
    PRAISONAI,
    PYDANTIC_AI,
    PYDANTIC_AI_HOOK,
    Framework,
)

if TYPE_CHECKING:
    from agents import Agent
    from agents.run_config import CallModelInputFilter
    from langchain.agents.middleware import AgentMiddleware
    from langchain_core.tools import BaseTool
    from pydantic_ai.capabilities import AbstractCapability

__all__ = [
    "for_langchain",
    "for_mcp",
    "for_openai_agents",
    "for_praisonai",
    "for_pydantic_ai",
    "langchain_middleware",
    "openai_agents_filter",
    "pydantic_ai_capability",
]

_LANGCHAIN_TOOL = "langchain_core.BaseTool"
_PRAISONAI_TOOL = "praisonaiagents.BaseTool"

_P = ParamSpec("_P")
_Tool = Callable[..., Any]
_Limits = Mapping[str, int | None] | None
_Media = MediaMode | str


class _Decorator(Protocol):
    def __call__(self, function: Callable[_P, Any], /) -> Callable[_P, Any]: ...


@overload
def for_mcp(
    function: type | None = None,
    /,
    protocol: str | None = None,
    *,
    output: type | None = None,
    limits: _Limits = None,
    spill: Spill | None = None,
    trust_audience: bool = False,
) -> _Decorator: ...
@overload
def for_mcp(
    function: Callable[_P, Any],
    /,
    protocol: str | None = None,
    *,
    output: type | None = None,
    limits: _Limits = None,
    spill: Spill | None = None,
    trust_audience: bool = False,
) -> Callable[_P, Any]: ...
def for_mcp(
    function: _Tool | None = None,
    /,
    protocol: str | None = None,
    *,
    output: type | None = None,
    limits: _Limits = None,
    spill: Spill | None = None,
    trust_audience: bool = False,
) -> Any:
    """A function for `server.tool()`, in the mcp SDK's server or in FastMCP.

    `output` is a generated class, a pydantic model or a dataclass. It is published as the tool's `outputSchema`, and
    an output that does not fit it becomes a failure. `protocol` is the revision of MCP to fit the result to.
    With `limits`, the result is fitted to them as the proxy would fit it, and `spill` gets the text that is cut.
    With `trust_audience`, a part for the user is a block with its `audience`, for a client known to honour that.
    """
    from .._proxy.options import options_with

    check_revision(protocol)
    if isinstance(function, type) and output is None:
        function, output = None, function
    options = options_with(limits, keeps_structured=output is not None) if limits else None
    return _decorate(function, "for_mcp", MCP, output, protocol, options, spill, trust_audience)


@overload
def for_langchain(
    function: None = None, /, *, media: _Media = "auto", limits: _Limits = None, spill: Spill | None = None
) -> Callable[[_Tool], "BaseTool"]: ...
@overload
def for_langchain(
    function: _Tool, /, *, media: _Media = "auto", limits: _Limits = None, spill: Spill | None = None
) -> "BaseTool": ...
def for_langchain(
    function: _Tool | None = None, /, *, media: _Media = "auto", limits: _Limits = None, spill: Spill | None = None
) -> Any:
    """A LangChain `BaseTool`. The `artifact` of its message is the result's stored form.

    `media="none"` sends notes in place of media. `limits` overrides limits by name.
    `spill`, such as a `Store`, gets the whole of a text that is cut. With a `Store`, `tokens` is 15,000 by default.
    """
    return _decorate(function, "for_langchain", LANGCHAIN_CORE, Delivery(media, limits, spill))


@overload
def for_pydantic_ai(
    function: None = None, /, *, media: _Media = "auto", limits: _Limits = None, spill: Spill | None = None
) -> _Decorator: ...
@overload
def for_pydantic_ai(
    function: Callable[_P, Any], /, *, media: _Media = "auto", limits: _Limits = None, spill: Spill | None = None
) -> Callable[_P, Any]: ...
def for_pydantic_ai(
    function: _Tool | None = None, /, *, media: _Media = "auto", limits: _Limits = None, spill: Spill | None = None
) -> Any:
    """A function for Pydantic AI's `agent.tool_plain` or `agent.tool`. It takes what `for_langchain` takes."""
    return _decorate(function, "for_pydantic_ai", PYDANTIC_AI, Delivery(media, limits, spill))


@overload
def for_openai_agents(
    function: None = None, /, *, media: _Media = "auto", limits: _Limits = None, spill: Spill | None = None
) -> _Decorator: ...
@overload
def for_openai_agents(
    function: Callable[_P, Any], /, *, media: _Media = "auto", limits: _Limits = None, spill: Spill | None = None
) -> Callable[_P, Any]: ...
def for_openai_agents(
    function: _Tool | None = None, /, *, media: _Media = "auto", limits: _Limits = None, spill: Spill | None = None
) -> Any:
    """A function for the OpenAI Agents SDK's `function_tool`. It takes what `for_langchain` takes."""
    return _decorate(function, "for_openai_agents", OPENAI_AGENTS, Delivery(media, limits, spill))


@overload
def for_praisonai(
    function: None = None, /, *, media: _Media = "auto", limits: _Limits = None, spill: Spill | None = None
) -> _Decorator: ...
@overload
def for_praisonai(
    function: Callable[_P, Any], /, *, media: _Media = "auto", limits: _Limits = None, spill: Spill | None = None
) -> Callable[_P, Any]: ...
def for_praisonai(
    function: _Tool | None = None, /, *, media: _Media = "auto", limits: _Limits = None, spill: Spill | None = None
) -> Any:
    """A function for PraisonAI's `Agent(tools=[...])` or `@tool`. It takes what `for_langchain` takes.

    It returns a string, or a list of parts if there is a picture. Any other file becomes its text or a note.
    With `spill`, a text is cut to under the 16,000 characters at which PraisonAI would cut it.
    """
    return _decorate(function, "for_praisonai", PRAISONAI, media, limits, spill)


def langchain_middleware(
    *, media: _Media = "auto", limits: _Limits = None, store: Store | None = None
) -> "AgentMiddleware[Any, Any]":
    """For `create_agent(middleware=[...])`. It fits the results in each request, and gives the agent `read_result`.

    A result gets 15,000 tokens and pictures of 2,000 px, and the conversation two thirds of the model's window, unless
    `limits` says otherwise. What is left out goes to the `store`, or else to a temporary one, and stays in the history.
    `media="none"` sends notes in place of media.
    """
    LANGCHAIN.load("langchain_middleware")
    from ._hooks.hook import Hook
    from ._hooks.middleware import FitResults

    return FitResults(Hook(media, limits, store))


def pydantic_ai_capability(
    *, media: _Media = "auto", limits: _Limits = None, store: Store | None = None
) -> "AbstractCapability[Any]":
    """For `Agent(capabilities=[...])`. It does what `langchain_middleware` does."""
    PYDANTIC_AI_HOOK.load("pydantic_ai_capability")
    from ._hooks.capability import FitCapability
    from ._hooks.hook import Hook

    return FitCapability(Hook(media, limits, store))


def openai_agents_filter(
    *agents: "Agent[Any]", media: _Media = "auto", limits: _Limits = None, store: Store | None = None
) -> "CallModelInputFilter":
    """For `RunConfig(call_model_input_filter=openai_agents_filter(agent))`. It does what `langchain_middleware` does.

    The SDK calls `str()` on a tool's value before a filter sees it. So name the agent: its tools, and those of the
    agents that it hands off to, may then return anything that `ToolResult.of` reads.
    """
    OPENAI_AGENTS.load("openai_agents_filter")
    from ._hooks.hook import Hook
    from ._hooks.input_filter import FitFilter

    return FitFilter(Hook(media, limits, store), agents)


def _decorate(function: _Tool | None, name: str, framework: Framework, *options: object) -> Any:
    module = framework.load(name)

    def decorator(function: _Tool) -> Any:
        if is_one_of(function, [_LANGCHAIN_TOOL]):
            raise TypeError(f"{name} takes a function; for a tool that exists already, use langchain_middleware")
        if is_one_of(function, [_PRAISONAI_TOOL]):
            raise TypeError(f"{name} takes a function, and not a tool of PraisonAI's; put it below @tool")
        if not callable(function):
            raise TypeError(f"{name} takes a function, not a {type(function).__name__}")
        return module.adapt(function, *options)

    return decorator if function is None else decorator(function)
