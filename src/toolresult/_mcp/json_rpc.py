"""Follow MCP's JSON-RPC messages that nobody has checked, whether they were captured or pass the proxy."""

from typing import Any

from .._content.blocks import RESULT_TYPE
from .revisions import UNFINISHED_TYPES

_MOST_REMEMBERED = 10_000

INITIALIZE = "initialize"
LIST_TOOLS = "tools/list"
CALL_TOOL = "tools/call"
GET_TASK = "tasks/get"
TASK_RESULT = "tasks/result"
TASK_CHANGED = "notifications/tasks"
SAMPLING = "sampling/createMessage"
ELICITATION = "elicitation/create"
CANCELLED = "notifications/cancelled"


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


def is_unfinished(result: dict[str, Any]) -> bool:
    """Whether this asks for more input or hands out a task, in place of the tool's result."""
    kind = result.get(RESULT_TYPE)
    return kind in UNFINISHED_TYPES or ("content" not in result and not result.keys().isdisjoint({"task", "taskId"}))
