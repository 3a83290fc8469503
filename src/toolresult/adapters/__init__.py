"""Decorators that make one tool work in an agent framework, with its pictures, files and failures.

Each takes a sync or async function that returns anything `ToolResult.of` reads, and works with or without arguments.
The function keeps its name, docstring and parameters. Its exceptions, and the framework's own return types, pass
through. A framework is imported when its decorator is first used.
"""

import importlib
from collections.abc import Callable, Mapping
from typing import Any

from .._fitting.store import Spill
from .._mcp.revisions import check_revision
from ._delivery import Delivery

__all__ = ["for_langchain", "for_mcp", "for_openai_agents", "for_pydantic_ai"]

_Tool = Callable[..., Any]
_Limits = Mapping[str, int | None]


def for_mcp(function: _Tool | None = None, /, protocol: str | None = None, *, output: type | None = None) -> Any:
    """A function for `server.tool()`, in the mcp SDK's server or in FastMCP.

    `output` is a generated class, a pydantic model or a dataclass. It is published as the tool's `outputSchema`, and
    an output that does not fit it becomes a failure. `protocol` is the revision of MCP to fit the result to.
    """
    check_revision(protocol)
    if isinstance(function, type) and output is None:
        function, output = None, function
    return _decorate(function, "_mcp", "mcp", output, protocol)


def for_langchain(
    function: _Tool | None = None, /, *, media: str = "auto", limits: _Limits | None = None, spill: Spill | None = None
) -> Any:
    """A LangChain `BaseTool`. The `artifact` of its message is the result's stored form.

    `media="none"` sends notes in place of media, as Chat Completions needs. `limits` overrides limits by name.
    `spill`, such as a `Store`, gets the whole of a text that is cut.
    """
    return _decorate(function, "_langchain", "langchain-core", Delivery(media, limits, spill))


def for_pydantic_ai(
    function: _Tool | None = None, /, *, media: str = "auto", limits: _Limits | None = None, spill: Spill | None = None
) -> Any:
    """A function for Pydantic AI's `agent.tool_plain` or `agent.tool`. It takes what `for_langchain` takes."""
    return _decorate(function, "_pydantic_ai", "pydantic-ai-slim", Delivery(media, limits, spill))


def for_openai_agents(
    function: _Tool | None = None, /, *, media: str = "auto", limits: _Limits | None = None, spill: Spill | None = None
) -> Any:
    """A function for the OpenAI Agents SDK's `function_tool`. It takes what `for_langchain` takes."""
    return _decorate(function, "_openai_agents", "openai-agents", Delivery(media, limits, spill))


def _decorate(function: _Tool | None, module: str, package: str, *options: object) -> Any:
    try:
        adapt = importlib.import_module(f".{module}", __name__).adapt
    except ImportError as error:
        raise ImportError(f"for{module} needs the {package} package: {error}", name=error.name) from error

    def decorator(function: _Tool) -> Any:
        if not callable(function):
            raise TypeError(f"for{module} takes a function, not a {type(function).__name__}")
        return adapt(function, *options)

    return decorator if function is None else decorator(function)
