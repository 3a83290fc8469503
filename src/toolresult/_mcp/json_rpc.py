"""Follow JSON-RPC messages that nobody has checked, whether they were captured or pass the proxy."""

from typing import Any

_MOST_REMEMBERED = 10_000


def fields(node: Any) -> dict[str, Any]:
    return node if isinstance(node, dict) else {}


def key_of(value: object) -> object:
    """An id or a name as the key of a dict. None if it cannot be one."""
    return value if isinstance(value, str | int | float) else None


def remember(memory: dict[object, Any], key: object, value: object) -> None:
    """Requests that get no answer, as in a capture of one direction, must not fill the memory."""
    memory[key] = value
    if len(memory) > _MOST_REMEMBERED:
        del memory[next(iter(memory))]
