"""Change what a function returns, and nothing else that a framework can see."""

import functools
import inspect
import typing
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar

from toolresult_types import ValidationError
from toolresult_types._support import check_json

Tool = Callable[..., Any]
_T = TypeVar("_T")


def wrapped(function: Tool, finish: Callable[[Any, tuple[Any, ...]], Any], returns: Any = Any) -> Tool:
    """`finish` gets the function's value and its positional arguments."""

    def tool(*arguments: Any, **keywords: Any) -> Any:
        return finish(function(*arguments, **keywords), arguments)

    async def async_tool(*arguments: Any, **keywords: Any) -> Any:
        return await off_the_loop(finish, await function(*arguments, **keywords), arguments)

    code = _code_of(function)
    wrapper: Any = async_tool if any(map(inspect.iscoroutinefunction, (function, code))) else tool
    functools.update_wrapper(wrapper, function if inspect.isroutine(function) else code)
    wrapper.__name__, wrapper.__doc__ = name_of(function), _bare(function).__doc__ or code.__doc__
    # A framework would look for the names in string annotations in this module, and not in the tool's.
    signature = inspect.signature(function)
    written = {name: p.annotation for name, p in signature.parameters.items() if p.annotation is not p.empty}
    hints = _resolved(written, function)
    parameters = [p.replace(annotation=hints.get(name, p.empty)) for name, p in signature.parameters.items()]
    wrapper.__signature__ = signature.replace(parameters=parameters, return_annotation=returns)
    wrapper.__annotations__ = hints | {"return": returns}
    return typing.cast(Tool, wrapper)


def return_annotation_of(function: Tool) -> Any:
    """Any if it cannot be evaluated, as when it names what is imported only for a type checker."""
    try:
        return _resolved({"return": inspect.signature(function).return_annotation}, function)["return"]
    except (NameError, AttributeError, TypeError, SyntaxError):
        return Any


def _resolved(annotations: dict[str, Any], function: Tool) -> dict[str, Any]:
    names = getattr(inspect.unwrap(_code_of(function)), "__globals__", {})
    return typing.get_type_hints(SimpleNamespace(__annotations__=annotations), names, include_extras=True)


async def off_the_loop(work: Callable[..., _T], *arguments: Any) -> _T:
    """Encoding a picture or cutting a table can take seconds, in which an event loop must go on."""
    from anyio import to_thread  # Every framework brings it, and an MCP server may run on Trio.

    return await to_thread.run_sync(work, *arguments)


def name_of(function: Tool | str) -> str:
    """A hook has no function, but only its name."""
    if isinstance(function, str):
        return function
    return getattr(function, "__name__", None) or getattr(_bare(function), "__name__", type(function).__name__)


def _bare(function: Tool) -> Tool:
    return _bare(function.func) if isinstance(function, functools.partial) else function


def _code_of(function: Tool) -> Tool:
    """The function behind a partial or a callable object."""
    bare = _bare(function)
    return bare if inspect.isroutine(bare) else type(bare).__call__


def is_native(value: object, types: tuple[type, ...], *, beside: type = str) -> bool:
    """Whether the value is of a framework's own types, or is a list of those and plain data of the type `beside`."""
    items = value if isinstance(value, list | tuple) else [value]
    others = [item for item in items if not isinstance(item, types)]
    return len(others) < len(items) and all(isinstance(item, beside) and is_json(item) for item in others)


def is_json(value: object) -> bool:
    try:
        check_json(value)
    except ValidationError:
        return False
    return True
